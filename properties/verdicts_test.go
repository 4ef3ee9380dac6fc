package properties_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/hadoopconf"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/properties"
)

var updateVerdicts = flag.Bool("update-verdicts", false, "rewrite "+verdictsFile+" from what the search finds")

const verdictsFile = "testdata/verdicts.txt"

// A committer that breaks one guarantee more, or one fewer, or in another phase,
// is no longer the one that it is a port of.
func TestEachCommitterBreaksExactlyWhatItIsKnownTo(t *testing.T) {
	data, err := os.ReadFile(verdictsFile)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(data), "\n")
	for i, line := range lines {
		question, want, isCase := strings.Cut(line, " ->")
		if !isCase || strings.HasPrefix(line, "#") {
			continue
		}
		t.Run(fmt.Sprint("line-", i+1), func(t *testing.T) {
			newCommitter, setup := readQuestion(t, question)
			r, err := properties.Explore(t.Context(), newCommitter, setup)
			if err != nil {
				t.Fatal(err)
			}
			got := summary(r)
			if lines[i] = question + " -> " + got; got != strings.TrimSpace(want) && !*updateVerdicts {
				t.Errorf("%s\nwant%s\n got %s\n%s", question, want, got, r)
			}
		})
	}
	if *updateVerdicts {
		if err := os.WriteFile(verdictsFile, []byte(strings.Join(lines, "\n")), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// confPrefixes keeps the file's lines short.
var confPrefixes = strings.NewReplacer("fo.", "mapreduce.fileoutputcommitter.", "mc.", "mapreduce.manifest.committer.",
	"dynamic", "spark.sql.sources.partitionOverwriteMode=dynamic", "custom", "commitcheck.spark.custom.locations=true")

func readQuestion(t *testing.T, question string) (func() committer.Committer, properties.Setup) {
	words := strings.Fields(confPrefixes.Replace(question))
	setup, conf := settings.Setup{Tasks: 1, Files: 1, Attempts: 1}, map[string]string{}
	byName := map[string]settings.Setting{}
	for _, s := range settings.Committer.Settings() {
		byName[s.Name] = s
	}
	for _, word := range words[1:] {
		key, value, _ := strings.Cut(word, "=")
		if strings.Contains(key, ".") {
			conf[key] = value
		} else if err := byName[key].Set(&setup, value); err != nil {
			t.Fatal(err)
		}
	}
	choice, err := hadoopconf.Choose(words[0], hadoopconf.Conf{Values: conf}, "")
	if err != nil {
		t.Fatal(err)
	}
	return choice.New, properties.Setup(setup)
}

func summary(r *properties.Report) string {
	if r.Verdict(model.WholeFiles) == model.NotApplicable {
		return "n/a"
	}
	text := fmt.Sprint(r.Views(), " views")
	for _, g := range model.Guarantees() {
		switch r.Verdict(g) {
		case model.Unknown:
			return "unknown"
		case model.Broken:
			text += ", " + string(g) + " "
			for _, phase := range r.Phases(g) {
				text += strings.ToUpper(phase.String()[:1])
			}
		}
	}
	return text
}
