// Package course is a short course on commit protocols. A lesson is prose, a
// question, and scenarios whose expectations keep the answer true.
package course

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/commitcheck/commitcheck/scenarios"
)

//go:embed lessons
var files embed.FS

// Lesson is one directory of lessons, named NUMBER-NAME. In its prose, a blank
// line starts a paragraph and backticks mark code.
type Lesson struct {
	Number int    `yaml:"-"`
	Name   string `yaml:"-"`

	Title, Text, Question string
	Choices               []string
	// Right counts the choices from 1.
	Right  int
	Answer string

	Scenarios []*scenarios.Scenario `yaml:"-"`
}

// Lessons returns the course, in order.
func Lessons() (lessons []*Lesson) {
	dirs, _ := fs.Glob(files, "lessons/*")
	for i, dir := range dirs {
		lesson, err := read(dir)
		if err != nil {
			panic(fmt.Errorf("%s: %w", dir, err)) // the tests read them all
		}
		lesson.Number = i + 1
		lessons = append(lessons, lesson)
	}
	return lessons
}

func read(dir string) (*Lesson, error) {
	var file struct {
		Lesson `yaml:",inline"`
		Names  []string `yaml:"scenarios"`
	}
	data, err := files.ReadFile(dir + "/lesson.yaml")
	if err != nil {
		return nil, err
	}
	if err := yaml.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	_, file.Name, _ = strings.Cut(path.Base(dir), "-")
	for _, name := range file.Names {
		data, err = files.ReadFile(dir + "/" + name + ".yaml")
		if err != nil {
			return nil, err
		}
		s, err := scenarios.Parse(name, data)
		if err != nil {
			return nil, err
		}
		file.Scenarios = append(file.Scenarios, s)
	}
	return &file.Lesson, nil
}

// Find returns the lesson with that number or name, in any letter case.
func Find(key string) (*Lesson, error) {
	lessons := Lessons()
	var names []string
	for _, l := range lessons {
		if key == strconv.Itoa(l.Number) || strings.EqualFold(key, l.Name) {
			return l, nil
		}
		names = append(names, l.Name)
	}
	return nil, fmt.Errorf("no lesson %q; choose from 1 to %d, or from %s", key, len(lessons), strings.Join(names, ", "))
}
