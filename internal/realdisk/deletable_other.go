//go:build !unix

package realdisk

import (
	"errors"
	"io/fs"
)

func checkWritable(string) error { return errors.ErrUnsupported }

func changesDevice(string, fs.DirEntry) (bool, error) { return false, errors.ErrUnsupported }
