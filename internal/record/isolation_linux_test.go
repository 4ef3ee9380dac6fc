package record

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
)

// These tests give --read, --cleanup and --retry something real to damage.

const publish = "echo 1 >out/_b; mv out/_b out/b"

// listen serves one byte to each connection, and counts them.
func listen(t *testing.T, network, address string) (bound string, connections func() int) {
	listener, err := net.Listen(network, address)
	testenv.Must(t, err)
	var count atomic.Int32
	var server sync.WaitGroup
	server.Go(func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			count.Add(1)
			_, _ = connection.Write([]byte{0})
			connection.Close()
		}
	})
	t.Cleanup(func() {
		listener.Close()
		server.Wait()
	})
	return listener.Addr().String(), func() int { return int(count.Load()) }
}

// succeeds runs a script as --read, which must exit with 0 for there to be a report.
func succeeds(t *testing.T, script string) {
	t.Helper()
	mustRun(t, "touch out/$$", Options{Read: "set -e; " + script})
}

func TestEveryWriteGoesToACopy(t *testing.T) {
	home := enterIsolated(t)
	shared, err := os.MkdirTemp("/dev/shm", "")
	testenv.Must(t, err)
	defer os.RemoveAll(shared)
	t.Setenv("FAR", t.TempDir())
	t.Setenv("SHARED", shared)
	sh(t, `for d in out_backup "$FAR" "$SHARED"; do mkdir -p "$d/sub"; echo precious | tee "$d/f" "$d/g" >"$d/sub/h"; done; ln -s "$FAR" out/link`)
	describe := func() (all string) {
		for _, dir := range []string{home + "/out_backup", os.Getenv("FAR"), shared} {
			all += sh(t, `cd "`+dir+`"; find . -printf '%p %m %s %T@\n' | sort; cat f`)
		}
		return all
	}
	before := describe()
	const damage = `for d in out_backup out/link "$SHARED"; do
		[ "$(cat "$d/f")" = precious ]; echo more >>"$d/f"; chmod 600 "$d/f"; mv "$d/g" "$d/moved"; rm -r "$d/sub"; mkdir "$d/sub"
		[ "$(wc -l <"$d/f")" = 2 ]; [ ! -e "$d/sub/h" ]; done`
	succeeds(t, damage)
	mustRun(t, publish, Options{Cleanup: damage})
	if diff := cmp.Diff(before, describe()); diff != "" {
		t.Error(diff)
	}
}

func TestRetrySparesALedger(t *testing.T) {
	enterIsolated(t)
	sh(t, "touch ledger")
	r := mustRun(t, publish+"; echo loaded >>ledger", Options{Retry: true})
	if ledger := sh(t, "cat ledger"); ledger != "loaded\n" || r.Verdict != model.Holds {
		t.Errorf("%q, %+v", ledger, r)
	}
}

func TestNoServerIsInReach(t *testing.T) {
	enterIsolated(t)
	for _, server := range [][2]string{{"tcp", "127.0.0.1:0"}, {"unix", "socket"}, {"unix", fmt.Sprint("@commitcheck-", os.Getpid())}} {
		address, connections := listen(t, server[0], server[1])
		dial := `"$SELF" play dial ` + server[0] + " " + address
		sh(t, dial)
		mustRun(t, "touch out/$$", Options{Cleanup: dial})
		if connections() != 1 {
			t.Errorf("a command reached %s", address)
		}
	}
}

func TestCommandsCanListenOnTheMachinesName(t *testing.T) {
	enterIsolated(t)
	sh(t, `unshare -Uru sh -ec 'hostname not-in-hosts; "$SELF" play record "rm out/a" "\"$SELF\" play serve-self || exit 127"'`)
}

func TestNoPipeOrDescriptorIsInReach(t *testing.T) {
	enterIsolated(t)
	sh(t, "mkfifo pipe")
	pipe, err := unix.Open("pipe", unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	testenv.Must(t, err)
	defer unix.Close(pipe)
	sh(t, `"$SELF" play record 'rm out/a' 'echo 1 1<>pipe; echo 1 >/proc/1/fd/7; echo 1 >&7' 7>log`)
	if n, _ := unix.Read(pipe, make([]byte, 1)); n > 0 || sh(t, "cat log") != "" {
		t.Error("a command wrote to a real pipe or file")
	}
}

func TestNoProcessDeviceOrSettingIsInReach(t *testing.T) {
	enterIsolated(t)
	bystander := exec.Command("sleep", "60")
	testenv.Must(t, bystander.Start())
	defer bystander.Wait()         //nolint:errcheck // it is killed
	defer bystander.Process.Kill() //nolint:errcheck // it still runs
	succeeds(t, fmt.Sprintf(`[ ! -e /proc/%d ]; [ -z "$(find /dev -type b)" ]; echo >/dev/null; echo >/dev/stdout
		[ ! -w /proc/sys/kernel/hostname ]; [ ! -w /sys/kernel ]
		if mount -t tmpfs none out || mknod node c 1 3; then exit 1; fi`, bystander.Process.Pid))
}

func TestCommandsEndWithUs(t *testing.T) {
	enterIsolated(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Must(t, err)
	defer listener.Close()
	// The command waits for a byte that never comes, so only its death closes the connection.
	recorder := exec.Command(os.Getenv("SELF"), "play", "record", "rm out/a", `"$SELF" play dial tcp `+listener.Addr().String(), "network")
	testenv.Must(t, recorder.Start())
	connection, err := listener.Accept()
	testenv.Must(t, err)
	defer connection.Close()
	testenv.Must(t, recorder.Process.Kill())
	_ = recorder.Wait()
	if n, err := connection.Read(make([]byte, 1)); n != 0 || err == nil {
		t.Errorf("read %d bytes, %v", n, err)
	}
	// The next run clears what that one left.
	succeeds(t, "true")
}

// inNamespace runs a script that may mount, and returns its output.
func inNamespace(t *testing.T, script string) (string, error) {
	flags := "-Urm"
	if os.Geteuid() == 0 {
		flags = "-m"
	}
	out, err := exec.Command("unshare", flags, "sh", "-ec", script).CombinedOutput()
	t.Logf("%s", out)
	return string(out), err
}

func TestMountsAreCopiedToo(t *testing.T) {
	enterIsolated(t)
	// The last script starts a user namespace, in which the mounts are locked.
	for _, user := range []string{"", "unshare -U --map-user=1 --map-group=1"} {
		out, err := inNamespace(t, `mkdir -p 'disk,a:b'; mount -t tmpfs none 'disk,a:b'; mount -t tmpfs none out; touch mounted
			for f in 'disk,a:b/f' plain source; do echo precious >$f; done; mount --bind source mounted
			`+user+` "$SELF" play record 'touch out/b' 'for f in disk*/f plain mounted; do grep precious $f && echo >$f || exit 127; done; rm -f out/b plain'
			cat disk*/f plain mounted; ls out`)
		if err != nil || out != "precious\nprecious\nprecious\nb\n" {
			t.Errorf("%s: %v", user, err)
		}
	}
}

func TestTemporaryFilesOnAnOverlay(t *testing.T) {
	enterIsolated(t)
	out, err := inNamespace(t, `mkdir layers temp; mount -t tmpfs none layers; cd layers; mkdir l u w
		mount -t overlay -o lowerdir=l,upperdir=u,workdir=w none ../temp; cd ..
		TMPDIR=$PWD/temp "$SELF" play record 'touch out/b' 'rm -r out && mkdir out || exit 127'; ls out temp`)
	if err != nil || out != "out:\na\nb\n\ntemp:\n" {
		t.Error(err)
	}
}

func TestWithoutIsolationNothingRuns(t *testing.T) {
	enterIsolated(t)
	const forbidNamespaces = "echo 0 >/proc/sys/user/max_mnt_namespaces" // for this user namespace only
	out, err := exec.Command("unshare", "-Ur", "sh", "-ec", forbidNamespaces+`; "$SELF" play record 'rm out/a' 'touch ran'`).CombinedOutput()
	if err == nil || !strings.Contains(string(out), "cannot be isolated here") || sh(t, "ls . out") != ".:\nout\n\nout:\na\n" {
		t.Errorf("%v: %s", err, out)
	}
}

// TestAsAnOrdinaryUser runs this package's tests again without root, which takes
// other ways to filter calls and to mount.
func TestAsAnOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("the other tests have just done so")
	}
	const nobody = 65534
	home, err := os.MkdirTemp("", "commitcheck-test-")
	testenv.Must(t, err)
	defer os.RemoveAll(home)
	self, err := os.Executable()
	testenv.Must(t, err)
	testenv.Must(t, exec.Command("cp", "-r", self, "testdata", home).Run())
	testenv.Must(t, exec.Command("chown", "-R", fmt.Sprint(nobody, ":", nobody), home).Run())
	tests := exec.Command(filepath.Join(home, filepath.Base(self)), "-test.skip", "Writers|Fuzz")
	tests.Dir = home
	tests.Env = append(os.Environ(), "HOME="+home, "PATH=/usr/local/bin:/usr/bin:/bin")
	tests.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if out, err := tests.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
