package faultfs

import (
	"encoding/binary"
	"path"
	"path/filepath"
)

// clean makes name absolute and clean. The empty name stays, and is never found.
func clean(name string) string {
	name = filepath.ToSlash(name)
	switch {
	case name == "":
		return ""
	case name[0] != '/':
		return path.Clean("/" + name)
	case len(name) <= 8 || name[len(name)-1] == '/' || hasOddElement(name):
		return path.Clean(name)
	}
	return name
}

// hasOddElement reports whether a name of more than 8 bytes contains "//" or
// "/.". It tests 8 pairs at once, since path.Clean would cost as much as a step.
func hasOddElement(name string) bool {
	const ones, slashes, highs = 0x0101010101010101, 0x2f2f2f2f2f2f2f2f, 0x8080808080808080
	for i, last := 0, len(name)-9; ; i += 8 {
		i = min(i, last)
		first := binary.LittleEndian.Uint64([]byte(name[i : i+8]))
		second := binary.LittleEndian.Uint64([]byte(name[i+1:i+9])) | ones // '.' becomes '/'
		// A byte of pairs is zero where both are slashes.
		if pairs := (first ^ slashes) | (second ^ slashes); (pairs-ones)&^pairs&highs != 0 {
			return true
		}
		if i == last {
			return false
		}
	}
}
