package report

import (
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/internal/gate"
	"github.com/commitcheck/commitcheck/internal/wholefile"
	"github.com/commitcheck/commitcheck/model"
)

// JUnitFormat is that of the files that JUnit fills. Other tools' results lack the bounds.
var JUnitFormat wholefile.Format = func(content *io.SectionReader) error {
	var file junitFile
	start := make([]byte, len("<?xml"))
	_, _ = content.ReadAt(start, 0) // a shorter file fails the comparison
	ours := string(start) == "<?xml" && xml.NewDecoder(content).Decode(&file) == nil &&
		len(file.Suites) > 0 && boundsPattern.MatchString(file.Suites[0].Bounds)
	if !ours {
		return errors.New("it is not a JUnit report that commitcheck wrote")
	}
	return nil
}

// boundsPattern matches how the bounds of a committer, a function and a program begin.
var boundsPattern = regexp.MustCompile(`^(--tasks |store=|--reader )`)

type junitFile struct {
	XMLName xml.Name      `xml:"testsuites"`
	Suites  []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name       string          `xml:"name,attr"`
	Tests      int             `xml:"tests,attr"`
	Failures   int             `xml:"failures,attr"`
	Errors     int             `xml:"errors,attr"`
	Skipped    int             `xml:"skipped,attr"`
	Seconds    float64         `xml:"time,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []*junitCase    `xml:"testcase"`
	Bounds     string          `xml:"system-out,omitempty"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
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

func problem(message string, c *check.Counterexample) *junitProblem {
	var b strings.Builder
	b.WriteString(message + "\n")
	if c != nil {
		Counterexample(&b, c)
	}
	return &junitProblem{message, b.String()}
}

// JUnit writes a suite per subject and a case per guarantee. With the outcome
// of a gate, only what is worse fails.
func JUnit(w io.Writer, reports []*check.Report, o *gate.Outcome) error {
	var suites []*junitSuite
	for _, r := range reports {
		s := &junitSuite{Name: r.Name, Seconds: float64(r.Elapsed.Milliseconds()) / 1000, Bounds: r.Bounds()}
		s.Properties = []junitProperty{{"coverage", string(r.Coverage)}}
		for _, result := range r.Results {
			s.testCase(result.Name).judge(r, result, o != nil)
		}
		if o != nil && o.Incomplete == nil && r.Operations != nil {
			s.testCase(gate.Operations)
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
	broken := strings.TrimSpace("broken " + where(result))
	switch {
	case result.Verdict == model.Broken && gated:
		c.Skipped = broken + ", and no worse than the baseline"
	case result.Verdict == model.Broken:
		c.Failure = problem(broken, result.Counterexample)
	case result.Verdict == model.Unknown && !r.Random():
		c.Error = problem("unknown: "+result.Reason, nil)
	case result.Verdict != model.Holds:
		c.Skipped = string(result.Verdict) + ": " + result.Reason
	}
}

func withGate(suites []*junitSuite, o *gate.Outcome) []*junitSuite {
	suite := func(name string) *junitSuite {
		i := slices.IndexFunc(suites, func(s *junitSuite) bool { return s.Name == name })
		if i < 0 {
			i = len(suites)
			suites = append(suites, &junitSuite{Name: name})
		}
		return suites[i]
	}
	if o.Incomplete != nil {
		suite("baseline").testCase("complete").Error = problem(o.Incomplete.Error(), nil)
	}
	for _, change := range o.Worse() {
		c := suite(change.Entry).testCase(change.Item)
		if c.Failure != nil { // operations, in a second phase
			change.Text = c.Failure.Message + "; " + change.Text
		}
		*c = junitCase{Class: c.Class, Name: c.Name, Failure: problem(change.Text, change.Counterexample)}
	}
	return suites
}

// testCase returns the case of that name, adding it if need be.
func (s *junitSuite) testCase(name string) *junitCase {
	i := slices.IndexFunc(s.Cases, func(c *junitCase) bool { return c.Name == name })
	if i < 0 {
		i = len(s.Cases)
		s.Cases = append(s.Cases, &junitCase{Class: s.Name, Name: name})
	}
	return s.Cases[i]
}

func (s *junitSuite) tally() {
	for _, c := range s.Cases {
		s.Tests++
		switch {
		case c.Failure != nil:
			s.Failures++
		case c.Error != nil:
			s.Errors++
		case c.Skipped != "":
			s.Skipped++
		}
	}
}
