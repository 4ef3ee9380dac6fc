package gate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/commitcheck/commitcheck/internal/job"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/yamlfile"
	"github.com/commitcheck/commitcheck/model"
)

const formatVersion = "1"

// Load reads a baseline file.
func Load(path string) (*Baseline, error) {
	data, err := yamlfile.Read(path)
	if err != nil {
		return nil, err
	}
	return parse(path, data)
}

// entriesKey heads the entries, and tells their kind: "committers", "functions" or "programs".
func entriesKey(kind settings.Kind) string { return string(kind) + "s" }

// parse refuses a file with parts missing, since it would let anything pass.
func parse(name string, data []byte) (*Baseline, error) {
	b := &Baseline{Kind: settings.Committer}
	err := yamlfile.Parse(name, data, formatVersion, func(r *yamlfile.Reader) yamlfile.Fields {
		for _, kind := range []settings.Kind{settings.Function, settings.Program} {
			if r.Has(entriesKey(kind)) {
				b.Kind = kind
			}
		}
		return yamlfile.Fields{
			"setup": func(n *yaml.Node) { b.Setup = b.Kind.Read(r, n) },
			entriesKey(b.Kind): func(n *yaml.Node) {
				r.Pairs(n, func(key, value *yaml.Node) { b.Entries = append(b.Entries, b.readEntry(r, key, value)) })
			},
		}
	})
	switch {
	case err != nil:
		return nil, err
	case b.Setup == settings.Setup{}:
		return nil, fmt.Errorf("%s: \"setup:\" is missing", name)
	case b.Entries == nil:
		return nil, fmt.Errorf("%s: \"%s:\" is missing or empty", name, entriesKey(b.Kind))
	}
	return b, nil
}

func (b *Baseline) readEntry(r *yamlfile.Reader, name, n *yaml.Node) Entry {
	e := Entry{Name: r.Text(name), Coverage: model.Exhaustive}
	guarantees := yamlfile.Fields{}
	for _, g := range settings.Names(append(model.Guarantees(), model.Invariant, model.Recovers)) {
		guarantees[g] = func(n *yaml.Node) { e.Results = append(e.Results, b.readResult(r, g, n)) }
	}
	fields := yamlfile.Fields{
		"guarantees": func(n *yaml.Node) { r.Map(n, guarantees) },
		"coverage": func(n *yaml.Node) {
			word, err := settings.Choose("coverage", r.Text(n), settings.Names(coverages))
			r.Check(n, err)
			e.Coverage = model.Coverage(word)
		},
	}
	needs := `a name and "guarantees:"`
	counted := b.Kind != settings.Committer
	if !counted {
		needs = `a name, "guarantees:" and "operations:"`
		fields["operations"] = func(n *yaml.Node) { counted = e.readOperations(r, n) }
	}
	r.Map(n, fields)
	if e.Name == "" || e.Results == nil || !counted {
		r.Fail(name, "a %s needs %s", b.Kind, needs)
	}
	return e
}

// readOperations reports whether there was any count.
func (e *Entry) readOperations(r *yamlfile.Reader, n *yaml.Node) bool {
	fields := yamlfile.Fields{}
	for phase := range e.Operations {
		fields[model.Phase(phase).String()] = func(n *yaml.Node) {
			count, err := strconv.Atoi(r.Text(n))
			if err != nil || count < 0 {
				r.Fail(n, "%q is not a whole number, 0 or more", n.Value)
			}
			e.Operations[phase] = count
		}
	}
	r.Map(n, fields)
	return len(n.Content) > 0
}

func (b *Baseline) readResult(r *yamlfile.Reader, guarantee string, n *yaml.Node) Result {
	words := strings.Fields(strings.ToLower(strings.ReplaceAll(r.Text(n), ",", " ")))
	verdicts := []model.Verdict{model.Holds, model.NotApplicable, model.Broken}
	broken := "broken"
	if b.Kind == settings.Committer {
		if len(words) > 2 && words[0] == string(model.Broken) && words[1] == "in" {
			phases, err := settings.ChooseEach("phase", words[2:], job.Phases())
			r.Check(n, err)
			return Result{guarantee, model.Broken, phases}
		}
		verdicts = []model.Verdict{model.Holds, model.NotApplicable}
		broken = "broken in PHASE, PHASE"
	}
	verdict := model.Verdict(strings.Join(words, " "))
	if !slices.Contains(verdicts, verdict) {
		r.Fail(n, "%q is no verdict for a baseline; write holds, n/a, or %s", n.Value, broken)
	}
	return Result{Guarantee: guarantee, Verdict: verdict}
}

// String returns the baseline as a file's text. It has nothing that varies
// between runs or releases, such as a count of states.
func (b *Baseline) String() string {
	entries := new(yamlfile.Mapping)
	for _, e := range b.Entries {
		entries.Add(e.Name, e.mapping(b.Kind))
	}
	return new(yamlfile.Mapping).Add("version", formatVersion).Add("setup", b.Kind.Mapping(b.Setup)).Add(entriesKey(b.Kind), entries).Format()
}

func (e *Entry) mapping(kind settings.Kind) *yamlfile.Mapping {
	m := new(yamlfile.Mapping)
	if e.Coverage != model.Exhaustive {
		m.Add("coverage", string(e.Coverage))
	}
	guarantees := new(yamlfile.Mapping)
	for _, result := range e.Results {
		guarantees.Add(result.Guarantee, result.String())
	}
	m.Add("guarantees", guarantees)
	if kind != settings.Committer {
		return m
	}
	operations := new(yamlfile.Mapping)
	for phase, count := range e.Operations {
		if phase := model.Phase(phase); count > 0 || phase != model.AbortJob {
			operations.Add(phase.String(), strconv.Itoa(count))
		}
	}
	return m.Add("operations", operations)
}
