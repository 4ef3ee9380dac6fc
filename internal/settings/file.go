package settings

import (
	"cmp"
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/commitcheck/commitcheck/internal/yamlfile"
)

// Read reads a file's mapping of settings, and returns it normal.
func (k Kind) Read(r *yamlfile.Reader, n *yaml.Node) Setup {
	var setup Setup
	fields := yamlfile.Fields{}
	given := map[string]*yaml.Node{}
	for _, t := range k.Settings() {
		fields[t.Name] = func(n *yaml.Node) {
			given[t.Name] = n
			value := strings.Join(r.Words(n), ",")
			if n.Kind == yaml.SequenceNode {
				value = cmp.Or(value, "none")
			}
			r.Check(n, t.Set(&setup, value))
		}
	}
	r.Map(n, fields)
	setup, err := k.Normal(setup)
	if bad, ok := errors.AsType[*Error](err); ok {
		r.Check(cmp.Or(given[bad.Setting], n), err)
	}
	return setup
}

// Mapping returns a normal Setup as Read reads it.
func (k Kind) Mapping(s Setup) *yamlfile.Mapping {
	m := new(yamlfile.Mapping)
	for _, t := range k.stated(s) {
		m.Add(t.Name, t.Get(s))
	}
	return m
}
