package committer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"github.com/commitcheck/commitcheck/committer/hadoopfs"
)

const (
	historyFormat = 2
	// historyLimit is how many writes a marker remembers.
	historyLimit = 1000
	// historyPrefix tells Swap's marker from the JSON that other committers put there.
	historyPrefix = `{"committer":"swap"`
)

// history is the content of Swap's _SUCCESS: the writes that the destination
// has taken, newest first.
type history struct {
	Committer string `json:"committer"`
	Format    int    `json:"format"`
	Mode      Mode   `json:"mode"`
	// Writes starts with the write whose files are here. Any others raced with
	// it, and count as committed just before it.
	Writes  []historyEntry `json:"writes"`
	Earlier []historyEntry `json:"earlier,omitempty"`
	// logged are the writes that Log has committed in the directory since. An
	// overwrite deletes their records, so its marker must remember them.
	logged []historyEntry
}

type historyEntry struct {
	// ID is escaped, since JSON cannot hold every string.
	ID  string `json:"id"`
	Run string `json:"run,omitempty"`
}

func entryOf(j Job) historyEntry { return historyEntry{escape(j.WriteID), runName(j)} }

// readHistory reads the marker in dir. A missing one, or another committer's, has no writes.
func readHistory(store hadoopfs.FS, dir string) (history, error) {
	p := dir + "/" + markerName
	data, err := store.ReadFile(p)
	if hadoopfs.Absent(err) || errors.Is(err, syscall.EISDIR) {
		return history{}, nil
	}
	if err != nil {
		return history{}, err
	}
	h, err := parseHistory(data)
	if err != nil {
		return history{}, fmt.Errorf("%s %w: %w", p, errBadHistory, err)
	}
	return h, nil
}

// readBase returns the history that an overwrite of the destination extends.
func readBase(j Job) (history, error) {
	store := j.store()
	h, err := readHistory(store, j.Dest)
	if err != nil || !j.atomicStore().onDisk() {
		return h, err
	}
	records, _ := readRecords(store, j.Dest) // if it fails, _log is of no use to Log either
	for _, r := range slices.Backward(records) {
		h.logged = append(h.logged, historyEntry{ID: r.Write})
	}
	return h, nil
}

var errBadHistory = errors.New("does not say which writes are committed")

func parseHistory(data []byte) (history, error) {
	var h history
	// Format 1 is "write ID\n".
	if id, ok := strings.CutPrefix(string(data), "write "); ok {
		h.Writes = []historyEntry{{ID: escape(strings.TrimSuffix(id, "\n"))}}
		return h, nil
	}
	if !bytes.HasPrefix(data, []byte(historyPrefix)) {
		return h, nil
	}
	if err := json.Unmarshal(data, &h); err != nil {
		return h, err
	}
	if h.Format != historyFormat {
		return h, fmt.Errorf("it has format %d, and this version reads up to %d", h.Format, historyFormat)
	}
	return h, nil
}

func (h history) entries() []historyEntry { return slices.Concat(h.logged, h.Writes, h.Earlier) }

func (h history) has(id string) bool { return hasWrite(h.Writes, id) || hasWrite(h.Earlier, id) }

func hasWrite(entries []historyEntry, id string) bool {
	return slices.ContainsFunc(entries, func(e historyEntry) bool { return e.ID == id })
}

// markerAfter returns the marker of a commit of writes on top of h.
func (h history) markerAfter(mode Mode, writes []historyEntry) []byte {
	earlier := h.entries()
	earlier = earlier[:min(len(earlier), max(historyLimit-len(writes), 0))]
	next := history{Committer: "swap", Format: historyFormat, Mode: mode, Writes: writes, Earlier: earlier}
	return append(toJSON(next), '\n')
}
