package store

import (
	"fmt"
	"slices"
)

// journal holds the changes that power loss may undo. It speaks of inodes, not
// paths, since a name can be lost apart from what lies beneath it. An inode
// exists only while a change refers to it, so a synced tree has no history.
type journal struct {
	gen     uint64
	inodes  []inode
	changes []*change // by owner, then by time
}

type inode struct {
	id uint64
	place
	sum digest
}

// change is lost or kept as one.
type change struct {
	owner   int
	what    string
	effects []effect
	sum     digest
}

// slot is one entry of a directory or, with no name, the content of a file.
type slot struct {
	inode uint64
	name  string
}

// value is what a slot holds: an inode, nothing, or a file's data.
type value struct {
	inode uint64
	data  string
}

type effect struct {
	slot
	version       int // counts up within a slot; 0 once losing it can change nothing
	before, after value
}

var emptyJournal = &journal{}

// KeepJournal starts tracking unsynced changes on Local. All before is durable.
func (t *Tree) KeepJournal() {
	if t.journal == nil && t.profile == Local {
		t.setJournal(emptyJournal)
	}
}

// KeepsJournal reports whether unsynced changes are tracked.
func (t *Tree) KeepsJournal() bool { return t.journal != nil }

// DropJournal stops tracking unsynced changes and forgets them.
func (t *Tree) DropJournal() { t.setJournal(nil) }

func (t *Tree) setJournal(j *journal) {
	t.journal = j
	t.stale = true
	t.refresh()
}

func (t *Tree) editJournal() *journal {
	gen := t.edit().gen
	if j := t.journal; j.gen != gen {
		t.journal = &journal{
			gen:     gen,
			inodes:  append(make([]inode, 0, len(j.inodes)+2), j.inodes...),
			changes: append(make([]*change, 0, len(j.changes)+1), j.changes...),
		}
	}
	t.stale = true
	return t.journal
}

func (j *journal) pending() []*change {
	if j == nil {
		return nil
	}
	return j.changes
}

// idAt returns the inode at a place, or 0 if no change refers to it.
func (j *journal) idAt(at place) uint64 {
	if j != nil {
		for i := range j.inodes {
			if j.inodes[i].place == at {
				return j.inodes[i].id
			}
		}
	}
	return 0
}

func (j *journal) inode(id uint64) *inode {
	for i := range j.inodes {
		if j.inodes[i].id == id {
			return &j.inodes[i]
		}
	}
	return nil
}

// track returns the inode at path. A new id derives from the path, so that it
// does not depend on what other processes did first.
func (j *journal) track(path string) uint64 {
	id := j.idAt(place{path: path})
	if id == 0 {
		id = hashString(path)[0]
		for id == 0 || j.inode(id) != nil {
			id++
		}
		in := inode{id: id}
		in.moveTo(place{path: path})
		j.inodes = append(j.inodes, in)
	}
	return id
}

func (j *journal) entry(path string, before, after uint64) effect {
	dir, name := Split(path)
	return effect{slot: slot{j.track(dir), name}, before: value{inode: before}, after: value{inode: after}}
}

func (j *journal) add(owner int, what string, effects ...effect) {
	for i := range effects {
		effects[i].version = 1
		for _, c := range j.changes {
			for _, e := range c.effects {
				if e.slot == effects[i].slot {
					effects[i].version = max(effects[i].version, e.version+1)
				}
			}
		}
	}
	at := len(j.changes)
	for at > 0 && j.changes[at-1].owner > owner {
		at--
	}
	j.changes = slices.Insert(j.changes, at, (&change{owner: owner, what: what, effects: effects}).sealed())
}

func (t *Tree) recordName(owner int, verb, path string, created bool) {
	if t.journal == nil {
		return
	}
	j := t.editJournal()
	e := j.entry(path, j.track(path), 0)
	if created {
		e.before, e.after = e.after, e.before
	}
	j.add(owner, verb+path, e)
}

func (t *Tree) recordMove(owner int, from, to string, exchange bool) {
	j := t.editJournal()
	moved := j.track(from)
	var displaced uint64
	if n, _ := t.find(to); n != nil {
		displaced = j.track(to)
	}
	what := "rename " + from + " to " + to
	var left uint64 // what from names afterwards
	if exchange {
		what = "exchange " + from + " with " + to
		left = displaced
	}
	j.add(owner, what, j.entry(from, moved, left), j.entry(to, displaced, moved))
}

func (t *Tree) recordData(owner int, at place, before, after string) {
	if t.journal == nil {
		return
	}
	id := t.journal.idAt(at)
	what := "data of a deleted file"
	if at.unlinked == nil {
		id = t.editJournal().track(at.path)
		what = "data of " + at.path
	}
	if id != 0 {
		t.editJournal().add(owner, what, effect{slot: slot{inode: id}, before: value{data: before}, after: value{data: after}})
	}
}

// sync makes durable every change to the data or the entries of one inode.
func (t *Tree) sync(at place) {
	id := t.journal.idAt(at)
	if id == 0 {
		return
	}
	j := t.editJournal()
	durable := map[slot]int{}
	for _, c := range j.changes {
		if slices.ContainsFunc(c.effects, func(e effect) bool { return e.inode == id }) {
			for _, e := range c.effects {
				durable[e.slot] = max(durable[e.slot], e.version)
			}
		}
	}
	j.retire(func(e effect) bool { return e.version <= durable[e.slot] })
	// What happened inside an inode that no name can bring back does not matter.
	unreachable := func(e effect) bool { return j.inode(e.inode).unlinked != nil && !j.refersTo(e.inode, false) }
	for more := true; more; {
		more = j.retire(unreachable)
	}
	j.inodes = slices.DeleteFunc(j.inodes, func(in inode) bool { return !j.refersTo(in.id, true) })
}

// refersTo reports whether an effect has id as a value or, with orSlot, as its slot.
func (j *journal) refersTo(id uint64, orSlot bool) bool {
	for _, c := range j.changes {
		for i := range c.effects {
			if e := &c.effects[i]; e.before.inode == id || e.after.inode == id || orSlot && e.inode == id {
				return true
			}
		}
	}
	return false
}

// retire voids the effects that done selects, drops the changes that have no
// other, and reports whether there were any.
func (j *journal) retire(done func(effect) bool) (some bool) {
	live := func(e effect) bool { return e.version > 0 }
	for i, c := range j.changes {
		for k, e := range c.effects {
			if live(e) && done(e) {
				c = &change{owner: c.owner, what: c.what, effects: slices.Clone(c.effects)}
				c.effects[k] = effect{slot: e.slot}
				j.changes[i] = c.sealed()
				some = true
			}
		}
	}
	j.changes = slices.DeleteFunc(j.changes, func(c *change) bool { return !slices.ContainsFunc(c.effects, live) })
	return some
}

// Unsynced describes each change that power loss may undo. No two are alike.
func (t *Tree) Unsynced() []string {
	var all []string
	seen := map[string]bool{}
	for _, c := range t.journal.pending() {
		what := c.what
		for n := 2; seen[what]; n++ {
			what = fmt.Sprintf("%s (%d)", c.what, n)
		}
		seen[what] = true
		all = append(all, what)
	}
	return all
}
