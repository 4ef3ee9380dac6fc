package committer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/commitcheck/commitcheck/committer/hadoopfs"
)

// MagicCommitter is S3A's magic committer. Tasks upload each file to its final
// key without completing the upload, and job commit completes them one by one.
type MagicCommitter struct {
	Null
	// NoMarker is FileOutput's setting.
	NoMarker bool
	// KeepPendingUploads (fs.s3a.committer.abort.pending.uploads=false) stops
	// cleanup from aborting every upload under the destination, other jobs' too.
	KeepPendingUploads bool
}

// Magic returns S3A's magic committer.
func Magic() Committer { return MagicCommitter{} }

const (
	pendingSuffix    = ".pending"
	pendingSetSuffix = ".pendingset"
)

type pendingUpload struct{ Path, ID string }

func magicDir(j Job) string { return path.Join(j.Dest, "__magic_job-"+j.ID.String()) }

func magicJobDir(j Job) string { return magicDir(j) + "/" + string(appendPadded(nil, j.AppAttempt, 2)) }

func magicTaskDir(t Task) string { return magicJobDir(t.Job) + "/tasks/" + t.Attempt.String() }

func magicBaseDir(t Task) string { return magicTaskDir(t) + "/__base" }

// PendingSet is the file in which task commit lists the task's uploads.
func (MagicCommitter) PendingSet(t Task) string {
	return magicJobDir(t.Job) + "/" + t.Attempt.Task.String() + pendingSetSuffix
}

func uploader(j Job) (hadoopfs.Uploader, error) {
	u, ok := j.store().Uploader()
	if !ok {
		return nil, errors.New("magic needs an object store with multipart uploads")
	}
	return u, nil
}

// Traits refuses a store without multipart uploads.
func (MagicCommitter) Traits(j Job) (Traits, error) {
	_, err := uploader(j)
	return Traits{Scratch: []string{magicDir(j)}}, err
}

// SetupJob deletes an old marker and creates the job's directory.
func (c MagicCommitter) SetupJob(j Job) error {
	_, err := uploader(j)
	if err == nil && !c.NoMarker {
		_, err = j.store().Delete(path.Join(j.Dest, markerName), false)
	}
	if err == nil {
		_, err = j.store().Mkdirs(magicJobDir(j))
	}
	return err
}

// SetupTask creates the attempt's directory.
func (MagicCommitter) SetupTask(t Task) error {
	_, err := t.store().Mkdirs(magicBaseDir(t))
	return err
}

// CreateFile returns a file whose Close uploads it, and leaves an empty marker
// and a .pending file in the attempt's directory.
func (MagicCommitter) CreateFile(t Task, f File) (io.WriteCloser, error) {
	rel, err := f.relative()
	if err != nil {
		return nil, err
	}
	u, err := uploader(t.Job)
	if err != nil {
		return nil, err
	}
	return &magicFile{store: t.store(), uploads: u, final: path.Join(t.Dest, rel), marker: magicBaseDir(t) + "/" + rel}, nil
}

type magicFile struct {
	store         hadoopfs.FS
	uploads       hadoopfs.Uploader
	final, marker string
	data          bytes.Buffer
	closed        bool
}

func (f *magicFile) Write(p []byte) (int, error) {
	if f.closed {
		return 0, fs.ErrClosed
	}
	return f.data.Write(p)
}

func (f *magicFile) Close() error {
	if f.closed {
		return fs.ErrClosed
	}
	f.closed = true
	id, err := f.uploads.StartUpload(f.final, f.data.Bytes())
	if err != nil {
		return err
	}
	err = f.store.WriteFile(f.marker, nil, true)
	if err == nil {
		err = f.store.WriteFile(f.marker+pendingSuffix, toJSON(pendingUpload{f.final, id}), true)
	}
	if err != nil {
		_ = f.uploads.AbortUpload(f.final, id)
	}
	return err
}

// NeedsTaskCommit reports whether the attempt's directory exists.
func (MagicCommitter) NeedsTaskCommit(t Task) (bool, error) { return t.store().Exists(magicBaseDir(t)) }

// CommitTask saves the attempt's uploads as the task's, over any earlier set.
// If it cannot, it aborts them.
func (c MagicCommitter) CommitTask(t Task) (Message, error) {
	pending, err := loadPending(t)
	if err == nil {
		err = t.store().WriteFile(c.PendingSet(t), toJSON(pending), true)
	}
	if err != nil {
		_ = abortUploads(t.Job, pending)
	}
	_ = t.store().Discard(magicTaskDir(t))
	return nil, err
}

// loadPending returns the uploads of the .pending files that it could read.
func loadPending(t Task) (pending []pendingUpload, err error) {
	store := t.store()
	files, err := listFiles(store, magicBaseDir(t), nil)
	for _, p := range files {
		if !strings.HasSuffix(p, pendingSuffix) {
			continue
		}
		var u pendingUpload
		if readErr := readJSON(store, p, &u); readErr != nil {
			err = errors.Join(err, readErr)
			continue
		}
		pending = append(pending, u)
	}
	return pending, err
}

func abortUploads(j Job, pending []pendingUpload) error {
	uploads, err := uploader(j)
	if err != nil {
		return err
	}
	for _, u := range pending {
		if abortErr := uploads.AbortUpload(u.Path, u.ID); !hadoopfs.Absent(abortErr) {
			err = errors.Join(err, abortErr)
		}
	}
	return err
}

// AbortTask aborts the attempt's uploads and deletes its directory. Like S3A's,
// it reports no failure.
func (MagicCommitter) AbortTask(t Task) error {
	pending, _ := loadPending(t)
	_ = abortUploads(t.Job, pending)
	_ = t.store().Discard(magicTaskDir(t))
	return nil
}

// CommitJob completes the uploads of every pending set that it finds, writes
// the marker and cleans up. If an upload fails, it deletes those completed.
func (c MagicCommitter) CommitJob(j Job, _ []Message) error {
	files, err := completeUploads(j)
	if err == nil && !c.NoMarker {
		err = j.store().WriteFile(path.Join(j.Dest, markerName), successData("magic", j, files), true)
	}
	return errors.Join(err, c.AbortJob(j))
}

func completeUploads(j Job) (files int, err error) {
	uploads, err := uploader(j)
	if err != nil {
		return 0, err
	}
	sets, err := readAllJSON[[]pendingUpload](j.store(), magicJobDir(j), pendingSetSuffix)
	if err != nil {
		return 0, err
	}
	var pending []pendingUpload
	for _, set := range sets {
		pending = append(pending, set...)
	}
	for i, u := range pending {
		if err := uploads.CompleteUpload(u.Path, u.ID); err != nil {
			for _, done := range pending[:i] {
				_, _ = j.store().Delete(done.Path, false)
			}
			_ = abortUploads(j, pending[i:])
			return 0, fmt.Errorf("completing upload %d of %d: %w", i+1, len(pending), err)
		}
	}
	return len(pending), nil
}

// AbortJob aborts every upload under the destination and deletes the job's directory.
func (c MagicCommitter) AbortJob(j Job) error {
	uploads, err := uploader(j)
	if err == nil && !c.KeepPendingUploads {
		var listed [][2]string
		listed, err = uploads.ListUploads(j.Dest)
		pending := make([]pendingUpload, len(listed))
		for i, u := range listed {
			pending[i] = pendingUpload{u[0], u[1]}
		}
		err = errors.Join(err, abortUploads(j, pending))
	}
	_ = j.store().Discard(magicDir(j))
	return err
}
