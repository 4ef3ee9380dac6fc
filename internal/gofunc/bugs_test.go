package gofunc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/model"
)

// Five public bugs, each as a small writer of our own, with a switch for its fix.
// None is told which fault to try.

func writeFile(f afero.File, err error, data string, sync bool) error {
	if err != nil {
		return err
	}
	_, err = f.WriteString(data)
	if err == nil && sync {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}

func create(disk afero.Fs, name, data string, sync bool) error {
	f, err := disk.Create(name)
	return writeFile(f, err, data, sync)
}

func syncDir(disk afero.Fs, dir string) error {
	f, err := disk.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// inOrder stops at the first error.
func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// holdsOneOf is the invariant that a file has one of the contents. "absent" stands for no file.
func holdsOneOf(name string, contents ...string) func(afero.Fs, []bool) error {
	return func(disk afero.Fs, _ []bool) error {
		data, err := afero.ReadFile(disk, name)
		if errors.Is(err, fs.ErrNotExist) {
			data = []byte("absent")
		}
		for _, content := range contents {
			if string(data) == content {
				return nil
			}
		}
		return fmt.Errorf("%s is %q", name, data)
	}
}

// https://github.com/prometheus/prometheus/issues/4058
func prometheus(fixed bool) (Setup, func(afero.Fs) error) {
	setup := Setup{Files: map[string]string{"/block/meta.json": "old"}, Invariant: holdsOneOf("/block/meta.json", "old", "newer")}
	return setup, func(disk afero.Fs) error {
		if err := create(disk, "/block/meta.json.tmp", "newer", fixed); err != nil {
			return err
		}
		return disk.Rename("/block/meta.json.tmp", "/block/meta.json")
	}
}

// https://github.com/etcd-io/etcd/issues/6368
func etcd(fixed bool) (Setup, func(afero.Fs) error) {
	setup := Setup{Files: map[string]string{"/wal/": ""}, Invariant: func(disk afero.Fs, succeeded []bool) error {
		if succeeded[0] {
			return holdsOneOf("/wal/0.wal", "header,entry")(disk, nil)
		}
		return nil
	}}
	return setup, func(disk afero.Fs) error {
		return inOrder(
			func() error { return create(disk, "/wal/0.wal.tmp", "header,", true) },
			func() error { return disk.Rename("/wal/0.wal.tmp", "/wal/0.wal") },
			func() error {
				if fixed {
					return syncDir(disk, "/wal")
				}
				return nil
			},
			func() error {
				f, err := disk.OpenFile("/wal/0.wal", os.O_WRONLY|os.O_APPEND, 0)
				return writeFile(f, err, "entry", true)
			})
	}
}

// https://github.com/restic/restic/pull/3436
func restic(fixed bool) (Setup, func(afero.Fs) error) {
	setup := Setup{Files: map[string]string{"/data/": ""}, Invariant: holdsOneOf("/data/pack", "absent", "blobs")}
	return setup, func(disk afero.Fs) error {
		if !fixed {
			return create(disk, "/data/pack", "blobs", true)
		}
		f, err := afero.TempFile(disk, "/data", "pack-tmp-")
		if err := writeFile(f, err, "blobs", true); err != nil {
			return err
		}
		return disk.Rename(f.Name(), "/data/pack")
	}
}

// table has a pointer to its current snapshot, which must exist.
var table = Setup{
	Files: map[string]string{"/table/current": "snapshot-1", "/table/snapshot-1": "rows"},
	Invariant: func(disk afero.Fs, _ []bool) error {
		current, err := afero.ReadFile(disk, "/table/current")
		if err != nil {
			return err
		}
		return holdsOneOf(path.Join("/table", string(current)), "rows")(disk, nil)
	},
}

func stageSnapshot(disk afero.Fs) error {
	return inOrder(
		func() error { return create(disk, "/table/snapshot-2", "rows", true) },
		func() error { return create(disk, "/table/next", "snapshot-2", true) },
		func() error { return syncDir(disk, "/table") })
}

// https://github.com/apache/iceberg/issues/9327
func icebergCleanup(fixed bool) (Setup, func(afero.Fs) error) {
	return table, func(disk afero.Fs) error {
		err := stageSnapshot(disk)
		if err == nil {
			if err := disk.Rename("/table/next", "/table/current"); err != nil {
				return err
			}
			err = create(disk, "/table/hint", "2", false)
			if fixed {
				return nil
			}
		}
		if err != nil {
			_ = disk.Remove("/table/snapshot-2")
		}
		return err
	}
}

// https://github.com/apache/iceberg/pull/3717
func icebergLateCommit(fixed bool) (Setup, func(afero.Fs) error) {
	return table, func(disk afero.Fs) error {
		if err := stageSnapshot(disk); err != nil {
			return err
		}
		err := disk.Rename("/table/next", "/table/current")
		if err == nil {
			return nil
		}
		switch current, readErr := afero.ReadFile(disk, "/table/current"); {
		case readErr == nil && string(current) == "snapshot-2":
			return nil
		case readErr == nil && !fixed:
			_ = disk.Remove("/table/snapshot-2")
		}
		return err
	}
}

func TestPublicBugsAreFoundAndTheirFixesPass(t *testing.T) {
	for name, bug := range map[string]struct {
		build func(fixed bool) (Setup, func(afero.Fs) error)
		// story matches the steps, a line each.
		story string
	}{
		"prometheus-4058": {prometheus, `rename .*\nmachine: power fails and loses .*meta.json.*$`},
		"etcd-6368":       {etcd, `writer: return nil\nmachine: power fails and loses .*$`},
		"restic-3436":     {restic, `^writer: create /data/pack$`},
		"iceberg-9327":    {icebergCleanup, `rename .*\nwriter: (error|late|lost-ack) at create /table/hint\nwriter: delete /table/snapshot-2$`},
		"iceberg-3717":    {icebergLateCommit, `(?s)late at rename .*open /table/current.*land rename`},
	} {
		t.Run(name, func(t *testing.T) {
			setup, writer := bug.build(false)
			r := expect(t, model.Broken, "[bugs_test.go:", setup, writer)
			if !regexp.MustCompile(bug.story).MatchString(strings.Join(r.Steps, "\n")) {
				t.Errorf("the story does not match %s:\n%s", bug.story, r.Text)
			}
			expectReplay(t, r, setup, writer)

			setup, writer = bug.build(true)
			setup.Replay = r.Steps
			expect(t, model.Holds, "very run was searched", setup, writer)
		})
	}
}
