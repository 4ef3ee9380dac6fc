package committer_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

func TestARerunOfACommittedWriteChangesNothing(t *testing.T) {
	ids := []string{
		"a", "a\n", "a\nwrite b", "b", "a b", "a+b", "a%20b", "../a", "a@b", `"`, "\x00", "\xff", "\xfe", "é",
		strings.Repeat("長", 200), strings.Repeat("長", 201),
	}
	eachKindOnDisk(t, func(t *testing.T, kind atomicKind, dir string) {
		dest, options := dir+"/out", kind.options(committer.Overwrite)
		for _, id := range ids {
			equal(t, fmt.Sprintf("%q was already committed", id), false, mustPublish(t, dest, id, options, id))
		}
		putFile(t, dest+"/added/since", "added")
		before := tree(t, dir)
		for _, id := range ids {
			equal(t, fmt.Sprintf("%q was already committed", id), true, begin(t, dest, id, options).AlreadyCommitted())
			for _, mode := range []committer.Mode{committer.New, committer.Overwrite} {
				j := diskJob(dest, mode, "t")
				j.WriteID = id
				testenv.Must(t, kind.new().SetupJob(j))
				testenv.Must(t, kind.new().CommitJob(j, nil))
			}
		}
		equal(t, "the tree", before, tree(t, dir))
	})
}

func TestARerunChangesNothingWhereSwapAndLogTakeTurns(t *testing.T) {
	dir := linuxDir(t)
	dest := dir + "/out"
	writes := []struct {
		kind atomicKind
		mode committer.Mode
	}{
		{logKind, committer.New}, {swapKind, committer.Overwrite}, {logKind, committer.Append},
		{logKind, committer.Overwrite}, {swapKind, committer.Overwrite}, {swapKind, committer.Overwrite},
	}
	for last, w := range writes {
		equal(t, "a new write was already committed", false, mustPublish(t, dest, fmt.Sprint(last), w.kind.options(w.mode), "new"))
		before := tree(t, dir)
		for n, rerun := range writes[:last+1] {
			id := fmt.Sprint(n)
			equal(t, id+" was already committed", true, mustPublish(t, dest, id, rerun.kind.options(rerun.mode), "rerun"))
			testenv.Must(t, runJob(rerun.kind.new, diskJob(dest, rerun.mode, id)))
		}
		equal(t, fmt.Sprint("the tree after write ", last), before, tree(t, dir))
	}
}

func TestSwapRemembersTheLastThousandWrites(t *testing.T) {
	options := committer.Options{Mode: committer.Overwrite, FS: faultfs.New(faultfs.Local)}
	var entries []string
	for n := 999; n > 0; n-- {
		entries = append(entries, fmt.Sprintf(`{"id":"%d"}`, n))
	}
	marker := `{"committer":"swap","format":2,"writes":[` + entries[0] + `],"earlier":[` + strings.Join(entries[1:], ",") + `]}`
	testenv.Must(t, options.FS.Mkdir("/out", 0o777))
	testenv.Must(t, afero.WriteFile(options.FS, "/out/_SUCCESS", []byte(marker), 0o666))
	remembered := func(id string) bool { return begin(t, "/out", id, options).AlreadyCommitted() }

	mustPublish(t, "/out", "1000", options, "")
	equal(t, "the first of 1,000 writes is remembered", true, remembered("1"))
	mustPublish(t, "/out", "1001", options, "")
	equal(t, "the first two of 1,001 are remembered", []bool{false, true}, []bool{remembered("1"), remembered("2")})
}

func TestSwapReplacesAnothersMarkerButNotAHistoryThatItCannotRead(t *testing.T) {
	for marker, accepted := range map[string]bool{
		"":                                true,
		`{"committer":"magic","files":1}`: true,
		`{"committer":"swap","format":3}`: false,
		`{"committer":"swap","form`:       false,
	} {
		dir := linuxDir(t)
		putFile(t, dir+"/out/_SUCCESS", marker)
		if _, err := publish(dir+"/out", "w", swapKind.options(committer.Overwrite), "new"); (err == nil) != accepted {
			t.Errorf("the marker %q gave %v", marker, err)
		}
	}
}

// Commit 8588fdc wrote testdata/format1. Each destination has the write below, and a run of "died" that never committed.
func TestDestinationsOfFormat1StayInUse(t *testing.T) {
	const committed = "day 1\nwrite 100%"
	dir := linuxDir(t)
	testenv.Must(t, os.CopyFS(dir, os.DirFS("testdata/format1")))
	for _, c := range []struct {
		kind          atomicKind
		mode          committer.Mode
		before, after []string
	}{
		{swapKind, committer.Overwrite, []string{"first"}, []string{"third"}},
		{logKind, committer.Append, []string{"first", "second"}, []string{"first", "second", "third"}},
	} {
		dest, options := dir+"/"+c.kind.name, c.kind.options(c.mode)
		equal(t, "a rerun is known", true, mustPublish(t, dest, committed, options, "rerun"))
		equal(t, "view", c.before, read(t, dest))
		equal(t, "the dead run is taken for committed", false, mustPublish(t, dest, "died", options, "third"))
		equal(t, "a rerun is still known", true, mustPublish(t, dest, committed, options, "rerun"))
		equal(t, "view after the next write", c.after, read(t, dest))
	}
	for p := range tree(t, dir) {
		if strings.Contains(p, "@died") {
			t.Errorf("%s is left", p)
		}
	}
}
