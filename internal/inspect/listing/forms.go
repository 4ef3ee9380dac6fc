package listing

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// parsers go from the most distinctive form to the least.
var parsers = []struct {
	form  Form
	parse func(string) (Entry, bool)
}{{HDFS, parseHDFS}, {S3, parseS3}, {GCS, parseGCS}, {Sizes, parseSizes}, {Find, parseFind}}

// parseLine returns the first form that line fits, or "".
func parseLine(line string) (Form, Entry) {
	for _, p := range parsers {
		if e, ok := p.parse(line); ok {
			return p.form, tidy(e, p.form)
		}
	}
	return "", Entry{}
}

// tidy gives a name one spelling, whichever way the tool marks directories.
func tidy(e Entry, form Form) Entry {
	path := strings.TrimRight(strings.TrimSuffix(e.Path, "_$folder$"), "/")
	if path != e.Path {
		e.Kind = Dir
	}
	e.Path = path
	if form != S3 {
		e.Path = strings.TrimPrefix(path, "./")
	}
	return e
}

// word cuts the first word off s.
func word(s string) (first, rest string) {
	for i := range len(s) {
		if s[i] == ' ' || s[i] == '\t' {
			return s[:i], strings.TrimLeft(s[i:], " \t")
		}
	}
	return s, ""
}

func isMode(s string) bool {
	return (len(s) == 10 || len(s) == 11) && strings.Trim(s[:10], "-dlrwxsStT") == ""
}

// stamp cuts a date and a time of day off s.
func stamp(s, layout string) (unix int64, rest string, ok bool) {
	if len(s) < len(layout) || s[4] != '-' {
		return 0, "", false
	}
	date, rest := word(s)
	clock, rest := word(rest)
	t, err := time.Parse(layout, date+" "+clock)
	return t.Unix(), rest, err == nil
}

// parseHDFS reads mode, replicas, owner, group, size, date, time and path.
// Owner and group may be empty or hold spaces, so it goes by the date.
func parseHDFS(line string) (Entry, bool) {
	mode, rest := word(line)
	if !isMode(mode) {
		return Entry{}, false
	}
	for rest != "" {
		var size string
		size, rest = word(rest)
		if unix, path, ok := stamp(rest, "2006-01-02 15:04"); ok {
			e := Entry{Path: path, Size: parseSize(size), Time: unix}
			if mode[0] == 'd' {
				e.Kind = Dir
			}
			return e, path != ""
		}
	}
	return Entry{}, false
}

// parseS3 reads date, time, size and key.
func parseS3(line string) (Entry, bool) {
	unix, rest, ok := stamp(line, time.DateTime)
	if !ok {
		return Entry{}, false
	}
	size, key := word(rest)
	e := Entry{Path: key, Size: parseSize(size), Time: unix}
	switch unit, after := word(key); unit {
	case "Byte", "Bytes", "KiB", "MiB", "GiB", "TiB": // --human-readable
		if after != "" {
			return Entry{Path: after, Size: -1, Time: unix}, true
		}
	}
	return e, key != "" && e.Size >= 0
}

// gcsVersion matches what gsutil's -a and -e put after a name.
var gcsVersion = regexp.MustCompile(`#\d{13,}$|  (metageneration|etag)=\S+$`)

// parseGCS reads a URL, a directory's heading (its URL and a colon), or the size,
// time and URL that -l prints.
func parseGCS(line string) (Entry, bool) {
	start := strings.Index(line, "gs://")
	if start < 0 || (strings.Contains(line, "#") || strings.Contains(line[start:], "  ")) && gcsVersion.MatchString(line) {
		return Entry{}, false
	}
	e := Entry{Path: line[start:], Kind: Leaf, Size: -1}
	if start == 0 {
		if isHeading(line) {
			e.Path = strings.TrimSuffix(line, ":")
		}
		return e, !strings.Contains(line, "\t")
	}
	columns := strings.Fields(line[:start])
	if len(columns) != 2 && len(columns) != 3 { // -h adds a unit
		return Entry{}, false
	}
	created, err := time.Parse(time.RFC3339, columns[len(columns)-1])
	e.Kind = File
	e.Time = created.Unix()
	if len(columns) == 2 {
		e.Size = parseSize(columns[0])
	}
	return e, err == nil
}

func isHeading(line string) bool { return strings.HasSuffix(line, "/:") }

func parseSizes(line string) (Entry, bool) {
	i := strings.LastIndexByte(line, '\t')
	if i < 0 {
		return Entry{}, false
	}
	e := Entry{Path: strings.TrimRight(line[:i], " \t"), Size: parseSize(strings.TrimSpace(line[i+1:]))}
	return e, e.Size >= 0 && !strings.Contains(e.Path, "\t")
}

// notAPath matches lines that have a space, yet come from another tool or are
// an error: ls -l, find -ls, a complaint, or a path with a column before it.
var notAPath = regexp.MustCompile(`^(\d+ +\d+ +)?[-dl][-rwxsStT]{9}\S? |^(find|ls): |^[\d:./-]*\d +`)

func parseFind(line string) (Entry, bool) {
	ok := !strings.HasSuffix(line, ":") && !strings.Contains(line, "gs://") && !strings.ContainsAny(line[:1], `"'`) && !strings.Contains(line, "\t") &&
		(!strings.Contains(line, " ") || line[0] == '/' || line[0] == '.' || !notAPath.MatchString(line))
	return Entry{Path: line, Kind: Leaf, Size: -1}, ok
}

func parseSize(s string) int64 {
	n, err := strconv.ParseUint(s, 10, 63)
	if err != nil {
		return -1
	}
	return int64(n)
}
