package main

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"testing"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/properties"
)

// action is one thing that a publisher does beneath /out.
type action func(afero.Fs) error

func writeFile(name, content string) action {
	return func(fs afero.Fs) error { return afero.WriteFile(fs, "/out/"+name, []byte(content), 0o666) }
}

func syncPath(name string) action {
	return func(fs afero.Fs) error {
		f, err := fs.Open("/out/" + name)
		if err != nil {
			return err
		}
		return errors.Join(f.Sync(), f.Close())
	}
}

func rename(from, to string) action {
	return func(fs afero.Fs) error { return fs.Rename("/out/"+from, "/out/"+to) }
}

func mkdir(name string) action {
	return func(fs afero.Fs) error { return fs.Mkdir("/out/"+name, 0o777) }
}

func removeAll(name string) action {
	return func(fs afero.Fs) error { return fs.RemoveAll("/out/" + name) }
}

func inOrder(actions ...action) action {
	return func(fs afero.Fs) error {
		for _, do := range actions {
			if err := do(fs); err != nil {
				return err
			}
		}
		return nil
	}
}

// bothWays is the same code as a shell script, to run in out, and as a Go function.
type bothWays struct {
	script   string
	function action
}

var (
	fullySynced = bothWays{
		"printf new >.new.csv; sync .new.csv; mv .new.csv a.csv; sync .",
		inOrder(writeFile(".new.csv", "new"), syncPath(".new.csv"), rename(".new.csv", "a.csv"), syncPath(".")),
	}
	staged = bothWays{
		"mkdir _t; printf 1 >_t/b.csv; printf 2 >_t/c.csv; sync _t/b.csv _t/c.csv _t; ",
		inOrder(mkdir("_t"), writeFile("_t/b.csv", "1"), writeFile("_t/c.csv", "2"), syncPath("_t/b.csv"), syncPath("_t/c.csv"), syncPath("_t")),
	}
	movedAtOnce   = bothWays{staged.script + "mv _t p; sync .", inOrder(staged.function, rename("_t", "p"), syncPath("."))}
	movedOneByOne = bothWays{
		staged.script + "mv _t/b.csv b.csv; mv _t/c.csv c.csv; sync .",
		inOrder(staged.function, rename("_t/b.csv", "b.csv"), rename("_t/c.csv", "c.csv"), syncPath(".")),
	}
	deleteScratch = bothWays{"rm -rf _t", removeAll("_t")}
)

// Each publisher starts with the file a.csv. The verdicts are those of
// all-or-nothing, cleanable and durable, without losses of power and with them.
var publishers = []struct {
	name         string
	job, cleanup bothWays
	reader       string
	kill, power  string
}{
	{
		name: "in place",
		job:  bothWays{"printf new >a.csv", writeFile("a.csv", "new")},
		kill: "broken n/a n/a", power: "broken n/a broken",
	}, {
		name: "in place, and synced",
		job:  bothWays{"printf new >a.csv; sync a.csv", inOrder(writeFile("a.csv", "new"), syncPath("a.csv"))},
		kill: "broken n/a n/a", power: "broken n/a holds",
	}, {
		name: "renamed without a sync",
		job:  bothWays{"printf new >_a; mv _a a.csv", inOrder(writeFile("_a", "new"), rename("_a", "a.csv"))},
		kill: "holds n/a n/a", power: "broken n/a broken",
	}, {
		name: "the file is synced, and not its directory",
		job:  bothWays{"printf new >_a; sync _a; mv _a a.csv", inOrder(writeFile("_a", "new"), syncPath("_a"), rename("_a", "a.csv"))},
		kill: "holds n/a n/a", power: "holds n/a broken",
	}, {
		name: "the directory is synced, and not the file",
		job:  bothWays{"printf new >_a; mv _a a.csv; sync .", inOrder(writeFile("_a", "new"), rename("_a", "a.csv"), syncPath("."))},
		kill: "holds n/a n/a", power: "broken n/a broken",
	}, {
		name: "fully synced", job: fullySynced,
		kill: "holds n/a n/a", power: "holds n/a holds",
	}, {
		name: "a hidden name under glob", job: fullySynced, reader: model.Glob,
		kill: "broken n/a n/a", power: "broken n/a holds",
	}, {
		name: "another suffix under glob", reader: model.Glob,
		job: bothWays{
			"printf new >a.tmp; sync a.tmp; mv a.tmp a.csv; sync .",
			inOrder(writeFile("a.tmp", "new"), syncPath("a.tmp"), rename("a.tmp", "a.csv"), syncPath(".")),
		},
		kill: "holds n/a n/a", power: "holds n/a holds",
	}, {
		name: "a partition whose column starts with _",
		job:  bothWays{"mkdir _day=1; printf 1 >_day=1/b.csv", inOrder(mkdir("_day=1"), writeFile("_day=1/b.csv", "1"))},
		kill: "broken n/a n/a", power: "broken n/a broken",
	}, {
		name: "only a delete",
		job:  bothWays{"rm a.csv", removeAll("a.csv")},
		kill: "holds n/a n/a", power: "holds n/a broken",
	}, {
		name: "files moved one by one", job: movedOneByOne,
		kill: "broken n/a n/a", power: "broken n/a holds",
	}, {
		name: "a marker after the files", reader: model.Marker,
		job:  bothWays{movedOneByOne.script + "; : >_SUCCESS; sync .", inOrder(movedOneByOne.function, writeFile("_SUCCESS", ""), syncPath("."))},
		kill: "holds n/a n/a", power: "holds n/a holds",
	}, {
		name: "a marker before the files", reader: model.Marker,
		job:  bothWays{": >_SUCCESS; " + movedOneByOne.script, inOrder(writeFile("_SUCCESS", ""), movedOneByOne.function)},
		kill: "broken n/a n/a", power: "broken n/a holds",
	}, {
		name: "a marker before the sync", reader: model.Marker,
		job: bothWays{
			"printf 1 >b.csv; : >_SUCCESS; sync b.csv .",
			inOrder(writeFile("b.csv", "1"), writeFile("_SUCCESS", ""), syncPath("b.csv"), syncPath(".")),
		},
		kill: "holds n/a n/a", power: "broken n/a holds",
	}, {
		name: "a cleanup that restores", job: movedAtOnce, cleanup: deleteScratch,
		kill: "holds holds n/a", power: "holds holds holds",
	}, {
		name: "a cleanup that leaves scratch", job: movedAtOnce, cleanup: bothWays{"rm -f _t/b.csv", removeAll("_t/b.csv")},
		kill: "holds broken n/a", power: "holds broken holds",
	}, {
		name: "a cleanup that cannot undo a move", job: movedOneByOne, cleanup: deleteScratch,
		kill: "broken broken n/a", power: "broken broken holds",
	},
}

func TestAFunctionAndARecordedProgramGetTheSameVerdicts(t *testing.T) {
	for _, p := range publishers {
		for faults, want := range map[string]string{"kill": p.kill, "kill,power": p.power} {
			reader := cmp.Or(p.reader, model.Listing)
			t.Run(p.name+"/"+faults+"/function", func(t *testing.T) {
				found, err := properties.ExploreWriters(t.Context(), properties.Crash{
					Files: map[string]string{"/out/a.csv": "old"}, Output: "/out", Reader: reader, Faults: faults, Recover: p.cleanup.function,
				}, p.job.function)
				testenv.Must(t, err)
				var report bytes.Buffer
				testenv.Must(t, found.Report.WriteJSON(&report))
				wantSharedVerdicts(t, report.Bytes(), want)
			})
			t.Run(p.name+"/"+faults+"/program", func(t *testing.T) {
				wantSharedVerdicts(t, recordAsJSON(t, p.job.script, p.cleanup.script, "--reader", reader, "--faults", faults), want)
			})
		}
	}
}

func wantSharedVerdicts(t *testing.T, report []byte, want string) {
	t.Helper()
	verdicts := map[string]string{}
	for _, result := range decode[struct {
		Results []struct{ Guarantee, Verdict string }
	}](t, report).Results {
		verdicts[result.Guarantee] = result.Verdict
	}
	if got := verdicts["all-or-nothing"] + " " + verdicts["cleanable"] + " " + verdicts["durable"]; got != want {
		t.Errorf("got %s; want %s\n%s", got, want, report)
	}
}

func recordAsJSON(t *testing.T, job, cleanup string, flags ...string) []byte {
	t.Chdir(t.TempDir())
	testenv.Must(t, os.Mkdir("out", 0o777))
	testenv.Must(t, os.WriteFile("out/a.csv", []byte("old"), 0o666))
	args := append([]string{"record", "--dir", "out", "--json"}, flags...)
	if cleanup != "" {
		needIsolation(t)
		args = append(args, "--cleanup", "cd out && "+cleanup)
	}
	var stdout, stderr bytes.Buffer
	execute(t.Context(), append(args, "--", "sh", "-ec", "cd out; "+job), &stdout, &stderr)
	t.Log(&stderr)
	return stdout.Bytes()
}
