package replay

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/internal/record/recording"
)

// WriteOut builds t at dir, which must not exist. If the directory is absent
// in t, nothing is made.
func (r *Replay) WriteOut(t *Tree, dir string) error {
	parent, err := os.OpenRoot(filepath.Dir(dir))
	if err != nil {
		return err
	}
	defer parent.Close()
	var entries []Entry
	t.Each(func(e Entry) { entries = append(entries, e) })
	for _, e := range slices.Backward(entries) {
		name := filepath.Join(filepath.Base(dir), filepath.FromSlash(e.Path))
		switch {
		case e.Dir:
			err = parent.Mkdir(name, 0o777)
		case r.isSymlink(e.Content):
			err = r.writeSymlink(parent, name, e.Content)
		default:
			err = r.writeFile(parent, name, e.Content)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Replay) target(link Content) (string, error) {
	target, err := io.ReadAll(io.LimitReader(r.open(link), 4096))
	return string(target), err
}

func (r *Replay) writeSymlink(parent *os.Root, name string, link Content) error {
	target, err := r.target(link)
	if err != nil {
		return err
	}
	return parent.Symlink(target, name)
}

// writeFile leaves holes as holes.
func (r *Replay) writeFile(parent *os.Root, name string, c Content) error {
	f, err := parent.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	buf := buffers.Get().(*[2][128 << 10]byte)
	defer buffers.Put(buf)
	for _, e := range r.layout(c) {
		if _, err := io.CopyBuffer(io.NewOffsetWriter(f, e.start), io.NewSectionReader(r.rec, e.at, e.end-e.start), buf[0][:]); err != nil {
			return errors.Join(err, f.Close())
		}
	}
	return errors.Join(f.Truncate(r.Size(c)), f.Close())
}

// WalkDisk visits the directories, files and symbolic links at dir, by
// relative, slash-separated path. A missing dir has none.
func WalkDisk(dir string, visit func(rel, path string, d fs.DirEntry) error) error {
	return filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		switch {
		case path == dir && errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil || d.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0:
			return err
		}
		rel, _ := filepath.Rel(dir, path)
		return visit(filepath.ToSlash(rel), path, d)
	})
}

// Differs compares t with what is at dir. It describes the first difference, or returns "".
func (r *Replay) Differs(t *Tree, dir string) (difference string, err error) {
	want := map[string]Entry{}
	t.Each(func(e Entry) { want[e.Path] = e })
	err = WalkDisk(dir, func(rel, path string, d fs.DirEntry) error {
		e, expected := want[rel]
		if !expected {
			difference = fmt.Sprintf("%q is on the disk only", rel)
			return fs.SkipAll
		}
		same, err := r.Matches(e, path, d)
		if err == nil && !same {
			difference = fmt.Sprintf("%q has other content on the disk", rel)
			return fs.SkipAll
		}
		delete(want, rel)
		return err
	})
	if err == nil && difference == "" && len(want) > 0 {
		difference = fmt.Sprintf("%q is not on the disk", slices.Min(slices.Collect(maps.Keys(want))))
	}
	return difference, err
}

// Matches reports whether what is on disk at path is of e's kind, and has its bytes.
func (r *Replay) Matches(e Entry, path string, d fs.DirEntry) (bool, error) {
	switch isLink := d.Type() == fs.ModeSymlink; {
	case e.Dir || d.IsDir():
		return e.Dir == d.IsDir(), nil
	case isLink != r.isSymlink(e.Content):
		return false, nil
	case isLink:
		target, err := os.Readlink(path)
		if err != nil {
			return false, err
		}
		return sameBytes(r.open(e.Content), strings.NewReader(target))
	}
	f, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer f.Close()
	return sameBytes(r.open(e.Content), f)
}

// OutwardLink returns the target of a symbolic link that, in some state, may
// lead out of the directory at dir, or "". What it leads to is not recorded.
func (r *Replay) OutwardLink(dir string) (outward string, err error) {
	if !slices.ContainsFunc(r.rec.Changes, func(c recording.Change) bool { return c.Op == recording.Symlink }) {
		return "", nil
	}
	_ = r.Crashes(func(e Entry, _ int) {
		if outward != "" || err != nil || !r.isSymlink(e.Content) {
			return
		}
		var target string
		target, err = r.target(e.Content)
		leadsTo := target
		if !filepath.IsAbs(target) {
			leadsTo = filepath.Join(dir, e.Path, "..", target)
		}
		if rel, _ := filepath.Rel(dir, leadsTo); !filepath.IsLocal(rel) {
			outward = target
		}
	}, func(State) error { return nil })
	return outward, err
}
