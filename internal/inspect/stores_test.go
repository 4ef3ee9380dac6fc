package inspect

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/commitcheck/commitcheck/internal/inspect/listing"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
)

// snapshot is a table in one state, by path. The table's own directory is ".".
type snapshot map[string]node

type node struct {
	isDir bool
	data  string
	time  time.Time
}

func readSnapshot(t *testing.T, dir string) snapshot {
	s, files := snapshot{}, os.DirFS(dir)
	testenv.Must(t, fs.WalkDir(files, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := d.Info()
		if err != nil {
			return err
		}
		var data []byte
		if !d.IsDir() {
			data, err = fs.ReadFile(files, name)
		}
		s[name] = node{d.IsDir(), string(data), info.ModTime()}
		return err
	}))
	return s
}

func (s snapshot) paths() []string { return slices.Sorted(maps.Keys(s)) }

// write builds s at dir, in place of whatever is there.
func (s snapshot) write(t *testing.T, dir string) {
	testenv.Must(t, os.RemoveAll(dir))
	for _, name := range s.paths() {
		if s[name].isDir {
			testenv.Must(t, os.MkdirAll(filepath.Join(dir, name), 0o777))
		} else {
			testenv.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(s[name].data), 0o666))
		}
	}
	for name, n := range s {
		testenv.Must(t, os.Chtimes(filepath.Join(dir, name), n.time, n.time))
	}
}

// rows returns the lines of the visible data files, each after its partition, and the bare lines of the hidden ones.
func (s snapshot) rows() (visible, hidden []string) {
	for name, n := range s {
		if !strings.HasPrefix(path.Base(name), "part-") {
			continue
		}
		for row := range strings.FieldsSeq(n.data) {
			if model.Hides(name) {
				hidden = append(hidden, row)
			} else {
				visible = append(visible, path.Join(path.Dir(name), row))
			}
		}
	}
	slices.Sort(visible)
	return visible, hidden
}

// list prints s as the tool of that form would, for a table at the absolute path dir.
// The object stores have no directory markers, which is the least that they can show.
func (s snapshot) list(form listing.Form, dir string) string {
	var b strings.Builder
	headed := map[string]bool{}
	for _, name := range s.paths() {
		n, full := s[name], path.Join(dir, name)
		switch {
		case form == listing.Find:
			fmt.Fprintln(&b, full)
		case form == listing.HDFS && name != ".":
			mode := map[bool]string{true: "drwxr-xr-x   -", false: "-rw-r--r--   3"}[n.isDir]
			fmt.Fprintf(&b, "%s etl hadoop %10d %s %s\n", mode, len(n.data), n.time.UTC().Format("2006-01-02 15:04"), full)
		case form == listing.S3 && !n.isDir:
			fmt.Fprintf(&b, "%s %10d %s\n", n.time.UTC().Format(time.DateTime), len(n.data), full[1:])
		case form == listing.GCS && !n.isDir:
			for _, parent := range []string{dir, path.Dir(full)} {
				if !headed[parent] {
					fmt.Fprintf(&b, "\ngs://bucket%s/:\n", parent)
				}
				headed[parent] = true
			}
			fmt.Fprintf(&b, "%10d  %s  gs://bucket%s\n", len(n.data), n.time.UTC().Format(time.RFC3339), full)
		}
	}
	return b.String()
}

// storeTools are shell functions that stand in for hdfs, aws and gsutil, on the
// local files that list describes. They know only the commands that plans use.
const storeTools = `
BUCKET=bucket
on_disk() {
	n=$#
	for word; do set -- "$@" "${word#*://bucket}"; done
	shift $n
	"$@"
}
into() {
	for last; do :; done
	on_disk mkdir -p "$last" && on_disk "$@"
}
hdfs() {
	verb=${2#-}; shift 2
	case $verb in touchz) touch "$@" ;; rm | mkdir | mv) $verb "$@" ;; *) return 1 ;; esac
}
aws() {
	shift
	case "$1 $2" in
	"rm --recursive") on_disk rm -rf "$3" ;;
	"cp -") on_disk touch "$3" ;;
	rm*) on_disk "$@" ;;
	mv*) into "$@" ;;
	*) return 1 ;;
	esac
}
gsutil() {
	case "$1 $2" in
	"rm -r") [ -n "$(on_disk find "$3" -type f)" ] && on_disk "$@" ;;
	"cp -") on_disk touch "$3" ;;
	rm*) on_disk "$@" ;;
	mv* | cp*) into "$@" ;;
	*) return 1 ;;
	esac
}
`

// runScript runs one plan of r, as --script prints it.
func runScript(t *testing.T, r *Report, plan string) {
	t.Helper()
	var script strings.Builder
	testenv.Must(t, r.WriteScript(&script, plan))
	if out, err := exec.Command("sh", "-c", storeTools+script.String()).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s\n%s", err, out, &script)
	}
}
