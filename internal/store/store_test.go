package store_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/commitcheck/commitcheck/internal/store"
)

type files = map[string]string

func equal(t rapid.TB, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

func put(path, data string) store.Op {
	return store.Op{Verb: store.Put, Flags: store.Parents, Path: path, Data: data}
}
func mkdirs(path string) store.Op {
	return store.Op{Verb: store.Mkdir, Flags: store.Parents, Path: path}
}
func remove(path string) store.Op {
	return store.Op{Verb: store.Remove, Flags: store.Recursive, Path: path}
}
func rename(from, to string) store.Op { return store.Op{Verb: store.Rename, Path: from, To: to} }
func fsync(path string) store.Op      { return store.Op{Verb: store.Sync, Path: path} }
func open(handle uint32, path string) store.Op {
	return store.Op{Verb: store.Open, Flags: store.Create, Handle: handle, Path: path}
}

func apply(t rapid.TB, tree *store.Tree, ops ...store.Op) {
	for _, op := range ops {
		if r := tree.Apply(0, &op); r.Err != 0 || r.False {
			t.Fatalf("%s: %s", op, op.Describe(&r))
		}
	}
}

func hashed(p store.Profile) store.Tree {
	tree := store.New(p)
	tree.EnableHash()
	return tree
}

// rebuilt makes the same files and directories afresh.
func rebuilt(t rapid.TB, from *store.Tree) store.Tree {
	tree := hashed(from.Profile())
	for path, data := range from.Leaves() {
		if dir, ok := strings.CutSuffix(path, "/"); ok {
			apply(t, &tree, mkdirs(dir))
		} else {
			apply(t, &tree, put(path, data))
		}
	}
	tree.Settle()
	return tree
}

// ops generates steps beneath root, most of which succeed.
func ops(root string) *rapid.Generator[[]store.Op] {
	path := rapid.SampledFrom([]string{"/a", "/b", "/a/a", "/a/b", "/b/a", "/c", "/a/a/a"})
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) store.Op {
		a, b := root+path.Draw(t, "a"), root+path.Draw(t, "b")
		data := rapid.SampledFrom([]string{"x", "y"}).Draw(t, "data")
		h := rapid.Uint32Range(1, 2).Draw(t, "handle")
		choices := []store.Op{
			put(a, data), rename(a, b), mkdirs(a), remove(a), open(h, a), fsync(a),
			{Verb: store.Write, Flags: store.Append, Handle: h, Data: data},
			{Verb: store.Exchange, Path: a, To: b},
			{Verb: store.Copy, Flags: store.Parents, Path: a, To: b},
			{Verb: store.Sync, Handle: h},
			{Verb: store.Close, Handle: h},
			{Verb: store.Read, Handle: h},
			{Verb: store.List, Path: a},
			{Verb: store.StartUpload, Path: a, Data: data},
		}
		return choices[rapid.IntRange(0, 100*len(choices)).Draw(t, "op")%len(choices)]
	}), 12, 40)
}

func drawTree(t *rapid.T) store.Tree {
	tree := hashed(rapid.SampledFrom(store.Profiles).Draw(t, "store"))
	if rapid.Bool().Draw(t, "journal") {
		tree = hashed(store.Local)
		tree.KeepJournal()
	}
	return tree
}

// observed is all that can be seen of a tree without changing it.
func observed(tree *store.Tree) string {
	text := fmt.Sprint(tree.Leaves(), tree.Uploads(), tree.Unsynced(), tree.Lags(&store.Op{Verb: store.Scan, Path: "/"}))
	for h := range uint32(2) {
		op := store.Op{Verb: store.Read, Handle: h + 1}
		text += fmt.Sprint(tree.Resolve(0, &op), tree.Apply(0, &op))
	}
	return text
}

func TestSnapshotsKeepTheirStateAndEqualHashesMeanEqualStates(t *testing.T) {
	byHash := map[[2]uint64]string{}
	rapid.Check(t, func(t *rapid.T) {
		tree := drawTree(t)
		var snapshots []store.Tree
		var states []string
		for _, op := range ops("").Draw(t, "ops") {
			before := fmt.Sprint(tree.Leaves(), tree.Uploads())
			if r := tree.Apply(0, &op); !r.Changed {
				equal(t, before, fmt.Sprint(tree.Leaves(), tree.Uploads()))
			}
			state := observed(&tree)
			if known, ok := byHash[tree.Hash()]; ok {
				equal(t, known, state)
			}
			byHash[tree.Hash()] = state
			if rapid.Bool().Draw(t, "snapshot") {
				snapshots = append(snapshots, tree.Snapshot())
				states = append(states, state)
			}
		}
		for i := range snapshots {
			equal(t, states[i], observed(&snapshots[i]))
		}
	})
}

func TestTheHashHasNoHistory(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tree := drawTree(t)
		late := store.New(tree.Profile())
		late.UseCursor(new(store.Cursor))
		if tree.KeepsJournal() {
			late.KeepJournal()
		}
		for _, op := range ops("").Draw(t, "ops") {
			if op.Verb != store.StartUpload {
				equal(t, tree.Apply(0, &op), late.Apply(0, &op))
			}
			if rapid.IntRange(0, 7).Draw(t, "snapshot") == 7 {
				late.Snapshot()
			}
		}
		late.EnableHash()
		equal(t, tree.Hash(), late.Hash())
		tree.Release(0)
		tree.DropJournal()
		tree.Settle()
		fresh := rebuilt(t, &tree)
		equal(t, fresh.Hash(), tree.Hash())
	})
}

func TestUnrelatedStepsCommute(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		serial := drawTree(t)
		apply(t, &serial, mkdirs("/0"), mkdirs("/1"))
		mixed := serial.Snapshot()
		work := [2][]store.Op{ops("/0").Draw(t, "first"), ops("/1").Draw(t, "second")}
		for owner := range work {
			for _, op := range work[owner] {
				serial.Apply(owner, &op)
			}
		}
		for len(work[0])+len(work[1]) > 0 {
			owner := rapid.IntRange(0, 1).Draw(t, "owner")
			if len(work[owner]) == 0 {
				owner = 1 - owner
			}
			mixed.Apply(owner, &work[owner][0])
			work[owner] = work[owner][1:]
		}
		equal(t, serial.Hash(), mixed.Hash())
		equal(t, serial.Unsynced(), mixed.Unsynced())
	})
}

func TestHashesTellLookalikesApart(t *testing.T) {
	seen := map[[2]uint64]int{}
	for i, steps := range [][]store.Op{
		{put("/a/x", "1"), put("/b/y", "2")},
		{put("/a/y", "2"), put("/b/x", "1")},
		{put("/a/x", "2"), put("/b/y", "1")},
		{put("/a", "")},
		{mkdirs("/a")},
		{open(1, "/a")},
		{open(1, "/a"), open(2, "/a"), remove("/a")},
		{open(1, "/a"), remove("/a"), open(2, "/a"), remove("/a")},
	} {
		tree := hashed(store.Local)
		apply(t, &tree, steps...)
		if other, ok := seen[tree.Hash()]; ok {
			t.Errorf("trees %d and %d collide", other, i)
		}
		seen[tree.Hash()] = i
	}
}

func TestALargeDirectoryIsASortedMap(t *testing.T) {
	for _, cursor := range []bool{false, true} {
		tree := hashed(store.HDFS)
		want := files{}
		if cursor {
			tree = store.New(store.HDFS)
			tree.UseCursor(new(store.Cursor))
		}
		random := rand.New(rand.NewPCG(1, 2))
		var snapshots []store.Tree
		var states []files
		for round := range 6 {
			for step, i := range random.Perm(4000) {
				path := fmt.Sprint("/d/", i)
				_, there := want[path]
				_, found := tree.Peek(path)
				equal(t, there, found)
				if round%3 == 0 || round%3 == 1 && i%2 == 0 {
					want[path] = fmt.Sprint(round)
					apply(t, &tree, put(path, want[path]))
				} else if there && i != 8 {
					delete(want, path)
					apply(t, &tree, remove(path))
				}
				if step%3000 == 2999 {
					snapshots = append(snapshots, tree.Snapshot())
					states = append(states, maps.Clone(want))
				}
			}
		}
		snapshots = append(snapshots, tree.Snapshot())
		states = append(states, want)
		for i := range snapshots {
			var names []string
			for _, e := range snapshots[i].Apply(0, &store.Op{Verb: store.List, Path: "/d"}).Entries {
				names = append(names, "/d/"+e.Name)
			}
			snapshots[i].EnableHash()
			fresh := rebuilt(t, &snapshots[i])
			if !slices.Equal(names, slices.Sorted(maps.Keys(states[i]))) || !maps.Equal(states[i], snapshots[i].Leaves()) || fresh.Hash() != snapshots[i].Hash() {
				t.Fatalf("snapshot %d is wrong", i)
			}
		}
	}
}

func TestBranchesOfOneSnapshotRunConcurrently(t *testing.T) {
	tree := hashed(store.Local)
	tree.KeepJournal()
	long := strings.Repeat("x", 2000)
	appending := func(data string) store.Op {
		return store.Op{Verb: store.Write, Flags: store.Append, Handle: 1, Data: data}
	}
	apply(t, &tree, mkdirs("/d"), open(1, "/d/f"), appending(long), appending("."))
	shared := tree.Snapshot()
	branches := make([]store.Tree, 4)
	var wg sync.WaitGroup
	for i := range branches {
		wg.Go(func() {
			shared.Lose([]int{0, 2})
			branches[i] = shared.Snapshot()
			for _, op := range []store.Op{appending(fmt.Sprint(i)), rename("/d", "/e"), appending("!"), fsync("/")} {
				branches[i].Apply(0, &op)
			}
		})
	}
	wg.Wait()
	for i := range branches {
		equal(t, files{"/e/f": fmt.Sprint(long, ".", i, "!")}, branches[i].Leaves())
	}
	equal(t, files{"/d/f": long + "."}, shared.Leaves())
}

func TestHandlesBelongToTheirOwnerAndFollowTheFile(t *testing.T) {
	tree := store.New(store.HDFS)
	apply(t, &tree, mkdirs("/d/e"), open(1, "/d/e/f"), rename("/d", "/moved"))
	op := store.Op{Verb: store.Write, Handle: 1, Path: "/d/e/f", Data: "x"}
	equal(t, "/moved/e/f", tree.Resolve(0, &op))
	equal(t, "", tree.Resolve(1, &op))
	equal(t, 2, tree.Depth("/moved/e/f/g"))
	apply(t, &tree, remove("/moved"))
	equal(t, "", tree.Resolve(0, &op))
	equal(t, store.Result{Err: syscall.ENOENT}, tree.Apply(0, &op)) // on HDFS, a deleted file takes no data
	equal(t, files{}, tree.Leaves())
}

func BenchmarkStep(b *testing.B) {
	const dir = "/out/_temporary/0/_temporary"
	base := hashed(store.HDFS)
	for _, path := range []string{"/out/old", "/out/_temporary/0/task_0/f", dir + "/attempt_0/f", dir + "/attempt_1/f"} {
		apply(b, &base, put(path, "data"))
	}
	for name, op := range map[string]store.Op{
		"stat":   {Verb: store.Stat, Path: dir + "/attempt_1"},
		"mkdir":  mkdirs(dir + "/attempt_2"),
		"rename": rename(dir+"/attempt_1", "/out/_temporary/0/task_1"),
	} {
		b.Run("snapshot+"+name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				tree := base.Snapshot()
				tree.Apply(0, &op)
			}
		})
	}
}
