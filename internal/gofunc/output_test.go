package gofunc

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/model"
)

// publish writes a file under a temporary name, and renames it into /out.
func publish(temp, name string, syncFile, syncName bool) func(afero.Fs) error {
	return func(disk afero.Fs) error {
		err := inOrder(
			func() error { return create(disk, temp, "rows of "+name, syncFile) },
			func() error { return disk.Rename(temp, "/out/"+name) })
		if err == nil && syncName {
			return syncDir(disk, "/out")
		}
		return err
	}
}

func inSequence(writers ...func(afero.Fs) error) func(afero.Fs) error {
	return func(disk afero.Fs) error {
		for _, writer := range writers {
			if err := writer(disk); err != nil {
				return err
			}
		}
		return nil
	}
}

func TestOutputGuarantees(t *testing.T) {
	type writers = []func(afero.Fs) error
	a := publish("/out/.a.csv", "a.csv", true, true)
	b := publish("/out/.b.csv", "b.csv", true, true)
	marker := func(disk afero.Fs) error { return create(disk, "/out/_SUCCESS", "", false) }
	tidy := func(disk afero.Fs) error { return disk.RemoveAll("/out/.a.csv") }
	for name, c := range map[string]struct {
		setup   Setup
		writers writers
		want    string
	}{
		"two writers":       {Setup{}, writers{a, b}, "all-or-nothing holds, durable holds, complete holds"},
		"two files":         {Setup{Faults: "none"}, writers{inSequence(a, b)}, "all-or-nothing broken, complete holds"},
		"two files, marked": {Setup{Faults: "error", Reader: model.Marker}, writers{inSequence(a, b, marker)}, "all-or-nothing holds, complete holds"},
		"glob":              {Setup{Faults: "none", Reader: model.Glob}, writers{a}, "all-or-nothing broken, complete holds"},
		"no directory sync": {Setup{}, writers{publish("/t", "a.csv", true, false)}, "all-or-nothing holds, durable broken, complete broken"},
		"no file sync":      {Setup{}, writers{publish("/t", "a.csv", false, true)}, "all-or-nothing broken, durable broken, complete broken"},
		"one temporary name": {
			Setup{Faults: "none"}, writers{publish("/t", "a.csv", false, false), publish("/t", "b.csv", false, false)},
			"all-or-nothing broken, complete broken",
		},
		"an ignored error": {
			Setup{Faults: "error"}, writers{func(disk afero.Fs) error {
				_ = a(disk)
				return nil
			}},
			"all-or-nothing holds, complete broken",
		},
		"cleanup": {Setup{Faults: "kill", Recover: tidy}, writers{a}, "all-or-nothing holds, cleanable holds, complete holds, recovers holds"},
		"no cleanup": {
			Setup{Faults: "kill", Recover: func(afero.Fs) error { return nil }}, writers{a},
			"all-or-nothing holds, cleanable broken, complete holds, recovers holds",
		},
		"cleanup that deletes the output": {
			Setup{Faults: "kill", Recover: func(disk afero.Fs) error { return inSequence(tidy, removeAll("/out/a.csv"))(disk) }}, writers{a},
			"all-or-nothing holds, cleanable holds, complete broken, recovers holds",
		},
		"s3":                {Setup{Store: "s3", Faults: "error"}, writers{a}, "all-or-nothing holds, complete holds"},
		"a lagging listing": {Setup{Store: "s3-eventual", Faults: "error"}, writers{a}, "all-or-nothing holds, complete broken"},
		"an invariant too":  {Setup{Faults: "none", Invariant: absent("/out/.a.csv")}, writers{a}, "all-or-nothing holds, complete holds, invariant broken"},
		"another directory": {Setup{Faults: "none"}, writers{touch}, "all-or-nothing n/a, complete n/a"},
		"a random name": {Setup{Faults: "error"}, slices.Repeat(writers{func(disk afero.Fs) error {
			f, err := afero.TempFile(disk, "/", "part-")
			if err := writeFile(f, err, "rows", false); err != nil {
				return err
			}
			return disk.Rename(f.Name(), "/out"+f.Name())
		}}, 2), "all-or-nothing holds, complete holds"},
	} {
		t.Run(name, func(t *testing.T) {
			c.setup.Output = "out"
			c.setup.Files = map[string]string{"/out/old.csv": "old"}
			r := explored(t, c.setup, c.writers...)
			// The table leaves out the two that need a setting which the case lacks.
			if strings.NewReplacer("cleanable n/a, ", "", "durable n/a, ", "").Replace(verdicts(r)) != c.want {
				t.Errorf("got %s, want %s:\n%s", verdicts(r), c.want, r.Text)
			}
			t.Log(r.Text)
			for _, result := range r.Results {
				if result.Counterexample == nil {
					continue
				}
				c.setup.Replay = result.Counterexample.Steps
				if again := explored(t, c.setup, c.writers...); again.Runs != 1 || again.Result(result.Name).Verdict != model.Broken {
					t.Errorf("the replay does not break %s:\n%s", result.Name, again.Text)
				}
				run, err := r.Timeline(t.Context(), result.Counterexample)
				if err != nil || !slices.Contains(run.Frames[len(run.Frames)-1].Broken, result.Name) {
					t.Errorf("the page does not show %s broken: %v", result.Name, err)
				}
			}
		})
	}
}

func removeAll(name string) func(afero.Fs) error {
	return func(disk afero.Fs) error { return disk.RemoveAll(name) }
}
