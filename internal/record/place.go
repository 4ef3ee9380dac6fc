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

// place is where the user's commands run, by real path.
type place struct {
	dir, workDir string
	network      bool
	temp         string
	removeTemp   func()
}

func newPlace(dir string, network bool) (*place, error) {
	workDir, err := realpath.Of(".")
	if err != nil {
		return nil, err
	}
	if err := refuseInside(os.TempDir(), dir); err != nil {
		return nil, err
	}
	p := &place{dir: dir, workDir: workDir, network: network}
	p.temp, p.removeTemp, err = sandbox.TempDir()
	return p, err
}

// sandboxOptions leave the directory out of the copy, for a state to take its place.
func (p *place) sandboxOptions(alsoHidden ...string) sandbox.Options {
	return sandbox.Options{
		Temp: p.temp, Network: p.network,
		Hidden: append([]string{p.dir}, alsoHidden...),
		Needed: []string{path.Dir(p.dir), p.workDir},
	}
}

// tryIsolation finds out whether commands can run here.
func tryIsolation(ctx context.Context, dir string, network bool) error {
	p, err := newPlace(dir, network)
	if err != nil {
		return err
	}
	defer p.removeTemp()
	s, err := sandbox.New(ctx, p.sandboxOptions())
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
func (j *oracle) commandsDirectory() (string, error) {
	if j.Open != "" && j.Dir != "" {
		return realpath.Directory(j.Dir)
	}
	recorded, route := string(j.rec.Dir), string(j.rec.Route)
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
