package store

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"
)

// digest is a 128-bit hash. Sets are hashed by adding up their members'
// digests, so that order does not matter and one member can be replaced alone.
type digest [2]uint64

func (d digest) plus(o digest) digest  { return digest{d[0] + o[0], d[1] + o[1]} }
func (d digest) minus(o digest) digest { return digest{d[0] - o[0], d[1] - o[1]} }

func hashString(s string) digest {
	h := xxh3.HashString128(s)
	return digest{h.Hi, h.Lo}
}

// mix hashes text together with words. Each caller passes a fixed number of words.
func mix(text string, words ...uint64) digest {
	buf := make([]byte, 0, 128)
	for _, w := range words {
		buf = binary.LittleEndian.AppendUint64(buf, w)
	}
	h := xxh3.Hash128(append(buf, text...))
	return digest{h.Hi, h.Lo}
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// named is what n adds to its directory under a hashed name. Hashing afresh at every level keeps
// sums from cancelling across levels.
func (n *node) named(name digest) digest {
	var buf [32]byte
	binary.LittleEndian.PutUint64(buf[0:], name[0]^bit(n.dir))
	binary.LittleEndian.PutUint64(buf[8:], name[1])
	binary.LittleEndian.PutUint64(buf[16:], n.sum[0])
	binary.LittleEndian.PutUint64(buf[24:], n.sum[1])
	h := xxh3.Hash128(buf[:])
	return digest{h.Hi, h.Lo}
}

func (e editor) rehashed(n *node) *node {
	if n == createdFile || n == createdDir {
		return n
	}
	if !n.dir {
		return e.file(n.data)
	}
	dir := emptyDir
	n.each("", func(name string, child *node) bool {
		dir = e.set(dir, name, e.rehashed(child))
		return true
	})
	return dir
}

// EnableHash makes Hash available, on t and on its later snapshots.
func (t *Tree) EnableHash() {
	if t.hashed {
		return
	}
	t.hashed = true
	t.cursor = nil
	e := t.edit()
	t.root = e.rehashed(t.root)
	t.uploads = e.rehashed(t.uploads)
	t.recent = e.rehashed(t.recent)
	t.stale = true
	t.refresh()
}

// Hash identifies all that can affect a future result: names, data, open
// handles, uploads, lag and the journal. It needs EnableHash.
func (t *Tree) Hash() [2]uint64 {
	if !t.hashed {
		panic("store: Hash before EnableHash")
	}
	return t.hashOf(t.root.sum, t.tables)
}

func (t *Tree) hashOf(root, tables digest) [2]uint64 {
	return mix("", root[0], root[1], t.uploads.sum[0], t.uploads.sum[1], t.recent.sum[0], t.recent.sum[1], tables[0], tables[1])
}

// refresh brings the digest of the handles and the journal up to date.
func (t *Tree) refresh() {
	if !t.stale {
		return
	}
	t.stale = false
	if !t.hashed {
		return
	}
	t.tables = t.journal.digest()
	for _, h := range t.open.all() {
		at := h.digest()
		var sharers digest
		if h.unlinked != nil {
			// With no path to tell, an unlinked file is known by who holds it.
			sharers[0] = t.journal.idAt(h.place)
			for _, o := range t.open.all() {
				if o.unlinked == h.unlinked {
					sharers = sharers.plus(mix("", uint64(o.owner), uint64(o.id)))
				}
			}
		}
		t.tables = t.tables.plus(mix("", uint64(h.owner), uint64(h.id), at[0], at[1], sharers[0], sharers[1]))
	}
}

func (p place) digest() digest {
	if p.unlinked != nil {
		return mix(p.unlinked.data, 1+bit(p.unlinked.dir))
	}
	return mix(p.path, 0)
}

func (j *journal) digest() digest {
	if j == nil {
		return digest{}
	}
	sum := digest{1}
	for _, c := range j.changes {
		sum = mix("", sum[0], sum[1], c.sum[0], c.sum[1])
	}
	for _, in := range j.inodes {
		sum = sum.plus(in.sum)
	}
	return sum
}

// sealed computes the digest of a change, which is immutable from then on.
func (c *change) sealed() *change {
	c.sum = mix(c.what, uint64(c.owner))
	for _, e := range c.effects {
		before := mix(e.before.data, e.before.inode)
		after := mix(e.after.data, e.after.inode)
		c.sum = mix(e.name, c.sum[0], c.sum[1], e.inode, uint64(e.version), before[0], before[1], after[0], after[1])
	}
	return c
}

func (in *inode) moveTo(p place) {
	at := p.digest()
	in.place = p
	in.sum = mix("", in.id, at[0], at[1])
}
