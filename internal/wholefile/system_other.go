//go:build !unix

package wholefile

import (
	"errors"
	"io/fs"
	"os"
)

// Only Unix has paths for descriptors, numeric owners and locks on directories.

func isDescriptor(string) bool                             { return false }
func descriptorTarget(string, fs.FileInfo) (Target, error) { return Target{}, errors.ErrUnsupported }
func canCreateIn(string) error                             { return nil }
func copyOwner(*os.File, fs.FileInfo)                      {}
func lockDirectory(string) (unlock func())                 { return func() {} }

func (t Target) openStream() (*os.File, error) { return os.OpenFile(t.Path, os.O_WRONLY, 0) }
