package readset_test

import (
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/internal/readset"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
)

func treeOf(paths ...string) *store.Tree {
	tree := store.New(store.Local)
	for _, path := range paths {
		tree.Apply(-1, &store.Op{Verb: store.Put, Flags: store.Parents, Path: path, Data: "x"})
	}
	return &tree
}

func TestDependsOn(t *testing.T) {
	tree := treeOf("/a/f", "/a/sub/g", "/b/h")
	for name, c := range map[string]struct {
		code    func(afero.Fs)
		yes, no string
	}{
		"a file":              {func(fs afero.Fs) { _, _ = afero.ReadFile(fs, "/a/f") }, "/a/f /a", "/a/other /b /new/x"},
		"a missing file":      {func(fs afero.Fs) { _, _ = fs.Stat("/new") }, "/new /new/x/y", "/newer /a/f"},
		"a listing":           {func(fs afero.Fs) { _, _ = afero.ReadDir(fs, "/a") }, "/a/f /a/new /a/new/x", "/a/sub/g /b/h"},
		"a rename":            {func(fs afero.Fs) { _ = fs.Rename("/a", "/c") }, "/a/sub/g /c /c/x", "/b/h"},
		"a temporary file":    {func(fs afero.Fs) { _, _ = afero.TempFile(fs, "/a", "") }, "/a/new /a", "/b/h"},
		"a move into its own": {func(fs afero.Fs) { _ = errors.Join(fs.Mkdir("/b/own", 0o777), fs.Rename("/a", "/b/own/a")) }, "/a/sub/g /b/own", "/c"},
		"a delete":            {func(fs afero.Fs) { _ = fs.Remove("/b") }, "/b/h /b/new", "/a/f"},
	} {
		var set readset.Set
		set.Run(tree, readset.Options{}, c.code)
		for want, paths := range map[bool]string{true: c.yes, false: c.no} {
			for path := range strings.FieldsSeq(paths) {
				if set.DependsOn(tree, path) != want {
					t.Errorf("%s: DependsOn(%s) = %v", name, path, !want)
				}
			}
		}
	}
	if len(tree.Leaves()) != 3 || tree.Leaves()["/a/f"] != "x" {
		t.Errorf("the code changed the original: %v", tree.Leaves())
	}
}

func TestIDIgnoresTheOrderOfReads(t *testing.T) {
	read := func(paths ...string) [2]uint64 {
		var set readset.Set
		set.Run(treeOf("/a", "/b"), readset.Options{}, func(fs afero.Fs) {
			var wg sync.WaitGroup
			for _, path := range paths {
				wg.Go(func() { _, _ = afero.ReadFile(fs, path) })
			}
			wg.Wait()
		})
		return set.ID()
	}
	if read("/a", "/b") != read("/b", "/a", "/b") || read("/a") == read("/a", "/b") {
		t.Error("the ID is not that of the set of reads")
	}
}

func TestPollingIsStopped(t *testing.T) {
	err := sim.Catch(func() {
		new(readset.Set).Run(treeOf(), readset.Options{Who: "the reader", MaxSteps: 5}, func(fs afero.Fs) {
			for {
				_, _ = fs.Stat("/a")
			}
		})
	})
	if err == nil || !strings.Contains(err.Error(), "does not stop reading") {
		t.Errorf("got %v", err)
	}
}
