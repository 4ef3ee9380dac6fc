package main

import (
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/commitcheck/commitcheck/internal/testenv"
)

// shell returns a bash script in which $CC is commitcheck, and ./stdout and
// ./stderr are links like those in /dev, which a faulty build could replace.
func shell(t *testing.T, script string) *exec.Cmd {
	program, err := os.Executable()
	testenv.Must(t, err)
	cmd := exec.CommandContext(t.Context(), "bash", "-c", "ln -s /proc/self/fd/1 stdout; ln -s /proc/self/fd/2 stderr\n"+script)
	cmd.Dir = t.TempDir()
	cmd.Env = append(os.Environ(), asProgramVariable+"=1", "CC="+program, "CHECK=check swap --tasks 1")
	return cmd
}

const (
	wholeReport = `Committer: swap.*at one instant\.\s+`
	wholeJUnit  = `<\?xml.*</testsuites>\s+`
)

func wantMatch(t *testing.T, name string, got []byte, pattern string) {
	t.Helper()
	if !regexp.MustCompile(`(?s)^` + pattern + `$`).Match(got) {
		t.Errorf("%s: want %s, got:\n%s", name, pattern, got)
	}
}

func TestOutputsToRedirections(t *testing.T) {
	const logged = "before\n" + wholeReport + wholeJUnit + "after\n"
	for script, want := range map[string]string{
		`$CC $CHECK --junit stdout`: wholeReport + wholeJUnit,
		`echo before >log; $CC $CHECK --junit stdout >>log; echo after >>log; cat log`: logged,
		`{ echo before; $CC $CHECK --junit /dev/fd/1; echo after; } >log; cat log`:     logged,
		`{ echo before; $CC $CHECK --junit stderr; echo after; } >log 2>log; cat log`:  logged,
		`echo before >log; $CC $CHECK --junit /proc/self/fd/7 7>>log >report; cat log`: "before\n" + wholeJUnit,
		`exec 7>log; echo before >&7; $CC $CHECK --junit /proc/$$/fd/7 7>&-; cat log`:  wholeReport + "before\n" + wholeJUnit,
		`$CC $CHECK --junit >(cat >&3) >report; wait $!`:                               wholeJUnit,
		`mkfifo p; cat p & $CC $CHECK --save-baseline p >report 2>&1; wait`:            "version: 1\n.*swap:.*",
		`$CC $CHECK --junit stdout --save-baseline stdout >log 2>notes; cat log`:       wholeReport + wholeJUnit + "version: 1\n.*",

		`echo before >log; $CC $CHECK --junit log >>log; cat log`:      ".*it is also standard output.*\nbefore\n",
		`$CC $CHECK --junit log 2>log; cat log`:                        ".*it is also standard error.*",
		`touch in; $CC $CHECK --html in <in; wc -c <in`:                ".*it is also standard input\n0\n",
		`touch in; $CC $CHECK --html /dev/fd/7 7<in; wc -c <in`:        "[^\n]*not open for writing\n0\n",
		`mkfifo p; timeout 5 $CC $CHECK --html p --junit p`:            "[^\n]*are the same file\n",
		`$CC $CHECK --html /dev/fd/77`:                                 "[^\n]*not open\n",
		`$CC $CHECK --conf-file in --html /dev/fd/7 7>>in; cat in`:     "[^\n]*it is also an input[^\n]*\n",
		`$CC $CHECK --junit out --html /dev/fd/7 7>>out; cat out`:      "[^\n]*are the same file\n",
		`$CC __complete check --$'\e' v1 2>&1 | tr -cd '\033' | wc -c`: "0\n",
	} {
		got, _ := shell(t, "exec 3>&1; "+script).CombinedOutput()
		wantMatch(t, script, got, want)
	}
}

func socketPair(t *testing.T) (ours, theirs *os.File) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	testenv.Must(t, err)
	return os.NewFile(uintptr(fds[0]), "ours"), os.NewFile(uintptr(fds[1]), "theirs")
}

func pseudoTerminal(t *testing.T) (ours, theirs *os.File) {
	ours, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	testenv.Need(t, err == nil, "pseudoterminals")
	testenv.Must(t, unix.IoctlSetPointerInt(int(ours.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(ours.Fd()), unix.TIOCGPTN)
	testenv.Must(t, err)
	theirs, err = os.OpenFile("/dev/pts/"+strconv.Itoa(int(number)), os.O_RDWR|unix.O_NOCTTY, 0)
	testenv.Must(t, err)
	return ours, theirs
}

// outputOn runs a script with both its output streams on one of a pair of files.
func outputOn(t *testing.T, pair func(*testing.T) (ours, theirs *os.File), script string) []byte {
	ours, theirs := pair(t)
	defer ours.Close()
	cmd := shell(t, script)
	cmd.Stdout, cmd.Stderr = theirs, theirs
	testenv.Must(t, cmd.Start())
	theirs.Close()
	got, _ := io.ReadAll(ours) // a terminal ends with EIO
	_ = cmd.Wait()
	return got
}

func TestOutputsToSocketsAndTerminals(t *testing.T) {
	wantMatch(t, "socket", outputOn(t, socketPair, `$CC $CHECK --junit stdout`), wholeReport+wholeJUnit)
	wantMatch(t, "terminal", outputOn(t, pseudoTerminal, `$CC $CHECK --junit stdout`), ".*"+wholeReport+wholeJUnit)
}

func TestProgressIsNotEscaped(t *testing.T) {
	got := string(outputOn(t, pseudoTerminal, `$CC check swap --tasks 30 --timeout 2s`))
	if !strings.Contains(got, "searching states") || strings.Contains(got, `\r`) || strings.Contains(got, `\x1b`) {
		t.Errorf("got %q", got)
	}
}

func TestARecordingIsSentToAStreamUnchanged(t *testing.T) {
	cmd := shell(t, `cat >old; $CC record --open old --save new >report; $CC record --open old --save stdout >both; cat new report | cmp - both && wc -c <new`)
	cmd.Stdin = strings.NewReader(readFile(t, savedRecording))
	got, _ := cmd.CombinedOutput()
	wantMatch(t, "size", got, `\d{3,}\n`)
}
