package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/commitcheck/commitcheck/internal/testenv"
)

// terminal is a shell with job control, on a pseudo-terminal.
type terminal struct {
	*testing.T
	keyboard io.Writer
	screen   *bufio.Reader
	seen     string
}

func newTerminal(t *testing.T, script string) *terminal {
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	testenv.Must(t, err)
	testenv.Must(t, unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN)
	testenv.Must(t, err)
	device, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	testenv.Must(t, err)
	defer device.Close()
	cmd := shell(t, "set -m; "+script)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = device, device, device
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	testenv.Must(t, cmd.Start())
	t.Cleanup(func() {
		master.Close()
		_ = cmd.Wait()
	})
	return &terminal{T: t, keyboard: master, screen: bufio.NewReader(master)}
}

// after waits for text to appear, and then types keys.
func (t *terminal) after(text, keys string) {
	t.Helper()
	for start := len(t.seen); !strings.Contains(t.seen[start:], text); {
		b, err := t.screen.ReadByte()
		if err != nil {
			t.Fatalf("no %q in:\n%s", text, t.seen)
		}
		t.seen += string(b)
	}
	_, err := io.WriteString(t.keyboard, keys)
	testenv.Must(t, err)
}

func TestJobHandlesCtrlZ(t *testing.T) {
	t.Setenv("JOB", `trap 'echo handled; kill -STOP $$; echo continued; mkdir out; exit' TSTP; echo ready; while :; do :; done`)
	term := newTerminal(t, `$CC record --dir out -- sh -c "$JOB"; echo suspended; fg`)
	term.after("ready", "\x1a")
	for _, text := range []string{"handled", "suspended", "continued", "Coverage"} {
		term.after(text, "")
	}
}

func TestJobHandlesEachInterruptOnce(t *testing.T) {
	t.Setenv("JOB", `n=0; trap 'n=$((n+1)); echo "signal $n"' INT QUIT; echo ready; until read line; do :; done; sleep 0.5; echo "ended after $n"`)
	term := newTerminal(t, `$CC record --dir out -- sh -c "$JOB"`)
	term.after("ready", "\x03")
	term.after("signal 1", "\x1c")
	term.after("signal 2", "\x03")
	term.after("signal 3", "\n")
	term.after("ended after 3", "")
	term.after("nothing was checked", "")
}

func TestCtrlCEndsWhatOutlivesTheJob(t *testing.T) {
	t.Setenv("JOB", `(while kill -0 $$ 2>/dev/null; do :; done; sleep 0.5; echo orphaned; exec sleep 600) &`)
	term := newTerminal(t, `$CC record --dir out -- sh -c "$JOB"`)
	term.after("orphaned", "\x03")
	term.after("nothing was checked", "")
}

func TestRecordingIsNotSentToATerminal(t *testing.T) {
	newTerminal(t, `$CC record --dir out --save stdout -- true`).after("is a terminal", "")
}

func TestSignalForUsAloneReachesTheJob(t *testing.T) {
	t.Setenv("JOB", `trap 'printf "\033[1m rolled back"; exit 1' TERM; kill -TERM $PPID; while :; do sleep 0.05; done`)
	out, err := shell(t, `$CC record --dir out -- sh -c "$JOB"; echo " $?"`).Output()
	if err != nil || string(out) != "\x1b[1m rolled back 3\n" {
		t.Errorf("%v: %q", err, out)
	}
}
