package committer

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/internal/realdisk"
)

// staging is the scratch of a write that is published by renaming one
// directory, the stage:
//
//	root/RUN/ATTEMPT.N   the attempts' files
//	root/RUN/stage/      what job commit assembles from them
//
// On a real disk, even runs that were given one job id never share a name. Each
// file's ends in a nonce, and each job commit has its stage in root/RUN~NONCE.
type staging struct {
	store atomicStore
	root  string // shared by every run of the write
	run   string
	// like is the directory whose access rights the scratch gets, if any.
	like string
	// exchanges says that the stage replaces like.
	exchanges bool
	// reserved is a name at the top of the output that no task may use.
	reserved string
}

const (
	// Nothing is ever published from another name than stageName. The kernel
	// looks up a rename's parent directories before it takes its locks, so only a
	// rename of the stage itself stops one that is under way.
	stageName     = "stage"
	fencedName    = "fenced"
	abortedSuffix = ".aborted"

	maxNameLength = 255
)

// newStaging returns the scratch whose root is in dir, and is named by prefix and the write's id.
func newStaging(j Job, dir, prefix string) staging {
	name := prefix + escape(j.WriteID)
	if len(name) > maxNameLength {
		name = fmt.Sprintf("%s%.16x", prefix, sha256.Sum256([]byte(j.WriteID)))
	}
	root := path.Join(dir, name)
	return staging{store: j.atomicStore(), root: root, run: root + "/" + runName(j)}
}

// setup creates the run's directory, unless it exists, and refuses a file
// system that could not publish it.
func (s staging) setup() error {
	if !s.store.onDisk() {
		return s.store.MkdirsOrFail(s.run)
	}
	return s.open(true)
}

var errClaimed = errors.New("another run has this job id")

// open creates the run's directory, and probes the file system. Unless the
// directory may be shared, it fails with errClaimed if that exists.
func (s staging) open(mayShare bool) error {
	err := s.claim()
	if errors.Is(err, errClaimed) {
		if !mayShare {
			return err
		}
		err = nil
	}
	if !s.store.onDisk() {
		return err
	}
	if err == nil {
		err = realdisk.ProbeRenames(s.store.disk, s.run, s.exchanges)
	}
	if err != nil {
		// Neither goes if another run has anything in it.
		_, _ = s.store.Delete(s.run, false)
		_, _ = s.store.Delete(s.root, false)
	}
	return err
}

func (s staging) claim() error {
	if err := s.store.MkdirsOrFail(path.Dir(s.root)); err != nil {
		return err
	}
	const tries = 5 // another run that ends deletes an empty root
	var err error
	for range tries {
		err = s.store.mkdirLike(s.root, s.like)
		if errors.Is(err, fs.ErrExist) {
			err = s.store.copyAccess(s.root, s.like)
		}
		if err == nil {
			err = s.store.mkdirLike(s.run, s.like)
		}
		if errors.Is(err, fs.ErrExist) {
			return errClaimed
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return err
}

// create adds a file, which will be published as final, to an attempt's files.
func (s staging) create(files *sealedFiles, attempt, final string) (io.WriteCloser, error) {
	if err := s.checkName(final); err != nil {
		return nil, err
	}
	stored := attempt + "." + strconv.Itoa(files.nextNumber()) + s.store.nonce()
	return files.create(s.store.FS, s.run, writtenFile{stored, final})
}

// stageContent is what a job commit publishes.
type stageContent struct {
	// files go beneath the directory dataDir.
	files   []writtenFile
	dataDir string
	// record is the content of one more file, recordName.
	recordName string
	record     []byte
}

// assemble builds a durable directory of that name, and returns its path.
//
// The moves come last and create no directory, so if the scratch is deleted
// meanwhile they fail, and nothing incomplete is left to publish.
func (s staging) assemble(name string, content stageContent) (string, error) {
	parent := s.run + s.store.nonce()
	if parent != s.run {
		if err := s.store.mkdirLike(parent, s.like); err != nil {
			return "", err
		}
	}
	stage := parent + "/" + name
	dirs, leaves := content.directories()
	for _, dir := range leaves {
		if err := s.store.mkdirsBeneath(parent, path.Join(name, dir)); err != nil {
			return "", err
		}
	}
	if err := s.store.copyAccess(stage, s.like); err != nil {
		return "", err
	}
	w, err := s.store.CreateDurable(stage + "/" + content.recordName)
	if err != nil {
		return "", err
	}
	if err := hadoopfs.WriteAndClose(w, content.record); err != nil {
		return "", err
	}
	for _, f := range content.files {
		if err := s.store.RenameNoReplace(s.run+"/"+f.Stored, path.Join(stage, content.dataDir, f.Final)); err != nil {
			return "", err
		}
	}
	for _, dir := range dirs {
		if err := s.store.SyncDir(path.Join(stage, dir)); err != nil {
			return "", err
		}
	}
	return stage, nil
}

// directories returns, sorted, all the stage's directories and those with none beneath them.
func (c stageContent) directories() (all, leaves []string) {
	all = []string{"."}
	seen := map[string]bool{".": true}
	isParent := map[string]bool{}
	for _, f := range c.files {
		for dir := path.Dir(path.Join(c.dataDir, f.Final)); !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			isParent[path.Dir(dir)] = true
			all = append(all, dir)
		}
	}
	slices.Sort(all)
	return all, slices.DeleteFunc(slices.Clone(all), func(dir string) bool { return isParent[dir] })
}

// abort deletes the run's scratch. It leaves other runs', which may be alive.
func (s staging) abort() error {
	names, err := s.finishAborts()
	if err != nil {
		return err
	}
	for _, name := range names {
		dir := s.root + "/" + name
		var err error
		if dir == s.run {
			err = s.fenceAndDelete(dir)
		} else if strings.HasPrefix(dir, s.run+realdisk.NonceMark) {
			err = s.abortCommit(dir)
		}
		if err != nil {
			return err
		}
	}
	_, _ = s.store.Delete(s.root, false) // it stays if another run has anything in it
	return nil
}

// abortCommit deletes a job commit's directory. A live run with the same job id
// may be building a stage there, and the rename keeps it from publishing what
// the delete has begun on.
func (s staging) abortCommit(dir string) error {
	err := s.store.RenameNoReplace(dir, dir+abortedSuffix)
	if hadoopfs.Absent(err) {
		return nil
	}
	if err != nil {
		return err
	}
	return s.fenceAndDelete(dir + abortedSuffix)
}

// abortRivalCommits aborts the job commits on a real disk, unless there are only
// the caller's own. If the destination is taken away, nothing else stops one
// from publishing a stage that a delete of the root has begun on.
func (s staging) abortRivalCommits(own int) {
	if !s.store.onDisk() {
		return
	}
	entries, _ := s.store.ListIfExists(s.root) // what cannot be listed cannot be deleted
	commits := slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return !strings.Contains(e.Name(), realdisk.NonceMark) || strings.HasSuffix(e.Name(), abortedSuffix)
	})
	if len(commits) == own {
		return
	}
	for _, commit := range commits {
		_ = s.abortCommit(s.root + "/" + commit.Name())
	}
}

// finishAborts deletes what interrupted aborts have left, and returns the root's other entries.
func (s staging) finishAborts() (others []string, err error) {
	entries, err := s.store.ListIfExists(s.root)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if !strings.HasSuffix(e.Name(), abortedSuffix) {
			others = append(others, e.Name())
		} else if err := s.fenceAndDelete(s.root + "/" + e.Name()); err != nil {
			return nil, err
		}
	}
	return others, nil
}

func (s staging) fenceAndDelete(dir string) error {
	err := s.store.RenameNoReplace(dir+"/"+stageName, dir+"/"+fencedName)
	if err != nil && !hadoopfs.Absent(err) {
		return err
	}
	// The run may have exchanged the old data into its scratch, and died before
	// that was durable.
	if err := s.store.SyncDir(path.Dir(s.root)); err != nil {
		return err
	}
	return s.store.removeAll(dir)
}
