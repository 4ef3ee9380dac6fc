// Package inspect diagnoses the directory that a dead job left, from names
// and times. It calls deleting scratch safe only on positive evidence.
package inspect

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/commitcheck/commitcheck/internal/inspect/listing"
	"github.com/commitcheck/commitcheck/internal/report"
)

// Verdict says whether scratch can simply be deleted.
type Verdict string

// The verdicts.
const (
	NothingToDelete Verdict = "nothing-to-delete"
	// Safe means that, if the job is dead, none of its output is visible and
	// scratch replaces nothing that is missing.
	Safe    Verdict = "safe"
	Unknown Verdict = "unknown"
	Unsafe  Verdict = "unsafe"
)

var bestToWorst = []Verdict{NothingToDelete, Safe, Unknown, Unsafe}

// Mode is how the job was writing, which a listing cannot show.
type Mode int

// The modes.
const (
	UnknownMode Mode = iota
	Append           // it deleted nothing
	FirstWrite       // the destination held no data
	Overwrite        // it was replacing all of the destination, or some partitions
)

func (m Mode) keepsOldData() bool { return m == Append || m == FirstWrite }

// Options are what the user knows and the listing does not.
type Options struct {
	// Base is what the listing's paths leave out: a directory, a bucket or a file system.
	Base string
	Mode Mode
}

// Report is the diagnosis of one listing.
type Report struct {
	Version int          `json:"version"`
	Form    listing.Form `json:"form"`
	// DeletingScratch is the worst verdict among the findings.
	DeletingScratch Verdict   `json:"deleting_scratch"`
	Findings        []Finding `json:"findings"`
	Caveats         []string  `json:"caveats"`

	precondition string // what the user must do before any plan's commands can run
}

// Finding is the diagnosis of one scratch directory, or of a destination that has none.
type Finding struct {
	Destination string `json:"destination"`
	Scratch     string `json:"scratch,omitempty"`
	Committer   string `json:"committer"`
	Progress    string `json:"progress"`
	// Partial is yes, no, unlikely or unknown.
	Partial Answer `json:"partial_output"`
	// Marker is absent, untrustworthy or plausible.
	Marker   Answer `json:"success_marker"`
	Deleting Answer `json:"deleting_scratch"`
	Plans    []Plan `json:"plans"`
}

func (f *Finding) planNames() (names []string) {
	for _, p := range f.Plans {
		names = append(names, p.Name)
	}
	return names
}

// Answer is a short answer and the evidence for it.
type Answer struct {
	Is      Verdict `json:"answer"`
	Because string  `json:"because"`
}

// Path diagnoses a directory, a file that holds a listing, or stdin if path is "-".
func Path(path string, stdin io.Reader, o Options) (*Report, error) {
	l, err := read(path, stdin)
	if err != nil {
		return nil, err
	}
	return diagnoseListing(l, o)
}

func read(path string, stdin io.Reader) (*listing.Listing, error) {
	name := "standard input"
	if path != "-" {
		f, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("%w; give a local directory, or a listing of a remote one", printablePath(err))
		}
		defer f.Close()
		if info, err := f.Stat(); err == nil && info.IsDir() {
			l, err := listing.Walk(path, func(dir, sibling string) bool { return swapTarget(sibling) == dir })
			return l, printablePath(err)
		}
		name = report.Printable(path)
		stdin = f
	}
	l, err := listing.Parse(stdin)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, printablePath(err))
	}
	return l, nil
}

// printablePath quotes the path in err, if it has one that a terminal would obey.
func printablePath(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: e.Op, Path: report.Printable(e.Path), Err: e.Err}
	}
	return err
}

// diagnoseListing compares each scratch directory in l with the files beside it.
func diagnoseListing(l *listing.Listing, o Options) (*Report, error) {
	scratches, complete, err := findScratch(l)
	if err != nil {
		return nil, err
	}
	r := &Report{Version: 1, Form: l.Form, Caveats: []string{
		"A listing cannot show whether the job is dead or still running. Make sure that it is dead before you change anything.",
	}}
	if !o.Mode.keepsOldData() {
		r.note("A listing cannot show data that was overwritten. An overwrite deletes the old data first, and nothing here brings it back.")
	}
	if len(scratches) == 0 {
		f := withoutScratch(wholeListing(l), complete)
		r.Findings = []Finding{f}
		r.DeletingScratch = f.Deleting.Is
		return r, nil
	}
	sh, err := chooseShell(l, o.Base, scratches[0].last.Path)
	if err != nil {
		return nil, err
	}
	var jobs []*evidence
	for _, s := range scratches {
		jobs = append(jobs, gatherEvidence(s, complete, o.Mode))
	}
	markConflicts(jobs)
	r.DeletingScratch = Safe
	for _, e := range jobs {
		f := e.diagnose(sh)
		r.Findings = append(r.Findings, f)
		if slices.Index(bestToWorst, f.Deleting.Is) > slices.Index(bestToWorst, r.DeletingScratch) {
			r.DeletingScratch = f.Deleting.Is
		}
		if len(f.Plans) > 0 && sh.note != "" {
			r.note(sh.note)
			r.precondition = sh.note
		}
		if e.family == magic {
			r.note("Deleting scratch leaves the job's pending uploads; see `aws s3api list-multipart-uploads`.")
		}
		if e.family != hadoop && slices.Contains(f.planNames(), RollForward) {
			r.note("Rolling forward moves files only. If a metastore has this table's partitions, then run MSCK REPAIR TABLE.")
		}
	}
	return r, nil
}

func (r *Report) note(caveat string) {
	if !slices.Contains(r.Caveats, caveat) {
		r.Caveats = append(r.Caveats, caveat)
	}
}

// withoutScratch looks for the few signs of damage that outlive scratch.
func withoutScratch(d *destination, c completeness) Finding {
	f := Finding{
		Destination: d.name(),
		Committer:   "unknown",
		Progress:    "no job left scratch here: it finished, cleaned up, had not begun, or writes in place",
		Deleting:    Answer{NothingToDelete, "there is no scratch directory"},
		Partial:     Answer{"unknown", "without _SUCCESS, a finished job and a failed one look alike"},
		Marker:      noMarker,
		Plans:       []Plan{},
	}
	orphan := d.orphanChecksum()
	newer := d.newerThanMarker()
	switch {
	case c.shallow:
		f.Deleting = Answer{Unknown, notRecursive}
	case d.table != "":
		f.Committer = d.table
		f.Partial = Answer{"unknown", "its own reader sees whole commits only; one that lists files may see more"}
	case orphan != "":
		f.Partial = Answer{"yes", fmt.Sprintf("%s is gone and its checksum file is not, as when a delete is cut short", report.Printable(orphan))}
	case len(d.visible) == 0:
		f.Partial = Answer{"no", "no data file is visible"}
	case d.marker != nil && newer != "":
		f.Partial = Answer{"unknown", "a later job wrote files and no _SUCCESS"}
	case d.marker != nil:
		f.Partial = Answer{"unlikely", "nothing suggests it, though a failed job that cleaned up leaves no trace"}
	}
	switch {
	case d.marker == nil:
	case orphan != "":
		f.Marker = Answer{untrustworthy, "a file that it stood for is gone"}
	case newer != "":
		f.Marker = Answer{untrustworthy, "it is older than " + report.Printable(newer)}
	default:
		f.Marker = Answer{"plausible", "nothing contradicts it, but it does not say which job wrote it"}
	}
	return f
}

const untrustworthy = "untrustworthy"

var noMarker = Answer{"absent", "a reader that waits for it sees nothing"}
