package committer_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/realdisk"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

// wantRefusal checks that Begin and SetupJob refuse the job for that reason, and change nothing in dir.
func wantRefusal(t *testing.T, kind atomicKind, j committer.Job, dir, reason string) {
	t.Helper()
	before := tree(t, dir)
	options := kind.options(j.Mode)
	options.FS = j.FS
	_, beginErr := committer.Begin(j.Dest, j.WriteID, options)
	for _, err := range []error{beginErr, kind.new().SetupJob(j)} {
		if err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s, %s of %q: want an error with %q, got %v", kind.name, j.Mode, j.Dest, reason, err)
		}
	}
	equal(t, "the tree after "+j.Dest+" was refused", before, tree(t, dir))
}

func TestWhatIsNotADirectoryIsRefused(t *testing.T) {
	eachKindOnDisk(t, func(t *testing.T, kind atomicKind, dir string) {
		putFile(t, dir+"/file", "precious")
		putFile(t, dir+"/sub/file", "precious")
		testenv.Must(t, errors.Join(os.Symlink("file", dir+"/to-file"), os.Symlink("nowhere", dir+"/dangling")))
		t.Chdir(dir + "/sub")
		for _, name := range []string{"file", "to-file", "dangling"} {
			for _, suffix := range []string{"", "/", "/."} {
				wantRefusal(t, kind, diskJob(dir+"/"+name+suffix, committer.Overwrite, "w"), dir, "not a directory")
				wantRefusal(t, kind, diskJob(dir+"/"+name+suffix, committer.New, "w"), dir, "exists")
			}
		}
		for dest, reason := range map[string]string{
			"": "directory's name", ".": "directory's name", "./": "directory's name", "..": "directory's name", "../sub/..": "directory's name",
			"file/out": "not a directory", "file/../out": "not a directory", "missing/../out": "no such file", "../dangling/out": "exists",
		} {
			wantRefusal(t, kind, diskJob(dest, committer.Overwrite, "w"), dir, reason)
		}
	})
}

func TestLogRefusesALogThatItCouldNotExtend(t *testing.T) {
	for file, reason := range map[string]string{"_log": "not a directory", "_log/000000000/commit.json": "commit 0", "_log/2024/notes": "commit 0"} {
		dir := t.TempDir()
		putFile(t, dir+"/out/"+file, "precious")
		wantRefusal(t, logKind, diskJob(dir+"/out", committer.Append, "w"), dir, reason)
	}
}

func TestALinkToADirectoryStays(t *testing.T) {
	dir := t.TempDir()
	putFile(t, dir+"/target/old", "old")
	testenv.Must(t, os.Symlink("target", dir+"/link"))
	for _, dest := range []string{dir + "/link", dir + "/link/"} {
		wantRefusal(t, swapKind, diskJob(dest, committer.Overwrite, "w"), dir, "symbolic link")
	}
	mustPublish(t, dir+"/link", "w", logKind.options(committer.Overwrite), "new")
	equal(t, "the target", []string{"new"}, read(t, dir+"/target"))
}

func TestAnOverwriteDeletesLinksAndNotTheirTargets(t *testing.T) {
	eachKindOnDisk(t, func(t *testing.T, kind atomicKind, dir string) {
		putFile(t, dir+"/bystander/file", "precious")
		testenv.Must(t, errors.Join(os.Mkdir(dir+"/out", 0o777), os.Symlink("../bystander", dir+"/out/link")))
		mustPublish(t, dir+"/out", "w", kind.options(committer.Overwrite), "new")
		equal(t, "the bystander", []string{"precious"}, read(t, dir+"/bystander"))
	})
}

func TestADestinationMeansWhatItDoesToTheKernel(t *testing.T) {
	eachKindOnDisk(t, func(t *testing.T, kind atomicKind, dir string) {
		putFile(t, dir+"/out/file", "bystander")
		putFile(t, dir+"/real/sub/file", "bystander")
		testenv.Must(t, os.Symlink("real/sub", dir+"/link"))
		t.Chdir(dir + "/link") // which sets PWD to the link
		for i, dest := range []string{dir + "/link/../out", "../out", "../../link/../out//", dir + "/real/out/.", "../out/../out"} {
			j := diskJob(dest, committer.Overwrite, fmt.Sprint("job", i))
			testenv.Must(t, runJob(kind.new, j))
			equal(t, dest, whole(j, nil), read(t, dir+"/real/out"))
			mustPublish(t, dest, fmt.Sprint("write", i), kind.options(committer.Overwrite), dest)
			equal(t, dest, []string{dest}, read(t, dir+"/real/out"))
			equal(t, dest, []string{dest}, read(t, dest))
		}
		equal(t, "the bystander", []string{"bystander"}, read(t, dir+"/out"))
	})
}

func TestTheWorkingDirectoryIsNotDeleted(t *testing.T) {
	eachKindOnDisk(t, func(t *testing.T, kind atomicKind, dir string) {
		putFile(t, dir+"/out/p=0/old", "old")
		t.Chdir(dir + "/out/p=0")
		wantRefusal(t, kind, diskJob(dir+"/out", committer.Overwrite, "w"), dir, "working directory")
		t.Chdir(dir + "/out")
		if kind.name == "swap" {
			wantRefusal(t, kind, diskJob("../out", committer.Overwrite, "w"), dir, "working directory")
			return
		}
		mustPublish(t, "../out", "w", kind.options(committer.Overwrite), "new")
		equal(t, "view", []string{"new"}, read(t, "."))
	})
}

func TestAnUnderscorePartitionIsCheckedBeforeItIsDeleted(t *testing.T) {
	eachKindOnDisk(t, func(t *testing.T, kind atomicKind, dir string) {
		putFile(t, dir+"/out/_day=1/old", "old")
		t.Chdir(dir + "/out/_day=1")
		wantRefusal(t, kind, diskJob(dir+"/out", committer.Overwrite, "w"), dir, "working directory")
	})
}

func TestADestinationThatChangesDuringTheJobIsRefused(t *testing.T) {
	dir := t.TempDir()
	w := begin(t, dir+"/out", "w", swapKind.options(committer.Overwrite))
	putFile(t, dir+"/out", "precious")
	if err := w.Commit(); !errors.Is(err, syscall.ENOTDIR) {
		t.Errorf("Commit answered %v", err)
	}
	equal(t, "scratch", []string{}, scratchIn(t, dir))
}

// limitedDisk is a file system that lacks some renames.
type limitedDisk struct {
	realdisk.Disk
	exchangeErr, renameDirErr error
}

func (d limitedDisk) Exchange(a, b string) error {
	if d.exchangeErr != nil {
		return d.exchangeErr
	}
	return d.Disk.Exchange(a, b)
}

func (d limitedDisk) RenameNoReplace(from, to string) error {
	if info, err := os.Lstat(from); err == nil && info.IsDir() && d.renameDirErr != nil {
		return d.renameDirErr
	}
	return d.Disk.RenameNoReplace(from, to)
}

func TestAFileSystemWithoutTheRenamesIsRefusedBeforeAnyData(t *testing.T) {
	dir := t.TempDir()
	putFile(t, dir+"/out/old", "old")
	j := diskJob(dir+"/out", committer.Overwrite, "w")
	j.FS = limitedDisk{renameDirErr: syscall.EXDEV}
	wantRefusal(t, swapKind, j, dir, "no atomic rename")
	wantRefusal(t, logKind, j, dir, "no atomic rename")
	j.FS = limitedDisk{exchangeErr: errors.ErrUnsupported}
	wantRefusal(t, swapKind, j, dir, "cannot exchange")

	testenv.Must(t, runJob(committer.Log, j))
	j.Dest = dir + "/new"
	j.Mode = committer.New
	testenv.Must(t, runJob(committer.Swap, j))
}

func TestARefusedRunLeavesTheOtherRunsOfItsWriteAlone(t *testing.T) {
	eachKindOnDisk(t, func(t *testing.T, kind atomicKind, dir string) {
		c, j := kind.new(), diskJob(dir+"/out", committer.Overwrite, "w")
		testenv.Must(t, c.SetupJob(j))
		message, err := runTask(c, attempt(j, 0, 0))
		testenv.Must(t, err)
		refused := j
		refused.FS = limitedDisk{renameDirErr: syscall.EXDEV}
		wantRefusal(t, kind, refused, dir, "no atomic rename")
		testenv.Must(t, c.CommitJob(j, []committer.Message{message}))
	})
}

// refusingDisk answers each rename onto dest, and each exchange with it, with the next of errs.
type refusingDisk struct {
	realdisk.Disk
	dest string
	errs []error
}

func (d *refusingDisk) rename(from, to string, rename func(from, to string) error) error {
	if to != d.dest {
		return rename(from, to)
	}
	err := d.errs[0]
	d.errs = d.errs[1:]
	return err
}

func (d *refusingDisk) Exchange(a, b string) error { return d.rename(a, b, d.Disk.Exchange) }

func (d *refusingDisk) RenameNoReplace(from, to string) error {
	return d.rename(from, to, d.Disk.RenameNoReplace)
}

func TestARefusedCommitPointSaysWhyAndLeavesNoCopy(t *testing.T) {
	for _, mode := range []committer.Mode{committer.New, committer.Overwrite} {
		dir := t.TempDir()
		if mode == committer.Overwrite {
			mustPublish(t, dir+"/out", "old", committer.Options{}, "old")
		}
		before := tree(t, dir)
		disk := &refusingDisk{dest: dir + "/out", errs: []error{syscall.EXDEV}}
		_, err := publish(dir+"/out", "w", committer.Options{Mode: mode, FS: disk}, "new")
		if !errors.Is(err, syscall.EXDEV) || errors.Is(err, committer.ErrOutcomeUnknown) {
			t.Errorf("%s: Commit answered %v", mode, err)
		}
		equal(t, "the tree", before, tree(t, dir))
	}
}

// The rival that fenced it may yet commit a marker that lists it.
func TestAnOverwriteThatWasFencedCannotReportFailure(t *testing.T) {
	dest := t.TempDir() + "/out"
	putFile(t, dest+"/old", "old")
	disk := &refusingDisk{dest: dest, errs: []error{syscall.ENOENT, syscall.EXDEV}}
	if _, err := publish(dest, "w", committer.Options{Mode: committer.Overwrite, FS: disk}, "new"); !errors.Is(err, committer.ErrOutcomeUnknown) {
		t.Errorf("Commit answered %v", err)
	}
}

// failingDisk loses the scratch at the first move into a stage, and can open nothing after that.
type failingDisk struct {
	realdisk.Disk
	failed bool
}

func (d *failingDisk) RenameNoReplace(from, to string) error {
	if strings.Contains(to, "/stage/") {
		d.failed = true
		return syscall.ENOENT
	}
	return d.Disk.RenameNoReplace(from, to)
}

func (d *failingDisk) Open(p string) (afero.File, error) {
	if d.failed {
		return nil, syscall.EIO
	}
	return d.Disk.Open(p)
}

func TestARunThatCannotSeeWhoTookItsScratchClaimsNothing(t *testing.T) {
	eachKindOnDisk(t, func(t *testing.T, kind atomicKind, dir string) {
		options := kind.options(committer.New)
		options.FS = &failingDisk{}
		if already, err := publish(dir+"/out", "w", options, "new"); already || !errors.Is(err, committer.ErrOutcomeUnknown) {
			t.Errorf("already committed: %v, with %v", already, err)
		}
	})
}

func TestAnAttemptCannotCommitWhileItCreatesAFile(t *testing.T) {
	c, j := committer.Swap(), diskJob(t.TempDir()+"/out", committer.New, "w")
	task := attempt(j, 0, 0)
	testenv.Must(t, errors.Join(c.SetupJob(j), c.SetupTask(task)))
	creating := task
	creating.FS = pausingDisk{pause: func() {
		if message, err := c.CommitTask(task); err == nil {
			t.Errorf("CommitTask answered %s", message)
		}
	}}
	file, err := c.CreateFile(creating, committer.File{Name: "a"})
	testenv.Must(t, err)
	testenv.Must(t, file.Close())
}

// inChild reports whether this process is the child in which the test runs. If
// it is not, it starts that child, as the user uid of new user and mount namespaces.
func inChild(t *testing.T, uid int) bool {
	const variable = "COMMITCHECK_TEST_CHILD"
	if os.Getenv(variable) != "" {
		return true
	}
	child := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"=1")
	child.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: uid, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: uid, HostID: os.Getgid(), Size: 1}},
	}
	output, err := child.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		t.Fatalf("%v\n%s", err, output)
	}
	testenv.Need(t, err == nil, fmt.Sprint("user namespaces: ", err))
	return false
}

func bindMount(t *testing.T, source, target string) {
	t.Helper()
	testenv.Must(t, syscall.Mount(source, target, "", syscall.MS_BIND, ""))
	t.Cleanup(func() { testenv.Must(t, syscall.Unmount(target, 0)) })
}

func TestMountsAreNeverMovedOrEmptied(t *testing.T) {
	if !inChild(t, 0) {
		return
	}
	eachKindOnDisk(t, func(t *testing.T, kind atomicKind, dir string) {
		for _, p := range []string{"volume/file", "point/file", "deep/p=0/sub/file", "single/file", "late/sub/file"} {
			putFile(t, dir+"/"+p, p)
		}
		bindMount(t, dir+"/volume", dir+"/deep/p=0/sub")
		bindMount(t, dir+"/volume/file", dir+"/single/file")
		for _, dest := range []string{"/deep", "/single"} {
			wantRefusal(t, kind, diskJob(dir+dest, committer.Overwrite, "w"), dir, "mount point")
		}

		if kind.name == "log" { // which deletes nothing in an append, and nothing hidden
			mustPublish(t, dir+"/deep", "w", kind.options(committer.Append), "new")
			putFile(t, dir+"/spared/_cache/file", "")
			bindMount(t, dir+"/volume", dir+"/spared/_cache")
			mustPublish(t, dir+"/spared", "w", kind.options(committer.Overwrite), "new")
		}

		w := begin(t, dir+"/late", "w", kind.options(committer.Overwrite))
		bindMount(t, dir+"/volume", dir+"/late/sub")
		if err := w.Commit(); err == nil {
			t.Error("a mount that came during the job was not noticed")
		}
		equal(t, "the volume", []string{"volume/file"}, read(t, dir+"/volume"))

		bindMount(t, dir+"/volume", dir+"/point")
		if kind.name == "swap" {
			wantRefusal(t, kind, diskJob(dir+"/point", committer.Overwrite, "w"), dir, "mount point")
			return
		}
		mustPublish(t, dir+"/point", "w", kind.options(committer.Overwrite), "new")
		equal(t, "view", []string{"new"}, read(t, dir+"/point"))
	})
}

func TestSwapRefusesALowerLayerOfAnOverlayBeforeAnyData(t *testing.T) {
	if !inChild(t, 0) {
		return
	}
	dir := t.TempDir()
	testenv.Must(t, syscall.Mount("tmpfs", dir, "tmpfs", 0, "")) // dir may be on an overlay, which cannot be an upper layer
	t.Cleanup(func() { testenv.Must(t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
	for _, p := range []string{"lower/image/old", "lower/merged/old", "upper/merged/new", "upper/own/old", "work/.keep", "top/.keep"} {
		putFile(t, dir+"/"+p, "old")
	}
	top := dir + "/top"
	err := syscall.Mount("overlay", top, "overlay", 0, fmt.Sprintf("lowerdir=%[1]s/lower,upperdir=%[1]s/upper,workdir=%[1]s/work,userxattr", dir))
	testenv.Need(t, err == nil, fmt.Sprint("overlayfs: ", err))

	for _, dest := range []string{"/image", "/merged"} {
		wantRefusal(t, swapKind, diskJob(top+dest, committer.Overwrite, "w"), top, "lower layer")
	}
	for dest, kind := range map[string]atomicKind{"/own": swapKind, "/image/beneath": swapKind, "/merged": logKind} {
		for _, id := range []string{"first", "second"} {
			mustPublish(t, top+dest, id, kind.options(committer.Overwrite), id)
			equal(t, dest, []string{id}, read(t, top+dest))
		}
	}
}

func TestMissingPermissionsAreFoundBeforeAnyData(t *testing.T) {
	if !inChild(t, 1000) {
		return
	}
	for _, c := range []struct {
		kind atomicKind
		dir  string
	}{{swapKind, "."}, {swapKind, "out"}, {swapKind, "out/p=0"}, {logKind, "out"}, {logKind, "out/_log"}} {
		dir := t.TempDir()
		putFile(t, dir+"/out/p=0/old", "old")
		testenv.Must(t, errors.Join(os.MkdirAll(dir+"/"+c.dir, 0o777), os.Chmod(dir+"/"+c.dir, 0o555)))
		wantRefusal(t, c.kind, diskJob(dir+"/out", committer.Overwrite, "w"), dir, "permission denied")
		testenv.Must(t, os.Chmod(dir+"/"+c.dir, 0o755))
	}

	dir := t.TempDir()
	testenv.Must(t, os.Chmod(dir, 0o300)) // it could be written, but not synced
	if _, err := committer.Begin(dir+"/out", "w", committer.Options{}); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("a parent that cannot be read gave %v", err)
	}
	testenv.Must(t, os.Chmod(dir, 0o755))
}

// mkdirWatcher is the real disk, and notes the mode that each Mkdir asks for.
type mkdirWatcher struct {
	realdisk.Disk
	modes map[fs.FileMode]bool
}

func (d mkdirWatcher) Mkdir(dir string, mode fs.FileMode) error {
	d.modes[mode] = true
	return d.Disk.Mkdir(dir, mode)
}

func TestScratchIsNeverMoreOpenThanTheDestination(t *testing.T) {
	dest := t.TempDir() + "/out"
	testenv.Must(t, os.Mkdir(dest, 0o700))
	disk := mkdirWatcher{modes: map[fs.FileMode]bool{}}
	mustPublish(t, dest, "w", committer.Options{Mode: committer.Overwrite, FS: disk}, "new")
	equal(t, "the modes of new directories", map[fs.FileMode]bool{0o700: true}, disk.modes)
}
