package report

import (
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/internal/gate"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/wholefile"
	"github.com/commitcheck/commitcheck/model"
)

// JUnitFormat is that of the files that JUnit fills. Other tools' results lack the bounds.
var JUnitFormat wholefile.Format = func(content *io.SectionReader) error {
	var file junitFile
	start := make([]byte, len("<?xml"))
	_, _ = content.ReadAt(start, 0) // a shorter file fails the comparison
	ours := string(start) == "<?xml" && xml.NewDecoder(content).Decode(&file) == nil &&
		len(file.Suites) > 0 && strings.HasPrefix(file.Suites[0].Bounds, "--tasks ")
	if !ours {
		return errors.New("it is not a JUnit report that commitcheck wrote")
	}
	return nil
}

type junitFile struct {
	XMLName xml.Name      `xml:"testsuites"`
	Suites  []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string       `xml:"name,attr"`
	Tests    int          `xml:"tests,attr"`
	Failures int          `xml:"failures,attr"`
	Errors   int          `xml:"errors,attr"`
	Skipped  int          `xml:"skipped,attr"`
	Seconds  float64      `xml:"time,attr"`
	Cases    []*junitCase `xml:"testcase"`
	Bounds   string       `xml:"system-out,omitempty"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped string        `xml:"skipped,omitempty"`
}

// junitProblem repeats its message in its text, since GitLab shows only the text.
type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func problem(message string, c check.Counterexample) *junitProblem {
	var b strings.Builder
	if b.WriteString(message + "\n"); c.Scenario != nil {
		Counterexample(&b, c)
	}
	return &junitProblem{message, b.String()}
}

// JUnit writes a suite per committer and a case per guarantee. With the outcome
// of a gate, only what is worse fails.
func JUnit(w io.Writer, reports []*check.Report, o *gate.Outcome) error {
	var suites []*junitSuite
	for _, r := range reports {
		s := &junitSuite{Name: r.Subject.Name, Seconds: float64(r.Elapsed.Milliseconds()) / 1000, Bounds: settings.Committer.Describe(r.Setup)}
		for _, result := range r.Results {
			s.testCase(result.Name).judge(r, result, o != nil)
		}
		suites = append(suites, s)
	}
	if o != nil {
		suites = withGate(suites, o)
	}
	for _, s := range suites {
		s.tally()
	}
	data, err := xml.MarshalIndent(junitFile{Suites: suites}, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+escape.Text(string(data))+"\n")
	}
	return err
}

func (c *junitCase) judge(r *check.Report, result check.Result, gated bool) {
	broken := "broken in " + strings.Join(result.PhaseNames(), ", ")
	switch {
	case result.Verdict == model.Broken && gated:
		c.Skipped = broken + ", and no worse than the baseline"
	case result.Verdict == model.Broken:
		c.Failure = problem(broken, result.Counterexample)
	case result.Verdict == model.Unknown && !r.Random():
		c.Error = problem("unknown: "+result.Reason, check.Counterexample{})
	case result.Verdict != model.Holds:
		c.Skipped = string(result.Verdict) + ": " + result.Reason
	}
}

func withGate(suites []*junitSuite, o *gate.Outcome) []*junitSuite {
	suite := func(name string) *junitSuite {
		i := slices.IndexFunc(suites, func(s *junitSuite) bool { return s.Name == name })
		if i < 0 {
			i, suites = len(suites), append(suites, &junitSuite{Name: name})
		}
		return suites[i]
	}
	if o.Incomplete != nil {
		suite("baseline").testCase("complete").Error = problem(o.Incomplete.Error(), check.Counterexample{})
	} else {
		for _, s := range suites {
			s.testCase(gate.Operations)
		}
	}
	for _, change := range o.Worse() {
		c := suite(change.Committer).testCase(change.Item)
		if c.Failure != nil { // operations, in a second phase
			change.Text = c.Failure.Message + "; " + change.Text
		}
		c.Failure, c.Error, c.Skipped = problem(change.Text, change.Counterexample), nil, ""
	}
	return suites
}

// testCase returns the case of that name, adding it if need be.
func (s *junitSuite) testCase(name string) *junitCase {
	i := slices.IndexFunc(s.Cases, func(c *junitCase) bool { return c.Name == name })
	if i < 0 {
		i, s.Cases = len(s.Cases), append(s.Cases, &junitCase{Class: s.Name, Name: name})
	}
	return s.Cases[i]
}

func (s *junitSuite) tally() {
	for _, c := range s.Cases {
		switch s.Tests++; {
		case c.Failure != nil:
			s.Failures++
		case c.Error != nil:
			s.Errors++
		case c.Skipped != "":
			s.Skipped++
		}
	}
}
