package escape

import (
	"io"
	"unicode/utf8"
)

// Writer applies Text to all that passes through it. Call Flush at the end.
type Writer struct {
	// Raw is the stream beneath.
	Raw io.Writer
	// partial is the start of a character that the last write cut short.
	partial string
}

func (w *Writer) Write(p []byte) (int, error) {
	text := w.partial + string(p)
	end := len(text)
	for i := max(end-utf8.UTFMax+1, 0); i < end; i++ {
		if !utf8.FullRuneInString(text[i:]) {
			end = i
		}
	}
	w.partial = text[end:]
	if _, err := io.WriteString(w.Raw, Text(text[:end])); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Flush writes out a character that was never completed, as invalid bytes.
func (w *Writer) Flush() error {
	if w.partial == "" {
		return nil
	}
	_, err := io.WriteString(w.Raw, Text(w.partial))
	w.partial = ""
	return err
}
