package jvm

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/hadooptrace"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite ../testdata/hadoop from the real classes")

// TestTraces runs each trace's script on the real class, and requires the same file back.
func TestTraces(t *testing.T) {
	if !*update {
		testenv.Integration(t)
	}
	t.Parallel()
	tools, err := findJDK()
	hadoop := jars(t, pinnedHadoop)
	testenv.Must(t, err)
	bridge, err := tools.compiledBridge(t.Context(), hadoop)
	testenv.Must(t, err)
	recording := filepath.SplitList(withJava(t, joinClasspath(bridge, hadoop), "testdata/Recording.java"))[0]
	bridges := map[string]*Bridge{}
	bridgeFor := func(config Config) *Bridge {
		key := fmt.Sprint(config)
		if bridges[key] == nil {
			config.Classpath = joinClasspath(recording, config.Classpath)
			config.Conf["fs.faultfs.impl"] = "recording.Recording"
			bridges[key] = start(t, config)
		}
		return bridges[key]
	}
	files, err := filepath.Glob("../testdata/hadoop/*.json")
	if len(files) == 0 {
		t.Fatal("no traces", err)
	}
	for _, file := range files {
		trace, err := hadooptrace.Read(file)
		testenv.Must(t, err)
		got := formatTrace(t, (&tracing{T: t, trace: trace, bridgeFor: bridgeFor}).run())
		if *update {
			testenv.Must(t, os.WriteFile(file, []byte(got), 0o666))
		}
		want, err := os.ReadFile(file)
		testenv.Must(t, err)
		if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r\n", "\n"), got); diff != "" {
			t.Errorf("%s is not what the real class does; -update rewrites it (-file +real):\n%s", file, diff)
		}
	}
}

// tracing follows one trace's script.
type tracing struct {
	*testing.T
	trace     hadooptrace.Trace
	bridgeFor func(Config) *Bridge

	processes map[string]committer.Committer
	messages  []committer.Message
	written   map[string][]string // the partitions of each attempt
}

// reports is a store that collects what testdata/Recording.java says of its operations.
type reports struct {
	*faultfs.FS
	ops []hadooptrace.Op
}

func (r *reports) Stat(p string) (fs.FileInfo, error) {
	encoded, isReport := strings.CutPrefix(p, "/.record/")
	if !isReport {
		return r.FS.Stat(p)
	}
	var op hadooptrace.Op
	data, err := base64.URLEncoding.DecodeString(encoded)
	if err := errors.Join(err, json.Unmarshal(data, &op)); err != nil {
		panic(err)
	}
	r.add(op)
	return r.Snapshot().Stat("/")
}

func (r *reports) add(op hadooptrace.Op) {
	if steps := r.Trace(); len(steps) > 0 {
		op.Injected = steps[len(steps)-1].Fault != ""
	}
	if slices.Contains([]string{"mkdirs", "create", "rename", "delete"}, op.Op) {
		op.TreeAfter = traceTree(r.FS)
	}
	r.ops = append(r.ops, op)
}

func traceTree(store *faultfs.FS) hadooptrace.Tree {
	tree := hadooptrace.Tree{}
	for name, content := range maskJSON(store.Files()) {
		tree[name] = &content
		if strings.HasSuffix(name, "/") {
			tree[name] = nil
		}
	}
	delete(tree, "/")
	return tree
}

func (r *tracing) run() hadooptrace.Trace {
	r.processes = map[string]committer.Committer{}
	r.written = map[string][]string{}
	initial := map[string]string{}
	for name, content := range r.trace.InitialTree {
		initial[name] = ""
		if content != nil {
			initial[name] = *content
		}
	}
	store := storeWith(r, faultfs.HDFS, initial)
	for i := range r.trace.Steps {
		step := &r.trace.Steps[i]
		store = store.Snapshot()
		store.SetTrace(true)
		if f := step.Fault; f != nil {
			kind := map[string]faultfs.Kind{hadooptrace.ReturnFalse: faultfs.False, hadooptrace.Throw: faultfs.Error, hadooptrace.Crash: faultfs.Crash}
			op := strings.NewReplacer("getFileStatus", "stat", "listStatus", "list").Replace(f.Op)
			testenv.Must(r, store.Inject(faultfs.Fault{Kind: kind[f.Mode], Op: op, Nth: f.Nth}))
		}
		r.perform(step, &reports{FS: store})
	}
	for _, c := range r.processes {
		free(c)
	}
	r.trace.FinalTree = traceTree(store)
	return r.trace
}

func (r *tracing) isSpark() bool { return r.trace.SparkVersion != "" }

func (r *tracing) bridge(step *hadooptrace.Step) *Bridge {
	config := Config{Conf: map[string]string{}}
	maps.Copy(config.Conf, r.trace.Config)
	maps.Copy(config.Conf, step.Config)
	for _, class := range []string{fileOutputClass, manifestClass, sparkClass} {
		if strings.HasSuffix(class, "."+r.trace.Committer) {
			config.Class = class
		}
	}
	set := "hadoop-" + r.trace.HadoopVersion
	if r.isSpark() {
		set = "spark-" + r.trace.SparkVersion
	}
	if dynamic := r.trace.DynamicOverwrite; dynamic != nil && *dynamic {
		config.Conf["spark.sql.sources.partitionOverwriteMode"] = "dynamic"
	}
	config.Classpath = jars(r, set)
	return r.bridgeFor(config)
}

// What Hadoop's messages say of a path beyond the path itself.
var pathDressing = regexp.MustCompile(`FileStatus\{path=faultfs:([^;]*);[^}]*\}|faultfs:`)

// perform makes a step's call, and fills in what came of it.
func (r *tracing) perform(step *hadooptrace.Step, store *reports) {
	task := committer.Task{Job: committer.Job{
		FS: store, Dest: hadooptrace.Dest, Mode: committer.Overwrite, Partitioned: true,
		AppAttempt: step.AppAttempt, WriteID: hadooptrace.WriteID,
	}}
	var err error
	task.ID, err = committer.ParseJobID(step.Job)
	testenv.Must(r, err)
	if step.TaskAttempt != "" {
		task.Attempt, err = committer.ParseAttemptID(step.TaskAttempt)
		testenv.Must(r, err)
	}
	process := fmt.Sprint(step.Job, step.AppAttempt, step.TaskAttempt, step.Config)
	if r.processes[process] == nil {
		r.processes[process] = r.bridge(step).New()
		if r.isSpark() && step.Call == "abortJob" { // after a crash, Spark's object must be set up again
			elsewhere := task.Job
			elsewhere.FS = &reports{FS: faultfs.New(faultfs.HDFS)}
			testenv.Must(r, r.processes[process].SetupJob(elsewhere))
		}
	}
	step.Returns, err = r.call(r.processes[process], step, task, store)
	step.Ops = store.ops
	step.Error = nil
	switch {
	case errors.Is(err, faultfs.ErrCrashed):
		step.Returns = nil
		step.Error = new(hadooptrace.Crashed)
		delete(r.processes, process)
	case err != nil:
		step.Returns = nil
		step.Error = new(pathDressing.ReplaceAllString(err.Error(), "$1"))
	}
}

func (r *tracing) call(c committer.Committer, step *hadooptrace.Step, task committer.Task, store *reports) (any, error) {
	switch step.Call {
	case "setupJob":
		return nil, c.SetupJob(task.Job)
	case "commitJob":
		return nil, c.CommitJob(task.Job, r.messages)
	case "abortJob":
		return nil, c.AbortJob(task.Job)
	case "setupTask":
		return nil, c.SetupTask(task)
	case "abortTask":
		return nil, c.AbortTask(task)
	case "needsTaskCommit":
		return c.NeedsTaskCommit(task)
	case "recoverTask":
		_, err := c.RecoverTask(task)
		return nil, err
	case "isRecoverySupported", "isCommitJobRepeatable":
		traits, err := c.Traits(task.Job)
		return step.Call == "isRecoverySupported" && traits.Recovers || step.Call != "isRecoverySupported" && traits.RepeatableCommit, err
	case "write":
		return nil, r.write(c, step, task, store)
	case "commitTask":
		message, err := c.CommitTask(task)
		if !r.isSpark() {
			return nil, err
		}
		r.messages = append(r.messages, message)
		reported := slices.DeleteFunc(append([]string{}, r.written[step.TaskAttempt]...), func(partition string) bool {
			return !bytes.Contains(message, fmt.Appendf(nil, "t\x00%c%s", len(partition), partition)) // a serialized String
		})
		slices.Sort(reported)
		return map[string]any{"partitions": slices.Compact(reported)}, err
	}
	r.Fatalf("%s: unknown call %q", r.trace.Name, step.Call)
	return nil, nil
}

func (r *tracing) write(c committer.Committer, step *hadooptrace.Step, task committer.Task, store *reports) error {
	if len(step.Files) == 0 && step.Error != nil { // the script asks for a file, and is refused
		_, err := c.CreateFile(task, committer.File{Name: "unpartitioned"})
		return err
	}
	for _, file := range step.Files {
		partition := strings.TrimSuffix(path.Dir(file.Path), ".")
		w, err := c.CreateFile(task, committer.File{Partition: partition, Name: path.Base(file.Path)})
		if err != nil {
			return err
		}
		steps := store.Trace()
		testenv.Must(r, hadoopfs.WriteAndClose(w, []byte(file.Content)))
		store.add(hadooptrace.Op{Op: "create", Path: steps[len(steps)-1].Path, Overwrite: new(false), Result: "ok"})
		r.written[step.TaskAttempt] = append(r.written[step.TaskAttempt], partition)
	}
	return nil
}

// formatTrace gives each step, operation and tree a line, so that a change makes a small diff.
func formatTrace(t *testing.T, trace hadooptrace.Trace) string {
	encode := func(v any, indent string) string {
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", indent)
		testenv.Must(t, encoder.Encode(v))
		return text.String()
	}
	breaks := regexp.MustCompile(`\n *`)
	oneLine := func(v any) string {
		return breaks.ReplaceAllString(strings.ReplaceAll(encode(v, " "), ",\n", ", \n"), "")
	}
	var steps []string
	for _, step := range trace.Steps {
		var ops []string
		for _, op := range step.Ops {
			ops = append(ops, "\n      "+strings.Replace(oneLine(op), ` "tree_after"`, "\n        \"tree_after\"", 1))
		}
		list := strings.Join(ops, ",")
		if len(ops) > 0 {
			list += "\n    "
		}
		step.Ops = nil
		steps = append(steps, "    "+strings.TrimSuffix(oneLine(step), "null}")+"["+list+"]}")
	}
	trace.Steps = nil
	return strings.Replace(encode(trace, "  "), `"steps": null`, "\"steps\": [\n"+strings.Join(steps, ",\n")+"\n  ]", 1)
}
