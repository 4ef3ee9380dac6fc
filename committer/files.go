package committer

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"strings"

	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/model"
)

const (
	temporaryName = "_temporary"
	markerName    = model.MarkerName
)

// relative returns the file's path beneath the destination, and refuses one
// that would leave it.
func (f File) relative() (string, error) {
	rel := f.Name
	if f.Partition != "" {
		rel = f.Partition + "/" + f.Name
	}
	if rel == "." || !fs.ValidPath(rel) || strings.Contains(f.Name, "/") {
		return "", fmt.Errorf("partition %q and name %q do not make a path beneath the destination", f.Partition, f.Name)
	}
	return rel, nil
}

// createUnder creates f with dir in the place of the destination.
func createUnder(t Task, dir string, f File, overwrite bool) (io.WriteCloser, error) {
	rel, err := f.relative()
	if err != nil {
		return nil, err
	}
	return t.store().Create(path.Join(dir, rel), overwrite)
}

// readJSON reads a file of a committer's own into v.
func readJSON(store hadoopfs.FS, p string, v any) error {
	data, err := store.ReadFile(p)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("%s: %w", p, err)
	}
	return nil
}

// toJSON encodes a value made of strings, numbers and booleans, which cannot fail.
func toJSON(v any) []byte {
	data, _ := json.Marshal(v)
	return data
}

// decodeMessages decodes the messages that are not empty.
func decodeMessages[T any](messages []Message) ([]T, error) {
	decoded := make([]T, 0, len(messages))
	for task, m := range messages {
		if len(m) == 0 {
			continue
		}
		var v T
		if err := json.Unmarshal(m, &v); err != nil {
			return nil, fmt.Errorf("message of task %d: %w", task, err)
		}
		decoded = append(decoded, v)
	}
	return decoded, nil
}

// listFiles returns the path of each file beneath dir, in name order. It leaves
// out what skip names, and takes a missing directory for an empty one. With an
// error it returns the files found until then.
func listFiles(store hadoopfs.FS, dir string, skip func(name string) bool) (files []string, err error) {
	entries, err := store.ListIfExists(dir)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if skip != nil && skip(e.Name()) {
			continue
		}
		p := path.Join(dir, e.Name())
		if !e.IsDir() {
			files = append(files, p)
			continue
		}
		beneath, err := listFiles(store, p, skip)
		files = append(files, beneath...)
		if err != nil {
			return files, err
		}
	}
	return files, nil
}

// mkdirsIfAbsent looks before it creates dir, and ignores a false.
func mkdirsIfAbsent(store hadoopfs.FS, dir string) error {
	found, err := store.Exists(dir)
	if !found && err == nil {
		_, err = store.Mkdirs(dir)
	}
	return err
}

// escape makes a caller's text safe as part of one name. It leaves no @.
func escape(text string) string { return url.QueryEscape(text) }

// distinct returns the first of each value, in order.
func distinct(values []string) []string {
	var first []string
	seen := map[string]bool{}
	for _, v := range values {
		if !seen[v] {
			seen[v] = true
			first = append(first, v)
		}
	}
	return first
}

// deleteVisible deletes each entry of dir that is not hidden.
func deleteVisible(store hadoopfs.FS, dir string, hides func(name string) bool) error {
	entries, err := store.ListIfExists(dir)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if hides(e.Name()) {
			continue
		}
		if err := store.DeleteOrFail(path.Join(dir, e.Name())); err != nil {
			return err
		}
	}
	return nil
}

// readAllJSON reads each file in dir whose name ends in suffix.
func readAllJSON[T any](store hadoopfs.FS, dir, suffix string) ([]T, error) {
	entries, err := store.List(dir)
	if err != nil {
		return nil, err
	}
	var all []T
	for _, e := range entries {
		if strings.HasSuffix(e.Name(), suffix) {
			var v T
			if err := readJSON(store, dir+"/"+e.Name(), &v); err != nil {
				return nil, err
			}
			all = append(all, v)
		}
	}
	return all, nil
}

// successData is the body of a JSON marker, without the times and statistics of Hadoop's.
func successData(committer string, j Job, files int) []byte {
	return toJSON(map[string]any{"committer": committer, "jobId": j.ID.String(), "files": files})
}
