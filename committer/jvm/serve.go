package jvm

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"syscall"

	"github.com/commitcheck/commitcheck/committer/hadoopfs"
)

// serve performs one operation of BridgeFileSystem.java and returns its results.
func (s *session) serve(fsys hadoopfs.FS, request line) ([]any, error) {
	p := request.string()
	switch request.verb {
	case "stat":
		return stat(fsys, p)
	case "list":
		return list(fsys, p)
	case "read":
		data, err := fsys.ReadFile(p)
		if errors.Is(err, syscall.EISDIR) {
			err = fmt.Errorf("%s is not a file: %w", p, fs.ErrNotExist) // as Hadoop has it
		}
		return one(data, err)
	case "mkdirs":
		return one(fsys.Mkdirs(p))
	case "rename":
		return one(fsys.Rename(p, request.string()))
	case "delete":
		return one(fsys.Delete(p, request.bool()))
	case "msync":
		return nil, fsys.Msync()
	case "create":
		file, err := fsys.Create(p, request.bool())
		s.files = append(s.files, file)
		return one(len(s.files)-1, err)
	}
	handle, err := strconv.Atoi(request.string())
	if err != nil || handle >= len(s.files) || s.files[handle] == nil {
		s.bridge.fail(errors.New("cannot check " + s.bridge.class + ": one committer used " + p +
			", which another had opened; keep no stream in a static field"))
		return nil, nil
	}
	if request.verb == "close" {
		return nil, s.files[handle].Close()
	}
	_, err = s.files[handle].Write(dropVolatile(request.bytes()))
	return nil, err
}

func one[T any](result T, err error) ([]any, error) { return []any{result}, err }

func stat(fsys hadoopfs.FS, p string) ([]any, error) {
	info, err := fsys.Stat(p)
	if err != nil {
		return nil, err
	}
	if info == nil {
		return nil, &fs.PathError{Op: "stat", Path: p, Err: syscall.ENOENT}
	}
	return status(p, info), nil
}

func list(fsys hadoopfs.FS, dir string) ([]any, error) {
	entries, err := fsys.List(dir)
	if errors.Is(err, syscall.ENOTDIR) { // Hadoop lists a file as itself
		if file, statErr := stat(fsys, dir); !hadoopfs.Absent(statErr) {
			return file, statErr
		}
	}
	if err != nil {
		return nil, err
	}
	var fields []any
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			return nil, err
		}
		fields = append(fields, status(path.Join(dir, entry.Name()), info)...)
	}
	return fields, nil
}

func status(p string, info fs.FileInfo) []any {
	if info.IsDir() {
		return []any{p, true, 0}
	}
	return []any{p, false, info.Size()}
}

// failureKind tells BridgeFileSystem.java which exception to throw.
func failureKind(err error) string {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "absent"
	case errors.Is(err, syscall.ENOTDIR):
		return "not-directory"
	case errors.Is(err, syscall.ENOTEMPTY):
		return "not-empty"
	case errors.Is(err, fs.ErrExist), errors.Is(err, syscall.EISDIR):
		return "exists"
	}
	return "other"
}

// dropVolatile drops the clocks, statistics and host details from a manifest
// committer's task manifest or _SUCCESS, which differ on every run and decide
// nothing. Any other data comes back as it is.
func dropVolatile(data []byte) []byte {
	const (
		manifest = `"org.apache.hadoop.mapreduce.lib.output.committer.manifest.files.TaskManifest/1"`
		success  = `"org.apache.hadoop.fs.s3a.commit.files.SuccessData/1"`
	)
	var doc map[string]json.RawMessage
	if json.Unmarshal(data, &doc) != nil || string(doc["type"]) != manifest && string(doc["name"]) != success {
		return data
	}
	for _, key := range []string{"timestamp", "date", "hostname", "diagnostics", "metrics", "iostatistics"} {
		delete(doc, key)
	}
	data, _ = json.Marshal(doc) // it was just parsed
	return data
}
