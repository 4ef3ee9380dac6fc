package jvm

import (
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed java
var sources embed.FS

// jdk holds the paths of the two tools that the bridge needs.
type jdk struct{ java, javac string }

func findJDK() (jdk, error) {
	dir := ""
	where := "on the PATH"
	if home := os.Getenv("JAVA_HOME"); home != "" {
		dir = filepath.Join(home, "bin")
		where = "under JAVA_HOME (" + home + ")"
	}
	java, err := exec.LookPath(filepath.Join(dir, "java"))
	if err != nil {
		return jdk{}, fmt.Errorf("no java %s; install a JDK, and set JAVA_HOME to it", where)
	}
	javac, err := exec.LookPath(filepath.Join(dir, "javac"))
	if err != nil {
		return jdk{}, fmt.Errorf("no javac %s; install a full JDK, not just a runtime, and set JAVA_HOME to it", where)
	}
	return jdk{java, javac}, nil
}

// compiledBridge returns the directory of the bridge's classes in the user's
// cache. They are compiled once for each version of the sources and each JDK.
func (tools jdk) compiledBridge(ctx context.Context, classpath string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no cache directory for the JVM bridge: %w", err)
	}
	dir := filepath.Join(cache, "commitcheck", "bridge", tools.fingerprint())
	if _, err := os.Stat(dir); err == nil {
		return filepath.Join(dir, "java"), nil
	}
	work, err := unpackSources(filepath.Dir(dir))
	defer os.RemoveAll(work)
	if err != nil {
		return "", fmt.Errorf("cannot write the JVM bridge to the user's cache; make it writable: %w", err)
	}
	if err := tools.compile(ctx, filepath.Join(work, "java"), classpath); err != nil {
		return "", err
	}
	if err := os.Rename(work, dir); err != nil {
		if _, absent := os.Stat(dir); absent != nil { // else another process got there first
			return "", err
		}
	}
	return filepath.Join(dir, "java"), nil
}

func (tools jdk) fingerprint() string {
	hash := sha256.New()
	if info, err := os.Stat(tools.javac); err == nil {
		fmt.Fprintln(hash, tools.javac, info.Size(), info.ModTime().UnixNano())
	}
	target, _ := filepath.EvalSymlinks(tools.javac) // which JDK a link on the PATH stands for
	fmt.Fprintln(hash, target)
	names, _ := fs.Glob(sources, "java/*")
	for _, name := range names {
		text, _ := sources.ReadFile(name)
		fmt.Fprintf(hash, "%s %d %s", name, len(text), text)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

func unpackSources(parent string) (string, error) {
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return "", err
	}
	work, err := os.MkdirTemp(parent, ".compiling-")
	if err != nil {
		return "", err
	}
	return work, os.CopyFS(work, sources)
}

// compile compiles the bridge's sources in dir, in place.
func (tools jdk) compile(ctx context.Context, dir, classpath string) error {
	args := []string{"-J-XX:-UsePerfData", "-J-XX:TieredStopAtLevel=1",
		"-proc:none", "-nowarn", "-Xmaxerrs", "1", "-sourcepath", dir, "-d", dir}
	names, _ := fs.Glob(sources, "java/*.java")
	for _, name := range names {
		args = append(args, filepath.Join(dir, filepath.Base(name)))
	}
	out, err := command(ctx, tools.javac, classpath, args...).CombinedOutput()
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.As(err, &exit):
		said := strings.ReplaceAll(strings.TrimSpace(string(out)), dir+string(filepath.Separator), "")
		return fmt.Errorf("cannot compile the JVM bridge; the class path must hold Hadoop 3.3 or later,"+
			" with its MapReduce client. javac said:\n%s", said)
	}
	return err
}
