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

// parse refuses a file with parts missing, since it would let anything pass.
func parse(name string, data []byte) (*Baseline, error) {
	b := new(Baseline)
	err := yamlfile.Parse(name, data, formatVersion, func(r *yamlfile.Reader) yamlfile.Fields {
		return yamlfile.Fields{
			"setup": func(n *yaml.Node) { b.Setup = settings.Committer.Read(r, n) },
			"committers": func(n *yaml.Node) {
				r.Pairs(n, func(key, value *yaml.Node) { b.Committers = append(b.Committers, readCommitter(r, key, value)) })
			},
		}
	})
	switch {
	case err != nil:
		return nil, err
	case b.Setup == settings.Setup{}:
		return nil, fmt.Errorf("%s: \"setup:\" is missing", name)
	case b.Committers == nil:
		return nil, fmt.Errorf("%s: \"committers:\" is missing or empty", name)
	}
	return b, nil
}

func readCommitter(r *yamlfile.Reader, name, n *yaml.Node) Committer {
	c, counted := Committer{Name: r.Text(name)}, false
	guarantees, operations := yamlfile.Fields{}, yamlfile.Fields{}
	for _, g := range settings.Names(model.Guarantees()) {
		guarantees[g] = func(n *yaml.Node) { c.Results = append(c.Results, readResult(r, g, n)) }
	}
	for phase := range c.Operations {
		operations[model.Phase(phase).String()] = func(n *yaml.Node) {
			count, err := strconv.Atoi(r.Text(n))
			if c.Operations[phase], counted = count, true; err != nil || count < 0 {
				r.Fail(n, "%q is not a whole number, 0 or more", n.Value)
			}
		}
	}
	r.Map(n, yamlfile.Fields{
		"guarantees": func(n *yaml.Node) { r.Map(n, guarantees) },
		"operations": func(n *yaml.Node) { r.Map(n, operations) },
	})
	if c.Name == "" || c.Results == nil || !counted {
		r.Fail(name, "a committer needs a name, \"guarantees:\" and \"operations:\"")
	}
	return c
}

func readResult(r *yamlfile.Reader, guarantee string, n *yaml.Node) Result {
	words := strings.Fields(strings.ToLower(strings.ReplaceAll(r.Text(n), ",", " ")))
	if len(words) > 2 && words[0] == string(model.Broken) && words[1] == "in" {
		phases, err := settings.ChooseEach("phase", words[2:], job.Phases())
		r.Check(n, err)
		return Result{guarantee, model.Broken, phases}
	}
	verdict := model.Verdict(strings.Join(words, " "))
	if !slices.Contains([]model.Verdict{model.Holds, model.NotApplicable}, verdict) {
		r.Fail(n, "%q is no verdict for a baseline; write holds, n/a, or broken in PHASE, PHASE", n.Value)
	}
	return Result{Guarantee: guarantee, Verdict: verdict}
}

// String returns the baseline as a file's text. It has nothing that varies
// between runs or releases, such as a count of states.
func (b *Baseline) String() string {
	committers := new(yamlfile.Mapping)
	for _, c := range b.Committers {
		guarantees, operations := new(yamlfile.Mapping), new(yamlfile.Mapping)
		for _, result := range c.Results {
			guarantees.Add(result.Guarantee, result.String())
		}
		for phase, count := range c.Operations {
			if phase := model.Phase(phase); count > 0 || phase != model.AbortJob {
				operations.Add(phase.String(), strconv.Itoa(count))
			}
		}
		committers.Add(c.Name, new(yamlfile.Mapping).Add("guarantees", guarantees).Add("operations", operations))
	}
	return new(yamlfile.Mapping).Add("version", formatVersion).Add("setup", settings.Committer.Mapping(b.Setup)).Add("committers", committers).Format()
}
