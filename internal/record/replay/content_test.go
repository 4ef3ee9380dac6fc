package replay

import (
	"bytes"
	"io"
	"runtime"
	"testing"

	"pgregory.net/rapid"

	"github.com/commitcheck/commitcheck/internal/record/recording"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// TestContentsAgreeWithBytes edits two files and a slice for each, with so few
// letters and offsets that different histories often give the same bytes.
func TestContentsAgreeWithBytes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("only Linux makes recordings")
	}
	rapid.Check(t, func(t *rapid.T) {
		rec, err := recording.New("out", nil)
		if err != nil {
			t.Fatal(err)
		}
		defer rec.Close()
		var files [3][]byte
		want := [][]byte{nil} // by Content
		for range rapid.IntRange(1, 20).Draw(t, "edits") {
			file := rapid.IntRange(1, 2).Draw(t, "file")
			offset := rapid.IntRange(0, 6).Draw(t, "offset")
			data := rapid.SliceOfN(rapid.ByteRange(0, 1), 0, 4).Draw(t, "data")
			now := append(bytes.Clone(files[file]), make([]byte, max(0, offset+len(data)-len(files[file])))...)
			copy(now[offset:], data)
			if len(data) == 0 {
				now = now[:offset]
				rec.Add(recording.Change{Op: recording.Truncate, File: file, Size: int64(offset)})
			} else {
				rec.AddData(recording.Change{Op: recording.Write, File: file, Offset: int64(offset)}, bytes.NewReader(data))
			}
			files[file] = now
			want = append(want, now)
		}
		cs := newContents(rec)
		for a := range want {
			if got, err := io.ReadAll(cs.open(Content(a))); err != nil || !bytes.Equal(got, want[a]) {
				t.Fatalf("content %d is %v, %v; want %v", a, got, err, want[a])
			}
			for b := range want {
				if same, err := cs.Same(Content(b), Content(a)); err != nil || same != bytes.Equal(want[a], want[b]) {
					t.Fatalf("Same(%v, %v) = %t, %v", want[b], want[a], same, err)
				}
			}
		}
	})
}
