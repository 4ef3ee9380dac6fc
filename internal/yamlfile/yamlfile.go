// Package yamlfile reads the project's versioned YAML files, with errors that
// name the line and the valid choices.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/commitcheck/commitcheck/internal/escape"
)

// maxSize is the largest file that is read, in bytes.
const maxSize = 16 << 20

// Read returns a file's bytes, or as many as show that it is too large.
func Read(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return ReadAll(f)
}

// ReadAll is Read for a file that is open.
func ReadAll(r io.Reader) ([]byte, error) { return io.ReadAll(io.LimitReader(r, maxSize+1)) }

// Reader walks one file. After its first error it does nothing more.
type Reader struct {
	name string
	root *yaml.Node
	err  error
}

// Fields maps each key of a mapping, in lower case, to what reads its value.
type Fields map[string]func(*yaml.Node)

// YAML forbids tabs in indentation, and editors put them there anyway.
var indentation = regexp.MustCompile(`(?m)^[ \t]+`)

// Parse reads a file of the given format version, whose other keys are fields'.
func Parse(name string, data []byte, version string, fields func(*Reader) Fields) error {
	if len(data) > maxSize {
		return fmt.Errorf("%s: larger than the limit of %d MiB", name, maxSize>>20)
	}
	data = indentation.ReplaceAllFunc(data, func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("\t"), []byte("  ")) })
	var doc, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: the file is empty", name)
	} else if err != nil {
		return fmt.Errorf("%s: %s", name, strings.TrimPrefix(err.Error(), "yaml: "))
	}
	root := doc.Content[0]
	r := &Reader{name: name, root: root}
	if err := decoder.Decode(&second); !errors.Is(err, io.EOF) && (err != nil || second.Content[0].Tag != "!!null") {
		return fmt.Errorf("%s: more follows after a \"---\" line; keep one document to a file", name)
	}
	r.Pairs(root, func(key, value *yaml.Node) {
		if strings.EqualFold(key.Value, "version") && r.Text(value) != version {
			r.Fail(value, "format version %q is not one that this release reads (%s)", value.Value, version)
		}
	})
	if !r.Has("version") {
		r.Fail(root, "\"version: %s\" is missing", version)
	}
	known := fields(r)
	known["version"] = func(*yaml.Node) {}
	r.Map(root, known)
	return r.err
}

// Has reports whether the file has the key at its top level.
func (r *Reader) Has(key string) (found bool) {
	r.Pairs(r.root, func(k, _ *yaml.Node) { found = found || strings.EqualFold(k.Value, key) })
	return found
}

// Fail notes a problem at the node's line.
func (r *Reader) Fail(n *yaml.Node, format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("%s:%d: %s", r.name, n.Line, fmt.Sprintf(format, args...))
	}
}

// Check notes err, if it is not nil, at the node's line.
func (r *Reader) Check(n *yaml.Node, err error) {
	if err != nil {
		r.Fail(n, "%v", err)
	}
}

// Pairs visits a mapping's keys and values.
func (r *Reader) Pairs(n *yaml.Node, visit func(key, value *yaml.Node)) {
	if n.Kind != yaml.MappingNode && n.Tag != "!!null" {
		r.Fail(n, "expected lines of the form \"key: value\"")
	}
	seen := map[string]bool{}
	for i := 0; r.err == nil && i+1 < len(n.Content); i += 2 {
		key := strings.ToLower(r.Text(n.Content[i]))
		if seen[key] {
			r.Fail(n.Content[i], "%q is given twice", key)
		}
		seen[key] = true
		visit(n.Content[i], n.Content[i+1])
	}
}

// Map reads a mapping whose keys must be among fields.
func (r *Reader) Map(n *yaml.Node, fields Fields) {
	r.Pairs(n, func(key, value *yaml.Node) {
		if read := fields[strings.ToLower(key.Value)]; read != nil {
			read(value)
		} else {
			r.Fail(key, "unknown key %q; choose from %s", key.Value, strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
		}
	})
}

// List returns a sequence's items.
func (r *Reader) List(n *yaml.Node) []*yaml.Node {
	if n.Kind != yaml.SequenceNode && n.Tag != "!!null" {
		r.Fail(n, "expected a list, with \"- \" before each item")
		return nil
	}
	return n.Content
}

// Text returns a plain value.
func (r *Reader) Text(n *yaml.Node) string {
	if n.Kind != yaml.ScalarNode {
		r.Fail(n, "expected a plain value")
	}
	return strings.TrimSpace(n.Value)
}

// Words returns the items of a list, or of a value with commas between them.
func (r *Reader) Words(n *yaml.Node) (words []string) {
	items := n.Content
	if n.Kind != yaml.SequenceNode {
		items = []*yaml.Node{n}
	}
	for _, item := range items {
		for word := range strings.SplitSeq(r.Text(item), ",") {
			word = strings.TrimSpace(word)
			if word != "" {
				words = append(words, word)
			}
		}
	}
	return words
}

// Mapping builds a mapping for Format, in the order of its Add calls.
type Mapping struct{ yaml.Node }

// Add appends a key. The value is a string, a []string, a *Mapping or a []*Mapping.
// An empty one is left out.
func (m *Mapping) Add(key string, value any) *Mapping {
	scalar := func(s string) *yaml.Node {
		n := &yaml.Node{Kind: yaml.ScalarNode, Value: s}
		switch {
		case escape.Text(s) != s:
			n.Style = yaml.DoubleQuotedStyle // the only style with escapes
		case strings.Contains(s, "\n"):
			n.Style = yaml.LiteralStyle
		}
		return n
	}
	n := &yaml.Node{Kind: yaml.SequenceNode}
	switch value := value.(type) {
	case string:
		n = scalar(value)
	case *Mapping:
		n = &value.Node
	case []string:
		n.Style = yaml.FlowStyle
		for _, item := range value {
			n.Content = append(n.Content, scalar(item))
		}
	case []*Mapping:
		for _, item := range value {
			n.Content = append(n.Content, &item.Node)
		}
	}
	m.Kind = yaml.MappingNode
	if n.Value != "" || len(n.Content) > 0 {
		m.Content = append(m.Content, scalar(key), n)
	}
	return m
}

// Format returns the mapping as a file's text.
func (m *Mapping) Format() string {
	var b strings.Builder
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	_ = encoder.Encode(&m.Node) // its nodes are all plain, and b cannot fail
	_ = encoder.Close()
	return escape.Text(b.String()) // the encoder leaves bidirectional controls raw
}
