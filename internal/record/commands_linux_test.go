package record

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
)

func TestReadIsRunOncePerDistinctState(t *testing.T) {
	enterIsolated(t)
	address, calls := listen(t, "tcp", "127.0.0.1:0")
	r := mustRun(t, "touch out/x; rm out/x; touch out/x; rm out/x; echo 1 >out/b; echo b >out/_n; mv out/_n out/a",
		Options{Network: true, Read: `"$SELF" play dial tcp ` + address + `; cd out; cat a "$(cat a)" 2>/dev/null || true`})
	// The finished state is read twice, to see that the reader is deterministic.
	if got := sketch(r.Ranges); got != "old*9 new" || r.Verdict != model.Holds || r.Distinct != 7 || calls() != r.Distinct+1 {
		t.Errorf("%s, %s, %d distinct, %d calls", got, r.Verdict, r.Distinct, calls())
	}
}

func TestCleanup(t *testing.T) {
	const job = "mkdir out/_t; echo 1 >out/_t/b; echo 2 >out/_t/c; mv out/_t/b out/b; mv out/_t/c out/c; rmdir out/_t"
	for cleanup, want := range map[string]string{
		"rm -r out/_t": "old*6 partial new*2",
		"true":         "old*2 litter*4 partial new*2",
		"rm -r out/*":  "partial*9",
	} {
		enterIsolated(t)
		if got := sketch(mustRun(t, job, Options{Cleanup: cleanup}).Cleanup.Ranges); got != want {
			t.Errorf("%s: %s; want %s", cleanup, got, want)
		}
	}
}

func TestRetry(t *testing.T) {
	for _, c := range []struct{ job, cleanup, want string }{
		{"echo 1 >out/_b; mv out/_b out/b", "", "holds once*4"},
		{"echo 1 >out/_b; mv out/_b out/b$$", "", "broken once*3 different"},
		{"mkdir out/_t; echo 1 >out/_t/b; mv out/_t out/p", "", "broken once failed*3 once"},
		{"mkdir out/_t; echo 1 >out/_t/b; mv -T out/_t out/p", "rm -r out/_t", "holds once*5"},
		{"date +%N >out/_b; mv out/_b out/b", "", "unknown"},
	} {
		enterIsolated(t)
		r := mustRun(t, c.job, Options{Retry: true, Cleanup: c.cleanup})
		got := string(r.Verdict)
		if r.Retry != nil {
			got += " " + sketch(r.Retry.Ranges)
		}
		if got != c.want {
			t.Errorf("%s: %s; want %s", c.job, got, c.want)
		}
	}
}

func TestRetryMustLeaveTheMarker(t *testing.T) {
	enterIsolated(t)
	r := mustRun(t, "[ ! -e out/b ] || exit 0; echo 1 >out/_b; mv out/_b out/b; touch out/_SUCCESS", Options{Retry: true, Reader: model.Marker})
	if got := sketch(r.Retry.Ranges); got != "once*3 different once" || r.verdicts() != "holds n/a n/a broken" {
		t.Errorf("%s; %s", got, r.verdicts())
	}
}

func TestRetrySparesWhatTheJobLeftBeside(t *testing.T) {
	enterIsolated(t)
	r := mustRun(t, "rm -rf prev; mkdir next; echo 1 >next/b; [ ! -d out ] || mv out prev; mv next out", Options{Retry: true})
	if backup, err := os.ReadFile("prev/a"); string(backup) != "old" || sketch(r.Retry.Ranges) != "once*3" {
		t.Errorf("the backup is %q, %v; retries: %s", backup, err, sketch(r.Retry.Ranges))
	}
}

func TestTemporaryFilesBesideTheDirectory(t *testing.T) {
	t.Setenv("TMPDIR", enterIsolated(t))
	r := mustRun(t, `ls -lR . >/dev/null; f=$(mktemp); echo 1 >"$f"; mv "$f" out/a`, Options{Read: "cat out/a", Retry: true})
	if left, _ := os.ReadDir("."); r.Verdict != model.Holds || len(left) != 1 {
		t.Errorf("%+v; left %v", r, left)
	}
}

func TestReaderSeesWhatTheJobLeftBesideAfterACleanup(t *testing.T) {
	enterIsolated(t)
	const job = "mkdir -m 710 catalog; mkfifo catalog/pipe; echo b >catalog/current; ln -sfn catalog link; echo 1 >note; echo 1 >out/_b; mv out/_b out/b"
	r := mustRun(t, job, Options{Read: `cat note; stat -c "%a %Y" catalog; cat "out/$(cat link/current)" || true`, Cleanup: "[ -e catalog ] || rm -f out/_b"})
	if got := sketch(r.Cleanup.Ranges); got != "old*3 new" {
		t.Error(got)
	}
}

func TestRetryFindsAnInputThatTheJobReplaced(t *testing.T) {
	enterIsolated(t)
	sh(t, "echo 1 >in")
	r := mustRun(t, "sed -i s/1/2/ in; cp in out/_b; mv out/_b out/b", Options{Retry: true})
	if r.Verdict != model.Holds || len(r.Notes) != 1 || !strings.Contains(r.Notes[0], "could also leave sed") {
		t.Errorf("%+v", r)
	}
}

func TestRetryThatCannotWorkSaysWhy(t *testing.T) {
	enterIsolated(t)
	sh(t, "echo 1 >in")
	r := mustRun(t, "mv in out/b", Options{Retry: true, Read: "cat out/b || true"})
	if r.verdicts() != "unknown n/a n/a unknown" || !strings.Contains(r.Limitations[0], `"mv: `) {
		t.Errorf("%+v", r)
	}
}

func TestCommandsOfOneTrialShareTheirFiles(t *testing.T) {
	enterIsolated(t)
	testenv.Must(t, os.Mkdir("far", 0o777))
	r := mustRun(t, "[ ! -e far/ran ] || [ -e far/cleaned ]; touch far/ran; echo 1 >far/b; "+`"$SELF" play rename far/b out/b`,
		Options{Cleanup: "touch far/cleaned", Retry: true})
	if r.Verdict != model.Holds || sketch(r.Retry.Ranges) != "once*2" {
		t.Errorf("%+v", r)
	}
}

func TestNoCommandRunsIfTheJobChangedNothing(t *testing.T) {
	enterIsolated(t)
	address, calls := listen(t, "tcp", "127.0.0.1:0")
	dial := `"$SELF" play dial tcp ` + address
	r, err := analysed(t.Context(), Options{Dir: "ouy", Command: shell("echo row >>out/a; " + dial), Read: dial, Cleanup: dial, Retry: true, Network: true})
	testenv.Must(t, err)
	if r.Verdict != model.Unknown || r.Retry != nil || calls() != 1 {
		t.Errorf("%d calls, %+v", calls(), r)
	}
}

func TestDirIsResolvedAsTheKernelDoes(t *testing.T) {
	home := enterIsolated(t)
	sh(t, "mkdir -p far/inner far/out; ln -s far/inner link")
	r, err := analysed(t.Context(), Options{Dir: "link/../out", Command: shell("echo 1 >link/../out/b"), Cleanup: "rm link/../out/b"})
	testenv.Must(t, err)
	if r.Dir != home+"/far/out" || sketch(r.Cleanup.Ranges) != "old*3" {
		t.Errorf("%+v", r)
	}
}

func TestCommandsNeedAWorkingDirectoryThatLeadsToTheDirectory(t *testing.T) {
	const refusal = "no longer leads to"
	formatOne, err := filepath.Abs(formatOne)
	testenv.Must(t, err)
	home := enterIsolated(t)
	sh(t, "mkdir -p two/out v1/out v2/out; ln -s v1 current")
	for name, dir := range map[string]string{"relative": "out", "absolute": home + "/out", "elsewhere": t.TempDir()} {
		_, err := analysed(t.Context(), Options{Dir: dir, Command: []string{"touch", dir + "/" + name}, Save: name})
		testenv.Must(t, err)
	}
	for _, c := range []struct {
		from, open, dir string
		refused         bool
	}{
		{".", "relative", "", false},
		{"two", "relative", "", true},
		{"two", "absolute", "", true},
		{"two", "elsewhere", "", false},
		{"two", "relative", "out", false},
		{"two", formatOne, "", true},
		{"two", formatOne, "out", false},
	} {
		t.Chdir(filepath.Join(home, c.from))
		if !filepath.IsAbs(c.open) {
			c.open = filepath.Join(home, c.open)
		}
		_, err := analysed(t.Context(), Options{Open: c.open, Dir: c.dir, Cleanup: "true"})
		if (err != nil) != c.refused || c.refused && !strings.Contains(err.Error(), refusal) {
			t.Errorf("%+v: %v", c, err)
		}
	}
	t.Chdir(home)
	_, err = analysed(t.Context(), Options{Dir: "current/out", Command: shell("touch current/out/b; ln -sfn v2 current"), Cleanup: "true"})
	if err == nil || !strings.Contains(err.Error(), refusal) {
		t.Errorf("after the job moved the link: %v", err)
	}
}
