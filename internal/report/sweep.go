package report

import (
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/internal/jobcheck"
	"github.com/commitcheck/commitcheck/model"
)

// A longer sweep is shown in ranges of like points.
const maxSweepRows = 100

// Sweep writes what a crash would leave at each point of a run.
func Sweep(w io.Writer, s *jobcheck.Sweep) {
	heading(w, "One run:", s.Committer.Subject(s.Setup))
	t := newTable(2, "point", "phase", "view", "new files", "restored", "crash before")
	t.SetColumnConfigs([]table.ColumnConfig{{Number: 1, Align: text.AlignRight}, {Number: 4, Align: text.AlignRight}, wrapColumn(6, 44)})
	views := map[model.Class]int{}
	restored := 0
	for _, p := range s.Points {
		views[p.Class]++
		if p.Restored {
			restored++
		}
	}
	for from, to := 0, 0; from < len(s.Points); from = to + 1 {
		p := s.Points[from]
		to = from
		for len(s.Points) > maxSweepRows && to+1 < len(s.Points) && alike(p, s.Points[to+1]) {
			to++
		}
		next := nextStep(s, p)
		if to > from {
			next += ", ..."
		}
		t.AppendRow(table.Row{span(from+1, to+1), p.Phase.String(), p.Class, span(p.NewFiles, s.Points[to].NewFiles), yesNo(p.Restored), next})
	}
	fmt.Fprintf(w, "\n%s\n\n", t.Render())
	paragraph(w, "%d crash points: %d old, %d partial, %d new. Deleting %s restores the old tree at %d.",
		len(s.Points), views[model.Old], views[model.Partial], views[model.New], strings.Join(s.Scratch, " and "), restored)
	paragraph(w, "Coverage: %s.", model.Recorded)
	if s.Failure != "" {
		paragraph(w, "The run failed: %s.", s.Failure)
	}
}

func alike(a, b jobcheck.Point) bool {
	return a.Phase == b.Phase && a.Class == b.Class && a.Restored == b.Restored
}

func nextStep(s *jobcheck.Sweep, p jobcheck.Point) string {
	if p.Next.Path == "" {
		return "(the end)"
	}
	return s.Name(p.Process) + " " + p.Next.Name() + " " + escape.Line(path.Base(p.Next.Path))
}

func span(from, to int) string {
	if from == to {
		return strconv.Itoa(from)
	}
	return fmt.Sprintf("%d-%d", from, to)
}

func yesNo(b bool) string {
	if b {
		return "yes"
	}
	return "no"
}
