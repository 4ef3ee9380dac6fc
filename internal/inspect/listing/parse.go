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
	line      int    // the number of the current line
	firstLine int    // the number of the first entry's line
	firstText string // that line
	firstTop  string // what it has before its first slash
	counted   bool   // a line said "Found N items", which hdfs dfs -ls prints only without -R
}

// Parse reads a listing in any of the text forms. It refuses a line that it
// does not understand, since that line could be the file that matters.
func Parse(r io.Reader) (*Listing, error) {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(make([]byte, maxLine), maxLine)
	var p parser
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
	case stray && strings.Contains(top+p.firstTop, " "):
		return fmt.Errorf("line %d, %.80q, does not start in the directory of line %d; expected %s", p.line, line, p.firstLine, forms)
	case len(p.Entries) == maxEntries:
		return fmt.Errorf("more than %d names; list one destination at a time", maxEntries)
	}
	if e.Path != "" {
		p.Entries = append(p.Entries, e)
	}
	return nil
}

// skipNoise reports whether line is a summary, a log line, a shell prompt or a code fence.
func (p *parser) skipNoise(line string) (bool, error) {
	above := p.firstLine == 0
	switch {
	case strings.HasPrefix(line, "```"): // pasted from Markdown
	case !strings.ContainsAny(line, " $#%>❯"):
		return false, nil
	case summary.MatchString(line):
		p.counted = p.counted || strings.HasPrefix(line, "Found")
	case logLine.MatchString(line), above && startupError.MatchString(line):
		p.FromHadoop = p.FromHadoop || above && hadoop.MatchString(line)
	case above && listCommand.MatchString(line):
		if filter.MatchString(line) {
			return false, fmt.Errorf("line %d: the command %.80q leaves names out; list the whole destination", p.line, line)
		}
		p.FromHadoop = hadoop.MatchString(line)
	default:
		return prompt.MatchString(line), nil
	}
	return true, nil
}

var endsInSize = regexp.MustCompile(`[,;| ]\d+$`)

// finish checks the listing as a whole, and tells directories from files where its form does not.
func (p *parser) finish() error {
	if len(p.Entries) == 0 {
		return errors.New("the listing is empty; expected " + forms)
	}
	if p.Form == S3 || p.Form == GCS {
		p.FromHadoop = false // its log lines came from another command
	}
	if p.Form != Find && p.Form != GCS && !p.counted {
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
	anyDir, anyFilledDir := false, false
	for i := range p.Entries {
		e := &p.Entries[i]
		if parents[e.Path] || e.Path == "." {
			e.Kind = Dir
			anyFilledDir = true
		}
		anyDir = anyDir || e.Kind == Dir
	}
	if p.counted && anyDir && !anyFilledDir {
		return errors.New("this listing is not recursive; use `hdfs dfs -ls -R`")
	}
	if p.Form == Find && len(parents) == 0 && !anyDir {
		return errors.New("no line looks like a path; expected " + forms)
	}
	if p.Form == Find && p.Entries[0].Kind == Dir && holdsAll(p.Entries[0].Path, p.Entries[1:]) {
		p.Root = p.Entries[0].Path
	}
	return nil
}

func holdsAll(dir string, entries []Entry) bool {
	prefix := dir + "/"
	return dir == "." || !slices.ContainsFunc(entries, func(e Entry) bool { return !strings.HasPrefix(e.Path, prefix) })
}
