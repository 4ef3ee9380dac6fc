//go:build unix

package realpath

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/commitcheck/commitcheck/internal/testenv"
)

func TestDirectory(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	testenv.Must(t, err)
	testenv.Must(t, os.MkdirAll(root+"/a/out", 0o777))
	testenv.Must(t, os.WriteFile(root+"/file", nil, 0o666))
	for link, target := range map[string]string{"link": "a/out", "absolute": root + "/link", "dangling": "gone", "loop": "loop"} {
		testenv.Must(t, os.Symlink(target, root+"/"+link))
	}
	t.Chdir(root + "/link") // $PWD now holds a link
	for name, want := range map[string]string{
		"../x": "/a/x", "./": "/a/out", "../../link/../x": "/a/x", root + "/absolute/x/y": "/a/out/x/y",
		root + "/dangling": "/gone", "/../" + root + "//a": "/a",
		root + "/loop": "too many levels", root + "/file": "not a directory", root + "/file/x": "not a directory", "/": "root directory",
	} {
		got, err := Directory(name)
		if err == nil && got != root+want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %s, %v; want %s", name, got, err, want)
		}
	}
	link, err := Lookup{Root: root, Start: root}.Resolve("/../link/../../dangling/")
	if link != root+"/dangling" {
		t.Errorf("without following the last link: %s, %v", link, err)
	}
}

func TestDotDotAfterALink(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	testenv.Must(t, err)
	testenv.Must(t, os.MkdirAll(root+"/a/out", 0o777))
	testenv.Must(t, os.Symlink("a/out", root+"/link"))
	t.Chdir(root + "/link") // $PWD now holds a link
	for _, c := range []struct {
		resolve    func(string) (string, error)
		name, want string // no want stands for an error
	}{
		{Clean, root + "/link/../new//", root + "/a/new"},
		{Clean, root + "/link/./new", root + "/link/new"},
		{Clean, root + "/missing/../new", ""},
		{Abs, "../new", root + "/a/new"},
		{Existing, ".", root + "/a/out"},
		{Existing, "..", root + "/a"},
		{Existing, "../../link/..", root + "/a"},
		{Existing, "../new", ""},
	} {
		if got, err := c.resolve(c.name); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s: %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}
