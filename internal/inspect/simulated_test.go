package inspect

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/inspect/listing"
	"github.com/commitcheck/commitcheck/internal/job"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
)

// sparkNames gives the simulator's files the names that Spark would.
var sparkNames = strings.NewReplacer("J1", newID, "/old-", "/part-00000-"+oldID+"-c00")

func committers() []committer.Builtin {
	spark := func(algorithm int, dynamic, custom bool) func() committer.Committer {
		return func() committer.Committer {
			return &committer.SparkProtocol{Output: committer.FileOutput{Algorithm: algorithm}, DynamicOverwrite: dynamic, CustomLocations: custom}
		}
	}
	return append(committer.Builtins(),
		committer.Builtin{Name: "dynamic-v1", New: spark(1, true, false)},
		committer.Builtin{Name: "dynamic-v2", New: spark(2, true, false)},
		committer.Builtin{Name: "custom-locations", New: spark(1, true, true)})
}

// eachJob visits each committer on each of these stores, in each mode, flat and partitioned.
func eachJob(t *testing.T, base settings.Setup, stores []string, visit func(name string, j *job.Job)) {
	for _, c := range committers() {
		for _, base.Store = range stores {
			for _, base.Dest = range settings.Choices("dest") {
				for _, base.Partitions = range []int{0, 2} {
					j, err := job.New(c.New, base, 0)
					if err == nil {
						visit(c.Name, j)
					} else if c.Name == "v1" && !strings.Contains(base.Faults, "all") {
						t.Fatal(err)
					}
				}
			}
		}
	}
}

// eachTree visits each distinct tree in every run of j or, if walks > 0, in that many seeded ones.
func eachTree(t *testing.T, j *job.Job, walks int, visit func(*store.Tree)) {
	cache := sim.NewMemo(t.Context(), &j.System)
	defer cache.Close()
	states, trees, random := map[string]bool{}, map[[2]uint64]bool{}, rand.New(rand.NewPCG(1, 1))
	var from func(*sim.State)
	from = func(s *sim.State) {
		if !trees[s.Tree.Hash()] {
			trees[s.Tree.Hash()] = true
			visit(&s.Tree)
		}
		moves := s.Transitions(nil)
		if walks > 0 && len(moves) > 0 {
			if plain := slices.DeleteFunc(slices.Clone(moves), sim.Transition.IsFault); len(plain) > 0 && random.IntN(12) > 0 {
				moves = plain
			}
			moves = moves[random.IntN(len(moves)):][:1]
		}
		for _, m := range moves {
			next := s.CopyTo(nil)
			next.Apply(m)
			if walks == 0 {
				key := string(next.Key(nil, next.Tree.Hash(), ^sim.PropertySet(0)))
				if states[key] {
					continue
				}
				states[key] = true
			}
			from(next)
		}
	}
	for range max(walks, 1) {
		if err := sim.Catch(func() {
			first := sim.NewState(&j.System, cache)
			first.Tree.EnableHash()
			from(first)
		}); err != nil {
			t.Fatal(err)
		}
	}
}

// list prints a tree as the tool of that form would.
func list(tree *store.Tree, form listing.Form, names *strings.Replacer) string {
	var b strings.Builder
	if form == listing.Find {
		b.WriteString(".\n")
	}
	for _, e := range tree.Apply(0, &store.Op{Verb: store.Scan, Path: "/"}).Entries {
		switch name := names.Replace(e.Name); {
		case form == listing.Find:
			fmt.Fprintf(&b, "./%s\n", name)
		case form == listing.HDFS && e.Dir:
			fmt.Fprintf(&b, "drwxr-xr-x   - etl etl 0 2026-01-02 03:04 /%s\n", name)
		case form == listing.HDFS:
			fmt.Fprintf(&b, "-rw-r--r--   3 etl etl %d 2026-01-02 03:04 /%s\n", e.Size, name)
		case !e.Dir: // no directory markers: the least that S3 can show
			fmt.Fprintf(&b, "2026-01-02 03:04:05 %10d %s\n", e.Size, name)
		}
	}
	return b.String()
}

// seen returns the contents of the files that j's reader gets.
func seen(j *job.Job, tree *store.Tree) (contents []string) {
	if j.Traits.Reader == nil {
		tree.Walk(job.Dest, func(name, data string) {
			if !model.Hides(name[len(job.Dest)+1:]) {
				contents = append(contents, data)
			}
		})
	} else {
		snapshot := tree.Snapshot()
		names, _ := j.Traits.Reader(sim.Files(&snapshot), job.Dest)
		for _, name := range names {
			contents = append(contents, tree.Apply(0, &store.Op{Verb: store.Read, Path: name}).Data)
		}
	}
	slices.Sort(contents)
	return contents
}

func modeOf(j *job.Job) Mode {
	return map[string]Mode{"new": FirstWrite, "append": Append, "overwrite": Overwrite}[j.Setup.Dest]
}

func TestNeverWronglySafe(t *testing.T) {
	stores, walks := []string{"hdfs", "local", "s3"}, 2
	if testenv.All() {
		stores = settings.Choices("store")
		walks = 10
	}
	verdicts := map[string]map[Verdict]int{}
	check := func(walks int) func(string, *job.Job) {
		return func(name string, j *job.Job) {
			if verdicts[name] == nil {
				verdicts[name] = map[Verdict]int{}
			}
			var old []string
			trees := 0
			eachTree(t, j, walks, func(tree *store.Tree) {
				trees++
				if trees == 1 {
					old = seen(j, tree)
				}
				checkTree(t, name, j, tree, old, trees, verdicts[name])
			})
		}
	}
	eachJob(t, settings.Setup{Tasks: 2, Files: 1, Attempts: 1, Faults: "none"}, stores, check(0))
	if testenv.All() {
		eachJob(t, settings.Setup{Tasks: 1, Files: 2, Attempts: 1, Faults: "error", Budget: 1}, stores, check(0))
	}
	eachJob(t, settings.Setup{Tasks: 2, Files: 2, Attempts: 2, Faults: "all", Budget: 2}, stores, check(walks))
	for name, counts := range verdicts {
		t.Log(name, counts)
		if name != "null" && name != "custom-locations" && counts[Safe] == 0 {
			t.Errorf("%s is never safe, so nothing was tested: %v", name, counts)
		}
	}
}

// checkTree tries the forms of listing in turn, or at full size each on every tree.
func checkTree(t *testing.T, name string, j *job.Job, tree *store.Tree, old []string, turn int, verdicts map[Verdict]int) {
	forms := []listing.Form{listing.HDFS, listing.S3, listing.Find}
	if !testenv.All() {
		forms = forms[turn%3:][:1]
	}
	now := seen(j, tree)
	published := slices.ContainsFunc(now, func(data string) bool { return !slices.Contains(old, data) })
	// The driver of a static overwrite deletes first, which no listing shows.
	deletedFirst := j.Setup.Dest == "overwrite" && j.Traits.Replaces == committer.ReplacesNothing
	for _, form := range forms {
		for _, names := range []*strings.Replacer{sparkNames, strings.NewReplacer()} {
			text := list(tree, form, names)
			if text == "" {
				continue
			}
			r := diagnose(t, text, Options{})
			verdicts[r.DeletingScratch]++
			// Once the old data is gone, only scratch without output can be safe.
			replaced := len(now) < len(old) && (!deletedFirst || strings.Contains(text, "part-0"))
			// A loss of power can bring some of it back, and the job then looks like an append.
			likeAppend := deletedFirst && len(now) > 0
			wrong := r.DeletingScratch == Safe && (published || replaced && !likeAppend)
			if !wrong && (published || replaced) && r.DeletingScratch != NothingToDelete {
				r = diagnose(t, text, Options{Mode: modeOf(j)})
				wrong = r.DeletingScratch == Safe
			}
			if r.DeletingScratch == NothingToDelete && form == listing.HDFS {
				wrong = slices.ContainsFunc(j.Scratch, func(p string) bool { return tree.Apply(0, &store.Op{Verb: store.Stat, Path: p}).Dir })
			}
			if wrong {
				t.Fatalf("%s, %+v: wrongly %s (%v)\nreaders get %q, and got %q\n%s", name, j.Setup, r.DeletingScratch, r.Findings[0].Deleting, now, old, text)
			}
		}
	}
}

// TestPlansDoWhatTheySay runs each plan, in a real shell, on the states of a killed job.
func TestPlansDoWhatTheySay(t *testing.T) {
	_, err := exec.LookPath("sh")
	testenv.Need(t, err == nil, "a POSIX shell")
	ran, turn := map[string]int{}, 0
	eachJob(t, settings.Setup{Tasks: 2, Files: 1, Attempts: 1, Faults: "none"}, []string{"local", "s3"}, func(name string, j *job.Job) {
		if !slices.Contains([]string{"v1", "v2", "manifest", "dynamic-v1"}, name) || name == "dynamic-v1" != (j.Setup.Dest == "overwrite") {
			return
		}
		var trees []store.Tree
		eachTree(t, j, 1, func(tree *store.Tree) { trees = append(trees, tree.Snapshot()) })
		old, final := seen(j, &trees[0]), seen(j, &trees[len(trees)-1])
		for i := range trees {
			text := list(&trees[i], listing.HDFS, sparkNames)
			if text == "" {
				continue
			}
			r := diagnose(t, text, Options{Mode: modeOf(j)})
			for _, plan := range r.Findings[0].Plans {
				want := map[string][]string{CleanUp: old, RollBack: old, RollForward: final}[plan.Name]
				turn++
				if plan.Name == CleanUp && r.DeletingScratch != Safe || !testenv.All() && plan.Name != RollForward && turn%12 != 0 {
					continue
				}
				ran[plan.Name]++
				visible, all := runPlan(t, &trees[i], modeOf(j), plan.Name)
				if diff := cmp.Diff(want, visible); diff != "" {
					t.Fatalf("%s, %+v, after %q:\n%s\n%s", name, j.Setup, plan.Commands, diff, text)
				}
				for _, data := range seen(j, &trees[i]) {
					if slices.Contains(old, data) && !slices.Contains(all, data) {
						t.Fatalf("%s: %q destroyed old data\n%s", name, plan.Commands, text)
					}
				}
			}
		}
	})
	if len(ran) != 3 {
		t.Errorf("ran only %v", slices.Sorted(maps.Keys(ran)))
	}
}

// runPlan builds the tree on disk under an awkward name, runs the named plan, and
// returns the contents of the visible files and of all.
func runPlan(t *testing.T, tree *store.Tree, mode Mode, plan string) (visible, all []string) {
	root := filepath.Join(t.TempDir(), "-a b'c $(x) 100% 数据")
	for name, data := range tree.Leaves() {
		dir, file := path.Split(sparkNames.Replace(name))
		testenv.Must(t, os.MkdirAll(filepath.Join(root, dir), 0o777))
		if file != "" {
			testenv.Must(t, os.WriteFile(filepath.Join(root, dir, file), []byte(data), 0o666))
		}
	}
	dest := filepath.Join(root, job.Dest)
	r, err := Path(dest, nil, Options{Mode: mode})
	testenv.Must(t, err)
	var script strings.Builder
	testenv.Must(t, r.WriteScript(&script, plan))
	if out, err := exec.Command("sh", "-c", script.String()).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v: %s", &script, err, out)
	}
	after, err := listing.Walk(dest, func(_, _ string) bool { return false })
	testenv.Must(t, err)
	for _, e := range after.Entries {
		if data, err := os.ReadFile(e.Path); err == nil {
			all = append(all, string(data))
			if !model.Hides(e.Path[len(after.Entries[0].Path)+1:]) {
				visible = append(visible, string(data))
			}
		}
	}
	slices.Sort(visible)
	return visible, all
}
