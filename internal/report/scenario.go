package report

import (
	"strings"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/scenarios"
)

// Scenario returns a counterexample as its file has it, or nil for none.
func Scenario(c *check.Counterexample) *scenarios.Scenario {
	if c == nil {
		return nil
	}
	subject := c.Subject
	s := &scenarios.Scenario{
		Name: subject.Name + "-" + strings.ReplaceAll(c.Property, " ", "-"), About: c.About,
		Class: subject.Class, Conf: subject.Conf, Setup: scenarios.Setup(subject.Setup), Steps: c.Steps,
		Expect: scenarios.Expect{Phase: c.Phase, View: c.View},
	}
	switch subject.Kind {
	case settings.Committer:
		s.Committer = subject.Name
	case settings.Function:
		s.Function = subject.Name
	case settings.Program:
		s.Program = subject.Name
	}
	if c.IsMisfit() {
		s.Expect.Misfits = []model.Rule{model.Rule(c.Property)}
	} else {
		s.Expect.Broken = []model.Guarantee{model.Guarantee(c.Property)}
	}
	return s
}
