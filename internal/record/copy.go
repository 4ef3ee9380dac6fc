package record

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/internal/record/replay"
	"github.com/commitcheck/commitcheck/internal/record/sandbox"
	"github.com/commitcheck/commitcheck/model"
)

// stateCopy is a sandbox in which commands find one state at the directory's path.
type stateCopy struct {
	*runner
	sandbox    *sandbox.Sandbox
	path       string // where we find the state
	hidden     []string
	stderr     tail   // of the latest command
	retryError string // the last line of a retry's
}

// trial is something to do on a copy of a state.
type trial struct {
	// recovers says that it runs a cleanup or a retry. What the finished job left
	// beside the directory, such as out.old, is hidden from those: after a crash
	// it would not be there to rely on, or to be in the way.
	recovers bool
	run      func(*stateCopy) error
}

func (r *runner) onCopy(ctx context.Context, t *replay.Tree, trial trial) (err error) {
	c := &stateCopy{runner: r}
	if trial.recovers {
		for _, name := range r.rec.Beside {
			c.hidden = append(c.hidden, path.Join(path.Dir(r.dir), string(name)))
		}
	}
	c.sandbox, err = sandbox.New(ctx, r.sandboxOptions(c.hidden...))
	if err != nil {
		return err
	}
	defer c.sandbox.Close()
	c.path = c.sandbox.Path(r.dir)
	if err := os.MkdirAll(path.Dir(c.path), 0o777); err != nil {
		return err
	}
	if err := r.replay.WriteOut(t, c.path); err != nil {
		return err
	}
	return trial.run(c)
}

func (c *stateCopy) exec(ctx context.Context, flag string, stdout io.Writer, args ...string) (int, error) {
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.Timeout)
		defer cancel()
	}
	c.stderr = nil
	status, err := c.sandbox.Run(ctx, sandbox.Command{
		Args: args, Dir: c.workDir, Env: []string{"COMMITCHECK_DIR=" + c.dir}, Stdout: stdout, Stderr: &c.stderr,
	})
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return 0, fmt.Errorf("%s, or a process that it started, still ran after %v; raise --command-timeout", flag, c.Timeout)
	case err != nil:
		return 0, fmt.Errorf("%s: %w", flag, err)
	}
	return status, nil
}

// read runs the user's reader. Without one it reads the visible files, by
// directory and content alone, since a rerun gives them other names.
func (c *stateCopy) read(ctx context.Context) (readResult, error) {
	h := sha256.New()
	if c.Read != "" {
		// The reader gets the same surroundings in every trial.
		for _, hidden := range c.hidden {
			if err := c.sandbox.Reveal(hidden); err != nil {
				return readResult{}, err
			}
		}
		status, err := c.exec(ctx, "--read", h, "/bin/sh", "-c", c.Read)
		return readResult{status, [sha256.Size]byte(h.Sum(nil))}, err
	}
	var files []string
	err := replay.WalkDisk(c.path, func(rel, name string, d fs.DirEntry) error {
		awaited := c.Reader == model.Marker && rel == model.MarkerName
		if awaited {
			files = append(files, rel) // without it, the reader gets nothing
		}
		if d.IsDir() || !c.reader.Sees(rel) {
			return nil
		}
		h.Reset()
		err := copyContent(h, name, d)
		files = append(files, path.Dir(rel)+"\x00"+string(h.Sum(nil)))
		return err
	})
	slices.Sort(files)
	return readResult{digest: sha256.Sum256([]byte(strings.Join(files, "")))}, err
}

// copyContent writes a file's bytes, or a symbolic link's target.
func copyContent(w io.Writer, name string, d fs.DirEntry) error {
	if d.Type() == fs.ModeSymlink {
		target, err := os.Readlink(name)
		fmt.Fprint(w, target)
		return err
	}
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.Copy(w, f)
	return err
}

// runCleanup ignores most failures, since `rm -r` fails when there is nothing
// to remove. The tree that it leaves is what counts.
func (c *stateCopy) runCleanup(ctx context.Context) error {
	status, err := c.exec(ctx, "--cleanup", nil, "/bin/sh", "-c", c.Cleanup)
	if status == 126 || status == 127 {
		return fmt.Errorf("--cleanup cannot be run: %s", c.stderr.String())
	}
	return err
}

func (c *stateCopy) cleanUp(ctx context.Context, s *distinctState) error {
	if err := c.runCleanup(ctx); err != nil {
		return err
	}
	v, err := c.reader.viewOfDisk(c.path)
	if err != nil {
		return err
	}
	if v.Cleaned() == model.Old {
		s.cleanup = Restored
		return nil
	}
	data := v.Data()
	if c.Read != "" {
		got, err := c.read(ctx)
		if err != nil {
			return err
		}
		data = c.classify(got)
	}
	s.cleanup = map[model.Class]Outcome{model.Old: Orphans, model.New: Completed, model.Partial: Partial}[data]
	return nil
}

func (c *stateCopy) retry(ctx context.Context, s *distinctState) error {
	if c.Cleanup != "" {
		if err := c.runCleanup(ctx); err != nil {
			return err
		}
	}
	status, err := c.exec(ctx, "--retry", nil, c.Command...)
	if err != nil {
		return err
	}
	c.retryError = c.stderr.lastLine()
	switch got, err := c.read(ctx); {
	case err != nil:
		return err
	case got == c.after:
		s.retry = Once
	case status != 0:
		s.retry = Failed
	default:
		s.retry = Different
	}
	return nil
}

// tail keeps the end of what a command writes to standard error.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-1000):]
	return len(p), nil
}

func (t *tail) String() string { return strings.TrimSpace(string(*t)) }

func (t *tail) lastLine() string {
	text := t.String()
	return text[strings.LastIndexByte(text, '\n')+1:]
}
