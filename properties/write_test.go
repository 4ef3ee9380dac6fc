package properties_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/properties"
)

// publication is a use of committer.Begin on /out, whose files all hold its id.
type publication struct {
	committer.Options
	names []string
}

func (p publication) String() string {
	if p.Log {
		return "log-" + string(p.Mode)
	}
	return "swap-" + string(p.Mode)
}

func publications(names ...string) []publication {
	return []publication{
		{committer.Options{Mode: committer.New}, names},
		{committer.Options{Mode: committer.Overwrite}, names},
		{committer.Options{Mode: committer.New, Log: true}, names},
		{committer.Options{Mode: committer.Append, Log: true}, names},
		{committer.Options{Mode: committer.Overwrite, Log: true}, names},
	}
}

func (p publication) writer(id string) func(afero.Fs) error {
	return func(store afero.Fs) error {
		options := p.Options
		options.FS = store
		w, err := committer.Begin("/out", id, options)
		if err != nil || w.AlreadyCommitted() {
			return err
		}
		for _, name := range p.names {
			_ = w.WriteFile(name, []byte(id)) // Commit must notice
		}
		return w.Commit()
	}
}

func (p publication) before() (files map[string]string, view []string) {
	if p.Mode == committer.New {
		return nil, nil
	}
	return map[string]string{"/out/old": "old"}, []string{"old"}
}

// after is the view once the write has committed over view.
func (p publication) after(view []string, id string) []string {
	if p.Mode == committer.Overwrite {
		view = nil
	}
	return slices.Sorted(slices.Values(slices.Concat(view, slices.Repeat([]string{id}, len(p.names)))))
}

// readOut returns the sorted contents of what a reader finds. Without a log, ReadLog is a listing.
func readOut(store afero.Fs) ([]string, error) {
	paths, err := committer.ReadLog(store, "/out")
	var view []string
	for _, p := range paths {
		data, readErr := afero.ReadFile(store, p)
		view = append(view, string(data))
		err = errors.Join(err, readErr)
	}
	slices.Sort(view)
	return view, err
}

func viewIsAmong(store afero.Fs, allowed ...[]string) error {
	view, err := readOut(store)
	if err == nil && !slices.ContainsFunc(allowed, func(want []string) bool { return slices.Equal(view, want) }) {
		return fmt.Errorf("a reader sees %q, and may see only one of %q", view, allowed)
	}
	return err
}

// oneWrite says that the write "new" is visible whole or not at all, and whole once it has succeeded.
func (p publication) oneWrite() properties.Crash {
	files, old := p.before()
	return properties.Crash{Files: files, Invariant: func(store afero.Fs, succeeded []bool) error {
		if slices.Contains(succeeded, true) {
			return viewIsAmong(store, p.after(old, "new"))
		}
		return viewIsAmong(store, p.after(old, "new"), old)
	}}
}

func TestAWriteIsAtomicAndDurable(t *testing.T) {
	for _, p := range publications("a", "p=0/b") {
		t.Run(p.String(), func(t *testing.T) {
			properties.ProveWriters(t, p.oneWrite(), p.writer("new"))
		})
	}
}

func TestTheProofOfAWriteFailsWithoutSyncs(t *testing.T) {
	p := publications("a")[1]
	report, err := properties.ExploreWriters(t.Context(), p.oneWrite(), func(store afero.Fs) error {
		return p.writer("new")(unsynced{store, store.(renamer)})
	})
	testenv.Must(t, err)
	if report.Verdict != model.Broken || !strings.Contains(report.Text, "power fails") {
		t.Error(report.Text)
	}
}

type renamer interface {
	Supports(feature string) bool
	Exchange(a, b string) error
	RenameNoReplace(from, to string) error
}

// unsynced is a store that claims to need no sync of a directory.
type unsynced struct {
	afero.Fs
	renamer
}

func (u unsynced) Supports(feature string) bool {
	return feature != "sync" && u.renamer.Supports(feature)
}

func TestARerunAfterAnyCrashCommitsAWriteOnce(t *testing.T) {
	// Not late: a run takes the name of an aborted one, whose late step could fail it.
	faults := "kill"
	if testenv.All() {
		faults = "kill,error,lost-ack,power"
	}
	for _, p := range publications("a") {
		t.Run(p.String(), func(t *testing.T) {
			files, old := p.before()
			invariant := func(store afero.Fs, _ []bool) error { return viewIsAmong(store, p.after(old, "new")) }
			crash := properties.Crash{Files: files, Invariant: invariant, Recover: p.writer("new"), Faults: faults, Budget: 1}
			properties.ProveWriters(t, crash, p.writer("new"))
		})
	}
}

// commitPointOnly leaves out the syncs and deletes, whose interleavings would swamp a search of two writers.
func commitPointOnly(writer func(afero.Fs) error) func(afero.Fs) error {
	return func(store afero.Fs) error { return writer(undeleting{unsynced{store, store.(renamer)}}) }
}

type undeleting struct{ unsynced }

func (undeleting) Remove(string) error { return nil }

func TestTwoOverwritesAtOnceAreBothRemembered(t *testing.T) {
	p := publications("a")[1]
	files, old := p.before()
	ids := []string{"first", "second"}
	invariant := func(store afero.Fs, succeeded []bool) error {
		for i, id := range ids {
			if !succeeded[i] {
				continue
			}
			w, err := committer.Begin("/out", id, committer.Options{Mode: committer.Overwrite, FS: store})
			if err != nil || !w.AlreadyCommitted() {
				return errors.Join(err, fmt.Errorf("a rerun of %s would commit again", id))
			}
		}
		return viewIsAmong(store, old, p.after(old, ids[0]), p.after(old, ids[1]))
	}
	crash := properties.Crash{Files: files, Invariant: invariant, Faults: "none"}
	properties.ProveWriters(t, crash, commitPointOnly(p.writer(ids[0])), commitPointOnly(p.writer(ids[1])))
}

func TestOfTwoRunsOfAnOverwriteAtOnceOnlyOnePublishes(t *testing.T) {
	p := publications("a")[1]
	files, old := p.before()
	publishes := commitPointOnly(func(store afero.Fs) error {
		w, err := committer.Begin("/out", "new", committer.Options{Mode: committer.Overwrite, FS: store})
		if err == nil {
			err = errors.Join(w.WriteFile("a", []byte("new")), w.Commit())
		}
		if err == nil && w.AlreadyCommitted() {
			return errors.New("the other run published")
		}
		return err
	})
	invariant := func(store afero.Fs, published []bool) error {
		if published[0] && published[1] {
			return errors.New("both runs published")
		}
		return viewIsAmong(store, old, p.after(old, "new"))
	}
	properties.ProveWriters(t, properties.Crash{Files: files, Invariant: invariant, Faults: "none"}, publishes, publishes)
}
