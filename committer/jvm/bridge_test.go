package jvm

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

// runOneTask runs a job that writes one file, and returns the store's files after task commit.
func runOneTask(t *testing.T, b *Bridge, fsys *faultfs.FS, dest string) map[string]string {
	t.Helper()
	job := sampleJob(fsys)
	job.Dest = dest
	task := attemptOf(job, 0, 0)
	driver, worker := b.New(), b.New()
	defer free(driver)
	defer free(worker)
	testenv.Must(t, driver.SetupJob(job))
	testenv.Must(t, worker.SetupTask(task))
	w, err := worker.CreateFile(task, committer.File{Partition: "p=a b%3Ac", Name: "part-00000-w1-f0"})
	testenv.Must(t, err)
	testenv.Must(t, hadoopfs.WriteAndClose(w, []byte("data")))
	if needs, err := worker.NeedsTaskCommit(task); !needs {
		t.Fatalf("NeedsTaskCommit = false, %v", err)
	}
	message, err := worker.CommitTask(task)
	testenv.Must(t, err)
	committed := fsys.Files()
	committed["message"] = string(message)
	testenv.Must(t, driver.CommitJob(job, []committer.Message{message}))
	return committed
}

func TestRealCommitterPublishesUnderAnOddPath(t *testing.T) {
	testenv.Integration(t)
	b := start(t, Config{Class: fileOutputClass, Classpath: jars(t, pinnedHadoop) + "\n", Conf: map[string]string{algorithmKey: "1"}})
	const dest = `/数据 "50%20"/a=b`
	for _, store := range stores {
		fsys := faultfs.New(store)
		runOneTask(t, b, fsys, dest)
		want := map[string]string{dest + "/_SUCCESS": "", dest + "/p=a b%3Ac/part-00000-w1-f0": "data"}
		if diff := cmp.Diff(want, fsys.Files()); diff != "" {
			t.Errorf("on %s (-want +got):\n%s", store, diff)
		}
	}
}

func TestEveryRunWritesTheSameBytes(t *testing.T) {
	testenv.Integration(t)
	eachPort(t, []port{
		{name: "manifest", sets: []string{pinnedHadoop, newestHadoop}, class: manifestClass},
		{name: "spark", sets: []string{pinnedSpark}, class: sparkClass},
	}, func(t *testing.T, b *Bridge, _ port) {
		var runs [2][2]map[string]string
		for i := range runs {
			fsys := faultfs.New(faultfs.HDFS)
			runs[i][0] = runOneTask(t, b, fsys, "/out")
			runs[i][1] = fsys.Files()
		}
		if diff := cmp.Diff(runs[0], runs[1]); diff != "" {
			t.Error(diff)
		}
	})
}

func TestJavaCompilesWithoutWarnings(t *testing.T) {
	testenv.Integration(t)
	t.Parallel()
	files, err := filepath.Glob("java/*.java")
	testenv.Must(t, err)
	for _, set := range []string{pinnedHadoop, newestHadoop} {
		withJava(t, jars(t, set), append(files, "example/StagingCommitter.java")...)
	}
}

// hooked is a plain file system that calls a function before each MkdirAll.
type hooked struct {
	afero.Fs
	before func()
}

func (h hooked) MkdirAll(p string, perm fs.FileMode) error {
	h.before()
	return h.Fs.MkdirAll(p, perm)
}

// script runs one of the scripts in testdata/Misfits.java.
func script(c committer.Committer, fsys afero.Fs, name string) error {
	job := sampleJob(fsys)
	job.Dest = "/" + name
	return c.SetupJob(job)
}

func TestCalls(t *testing.T) {
	testenv.Integration(t)
	t.Parallel()
	b := start(t, Config{
		Class: scriptedClass, Classpath: withJava(t, jars(t, pinnedHadoop), "testdata/Misfits.java"),
		Conf: map[string]string{"commitcheck.scratch": "_a, .b"},
	})
	wantFiles := func(t *testing.T, name string, want map[string]string) {
		t.Helper()
		fsys, c := faultfs.New(faultfs.HDFS), b.New()
		defer free(c)
		testenv.Must(t, script(c, fsys, name))
		if diff := cmp.Diff(want, fsys.Files()); diff != "" {
			t.Error(diff)
		}
	}

	t.Run("many park at once, in a shared pool, and resume in any order", func(t *testing.T) {
		const n = 40
		var stores [n]*faultfs.FS
		var resume [n]chan struct{}
		var done [n]chan error
		var parked sync.WaitGroup
		for i := range n {
			stores[i] = faultfs.New(faultfs.Local)
			resume[i] = make(chan struct{})
			done[i] = make(chan error, 1)
			parked.Add(1)
			park := sync.OnceFunc(func() { parked.Done(); <-resume[i] })
			go func() {
				c := b.New()
				defer free(c)
				done[i] <- script(c, hooked{stores[i], park}, fmt.Sprint(i, "/pooled"))
			}()
		}
		parked.Wait()
		for k := range n {
			i := k * 7 % n
			close(resume[i])
			testenv.Must(t, <-done[i])
			want := map[string]string{fmt.Sprint("/", i, "/pooled/a/"): "", fmt.Sprint("/", i, "/pooled/b/"): ""}
			if diff := cmp.Diff(want, stores[i].Files()); diff != "" {
				t.Errorf("store %d:\n%s", i, diff)
			}
		}
	})
	t.Run("a Configuration of its own reaches the same store", func(t *testing.T) {
		wantFiles(t, "own-conf", map[string]string{"/own/": ""})
	})
	t.Run("streams work, and printing does no harm", func(t *testing.T) {
		wantFiles(t, "streams", map[string]string{"/streams/first": "skip this", "/streams/second": "this"})
	})
	t.Run("an exception is an error", func(t *testing.T) {
		wantMessage(t, script(b.New(), faultfs.New(faultfs.HDFS), "throw"), "IllegalStateException: as asked")
	})
	t.Run("a relative destination is refused", func(t *testing.T) {
		_, err := b.New().Traits(committer.Job{Dest: "out"})
		wantMessage(t, err, "absolute destination")
	})
	t.Run("scratch paths can be declared", func(t *testing.T) {
		traits, err := b.New().Traits(sampleJob(nil))
		testenv.Must(t, err)
		if got := strings.Join(traits.Scratch, " "); got != "/out/_a /out/.b" {
			t.Errorf("Scratch = %s", got)
		}
	})
	t.Run("a crash stops even a class that catches everything", func(t *testing.T) {
		fsys, c := faultfs.New(faultfs.HDFS), b.New()
		testenv.Must(t, fsys.Inject(faultfs.Fault{Kind: faultfs.Crash, Nth: 3}))
		if err := script(c, fsys, "stubborn"); !errors.Is(err, faultfs.ErrCrashed) {
			t.Errorf("got %v, want ErrCrashed", err)
		}
		if err := script(c, faultfs.New(faultfs.HDFS), "pooled"); !errors.Is(err, faultfs.ErrCrashed) {
			t.Errorf("the next call: got %v, want ErrCrashed", err)
		}
	})
	t.Run("a goroutine may end inside an operation", func(t *testing.T) {
		var ended sync.WaitGroup
		ended.Go(func() { _ = script(b.New(), hooked{faultfs.New(faultfs.Local), runtime.Goexit}, "pooled") })
		ended.Wait()
		wantFiles(t, "pooled", map[string]string{"/pooled/a/": "", "/pooled/b/": ""})
	})
	t.Run("Close ends a call that is under way", func(t *testing.T) {
		c := b.New()
		err := script(c, hooked{faultfs.New(faultfs.Local), func() { _ = c.(io.Closer).Close() }}, "pooled")
		if !errors.Is(err, faultfs.ErrCrashed) {
			t.Errorf("got %v, want ErrCrashed", err)
		}
	})
	testenv.Must(t, b.Err())
}

func wantMessage(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got %v, want an error that says %q", err, part)
		}
	}
	t.Log(err)
}
