package jvm

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

// startMiniHDFS starts a real HDFS on loopback, and returns a function that
// has it perform a line of testdata/MiniHdfs.java.
func startMiniHDFS(t *testing.T) func(words ...string) string {
	classpath := withJava(t, jars(t, "minicluster-3.4.2"), "testdata/MiniHdfs.java")
	tools, err := findJDK()
	testenv.Must(t, err)
	dir := t.TempDir()
	cmd := command(t.Context(), tools.java, classpath, "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData",
		"-Djava.io.tmpdir="+dir, "-Dhadoop.tmp.dir="+dir, "-Dhadoop.log.dir="+dir, "minihdfs.MiniHdfs", dir)
	var log tail
	cmd.Dir = dir
	cmd.Stderr = &log
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	testenv.Must(t, errors.Join(inErr, outErr, cmd.Start()))
	t.Cleanup(func() { _ = cmd.Wait() })
	answers := bufio.NewScanner(out)
	return func(words ...string) string {
		fmt.Fprintln(in, strings.Join(words, " "))
		if !answers.Scan() {
			panic("HDFS has stopped" + log.quoted())
		}
		return answers.Text()
	}
}

// modelHDFS answers the same lines from faultfs, through the code that serves the bridge.
type modelHDFS struct {
	store *faultfs.FS
	open  []io.WriteCloser
}

func (m *modelHDFS) answer(verb, p, argument string) string {
	var s session
	var results []any
	var err error
	switch verb {
	case "tree":
		var leaves []string
		files := m.store.Files()
		delete(files, "/")
		for _, name := range slices.Sorted(maps.Keys(files)) {
			leaves = append(leaves, fmt.Sprintf("%s=%d", name, len(files[name])))
		}
		return strings.Join(leaves, " ")
	case "finish":
		last := len(m.open) - 1
		results = []any{"ok"}
		err = hadoopfs.WriteAndClose(m.open[last], []byte(argument))
		m.open = m.open[:last]
	default:
		results, err = s.serve(hadoopfs.Wrap(m.store), line{verb: verb, fields: [][]byte{[]byte(p), []byte(argument)}})
	}
	switch {
	case err != nil:
		return failureKind(err)
	case verb == "create":
		m.open = append(m.open, s.files[0])
		return "ok"
	case verb == "read":
		return fmt.Sprintf("%s", results...)
	}
	return strings.TrimSpace(fmt.Sprintln(results...))
}

func TestHDFSStoreAgreesWithARealCluster(t *testing.T) {
	testenv.Integration(t)
	t.Parallel()
	cluster := startMiniHDFS(t)
	paths := rapid.SampledFrom([]string{"/a", "/b", "/a/a", "/a/b", "/b/a", "/c", "/a/b/a", "/b/a/c", "/"})
	flag := rapid.SampledFrom([]string{"false", "true"})
	rapid.Check(t, func(t *rapid.T) {
		cluster("reset", "/")
		model := modelHDFS{store: faultfs.New(faultfs.HDFS)}
		same := func(verb, p, argument string) string {
			want, got := cluster(verb, p, argument), model.answer(verb, p, argument)
			t.Logf("%s %s %s: %s", verb, p, argument, want)
			if kind, _, _ := strings.Cut(want, ":"); kind != got {
				t.Fatalf("%s %s %s: HDFS says %q, the store %q", verb, p, argument, want, got)
			}
			return got
		}
		finish := func() { same("finish", "/", rapid.StringMatching("[xyz]{1,3}").Draw(t, "content")) }
		for range rapid.IntRange(5, 20).Draw(t, "operations") {
			p := paths.Draw(t, "path")
			switch verb := rapid.SampledFrom([]string{"create", "rename", "mkdirs", "rename", "delete", "finish", "stat", "list", "read"}).Draw(t, "verb"); verb {
			case "create":
				if same(verb, p, flag.Draw(t, "overwrite")) == "ok" && rapid.Bool().Draw(t, "finish") {
					finish()
				}
			case "finish":
				if len(model.open) > 0 {
					finish()
				}
			case "rename":
				same(verb, p, paths.Draw(t, "target"))
			case "delete":
				same(verb, p, flag.Draw(t, "recursive"))
			default:
				same(verb, p, "")
			}
			same("tree", "/", "")
		}
	})
}
