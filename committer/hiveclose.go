package committer

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/committer/hadoopfs"
)

// JobClose is Hive's mvFileToFinalPath. On success it moves one file per bucket
// from the Tmp directory to Spec, and returns the dynamic partitions written.
func (c *HiveSink) JobClose(j Job, success bool) (partitions []string, err error) {
	store := j.store()
	dirs := c.Dirs(j)
	if success {
		partitions, err = c.moveToSpec(j, dirs)
	} else {
		err = store.Discard(dirs.Tmp)
	}
	if err != nil {
		return nil, err
	}
	return partitions, store.Discard(dirs.TaskTmp)
}

// moveToSpec shuts out attempts that are still running: by renaming the
// directory that they commit into, or on a blob store, where that would copy
// every file, by moving only the files that it has chosen.
func (c *HiveSink) moveToSpec(j Job, dirs HiveDirs) ([]string, error) {
	store := j.store()
	tmp := dirs.Tmp
	blobStore := store.Supports(hadoopfs.WholeObjects)
	if !blobStore {
		found, err := store.Exists(tmp)
		if found {
			tmp += ".moved"
			err = store.RenameOrFail(dirs.Tmp, tmp)
		}
		if err != nil {
			return nil, err
		}
	}
	entries, err := globVisible(store, tmp)
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	kept, partitions, err := removeDuplicates(j, tmp, entries)
	switch {
	case err != nil:
		return nil, err
	case blobStore:
		return partitions, moveKept(store, tmp, dirs.Spec, "", kept)
	}
	return partitions, renameOrMoveFiles(store, tmp, dirs.Spec)
}

// moveKept is moveSpecifiedFiles, for the directory rel of src.
func moveKept(store hadoopfs.FS, src, dst, rel string, kept []string) error {
	if err := mkdirsIfAbsent(store, path.Join(dst, rel)); err != nil {
		return err
	}
	entries, err := store.List(path.Join(src, rel))
	if err != nil {
		return err
	}
	for _, e := range entries {
		name := path.Join(rel, e.Name())
		if e.IsDir() {
			err = moveKept(store, src, dst, name, kept)
		} else if slices.Contains(kept, name) {
			err = moveToFreeName(store, src+"/"+name, dst+"/"+name, "_")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func renameOrMoveFiles(store hadoopfs.FS, src, dst string) error {
	taken, err := store.Exists(dst)
	if err != nil {
		return err
	}
	if !taken {
		return store.RenameOrFail(src, dst)
	}
	entries, err := store.List(src)
	if err != nil {
		return err
	}
	for _, e := range entries {
		from, to := src+"/"+e.Name(), dst+"/"+e.Name()
		if e.IsDir() {
			err = renameOrMoveFiles(store, from, to)
		} else {
			err = moveToFreeName(store, from, to, "_")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// RemoveDuplicates is Hive's removeTempOrDuplicateFiles. In each directory
// beneath dir it keeps the largest file of each bucket, and of equals the first
// listed. It returns the files kept and the partitions that have any, both
// relative to dir.
func (*HiveSink) RemoveDuplicates(j Job, dir string) (kept, partitions []string, err error) {
	entries, err := j.store().ListIfExists(dir)
	if err != nil {
		return nil, nil, err
	}
	return removeDuplicates(j, dir, withoutHidden(entries))
}

func withoutHidden(entries []fs.DirEntry) []fs.DirEntry {
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return hiveHides(e.Name()) })
}

// globVisible is Hadoop's globStatus of dir/*, without hidden names.
func globVisible(store hadoopfs.FS, dir string) ([]fs.DirEntry, error) {
	entries, err := store.ListIfExists(dir)
	if len(entries) == 1 { // Hadoop lists a file as itself, so the glob asks whether dir is one
		if info, err := store.Stat(dir); info == nil {
			return nil, err
		}
	}
	return withoutHidden(entries), err
}

func removeDuplicates(j Job, dir string, entries []fs.DirEntry) (kept, partitions []string, err error) {
	store := j.store()
	var visit func(rel string, entries []fs.DirEntry) error
	visit = func(rel string, entries []fs.DirEntry) error {
		var files []fs.DirEntry
		for _, e := range entries {
			if !j.Partitioned || !e.IsDir() || hiveHides(e.Name()) {
				files = append(files, e)
				continue
			}
			partition := path.Join(rel, e.Name())
			inside, err := listOrDeleteEmpty(store, dir+"/"+partition)
			if err == nil {
				err = visit(partition, inside)
			}
			if err != nil {
				return err
			}
		}
		names, err := keepLargest(store, path.Join(dir, rel), files)
		for _, name := range names {
			kept = append(kept, path.Join(rel, name))
		}
		if rel != "" && len(names) > 0 {
			partitions = append(partitions, rel)
		}
		return err
	}
	if err := visit("", entries); err != nil {
		return nil, nil, err
	}
	return kept, partitions, nil
}

// listOrDeleteEmpty lists a partition twice, as Hive does: first to see whether it is empty.
func listOrDeleteEmpty(store hadoopfs.FS, dir string) ([]fs.DirEntry, error) {
	entries, err := store.List(dir)
	switch {
	case err != nil:
		return nil, err
	case len(entries) == 0:
		return nil, store.DeleteOrFail(dir)
	}
	return store.List(dir)
}

// Hive's rules for file names. The bucket is the first run of digits, with any
// prefix in brackets, that at most an attempt and an extension follow.
var (
	hiveBucket = regexp.MustCompile(`((?:\(.*\))?\d+)(?:_\d{1,6})?(?:\..*)?$`)
	hiveCopy   = regexp.MustCompile(`\d_\d{0,6}_copy_\d{1,6}$`)
)

// keepLargest deletes the temporary files and duplicates among the entries of
// dir, and returns the sorted names of the files chosen.
func keepLargest(store hadoopfs.FS, dir string, entries []fs.DirEntry) ([]string, error) {
	var kept []string
	largest := map[string]fs.FileInfo{}
	for _, e := range entries {
		file, err := e.Info()
		if err != nil {
			return nil, err
		}
		bucket := e.Name()
		if m := hiveBucket.FindStringSubmatch(bucket); m != nil {
			bucket = m[1]
		}
		var loser fs.FileInfo
		switch rival := largest[bucket]; {
		case strings.HasPrefix(e.Name(), "_tmp.") || strings.HasPrefix(e.Name(), "_task"):
			loser = file
		case rival == nil:
			largest[bucket] = file
		case hiveCopy.MatchString(e.Name()): // neither deleted nor chosen
		case rival.Size() >= file.Size():
			loser = file
		default:
			loser = rival
			largest[bucket] = file
		}
		if loser != nil {
			if err := store.DeleteOrFail(dir + "/" + loser.Name()); err != nil {
				return nil, err
			}
		}
	}
	for _, file := range largest {
		kept = append(kept, file.Name())
	}
	slices.Sort(kept)
	return kept, nil
}
