package gate

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/wholefile"
	"github.com/commitcheck/commitcheck/internal/yamlfile"
)

// Format is that of a baseline file. A damaged one is not replaced either,
// since its other entries could not be kept.
var Format wholefile.Format = func(content *io.SectionReader) error {
	data, err := yamlfile.ReadAll(content)
	if err != nil {
		return err
	}
	if _, err := parse("file", data); err != nil {
		return fmt.Errorf("it is not a valid baseline (%w)", err)
	}
	return nil
}

// Existing returns the baseline that Save would find at path, which may be empty.
func Existing(path string) (*Baseline, error) {
	data, err := Format.Read(path)
	if err != nil {
		return nil, err
	}
	return parseOrEmpty(path, data)
}

func parseOrEmpty(path string, data []byte) (*Baseline, error) {
	if len(data) == 0 {
		return new(Baseline), nil
	}
	return parse(path, data)
}

// CheckSave says why Save would refuse the named entries under a normal
// setup, so that no search is spent on them.
func CheckSave(path string, kind settings.Kind, setup settings.Setup, names ...string) error {
	existing, err := Existing(path)
	if err != nil {
		return err
	}
	planned := &Baseline{Kind: kind, Setup: setup}
	for _, name := range names {
		planned.Entries = append(planned.Entries, Entry{Name: name})
	}
	_, err = planned.merge(path, existing)
	return err
}

// Save writes a measured baseline, unless it is incomplete, and keeps the other
// entries of the file that is there.
func (b *Baseline) Save(path string) error {
	if err := b.Incomplete(); err != nil {
		return fmt.Errorf("%s is not saved: %w", path, err)
	}
	return Format.Update(path, func(old []byte) ([]byte, error) {
		existing, err := parseOrEmpty(path, old)
		if err != nil {
			return nil, err
		}
		merged, err := b.merge(path, existing)
		if err != nil {
			return nil, err
		}
		return []byte(merged.String()), nil
	})
}

// merge adds the entries that only existing has. A file has one setup, so
// under another they would have to be dropped, or be given verdicts that were
// never proved.
func (b *Baseline) merge(path string, existing *Baseline) (*Baseline, error) {
	if existing.Entries != nil && existing.Kind != b.Kind {
		return nil, fmt.Errorf("will not replace %s: it is the baseline of a %s; choose another file", path, existing.Kind)
	}
	merged := &Baseline{Kind: b.Kind, Setup: b.Setup, Entries: slices.Clone(b.Entries)}
	var others []string
	for _, c := range existing.Entries {
		if b.Find(c.Name) == nil {
			merged.Entries = append(merged.Entries, c)
			others = append(others, c.Name)
		}
	}
	if differences := existing.differences(b.Setup); others != nil && differences != "" {
		return nil, fmt.Errorf("will not replace %s: it also has %s, under another setup (%s); use that setup, save them all at once, or choose another file",
			path, strings.Join(others, ", "), differences)
	}
	merged.sort()
	return merged, nil
}
