package report

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/internal/jobcheck"
	"github.com/commitcheck/commitcheck/internal/report/page"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/model"
)

var costHeader = []string{"committer", "setup", "tasks", "commit-job", "on driver", "files copied\nin commit-job", "estimated\ncommit-job", "estimated\npartial window"}

func measured(c *jobcheck.Cost) bool { return c.Refusal == "" && c.Failure == "" }

func opensEarly(c *jobcheck.Cost) bool { return c.Partial.Requests > 0 && c.Opens < model.CommitJob }

func costRow(c *jobcheck.Cost, rates jobcheck.Rates) []string {
	row := []string{escape.Line(c.Committer.Name)}
	if !measured(c) {
		return append(row, strings.Fields(strings.Repeat("n/a ", len(costHeader)-1))...)
	}
	commit := c.Phases[model.CommitJob]
	for _, n := range []int{c.Phases[model.Setup].Operations, c.Phases[model.Tasks].Operations, commit.Operations, c.Driver.Operations, commit.Copies} {
		row = append(row, count(float64(n)))
	}
	window := seconds(rates.Seconds(c.Partial))
	if c.Partial.Requests == 0 {
		window = "none"
	} else if opensEarly(c) {
		window = "* " + window
	}
	return append(row, seconds(rates.Seconds(commit)), window)
}

func count(n float64) string { return humanize.Comma(int64(math.Round(n))) }

// seconds words an estimate, in no more digits than it deserves.
func seconds(s float64) string {
	unit := "s"
	switch {
	case s == 0:
	case s < 1:
		s = s * 1000
		unit = "ms"
	case s >= 48*3600:
		s = s / (24 * 3600)
		unit = "days"
	case s >= 2*3600:
		s = s / 3600
		unit = "h"
	case s >= 120:
		s = s / 60
		unit = "min"
	}
	s, _ = strconv.ParseFloat(strconv.FormatFloat(s, 'g', 2, 64), 64)
	return humanize.Commaf(s) + " " + unit
}

func costNotes(costs []*jobcheck.Cost, rates jobcheck.Rates) []string {
	notes := []string{fmt.Sprintf("Operations are counted, by phase. Times are estimates, not measurements: one request at a time, "+
		"at --latency %v each, and data files of --file-size %s copied at --copy-rate %s a second.",
		rates.Latency, humanize.IBytes(rates.FileSize), humanize.IBytes(rates.CopyRate))}
	for _, c := range costs {
		if measured(c) && opensEarly(c) {
			notes = append(notes, "* Opens before job commit, so it also lasts for as long as the tasks compute. The estimate has only their requests, task after task.")
			break
		}
	}
	for _, c := range costs {
		if c.Committer.Why != "" {
			notes = append(notes, c.Committer.Name+": "+c.Committer.Why)
		}
		if c.Refusal != "" {
			notes = append(notes, fmt.Sprintf("%s is n/a: %s.", c.Committer.Name, c.Refusal))
		} else if c.Failure != "" {
			notes = append(notes, fmt.Sprintf("%s is n/a, since its run failed: %s.", c.Committer.Name, c.Failure))
		}
	}
	return notes
}

func tableRow(cells []string) (row table.Row) {
	for _, cell := range cells {
		row = append(row, cell)
	}
	return row
}

// Cost writes each committer's operations and estimated times.
func Cost(w io.Writer, costs []*jobcheck.Cost, rates jobcheck.Rates) {
	bounds(w, "One run:", costs[0].Committer.Subject(costs[0].Setup))
	t := newTable(2, tableRow(costHeader)...)
	var columns []table.ColumnConfig
	for number := 2; number <= len(costHeader); number++ {
		columns = append(columns, table.ColumnConfig{Number: number, Align: text.AlignRight, AlignHeader: text.AlignRight})
	}
	t.SetColumnConfigs(columns)
	for _, c := range costs {
		t.AppendRow(tableRow(costRow(c, rates)))
	}
	fmt.Fprintf(w, "\n%s\n\n", t.Render())
	for _, note := range costNotes(costs, rates) {
		paragraph(w, "%s", note)
	}
}

// CostJSON is Cost for scripts.
func CostJSON(w io.Writer, costs []*jobcheck.Cost, rates jobcheck.Rates) error {
	var committers []map[string]any
	for _, c := range costs {
		out := map[string]any{"name": c.Committer.Name, "refusal": c.Refusal, "failure": c.Failure, "commit_job_ops": nil}
		committers = append(committers, out)
		if !measured(c) {
			continue
		}
		commit := c.Phases[model.CommitJob]
		out["setup_ops"] = c.Phases[model.Setup].Operations
		out["tasks_ops"] = c.Phases[model.Tasks].Operations
		out["commit_job_ops"] = commit.Operations
		out["driver_ops"] = c.Driver.Operations
		out["commit_job_requests"] = commit.Requests
		out["commit_job_copies"] = commit.Copies
		out["estimated_commit_job_seconds"] = rates.Seconds(commit)
		out["estimated_partial_seconds"] = rates.Seconds(c.Partial)
		out["partial_from"] = ""
		if c.Partial.Requests > 0 {
			out["partial_from"] = c.Opens.String()
		}
	}
	return JSON(w, map[string]any{
		"version": jsonVersion, "setup": setupJSON(costs[0].Committer.Subject(costs[0].Setup)), "committers": committers,
		"rates": map[string]any{"latency_seconds": rates.Latency.Seconds(), "file_bytes": rates.FileSize, "copy_bytes_per_second": rates.CopyRate},
	})
}

// CostPage plots cost against job size, above the table of one of the sizes.
func CostPage(costs []*jobcheck.Cost, bySize [][]*jobcheck.Cost, rates jobcheck.Rates) *page.Plots {
	p := &page.Plots{
		Title: "The price of job commit", Subtitle: "commitcheck cost " + settings.Committer.Describe(costs[0].Setup), Notes: costNotes(costs, rates), XLabel: "tasks",
		TableTitle: fmt.Sprintf("Operations and estimates at %s tasks", count(float64(costs[0].Setup.Tasks))), Header: costHeader,
	}
	for _, c := range costs {
		p.Rows = append(p.Rows, costRow(c, rates))
	}
	plot := func(title string, word func(float64) string, value func(*jobcheck.Cost) float64) {
		plot := page.Plot{Title: title, Word: word}
		for i, c := range costs {
			line := page.Line{Name: c.Committer.Name}
			for _, sized := range bySize {
				if measured(sized[i]) {
					line.Points = append(line.Points, [2]float64{float64(sized[i].Setup.Tasks), value(sized[i])})
				}
			}
			plot.Lines = append(plot.Lines, line)
		}
		p.Plots = append(p.Plots, plot)
	}
	plot("Operations in job commit", count, func(c *jobcheck.Cost) float64 { return float64(c.Phases[model.CommitJob].Operations) })
	plot("Estimated time of job commit", seconds, func(c *jobcheck.Cost) float64 { return rates.Seconds(c.Phases[model.CommitJob]) })
	plot("Estimated partial window", seconds, func(c *jobcheck.Cost) float64 { return rates.Seconds(c.Partial) })
	return p
}
