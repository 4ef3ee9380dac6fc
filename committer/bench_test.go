package committer_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

// bareCommit makes the system calls of v1's job commit of flat files, and no more.
func bareCommit(dest string) error {
	dir := dest + "/_temporary/0/"
	tasks, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, task := range tasks[1:] { // past _temporary
		if _, err := os.Stat(dest); err != nil {
			return err
		}
		files, err := os.ReadDir(dir + task.Name())
		if err != nil {
			return err
		}
		for _, f := range files {
			to := dest + "/" + f.Name()
			_, _ = os.Stat(to)
			if err := os.Rename(dir+task.Name()+"/"+f.Name(), to); err != nil {
				return err
			}
		}
	}
	if err := os.RemoveAll(dest + "/_temporary"); err != nil {
		return err
	}
	return os.WriteFile(dest+"/_SUCCESS", nil, 0o666)
}

// BenchmarkV1CommitJobOnDisk reports x-bare: the median, over pairs run back to
// back, of job commit's time over that of a bare loop of the same system calls.
func BenchmarkV1CommitJobOnDisk(b *testing.B) {
	const tasks = 200
	root := filepath.ToSlash(b.TempDir())
	commits := [2]func(committer.Job) error{
		func(j committer.Job) error { return committer.V1().CommitJob(j, nil) },
		func(j committer.Job) error { return bareCommit(j.Dest) },
	}
	var ratios []float64
	var total time.Duration
	for b.Loop() {
		var took [2]time.Duration
		for turn := range 2 {
			which := (turn + len(ratios)) % 2
			j := newJob(afero.NewOsFs(), committer.New, "w")
			j.Dest = root + "/out"
			_, err := runTasks(committer.V1, j, tasks)
			testenv.Must(b, err)
			start := time.Now()
			testenv.Must(b, commits[which](j))
			took[which] = time.Since(start)
			testenv.Must(b, os.RemoveAll(j.Dest))
		}
		total += took[0]
		ratios = append(ratios, float64(took[0])/float64(took[1]))
	}
	slices.Sort(ratios)
	b.ReportMetric(float64(total)/float64(len(ratios)), "ns/op")
	b.ReportMetric(ratios[len(ratios)/2], "x-bare")
}

// BenchmarkWriteOnDisk overwrites a destination through Begin. x-bare is its time
// over that of writing and syncing the same files, and deleting the last round's.
func BenchmarkWriteOnDisk(b *testing.B) {
	for _, kind := range []atomicKind{swapKind, logKind} {
		for _, shape := range []struct{ files, kib int }{{1, 1}, {1000, 4}, {16, 16 << 10}} {
			b.Run(fmt.Sprintf("%s/%dx%dKiB", kind.name, shape.files, shape.kib), func(b *testing.B) {
				dir, data := linuxDir(b), make([]byte, shape.kib<<10)
				var atomic, bare time.Duration
				round := 0
				for b.Loop() {
					start := time.Now()
					w := begin(b, dir+"/out", fmt.Sprint(round), kind.options(committer.Overwrite))
					for n := range shape.files {
						testenv.Must(b, w.WriteFile(fmt.Sprint(n), data))
					}
					testenv.Must(b, w.Commit())
					atomic += time.Since(start)

					start = time.Now()
					testenv.Must(b, bareWrite(dir+"/bare", shape.files, data))
					bare += time.Since(start)
					round++
				}
				b.ReportMetric(float64(atomic)/float64(round), "ns/op")
				b.ReportMetric(float64(atomic)/float64(bare), "x-bare")
			})
		}
	}
}

// bareWrite replaces dir's files durably, but not atomically.
func bareWrite(dir string, files int, data []byte) error {
	disk := hadoopfs.Wrap(afero.NewOsFs())
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o777)); err != nil {
		return err
	}
	for n := range files {
		file, err := disk.CreateDurable(fmt.Sprint(dir, "/", n))
		if err != nil {
			return err
		}
		if err := hadoopfs.WriteAndClose(file, data); err != nil {
			return err
		}
	}
	return errors.Join(disk.SyncDir(dir), disk.SyncDir(filepath.Dir(dir)))
}

// BenchmarkJob runs whole jobs on faultfs. Time per task must not grow with their size.
func BenchmarkJob(b *testing.B) {
	for _, builtin := range committer.Builtins() {
		for _, tasks := range []int{1000, 100_000} {
			b.Run(fmt.Sprint(builtin.Name, "/", tasks), func(b *testing.B) {
				kind := faultfs.HDFS
				if builtin.Name == "magic" {
					kind = faultfs.S3
				}
				for b.Loop() {
					j := newJob(faultfs.New(kind), committer.New, "w")
					messages, err := runTasks(builtin.New, j, tasks)
					testenv.Must(b, err)
					testenv.Must(b, builtin.New().CommitJob(j, messages))
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*tasks), "ns/task")
			})
		}
	}
}

func BenchmarkAttemptIDString(b *testing.B) {
	id := attempt(newJob(nil, committer.New, "20190801032358"), 93, 7683).Attempt
	b.ReportAllocs()
	for b.Loop() {
		_ = id.String()
	}
}
