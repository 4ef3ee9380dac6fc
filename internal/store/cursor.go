package store

import "strings"

// Cursor remembers where the last lookup ended, so that a run of steps in one
// directory does not walk down to it each time, nor search it when in order.
type Cursor struct {
	prefix string // the directory's path with a final slash
	dir    *node
	page   *node // the page of dir that was searched last, or nil
	at     int   // where in page the search ended
}

// UseCursor speeds up t, but not its snapshots. From then on reading t writes
// to c, so t is for one goroutine even then.
func (t *Tree) UseCursor(c *Cursor) {
	*c = Cursor{}
	t.cursor = c
}

// rest returns what follows the cursor's directory in path, or "" if path is not beneath it.
func (c *Cursor) rest(path string) string {
	if c == nil || c.dir == nil || len(path) < len(c.prefix) || path[:len(c.prefix)] != c.prefix {
		return ""
	}
	return path[len(c.prefix):]
}

// nearby returns the entry called name if it is the next one, or the last one found.
func (c *Cursor) nearby(name string) *entry {
	if name == "" || c.page == nil {
		return nil
	}
	entries := c.page.entries
	if c.at+1 < len(entries) && entries[c.at+1].name == name {
		c.at++
	} else if c.at >= len(entries) || entries[c.at].name != name {
		return nil
	}
	return &entries[c.at]
}

// enter moves to name in dir, and returns what is there.
func (c *Cursor) enter(prefix string, dir *node, name string) *node {
	page := dir.leafFor(name)
	at, found := page.search(name)
	*c = Cursor{prefix: prefix, dir: dir, page: page, at: at}
	if !found {
		return nil
	}
	return page.entries[at].node
}

// graft is editor.graft for a path in the cursor's directory, if that can be
// changed in place. The ancestors are then not concerned, unless they are hashed.
func (c *Cursor) graft(e editor, path string, n *node) bool {
	name := c.rest(path)
	if name == "" || e.hashed || c.dir.gen != e.gen || strings.IndexByte(name, '/') >= 0 {
		c.dir = nil
		return false
	}
	if entries := c.dir.entries; c.page == c.dir && len(entries) < pageSize {
		found := c.at < len(entries) && entries[c.at].name == name
		if found || (c.at == 0 || entries[c.at-1].name < name) && (c.at == len(entries) || name < entries[c.at].name) {
			c.dir.setAt(c.at, found, name, n)
			return true
		}
	}
	e.set(c.dir, name, n)
	c.page = nil
	return true
}

// Peek is a Stat step without the Op. Path need not be clean, but may then be missed.
func (t *Tree) Peek(path string) (Entry, bool) {
	if e := t.cursor.nearby(t.cursor.rest(path)); e != nil {
		return e.node.describe(e.name), true
	}
	if len(path) < 2 || path[0] != '/' || path[len(path)-1] == '/' {
		return Entry{}, false
	}
	n, _ := t.find(path)
	if n == nil {
		return Entry{}, false
	}
	_, name := Split(path)
	return n.describe(name), true
}
