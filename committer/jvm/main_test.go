package jvm

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

const (
	pinnedHadoop = "hadoop-3.4.2"
	newestHadoop = "hadoop-3.5.0"
	pinnedSpark  = "spark-4.1.2"

	fileOutputClass = "org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter"
	manifestClass   = "org.apache.hadoop.mapreduce.lib.output.committer.manifest.ManifestCommitter"
	sparkClass      = "org.apache.spark.internal.io.HadoopMapReduceCommitProtocol"
	algorithmKey    = "mapreduce.fileoutputcommitter.algorithm.version"
)

// Found before any test changes the environment.
var userCache, _ = os.UserCacheDir()

func TestMain(m *testing.M) {
	if classpath := os.Getenv(parentVariable); classpath != "" {
		runAsParent(classpath)
	}
	testenv.Main(m)
}

// jars returns the class path of one of .ci/fetch-jars' sets, or skips the test.
func jars(t testing.TB, set string) string {
	t.Helper()
	_, err := findJDK()
	testenv.Need(t, err == nil, "a JDK, on the PATH or under JAVA_HOME")
	dir := filepath.Join(userCache, "commitcheck", "jars", set)
	_, err = os.Stat(dir)
	testenv.Need(t, err == nil, "the jars of "+set+": run .ci/fetch-jars")
	return filepath.Join(dir, "*")
}

func joinClasspath(entries ...string) string {
	return strings.Join(entries, string(os.PathListSeparator))
}

// withJava compiles source files, allowing no warning, and returns classpath with their classes.
func withJava(t testing.TB, classpath string, files ...string) string {
	t.Helper()
	tools, err := findJDK()
	testenv.Must(t, err)
	dir := t.TempDir()
	args := slices.Concat([]string{"-J-XX:TieredStopAtLevel=1", "-Xlint:all", "-Werror", "-proc:none", "-d", dir}, files)
	if out, err := command(t.Context(), tools.javac, classpath, args...).CombinedOutput(); err != nil {
		t.Fatalf("javac %v: %v\n%s", files, err, out)
	}
	return joinClasspath(dir, classpath)
}

func start(t testing.TB, config Config) *Bridge {
	t.Helper()
	b, err := Start(t.Context(), config)
	testenv.Must(t, err)
	t.Cleanup(func() { testenv.Must(t, b.Close()) })
	return b
}

func sampleJob(fsys afero.Fs) committer.Job {
	return committer.Job{FS: fsys, Dest: "/out", Mode: committer.New, ID: committer.JobID{Tracker: "1", Number: 1}, WriteID: "w1"}
}

func attemptOf(job committer.Job, task, attempt int) committer.Task {
	return committer.Task{Job: job, Attempt: committer.AttemptID{Task: committer.TaskID{Job: job.ID, Number: task}, Number: attempt}}
}

func free(c committer.Committer) {
	if closer, ok := c.(io.Closer); ok {
		_ = closer.Close()
	}
}
