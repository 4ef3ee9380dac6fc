package recording

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/internal/wholefile"
)

// A saved recording is a zip file with two members. The data is not
// compressed, so that it can be read in place. Every release must open every
// earlier version. Version 2 only adds to version 1.
const (
	version       = 2
	changesMember = "recording.json"
	dataMember    = "data"

	maxJSON     = 1 << 30
	maxFileSize = 1 << 44
	maxPath     = 4096
)

// Format recognises a saved recording by its first member, which Save always writes first.
var Format wholefile.Format = func(content *io.SectionReader) error {
	archive, err := zip.NewReader(content, content.Size())
	if err != nil || len(archive.File) != 2 || archive.File[0].Name != changesMember {
		return errors.New("it is not a recording")
	}
	return nil
}

// Save writes the recording to a file that only its owner can read, since the data may be private.
func (r *Recording) Save(name string) error {
	return Format.WritePrivate(name, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		changes, err := archive.Create(changesMember)
		if err != nil {
			return err
		}
		if err := json.NewEncoder(changes).Encode(r); err != nil {
			return err
		}
		data, err := archive.CreateHeader(&zip.FileHeader{Name: dataMember, Method: zip.Store})
		if err != nil {
			return err
		}
		if _, err := io.Copy(data, io.NewSectionReader(r, 0, r.size)); err != nil {
			return err
		}
		return archive.Close()
	})
}

// Open reads a saved recording, and checks all of it.
func Open(name string) (*Recording, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	r := &Recording{file: f}
	if err := r.load(); err != nil {
		f.Close()
		return nil, fmt.Errorf("cannot open the recording %s: %w", name, err)
	}
	return r, nil
}

func (r *Recording) load() error {
	info, err := r.file.Stat()
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(r.file, info.Size())
	if err != nil {
		return fmt.Errorf("it is cut short, or was not written by --save (%w)", err)
	}
	changes, err := archive.Open(changesMember)
	if err != nil {
		return err
	}
	defer changes.Close()
	text, err := io.ReadAll(io.LimitReader(changes, maxJSON))
	if err != nil {
		return err
	}
	err = json.Unmarshal(text, r)
	if r.Version > version { // which explains any error
		return fmt.Errorf("it has format %d and this release reads up to %d; upgrade commitcheck", r.Version, version)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", changesMember, err)
	}
	if err := r.locateData(archive); err != nil {
		return err
	}
	return r.validate()
}

func (r *Recording) locateData(archive *zip.Reader) error {
	i := slices.IndexFunc(archive.File, func(f *zip.File) bool { return f.Name == dataMember })
	if i < 0 || archive.File[i].Method != zip.Store {
		return errors.New("its data is missing or has been compressed")
	}
	data, err := archive.File[i].Open()
	if err != nil {
		return err
	}
	defer data.Close()
	r.size, err = io.Copy(io.Discard, data) // reading checks the checksum
	if err != nil {
		return fmt.Errorf("its data is damaged: %w", err)
	}
	r.base, err = archive.File[i].DataOffset()
	return err
}

func (r *Recording) validate() error {
	if r.Version < 1 || r.Start < 0 || r.Start > len(r.Changes) || len(r.Changes) > maxChanges {
		return errors.New("its version, start or number of changes is out of range")
	}
	for _, name := range r.Beside {
		if name == "" || name == "." || name == ".." || strings.ContainsAny(string(name), "/\x00") {
			return fmt.Errorf("%.20q is not a name beside the directory", name)
		}
	}
	files := 0
	for i, c := range r.Changes {
		ok := min(c.Offset, c.Size, c.At) >= 0 && max(c.Offset, c.Size, c.At) <= maxFileSize
		switch c.Op {
		case Create, Symlink:
			files++
			ok = ok && c.File == files && c.Path.valid()
		case Link:
			ok = ok && 0 < c.File && c.File <= files && c.Path.valid()
		case Write, Truncate, Sync:
			ok = ok && 0 < c.File && c.File <= files
		case Mkdir, Remove, SyncDir:
			ok = ok && (c.Path.valid() || c.Op == SyncDir && c.Path == Parent)
		case Rename, Exchange:
			ok = ok && c.Path.valid() && c.To.valid()
		case SyncAll:
		default:
			ok = false
		}
		if !ok || (c.Op == Write || c.Op == Symlink) && c.At+c.Size > r.size {
			return fmt.Errorf("change %d (%.20q) is malformed", i, c.Op)
		}
	}
	return nil
}

func (n Name) valid() bool {
	s := string(n)
	return (n.Within(Dir) || n.Within(Outside)) && path.Clean(s) == s && len(s) <= maxPath && !strings.Contains(s, "\x00")
}
