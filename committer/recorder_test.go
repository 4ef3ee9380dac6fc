package committer_test

import (
	"io"
	"io/fs"
	"strings"
	"syscall"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/hadooptrace"
)

// recorder writes down one step's calls of Hadoop's verbs as a trace does, and
// applies the step's fault.
type recorder struct {
	*faultfs.FS
	fault   *hadooptrace.Fault
	seen    int
	crashed bool
	ops     []hadooptrace.Op
}

func treeOf(store *faultfs.FS) hadooptrace.Tree {
	tree := hadooptrace.Tree{}
	for p, content := range store.Files() {
		switch {
		case p == "/":
		case strings.HasSuffix(p, "/"):
			tree[p] = nil
		case strings.HasPrefix(content, "{"):
			tree[p] = new(hadooptrace.JSONBody)
		default:
			tree[p] = &content
		}
	}
	return tree
}

// do records op, with the result of perform or of the fault.
func (r *recorder) do(op hadooptrace.Op, changes bool, perform func() (any, error)) (err error) {
	if r.fault != nil && r.fault.Op == op.Op {
		r.seen++
		op.Injected = r.seen == r.fault.Nth
	}
	switch {
	case r.crashed || op.Injected && r.fault.Mode == hadooptrace.Crash:
		r.crashed = true
		return faultfs.ErrCrashed
	case !op.Injected:
		op.Result, err = perform()
	case r.fault.Mode == hadooptrace.ReturnFalse:
		op.Result = false
	default:
		err = syscall.EIO
	}
	if err != nil {
		op.Result = "IOException"
		if !changes && hadoopfs.Absent(err) {
			op.Result = "FileNotFoundException"
		}
	}
	if changes {
		op.TreeAfter = treeOf(r.FS)
	}
	r.ops = append(r.ops, op)
	return err
}

func (r *recorder) Stat(p string) (info fs.FileInfo, err error) {
	err = r.do(hadooptrace.Op{Op: "getFileStatus", Path: p}, false, func() (any, error) {
		info, err = r.FS.Stat(p)
		if err == nil && info.IsDir() {
			return "dir", nil
		}
		return "file", err
	})
	return info, err
}

func (r *recorder) List(dir string) (infos []fs.FileInfo, err error) {
	err = r.do(hadooptrace.Op{Op: "listStatus", Path: dir}, false, func() (any, error) {
		infos, err = r.FS.List(dir)
		names := []any{}
		for _, info := range infos {
			if info.IsDir() {
				names = append(names, info.Name()+"/")
			} else {
				names = append(names, info.Name())
			}
		}
		return names, err
	})
	return infos, err
}

func (r *recorder) Open(p string) (file afero.File, err error) {
	err = r.do(hadooptrace.Op{Op: "open", Path: p}, false, func() (any, error) {
		file, err = r.FS.Open(p)
		return "ok", err
	})
	return file, err
}

func (r *recorder) HadoopMsync() error {
	return r.do(hadooptrace.Op{Op: "msync", Path: "/"}, false, func() (any, error) { return "ok", nil })
}

func (r *recorder) boolean(op hadooptrace.Op, perform func() (bool, error)) (ok bool, err error) {
	err = r.do(op, true, func() (any, error) {
		ok, err = perform()
		return ok, err
	})
	return ok, err
}

func (r *recorder) HadoopMkdirs(p string) (bool, error) {
	return r.boolean(hadooptrace.Op{Op: "mkdirs", Path: p}, func() (bool, error) { return r.FS.HadoopMkdirs(p) })
}

func (r *recorder) HadoopRename(src, dst string) (bool, error) {
	return r.boolean(hadooptrace.Op{Op: "rename", Path: src, Dst: dst}, func() (bool, error) { return r.FS.HadoopRename(src, dst) })
}

func (r *recorder) HadoopDelete(p string, recursive bool) (bool, error) {
	op := hadooptrace.Op{Op: "delete", Path: p, Recursive: &recursive}
	return r.boolean(op, func() (bool, error) { return r.FS.HadoopDelete(p, recursive) })
}

func (r *recorder) HadoopCreate(p string, overwrite bool) (w io.WriteCloser, err error) {
	err = r.do(hadooptrace.Op{Op: "create", Path: p, Overwrite: &overwrite}, true, func() (any, error) {
		w, err = r.FS.HadoopCreate(p, overwrite)
		return "ok", err
	})
	return &recordedFile{w, r, len(r.ops) - 1}, err
}

// recordedFile gives its create the tree from after Close.
type recordedFile struct {
	io.WriteCloser
	recorder *recorder
	op       int
}

func (f *recordedFile) Close() error {
	err := f.WriteCloser.Close()
	f.recorder.ops[f.op].TreeAfter = treeOf(f.recorder.FS)
	return err
}
