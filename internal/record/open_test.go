package record

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/commitcheck/commitcheck/internal/testenv"
)

// archive saves a recording with this JSON and ten bytes of data.
func archive(t testing.TB, changes string) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for name, content := range map[string]string{"recording.json": changes, "data": "0123456789"} {
		member, err := w.CreateHeader(&zip.FileHeader{Name: name})
		testenv.Must(t, err)
		_, err = io.WriteString(member, content)
		testenv.Must(t, err)
	}
	testenv.Must(t, w.Close())
	return b.Bytes()
}

func openFile(t *testing.T, file []byte) error {
	dir := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "saved"), file, 0o666))
	_, err := analysed(t.Context(), Options{Open: filepath.Join(dir, "saved"), Power: true})
	return err
}

const changesPrefix = `{"version":1,"changes":[{"op":"mkdir","path":"dir"},{"op":"create","path":"dir/a","file":1},`

func TestDamagedRecordingsAreRefused(t *testing.T) {
	whole := archive(t, changesPrefix+`{"op":"write","file":1,"size":10}]}`)
	testenv.Must(t, openFile(t, whole))
	for _, c := range []struct {
		file []byte
		want string
	}{
		{whole[:len(whole)-30], "cut short"},
		{bytes.Replace(whole, []byte("0123456789"), []byte("9123456789"), 1), "damaged"},
		{archive(t, `{"version":3,"changes":"other"}`), "upgrade"},
		{archive(t, changesPrefix+`{"op":"write","file":1,"size":11}]}`), "malformed"},
		{archive(t, changesPrefix+`{"op":"mkdir","path":"dir/../../x"}]}`), "malformed"},
		{archive(t, changesPrefix+`{"op":"remove","path":"dir/b"}]}`), "gap"},
	} {
		if err := openFile(t, c.file); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v; want %q", err, c.want)
		}
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(changesPrefix + `{"op":"write","file":1,"size":4,"offset":2},{"op":"link","path":"dir/b","file":1},{"op":"truncate","file":1,"size":3}]}`)
	f.Add(changesPrefix + `{"op":"symlink","path":"outside/1","file":2,"size":2},{"op":"exchange","path":"outside/1","to":"dir/a"},{"op":"sync-dir","path":"."}]}`)
	f.Add(changesPrefix + `{"op":"rename","path":"dir/a","to":"dir/b"},{"op":"sync","file":1},{"op":"remove","path":"dir/b"}],"start":2}`)
	f.Fuzz(func(t *testing.T, changes string) { _ = openFile(t, archive(t, changes)) }) // it must not panic or hang
}
