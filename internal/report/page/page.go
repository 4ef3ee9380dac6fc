// Package page writes the explorer: one HTML file that works offline and steps
// through runs. It knows nothing of jobs, and shows every string as text.
//
//	run := &page.Run{Title: "job.sh", Readers: []string{"listing"}}
//	run.Add(page.Step{Views: []page.View{{Class: "old"}}}, filesBefore)
//	run.Add(page.Step{Number: 1, Lane: "job", Text: "create a", Views: ...}, filesAfter)
//	err := page.Write(w, &page.Page{Title: "...", Sections: []page.Section{{Runs: []*page.Run{run}}}})
package page

import (
	"crypto/sha256"
	_ "embed" // the page's three files
	"encoding/base64"
	"html/template"
	"io"
)

// Page is all that one file shows.
type Page struct {
	Title string `json:"title"`
	// Subtitle is a command line or the like, set in a fixed-width font.
	Subtitle string `json:"subtitle,omitempty"`
	// Notes are the small print: assumptions, and what could not be shown.
	Notes []string `json:"notes,omitempty"`
	Table *Table   `json:"table,omitempty"`
	// Sections are shown one at a time. There must be at least one.
	Sections []Section `json:"sections"`
}

// Section is some runs side by side, and prose about them. In the prose, text
// between backticks is code, and a blank line starts a paragraph.
type Section struct {
	// ID names it in a link.
	ID    string `json:"id,omitempty"`
	Title string `json:"title,omitempty"`
	Text  string `json:"text,omitempty"`
	// A Question hides the runs and the Answer until the reader has chosen one
	// of the Choices. Right counts those from 0.
	Question string   `json:"question,omitempty"`
	Choices  []string `json:"choices,omitempty"`
	Right    int      `json:"right"`
	Answer   string   `json:"answer,omitempty"`
	Runs     []*Run   `json:"runs,omitempty"`
}

// Table is a grid of verdicts.
type Table struct {
	Title   string   `json:"title"`
	Columns []string `json:"columns"`
	Rows    []Row    `json:"rows"`
}

// Row has a cell for each column.
type Row struct {
	Name  string `json:"name"`
	Help  string `json:"help,omitempty"`
	Cells []Cell `json:"cells"`
}

// Cell is a verdict: "holds", "broken", "unknown" or "n/a". With none, it is only its Detail.
type Cell struct {
	Verdict string `json:"verdict,omitempty"`
	Detail  string `json:"detail,omitempty"`
	Help    string `json:"help,omitempty"`
	// Run, if set, opens at a click.
	Run *Run `json:"run,omitempty"`
}

var (
	//go:embed page.html
	html string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// Write writes the page.
func Write(w io.Writer, p *Page) error {
	layout, err := template.New("page").Parse(html)
	if err != nil {
		return err
	}
	hash := sha256.Sum256([]byte(script))
	return render(w, layout, map[string]any{
		"Page": p, "Style": template.CSS(style), "Script": template.JS(script),
		"ScriptHash": base64.StdEncoding.EncodeToString(hash[:]),
	})
}
