package sandbox

import (
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/commitcheck/commitcheck/internal/record/tracer"
)

const initName = "commitcheck-sandbox"

// The first process of a sandbox reads one setup and then requests from its
// standard input, and answers each on its standard output.
type (
	setup struct {
		Options
		Layers string
	}
	request struct {
		Args, Env []string
		Dir       string
	}
	// reply is a piece of output, or the last word on a setup or request.
	reply struct {
		Stdout, Stderr []byte
		Done           bool
		Status         int
		Failure        string
	}
)

// Go cannot run code between fork and exec, so the sandbox is built by this
// executable, started again under another name. Initialisers run on the main
// thread, which matters because capabilities belong to a thread.
func init() {
	if len(os.Args) != 1 || os.Args[0] != initName {
		return
	}
	serve()
	os.Exit(1)
}

func serve() {
	// A command's `pkill` must not end the sandbox. Children would inherit signal.Ignore.
	signal.Notify(make(chan os.Signal, 1), unix.SIGTERM, unix.SIGINT, unix.SIGHUP)
	input := gob.NewDecoder(os.Stdin)
	output := &replier{encoder: gob.NewEncoder(os.Stdout)}
	var s setup
	if input.Decode(&s) != nil {
		return
	}
	err := isolate(s)
	output.finish(0, err)
	if err != nil {
		return
	}
	requests := make(chan request)
	go func() {
		for {
			var r request
			if input.Decode(&r) != nil {
				os.Exit(0) // our parent has died, and the commands must not outlive it
			}
			requests <- r
		}
	}()
	for r := range requests {
		output.finish(run(r, output))
	}
}

func isolate(s setup) error {
	if os.Getpid() != 1 {
		return errors.New("refusing to mount outside namespaces of our own")
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("cannot make mounts private (%w)", err)
	}
	// A descriptor that the user's shell left open leads to a real file.
	if err := unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return fmt.Errorf("cannot withhold open files (%w)", err)
	}
	if err := enterCopy(s); err != nil {
		return err
	}
	if !s.Network {
		if err := startLoopback(); err != nil {
			return fmt.Errorf("cannot set up a loopback network (%w)", err)
		}
	}
	if err := withholdCapabilities(); err != nil {
		return fmt.Errorf("cannot drop capabilities (%w)", err)
	}
	return nil
}

func run(r request, output *replier) (int, error) {
	if err := os.Chdir(r.Dir); err != nil {
		return 0, fmt.Errorf("the working directory is missing from this state; run from outside the directory: %w", err)
	}
	cmd := exec.Command(r.Args[0], r.Args[1:]...)
	cmd.Env = append(os.Environ(), r.Env...)
	cmd.Stdout = writerFunc(func(p []byte) { output.send(reply{Stdout: p}) })
	cmd.Stderr = writerFunc(func(p []byte) { output.send(reply{Stderr: p}) })
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	defer cmd.Wait() //nolint:errcheck // the process has been reaped, so it only waits for the output
	// Every orphan becomes our child, so there is no child left only when there is no process.
	exitStatus := 0
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, unix.WALL, nil)
		if errors.Is(err, unix.ECHILD) {
			return exitStatus, nil
		}
		if pid == cmd.Process.Pid {
			exitStatus = tracer.ExitStatus(status)
		}
	}
}

type replier struct {
	mu      sync.Mutex
	encoder *gob.Encoder
}

func (r *replier) send(message reply) {
	r.mu.Lock()
	defer r.mu.Unlock()
	_ = r.encoder.Encode(message) // without a parent, the reader of requests ends this process
}

func (r *replier) finish(status int, err error) {
	message := reply{Done: true, Status: status}
	if err != nil {
		message.Failure = err.Error()
	}
	r.send(message)
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) {
	f(p)
	return len(p), nil
}
