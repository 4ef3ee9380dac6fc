package main

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/report"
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

// saveFlag is the directory for counterexamples.
type saveFlag struct {
	flag string
	dir  string // "" for none
}

func (f *saveFlag) add(cmd *cobra.Command, name string) {
	f.flag = "--" + name
	addDirectory(cmd, &f.dir, name, "save each counterexample as a scenario file in this `directory`")
}

// path does without filepath.Join, which would take link/.. for the link's own directory.
func (f *saveFlag) path(subject, guarantee string) string {
	dir := f.dir
	if !os.IsPathSeparator(dir[len(dir)-1]) {
		dir += string(filepath.Separator)
	}
	return dir + subject + "-" + guarantee + ".yaml"
}

// check refuses, before the search, any file that it could come to write.
func (f *saveFlag) check(cmd *cobra.Command, subject string, guarantees []model.Guarantee) error {
	return checkFiles(cmd, nil, f.outputs(subject, guarantees))
}

// outputs lists the directory that write would make, or else the files that it could write.
func (f *saveFlag) outputs(subject string, guarantees []model.Guarantee) (outputs []output) {
	if f.dir == "" {
		return nil
	}
	if missing := firstMissing(f.dir); missing != "" {
		return []output{{flag: f.flag, path: missing}}
	}
	for _, g := range guarantees {
		outputs = append(outputs, output{f.flag, f.path(subject, string(g)), scenarioFormat})
	}
	return outputs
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

func (f *saveFlag) write(cmd *cobra.Command, r *check.Report) error {
	for _, result := range r.Results {
		if f.dir == "" || result.Counterexample == nil {
			continue
		}
		if err := os.MkdirAll(f.dir, 0o777); err != nil {
			return err
		}
		path := f.path(r.Name, result.Name)
		if err := scenarioFormat.Write(path, func(w io.Writer) error {
			_, err := io.WriteString(w, report.Scenario(result.Counterexample).String())
			return err
		}); err != nil {
			return err
		}
		notify(cmd, "saved "+path)
	}
	return nil
}
