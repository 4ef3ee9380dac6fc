package jvm

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

const scriptedClass = "misfits.Misfits$Scripted"

func TestStartWithoutJava(t *testing.T) {
	for _, name := range []string{"PATH", "JAVA_HOME", "HADOOP_HOME", "SPARK_HOME"} {
		t.Setenv(name, "")
	}
	fails := func(config Config, parts ...string) {
		t.Helper()
		_, err := Start(t.Context(), config)
		wantMessage(t, err, parts...)
	}
	fails(Config{}, "no Java class")
	fails(Config{Class: "a.B"}, "no class path", "HADOOP_HOME")
	fails(Config{Class: "a.B", Classpath: "."}, "no java on the PATH", "install a JDK")
	home := t.TempDir()
	t.Setenv("JAVA_HOME", home)
	fails(Config{Class: "a.B", Classpath: "."}, "no java under JAVA_HOME", home)
	testenv.Must(t, os.Mkdir(filepath.Join(home, "bin"), 0o777))
	for _, name := range []string{"java", "java.exe"} {
		testenv.Must(t, os.WriteFile(filepath.Join(home, "bin", name), nil, 0o777))
	}
	fails(Config{Class: "a.B", Classpath: "."}, "no javac", "full JDK")
}

func TestStartRefusesBadInput(t *testing.T) {
	testenv.Integration(t)
	t.Parallel()
	classpath := withJava(t, jars(t, pinnedHadoop), "testdata/Misfits.java")
	nowhere := filepath.Join(t.TempDir(), "typo", "*")
	for name, c := range map[string]struct {
		config Config
		says   []string
	}{
		"no Hadoop":      {Config{fileOutputClass, nowhere, nil}, []string{"Hadoop 3.3 or later", "do not exist: " + nowhere}},
		"unknown class":  {Config{"a.Typo", classpath, nil}, []string{"a.Typo is not on the class path", "add its jar"}},
		"no committer":   {Config{"java.lang.String", classpath, nil}, []string{"is no committer", "OutputCommitter"}},
		"abstract":       {Config{"org.apache.hadoop.mapreduce.OutputCommitter", classpath, nil}, []string{"abstract", "concrete"}},
		"no constructor": {Config{"misfits.Misfits$Picky", classpath, nil}, []string{"no usable constructor", "(Path, TaskAttemptContext)"}},
		"no work path":   {Config{"misfits.Misfits$Placeless", classpath, nil}, []string{"where tasks write", "getWorkPath()"}},
		"throws":         {Config{"misfits.Misfits$Throws", classpath, nil}, []string{"cannot construct", "IOException: no licence", "mend"}},
		"static throws":  {Config{"misfits.Misfits$BadStatic", classpath, nil}, []string{"static initializer", `"none"`}},
		"bad setting":    {Config{fileOutputClass, classpath, map[string]string{algorithmKey: "3"}}, []string{"Only 1 or 2", "configuration"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Start(t.Context(), c.config)
			wantMessage(t, err, c.says...)
		})
	}
}

func TestCompilesOnceIntoTheCache(t *testing.T) {
	testenv.Integration(t)
	classpath, cache := jars(t, pinnedHadoop), filepath.Join(t.TempDir(), "缓存 100%")
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, cache)
	}
	t.Setenv("LC_ALL", "C")
	cache, err := os.UserCacheDir()
	testenv.Must(t, err)
	builds := filepath.Join(cache, "commitcheck", "bridge")

	_, err = Start(t.Context(), Config{Class: fileOutputClass, Classpath: t.TempDir()})
	wantMessage(t, err, "cannot compile", "Hadoop 3.3 or later")
	wantEntries(t, builds, 0)

	start(t, Config{Class: fileOutputClass, Classpath: classpath})
	wantEntries(t, builds, 1)
	tools, err := findJDK()
	testenv.Must(t, err)
	_, err = tools.compiledBridge(t.Context(), "a class path that javac would fail on")
	testenv.Must(t, err)
}

func TestClasspathFromHome(t *testing.T) {
	testenv.Integration(t)
	for variable, c := range map[string]struct{ set, dir, class string }{
		"HADOOP_HOME": {pinnedHadoop, "share/hadoop/common", fileOutputClass},
		"SPARK_HOME":  {pinnedSpark, "jars", sparkClass},
	} {
		t.Run(variable, func(t *testing.T) {
			home := filepath.Join(t.TempDir(), "my 'home'")
			link := filepath.Join(home, c.dir)
			testenv.Must(t, os.MkdirAll(filepath.Dir(link), 0o777))
			testenv.Must(t, os.Symlink(filepath.Dir(jars(t, c.set)), link))
			t.Setenv("HADOOP_HOME", "")
			t.Setenv("SPARK_HOME", "")
			t.Setenv(variable, home)
			runOneTask(t, start(t, Config{Class: c.class}), faultfs.New(faultfs.HDFS), "/out")
		})
	}
}

// panicOf returns the error with which a script panics.
func panicOf(b *Bridge, name string) (err error) {
	defer func() { err, _ = recover().(error) }()
	// A slow store keeps the first of two racing operations open.
	slowly := hooked{faultfs.New(faultfs.Local), func() { time.Sleep(200 * time.Millisecond) }}
	if err := script(b.New(), slowly, name); err == nil && name == "background" {
		<-b.life.Done()
		_ = script(b.New(), slowly, name)
	}
	return nil
}

func TestBridgeFailureIsNeverAnError(t *testing.T) {
	testenv.Integration(t)
	t.Parallel()
	classpath := withJava(t, jars(t, pinnedHadoop), "testdata/Misfits.java")
	t.Run("an exception in the bridge itself", func(t *testing.T) {
		b := start(t, Config{Class: "misfits.Misfits$Stringly", Classpath: classpath})
		defer func() {
			err, _ := recover().(error)
			wantMessage(t, err, "ClassCastException", "the bridge cannot use")
		}()
		_, _ = b.New().CreateFile(attemptOf(sampleJob(faultfs.New(faultfs.HDFS)), 0, 0), committer.File{Name: "f"})
	})
	for name, says := range map[string][]string{
		"exit":          {"died", "exit status 7", "System.exit", "goodbye"},
		"sleep":         {"SetupJob hung", "look for a long sleep", "Misfits$Scripted.run"},
		"missing-class": {"misfits.Absent", "the class path needs"},
		"overflow":      {"StackOverflowError", "-Xss"},
		"append":        {"called append", "can use only"},
		"truncate":      {"UnsupportedOperationException", "can use only"},
		"race":          {"two threads", "pool to 1"},
		"background":    {"outside any call", "wait for the threads"},
	} {
		t.Run(name, func(t *testing.T) {
			b := start(t, Config{Class: scriptedClass, Classpath: classpath})
			if name == "sleep" {
				b.timeout = time.Second
			}
			wantMessage(t, panicOf(b, name), says...)
			wantMessage(t, b.Err(), says...)
			wantMessage(t, panicOf(b, "pooled"), says...)
		})
	}
}

func wantEntries(t *testing.T, dir string, n int) {
	t.Helper()
	if entries, err := os.ReadDir(dir); err != nil || len(entries) != n {
		t.Fatalf("%s holds %v (%v), want %d entries", dir, entries, err, n)
	}
}

// jvmsUsing returns the ids of the JVMs whose temporary directory is in dir, where that can be seen.
func jvmsUsing(dir string) (pids []int) {
	names, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, name := range names {
		if text, _ := os.ReadFile(name); strings.Contains(string(text), "-Djava.io.tmpdir="+dir) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(name)))
			pids = append(pids, pid)
		}
	}
	return pids
}

const parentVariable = "COMMITCHECK_TEST_JVM_PARENT"

// runAsParent is a program that starts a bridge, says so, and never closes it.
func runAsParent(classpath string) {
	b, err := Start(context.Background(), Config{Class: scriptedClass, Classpath: classpath})
	if err == nil {
		err = script(b.New(), faultfs.New(faultfs.HDFS), "temp-file")
	}
	fmt.Println(err)
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(1)
}

func TestNothingOutlivesTheBridge(t *testing.T) {
	testenv.Integration(t)
	classpath := withJava(t, jars(t, pinnedHadoop), "testdata/Misfits.java")
	running := func(t *testing.T, ctx context.Context) *Bridge {
		b, err := Start(ctx, Config{Class: scriptedClass, Classpath: classpath})
		testenv.Must(t, err)
		testenv.Must(t, script(b.New(), faultfs.New(faultfs.HDFS), "temp-file"))
		return b
	}
	// Each starts a JVM, and returns what ends it.
	for name, begin := range map[string]func(*testing.T) func(){
		"Close, after Ctrl-C": func(t *testing.T) func() {
			b := running(t, t.Context())
			for _, pid := range jvmsUsing(os.TempDir()) {
				jvm, err := os.FindProcess(pid)
				testenv.Must(t, err)
				testenv.Must(t, jvm.Signal(os.Interrupt))
			}
			testenv.Must(t, panicOf(b, "pooled")) // it still works
			return func() {
				testenv.Must(t, errors.Join(b.Close(), b.Close()))
				wantEntries(t, os.TempDir(), 0)
				wantMessage(t, panicOf(b, "pooled"), "closed")
			}
		},
		"cancellation during a call": func(t *testing.T) func() {
			ctx, cancel := context.WithCancel(t.Context())
			b := running(t, ctx)
			return func() {
				time.AfterFunc(100*time.Millisecond, cancel)
				if err := panicOf(b, "sleep"); !errors.Is(err, context.Canceled) {
					t.Errorf("the call panicked with %v", err)
				}
			}
		},
		"the parent's death": func(t *testing.T) func() {
			parent := exec.CommandContext(t.Context(), os.Args[0])
			parent.Env = append(os.Environ(), parentVariable+"="+classpath)
			_, inErr := parent.StdinPipe()
			out, outErr := parent.StdoutPipe()
			testenv.Must(t, errors.Join(inErr, outErr, parent.Start()))
			if said, _ := bufio.NewReader(out).ReadString('\n'); said != "<nil>\n" {
				t.Fatal(said)
			}
			return func() {
				testenv.Must(t, parent.Process.Kill())
				_ = parent.Wait()
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			temp := t.TempDir()
			t.Setenv("TMPDIR", temp)
			t.Setenv("TMP", temp)
			end := begin(t)
			wantEntries(t, temp, 1)
			if n := len(jvmsUsing(temp)); n != 1 && runtime.GOOS == "linux" {
				t.Fatalf("%d JVMs are running, want 1", n)
			}
			end()
			for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(10 * time.Millisecond) {
				left, _ := os.ReadDir(temp)
				if len(left) == 0 && len(jvmsUsing(temp)) == 0 {
					break
				}
				if time.Now().After(deadline) {
					t.Fatalf("left behind: %v and JVMs %v", left, jvmsUsing(temp))
				}
			}
		})
	}
}
