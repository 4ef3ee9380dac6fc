// Package jvm runs an unmodified Java committer as a committer.Committer.
//
// The class may be a Hadoop OutputCommitter of the mapred or mapreduce API, a
// PathOutputCommitterFactory, or a Spark FileCommitProtocol. It gets a Hadoop
// FileSystem whose every operation is performed on the Job.FS of the Go call
// under way, by the goroutine that made that call. One JVM serves any number
// of committers at once, over pipes.
//
// What the class throws is the call's error. A failure of the bridge is a
// panic instead, so that no verdict can rest on it.
package jvm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/commitcheck/commitcheck/committer"
)

// Config names a Java committer.
type Config struct {
	// Class is its full name.
	Class string
	// Classpath is as for java -cp, with entries such as dir/*. If empty, it is
	// the jars under $HADOOP_HOME and $SPARK_HOME.
	Classpath string
	// Conf holds Hadoop configuration keys. A prefix "spark.hadoop." is dropped.
	Conf map[string]string
}

// How long the JVM may keep silent: while starting, and later. The second is
// below the 10 s after which a search abandons a call without knowing why.
const (
	startTimeout = time.Minute
	callTimeout  = 9 * time.Second
)

var errClosed = errors.New("the JVM bridge is closed")

// Bridge is a running JVM with one class loaded. It is safe for concurrent use.
type Bridge struct {
	class   string
	timeout time.Duration
	// life ends, and with it the JVM, at the first failure, which is its cause.
	life context.Context
	fail context.CancelCauseFunc

	stdin   io.Writer
	inboxes sync.Map // session id to chan line
	lastID  atomic.Int64

	gone    chan struct{} // closed once the JVM and its files are
	goneErr error
}

// Start compiles the bridge unless the user's cache has it, starts a JVM, and
// checks that the class can be constructed. It needs a JDK, under $JAVA_HOME
// or else on the PATH. The JVM ends with Close, with ctx, or with this process.
func Start(ctx context.Context, config Config) (*Bridge, error) {
	if config.Class == "" {
		return nil, errors.New("no Java class is named; give a committer's full class name")
	}
	classpath, err := resolveClasspath(config)
	if err != nil {
		return nil, err
	}
	tools, err := findJDK()
	if err != nil {
		return nil, err
	}
	classes, err := tools.compiledBridge(ctx, classpath)
	if err != nil {
		return nil, explainClasspath(err, classpath)
	}
	b := &Bridge{class: config.Class, timeout: startTimeout, gone: make(chan struct{})}
	b.life, b.fail = context.WithCancelCause(ctx)
	if err := b.launch(tools, classes+string(os.PathListSeparator)+classpath); err != nil {
		b.fail(err)
		return nil, fmt.Errorf("cannot start %s: %w", tools.java, err)
	}
	if err := b.load(config.Conf); err != nil {
		return nil, errors.Join(explainClasspath(err, classpath), b.Close())
	}
	b.timeout = callTimeout
	return b, nil
}

// New returns a committer backed by a fresh Java object, which its first call
// constructs. The value is an io.Closer that frees the object and its thread.
// Its methods panic with the error of Err if the bridge fails.
func (b *Bridge) New() committer.Committer { return proxy{b.newSession()} }

// Err is nil while the bridge works. Otherwise it says why the JVM has ended:
// it died or hung, the class did what cannot be checked, ctx ended, or Close
// was called. Consult it after a search, before trusting the result.
func (b *Bridge) Err() error { return context.Cause(b.life) }

// Close ends the JVM and removes its temporary files. It may be called again.
func (b *Bridge) Close() error {
	b.fail(errClosed)
	<-b.gone
	return b.goneErr
}

func (b *Bridge) launch(tools jdk, classpath string) error {
	temp, err := os.MkdirTemp("", "commitcheck-jvm-")
	if err != nil {
		return err
	}
	args := []string{
		"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", // runs are short: favour a quick start
		"-XX:-UsePerfData", "-Djava.io.tmpdir=" + temp, "-XX:ErrorFile=" + temp + "/crash.log",
		"-XX:+IgnoreUnrecognizedVMOptions", // Java 8 has no --add-opens
	}
	for _, name := range []string{"java.lang", "java.net", "java.nio", "java.util", "sun.nio.ch"} {
		args = append(args, "--add-opens=java.base/"+name+"=ALL-UNNAMED") // Hive and Spark reach into these
	}
	cmd := command(b.life, tools.java, classpath, append(args, "commitcheck.Main")...)
	var log tail
	cmd.Stderr = &log
	stdin, inErr := cmd.StdinPipe()
	b.stdin = stdin
	stdout, sink := io.Pipe()
	cmd.Stdout = sink
	if err := errors.Join(inErr, cmd.Start()); err != nil {
		return errors.Join(err, os.RemoveAll(temp))
	}
	var reading sync.WaitGroup
	reading.Go(func() { readLines(stdout, &log, b.deliver) })
	go func() {
		_ = cmd.Wait()
		sink.Close()
		reading.Wait()
		b.fail(fmt.Errorf("the JVM running %s died (%v); check that the class does not call System.exit,"+
			" and that the machine has memory to spare%s", b.class, cmd.ProcessState, log.quoted()))
		b.goneErr = os.RemoveAll(temp)
		close(b.gone)
	}()
	return nil
}

// load has the JVM load the class, then tries its constructor on a sample job.
func (b *Bridge) load(conf map[string]string) error {
	fields := []any{b.class}
	for _, key := range slices.Sorted(maps.Keys(conf)) {
		fields = append(fields, key, conf[key])
	}
	s := b.newSession()
	defer s.Close()
	_, err := s.call(nil, "load", fields)
	if err == nil {
		_, err = b.traits(committer.Job{
			Dest: "/out", Mode: committer.New, Partitioned: true,
			ID: committer.JobID{Tracker: "1", Number: 1}, WriteID: "sample",
		})
	}
	if err != nil && b.Err() == nil {
		return fmt.Errorf("cannot construct %s: %w; mend the class, or its configuration", b.class, err)
	}
	return err
}

// deliver hands a line from the JVM to its session, if that is still there.
func (b *Bridge) deliver(l line) {
	if l.verb == "fatal" {
		b.fail(fmt.Errorf("cannot check %s: %s", b.class, l.string()))
	} else if inbox, ok := b.inboxes.Load(l.session); ok {
		select {
		case inbox.(chan line) <- l:
		case <-b.life.Done():
		}
	}
}

// send writes one line. If that fails the JVM is gone, which launch reports.
func (b *Bridge) send(session int64, verb string, fields ...any) {
	_, _ = b.stdin.Write(encodeLine(session, verb, fields)) // a file serializes whole writes
}

// hung ends the bridge over a silent session, with its stack if the JVM can still give that.
func (b *Bridge) hung(session int64, method string) {
	why := fmt.Sprintf("%s hung: no file system operation for %v; look for a long sleep, a network call,"+
		" or a lock that committers share", method, b.timeout)
	go b.send(session, "hung", why)
	select {
	case <-b.life.Done():
	case <-time.After(500 * time.Millisecond):
		b.fail(fmt.Errorf("cannot check %s: %s", b.class, why))
	}
}

// command prepares a JDK tool, which ctx kills.
func command(ctx context.Context, tool, classpath string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, tool, args...)
	// Under the C locale, Java cannot open a path that is not ASCII.
	cmd.Env = append(os.Environ(), "CLASSPATH="+classpath, "LC_ALL=C.UTF-8")
	cmd.WaitDelay = time.Second // a child of the JVM may hold its pipes
	return cmd
}
