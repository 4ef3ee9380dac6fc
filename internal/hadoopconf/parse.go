package hadoopconf

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

type lineError struct {
	line    int
	problem string
}

func (e *lineError) Error() string { return fmt.Sprintf("line %d: %s", e.line, e.problem) }

const blanks = " \t\f"

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// parseProperties follows java.util.Properties.load, and keeps line numbers.
func parseProperties(text string) ([]entry, error) {
	var entries []entry
	lines := strings.Split(newlines.Replace(text), "\n")
	for i := 0; i < len(lines); i++ {
		first := i + 1
		line := strings.TrimLeft(lines[i], blanks)
		if line == "" || line[0] == '#' || line[0] == '!' {
			continue
		}
		var joined strings.Builder
		for continues(line) {
			joined.WriteString(line[:len(line)-1])
			i++
			line = ""
			if i < len(lines) {
				line = strings.TrimLeft(lines[i], blanks)
			}
		}
		key, rest, keyOK := unescapeUntil(joined.String()+line, "=:"+blanks)
		rest = strings.TrimLeft(rest, blanks)
		if strings.IndexAny(rest, "=:") == 0 {
			rest = strings.TrimLeft(rest[1:], blanks)
		}
		value, _, valueOK := unescapeUntil(rest, "")
		if !keyOK || !valueOK {
			return nil, &lineError{first, `\u needs four hexadecimal digits; write a backslash as \\`}
		}
		entries = append(entries, entry{key, value, first})
	}
	return entries, nil
}

// continues reports whether line ends in a backslash that is not itself escaped.
func continues(line string) bool {
	backslashes := len(line) - len(strings.TrimRight(line, `\`))
	return backslashes%2 == 1
}

// unescapeUntil reads s up to the first of stops that is not escaped.
func unescapeUntil(s, stops string) (text, rest string, ok bool) {
	var b strings.Builder
	for ; s != "" && strings.IndexByte(stops, s[0]) < 0; s = s[1:] {
		if s[0] != '\\' || len(s) == 1 {
			b.WriteByte(s[0])
			continue
		}
		s = s[1:]
		switch control := strings.IndexByte("tnrf", s[0]); {
		case control >= 0:
			b.WriteByte("\t\n\r\f"[control])
		case s[0] != 'u':
			b.WriteByte(s[0])
		default:
			unit, err := strconv.ParseUint(s[1:min(5, len(s))], 16, 16)
			if err != nil || len(s) < 5 {
				return "", "", false
			}
			b.WriteRune(rune(unit))
			s = s[4:]
		}
	}
	return b.String(), s, true
}

// siteProperty is a <property>, which may give its parts as elements or attributes.
type siteProperty struct {
	Name      string  `xml:"name"`
	Value     *string `xml:"value"`
	Final     string  `xml:"final"`
	NameAttr  string  `xml:"name,attr"`
	ValueAttr string  `xml:"value,attr"`
	FinalAttr string  `xml:"final,attr"`
	Others    []struct {
		XMLName xml.Name
	} `xml:",any"`
}

// parseSite reads Hadoop's XML, such as mapred-site.xml.
func parseSite(text string) ([]entry, error) {
	d := xml.NewDecoder(strings.NewReader(newlines.Replace(text)))
	d.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // text is decoded
	var entries []entry
	final := map[string]bool{}
	rooted := false
	for {
		line, _ := d.InputPos()
		token, err := d.Token()
		start, isStart := token.(xml.StartElement)
		switch name := start.Name.Local; {
		case errors.Is(err, io.EOF) && rooted:
			return entries, nil
		case errors.Is(err, io.EOF):
			err = errors.New("no <configuration> element")
		case !isStart:
		case name == "configuration":
			rooted = true
		case name == "include":
			err = errors.New("XInclude is not followed; give the included file itself")
		case !rooted:
			err = fmt.Errorf("<%s> where <configuration> should be", name)
		case name != "property":
			err = fmt.Errorf("<%s> where <property> should be", name)
		default:
			var p siteProperty
			err = d.DecodeElement(&p, &start)
			if err != nil {
				break
			}
			var e entry
			e, err = p.entry(line)
			if err == nil && e.value != "" && !final[e.key] {
				entries = append(entries, e)
				final[e.key] = strings.TrimSpace(cmp.Or(p.Final, p.FinalAttr)) == "true"
			}
		}
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return nil, &lineError{syntax.Line, "malformed XML: " + syntax.Msg}
		}
		if err != nil {
			return nil, &lineError{line, err.Error()}
		}
	}
}

func (p siteProperty) entry(line int) (entry, error) {
	e := entry{strings.TrimSpace(cmp.Or(p.Name, p.NameAttr)), p.ValueAttr, line}
	if p.Value != nil {
		e.value = strings.TrimSpace(*p.Value)
	}
	for _, other := range p.Others {
		_, ours := keys[canonicalKey(e.key)]
		switch name := other.XMLName.Local; {
		case name == "description" || name == "source" || name == "tag":
		case e.key == "" || ours && p.Value == nil: // it would be dropped without a word
			return e, fmt.Errorf("<%s> in a <property>, which needs <name> and <value>", name)
		}
	}
	return e, nil
}
