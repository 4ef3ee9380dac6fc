package gofunc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/afero"
	"pgregory.net/rapid"
)

// generated is a program of random operations, whose answers steer what comes next.
type generated struct {
	Store, Faults, Output, Reader string
	Budget                        int
	Writers                       []script
	// Recovery and Invariant are nil if there is none.
	Recovery, Invariant script
	WithHistory         bool
}

type script []action

type action struct {
	Verb, Path, To string
	// If is "", or the outcome of the action before on which this one runs: "yes" or "no".
	If string
	// OnFault is "go on", "return" or "panic".
	OnFault string
}

var (
	generatedFiles = map[string]string{"/a/x": "1", "/a/d/y": "22", "/b/x": "1", "/w0/": "", "/w1/": "", "/w2/": ""}
	sharedPaths    = []string{"/a/x", "/a/t", "/b/x", "/a", "/b", "/a/d", "/a/d/y", "/a/.h", "/a/_SUCCESS", "/n", "/n/m/x", "{listed}"}
	writerPaths    = append([]string{"{own}/t", "{own}/t", "{own}", "{own}/u"}, sharedPaths...)
	readerPaths    = append([]string{"/w0/t", "/w1", "/"}, sharedPaths...)
	lookingVerbs   = []string{"read", "read", "stat", "list"}
	changingVerbs  = []string{"write", "rename", "publish", "append", "lock", "mkdir", "mkdirs", "remove", "remove all", "sync", "hold", "write held"}
)

func drawScript(t *rapid.T, label string, length int, verbs, paths []string) (s script) {
	for i := range length - rapid.IntRange(0, length-1).Draw(t, label) {
		a := action{
			Verb:    rapid.SampledFrom(verbs).Draw(t, "verb"),
			Path:    rapid.SampledFrom(paths).Draw(t, "path"),
			OnFault: rapid.SampledFrom([]string{"return", "go on", "panic"}).Draw(t, "on fault"),
		}
		if a.Verb == "rename" || a.Verb == "publish" {
			a.To = rapid.SampledFrom(paths).Draw(t, "to")
		}
		if i > 0 {
			a.If = rapid.SampledFrom([]string{"yes", "no", "", ""}).Draw(t, "if")
		}
		s = append(s, a)
	}
	return s
}

func drawProgram(t *rapid.T) *generated {
	g := &generated{
		Store:       rapid.SampledFrom([]string{"local", "local", "hdfs", "s3", "gcs", "s3-eventual"}).Draw(t, "store"),
		WithHistory: rapid.Bool().Draw(t, "with history"),
	}
	faults := []string{"kill", "error", "lost-ack", "late"}
	if g.Store == "local" {
		faults = append([]string{"power"}, faults...)
	}
	g.Faults = strings.Join(rapid.SliceOfNDistinct(rapid.SampledFrom(faults), 1, 5, rapid.ID).Draw(t, "faults"), ",")
	writers := rapid.SampledFrom([]int{2, 2, 1, 3}).Draw(t, "writers")
	g.Budget = rapid.SampledFrom([]int{1, 1, 2, -1}).Draw(t, "budget")
	verbs := append(slices.Clone(changingVerbs), "read", "stat", "list", "ack", "fail")
	writerPaths := writerPaths
	readerPaths := readerPaths
	if rapid.IntRange(0, 2).Draw(t, "few paths") < 2 { // so that the scripts meet more often
		writerPaths = rapid.Permutation(sharedPaths).Draw(t, "paths")[:3]
		readerPaths = writerPaths
	}
	for range writers {
		g.Writers = append(g.Writers, drawScript(t, "writer", 5-writers, verbs, writerPaths))
	}
	if rapid.IntRange(0, 2).Draw(t, "recovery") == 2 {
		g.Recovery = drawScript(t, "recovery", 2, verbs[:len(verbs)-2], readerPaths)
	}
	if rapid.IntRange(0, 3).Draw(t, "output") == 3 {
		g.Output = "/a"
		g.Reader = rapid.SampledFrom([]string{"listing", "glob", "marker"}).Draw(t, "reader")
	}
	if g.Output == "" || rapid.Bool().Draw(t, "invariant") {
		verbs := append(slices.Clone(lookingVerbs), "read", "list", "rename", "remove", "append")
		g.Invariant = drawScript(t, "invariant", 3, verbs, readerPaths)
	}
	return g
}

// program returns g with an invariant whose error tells all that it has observed.
func (g *generated) program() (*program, error) {
	setup := Setup{Store: g.Store, Faults: g.Faults, Budget: g.Budget, Output: g.Output, Reader: g.Reader, Files: generatedFiles}
	observe := func(disk afero.Fs, writers any) error {
		r := &interpreter{disk: disk}
		_ = r.run(g.Invariant)
		return fmt.Errorf("%v %q", writers, r.log)
	}
	switch {
	case g.Invariant != nil && g.WithHistory:
		setup.InvariantWithHistory = func(disk afero.Fs, writers []History) error { return observe(disk, writers) }
	case g.Invariant != nil:
		setup.Invariant = func(disk afero.Fs, succeeded []bool) error { return observe(disk, succeeded) }
	}
	if g.Recovery != nil {
		setup.Recover = func(disk afero.Fs) error { return (&interpreter{disk: disk}).run(g.Recovery) }
	}
	var writers []func(afero.Fs) error
	for i, s := range g.Writers {
		writers = append(writers, func(disk afero.Fs) error { return (&interpreter{disk: disk, own: fmt.Sprint("/w", i)}).run(s) })
	}
	return newProgram(setup, writers)
}

// interpreter is one run of a script.
type interpreter struct {
	disk        afero.Fs
	own, listed string
	held        afero.File
	log         []string
}

func (r *interpreter) run(s script) error {
	defer r.release()
	yes := true
	for i, a := range s {
		if a.If != "" && yes != (a.If == "yes") {
			continue
		}
		if a.Verb == "fail" {
			return fmt.Errorf("action %d fails", i)
		}
		seen, err := r.do(a.Verb, r.resolve(a.Path), r.resolve(a.To))
		r.log = append(r.log, fmt.Sprint(seen, err))
		yes = err == nil && len(seen)%2 == 0
		switch {
		case !errors.Is(err, syscall.EIO):
		case a.OnFault == "return":
			return fmt.Errorf("a fault hit action %d", i)
		case a.OnFault == "panic":
			panic("a fault")
		}
	}
	return nil
}

func (r *interpreter) release() {
	if r.held != nil {
		_ = r.held.Close()
	}
	r.held = nil
}

func (r *interpreter) resolve(name string) string {
	if name == "{listed}" && r.listed == "" {
		return "/b/t"
	}
	return strings.NewReplacer("{own}", r.own, "{listed}", r.listed).Replace(name)
}

func (r *interpreter) do(verb, name, to string) (seen string, err error) {
	switch verb {
	case "read":
		data, err := afero.ReadFile(r.disk, name)
		return string(data), err
	case "stat":
		info, err := r.disk.Stat(name)
		if err != nil {
			return "", err
		}
		return fmt.Sprint(info.IsDir(), info.Size()), nil
	case "list":
		entries, err := afero.ReadDir(r.disk, name)
		for _, e := range entries {
			seen += fmt.Sprint(e.Name(), e.IsDir(), e.Size())
			r.listed = path.Join(name, e.Name())
		}
		return seen, err
	case "write":
		return "", create(r.disk, name, r.own, false)
	case "publish":
		return "", inOrder(func() error { return create(r.disk, name, r.own, false) }, func() error { return r.disk.Rename(name, to) })
	case "append":
		f, err := r.disk.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
		return "", writeFile(f, err, "+", true)
	case "lock":
		f, err := r.disk.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		return "", writeFile(f, err, "", false)
	case "hold":
		r.release()
		f, err := r.disk.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
		if err == nil {
			r.held = f
		}
		return "", err
	case "write held":
		if r.held == nil {
			return r.do("append", name, "")
		}
		_, err = io.WriteString(r.held, "h")
	case "rename":
		err = r.disk.Rename(name, to)
	case "mkdir":
		err = r.disk.Mkdir(name, 0o777)
	case "mkdirs":
		err = r.disk.MkdirAll(name, 0o777)
	case "remove":
		err = r.disk.Remove(name)
	case "remove all":
		err = r.disk.RemoveAll(name)
	case "sync":
		err = syncDir(r.disk, name)
	case "ack":
		Ack(r.disk, name)
	}
	return "", err
}
