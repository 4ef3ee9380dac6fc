package jvm

import (
	"maps"
	"path"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

func startHive(t *testing.T, set string, blobStore bool) *Bridge {
	conf := map[string]string{"hive.blobstore.supported.schemes": "s3a"}
	if blobStore {
		conf["hive.blobstore.supported.schemes"] = "faultfs"
	}
	return start(t, Config{Class: "hive.HiveClose", Classpath: withJava(t, jars(t, set), "testdata/HiveClose.java"), Conf: conf})
}

// drawHiveJob returns a lockstep over what attempts may have left in a job's
// directories, and the call that closes the job.
func drawHiveJob(t *rapid.T, b *Bridge, store faultfs.Store) (*lockstep, action) {
	dirs := new(committer.HiveSink).Dirs(sampleJob(nil))
	partitioned, success := rapid.Bool().Draw(t, "partitioned"), rapid.IntRange(0, 7).Draw(t, "failure") < 7
	names := []string{
		"000000_0", "000000_1", "000000_2", "000001_0", "000001_1.gz", "000002_0", "000002_1",
		"000000_0_copy_1", "000000_0_1", "_tmp.000001_0", "(ds%3D1)000000_0", "",
	}
	files := map[string]string{}
	for range rapid.IntRange(0, 8).Draw(t, "files") {
		dir := rapid.SampledFrom([]string{dirs.Tmp, dirs.Tmp, dirs.Tmp, dirs.Tmp, dirs.Spec, dirs.TaskTmp}).Draw(t, "dir")
		if partitioned {
			dir = path.Join(dir, rapid.SampledFrom([]string{"p=0", "p=1", "p=2"}).Draw(t, "partition"))
		}
		files[dir+"/"+rapid.SampledFrom(names).Draw(t, "name")] = rapid.StringMatching("[ab]{0,2}").Draw(t, "content")
	}
	l := newLockstep(t, store, files, b.New, committer.Hive)
	l.job.Partitioned = partitioned
	return l, func(_ *side, c committer.Committer, job committer.Job) (any, error) {
		if ours, ok := c.(*committer.HiveSink); ok {
			_, err := ours.JobClose(job, success)
			return nil, err
		}
		job.Dest = dirs.Spec
		job.ID.Number = 0
		if partitioned {
			job.ID.Number = 1
		}
		if success {
			return nil, c.CommitJob(job, nil)
		}
		return nil, c.AbortJob(job)
	}
}

func TestSameOperationsAsHive3(t *testing.T) {
	testenv.Integration(t)
	for name, stores := range map[string][]faultfs.Store{
		"file system": {faultfs.HDFS, faultfs.Local},
		"blob store":  {faultfs.S3, faultfs.GCS, faultfs.S3Eventual},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := startHive(t, "hive-3.1.3", name == "blob store")
			rapid.Check(t, func(t *rapid.T) {
				l, jobClose := drawHiveJob(t, b, rapid.SampledFrom(stores).Draw(t, "store"))
				l.call("client", "JobClose", 15, jobClose)
			})
		})
	}
}

// Hive 2.3 does not yet rename the attempts' directory before it looks inside,
// so its operations are on other paths. It must publish the same files.
func TestSameResultAsHive2(t *testing.T) {
	testenv.Integration(t)
	t.Parallel()
	b := startHive(t, "hive-2.3.10", false)
	rapid.Check(t, func(t *rapid.T) {
		l, jobClose := drawHiveJob(t, b, faultfs.HDFS)
		var trees [2]map[string]string
		for i, s := range l.sides {
			c, job := s.make(), l.job
			defer free(c)
			fsys := s.fs.Snapshot()
			job.FS = fsys
			_, err := jobClose(nil, c, job)
			testenv.Must(t, err)
			trees[i] = fsys.Files()
			maps.DeleteFunc(trees[i], func(p, _ string) bool { return strings.Contains(p, "/_tmp.-ext-10000") })
		}
		if diff := cmp.Diff(trees[0], trees[1]); diff != "" {
			t.Fatalf("(-Java +Go):\n%s", diff)
		}
	})
}
