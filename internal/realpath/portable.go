package realpath

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Clean is path.Clean of the slash-separated p, without changing what it names.
// It follows links only up to the last "..", and that much of p must exist.
func Clean(p string) (string, error) {
	elements := strings.Split(p, "/")
	if !slices.Contains(elements, "..") {
		return path.Clean(p), nil
	}
	end := len(elements)
	for elements[end-1] != ".." {
		end--
	}
	dir, err := filepath.EvalSymlinks(strings.Join(elements[:end], "/"))
	if err != nil {
		return "", fmt.Errorf("resolve %s: %w", p, err)
	}
	return path.Join(filepath.ToSlash(dir), path.Join(elements[end:]...)), nil
}

// Abs is Clean to a path that does not depend on the working directory.
func Abs(p string) (string, error) {
	if filepath.IsAbs(p) {
		return Clean(p)
	}
	if path.IsAbs(p) || filepath.VolumeName(p) != "" { // on Windows, relative to a drive
		abs, err := filepath.Abs(p)
		return filepath.ToSlash(abs), err
	}
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return Clean(filepath.ToSlash(dir) + "/" + p)
}

// Existing is Of for a name that must exist, in the system's own notation.
func Existing(name string) (string, error) {
	resolved, err := filepath.EvalSymlinks(name)
	if err != nil || filepath.IsAbs(resolved) {
		return resolved, err
	}
	abs, err := Abs(filepath.ToSlash(resolved))
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(abs) // the working directory may hold links
}
