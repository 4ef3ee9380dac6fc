package hadoopfs_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/properties"
)

const (
	misspelt = "atomic-rename"
	refusal  = `unknown feature "atomic-rename"; choose from hadoop-verbs, atomic-file-rename, atomic-dir-rename, ` +
		"exchange, sync, whole-objects, uploads, consistent-listing"
)

type supporter interface{ Supports(name string) bool }

func panicOf(f func()) (message string) {
	defer func() { message = fmt.Sprint(recover()) }()
	f()
	return ""
}

func TestAMisspeltFeaturePanics(t *testing.T) {
	for name, store := range map[string]supporter{
		"faultfs":                       faultfs.New(faultfs.HDFS),
		"wrapped faultfs":               hadoopfs.Wrap(faultfs.New(faultfs.HDFS)),
		"the disk":                      hadoopfs.Wrap(afero.NewOsFs()),
		"a store that declares nothing": hadoopfs.Wrap(afero.NewMemMapFs()),
	} {
		if got := panicOf(func() { store.Supports(misspelt) }); got != refusal {
			t.Errorf("%s: panicked with %s", name, got)
		}
	}
}

// asksIn is v1, but calls ask in one of its methods.
type asksIn struct {
	committer.FileOutput
	method string
	ask    func(afero.Fs)
}

func (c asksIn) Traits(j committer.Job) (committer.Traits, error) {
	if c.method == "Traits" {
		c.ask(j.FS)
	}
	return c.FileOutput.Traits(j)
}

func (c asksIn) CommitTask(t committer.Task) (committer.Message, error) {
	if c.method == "CommitTask" {
		c.ask(t.FS)
	}
	return c.FileOutput.CommitTask(t)
}

func TestAMisspeltFeatureLeavesASearchUnknown(t *testing.T) {
	for way, ask := range map[string]func(afero.Fs){
		"through hadoopfs": func(fsys afero.Fs) { hadoopfs.Wrap(fsys).Supports(misspelt) },
		"directly":         func(fsys afero.Fs) { fsys.(supporter).Supports(misspelt) },
	} {
		for _, method := range []string{"Traits", "CommitTask"} {
			t.Run(way+" in "+method, func(t *testing.T) {
				newCommitter := func() committer.Committer { return asksIn{method: method, ask: ask} }
				report, err := properties.Explore(t.Context(), newCommitter, properties.Setup{})
				testenv.Must(t, err)
				if got := report.Verdict(model.ExactlyOnce); got != model.Unknown {
					t.Errorf("the verdict is %s", got)
				}
				unwrapped := strings.Join(strings.Fields(report.String()), " ")
				if !strings.Contains(unwrapped, refusal) || !strings.Contains(unwrapped, "feature_test.go:") {
					t.Errorf("the report lacks the valid names, or the line that asked:\n%s", report)
				}
			})
		}
	}
}
