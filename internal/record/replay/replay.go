// Package replay runs a recording on the store's local profile, to rebuild
// every state in which a crash or a loss of power could leave the directory.
package replay

import (
	"fmt"
	"strings"
	"syscall"

	"github.com/commitcheck/commitcheck/internal/record/recording"
	"github.com/commitcheck/commitcheck/internal/store"
)

const (
	root = "/" + recording.Dir
	// linking starts the names of the directories in which hard links' copies are made.
	linking = "/" + recording.Outside + "/link"
)

// Replay is a recording, with the trees from before and after it.
type Replay struct {
	*contents
	Old, New Tree

	start   player // as it stands before the run
	lastUse map[int]int
}

// Tree is the directory in one state.
type Tree struct{ store store.Tree }

// Entry is a file or directory. Its path is relative to the recorded directory,
// which is itself ".".
type Entry struct {
	Path    string
	Dir     bool
	Content Content
}

// Each visits all of the tree, a directory after what it holds.
func (t *Tree) Each(visit func(Entry)) { each(&t.store, root, visit) }

func each(t *store.Tree, path string, visit func(Entry)) {
	if !store.Within(path, root) {
		return
	}
	one := func(path string) {
		if r := t.Apply(0, &store.Op{Verb: store.Read, Path: path}); r.Err == 0 {
			visit(Entry{relative(path), r.Dir, contentOf(r.Data)})
		}
	}
	for _, e := range t.Apply(0, &store.Op{Verb: store.Scan, Path: path}).Entries {
		one(path + "/" + e.Name)
	}
	one(path)
}

func relative(path string) string {
	if path == root {
		return "."
	}
	return strings.TrimPrefix(path, root+"/")
}

func storePath(n recording.Name) string {
	if n == recording.Parent {
		return "/"
	}
	return "/" + string(n)
}

// New replays rec once, and fails if its changes do not fit together.
func New(rec *recording.Recording) (*Replay, error) {
	r := &Replay{contents: newContents(rec), lastUse: map[int]int{}}
	for i, c := range rec.Changes {
		if c.Op != recording.Sync || i >= rec.Start {
			r.lastUse[c.File] = i
		}
	}
	p := player{Replay: r, tree: store.New(store.Local), files: map[int]file{}}
	p.do(store.Op{Verb: store.Mkdir, Path: storePath(recording.Outside)})
	if err := p.playAll(0, rec.Start); err != nil {
		return nil, err
	}
	r.start = p.clone()
	r.Old = Tree{p.tree.Snapshot()}
	if err := p.playAll(rec.Start, len(rec.Changes)); err != nil {
		return nil, err
	}
	r.New = Tree{p.tree.Snapshot()}
	return r, nil
}

// player applies changes to a store.
type player struct {
	*Replay
	tree    store.Tree
	files   map[int]file // those that a later change needs
	handles uint32
	err     syscall.Errno
	// around, if set, wraps each step that may change what is at these paths.
	around func(step func(), paths ...string)
}

// file is a recorded file. The store has no hard links, so each of its names is
// a copy, and each edit goes to all of them.
type file struct {
	copies      []uint32
	now, synced Content
}

func (p *player) clone() player {
	c := *p
	c.tree = p.tree.Snapshot()
	c.files = make(map[int]file, len(p.files))
	for id, f := range p.files {
		f.copies = f.copies[:len(f.copies):len(f.copies)]
		c.files[id] = f
	}
	return c
}

func (p *player) do(op store.Op) {
	step := func() {
		if err := p.tree.Apply(0, &op).Err; p.err == 0 {
			p.err = err
		}
	}
	if p.around == nil || !op.Verb.Mutates() {
		step()
	} else {
		p.around(step, p.tree.Resolve(0, &op), op.To)
	}
}

// playAll applies the changes from first up to end.
func (p *player) playAll(first, end int) error {
	for i := first; i < end; i++ {
		p.play(i)
		if p.err != 0 {
			return fmt.Errorf("the recording has a gap: %q cannot be replayed (%w); did another process change the directory?", p.Describe(i), p.err)
		}
	}
	return nil
}

func (p *player) play(i int) {
	c := &p.rec.Changes[i]
	path := storePath(c.Path)
	to := storePath(c.To)
	switch c.Op {
	case recording.Mkdir:
		p.do(store.Op{Verb: store.Mkdir, Path: path})
	case recording.Remove:
		p.do(store.Op{Verb: store.Remove, Path: path})
	case recording.SyncDir:
		p.do(store.Op{Verb: store.Sync, Path: path})
	case recording.SyncAll:
		p.tree.Settle()
		for id, f := range p.files {
			f.synced = f.now
			p.files[id] = f
		}
	case recording.Exchange:
		p.do(store.Op{Verb: store.Exchange, Path: path, To: to})
	case recording.Rename:
		// rename(2) replaces an empty directory; the store, like package os, does not.
		if p.tree.Apply(0, &store.Op{Verb: store.Stat, Path: to}).Dir {
			p.do(store.Op{Verb: store.Remove, Path: to})
		}
		p.do(store.Op{Verb: store.Rename, Path: path, To: to})
	default:
		p.playFile(i, c, path)
	}
}

func (p *player) playFile(i int, c *recording.Change, path string) {
	f := p.files[c.File]
	switch c.Op {
	case recording.Create:
		f.copies = append(f.copies, p.create(path))
	case recording.Symlink:
		f.now = Content(i + 1)
		f.synced = f.now
		f.copies = append(f.copies, p.link(f, path))
	case recording.Link:
		f.copies = append(f.copies, p.link(f, path))
	case recording.Sync:
		f.synced = f.now
		for _, h := range f.copies {
			p.do(store.Op{Verb: store.Sync, Handle: h})
		}
	default:
		f.now = Content(i + 1)
		for _, h := range f.copies {
			p.write(h, f.now)
		}
	}
	p.files[c.File] = f
	if i >= p.lastUse[c.File] {
		for _, h := range f.copies {
			p.do(store.Op{Verb: store.Close, Handle: h})
		}
		delete(p.files, c.File)
	}
}

func (p *player) create(path string) uint32 {
	p.handles++
	p.do(store.Op{Verb: store.Open, Flags: store.Create | store.Exclusive | store.Writable, Path: path, Handle: p.handles})
	return p.handles
}

func (p *player) write(handle uint32, c Content) {
	p.do(store.Op{Verb: store.Write, Handle: handle, Data: c.token()})
}

// link makes a copy of f appear at path in one step, as durable as f is. Each
// has a directory of its own, since a later sync of that would make the step durable.
func (p *player) link(f file, path string) uint32 {
	dir := fmt.Sprint(linking, p.handles)
	p.do(store.Op{Verb: store.Mkdir, Path: dir})
	h := p.create(dir + "/copy")
	p.write(h, f.synced)
	p.do(store.Op{Verb: store.Sync, Handle: h})
	p.do(store.Op{Verb: store.Sync, Path: dir})
	p.do(store.Op{Verb: store.Sync, Path: storePath(recording.Outside)})
	p.write(h, f.now)
	p.do(store.Op{Verb: store.Rename, Flags: store.Exclusive, Path: dir + "/copy", To: path})
	return h
}

// Describe says what change i did.
func (r *Replay) Describe(i int) string {
	c := &r.rec.Changes[i]
	name := func(n recording.Name) string {
		switch {
		case n.Within(recording.Dir):
			return relative(storePath(n))
		case c.Real != "":
			return string(c.Real)
		}
		return "a file outside"
	}
	switch c.Op {
	case recording.SyncAll:
		return "sync everything"
	case recording.Write:
		return fmt.Sprintf("write %d bytes at %d of %s", c.Size, c.Offset, name(c.Path))
	case recording.Truncate:
		return fmt.Sprintf("truncate %s to %d bytes", name(c.Path), c.Size)
	case recording.Rename, recording.Exchange:
		if c.Op == recording.Exchange && c.Real == "" {
			return "exchange " + name(c.Path) + " with " + name(c.To)
		}
		return "rename " + name(c.Path) + " to " + name(c.To)
	}
	return string(c.Op) + " " + name(c.Path)
}
