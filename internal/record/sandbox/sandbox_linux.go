package sandbox

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

const requirements = "That needs Linux 5.12 or later with overlayfs, and either unprivileged user namespaces " +
	"(sysctl user.max_user_namespaces above 0; on Ubuntu, kernel.apparmor_restrict_unprivileged_userns=0) " +
	"or root with CAP_SYS_ADMIN and CAP_NET_ADMIN"

// Sandbox is one copy. Commands that run in it, one after another, see each other's writes.
type Sandbox struct {
	init     *exec.Cmd
	requests *gob.Encoder
	replies  *gob.Decoder
	layers   string // holds all that is written
}

// New makes a copy, or says why this machine cannot.
func New(ctx context.Context, o Options) (*Sandbox, error) {
	layers, err := os.MkdirTemp(o.Temp, "")
	if err != nil {
		return nil, err
	}
	s := &Sandbox{layers: layers}
	if err := s.start(ctx, o); err != nil {
		s.Close()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, fmt.Errorf("commands cannot be isolated here, so none is run: %w. %s", err, requirements)
	}
	return s, nil
}

// start runs this executable again, as the first process of the new namespaces.
func (s *Sandbox) start(ctx context.Context, o Options) error {
	cmd := &exec.Cmd{Path: "/proc/self/exe", Args: []string{initName}, SysProcAttr: namespaces(o.Network)}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot make namespaces (%w)", errors.Unwrap(err))
	}
	s.init = cmd
	s.requests = gob.NewEncoder(stdin)
	s.replies = gob.NewDecoder(stdout)
	o.Hidden = append(slices.Clone(o.Hidden), o.Temp)
	_, err = s.exchange(ctx, setup{Options: o, Layers: s.layers}, nil, nil)
	return err
}

func namespaces(network bool) *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{
		Cloneflags: unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC | unix.CLONE_NEWUTS,
		Setsid:     true, // away from the terminal
	}
	if !network {
		attr.Cloneflags |= unix.CLONE_NEWNET
	}
	uid, gid := os.Geteuid(), os.Getegid()
	if uid != 0 || !hasCapabilities(unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN) {
		attr.Cloneflags |= unix.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		attr.AmbientCaps = setupCapabilities
	}
	return attr
}

// Run returns the command's exit status once it, and every process that it
// started, has ended. If ctx ends first, so does the sandbox.
func (s *Sandbox) Run(ctx context.Context, c Command) (int, error) {
	return s.exchange(ctx, request{Args: c.Args, Dir: c.Dir, Env: c.Env}, c.Stdout, c.Stderr)
}

func (s *Sandbox) exchange(ctx context.Context, message any, stdout, stderr io.Writer) (int, error) {
	// The death of a namespace's first process kills all the others.
	stop := context.AfterFunc(ctx, func() { _ = s.init.Process.Kill() })
	defer stop()
	err := s.requests.Encode(message)
	for err == nil {
		var r reply
		err = s.replies.Decode(&r)
		switch {
		case err != nil:
		case r.Failure != "":
			return 0, errors.New(r.Failure)
		case r.Done:
			return r.Status, nil
		case r.Stdout != nil && stdout != nil:
			_, err = stdout.Write(r.Stdout)
		case r.Stderr != nil && stderr != nil:
			_, err = stderr.Write(r.Stderr)
		}
	}
	if ctx.Err() != nil {
		return 0, ctx.Err()
	}
	return 0, fmt.Errorf("the sandbox has ended: %w", err)
}

// Path returns a name by which this process reaches what commands find at a real
// path. An absolute symbolic link on the way would lead back to the real files,
// so do not write there once a command has run.
func (s *Sandbox) Path(real string) string {
	return fmt.Sprintf("/proc/%d/root%s", s.init.Process.Pid, real)
}

// Reveal copies a hidden path into the sandbox, unless a command has put something there.
func (s *Sandbox) Reveal(real string) error {
	root, err := os.OpenRoot(s.Path("/"))
	if err != nil {
		return err
	}
	defer root.Close()
	// A Root refuses the links that Path warns of.
	_, parentErr := root.Stat("." + filepath.Dir(real))
	_, err = root.Lstat("." + real)
	if parentErr != nil || !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return copyTree(real, s.Path(real))
}

// Close throws the copy away.
func (s *Sandbox) Close() {
	if s.init != nil {
		_ = s.init.Process.Kill()
		_ = s.init.Wait()
	}
	removeAll(s.layers)
}
