package committer_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

// contender is one run of a write. Its two files hold "WRITE/RUN".
type contender struct {
	write string
	// jobNumber is negative for a run through Begin.
	jobNumber int
	// aborts says that it gives up after its tasks.
	aborts bool
}

var errGaveUp = errors.New("gave up")

func (c contender) run(kind atomicKind, j committer.Job, content string) error {
	j.WriteID = c.write
	j.ID.Number = c.jobNumber
	if c.jobNumber < 0 {
		return c.runWrite(kind, j, content)
	}
	shared := kind.new()
	err := shared.SetupJob(j)
	messages := make([]committer.Message, 2)
	for n := 0; n < len(messages) && err == nil; n++ {
		task := attempt(j, n, 0)
		err = errors.Join(shared.SetupTask(task), writeFile(shared, task, committer.File{Partition: fmt.Sprint("p=", n), Name: "f"}, content))
		if err == nil {
			messages[n], err = shared.CommitTask(task)
		}
	}
	if err == nil && c.aborts {
		err = errGaveUp
	}
	if err == nil {
		err = shared.CommitJob(j, messages)
	}
	if err != nil && !errors.Is(err, committer.ErrOutcomeUnknown) {
		_ = shared.AbortJob(j)
	}
	return err
}

func (c contender) runWrite(kind atomicKind, j committer.Job, content string) error {
	options := kind.options(j.Mode)
	options.FS = j.FS
	w, err := committer.Begin(j.Dest, j.WriteID, options)
	if err != nil {
		return err
	}
	defer w.Abort() //nolint:errcheck // a failure leaves only scratch
	err = errors.Join(w.WriteFile("p=0/f", []byte(content)), w.WriteFile("p=1/f", []byte(content)))
	if err != nil || c.aborts {
		return errors.Join(err, errGaveUp)
	}
	return w.Commit()
}

var races = map[string][]contender{
	"two runs":                       {{"w", 1, false}, {"w", 2, false}},
	"two runs with one job id":       {{"w", 1, false}, {"w", 1, false}},
	"three runs":                     {{"w", 1, false}, {"w", 2, false}, {"w", 3, false}},
	"three runs with one job id":     {{"w", 1, false}, {"w", 1, false}, {"w", 1, false}},
	"one aborts":                     {{"w", 1, true}, {"w", 2, false}},
	"one aborts, with one job id":    {{"w", 1, true}, {"w", 1, false}, {"w", 1, false}},
	"two runs and another write":     {{"w", 1, false}, {"w", 2, false}, {"x", 3, false}},
	"three writes":                   {{"w", 1, false}, {"x", 2, false}, {"y", 3, false}},
	"two runs each through Begin":    {{"w", -1, false}, {"w", -1, false}, {"x", -1, false}, {"x", -1, false}},
	"one aborts, both through Begin": {{"w", -1, true}, {"w", -1, false}},
}

// outputs follows a destination, and checks that each write shows whole, from one run, and for one stretch of time.
type outputs struct {
	t       *testing.T
	dest    string
	appends bool
	shown   map[string]string // each write's run
	last    []string
}

func follow(t *testing.T, j committer.Job) *outputs {
	o := &outputs{t: t, dest: j.Dest, appends: j.Mode == committer.Append, shown: map[string]string{}}
	o.observe()
	return o
}

func (o *outputs) observe() {
	view := read(o.t, o.dest)
	runs := slices.Compact(slices.Clone(view))
	if len(view) != 2*len(runs) || len(runs) > 1 && !o.appends || len(runs) == 0 && len(o.last) > 0 {
		o.t.Errorf("a reader sees %q after %q", view, o.last)
	}
	for _, run := range runs {
		write, _, _ := strings.Cut(run, "/")
		if earlier, seen := o.shown[write]; seen && (earlier != run || !slices.Contains(o.last, run)) {
			o.t.Errorf("%s is published after %s, and %q", run, earlier, o.last)
		}
		o.shown[write] = run
	}
	o.last = runs
}

func TestOverlappingRunsOnARealDisk(t *testing.T) {
	schedules := uint64(12)
	if testenv.All() {
		schedules = 120
	}
	for _, c := range []struct {
		kind atomicKind
		mode committer.Mode
		old  bool
	}{
		{swapKind, committer.Overwrite, true}, {swapKind, committer.Overwrite, false}, {swapKind, committer.New, false},
		{logKind, committer.Overwrite, true}, {logKind, committer.Append, true},
	} {
		for name, race := range races {
			if c.mode == committer.New && race[len(race)-1].write != race[0].write {
				continue
			}
			t.Run(fmt.Sprintf("%s/%s/old=%v/%s", c.kind.name, c.mode, c.old, name), func(t *testing.T) {
				dir := t.TempDir()
				for seed := uint64(0); seed < schedules && !t.Failed(); seed++ {
					if c.old {
						putOldFiles(t, dir+"/out")
					}
					runRace(t, c.kind, diskJob(dir+"/out", c.mode, "t"), race, seed)
					testenv.Must(t, os.RemoveAll(dir))
				}
			})
		}
	}
}

func putOldFiles(t *testing.T, dest string) {
	putFile(t, dest+"/p=0/f", "old")
	putFile(t, dest+"/p=1/f", "old")
}

func runRace(t *testing.T, kind atomicKind, job committer.Job, race []contender, seed uint64) {
	errs := make([]error, len(race))
	var processes []*process
	for i, c := range race {
		processes = append(processes, startProcess(func(disk afero.Fs) {
			j := job
			j.FS = disk
			errs[i] = c.run(kind, j, fmt.Sprint(c.write, "/", i))
		}))
	}
	seen := follow(t, job)
	interleave(seed, seen.observe, processes)

	succeeded := map[string]bool{}
	for i, c := range race {
		succeeded[c.write] = succeeded[c.write] || errs[i] == nil
	}
	// An abort cannot tell its own files from those of a run with the same job id.
	mayAllFail := race[0].aborts && race[0].jobNumber > 0 && race[0].jobNumber == race[1].jobNumber
	for write, ok := range succeeded {
		if !ok && !mayAllFail {
			t.Errorf("no run of %s succeeded", write)
		}
		if ok && !mustPublish(t, job.Dest, write, kind.options(job.Mode), "rerun") {
			t.Errorf("%s succeeded, and its rerun committed again", write)
		}
		if ok && (len(seen.last) == 0 || slices.Equal(seen.last, []string{"old"})) {
			t.Errorf("%s succeeded, and a reader sees %q", write, seen.last)
		}
	}
	seen.observe()
	if !mayAllFail {
		equal(t, "scratch", []string{}, scratchIn(t, strings.TrimSuffix(job.Dest, "/out")))
	}
	if t.Failed() {
		t.Logf("seed %d; the runs answered %v", seed, errs)
	}
}

func TestARunThatStallsAnywhereCannotUndoALaterWrite(t *testing.T) {
	eachKindOnDisk(t, func(t *testing.T, kind atomicKind, dir string) {
		for _, rerunNumber := range []int{1, 2} {
			for stallAt, steps := 1, 1; stallAt <= steps; stallAt++ {
				job := diskJob(fmt.Sprint(dir, "/", rerunNumber, "-", stallAt), committer.Overwrite, "t")
				putFile(t, job.Dest+"/old", "old")
				stalled := job
				steps = 0
				stalled.FS = pausingDisk{pause: func() {
					steps++
					if steps == stallAt {
						testenv.Must(t, contender{"w", rerunNumber, false}.run(kind, job, "rerun"))
						testenv.Must(t, contender{"later", 3, false}.run(kind, job, "later"))
					}
				}}
				err := contender{"w", 1, false}.run(kind, stalled, "stalled")
				if steps >= stallAt {
					equal(t, fmt.Sprint("view after a stall at step ", stallAt, " and ", err), []string{"later", "later"}, read(t, job.Dest))
				}
			}
		}
	})
}

// start starts a run whose answer does not matter.
func (c contender) start(kind atomicKind, j committer.Job) *process {
	return startProcess(func(disk afero.Fs) {
		j.FS = disk
		_ = c.run(kind, j, c.write)
	})
}

func TestAnAbortCannotTearTheCommitOfARunWithItsJobID(t *testing.T) {
	eachKindOnDisk(t, func(t *testing.T, kind atomicKind, dir string) {
		j := diskJob(dir+"/out", committer.Overwrite, "w")
		// The abort begins at one point of the run, and stalls at one point of its own.
		race := func(runSteps, abortSteps int) (runAlive, abortAlive bool) {
			testenv.Must(t, os.RemoveAll(dir))
			putOldFiles(t, j.Dest)
			seen := follow(t, j)
			run := contender{"w", j.ID.Number, false}.start(kind, j)
			abort := startProcess(func(disk afero.Fs) {
				aborted := j
				aborted.FS = disk
				_ = kind.new().AbortJob(aborted)
			})
			run.advance(runSteps, func() {})
			abort.advance(abortSteps, func() {})
			runAlive = run.alive
			abortAlive = abort.alive
			run.advance(toTheEnd, seen.observe)
			abort.advance(toTheEnd, seen.observe)
			return runAlive, abortAlive
		}
		for runSteps, runAlive := 1, true; runAlive && !t.Failed(); runSteps++ {
			for abortSteps, abortAlive := 1, true; abortAlive; abortSteps++ {
				runAlive, abortAlive = race(runSteps, abortSteps)
			}
		}
	})
}

// In lockstep, two writes come to list each other. Once one has exchanged, the
// other counts as committed, though its own exchange is still to come.
func TestARerunCannotTearAWriteThatSharesARivalsCommit(t *testing.T) {
	for rerunSteps, rerunAlive := 1, true; rerunAlive; rerunSteps++ {
		j := diskJob(t.TempDir()+"/out", committer.Overwrite, "t")
		putOldFiles(t, j.Dest)
		seen := follow(t, j)
		first, second := contender{"w", 1, false}.start(swapKind, j), contender{"x", 2, false}.start(swapKind, j)
		first.advance(1, seen.observe)
		for first.alive && seen.last[0] == "old" {
			second.advance(1, seen.observe)
			first.advance(1, seen.observe)
		}
		marker, err := os.ReadFile(j.Dest + "/_SUCCESS")
		testenv.Must(t, err)
		if seen.last[0] != "w" || !strings.Contains(string(marker), `"id":"x"`) {
			t.Errorf("a reader sees %q, and the marker is %s", seen.last, marker)
		}
		rerun := contender{"x", -1, false}.start(swapKind, j)
		rerun.advance(rerunSteps, seen.observe)
		rerunAlive = rerun.alive
		for _, p := range []*process{second, rerun, first} {
			p.advance(toTheEnd, seen.observe)
		}
	}
}

// Once a consumer has taken the destination away, no history stops a stalled run.
func TestTheCleanupOfACommitCannotTearAStalledRun(t *testing.T) {
	for _, mode := range []committer.Mode{committer.New, committer.Overwrite} {
		dir := t.TempDir()
		j := diskJob(dir+"/out", mode, "w")
		race := func(stalledSteps, cleanupSteps int) (stalledAlive, winnerAlive bool) {
			testenv.Must(t, os.RemoveAll(dir))
			stalled, winner := contender{"w", -1, false}.start(swapKind, j), contender{"w", -1, false}.start(swapKind, j)
			stalled.advance(stalledSteps, func() {})
			for len(read(t, j.Dest)) == 0 {
				winner.advance(1, func() {})
			}
			winner.advance(cleanupSteps, func() {})
			stalledAlive = stalled.alive
			winnerAlive = winner.alive
			testenv.Must(t, os.RemoveAll(j.Dest))
			stalled.advance(toTheEnd, func() {})
			if view := read(t, j.Dest); len(view) == 1 {
				t.Errorf("%s: a reader sees %q after %d and %d steps", mode, view, stalledSteps, cleanupSteps)
			}
			winner.advance(toTheEnd, func() {})
			return stalledAlive, winnerAlive
		}
		for stalledSteps, stalledAlive := 1, true; stalledAlive && !t.Failed(); stalledSteps++ {
			for cleanupSteps, winnerAlive := 0, true; winnerAlive; cleanupSteps += 2 {
				stalledAlive, winnerAlive = race(stalledSteps, cleanupSteps)
			}
		}
	}
}

// Here the kernel chooses the schedule, inside system calls too.
func TestFreeRunningWritesAllSucceedAndPublishOnce(t *testing.T) {
	eachKindOnDisk(t, func(t *testing.T, kind atomicKind, dir string) {
		const writes, runs = 4, 3
		for trial := range 15 {
			dest, options := fmt.Sprint(dir, "/", trial), kind.options(committer.Overwrite)
			putFile(t, dest+"/old", "old")
			var (
				all       sync.WaitGroup
				mu        sync.Mutex
				published = map[string]int{}
			)
			for i := range writes * runs {
				all.Go(func() {
					time.Sleep(time.Duration(i*trial) * 20 * time.Microsecond)
					id := fmt.Sprint(i % writes)
					already, err := publish(dest, id, options, id)
					mu.Lock()
					defer mu.Unlock()
					if err == nil && !already {
						published[id]++
					} else if err != nil && !errors.Is(err, committer.ErrOutcomeUnknown) {
						t.Error(err)
					}
				})
			}
			all.Wait()
			for i := range writes {
				id := fmt.Sprint(i)
				if published[id] > 1 || !mustPublish(t, dest, id, options, "rerun") {
					t.Errorf("write %s was published %d times, or is forgotten", id, published[id])
				}
			}
			if view := read(t, dest); len(view) != 1 || len(view[0]) != 1 {
				t.Fatalf("a reader sees %q", view)
			}
		}
	})
}
