package committer

import (
	"path"
	"strings"
)

// deleteObjects deletes this write's runs, and this run's attempts, that hold no
// file to keep. It never looks inside another run, so that what it does, and
// what a proof must cover, does not vary with each dead attempt of each.
func deleteObjects(j Job, keep []string) error {
	kept := map[string]bool{}
	for _, f := range keep {
		run, rest, _ := strings.Cut(f, "/")
		attempt, _, _ := strings.Cut(rest, "/")
		kept[run] = true
		kept[run+"/"+attempt] = true
	}
	store := j.store()
	write := objectsDir(j.Dest, escape(j.WriteID))
	deleteIn := func(dir string) error {
		entries, err := store.ListIfExists(path.Join(write, dir))
		if err != nil {
			return err
		}
		for _, e := range entries {
			name := path.Join(dir, e.Name())
			if kept[name] {
				continue
			}
			if err := store.Discard(write + "/" + name); err != nil {
				return err
			}
		}
		return nil
	}
	if err := deleteIn(""); err != nil || !kept[runName(j)] {
		return err
	}
	return deleteIn(runName(j))
}

// deleteCommitted deletes the data of the commits that an overwrite hides. The records
// stay, for the reruns of their writes. What it misses, the next overwrite deletes.
func deleteCommitted(j Job, earlier []logRecord) {
	store := j.store()
	for n, r := range earlier {
		if len(r.Moved) > 0 {
			_ = store.Discard(commitDir(j.Dest, n) + "/" + logDataName)
		}
		if len(r.InPlace) > 0 {
			_ = store.Discard(objectsDir(j.Dest, r.Write))
		}
	}
}
