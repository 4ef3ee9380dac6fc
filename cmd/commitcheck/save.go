package main

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/wholefile"
	"github.com/commitcheck/commitcheck/internal/yamlfile"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/scenarios"
)

var scenarioFormat wholefile.Format = func(content *io.SectionReader) error {
	data, err := yamlfile.ReadAll(content)
	if err != nil {
		return err
	}
	if _, err := scenarios.Parse("", data); err != nil {
		return errors.New("it is not a valid scenario")
	}
	return nil
}

// saveFlag is the directory for counterexamples, or "" for none.
type saveFlag string

func (f *saveFlag) add(cmd *cobra.Command) {
	addDirectory(cmd, (*string)(f), "save", "save each counterexample as a scenario file in this `directory`")
}

// path does without filepath.Join, which would take link/.. for the link's own directory.
func (f saveFlag) path(subject check.Subject, guarantee string) string {
	dir := string(f)
	if !os.IsPathSeparator(dir[len(dir)-1]) {
		dir += string(filepath.Separator)
	}
	return dir + subject.Name + "-" + guarantee + ".yaml"
}

// check refuses, before the search, any file that it could come to write.
func (f saveFlag) check(cmd *cobra.Command, subject check.Subject, guarantees []model.Guarantee) error {
	if f == "" {
		return nil
	}
	if missing := firstMissing(string(f)); missing != "" {
		return checkFiles(cmd, nil, []output{{flag: "--save", path: missing}})
	}
	var outputs []output
	for _, g := range guarantees {
		outputs = append(outputs, output{"--save", f.path(subject, string(g)), scenarioFormat})
	}
	return checkFiles(cmd, nil, outputs)
}

// firstMissing returns the first directory that os.MkdirAll would make, or "".
func firstMissing(dir string) string {
	for end := 1; end <= len(dir); end++ {
		if end < len(dir) && !os.IsPathSeparator(dir[end]) {
			continue
		}
		if _, err := os.Stat(dir[:end]); errors.Is(err, fs.ErrNotExist) {
			return dir[:end]
		}
	}
	return ""
}

func (f saveFlag) write(cmd *cobra.Command, r *check.Report) error {
	for _, result := range r.Results {
		if f == "" || result.Scenario == nil {
			continue
		}
		if err := os.MkdirAll(string(f), 0o777); err != nil {
			return err
		}
		path := f.path(r.Subject, result.Name)
		if err := scenarioFormat.Write(path, func(w io.Writer) error {
			_, err := io.WriteString(w, result.Scenario.String())
			return err
		}); err != nil {
			return err
		}
		notify(cmd, "saved "+path)
	}
	return nil
}
