// Package mount lets the engine put a faultfs.FS on a store that it controls,
// without the public API of faultfs naming an internal type. Package faultfs
// sets the functions here when it is initialised; package sim wraps them.
package mount

import (
	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/internal/store"
)

// Driver takes the steps of a file system. Only Step is required.
type Driver struct {
	// Step performs op, or fails it. The Op is reused once Step returns; a
	// Result and its entries are never changed.
	Step func(op *store.Op) store.Result
	// TreeDeleted is told the outcome of each recursive delete that is not
	// atomic. That outcome is all that the caller learns from its steps.
	TreeDeleted func(store.Result)
	// Msync is told of each call of HadoopMsync, which is no step.
	Msync func()
	// Owner is whatever DriverOf's caller needs to find again.
	Owner any
}

var (
	// Driven returns a *faultfs.FS whose steps the driver takes.
	Driven func(store.Profile, Driver) afero.Fs
	// Standalone returns a *faultfs.FS that owns the tree, as faultfs.New's does.
	Standalone func(store.Tree) afero.Fs
	// DriverOf returns the driver of a *faultfs.FS, or else the zero Driver.
	DriverOf func(afero.Fs) Driver
)

// InSearchError names a method of faultfs.FS that code called on a driven file
// system, which has only steps to offer. It is a mistake in the test, and says
// nothing about the properties.
type InSearchError string

func (method InSearchError) Error() string {
	return "faultfs: " + string(method) + " cannot be used in a search, which chooses the faults itself and must see every file operation"
}

// Misuse marks it for sim.DescribePanic.
func (InSearchError) Misuse() {}
