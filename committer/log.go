package committer

import (
	"errors"
	"io"
	"path"
	"slices"

	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/model"
)

// LogCommitter writes immutable data files and commits by creating the next
// numbered record of a log, if no other job has. [ReadLog] sees each commit
// whole or not at all, and success survives power loss. Jobs may append and
// overwrite side by side: their commits take effect in the log's order.
//
// On an object store, tasks write in place and the record is a put-if-absent.
// Elsewhere, one rename that replaces nothing brings in the record and its files.
// A record holds its WriteID, so a rerun never commits twice. One value can
// serve the driver and all tasks, from any goroutines.
type LogCommitter struct{ attempts }

// Log returns a committer that appends to a commit log. Read it with [ReadLog].
func Log() Committer { return &LogCommitter{} }

func inPlace(j Job) bool { return j.store().Supports(hadoopfs.WholeObjects) }

func (*LogCommitter) staging(j Job) staging { return newStaging(j, j.Dest, "_staging@") }

// Traits refuses a store with neither put-if-absent nor an atomic directory rename.
func (c *LogCommitter) Traits(j Job) (Traits, error) {
	j, err := checkJob(j)
	if err != nil {
		return Traits{}, err
	}
	// Files written in place may be committed, so they are never scratch.
	traits := Traits{Scratch: []string{}, Replaces: ReplacesAll, Reader: ReadLog}
	if !inPlace(j) {
		if !j.store().Supports(hadoopfs.AtomicDirRename) {
			return Traits{}, errors.New("log needs a store with put-if-absent or an atomic directory rename")
		}
		traits.Scratch = []string{c.staging(j).root}
	}
	return traits, nil
}

// SetupJob refuses what Traits refuses and, in mode New, a destination that
// holds another write's data. On a real disk it also refuses a destination that
// leads to no directory, a log that it could not read or extend, and an overwrite
// that would delete beyond the destination.
func (c *LogCommitter) SetupJob(j Job) error {
	j, err := resolveJob(c, j)
	if err != nil {
		return err
	}
	if err := c.checkDest(j); err != nil {
		return err
	}
	if inPlace(j) {
		return nil
	}
	// Job commit could not tell the outcome from a damaged log, and would keep the files.
	if j.atomicStore().onDisk() {
		if _, _, err := findWrite(j); err != nil {
			return err
		}
	}
	return c.staging(j).setup()
}

// ownRecord returns the number of this write's commit, or -1.
func ownRecord(j Job, records []logRecord) int {
	write := escape(j.WriteID)
	return slices.IndexFunc(records, func(r logRecord) bool { return r.Write == write })
}

// findWrite returns the log, and whether the write is committed: in a record or,
// on a real disk, in the history of a Swap that has replaced the destination.
func findWrite(j Job) (records []logRecord, committed bool, err error) {
	store := j.store()
	records, err = readRecords(store, j.Dest)
	committed = ownRecord(j, records) >= 0
	if err != nil || committed || !j.atomicStore().onDisk() {
		return records, committed, err
	}
	h, err := readHistory(store, j.Dest)
	return records, h.has(entryOf(j).ID), err
}

// CreateFile creates the file where no reader looks until a record names it.
func (c *LogCommitter) CreateFile(t Task, f File) (io.WriteCloser, error) {
	j, err := t.resolved()
	if err != nil {
		return nil, err
	}
	if !inPlace(j) {
		return c.createStaged(c.staging(j), t, f)
	}
	rel, err := f.relative()
	if err != nil {
		return nil, err
	}
	stored := runName(j) + "/" + escape(t.Attempt.String()) + "/" + rel
	return c.filesOf(t).create(j.store(), objectsDir(j.Dest, escape(j.WriteID)), writtenFile{stored, rel})
}

// CommitJob commits the files that the messages name, unless another run of
// this write has committed its own. Once that is durable it deletes the write's
// other files and what an overwrite hides; a failure there does not fail the job.
func (c *LogCommitter) CommitJob(j Job, messages []Message) error {
	c.forgetEnded(j)
	j, err := resolveJob(c, j)
	if err == nil {
		_, err = c.commit(j, messages)
	}
	return err
}

func (c *LogCommitter) commit(j Job, messages []Message) (already bool, err error) {
	records, committed, err := findWrite(j)
	if err != nil {
		return false, outcomeUnknown(err)
	}
	if committed {
		return true, c.finish(j, records, true)
	}
	record, put, err := c.prepareRecord(j, messages)
	if hadoopfs.Absent(err) { // a run that commits deletes the others' scratch
		committed, lookErr := c.confirm(j)
		if lookErr != nil {
			return false, outcomeUnknown(lookErr)
		}
		if committed {
			return true, nil
		}
	}
	if err != nil {
		return false, err
	}
	records, already, err = appendRecord(j, records, record, put)
	if err != nil {
		return false, err
	}
	return already, c.finish(j, records, already)
}

func (c *LogCommitter) confirm(j Job) (bool, error) {
	records, committed, err := findWrite(j)
	if !committed {
		return false, err
	}
	return true, c.finish(j, records, true)
}

// finish makes the write's record durable, and deletes what that has made
// useless. No run of the write can commit any more: the number that it would try
// is taken.
func (c *LogCommitter) finish(j Job, records []logRecord, already bool) error {
	store := j.store()
	own := ownRecord(j, records)
	committedIn := path.Join(j.Dest, logDirName)
	if own < 0 { // Swap's history has the write
		committedIn = j.Dest
	}
	if err := store.SyncPath(committedIn); err != nil {
		return outcomeUnknown(err)
	}
	if inPlace(j) {
		_ = deleteObjects(j, records[own].InPlace)
	} else {
		_ = store.Discard(c.staging(j).root)
	}
	if own < 0 || !records[own].Overwrite {
		return nil
	}
	// A rerun cannot tell the files that the overwrite hid from those added since.
	if !already {
		_ = deleteVisible(store, j.Dest, model.Hides)
	}
	deleteCommitted(j, records[:own])
	return nil
}

// appendRecord returns the log up to this write's commit, and whether another
// run made that. It tries a number only after it has read all before it, so even
// if another run's try takes effect late, the write gets one record at most.
func appendRecord(j Job, records []logRecord, record logRecord, put func(dir string) error) (_ []logRecord, already bool, _ error) {
	store := j.store()
	for {
		number := len(records)
		if number > 0 {
			if j.Mode == New {
				return nil, false, errTaken(j)
			}
			// Power loss must not keep this commit and undo the one before.
			if err := store.SyncDir(path.Join(j.Dest, logDirName)); err != nil {
				return nil, false, err
			}
		}
		putErr := put(commitDir(j.Dest, number))
		if putErr == nil {
			return append(records, record), false, nil
		}
		winner, err := readRecord(store, j.Dest, number)
		switch {
		case hadoopfs.Absent(err) && refused(putErr):
			return nil, false, putErr
		case err != nil:
			return nil, false, outcomeUnknown(putErr)
		}
		records = append(records, winner)
		if winner.Write == record.Write {
			return records, refused(putErr), nil
		}
	}
}

// prepareRecord returns the job's record, and the one step that creates it in a
// commit's directory unless that has a record.
func (c *LogCommitter) prepareRecord(j Job, messages []Message) (record logRecord, put func(dir string) error, err error) {
	files, err := writtenFiles(messages)
	if err != nil {
		return record, nil, err
	}
	// The tasks may have run for hours since SetupJob looked.
	if err := checkOverwritten(j); err != nil {
		return record, nil, err
	}
	store := j.store()
	record = logRecord{Format: logFormat, Write: escape(j.WriteID), Overwrite: j.Mode == Overwrite}
	if inPlace(j) {
		for _, f := range files {
			record.InPlace = append(record.InPlace, f.Stored)
		}
		return record, func(dir string) error { return store.PutIfAbsent(dir+"/"+logRecordName, toJSON(record)) }, nil
	}
	for _, f := range files {
		record.Moved = append(record.Moved, f.Final)
	}
	content := stageContent{files: files, dataDir: logDataName, recordName: logRecordName, record: toJSON(record)}
	stage, err := c.staging(j).assemble(stageName, content)
	if err == nil {
		err = store.MkdirsOrFail(path.Join(j.Dest, logDirName))
	}
	return record, func(dir string) error { return store.RenameNoReplace(stage, dir) }, err
}

// AbortJob deletes this run's files, but none that is committed or may yet be.
func (c *LogCommitter) AbortJob(j Job) error {
	c.forgetEnded(j)
	j, err := resolveJob(c, j)
	if err != nil {
		return nil // SetupJob wrote nothing
	}
	if !inPlace(j) {
		return c.staging(j).abort()
	}
	records, err := readRecords(j.store(), j.Dest)
	if err != nil {
		return err
	}
	if own := ownRecord(j, records); own >= 0 {
		return deleteObjects(j, records[own].InPlace)
	}
	// An earlier run's record may still arrive, so its files stay.
	return j.store().Discard(objectsDir(j.Dest, escape(j.WriteID)) + "/" + runName(j))
}
