package record

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/report"
	"github.com/commitcheck/commitcheck/internal/report/page"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// result is a report, with a recording's own fields at hand.
type result struct {
	*Details
	Verdict model.Verdict
	Notes   []string
	report  *check.Report
}

func analysed(ctx context.Context, o Options) (*result, error) {
	r, err := Run(ctx, o)
	if err != nil {
		return nil, err
	}
	return &result{r.Details.(*Details), r.Verdict(), r.Notes, r}, nil
}

// verdicts prints those of all-or-nothing, cleanable, durable and exactly-once.
func (r *result) verdicts() string {
	var words []string
	for _, result := range r.report.Results {
		words = append(words, string(result.Verdict))
	}
	return strings.Join(words, " ")
}

// sketch prints ranges as in "old*3 partial new".
func sketch(ranges []Range) string {
	var words []string
	for _, r := range ranges {
		words = append(words, strings.TrimSuffix(fmt.Sprint(r.Result, "*", r.Last-r.First+1), "*1"))
	}
	return strings.Join(words, " ")
}

// The fixture was saved in format 1 and has every kind of change. Never record it again.
const formatOne = "testdata/format-1.recording"

func TestFormatOneStillOpens(t *testing.T) {
	r, err := analysed(t.Context(), Options{Open: formatOne, Power: true})
	testenv.Must(t, err)
	var text bytes.Buffer
	report.Check(&text, r.report)
	want, err := os.ReadFile("testdata/format-1.txt")
	testenv.Must(t, err)
	if diff := cmp.Diff(string(want), text.String()); diff != "" {
		t.Error(diff)
	}
}

func TestWriteOutAState(t *testing.T) {
	for state, want := range map[int]map[string]string{
		0: {"a": "old\n"},
		3: {"a": "old\n", "_t/b 数": "one\n"},
	} {
		o := Options{Open: formatOne, State: state, To: filepath.Join(t.TempDir(), "state")}
		_, err := analysed(t.Context(), o)
		testenv.Must(t, err)
		got := map[string]string{}
		testenv.Must(t, filepath.WalkDir(o.To, func(path string, _ os.DirEntry, _ error) error {
			if data, err := os.ReadFile(path); err == nil {
				got[filepath.ToSlash(path[len(o.To)+1:])] = string(data)
			}
			return nil
		}))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("state %d: %s", state, diff)
		}
		if _, err := analysed(t.Context(), o); err == nil {
			t.Error("wrote over a directory")
		}
	}
}

func TestHTML(t *testing.T) {
	r, err := Run(t.Context(), Options{Open: formatOne, Power: true, Page: true})
	testenv.Must(t, err)
	var html bytes.Buffer
	testenv.Must(t, page.Write(&html, report.VerdictsPage(t.Context(), "title", []*check.Report{r})))
	for _, want := range []string{`"number":4,"lane":"job","text":"link b","views":[{"class":"partial"}]`, `"number":1,"lane":"job","text":"state 11, after `, `"4 bytes, old"`, "job breaks durable in state"} {
		if !bytes.Contains(html.Bytes(), []byte(want)) {
			t.Errorf("the page lacks %s", want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, o := range map[string]Options{
		"give a directory and a command": {Dir: "out"},
		"is never run":                   {Open: formatOne, Retry: true},
		"choose from":                    {Open: formatOne, Reader: "spark"},
		"no state 999":                   {Open: formatOne, State: 999, To: filepath.Join(t.TempDir(), "state")},
		"not written by --save":          {Open: "testdata/format-1.txt"},
	} {
		if _, err := analysed(t.Context(), o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v; want %q", err, want)
		}
	}
}
