package committer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/commitcheck/commitcheck/committer/hadoopfs"
)

// ManifestCommitter is Hadoop's committer of that name, operation for operation
// with one I/O thread. Task commit saves a list of the attempt's files, and job
// commit renames them in. Unless it says otherwise, a field names its key under
// mapreduce.manifest.committer.
type ManifestCommitter struct {
	Null
	// NoMarker, SkipCleanup and IgnoreCleanupFailures are FileOutput's settings.
	NoMarker, SkipCleanup, IgnoreCleanupFailures bool
	// DeleteTargets (delete.target.files) deletes what stands in a file's way.
	DeleteTargets bool
	// NoParallelDelete (cleanup.parallel.delete=false) deletes _temporary in
	// one call, and not attempt by attempt.
	NoParallelDelete bool
	// DeleteBaseFirst (cleanup.parallel.delete.base.first) goes attempt by
	// attempt only if that one call fails.
	DeleteBaseFirst bool
	// ValidateOutput (validate.output) checks each file's size at the end.
	ValidateOutput bool
	// UUID (spark.sql.sources.writeJobUUID) stands for the job id in paths.
	UUID string
}

// Manifest returns Hadoop's ManifestCommitter.
func Manifest() Committer { return ManifestCommitter{} }

const (
	manifestSuffix    = "-manifest.json"
	manifestSaveTries = 5 // whatever manifest.save.attempts says, in Hadoop 3.4.2
)

// taskManifest is what an attempt wrote. Paths are relative to Source and to
// the destination alike.
type taskManifest struct {
	Source string
	Files  []manifestFile
	Dirs   []manifestDir
}

type manifestFile struct {
	Path string
	Size int64
}

// manifestDir is a directory, and what task commit found in its place.
type manifestDir struct {
	Path          string
	IsFile, IsDir bool
}

func (c ManifestCommitter) jobDir(j Job) string {
	return path.Join(j.Dest, temporaryName, cmp.Or(c.UUID, j.ID.String()), string(appendPadded(nil, j.AppAttempt, 2)))
}

// WorkDir is where an attempt writes.
func (c ManifestCommitter) WorkDir(t Task) string {
	return c.jobDir(t.Job) + "/tasks/" + t.Attempt.String()
}

// SetupJob creates the job's directories, which must be new, and deletes an old marker.
func (c ManifestCommitter) SetupJob(j Job) error {
	store := j.store()
	for _, dir := range []string{c.jobDir(j), c.jobDir(j) + "/manifests"} {
		if err := createNewDir(store, dir); err != nil {
			return err
		}
	}
	if c.NoMarker {
		return nil
	}
	_, err := store.Delete(path.Join(j.Dest, markerName), false)
	return err
}

// SetupTask creates the work directory, which must be new.
func (c ManifestCommitter) SetupTask(t Task) error { return createNewDir(t.store(), c.WorkDir(t)) }

func createNewDir(store hadoopfs.FS, dir string) error {
	taken, err := store.Exists(dir)
	if taken {
		err = &fs.PathError{Op: "mkdirs", Path: dir, Err: fs.ErrExist}
	}
	if err != nil {
		return err
	}
	return store.MkdirsOrFail(dir)
}

// CreateFile creates the file in the attempt's work directory.
func (c ManifestCommitter) CreateFile(t Task, f File) (io.WriteCloser, error) {
	return createUnder(t, c.WorkDir(t), f, false)
}

// NeedsTaskCommit answers true: even an empty task saves a manifest.
func (ManifestCommitter) NeedsTaskCommit(Task) (bool, error) { return true, nil }

// CommitTask saves the attempt's manifest over any other of its task.
func (c ManifestCommitter) CommitTask(t Task) (Message, error) {
	store := t.store()
	m := taskManifest{Source: c.WorkDir(t)}
	if err := m.scan(store, t.Dest, "", true); err != nil {
		return nil, err
	}
	dir := c.jobDir(t.Job) + "/manifests/"
	return nil, saveByRename(store, toJSON(m),
		dir+t.Attempt.String()+manifestSuffix+".tmp", dir+t.Attempt.Task.String()+manifestSuffix)
}

// scan adds the directory rel. It looks at rel's place in dest only while probe
// says that the parent's place is taken.
func (m *taskManifest) scan(store hadoopfs.FS, dest, rel string, probe bool) error {
	entries, err := store.List(path.Join(m.Source, rel))
	if err != nil {
		return err
	}
	if rel != "" {
		var found fs.FileInfo
		if probe {
			found, err = store.Stat(path.Join(dest, rel))
			if err != nil {
				return err
			}
		}
		probe = found != nil
		m.Dirs = append(m.Dirs, manifestDir{rel, probe && !found.IsDir(), probe && found.IsDir()})
	}
	var subdirs []string
	for _, e := range entries {
		if e.IsDir() {
			subdirs = append(subdirs, path.Join(rel, e.Name()))
			continue
		}
		info, err := e.Info()
		if err != nil {
			return err
		}
		m.Files = append(m.Files, manifestFile{path.Join(rel, e.Name()), info.Size()})
	}
	for _, sub := range subdirs {
		if err := m.scan(store, dest, sub, probe); err != nil {
			return err
		}
	}
	return nil
}

// saveByRename writes tmp and renames it over final, starting again on an error.
func saveByRename(store hadoopfs.FS, data []byte, tmp, final string) (err error) {
	for range manifestSaveTries {
		err = trySave(store, data, tmp, final)
		if err == nil {
			break
		}
	}
	return err
}

func trySave(store hadoopfs.FS, data []byte, tmp, final string) error {
	if err := store.Discard(tmp); err != nil {
		return err
	}
	if err := store.WriteFile(tmp, data, true); err != nil {
		return err
	}
	if _, err := mustStat(store, tmp); err != nil {
		return err
	}
	return commitFile(store, tmp, final, true)
}

func mustStat(store hadoopfs.FS, p string) (fs.FileInfo, error) {
	info, err := store.Stat(p)
	if info == nil && err == nil {
		err = &fs.PathError{Op: "stat", Path: p, Err: fs.ErrNotExist}
	}
	return info, err
}

func commitFile(store hadoopfs.FS, src, dst string, deleteTarget bool) error {
	if deleteTarget {
		existing, err := store.Stat(dst)
		if existing != nil {
			_, err = store.Delete(dst, existing.IsDir())
		}
		if err != nil {
			return err
		}
	}
	err := store.RenameOrFail(src, dst)
	if !errors.Is(err, hadoopfs.ErrFalse) {
		return err
	}
	// Hadoop looks at both ends, for its error message.
	_, lookErr := mustStat(store, src)
	if lookErr == nil {
		_, lookErr = store.Stat(dst)
	}
	return cmp.Or(lookErr, err)
}

// AbortTask deletes the work directory.
func (c ManifestCommitter) AbortTask(t Task) error { return t.store().Discard(c.WorkDir(t)) }

// CommitJob renames in the files of every manifest that it finds, writes the
// marker, and then cleans up.
func (c ManifestCommitter) CommitJob(j Job, _ []Message) error {
	store := j.store()
	manifests, err := loadManifests(store, c.jobDir(j)+"/manifests")
	if err != nil {
		return err
	}
	created, err := createOutputDirs(store, j.Dest, manifests)
	if err != nil {
		return err
	}
	files := 0
	for _, m := range manifests {
		for _, f := range m.Files {
			deleteTarget := c.DeleteTargets && !created[path.Dir(f.Path)]
			if err := commitFile(store, path.Join(m.Source, f.Path), path.Join(j.Dest, f.Path), deleteTarget); err != nil {
				return err
			}
			files++
		}
	}
	if !c.NoMarker {
		err := saveByRename(store, successData("manifest", j, files), c.jobDir(j)+"/"+markerName+".tmp", path.Join(j.Dest, markerName))
		if err != nil {
			return err
		}
	}
	if err := c.cleanup(j); err != nil && !c.IgnoreCleanupFailures {
		return err
	}
	if c.ValidateOutput {
		return validateOutput(store, j.Dest, manifests)
	}
	return nil
}

func loadManifests(store hadoopfs.FS, dir string) ([]taskManifest, error) {
	if err := store.Msync(); err != nil {
		return nil, err
	}
	return readAllJSON[taskManifest](store, dir, manifestSuffix)
}

// createOutputDirs deletes files that stand where directories must go, creates
// the deepest directories, and returns those that it created.
func createOutputDirs(store hadoopfs.FS, dest string, manifests []taskManifest) (map[string]bool, error) {
	dirs := map[string]manifestDir{}
	parents := map[string]bool{}
	created := map[string]bool{}
	for _, m := range manifests {
		for _, d := range m.Dirs {
			if _, seen := dirs[d.Path]; !seen {
				dirs[d.Path] = d
				parents[path.Dir(d.Path)] = true
			}
		}
	}
	order := slices.Sorted(maps.Keys(dirs))
	for _, rel := range order {
		if dirs[rel].IsFile {
			if _, err := store.Delete(path.Join(dest, rel), false); err != nil {
				return nil, err
			}
		}
	}
	for _, rel := range order {
		if !parents[rel] && !dirs[rel].IsDir {
			var err error
			created[rel], err = createOutputDir(store, path.Join(dest, rel))
			if err != nil {
				return nil, err
			}
		}
	}
	return created, nil
}

// createOutputDir tries twice, and between the tries clears a file out of the way.
func createOutputDir(store hadoopfs.FS, dir string) (created bool, err error) {
	if ok, _ := store.Mkdirs(dir); ok {
		return true, nil
	}
	existing, err := store.Stat(dir)
	if existing != nil {
		if existing.IsDir() {
			return false, nil
		}
		_, err = store.Delete(dir, false)
	}
	if err != nil {
		return false, err
	}
	if ok, err := store.Mkdirs(dir); ok || err != nil {
		return ok, err
	}
	existing, err = mustStat(store, dir)
	if err == nil && !existing.IsDir() {
		err = fmt.Errorf("%s is not a directory", dir)
	}
	return err == nil, err
}

func validateOutput(store hadoopfs.FS, dest string, manifests []taskManifest) error {
	for _, m := range manifests {
		for _, f := range m.Files {
			p := path.Join(dest, f.Path)
			info, err := mustStat(store, p)
			if err != nil {
				return err
			}
			if info.IsDir() || info.Size() != f.Size {
				return fmt.Errorf("%s is not the file of %d bytes that was committed", p, f.Size)
			}
		}
	}
	return nil
}

// AbortJob cleans up as job commit does, and like Hadoop's reports no failure.
func (c ManifestCommitter) AbortJob(j Job) error {
	_ = c.cleanup(j)
	return nil
}

// cleanup deletes all of _temporary, with other jobs' work.
func (c ManifestCommitter) cleanup(j Job) error {
	if c.SkipCleanup {
		return nil
	}
	store := j.store()
	base := path.Join(j.Dest, temporaryName)
	if found, err := store.Exists(base); !found {
		return err
	}
	if !c.NoParallelDelete {
		if c.DeleteBaseFirst && store.Discard(base) == nil {
			return nil
		}
		// Only the last delete's failure counts.
		tasks := c.jobDir(j) + "/tasks"
		attempts, _ := store.List(tasks)
		for _, a := range attempts {
			if a.IsDir() {
				_ = store.Discard(tasks + "/" + a.Name())
			}
		}
	}
	return store.Discard(base)
}
