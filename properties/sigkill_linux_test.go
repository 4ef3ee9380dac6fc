package properties_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/realdisk"
)

var jobsOnDisk = []directJob{
	{"swap", committer.Swap, committer.New}, {"swap", committer.Swap, committer.Overwrite},
	{"log", committer.Log, committer.Append}, {"log", committer.Log, committer.Overwrite},
	{"v1", committer.V1, committer.Append}, {"v2", committer.V2, committer.New},
}

// killOrder tells a child process which of jobsOnDisk to run, and when to die.
const killOrder = "COMMITCHECK_TEST_KILL"

func TestSIGKILLOnARealDiskLeavesWhatLocalPredicts(t *testing.T) {
	if order := os.Getenv(killOrder); order != "" {
		var job, changes int
		if _, err := fmt.Sscan(order, &job, &changes); err != nil {
			t.Fatal(err)
		}
		if err := jobsOnDisk[job].run(doomedDisk{changesLeft: &changes}, "out"); err != nil {
			t.Fatal(err)
		}
		syscall.Exit(0) // os.Exit(0) is not allowed in a test, and -race would sleep
	}
	for i, d := range jobsOnDisk {
		t.Run(d.String(), func(t *testing.T) {
			var predicted, found []map[string]string
			for _, crashed := range d.crashes(t, faultfs.Local) {
				predicted = append(predicted, crashed.Files())
			}
			for changes, killed := 0, true; killed; changes++ {
				dir := t.TempDir()
				d.lay(t, afero.NewOsFs(), dir+"/out")
				killed = runChild(t, dir, fmt.Sprint(i, changes))
				found = append(found, leavesOnDisk(t, dir))
			}
			// A step that only looks, or that fails, repeats the tree before it.
			predicted, found = slices.CompactFunc(predicted, maps.Equal), slices.CompactFunc(found, maps.Equal)
			if diff := cmp.Diff(predicted, found); diff != "" {
				t.Errorf("the trees, kill by kill (-local +disk):\n%s", diff)
			}
			t.Logf("%d distinct trees", len(found))
		})
	}
}

func runChild(t *testing.T, dir, order string) (killed bool) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	child := exec.CommandContext(t.Context(), self, "-test.run=^TestSIGKILL")
	child.Dir, child.Env = dir, append(os.Environ(), killOrder+"="+order)
	output, err := child.CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL {
		return true
	} else if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return false
}

// leavesOnDisk is faultfs's Files for a real directory.
func leavesOnDisk(t *testing.T, dir string) map[string]string {
	leaves, tree := map[string]string{}, os.DirFS(dir)
	err := fs.WalkDir(tree, ".", func(p string, e fs.DirEntry, err error) error {
		if err != nil || p == "." {
			return err
		}
		if e.Name() == "probe" { // of the file system's renames, which local need not try
			return fs.SkipDir
		}
		delete(leaves, path.Dir("/"+p)+"/")
		if e.IsDir() {
			leaves["/"+p+"/"] = ""
			return nil
		}
		data, err := fs.ReadFile(tree, p)
		leaves["/"+p] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return leaves
}

// doomedDisk kills its process before a chosen call, among those that can change
// the tree. It spells out RemoveAll, to die inside that too.
type doomedDisk struct {
	realdisk.Disk
	changesLeft *int
}

func (d doomedDisk) beforeChange() {
	if *d.changesLeft--; *d.changesLeft < 0 {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
}

func (d doomedDisk) MkdirAll(dir string, perm fs.FileMode) error {
	d.beforeChange()
	return d.Disk.MkdirAll(dir, perm)
}

// Nonce gives the names that local has.
func (doomedDisk) Nonce() string { return "" }

// Mkdir counts a run's directory and the scratch around it as one change, as local does.
func (d doomedDisk) Mkdir(dir string, perm fs.FileMode) error {
	if strings.Contains(path.Base(dir), "@") {
		d.beforeChange()
	}
	return d.Disk.Mkdir(dir, perm)
}

func (d doomedDisk) MkdirsBeneath(dir, rel string) error {
	d.beforeChange()
	return d.Disk.MkdirsBeneath(dir, rel)
}

func (d doomedDisk) RemoveAll(p string) error {
	entries, _ := os.ReadDir(p) // none in a file
	for _, e := range entries {
		if err := d.RemoveAll(p + "/" + e.Name()); err != nil {
			return err
		}
	}
	return d.Remove(p)
}

func (d doomedDisk) Remove(p string) error {
	d.beforeChange()
	return d.Disk.Remove(p)
}

func (d doomedDisk) Rename(src, dst string) error {
	d.beforeChange()
	return d.Disk.Rename(src, dst)
}

func (d doomedDisk) RenameNoReplace(src, dst string) error {
	d.beforeChange()
	return d.Disk.RenameNoReplace(src, dst)
}

func (d doomedDisk) Exchange(a, b string) error {
	d.beforeChange()
	return d.Disk.Exchange(a, b)
}

func (d doomedDisk) OpenFile(p string, flag int, perm fs.FileMode) (afero.File, error) {
	d.beforeChange()
	file, err := d.Disk.OpenFile(p, flag, perm)
	if err != nil {
		return nil, err
	}
	return doomedFile{file, d}, nil
}

type doomedFile struct {
	afero.File
	disk doomedDisk
}

// Write takes two system calls, as a write that a crash can cut short does on local.
func (f doomedFile) Write(p []byte) (written int, err error) {
	for _, half := range [][]byte{p[:len(p)/2], p[len(p)/2:]} {
		f.disk.beforeChange()
		n, err := f.File.Write(half)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}
