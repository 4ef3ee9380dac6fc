package record

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
)

// These tests hold a recorded job to what it does bare.

func TestLocksExcludeOtherProcesses(t *testing.T) {
	for _, kind := range []string{"flock", "posix", "ofd"} {
		for _, file := range []string{"beside", "out/_inside"} {
			t.Run(kind+" "+file, func(t *testing.T) {
				enter(t)
				held, err := os.Create(file)
				testenv.Must(t, err)
				defer held.Close()
				job := fmt.Sprintf(`if "$SELF" play lock %s %s 2>/dev/null; then touch entered; fi`, kind, file)
				// An open file's lock outlasts our reading the file, and excludes a process's lock too.
				testenv.Must(t, lock(strings.Replace(kind, "posix", "ofd", 1), int(held.Fd())))
				mustRun(t, job, Options{})
				if _, err := os.Stat("entered"); err == nil {
					t.Error("the job took a lock that another process held")
				}
				held.Close()
				mustRun(t, job, Options{})
				if _, err := os.Stat("entered"); err != nil {
					t.Error("the job could not take a free lock")
				}
			})
		}
	}
}

func python(t *testing.T, program string) string {
	_, err := exec.LookPath("python3")
	testenv.Need(t, err == nil, "python3")
	testenv.Must(t, os.WriteFile("program.py", []byte(program), 0o666))
	return "python3 program.py"
}

func TestSharedDatabaseLosesNoRow(t *testing.T) {
	enter(t)
	insert := python(t, `
import sqlite3
db = sqlite3.connect("ledger.db", timeout=60, isolation_level=None)
db.execute("pragma synchronous=off")
db.execute("create table if not exists t(n)")
for n in range(300):
    db.execute("insert into t values (?)", (n,))
`)
	other := exec.Command("sh", "-c", insert)
	testenv.Must(t, other.Start())
	mustRun(t, insert+"; rm out/a", Options{})
	testenv.Must(t, other.Wait())
	count := python(t, `import sqlite3; print(*sqlite3.connect("ledger.db").execute("select count(*), (select * from pragma_integrity_check) from t"))`)
	if got := sh(t, count); got != "(600, 'ok')\n" {
		t.Error(got)
	}
}

func TestWriteAheadLogIsNoDoubt(t *testing.T) {
	enterIsolated(t)
	sql := python(t, `
import sqlite3, sys
db = sqlite3.connect("out/db", isolation_level=None)
for statement in sys.argv[1:]:
    print(*db.execute(statement))
`)
	sh(t, sql+` 'pragma journal_mode=wal' 'create table t(n)'`)
	r, err := analysed(t.Context(), Options{Dir: "out", Command: shell(sql + ` 'insert into t values (1), (2)'`), Read: sql + ` 'select * from t'`})
	testenv.Must(t, err)
	if r.Verdict != model.Holds || len(r.Ranges) != 2 {
		t.Errorf("%+v", r)
	}
}

func TestJobMayServeItsOwnFileSystem(t *testing.T) {
	enterIsolated(t)
	const job = `mkdir -p mounted; unshare -Urm "$SELF" play serve-fuse mounted`
	if exec.Command("sh", "-ec", job).Run() != nil {
		t.Skip("this user cannot mount FUSE")
	}
	if r := mustRun(t, job+"; rm out/a", Options{}); r.Verdict != model.Holds {
		t.Errorf("%+v", r)
	}
}

func TestRenameFromElsewhereIsOneChange(t *testing.T) {
	enter(t)
	far := t.TempDir() + "/b"
	testenv.Must(t, os.WriteFile(far, []byte("new"), 0o666))
	r := mustRun(t, `"$SELF" play rename `+far+" out/b", Options{})
	if got := sketch(r.Ranges); got != "old new" {
		t.Error(got)
	}
}

func TestChangesThroughABindMountAreSeen(t *testing.T) {
	const job = "mkdir $d/_t; mv $d/_t $d/_u; echo 1 >$d/_u/b; sync $d/_u/b; mv $d/_u/b $d/a; rmdir $d/_u; sync $d"
	for _, mount := range []string{
		"d=out", "mount --bind out alias; d=alias", "mount --bind . alias; cd alias; d=out",
		"mount --bind out alias; mount -t tmpfs none out; touch out/other; exec 3<alias; d=/dev/fd/3/.",
	} {
		enterIsolated(t)
		sh(t, "mkdir alias")
		r := mustRun(t, "unshare -Urm sh -ec '"+mount+"; "+job+"'", Options{Power: true})
		if got := sketch(r.Ranges); got != "old*5 new*2" || !*r.Power.Durable {
			t.Errorf("%s: %s, %+v", mount, got, r.Power)
		}
	}
}

func TestJobSeesWhatItSeesBare(t *testing.T) {
	enter(t)
	address, _ := listen(t, "unix", "socket")
	script := `id; umask; ulimit -n; ls /proc/self/fd; stat -c '%d %i' . out out/a; readlink /proc/self/ns/mnt /proc/self/ns/user
		grep -E '^(SigBlk|SigIgn|CapEff)' /proc/self/status; env | sort; "$SELF" play dial unix ` + address + `
		(ulimit -f 1; trap '' XFSZ; head -c 2000 /dev/zero >out/_big 2>/dev/null || wc -c <out/_big); rm out/_big
		sleep 5 & kill -STOP $!; until grep -qi '^State:.t' /proc/$!/status; do :; done; kill -TERM $!; kill -CONT $!; wait $! 2>/dev/null || echo $?`
	var recorded bytes.Buffer
	_, err := analysed(t.Context(), Options{Dir: "out", Command: shell(script), Stdout: &recorded, Stderr: &recorded})
	testenv.Must(t, err)
	if diff := cmp.Diff(sh(t, script), recorded.String()); diff != "" {
		t.Error(diff)
	}
}

func TestJobInheritsOurDescriptors(t *testing.T) {
	enter(t)
	if got := sh(t, `"$SELF" play record 'echo three >&3; echo one' '' 3>three >out/log; cat three out/log`); got != "three\none\n" {
		t.Error(got)
	}
}

func TestSignalsInterruptNoCall(t *testing.T) {
	enter(t)
	mustRun(t, python(t, `
import os, signal
signal.signal(signal.SIGALRM, lambda *_: None)
signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
for n in range(500):
    os.mkdir("out/_d")
    os.rename("out/_d", "out/_e")
    os.rmdir("out/_e")
signal.setitimer(signal.ITIMER_REAL, 0)
`), Options{})
}

func TestCallsThatWaitHoldUpNoOthers(t *testing.T) {
	enter(t)
	const script = "mkfifo out/pipe; echo 1 >out/pipe & sleep 0.1; touch out/_b; read line <out/pipe; (sleep 0.1; touch out/_c; echo 2) | "
	r := mustRun(t, script+python(t, `import os; os.splice(0, os.open("out/a", os.O_WRONLY), 9)`), Options{})
	if got := sketch(r.Ranges); got != "old*3 new" {
		t.Error(got)
	}
}

// Run compares the replayed tree with the disk, so a change that was missed or misordered fails these two.

func TestThreadsThatRaceAreRecordedInTheDisksOrder(t *testing.T) {
	for seed := range 10 {
		enter(t)
		sh(t, "mkdir far; seq 100 >source")
		if r := mustRun(t, fmt.Sprint(`"$SELF" play random `, seed), Options{}); r.States < 50 {
			t.Errorf("seed %d made only %d states", seed, r.States)
		}
	}
}

func TestThreadsThatDieInACall(t *testing.T) {
	for range 10 {
		enter(t)
		mustRun(t, `"$SELF" play exit-while-writing`, Options{})
	}
}

func TestAsynchronousWritesAreADoubt(t *testing.T) {
	enter(t)
	if exec.Command(os.Getenv("SELF"), "play", "io_uring", "0").Run() != nil {
		t.Skip("this kernel offers no io_uring")
	}
	const read, write = 22, 23
	for opcode, want := range map[int]model.Verdict{read: model.Holds, write: model.Unknown} {
		r := mustRun(t, fmt.Sprintf(`"$SELF" play io_uring %d; touch out/%[1]d`, opcode), Options{})
		if r.Verdict != want {
			t.Errorf("opcode %d: %+v", opcode, r)
		}
	}
}

func TestJobEndsWithUs(t *testing.T) {
	enter(t)
	recorder := exec.Command(os.Getenv("SELF"), "play", "record", "(echo; sleep 20; chmod 0 out/a) & wait", "")
	output, err := recorder.StdoutPipe()
	testenv.Must(t, err)
	testenv.Must(t, recorder.Start())
	_, err = output.Read(make([]byte, 1))
	testenv.Must(t, err)
	testenv.Must(t, recorder.Process.Kill())
	// The output ends when the last process that holds it does.
	_, _ = io.ReadAll(output)
	_ = recorder.Wait()
	if sh(t, "find out -perm 0") != "" {
		t.Error("a process outlived commitcheck")
	}
}
