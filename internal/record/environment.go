package record

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/commitcheck/commitcheck/internal/realpath"
	"github.com/commitcheck/commitcheck/internal/record/sandbox"
	"github.com/commitcheck/commitcheck/internal/store"
)

// environment is where the user's commands run, by real path.
type environment struct {
	dir, workDir string
	network      bool
	temp         string
	removeTemp   func()
}

func newEnvironment(dir string, network bool) (*environment, error) {
	workDir, err := realpath.Of(".")
	if err != nil {
		return nil, err
	}
	if err := refuseInside(os.TempDir(), dir); err != nil {
		return nil, err
	}
	env := &environment{dir: dir, workDir: workDir, network: network}
	env.temp, env.removeTemp, err = sandbox.TempDir()
	return env, err
}

// sandboxOptions leave the directory out of the copy, for a state to replace it.
func (env *environment) sandboxOptions(alsoHidden ...string) sandbox.Options {
	return sandbox.Options{
		Temp: env.temp, Network: env.network,
		Hidden: append([]string{env.dir}, alsoHidden...),
		Needed: []string{path.Dir(env.dir), env.workDir},
	}
}

// tryIsolation finds out whether commands can run here.
func tryIsolation(ctx context.Context, dir string, network bool) error {
	env, err := newEnvironment(dir, network)
	if err != nil {
		return err
	}
	defer env.removeTemp()
	s, err := sandbox.New(ctx, env.sandboxOptions())
	if err == nil {
		s.Close()
	}
	return err
}

// routeTo returns the path by which commands are likely to name dir: a relative
// one if it was given so, or lies beneath the working directory.
func routeTo(dir string) (string, error) {
	if !filepath.IsAbs(dir) {
		return dir, nil
	}
	resolved, err := realpath.Of(dir)
	if err != nil {
		return "", err
	}
	workDir, err := realpath.Of(".")
	if err == nil && store.Within(resolved, workDir) {
		return filepath.Rel(workDir, resolved)
	}
	return dir, nil
}

// commandsDirectory returns the real path at which commands find each state. If
// their paths would lead elsewhere, they would test nothing.
func (a *analysis) commandsDirectory() (string, error) {
	if a.Open != "" && a.Dir != "" {
		return realpath.Directory(a.Dir)
	}
	recorded := string(a.rec.Dir)
	route := string(a.rec.Route)
	dir, err := realpath.Directory(recorded)
	leads := false
	if route != "" {
		reached, _ := realpath.Of(route)
		leads = reached == dir
	} else {
		// Format 1 does not say how the job named the directory.
		workDir, _ := realpath.Of(".")
		leads = store.Within(dir, workDir) || store.Within(workDir, dir)
	}
	if err != nil || leads {
		return dir, err
	}
	return "", fmt.Errorf("the working directory no longer leads to %s, so no command was run; "+
		"with --open, run from where the job ran, or say with --dir where commands should find the directory", recorded)
}
