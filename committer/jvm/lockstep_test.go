package jvm

import (
	"bufio"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/afero"
	"pgregory.net/rapid"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

// lockstep makes each call on two committers, each with a store of its own,
// under the same random faults, and requires the same steps and outcome.
type lockstep struct {
	t     *rapid.T
	store faultfs.Store
	sides [2]side
	job   committer.Job
}

type side struct {
	make     func() committer.Committer
	fs       *faultfs.FS
	values   map[string]committer.Committer // by process
	messages map[int]committer.Message      // by task
}

// outcome is what a call did, as far as the two sides must agree.
type outcome struct {
	Steps   string // one to a line
	Failed  bool
	Crashed bool
	Answer  string
	Files   map[string]string
}

// action is one call. Its answer is whatever it returns besides an error.
type action func(s *side, c committer.Committer, job committer.Job) (answer any, err error)

var stores = []faultfs.Store{faultfs.HDFS, faultfs.Local, faultfs.S3, faultfs.GCS, faultfs.S3Eventual}

// storeWith returns a store with these files, and an empty directory for a name with a final slash.
func storeWith(t testenv.Fataler, store faultfs.Store, files map[string]string) *faultfs.FS {
	fsys := faultfs.New(store)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		testenv.Must(t, fsys.MkdirAll(path.Dir(name), 0o777))
		if !strings.HasSuffix(name, "/") {
			testenv.Must(t, afero.WriteFile(fsys, name, []byte(files[name]), 0o666))
		}
	}
	fsys.Settle()
	return fsys
}

func newLockstep(t *rapid.T, store faultfs.Store, files map[string]string, java, ours func() committer.Committer) *lockstep {
	initial := storeWith(t, store, files)
	l := &lockstep{t: t, store: store, job: sampleJob(nil)}
	for i, make := range []func() committer.Committer{java, ours} {
		l.sides[i] = side{make, initial, map[string]committer.Committer{}, map[int]committer.Message{}}
		t.Cleanup(func() {
			for _, c := range l.sides[i].values {
				free(c)
			}
		})
	}
	return l
}

// drawFaults aims at the first steps of a call, most often with nothing.
func (l *lockstep) drawFaults(steps int) (faults []faultfs.Fault) {
	kinds := []faultfs.Kind{faultfs.Error, faultfs.LostAck, faultfs.Late, faultfs.Crash}
	if l.store != faultfs.Local {
		kinds = append(kinds, faultfs.False)
	}
	if l.store == faultfs.S3Eventual {
		kinds = append(kinds, faultfs.Lag)
	}
	for steps > 0 && len(faults) < 3 && rapid.IntRange(0, 40).Draw(l.t, "luck") > 40-steps {
		faults = append(faults, faultfs.Fault{
			Kind: rapid.SampledFrom(kinds).Draw(l.t, "fault"), Nth: rapid.IntRange(1, steps).Draw(l.t, "step"),
		})
	}
	return faults
}

// call runs an action of about so many steps in a process, on both sides.
func (l *lockstep) call(process, name string, steps int, act action) outcome {
	faults := l.drawFaults(steps)
	var got [2]outcome
	var errs [2]error
	for i := range l.sides {
		s := &l.sides[i]
		if s.values[process] == nil {
			s.values[process] = s.make()
		}
		s.fs = s.fs.Snapshot()
		s.fs.SetTrace(true)
		testenv.Must(l.t, s.fs.Inject(faults...))
		job := l.job
		job.FS = wholeReads{s.fs}
		var answer any
		answer, errs[i] = act(s, s.values[process], job)
		s.fs.Deliver()
		got[i] = observe(s.fs, answer, errs[i])
	}
	l.t.Logf("%s: %s %v: %v", process, name, faults, errs)
	if !reflect.DeepEqual(got[0], got[1]) {
		l.t.Fatalf("%s on %s under %v differs (-Java +Go):\n%s", name, l.store, faults, cmp.Diff(got[0], got[1]))
	}
	return got[0]
}

// wholeReads makes the number of steps in reading a manifest independent of its length.
type wholeReads struct{ *faultfs.FS }

type bufferedFile struct {
	afero.File
	buffer *bufio.Reader
}

func (w wholeReads) Open(name string) (afero.File, error) {
	file, err := w.FS.Open(name)
	return bufferedFile{file, bufio.NewReaderSize(file, 1<<16)}, err
}

func (f bufferedFile) Read(p []byte) (int, error) { return f.buffer.Read(p) }

func observe(fsys *faultfs.FS, answer any, err error) outcome {
	o := outcome{Failed: err != nil, Crashed: errors.Is(err, faultfs.ErrCrashed), Files: maskJSON(fsys.Files())}
	for _, step := range fsys.Trace() {
		if strings.HasSuffix(step.Result, "bytes") && isJSONName(step.Path) {
			step.Result = "" // the two sides spell their manifests differently
		}
		o.Steps += step.String() + "\n"
		if step.Fault == faultfs.Crash { // what a dead process returns reaches nobody
			o.Failed = true
			o.Crashed = true
		}
	}
	if !o.Failed {
		o.Answer = fmt.Sprint(answer)
	}
	return o
}

func isJSONName(p string) bool {
	return strings.Contains(p, ".json") || strings.Contains(p, "_SUCCESS")
}

func maskJSON(files map[string]string) map[string]string {
	for name, content := range files {
		if strings.HasPrefix(content, "{") {
			files[name] = "<json>"
		}
	}
	return files
}

// attempt is a task attempt and the calls that it has yet to make.
type attempt struct {
	task, number int
	calls        []string
}

// runJob drives a random job: attempts interleave call by call, and may commit,
// abort, be denied, vanish, or outlive the job's commit.
func (l *lockstep) runJob() {
	t := l.t
	l.job.Mode = rapid.SampledFrom([]committer.Mode{committer.New, committer.Append, committer.Overwrite}).Draw(t, "mode")
	l.job.Partitioned = rapid.Bool().Draw(t, "partitioned")
	var recovers bool
	if l.call("probe", "Traits", 0, func(_ *side, c committer.Committer, job committer.Job) (any, error) {
		traits, err := c.Traits(job)
		recovers = traits.Recovers
		if traits.Scratch == nil {
			traits.Scratch = []string{"/out/_temporary"}
		}
		return fmt.Sprintf("%+v", traits), err
	}).Failed {
		return
	}
	tasks := rapid.IntRange(1, 3).Draw(t, "tasks")
	var attempts []*attempt
	for task := range tasks {
		for number := range rapid.IntRange(1, 2).Draw(t, "attempts") {
			writes := slices.Repeat([]string{"write"}, rapid.SampledFrom([]int{2, 1, 3, 0}).Draw(t, "files"))
			end := rapid.SampledFrom([][]string{
				{"NeedsTaskCommit", "CommitTask"}, {"NeedsTaskCommit", "CommitTask"},
				{"NeedsTaskCommit", "AbortTask"}, {"AbortTask"}, {},
			}).Draw(t, "end")
			attempts = append(attempts, &attempt{task, number, slices.Concat([]string{"SetupTask"}, writes, end)})
		}
	}
	driver := "driver"
	last := l.call(driver, "SetupJob", 3, setupJob)
	if !last.Failed {
		attempts = l.advance(attempts, rapid.SampledFrom([]int{0, 0, 1}).Draw(t, "stragglers"))
		if recovers && rapid.IntRange(0, 3).Draw(t, "restart") == 3 {
			driver = "next driver"
			attempts = nil
			last = l.restart(driver, tasks)
		}
	}
	if !last.Failed {
		last = l.call(driver, "CommitJob", 25, func(s *side, c committer.Committer, job committer.Job) (any, error) {
			messages := make([]committer.Message, tasks)
			for task := range messages {
				messages[task] = s.messages[task]
			}
			return nil, c.CommitJob(job, messages)
		})
	}
	if last.Failed && !last.Crashed {
		l.call(driver, "AbortJob", 10, func(_ *side, c committer.Committer, job committer.Job) (any, error) {
			return nil, c.AbortJob(job)
		})
	}
	l.advance(attempts, 0)
}

func setupJob(_ *side, c committer.Committer, job committer.Job) (any, error) {
	return nil, c.SetupJob(job)
}

func (l *lockstep) restart(driver string, tasks int) outcome {
	l.job.AppAttempt++
	last := l.call(driver, "SetupJob", 2, setupJob)
	for task := 0; task < tasks && !last.Failed; task++ {
		last = l.call(driver, "RecoverTask", 8, func(_ *side, c committer.Committer, job committer.Job) (any, error) {
			_, err := c.RecoverTask(attemptOf(job, task, 0))
			return nil, err
		})
	}
	return last
}

// advance runs the attempts until only so many are left, and returns those.
func (l *lockstep) advance(attempts []*attempt, left int) []*attempt {
	for len(attempts) > left {
		a := attempts[rapid.IntRange(0, len(attempts)-1).Draw(l.t, "next")]
		name := a.calls[0]
		a.calls = a.calls[1:]
		steps, act := l.taskAction(a, name)
		switch got := l.call(fmt.Sprintf("task %d attempt %d", a.task, a.number), name, steps, act); {
		case got.Failed && !got.Crashed && name != "AbortTask":
			a.calls = []string{"AbortTask"}
		case got.Failed || got.Answer == "false":
			a.calls = nil
		}
		attempts = slices.DeleteFunc(attempts, func(a *attempt) bool { return len(a.calls) == 0 })
	}
	return attempts
}

// The manifest committer prepares directories in the hash order of their URIs,
// and ours by name. For these names the two orders are the same.
var partitions = []string{"a=1/r=0", "a=1/r=1", "p=0", "p=2"}

func (l *lockstep) taskAction(a *attempt, name string) (steps int, act action) {
	file := committer.File{Name: fmt.Sprintf("part-%05d-w1-f%d", a.task, len(a.calls))}
	if name == "write" {
		if l.job.Partitioned {
			file.Partition = rapid.SampledFrom(partitions).Draw(l.t, "partition")
		}
		if rapid.Bool().Draw(l.t, "distinct name") {
			file.Name += fmt.Sprint("-a", a.number)
		}
	}
	steps = map[string]int{"CommitTask": 15, "AbortTask": 4, "write": 3}[name]
	return max(steps, 2), func(s *side, c committer.Committer, job committer.Job) (any, error) {
		task := attemptOf(job, a.task, a.number)
		switch name {
		case "SetupTask":
			return nil, c.SetupTask(task)
		case "write":
			w, err := c.CreateFile(task, file)
			if err != nil {
				return nil, err
			}
			return nil, hadoopfs.WriteAndClose(w, []byte(task.Attempt.String()))
		case "NeedsTaskCommit":
			return c.NeedsTaskCommit(task)
		case "AbortTask":
			return nil, c.AbortTask(task)
		}
		message, err := c.CommitTask(task)
		if err == nil {
			s.messages[a.task] = message
		}
		return nil, err
	}
}
