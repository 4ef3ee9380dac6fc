package record

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
)

func shell(script string) []string { return []string{"sh", "-ec", script} }

// enter makes the working directory a new one, in which out/a holds "old", and
// checks at the end that we have left nothing among the temporary files.
func enter(t testing.TB) string {
	self, err := os.Executable()
	testenv.Must(t, err)
	home := filepath.Join(t.TempDir(), "a b'c 100% 数据")
	temp := t.TempDir()
	testenv.Must(t, os.MkdirAll(home+"/out", 0o777))
	testenv.Must(t, os.WriteFile(home+"/out/a", []byte("old"), 0o666))
	t.Chdir(home)
	t.Setenv("TMPDIR", temp)
	t.Setenv("SELF", self)
	t.Cleanup(func() {
		if left, _ := os.ReadDir(temp); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
	return home
}

// enterIsolated is enter for a test that runs commands on copies.
func enterIsolated(t *testing.T) string {
	home := enter(t)
	err := tryIsolation(t.Context(), home+"/out", false)
	testenv.Need(t, err == nil, fmt.Sprint("isolation: ", err))
	return home
}

// sh runs a script bare, and returns its output.
func sh(t testing.TB, script string) string {
	t.Helper()
	out, err := exec.Command("sh", "-ec", script).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func run(t *testing.T, script string, o Options) (*result, error) {
	o.Dir = "out"
	o.Command = shell(script)
	o.Stdout, o.Stderr = os.Stderr, os.Stderr
	return analysed(t.Context(), o)
}

func mustRun(t *testing.T, script string, o Options) *result {
	t.Helper()
	r, err := run(t, script, o)
	testenv.Must(t, err)
	return r
}

func TestViews(t *testing.T) {
	for _, c := range []struct {
		name, script, reader string
		want                 string
	}{
		{"in place", "echo 1 >out/b; echo 2 >out/c", "", "broken old partial*3 new"},
		{"rename", "echo 1 >out/_b; mv out/_b out/b", "", "holds old*3 new"},
		{"truncate", "echo new >out/a", "", "broken old partial new"},
		{"same bytes again", "printf old >out/_a; mv out/_a out/a; echo 1 >out/_b; mv out/_b out/b", "", "holds old*6 new"},
		{"same size, other bytes", "printf odd >out/_a; mv out/_a out/a; printf new >out/_a; mv out/_a out/a", "", "broken old*3 partial*3 new"},
		{"delete the directory", "rm -r out; mkdir out; echo 1 >out/_b; mv out/_b out/b", "", "broken old partial*5 new"},
		{"only delete", "rm out/a", "", "holds old new"},
		{"from outside", "echo 1 >b; mv b out/a", "", "holds old new"},
		{"two renames of the directory", "mkdir next; echo 1 >next/b; mv out prev; mv next out", "", "broken old partial new"},
		{"exchange", `mkdir next; echo 1 >next/b; "$SELF" play exchange; rm -r next`, "", "holds old new"},
		{"rename onto an empty directory", "mkdir out/p out/_p; echo 1 >out/_p/b; mv -T out/_p out/p", "", "holds old*5 new"},
		{"hard link", "echo 1 >out/_b; ln out/_b out/b; rm out/_b", "", "holds old*3 new*2"},
		{"write through another link", "ln out/a alias; echo 1 >>alias; echo 2 >>alias", "", "broken old partial new"},
		{"write after a rename", "exec 3>b; mv b out/b; echo 1 >&3", "", "broken old partial new"},
		{"write after a delete", "exec 3>out/_b; rm out/_b; echo 1 >&3; rm out/a", "", "holds old*3 new"},
		{"O_TMPFILE", `"$SELF" play tmpfile`, "", "holds old new"},
		{"copy_file_range", "cp out/a out/b", "", "broken old partial new"},
		{"from another directory", "mkdir -p far/p; echo 1 >far/p/b; echo 2 >far/p/c; mv far/p out/p", "", "holds old new"},
		{"to another directory", "mkdir far; mv out/a far/a; echo 1 >>far/a", "", "holds old new"},
		{"a pipe renamed over a file", "mkfifo out/pipe; mv out/pipe out/a", "", "holds old new"},
		{"through a link to the directory", "ln -s out link; echo 1 >link/_b; mv link/../out/_b link/b", "", "holds old*3 new"},
		{"through /dev/fd", "exec 3<out; echo 1 >/dev/fd/3/_b; mv /dev/fd/3/_b /proc/self/cwd/out/b", "", "holds old*3 new"},
		{"calls that fail", "mkdir out/a || rmdir out/a || mv out/x out/y || ln out/a out/a || rm out/a", "", "holds old new"},
		{"a long write", "dd if=/dev/zero of=out/b bs=2500K count=1 status=none", "", "broken old partial*3 new"},
		{"a punched hole", "fallocate -p -o 1 -l 1 out/a", "", "holds old new"},
		{"mmap, and then a rename", `"$SELF" play mmap-rename`, "", "unknown old*4 new"},
		{"mmap outside", `"$SELF" play mmap-outside`, "", "holds old new"},
		{"holes", "truncate -s 9 out/_b; printf x | dd of=out/_b bs=1 seek=20 conv=notrunc status=none; mv out/_b out/b", "", "holds old*4 new"},
		{"symbolic link and pipe", "mkfifo out/pipe; ln -s a out/b; mv out/pipe out/pipe2", "", "holds old new"},
		{"a process that outlives the job", "(sleep 0.1; rm out/a) &", "", "holds old new"},
		{"marker", "echo 1 >out/b; touch out/_SUCCESS", "marker", "holds old*3 new"},
		{"no marker", "echo 1 >out/b", "marker", "unknown old*3"},
		{"glob", "mkdir out/_t; echo 1 >out/_t/b; mv out/_t/b out/b", "glob", "broken old*2 partial*2 new"},
		{"a partition whose column starts with _", "mkdir out/_day=1; echo 1 >out/_day=1/b", "", "broken old*2 partial new"},
		{"glob and a hidden name", "echo 1 >out/.new.parquet; mv out/.new.parquet out/b.parquet", "glob", "broken old partial*2 new"},
		{"listing and a hidden name", "echo 1 >out/.new.parquet; mv out/.new.parquet out/b.parquet", "", "holds old*3 new"},
		{"glob and another suffix", "echo 1 >out/b.parquet.tmp; mv out/b.parquet.tmp out/b.parquet; touch out/_SUCCESS", "glob", "holds old*3 new*2"},
		{"nothing", "echo 1 >elsewhere", "", "unknown old"},
		{"mmap", `"$SELF" play mmap`, "", "unknown old new"},
		{"a link that leads out", "ln -s .. out/up", "", "unknown old new"},
	} {
		t.Run(c.name, func(t *testing.T) {
			enter(t)
			r := mustRun(t, c.script, Options{Reader: c.reader})
			if got := string(r.Verdict) + " " + sketch(r.Ranges); got != c.want {
				t.Errorf("got %s; want %s", got, c.want)
			}
		})
	}
}

func TestWindowNamesItsOperations(t *testing.T) {
	enter(t)
	r := mustRun(t, "echo 1 >out/_b; echo 2 >out/_c; mv out/_b out/b; mv out/_c out/c", Options{})
	if diff := cmp.Diff(Range{5, 5, "partial", "rename _b to b", "rename _c to c"}, r.Ranges[1]); diff != "" {
		t.Error(diff)
	}
}

func TestWorkingDirectoryInside(t *testing.T) {
	t.Chdir(enterIsolated(t) + "/out")
	r, err := analysed(t.Context(), Options{Dir: ".", Command: shell("echo 1 >b"), Cleanup: "rm b"})
	testenv.Must(t, err)
	if _, err := os.Stat("b"); err != nil || r.States != 3 || r.Cleanup.Outcomes[Restored] != 3 {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestMissingAncestors(t *testing.T) {
	enter(t)
	r, err := analysed(t.Context(), Options{Dir: "x/y", Command: shell("mkdir -p t/y; echo 1 >t/y/b; mv t x")})
	testenv.Must(t, err)
	if got := sketch(r.Ranges); got != "old new" {
		t.Error(got)
	}
}

func TestAncestorsMustBeDurableToo(t *testing.T) {
	const inPlace, movedIn = "mkdir -p x/y/t; sync x/y/t; mv x/y/t x/y/out", "mkdir -p t/y/out; mv t x"
	for _, c := range []struct {
		job, synced string
		durable     bool
	}{{inPlace, "x/y", false}, {inPlace, "x/y .", false}, {inPlace, "x/y x .", true}, {movedIn, ". x/y", false}, {movedIn, ". x x/y", true}} {
		enter(t)
		job := c.job + "; echo 1 >b; sync b; mv b x/y/out/b; sync x/y/out " + c.synced
		r, err := analysed(t.Context(), Options{Dir: "x/y/out", Command: shell(job), Power: true})
		testenv.Must(t, err)
		if *r.Power.Durable != c.durable {
			t.Errorf("%s: durable is %t", job, *r.Power.Durable)
		}
	}
}

func describeDisk(t *testing.T) string {
	return sh(t, `find . -printf '%p %y %m %u %g %n %l\n' | sort; find . -type f | sort | xargs -d '\n' cksum`)
}

func TestDirectoryEndsAsWithoutUs(t *testing.T) {
	const script = `umask 0; mkdir -p out/p; mkdir -m 2750 out/q; mkdir -m 1777 out/q/r; echo 1 >"out/p/$(printf 'b\377')"
		umask 077; echo 2 >>out/a; ln -f out/a out/c; ln -sf a out/d; echo 3 >beside; fallocate -l 5000 out/e; chmod 4711 out/e`
	enter(t)
	sh(t, script)
	bare := describeDisk(t)
	home := enterIsolated(t)
	mustRun(t, script, Options{Read: `cat "$COMMITCHECK_DIR/a"; rm -rf out`, Cleanup: `rm -rf "` + home + `/out"; touch new-sibling`})
	if diff := cmp.Diff(bare, describeDisk(t)); diff != "" {
		t.Error(diff)
	}
}

func TestGapIsAnError(t *testing.T) {
	enter(t)
	outsider := onWrite(func() { _ = os.WriteFile("out/a", []byte("new"), 0o666) })
	_, err := analysed(t.Context(), Options{Dir: "out", Command: shell("touch out/b; echo"), Stdout: outsider, Save: "saved"})
	if _, saved := os.Stat("saved"); err == nil || !strings.Contains(err.Error(), `"a" has other content`) || saved == nil {
		t.Errorf("%v; saving: %v", err, saved)
	}
}

func TestErrors(t *testing.T) {
	for want, c := range map[string]struct {
		script string
		Options
	}{
		"exited with status 3":    {"rm out/a; exit 3", Options{}},
		"out/saved is inside":     {"true", Options{Save: "out/saved"}},
		"fails on the job's":      {"rm out/a", Options{Read: "cat out/a"}},
		"two different things":    {"rm out/a", Options{Read: "date +%N"}},
		"--cleanup cannot be":     {"rm out/a", Options{Cleanup: "no-such-program"}},
		"raise --command-timeout": {"rm out/a", Options{Read: "sleep 60", Timeout: 50 * time.Millisecond}},
		"is for --read":           {"true", Options{Network: true}},
	} {
		t.Run(want, func(t *testing.T) {
			enterIsolated(t)
			if _, err := run(t, c.script, c.Options); err == nil || !strings.Contains(err.Error(), want) {
				t.Error(err)
			}
		})
	}
	enter(t)
	if _, err := analysed(t.Context(), Options{Dir: "out", Command: []string{"no-such-program"}}); err == nil || !strings.Contains(err.Error(), "not found") {
		t.Error(err)
	}
}

func TestPower(t *testing.T) {
	for script, want := range map[string]string{
		"echo 1 >out/_b; mv out/_b out/a":                                                                              "broken n/a broken n/a",
		"echo 1 >out/_b; sync out/_b; mv out/_b out/a":                                                                 "holds n/a broken n/a",
		"echo 1 >out/_b; sync out/_b; mv out/_b out/a; sync out":                                                       "holds n/a holds n/a",
		"echo 1 | dd of=out/_b oflag=sync status=none; mv out/_b out/a":                                                "holds n/a broken n/a",
		"echo 1 >out/_b; sync; mv out/_b out/a; sync":                                                                  "holds n/a holds n/a",
		"echo 1 >out/_b; sync -f out; mv out/_b out/a; sync -f .":                                                      "holds n/a holds n/a",
		"echo 1 >out/_b; sync -f /proc; mv out/_b out/a; sync -f /proc":                                                "broken n/a broken n/a",
		"echo 1 >out/_b; mv out/_b out/a; sync -f out":                                                                 "broken n/a holds n/a",
		"echo 1 >b; sync -f b; mv b out/a; sync out":                                                                   "holds n/a holds n/a",
		"echo 1 >b; sync -f b; echo 2 >>b; mv b out/a; sync out":                                                       "broken n/a broken n/a",
		"echo 1 | dd of=b oflag=dsync status=none; mv b out/a; sync out":                                               "holds n/a holds n/a",
		"echo 1 >out/_b; sync -f out; ln out/_b out/b; sync out":                                                       "holds n/a holds n/a",
		"mkdir out/_p; echo 1 >out/_p/b; echo 2 >out/_p/c; sync out/_p/?; mv out/_p p; mv p out/p; sync out":           "broken n/a broken n/a",
		`"$SELF" play mmap-outside; sync out`:                                                                          "holds n/a holds n/a",
		`"$SELF" play mmap-outside-late; sync out`:                                                                     "broken n/a broken n/a",
		"ln out/a out/b; mkdir out/_p; ln out/a out/_p/c; sync out/_p":                                                 "holds n/a broken n/a",
		"mkdir out/_p; echo 1 | tee b >c; sync out b c; mv b out/b; mv c out/_p/c":                                     "holds n/a broken n/a",
		"echo 1 >out/_b; echo 2 | dd of=out/_b oflag=dsync,append conv=notrunc status=none; mv out/_b out/a; sync out": "broken n/a broken n/a",
		`"$SELF" play mmap-pages 0 4096; sync out`:                                                                     "holds n/a holds n/a",
		`"$SELF" play mmap-pages 4096; sync out`:                                                                       "broken n/a broken n/a",
		"echo 1 >b; mv b out/a; sync out":                                                                              "broken n/a broken n/a",
		"echo 1 >b; sync b; mv b out/a; sync out":                                                                      "holds n/a holds n/a",
		"echo 1 >out/_b; ln out/_b out/b; sync out":                                                                    "broken n/a broken n/a",
		"echo 1 >out/_b; sync out/_b; ln out/_b out/b; sync out":                                                       "holds n/a holds n/a",
		`mkdir next; echo 1 >next/b; sync next/b; "$SELF" play exchange`:                                               "broken n/a broken n/a",
		`mkdir next; echo 1 >next/b; sync next/b next; "$SELF" play exchange; sync .`:                                  "holds n/a holds n/a",
	} {
		enter(t)
		r := mustRun(t, script, Options{Power: true})
		if got := r.verdicts(); got != want || strings.Contains(sketch(r.Ranges), string(model.Partial)) {
			t.Errorf("%s: %s, %s; want %s", script, got, sketch(r.Ranges), want)
		}
	}
}

func TestSaveAndOpen(t *testing.T) {
	enter(t)
	first := mustRun(t, `echo 1 >"out/$(printf 'b\377')"; ln -s a out/c; rm out/a`, Options{Save: "saved", Power: true})
	testenv.Must(t, os.RemoveAll("out"))
	again, err := analysed(t.Context(), Options{Open: "saved", Power: true})
	testenv.Must(t, err)
	first.Command, again.Command = nil, nil
	if first.verdicts() != again.verdicts() || first.report.Name != again.report.Name {
		t.Errorf("%+v, and then %+v", first.report, again.report)
	}
	if diff := cmp.Diff(first.Details, again.Details); diff != "" {
		t.Error(diff)
	}
}

func TestWhatWeSaveIsPrivate(t *testing.T) {
	enter(t)
	sh(t, "umask 0; touch saved")
	mustRun(t, "mkdir out/p; echo 1 >out/p/b", Options{Save: "saved", State: 3, To: "state"})
	if open := sh(t, "find saved state state/p/b -perm /077"); open != "" {
		t.Errorf("others can use:\n%s", open)
	}
}

func TestInterrupt(t *testing.T) {
	enter(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := analysed(ctx, Options{Dir: "out", Command: shell("echo 1 >out/b; echo; sleep 0.2; rm out/b"), Stdout: onWrite(cancel)})
	if _, left := os.Stat("out/b"); !errors.Is(err, context.Canceled) || left == nil {
		t.Errorf("%v; the job's own cleanup: %v", err, left)
	}
}

// onWrite is an output that calls itself when a job prints.
type onWrite func()

func (f onWrite) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}
