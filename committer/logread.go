package committer

import (
	"fmt"
	"io/fs"
	"path"
	"strconv"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/model"
)

// The layout of a Log's destination. Commits are numbered from 0, without gaps.
//
//	_log/NUMBER/commit.json    the record
//	_log/NUMBER/data/          its files, where a directory can be renamed
//	_data/@WRITE/RUN/ATTEMPT/  its files, on an object store
const (
	logDirName     = "_log"
	logRecordName  = "commit.json"
	logDataName    = "data"
	logObjectsName = "_data"
	logFormat      = 1
)

// logRecord is one commit.
type logRecord struct {
	Format int    `json:"format"`
	Write  string `json:"write"`
	// Overwrite hides all earlier commits, and files from before the log.
	Overwrite bool `json:"overwrite,omitempty"`
	// Moved are relative to the data directory beside the record.
	Moved []string `json:"moved,omitempty"`
	// InPlace are relative to the write's directory under _data.
	InPlace []string `json:"inPlace,omitempty"`
}

func commitDir(dest string, number int) string {
	return path.Join(dest, logDirName, string(appendPadded(nil, number, 9)))
}

// objectsDir takes the write's id in the escaped form that records hold.
func objectsDir(dest, write string) string { return path.Join(dest, logObjectsName, "@"+write) }

func readRecord(store hadoopfs.FS, dest string, number int) (logRecord, error) {
	var r logRecord
	p := commitDir(dest, number) + "/" + logRecordName
	if err := readJSON(store, p, &r); err != nil {
		return r, err
	}
	if r.Format != logFormat {
		return r, fmt.Errorf("%s has format %d, and this version reads only %d", p, r.Format, logFormat)
	}
	if r.Write == "" || path.Base(r.Write) != r.Write {
		return r, fmt.Errorf("%s: %q is not a write's id", p, r.Write)
	}
	for _, files := range [][]string{r.Moved, r.InPlace} {
		for _, f := range files {
			if !fs.ValidPath(f) {
				return r, fmt.Errorf("%s: %q is not a relative path", p, f)
			}
		}
	}
	return r, nil
}

// readRecords returns every commit up to the last one listed. A missing one is
// an error: to go on without it would show part of the data as all of it.
func readRecords(store hadoopfs.FS, dest string) ([]logRecord, error) {
	entries, err := store.ListIfExists(path.Join(dest, logDirName))
	if err != nil {
		return nil, err
	}
	last := -1
	for _, e := range entries {
		if n, err := strconv.Atoi(e.Name()); err == nil {
			last = max(last, n)
		}
	}
	var records []logRecord
	for n := 0; n <= last; n++ {
		r, err := readRecord(store, dest, n)
		if err != nil {
			return nil, fmt.Errorf("commit %d of the log: %w", n, err)
		}
		records = append(records, r)
	}
	return records, nil
}

// ReadLog is the [Reader] for what [Log] writes. It returns the files that dest
// had without the log, but for those that [model.Hides] hides, then those of each
// commit; an overwrite hides all that came before it.
func ReadLog(fsys afero.Fs, dest string) ([]string, error) {
	store := hadoopfs.Wrap(fsys)
	dest, err := newAtomicStore(fsys).clean(dest)
	if err != nil {
		return nil, err
	}
	// These come first because an overwrite deletes them after its commit: if
	// any is gone, the log will say so.
	files, err := listFiles(store, dest, model.Hides)
	if err != nil {
		return nil, err
	}
	records, err := readRecords(store, dest)
	if err != nil {
		return nil, err
	}
	for n, r := range records {
		if r.Overwrite {
			files = nil
		}
		moved := commitDir(dest, n) + "/" + logDataName + "/"
		inPlace := objectsDir(dest, r.Write) + "/"
		for _, f := range r.Moved {
			files = append(files, moved+f)
		}
		for _, f := range r.InPlace {
			files = append(files, inPlace+f)
		}
	}
	return files, nil
}
