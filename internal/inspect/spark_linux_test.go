package inspect

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/commitcheck/commitcheck/internal/inspect/listing"
	"github.com/commitcheck/commitcheck/internal/record/capture"
	"github.com/commitcheck/commitcheck/internal/record/replay"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

// sparkJobs are the jobs of testdata/spark_jobs.py, and the plans that each must be offered in some state.
var sparkJobs = map[string]struct {
	mode  Mode
	plans []string
}{
	"first-write":                 {FirstWrite, []string{CleanUp, RollBack, RollForward}},
	"append":                      {Append, []string{CleanUp, RollBack, RollForward}},
	"append-flat":                 {Append, []string{CleanUp, RollBack, RollForward}},
	"append-v2":                   {Append, []string{CleanUp, RollBack}},
	"append-hive":                 {Append, []string{CleanUp, RollBack, RollForward}},
	"append-hive-flat":            {Append, []string{CleanUp, RollBack, RollForward}},
	"append-hive-partition":       {Append, []string{CleanUp, RollBack, RollForward}},
	"overwrite-static":            {Overwrite, []string{CleanUp, RollForward}},
	"overwrite-dynamic":           {Overwrite, []string{CleanUp, RollForward}},
	"overwrite-partition":         {Overwrite, []string{CleanUp, RollForward}},
	"overwrite-partition-by-path": {Overwrite, []string{CleanUp, RollForward}},
	"overwrite-hive":              {Overwrite, []string{CleanUp, RollForward}},
	"overwrite-hive-flat":         {Overwrite, []string{CleanUp, RollForward}},
	"overwrite-hive-partition":    {Overwrite, []string{CleanUp}}, // the staged names do not give the partition
}

// TestPlansOnRealSparkJobs runs every plan on every crash state of real jobs, and
// on what a real rerun then leaves, and counts rows.
func TestPlansOnRealSparkJobs(t *testing.T) {
	testenv.Integration(t)
	spark := sparkCommand(t)
	crashes := recordCrashes(t, spark)
	reruns := rerunAfter(t, spark, crashes)
	for name, job := range sparkJobs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			states := crashes[name]
			c := planChecker{t: t, dir: filepath.Join(t.TempDir(), "a b'c $(x)", "table"), mode: job.mode, ran: map[string]int{}}
			c.before, _ = states[0].rows()
			c.after, _ = states[len(states)-1].rows()
			if got := len(rowsOf("run", c.after)); got != 12 {
				t.Fatalf("the job wrote %d rows", got)
			}
			for i, state := range slices.Concat(states, reruns[name]) {
				c.check(state, i)
			}
			t.Logf("%d crash states, %d after a rerun, %d safe verdicts, plans run: %v", len(states), len(reruns[name]), c.safe, c.ran)
			if got := slices.Sorted(maps.Keys(c.ran)); !slices.Equal(got, job.plans) || c.safe == 0 {
				t.Errorf("ran %v, with %d safe verdicts; want %v, and some", got, c.safe, job.plans)
			}
		})
	}
}

// sparkCommand returns the command that runs testdata/spark_jobs.py.
func sparkCommand(t *testing.T) []string {
	cache, err := os.UserCacheDir()
	testenv.Must(t, err)
	python := filepath.Join(cache, "commitcheck/writers/bin/python")
	_, err = os.Stat(python)
	testenv.Need(t, err == nil, "PySpark: run .ci/install-writers")
	script, err := filepath.Abs("testdata/spark_jobs.py")
	testenv.Must(t, err)
	return []string{python, script}
}

func runSpark(t *testing.T, spark []string, action string, tables []string) {
	if out, err := exec.Command(spark[0], slices.Concat(spark[1:], []string{action}, tables)...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", action, err, out)
	}
}

// recordCrashes runs all the jobs in one recording, and returns each one's states in order.
func recordCrashes(t *testing.T, spark []string) map[string][]snapshot {
	warehouse := filepath.Join(t.TempDir(), "warehouse")
	testenv.Must(t, os.Mkdir(warehouse, 0o777))
	var tables []string
	for _, name := range slices.Sorted(maps.Keys(sparkJobs)) {
		tables = append(tables, filepath.Join(warehouse, name))
	}
	runSpark(t, spark, "seed", tables)
	var log bytes.Buffer
	rec, err := capture.Run(t.Context(), capture.Job{
		Dir: warehouse, Command: slices.Concat(spark, []string{"run"}, tables),
		Stdout: &log, Stderr: &log, Notice: func(notice string) { t.Log(notice) },
	})
	if err != nil || rec.ExitStatus != 0 {
		t.Fatalf("run: %v\n%s", err, &log)
	}
	defer rec.Close()
	r, err := replay.New(rec)
	testenv.Must(t, err)
	return crashStates(t, r)
}

// crashStates splits a recording of the warehouse by table. A recording has no
// times, so the seed is dated a month ago, and the changes yesterday, a second apart.
func crashStates(t *testing.T, r *replay.Replay) map[string][]snapshot {
	states := map[string][]snapshot{}
	files := map[replay.Content]node{}
	changedAt := map[string]time.Time{}
	now, runStart := time.Now().AddDate(0, -1, 0), time.Now().AddDate(0, 0, -1)
	changed := map[string]bool{"first-write": true} // it starts with no directory
	exported := filepath.Join(t.TempDir(), "state")
	watch := func(e replay.Entry, _ int) {
		changedAt[e.Path] = now
		changedAt[path.Dir(e.Path)] = now
		table, _, _ := strings.Cut(e.Path, "/")
		changed[table] = true
	}
	nodeOf := func(tree *replay.Tree, e replay.Entry) node {
		if e.Dir || e.Content == 0 {
			return node{isDir: e.Dir, time: changedAt[e.Path]}
		}
		if _, known := files[e.Content]; !known {
			testenv.Must(t, os.RemoveAll(exported))
			testenv.Must(t, r.WriteOut(tree, exported))
			tree.Each(func(e replay.Entry) {
				if _, known := files[e.Content]; !known && !e.Dir {
					data, err := os.ReadFile(filepath.Join(exported, e.Path))
					testenv.Must(t, err)
					files[e.Content] = node{data: string(data), time: now}
				}
			})
		}
		return files[e.Content]
	}
	testenv.Must(t, r.Crashes(watch, func(state replay.State) error {
		for table := range changed {
			s := snapshot{}
			state.Tree.Each(func(e replay.Entry) {
				if e.Path == table || strings.HasPrefix(e.Path, table+"/") {
					s[path.Clean("."+e.Path[len(table):])] = nodeOf(state.Tree, e)
				}
			})
			states[table] = append(states[table], s)
		}
		clear(changed)
		now = runStart.Add(time.Duration(state.Change) * time.Second)
		return nil
	}))
	return states
}

// rerunAfter has Spark run each job again on its crash states. It takes one
// state of those that differ only in checksum files and in the bytes written.
func rerunAfter(t *testing.T, spark []string, crashes map[string][]snapshot) map[string][]snapshot {
	var tables []string
	root := t.TempDir()
	for name := range sparkJobs {
		var last []string
		for i, state := range crashes[name] {
			names := slices.DeleteFunc(state.paths(), func(p string) bool { return strings.HasSuffix(p, ".crc") })
			if !slices.Equal(names, last) {
				table := filepath.Join(root, fmt.Sprint(i), name)
				state.write(t, table)
				tables = append(tables, table)
			}
			last = names
		}
	}
	runSpark(t, spark, "rerun", tables)
	reruns := map[string][]snapshot{}
	for _, table := range tables {
		name := filepath.Base(table)
		reruns[name] = append(reruns[name], readSnapshot(t, table))
	}
	return reruns
}

// rowsOf returns the rows that one action wrote: seed, run or rerun.
func rowsOf(action string, rows []string) []string {
	return slices.DeleteFunc(slices.Clone(rows), func(row string) bool { return !strings.HasPrefix(path.Base(row), action+"-") })
}

func without(rows, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(rows), func(row string) bool { return slices.Contains(unwanted, row) })
}

// planChecker holds inspect's answers for one job against the rows.
type planChecker struct {
	t             *testing.T
	dir           string
	mode          Mode
	before, after []string // the visible rows without the job, and after it
	safe          int
	ran           map[string]int
}

// check inspects a state in each form, with and without the job's mode. It runs
// the plans for the directory, for find, and for the other forms in turn.
func (c *planChecker) check(state snapshot, turn int) {
	if len(state) == 0 {
		return
	}
	forms := []listing.Form{listing.Directory, listing.Find, listing.HDFS, listing.S3, listing.GCS}
	state.write(c.t, c.dir)
	done := map[string]bool{}
	for i, form := range forms {
		text, source := state.list(form, c.dir), "-"
		if form == listing.Directory {
			source = c.dir
		} else if text == "" || len(state) == 1 {
			continue
		}
		for _, mode := range []Mode{UnknownMode, c.mode} {
			r, err := Path(source, strings.NewReader(text), Options{Mode: mode})
			if err != nil {
				c.t.Fatalf("%v\n%s", err, text)
			}
			context := fmt.Sprintf("as %s, in mode %d: %v\n%s", form, mode, r.Findings[0].Deleting, state.list(listing.HDFS, "/t"))
			if r.DeletingScratch == Safe {
				c.checkSafe(state, context)
			}
			for _, plan := range r.Findings[0].Plans {
				key := fmt.Sprint(plan)
				if done[key] || i >= 2 && i-2 != turn%3 {
					continue
				}
				done[key] = true
				c.ran[plan.Name]++
				runScript(c.t, r, plan.Name)
				c.checkPlan(plan, state, readSnapshot(c.t, c.dir), context)
				state.write(c.t, c.dir)
			}
		}
	}
}

// replacements returns the rows that only scratch holds, for a partition that has lost old rows and has not been written again.
func (c *planChecker) replacements(state snapshot) (rows []string) {
	visible, hidden := state.rows()
	if len(rowsOf("rerun", visible)) > 0 {
		return nil
	}
	lost := without(c.before, visible)
	for _, row := range without(rowsOf("run", c.after), visible) {
		if slices.Contains(hidden, path.Base(row)) && slices.ContainsFunc(lost, func(old string) bool { return path.Dir(old) == path.Dir(row) }) {
			rows = append(rows, row)
		}
	}
	return rows
}

func (c *planChecker) checkSafe(state snapshot, context string) {
	c.safe++
	visible, _ := state.rows()
	if published, only := rowsOf("run", visible), c.replacements(state); len(published)+len(only) > 0 {
		c.t.Errorf("wrongly safe: %v are visible, and %v replace deleted rows; %s", published, only, context)
	}
}

// checkPlan does not ask whether the plan's condition holds: a user may get that wrong.
func (c *planChecker) checkPlan(plan Plan, state, result snapshot, context string) {
	visible, _ := state.rows()
	got, gotHidden := result.rows()
	want := visible
	switch {
	case plan.Name == RollBack && c.mode == Overwrite:
		c.t.Errorf("an overwrite is rolled back; %s", context)
	case plan.Name == RollBack:
		want = without(visible, rowsOf("run", visible))
	case plan.Name == RollForward && len(rowsOf("rerun", visible)) > 0:
		c.t.Errorf("a dead job is rolled forward after its rerun; %s", context)
	case plan.Name == RollForward && c.mode == Append && strings.HasPrefix(plan.When, ifOverwrite):
		// A Hive append that has moved in only new partitions leaves the very names of an overwrite.
		want = without(c.after, slices.DeleteFunc(slices.Clone(c.before), func(row string) bool { return !slices.Contains(gotHidden, path.Base(row)) }))
		c.t.Log("a Hive append is taken for an overwrite, and its old rows are set aside")
	case plan.Name == RollForward:
		want = c.after
	}
	if !slices.Equal(got, want) {
		c.t.Errorf("%s leaves %d rows, not %d:\n%v\n%v\n%q\n%s", plan.Name, len(got), len(want), got, want, plan.Commands, context)
	}
	if lost := without(c.replacements(state), got); len(lost) > 0 {
		c.t.Errorf("%s loses %v, which replace deleted rows; %s", plan.Name, lost, context)
	}
	if r, err := Path(c.dir, nil, Options{}); err != nil || r.DeletingScratch != NothingToDelete {
		c.t.Errorf("%s leaves scratch (%v); %s", plan.Name, err, context)
	}
}
