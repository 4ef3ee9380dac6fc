package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/report"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/scenarios"
)

var (
	storeSummaries = []report.Entry{
		{Name: "hdfs", Summary: "Rename and recursive delete are atomic. Rename onto a directory moves inside it."},
		{Name: "local", Summary: "Linux. Recursive delete goes entry by entry. Only what is synced outlasts power."},
		{Name: "s3", Summary: "Objects appear whole. Rename is copy then delete, object by object."},
		{Name: "gcs", Summary: "As s3, but renaming one file is atomic."},
		{Name: "s3-eventual", Summary: "As s3, and a listing may lag, at the cost of one fault from the budget."},
	}
	readerSummaries = []report.Entry{
		{Name: "listing", Summary: "What Spark lists: no _name or .name, but _key=value (or the committer's own reader)."},
		{Name: "marker", Summary: "A listing, but only while _SUCCESS exists; until then it waits."},
		{Name: "glob", Summary: "Every data file, hidden ones included, as **/*.parquet does."},
	}
	faultSummaries = []report.Entry{
		{Name: "kill", Summary: "An attempt dies before one of its steps."},
		{Name: "error", Summary: "An operation has no effect and fails, or returns false."},
		{Name: "lost-ack", Summary: "An operation takes effect and reports failure."},
		{Name: "late", Summary: "An operation reports failure and takes effect later."},
		{Name: "lost-report", Summary: "A task commits and the driver never hears of it."},
		{Name: "zombie", Summary: "The driver gives an attempt up for dead, and it keeps running."},
		{Name: "restart", Summary: "The driver dies. A new one recovers, or runs the job again."},
		{Name: "power", Summary: "All stop, and unsynced data and names are lost (on local)."},
	}
)

func newListCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "list",
		Short:             "Committers, stores, readers, faults, guarantees and scenarios",
		Args:              cobra.ExactArgs(0),
		ValidArgsFunction: cobra.NoFileCompletions,
		Run: func(cmd *cobra.Command, _ []string) {
			var committers, guarantees, builtins []report.Entry
			for _, b := range committer.Builtins() {
				committers = append(committers, report.Entry{Name: b.Name, Summary: b.Summary})
			}
			for _, g := range model.Guarantees() {
				guarantees = append(guarantees, report.Entry{Name: string(g), Summary: g.Meaning()})
			}
			for _, s := range scenarios.Builtins() {
				summary, _, _ := strings.Cut(s.About, "\n")
				builtins = append(builtins, report.Entry{Name: s.Name, Summary: summary})
			}
			headings := []string{"Committers", "Stores", "Readers", "Faults", "Guarantees", "Scenarios"}
			for i, entries := range [][]report.Entry{committers, storeSummaries, readerSummaries, faultSummaries, guarantees, builtins} {
				if i > 0 {
					fmt.Fprintln(cmd.OutOrStdout())
				}
				report.List(cmd.OutOrStdout(), headings[i], entries)
			}
		},
	}
}
