// Package store is an in-memory file tree that changes by atomic steps. It is the
// shared state of every simulation, and of a scripted faultfs.
//
// An [Op] is one step, and [Tree.Apply] takes it by the rules of a [Profile]. What
// a real store does not do atomically, package faultfs composes from several
// steps. A [Failure] is the one definition of how a step can fail.
//
// A search copies and identifies a tree at every state, so both are cheap. The
// tree is persistent: [Tree.Snapshot] takes constant time, and a change copies
// only the nodes on its path. [Tree.Hash] is kept up to date by each change, and
// [Tree.AbstractHash] leaves out the paths that nothing depends on.
//
// Besides names and data, a tree has open files, pending uploads, the recent
// changes that a listing can lag behind, and a journal of the unsynced changes
// that a power loss can undo. docs/stores.md gives the rules of each.
package store
