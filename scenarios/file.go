package scenarios

import (
	"cmp"
	"fmt"
	"maps"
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

// Load reads a scenario file.
func Load(path string) (*Scenario, error) {
	data, err := yamlfile.Read(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse reads a scenario's text. An error starts with the name and the line.
func Parse(name string, data []byte) (*Scenario, error) {
	s := &Scenario{Name: name}
	err := yamlfile.Parse(name, data, formatVersion, func(r *yamlfile.Reader) yamlfile.Fields {
		kind := settings.Committer
		for _, other := range []settings.Kind{settings.Function, settings.Program} {
			if r.Has(string(other)) {
				kind = other
			}
		}
		return yamlfile.Fields{
			"function": func(n *yaml.Node) { s.Function = r.Text(n) },
			"program":  func(n *yaml.Node) { s.Program = r.Text(n) },
			"about":    func(n *yaml.Node) { s.About = r.Text(n) },
			"committer": func(n *yaml.Node) {
				s.Committer = r.Text(n)
				s.committerLine = n.Line
			},
			"class": func(n *yaml.Node) { s.Class = r.Text(n) },
			"conf": func(n *yaml.Node) {
				s.Conf = map[string]string{}
				r.Pairs(n, func(key, value *yaml.Node) { s.Conf[key.Value] = r.Text(value) })
			},
			"setup":  func(n *yaml.Node) { s.Setup = Setup(kind.Read(r, n)) },
			"steps":  func(n *yaml.Node) { s.readSteps(r, n) },
			"expect": func(n *yaml.Node) { s.Expect.read(r, n) },
		}
	})
	if err != nil {
		return nil, err
	}
	subjects := slices.DeleteFunc([]string{s.Committer + s.Class, s.Function, s.Program}, func(name string) bool { return name == "" })
	switch len(subjects) {
	case 0:
		return nil, fmt.Errorf("%s: \"committer:\" is missing", name)
	case 1:
		return s, nil
	}
	return nil, fmt.Errorf("%s: give only one of \"committer:\", \"function:\" and \"program:\"", name)
}

func (s *Scenario) kind() settings.Kind {
	switch {
	case s.Function != "":
		return settings.Function
	case s.Program != "":
		return settings.Program
	}
	return settings.Committer
}

func (s *Scenario) readSteps(r *yamlfile.Reader, n *yaml.Node) {
	for _, item := range r.List(n) {
		line := item.Value
		if item.Kind == yaml.MappingNode && len(item.Content) == 2 {
			line = r.Text(item.Content[0]) + ": " + r.Text(item.Content[1])
		}
		if !strings.Contains(line, ":") {
			r.Fail(item, "expected one step, such as \"- t0.a0: run\"")
		}
		s.Steps = append(s.Steps, line)
		s.stepLines = append(s.stepLines, item.Line)
	}
}

func (e *Expect) read(r *yamlfile.Reader, n *yaml.Node) {
	one := func(setting string, n *yaml.Node, choices ...string) string {
		word, err := settings.Choose(setting, r.Text(n), choices)
		r.Check(n, err)
		return word
	}
	guarantees := func(setting string, n *yaml.Node) []model.Guarantee {
		chosen, err := settings.ChooseEach(setting, r.Words(n), append(model.Guarantees(), model.Invariant, model.Recovers))
		r.Check(n, err)
		return chosen
	}
	r.Map(n, yamlfile.Fields{
		"broken": func(n *yaml.Node) { e.Broken = guarantees("broken", n) },
		"holds":  func(n *yaml.Node) { e.Holds = guarantees("holds", n) },
		"misfits": func(n *yaml.Node) {
			var err error
			e.Misfits, err = settings.ChooseEach("misfits", r.Words(n), model.Rules())
			r.Check(n, err)
		},
		"phase":    func(n *yaml.Node) { e.Phase = one("phase", n, job.Phases()...) },
		"view":     func(n *yaml.Node) { e.View = model.Class(one("view", n, "old", "partial", "new")) },
		"restored": func(n *yaml.Node) { e.Restored = new(one("restored", n, "true", "false") == "true") },
	})
}

// String returns the scenario as a file's text.
func (s *Scenario) String() string {
	conf := new(yamlfile.Mapping)
	for _, key := range slices.Sorted(maps.Keys(s.Conf)) {
		conf.Add(key, cmp.Or(s.Conf[key], " ")) // Add leaves out an empty value, and reading trims the space
	}
	var steps []*yamlfile.Mapping
	for _, line := range s.Steps {
		who, what, _ := strings.Cut(line, ":")
		steps = append(steps, new(yamlfile.Mapping).Add(who, strings.TrimSpace(what)))
	}
	e := s.Expect
	expect := new(yamlfile.Mapping).Add("broken", settings.Names(e.Broken)).Add("holds", settings.Names(e.Holds)).
		Add("misfits", settings.Names(e.Misfits)).Add("phase", e.Phase).Add("view", string(e.View))
	if e.Restored != nil {
		expect.Add("restored", strconv.FormatBool(*e.Restored))
	}
	setup, _ := s.kind().Normal(settings.Setup(s.Setup)) // a bad value is written as it is, and refused when read
	return new(yamlfile.Mapping).Add("version", formatVersion).Add("about", s.About).
		Add("committer", s.Committer).Add("class", s.Class).Add("function", s.Function).Add("program", s.Program).
		Add("conf", conf).
		Add("setup", s.kind().Mapping(setup)).Add("steps", steps).Add("expect", expect).Format()
}
