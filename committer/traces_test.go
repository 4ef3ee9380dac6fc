package committer_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/hadoopconf"
	"github.com/commitcheck/commitcheck/internal/hadooptrace"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

func TestTraces(t *testing.T) {
	files, _ := filepath.Glob("testdata/hadoop/*.json")
	if len(files) == 0 {
		t.Fatal("no traces")
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".json"), func(t *testing.T) {
			trace, err := hadooptrace.Read(file)
			if err == nil {
				err = replay(trace)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
}

func TestReplayNoticesEachKindOfDifference(t *testing.T) {
	for name, alter := range map[string]func(*hadooptrace.Trace){
		"algorithm": func(t *hadooptrace.Trace) { t.Config["mapreduce.fileoutputcommitter.algorithm.version"] = "2" },
		"operation": func(t *hadooptrace.Trace) { t.Steps[0].Ops = nil },
		"result":    func(t *hadooptrace.Trace) { t.Steps[0].Ops[0].Result = false },
		"tree":      func(t *hadooptrace.Trace) { t.Steps[0].Ops[0].TreeAfter["/x/"] = nil },
		"answer":    func(t *hadooptrace.Trace) { t.Steps[3].Returns = false },
		"error":     func(t *hadooptrace.Trace) { t.Steps[0].Error = new("IOException: x") },
		"end":       func(t *hadooptrace.Trace) { delete(t.FinalTree, "/out/_SUCCESS") },
	} {
		trace, err := hadooptrace.Read("testdata/hadoop/v1-flat.json")
		testenv.Must(t, err)
		alter(&trace)
		if replay(trace) == nil {
			t.Errorf("another %s went unnoticed", name)
		}
	}
}

// replayer plays the scheduler's part of a trace.
type replayer struct {
	trace     hadooptrace.Trace
	processes map[string]committer.Committer // Spark's, which have state
	messages  map[string][]committer.Message // by job, then task
}

func replay(trace hadooptrace.Trace) error {
	store := faultfs.New(faultfs.HDFS)
	for p, content := range trace.InitialTree {
		var err error
		if content == nil {
			err = store.MkdirAll(p, 0o777)
		} else {
			err = hadoopfs.Wrap(store).WriteFile(p, []byte(*content), false)
		}
		if err != nil {
			return err
		}
	}
	r := replayer{trace, map[string]committer.Committer{}, map[string][]committer.Message{}}
	for i, want := range trace.Steps {
		if err := r.check(store, want); err != nil {
			return fmt.Errorf("step %d, %s %s: %w", i+1, want.Call, want.TaskAttempt, err)
		}
	}
	return differ("final tree", trace.FinalTree, treeOf(store))
}

func differ(what string, want, got any) error {
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(hadooptrace.Op{}, "Pooled")); diff != "" {
		return fmt.Errorf("%s (-recorded +replayed):\n%s", what, diff)
	}
	return nil
}

func (r *replayer) check(store *faultfs.FS, want hadooptrace.Step) error {
	c, err := r.committer(want)
	if err != nil {
		return err
	}
	rec := &recorder{FS: store, fault: want.Fault}
	task := committer.Task{Job: committer.Job{
		FS: rec, Dest: hadooptrace.Dest, Mode: committer.Overwrite, Partitioned: true,
		AppAttempt: want.AppAttempt, WriteID: hadooptrace.WriteID,
	}}
	task.ID, err = committer.ParseJobID(want.Job)
	if want.TaskAttempt != "" && err == nil {
		task.Attempt, err = committer.ParseAttemptID(want.TaskAttempt)
	}
	if err != nil {
		return err
	}
	returns, err := r.call(c, task, want)
	if errors.Is(err, errUnknownCall) {
		return err
	}
	wantOps, gotOps := normalize(want.Ops, rec.ops)
	if err := differ("operations", wantOps, gotOps); err != nil {
		return err
	}
	wantOutcome, outcome := "success", "success"
	if want.Error != nil {
		wantOutcome, _, _ = strings.Cut(*want.Error, ":")
		if wantOutcome != hadooptrace.Crashed && wantOutcome != "FileNotFoundException" {
			wantOutcome = "failure"
		}
	}
	switch {
	case rec.crashed:
		outcome = hadooptrace.Crashed
	case errors.Is(err, fs.ErrNotExist):
		outcome = "FileNotFoundException"
	case err != nil:
		outcome = "failure"
	}
	if outcome != wantOutcome {
		return fmt.Errorf("recorded %s, replayed %s (%v)", wantOutcome, outcome, fmt.Sprint(err))
	}
	if want.Returns == nil {
		return nil
	}
	return differ("answer", want.Returns, returns)
}

// normalize removes what a trace does not determine: the order in which the
// manifest committer prepares directories, and which exception the recording's
// file system chose for a path that is in the way.
func normalize(want, got []hadooptrace.Op) (_, _ []hadooptrace.Op) {
	if len(want) != len(got) {
		return want, got
	}
	want = slices.Clone(want)
	prepares := func(op hadooptrace.Op) bool {
		return op.Pooled && !op.Injected && (op.Op == "mkdirs" || op.Op == "delete" && !*op.Recursive)
	}
	for start, end := 0, 1; start < len(want); start, end = end, end+1 {
		for end < len(want) && prepares(want[start]) && prepares(want[end]) && want[end].Op == want[start].Op {
			end++
		}
		for _, run := range [][]hadooptrace.Op{want[start:end], got[start:end]} {
			after := run[len(run)-1].TreeAfter
			slices.SortFunc(run, func(a, b hadooptrace.Op) int { return strings.Compare(a.Path, b.Path) })
			for i := range run {
				run[i].TreeAfter = after
			}
		}
	}
	for i, op := range want {
		if class, _ := op.Result.(string); strings.HasSuffix(class, "Exception") && class != "FileNotFoundException" {
			want[i].Result = "IOException"
		}
	}
	return want, got
}

func (r *replayer) committer(step hadooptrace.Step) (committer.Committer, error) {
	values := map[string]string{}
	maps.Copy(values, r.trace.Config)
	maps.Copy(values, step.Config)
	name, ok := map[string]string{"FileOutputCommitter": "", "ManifestCommitter": "manifest", "HadoopMapReduceCommitProtocol": "spark"}[r.trace.Committer]
	if !ok {
		return nil, fmt.Errorf("unknown committer %q", r.trace.Committer)
	}
	if dynamic := r.trace.DynamicOverwrite; dynamic != nil && *dynamic {
		values["spark.sql.sources.partitionOverwriteMode"] = "dynamic"
	}
	choice, err := hadoopconf.Choose(name, hadoopconf.Conf{Values: values}, r.trace.HadoopVersion)
	if err != nil {
		return nil, err
	}
	if name != "spark" {
		return choice.New(), nil
	}
	process := fmt.Sprint(step.Job, step.AppAttempt, step.TaskAttempt)
	if r.processes[process] == nil {
		r.processes[process] = choice.New()
	}
	return r.processes[process], nil
}

var errUnknownCall = errors.New("unknown call")

func (r *replayer) call(c committer.Committer, t committer.Task, step hadooptrace.Step) (returns any, err error) {
	switch step.Call {
	case "setupJob":
		return nil, c.SetupJob(t.Job)
	case "setupTask":
		return nil, c.SetupTask(t)
	case "write":
		files := step.Files
		if len(files) == 0 && step.Error != nil { // it was refused before a file had a name
			files = hadooptrace.Files{{Path: "unpartitioned"}}
		}
		for _, f := range files {
			dir, name := path.Split(f.Path)
			if err := writeFile(c, t, committer.File{Partition: strings.TrimSuffix(dir, "/"), Name: name}, f.Content); err != nil {
				return nil, err
			}
		}
		return nil, nil
	case "needsTaskCommit":
		return c.NeedsTaskCommit(t)
	case "commitTask":
		if spark, ok := c.(*committer.SparkProtocol); ok {
			return r.commitSparkTask(spark, t)
		}
		return c.CommitTask(t)
	case "abortTask":
		return nil, c.AbortTask(t)
	case "recoverTask":
		return c.RecoverTask(t)
	case "commitJob":
		return nil, c.CommitJob(t.Job, r.messages[step.Job])
	case "abortJob":
		return nil, c.AbortJob(t.Job)
	case "isRecoverySupported":
		traits, err := c.Traits(t.Job)
		return traits.Recovers, err
	case "isCommitJobRepeatable":
		traits, err := c.Traits(t.Job)
		return traits.RepeatableCommit, err
	}
	return nil, errUnknownCall
}

// commitSparkTask makes the driver's three calls that are one in Spark.
func (r *replayer) commitSparkTask(c *committer.SparkProtocol, t committer.Task) (any, error) {
	needs, err := c.NeedsTaskCommit(t)
	if err != nil {
		return nil, err
	}
	message := committer.Message("{}")
	if needs {
		message, err = c.CommitTask(t)
		if err != nil {
			return nil, errors.Join(err, c.AbortTask(t))
		}
	}
	job, task := t.ID.String(), t.Attempt.Task.Number
	for len(r.messages[job]) <= task {
		r.messages[job] = append(r.messages[job], nil)
	}
	r.messages[job][task] = message
	var reported struct{ Partitions []string }
	err = json.Unmarshal(message, &reported)
	sorted := []any{}
	for _, p := range slices.Sorted(slices.Values(reported.Partitions)) {
		sorted = append(sorted, p)
	}
	return map[string]any{"partitions": sorted}, err
}
