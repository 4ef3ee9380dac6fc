package page_test

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"
	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/course"
	"github.com/commitcheck/commitcheck/internal/gofunc"
	"github.com/commitcheck/commitcheck/internal/jobcheck"
	"github.com/commitcheck/commitcheck/internal/report"
	"github.com/commitcheck/commitcheck/internal/report/page"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func startBrowser(t testing.TB) *rod.Page {
	chromium, err := exec.LookPath("chromium")
	testenv.Need(t, err == nil, "chromium on PATH: apt-get install chromium")
	l := launcher.New().Bin(chromium).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("no-first-run").
		Set("disable-background-networking").Set("disable-component-update").Set("disable-sync")
	browser := rod.New().Context(t.Context()).ControlURL(l.MustLaunch())
	t.Cleanup(func() {
		l.Kill()
		l.Cleanup()
	})
	p := browser.MustConnect().MustPage().MustSetViewport(1280, 1000, 1, false)
	p.MustEvalOnNewDocument(`window.pageErrors = [];
		for (const kind of ["error", "securitypolicyviolation"]) addEventListener(kind, (e) => pageErrors.push(e.message ?? kind));`)
	return p
}

func save(t testing.TB, p *page.Page) string {
	file := must(os.Create(filepath.Join(t.TempDir(), "page.html")))
	defer file.Close()
	if err := page.Write(file, p); err != nil {
		t.Fatal(err)
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file.Name()), "/")}).String()
}

type tab struct {
	*rod.Page
	t *testing.T
}

func (b tab) text(selector string) string {
	return b.MustEval(`(s) => [...document.querySelectorAll(s)].filter((e) => e.checkVisibility()).map((e) => e.textContent).join("|")`, selector).Str()
}

// shows waits until the visible elements' texts, with "|" between, contain want.
func (b tab) shows(selector, want string) {
	b.t.Helper()
	for end := time.Now().Add(10 * time.Second); !strings.Contains(b.text(selector), want); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			b.t.Fatalf("%s shows %q, without %q; errors: %v", selector, b.text(selector), want, b.MustEval(`() => pageErrors`))
		}
	}
}

// click presses the mouse at a fraction of an element's width.
func (b tab) click(selector string, across float64) {
	at := b.MustEval(`(s, across) => {
		const e = document.querySelector(s);
		e.scrollIntoView({block: "nearest"});
		const box = e.getBoundingClientRect();
		return {x: box.left + box.width * across, y: box.top + box.height / 2};
	}`, selector, across)
	b.Mouse.MustMoveTo(at.Get("x").Num(), at.Get("y").Num()).MustClick(proto.InputMouseButtonLeft)
}

var (
	v1 = jobcheck.Committer{Name: "v1", New: committer.V1}
	v2 = jobcheck.Committer{Name: "v2", New: committer.V2}
)

func comparison(t *testing.T) *page.Page {
	req := jobcheck.Request{Setup: settings.Setup{Tasks: 1}, Guarantees: model.Guarantees()}
	return report.VerdictsPage(t.Context(), "compare", must(jobcheck.Compare(t.Context(), []jobcheck.Committer{v1, v2}, req)))
}

func TestInChromium(t *testing.T) {
	testenv.Integration(t)
	browser := startBrowser(t)
	run := func(name, address string, test func(tab)) {
		t.Run(name, func(t *testing.T) {
			b := tab{browser.Timeout(time.Minute), t}
			defer b.CancelTimeout()
			b.MustNavigate("about:blank").MustNavigate(address).MustWaitLoad()
			test(b)
			if pageErrors := b.MustEval(`() => pageErrors.concat(performance.getEntriesByType("resource").map((r) => r.name))`).Arr(); len(pageErrors) > 0 {
				t.Errorf("errors or requests: %v", pageErrors)
			}
		})
	}
	compared := save(t, comparison(t))
	run("stepping", compared, stepping)
	run("counterexample", compared, counterexample)
	run("link", compared+"#v2/3", func(b tab) {
		b.shows("#title, #link, .who", "v2|step 3 of")
		phoneFits(b)
	})
	run("bad link", compared+"#%zz/x", func(b tab) { b.shows("#title", "v1") })
	run("lesson", save(t, must(course.Page(t.Context(), course.Lessons()[:2])))+"#v2", lesson)
	run("invariant", save(t, functionPage(t)), invariant)
	run("markup", save(t, markupEverywhere()), markupStaysText)
	run("long run", save(t, longRun()), func(b tab) {
		b.shows("#thinned", "Thinned: 101 of 201 states")
		b.shows(".label", "99 others")
		b.shows("#store .added", "f100")
		b.click("#store .more", 0.5)
		b.shows("#store", "f99")
	})
}

func stepping(b tab) {
	b.shows("#readers .chip", "◐ partial|○ old|◐ partial")
	b.shows("#store .gone .path, #store .added .path", "part-00000-J1-f0-a0|part-00000-J1-f0-a0")
	b.shows("#cleaned .path", "/out/|part-00000-J1-f0-a0")
	b.Keyboard.MustType(input.ArrowLeft)
	b.shows("#readers .chip, #cleaned .chip", "○ old|○ old|◐ partial|○ old")
	b.click("#timeline .scrubber", 0.001)
	b.shows("#step", "Before the first step")
	b.click("#play", 0.5)
	b.shows("#step", "mkdirs /out/_temporary/0")
	b.click(".strips .scrubber:last-of-type", 0.999)
	b.shows("#title, #play, #step code", "v2|Play|report success")
	b.MustWait(`() => location.hash === document.querySelector("#link").hash`)
}

func counterexample(b tab) {
	b.click(`td.broken a[href="#v2-exactly-once"]`, 0.5)
	b.shows("#title", "v2 breaks exactly-once")
	b.shows("#timeline .fault", "kill")
	b.shows("#ending", "one attempt's output per task")
}

// functionPage is of a writer that empties a file before it fills it, and a recovery that repairs nothing.
func functionPage(t *testing.T) *page.Page {
	setup := gofunc.Setup{
		Name: "save", Files: map[string]string{"/settings": "old", "/other": ""}, Faults: "kill",
		Recover: func(afero.Fs) error { return nil },
		Invariant: func(fs afero.Fs, _ []bool) error {
			if data, _ := afero.ReadFile(fs, "/settings"); len(data) != 3 {
				return errors.New(markup)
			}
			return nil
		},
	}
	writer := func(fs afero.Fs) error { return afero.WriteFile(fs, "/settings", []byte("new"), 0o666) }
	r := must(gofunc.Check(t.Context(), setup, []func(afero.Fs) error{writer}, check.Options{}))
	return report.VerdictsPage(t.Context(), "save", []*check.Report{r})
}

func invariant(b tab) {
	b.shows(".tally", "0 of 7 broken")
	b.shows("#readers .chip, #readers .path", "✓ holds|/settings")
	b.click(`td.broken a[href="#save-invariant"]`, 0.5)
	b.shows("#timeline .fault", "kill")
	b.shows("#timeline .views > span", "unchecked|broken")
	b.shows("#readers .chip, #readers h4 small", "✕ broken|The invariant says: "+markup)
	b.shows("#ending", markup)
	if marks := b.MustEval(`() => document.querySelectorAll("#timeline .change").length`).Int(); marks != 1 {
		b.t.Errorf("%d steps are drawn as changes, and only the writer's is one", marks)
	}
	if files := b.text("#readers .path"); files != "/settings" {
		b.t.Errorf("the invariant is said to read %s", files)
	}
	b.Keyboard.MustType(input.ArrowLeft)
	b.shows("#readers .chip", "unchecked")
	phoneFits(b)
}

func phoneFits(b tab) {
	defer b.MustSetViewport(1280, 1000, 1, false)
	if width := b.MustSetViewport(360, 700, 1, false).MustEval(`() => document.documentElement.scrollWidth`).Int(); width > 360 {
		b.t.Errorf("the page is %d px wide on a phone of 360", width)
	}
}

func lesson(b tab) {
	b.shows(".quiz", "How many data files")
	if early := b.text(".answer, .strips, #explorer"); early != "" {
		b.t.Errorf("shown before the prediction: %s", early)
	}
	b.click(".choice", 0.5)
	b.shows(".choice.wrong, .choice.right", "Two|Three")
	b.shows(".answer", "What happensThree")
	b.shows("#readers .chip", "partial")
	phoneFits(b)
}

const markup = `</script><!--<b id=x>"'&amp; 100% 数据`

func markupEverywhere() *page.Page {
	newRun := func() *page.Run {
		run := &page.Run{Title: markup, Caption: markup, Ending: markup, Readers: []string{markup}, Cleanup: markup, MarksScratch: true}
		view := page.View{Class: "new", Note: markup}
		step := page.Step{Lane: markup, Text: markup, Outcome: markup, Fault: markup, Phase: markup, Views: []page.View{view}, Cleaned: view, Broken: []string{markup}}
		run.Add(step, map[string]page.File{markup: {Label: markup, Seen: 1}, "__proto__": {}})
		return run
	}
	row := page.Row{Name: markup, Help: markup, Cells: []page.Cell{{Verdict: "broken", Detail: markup, Help: markup, Run: newRun()}}}
	return &page.Page{
		Title: markup, Subtitle: markup, Notes: []string{markup}, Table: &page.Table{Title: markup, Columns: []string{markup}, Rows: []page.Row{row}},
		Sections: []page.Section{{Title: markup, Text: markup, Runs: []*page.Run{newRun()}}},
	}
}

func markupStaysText(b tab) {
	b.click("td a", 0.5)
	b.shows("td a.current", markup)
	for _, selector := range []string{"h1", "footer", "#section p", "#title", "#step code", "#readers .path", "#ending"} {
		b.shows(selector, markup)
	}
	b.shows("#store", "__proto__")
	if b.MustHas("#x") {
		b.t.Error("text became an element")
	}
}

// longRun has a lane and a file for every second step, and lacks the others.
func longRun() *page.Page {
	run := &page.Run{Readers: []string{"listing"}}
	for i := range 101 {
		files := map[string]page.File{}
		for f := range i {
			files[fmt.Sprint("f", f+1)] = page.File{}
		}
		run.Add(page.Step{Number: 2 * i, Lane: strings.Repeat("x", i), Views: []page.View{{Class: "old"}}}, files)
	}
	return &page.Page{Sections: []page.Section{{Runs: []*page.Run{run}}}}
}

// BenchmarkOpen is the time from navigation until a run of 2,000 steps is drawn.
func BenchmarkOpen(b *testing.B) {
	browser := startBrowser(b)
	p := &page.Page{Sections: []page.Section{must(jobcheck.SweepSection(b.Context(), []jobcheck.Committer{v1}, settings.Setup{Tasks: 105}))}}
	address := save(b, p)
	for b.Loop() {
		browser.MustNavigate("about:blank").MustNavigate(address).MustWaitLoad().MustWaitIdle()
		if err := browser.WaitRepaint(); err != nil || !browser.MustHas("#store .added") {
			b.Fatal("nothing was drawn", err)
		}
	}
	b.ReportMetric(float64(len(p.Sections[0].Runs[0].Frames)), "steps")
}
