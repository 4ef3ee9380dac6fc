//go:build !linux

package sandbox

import (
	"context"
	"errors"
)

var errNeedsLinux = errors.New("commands cannot be isolated here: that needs Linux, for its namespaces and overlay mounts")

// Sandbox exists only on Linux.
type Sandbox struct{}

// New fails.
func New(context.Context, Options) (*Sandbox, error) { return nil, errNeedsLinux }

// TempDir fails.
func TempDir() (string, func(), error) { return "", nil, errNeedsLinux }

// Run fails.
func (*Sandbox) Run(context.Context, Command) (int, error) { return 0, errNeedsLinux }

// Reveal fails.
func (*Sandbox) Reveal(string) error { return errNeedsLinux }

// Path leads nowhere.
func (*Sandbox) Path(string) string { return "" }

// Close does nothing.
func (*Sandbox) Close() {}
