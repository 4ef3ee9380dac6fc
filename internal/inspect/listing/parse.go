package listing

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits, well above real use.
const (
	maxEntries = 20_000_000
	maxLine    = 16 << 10
)

const forms = "the output of `hdfs dfs -ls -R`, `aws s3 ls --recursive`, `gsutil ls -r` or `find`, or lines of path, tab, size"

// parser builds a listing a line at a time.
type parser struct {
	Listing
	line      int             // the number of the current line
	firstLine int             // the number of the first entry's line
	firstText string          // that line
	firstTop  string          // what it has before its first slash
	counted   []block         // what each "Found N items" announced: hdfs dfs -ls prints that only without -R
	headed    map[string]bool // the directories that gsutil gave a heading, or that are only a _$folder$ object
}

// block is a run of entries.
type block struct{ start, size int }

// Parse reads a listing in any of the text forms. It refuses a line that it
// does not understand, since that line could be the file that matters.
func Parse(r io.Reader) (*Listing, error) {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(make([]byte, maxLine), maxLine)
	p := parser{headed: map[string]bool{}}
	for lines.Scan() {
		p.line++
		if err := p.read(strings.Trim(lines.Text(), " \t\r")); err != nil {
			return nil, err
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return nil, fmt.Errorf("line %d is longer than %d bytes; expected %s", p.line+1, maxLine, forms)
	} else if err != nil {
		return nil, err
	}
	return &p.Listing, p.finish()
}

func (p *parser) read(line string) error {
	if line == "" {
		return nil
	}
	form, e := parseLine(line)
	if line[0] == '#' && (form != Sizes || strings.HasPrefix(line, "# ")) {
		if command := strings.TrimLeft(line, "# "); bareListCommand.MatchString(command) { // root's prompt
			return p.noteCommand(command)
		}
		return nil
	}
	top, _, _ := strings.Cut(line, "/")
	// Any text could be a path, but the lines of find share their first directory.
	stray := form == Find && (p.Form != Find || top != p.firstTop)
	if form == "" || stray {
		skipped, err := p.skipNoise(line)
		if skipped || err != nil {
			return err
		}
	}
	switch {
	case strings.HasPrefix(line, "PRE "):
		return fmt.Errorf("line %d: this listing is not recursive; use `aws s3 ls --recursive`", p.line)
	case strings.ContainsAny(line, "\x00\r\x1b"):
		return fmt.Errorf("line %d has a NUL, a lone carriage return or a colour code; expected plain text, a name to a line", p.line)
	case form == "":
		return fmt.Errorf("line %d: cannot read %.80q; expected %s", p.line, line, forms)
	case p.firstLine == 0:
		p.Form = form
		p.firstLine = p.line
		p.firstText = line
		p.firstTop = top
		if form == GCS && isHeading(line) {
			p.Root = e.Path
		}
	case form != p.Form:
		return fmt.Errorf("line %d, %.80q, is not in the form of line %d, %.80q (%s); remove what is not part of the listing",
			p.line, line, p.firstLine, p.firstText, p.Form)
	case stray && (strings.Contains(top+p.firstTop, " ") || isAnchor(top) || isAnchor(p.firstTop)):
		return fmt.Errorf("line %d, %.80q, does not start in the directory of line %d; expected %s", p.line, line, p.firstLine, forms)
	case len(p.Entries) == maxEntries:
		return fmt.Errorf("more than %d names; list one destination at a time", maxEntries)
	}
	if form == GCS && e.Kind == Dir && !strings.HasSuffix(line, "/") {
		p.headed[e.Path] = true
	}
	if e.Path != "" {
		p.Entries = append(p.Entries, e)
	}
	return nil
}

// isAnchor reports whether paths that begin with top are absolute, or start at "./".
// Among those, a bare word is no file, and must not pass for data beside scratch.
func isAnchor(top string) bool { return top == "" || top == "." }

var endsInSize = regexp.MustCompile(`[,;| ]\d+$`)

// finish checks the listing as a whole, and tells directories from files where its form does not.
func (p *parser) finish() error {
	if len(p.Entries) == 0 {
		return errors.New("the listing is empty; expected " + forms)
	}
	if p.Form == S3 || p.Form == GCS {
		p.FromHadoop = false // its log lines came from another command
	}
	if p.Form != Find && p.Form != GCS && p.counted == nil {
		return nil
	}
	if p.Form == Find && !slices.ContainsFunc(p.Entries, func(e Entry) bool { return !endsInSize.MatchString(e.Path) }) {
		return errors.New("every line ends in a number; a tab must come between a path and its size")
	}
	parents := map[string]bool{}
	for _, e := range p.Entries {
		if i := strings.LastIndexByte(e.Path, '/'); i >= 0 {
			parents[e.Path[:i]] = true
		}
	}
	anyDir := false
	for i := range p.Entries {
		e := &p.Entries[i]
		if parents[e.Path] || e.Path == "." {
			e.Kind = Dir
		}
		anyDir = anyDir || e.Kind == Dir
	}
	if err := p.checkRecursive(parents); err != nil {
		return err
	}
	if p.Form == Find && len(parents) == 0 && !anyDir {
		return errors.New("no line looks like a path; expected " + forms)
	}
	if p.Form == Find && p.Entries[0].Kind == Dir && holdsAll(p.Entries[0].Path, p.Entries[1:]) {
		p.Root = p.Entries[0].Path
	}
	return nil
}

// checkRecursive refuses a directory that the tool named and did not enter, since it would pass for empty.
func (p *parser) checkRecursive(parents map[string]bool) error {
	looksEmpty := func(e Entry) bool { return e.Kind == Dir && !parents[e.Path] }
	for _, b := range p.counted {
		entries := p.Entries[b.start:]
		entries = entries[:min(b.size, len(entries))]
		nested := slices.ContainsFunc(entries, func(e Entry) bool { return parentOf(e.Path) != parentOf(entries[0].Path) })
		if !nested && slices.ContainsFunc(entries, looksEmpty) {
			return errors.New("this listing is not recursive; use `hdfs dfs -ls -R`")
		}
	}
	// With -r, gsutil gives every directory a heading.
	if slices.ContainsFunc(p.Entries, func(e Entry) bool { return looksEmpty(e) && !p.headed[e.Path] && p.headed[parentOf(e.Path)] }) {
		return errors.New("this listing is not recursive; use `gsutil ls -r`")
	}
	return nil
}

func parentOf(path string) string { return path[:max(0, strings.LastIndexByte(path, '/'))] }

func holdsAll(dir string, entries []Entry) bool {
	prefix := dir + "/"
	return dir == "." || !slices.ContainsFunc(entries, func(e Entry) bool { return !strings.HasPrefix(e.Path, prefix) })
}
