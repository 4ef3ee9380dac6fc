// Package listing reads the names beneath a directory: from the disk, or from
// the text that a listing tool printed.
package listing

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/commitcheck/commitcheck/internal/realpath"
)

// Form is where a listing came from.
type Form string

// The forms.
const (
	Directory Form = "directory"
	HDFS      Form = "hdfs dfs -ls -R"
	S3        Form = "aws s3 ls --recursive"
	GCS       Form = "gsutil ls -r"
	Find      Form = "find"
	Sizes     Form = "path, tab, size"
)

// Kind is what a name stands for.
type Kind uint8

// The kinds.
const (
	File Kind = iota
	Dir
	Leaf     // a file or an empty directory: find prints them alike
	Unlisted // a link to a directory, whose files are not in the listing
)

// Entry is one name.
type Entry struct {
	Path string // slash-separated, with no slash at the end
	Kind Kind
	Size int64 // -1 if the listing does not say
	Time int64 // Unix seconds on the listing's own clock, or 0
}

// Listing is all that is known of a directory.
type Listing struct {
	Form    Form
	Entries []Entry
	// Root is the directory that was listed, if the tool prints it.
	Root string
	// FromHadoop says that a prompt or a log line shows Hadoop to have printed the listing.
	FromHadoop bool
}

// Walk lists dir and all beneath it, by absolute path, and likewise each
// sibling whose name belongs with that of dir.
func Walk(dir string, belongs func(dir, sibling string) bool) (*Listing, error) {
	dir, err := realpath.Existing(dir)
	if err != nil {
		return nil, err
	}
	l := &Listing{Form: Directory, Root: filepath.ToSlash(dir)}
	err = filepath.WalkDir(dir, l.add)
	siblings, _ := os.ReadDir(filepath.Dir(dir)) // the parent need not be readable
	for _, s := range siblings {
		if err == nil && belongs(filepath.Base(dir), s.Name()) {
			err = filepath.WalkDir(filepath.Join(filepath.Dir(dir), s.Name()), l.add)
		}
	}
	return l, err
}

func (l *Listing) add(path string, d fs.DirEntry, err error) error {
	if err != nil {
		return err
	}
	e := Entry{Path: filepath.ToSlash(path), Size: -1}
	info, err := os.Stat(path)
	if err == nil { // a dangling link is a file of unknown size
		e.Size = info.Size()
		e.Time = info.ModTime().Unix()
	}
	if d.IsDir() {
		e.Kind = Dir
	} else if err == nil && info.IsDir() {
		e.Kind = Unlisted
	}
	l.Entries = append(l.Entries, e)
	return nil
}
