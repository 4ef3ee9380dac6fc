package inspect

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/internal/inspect/listing"
	"github.com/commitcheck/commitcheck/internal/report"
)

// findScratch returns the outermost scratch directories in l, sorted. Each is
// compared with the directory that holds it, so l may cover a whole warehouse.
// It also says how much of their surroundings l can be trusted to show.
func findScratch(l *listing.Listing) ([]*scratch, completeness, error) {
	found := map[string]*scratch{}
	dests := map[string]*destination{}
	var others []*listing.Entry
	for i := range l.Entries {
		e := &l.Entries[i]
		if startsLikeScratch(e.Path) {
			return nil, completeness{}, errors.New("this is the inside of a scratch directory; inspect all of the destination, since what lies beside scratch decides")
		}
		end, family := scratchIn(e)
		if family == notScratch {
			others = append(others, e)
			continue
		}
		s := found[e.Path[:end]]
		if s == nil {
			s = newScratch(e.Path[:end], family)
			prefix := s.destinationPrefix()
			if dests[prefix] == nil {
				dests[prefix] = newDestination(prefix)
			}
			s.dest = dests[prefix]
			found[s.path] = s
		}
		s.add(e)
	}
	all := slices.SortedFunc(maps.Values(found), func(a, b *scratch) int { return strings.Compare(a.path, b.path) })
	if len(all) == 1 && len(others) == 0 && startsInside(l, all[0]) {
		return nil, completeness{}, fmt.Errorf("this is the inside of %s; inspect all of %s, since what lies beside scratch decides",
			report.Printable(all[0].path), report.Printable(path.Dir(all[0].path)))
	}
	if len(dests) > 0 {
		for _, e := range others {
			addToAncestors(dests, e)
		}
	}
	return all, completenessOf(l, len(others) == 0), nil
}

// addToAncestors gives e to each destination that it lies beneath.
func addToAncestors(dests map[string]*destination, e *listing.Entry) {
	end := 0
	for name := range strings.SplitAfterSeq(e.Path, "/") {
		if d := dests[e.Path[:end]]; d != nil {
			d.add(e)
		}
		end += len(name)
	}
}

// scratchIn returns the length of the first prefix of e that is a scratch directory.
func scratchIn(e *listing.Entry) (int, family) {
	end := 0
	for name := range strings.SplitSeq(e.Path, "/") {
		end += len(name)
		if f := familyOf(name); f != notScratch && (end < len(e.Path) || e.Kind != listing.File) {
			return end, f
		}
		end++
	}
	return 0, notScratch
}

var innerLayout = regexp.MustCompile(`^(\d+/(_temporary/)?)?(task|attempt)_\d+_\d+_[mr]_\d+(_\d+)?(/|$)|^-ext-\d+(/|$)`)

// startsLikeScratch reports whether a relative path starts with names that are found only inside scratch.
func startsLikeScratch(p string) bool {
	mayMatch := isNumber(p[:1]) || p[0] == '-' || strings.HasPrefix(p, "task_") || strings.HasPrefix(p, "attempt_")
	return mayMatch && innerLayout.MatchString(p)
}

// startsInside reports whether a listing of nothing but scratch was taken of
// the scratch directory, which would make the destination look empty.
func startsInside(l *listing.Listing, s *scratch) bool {
	switch l.Form {
	case listing.HDFS: // prints only what is beneath its argument
		return s.self == nil
	case listing.GCS: // has no heading for a bucket
		return l.Root != "" && strings.Count(s.path, "/") > len("///")
	}
	return l.Root != ""
}

// completeness is what a listing's form and shape say about how complete it is.
type completeness struct {
	// walked says that we read the directory ourselves, so nothing is left out.
	walked bool
	// shallow says that the listing has directories and shows nothing inside any.
	shallow bool
	// onlyScratch says that the listing may have begun inside scratch.
	onlyScratch bool
	// directoryTimes says that the form has the times at which directories last changed.
	directoryTimes bool
}

func completenessOf(l *listing.Listing, onlyScratch bool) completeness {
	walked := l.Form == listing.Directory
	return completeness{
		walked:         walked,
		shallow:        !walked && l.Form != listing.S3 && isShallow(l), // without --recursive, S3's form differs
		onlyScratch:    !walked && l.Form != listing.HDFS && onlyScratch,
		directoryTimes: walked || l.Form == listing.HDFS,
	}
}

func isShallow(l *listing.Listing) bool {
	prefix := commonPrefix(l.Entries)
	first := l.Entries[0].Path
	// The first line may be the directory that was listed, but Hadoop never prints that, and scratch is no destination.
	isChild := l.Form == listing.HDFS || familyOf(path.Base(first)) != notScratch
	if len(l.Entries) == 1 || isChild && prefix == first+"/" {
		prefix, _ = path.Split(first)
	}
	anyDir := false
	for _, e := range l.Entries {
		name, beneath := strings.CutPrefix(e.Path, prefix)
		if !beneath || name == "." {
			continue
		}
		if strings.Contains(name, "/") {
			return false
		}
		anyDir = anyDir || e.Kind == listing.Dir || e.Kind == listing.Leaf && (familyOf(name) != notScratch || looksLikePartition(name))
	}
	return anyDir
}
