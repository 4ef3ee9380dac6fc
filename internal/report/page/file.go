package page

import (
	"errors"
	"html/template"
	"io"
	"regexp"
	"strings"

	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/internal/wholefile"
)

// Format is that of the files that Write and WritePlots fill.
var Format wholefile.Format = func(content *io.SectionReader) error {
	head, err := io.ReadAll(io.LimitReader(content, maxHead))
	if err == nil && !signature.Match(head) {
		return errors.New("it is not a page that commitcheck wrote")
	}
	return err
}

// signature is how every page starts, up to the first words of page.css.
var signature = regexp.MustCompile(`^<!doctype html>\s+<html lang="en">\s+<head>\s+(<meta [^>]*>\s+)+<title>[^<]*</title>\s+<style>/\* Old is grey, partial is orange`)

const maxHead = 64 << 10

// render leaves no control character raw, since a page can be sent to a
// terminal. The page's data is JSON, in which the escapes mean the same.
func render(w io.Writer, layout *template.Template, data any) error {
	var b strings.Builder
	if err := layout.Execute(&b, data); err != nil {
		return err
	}
	// A checkout on Windows gives the templates CRLF, which HTML reads as LF.
	_, err := io.WriteString(w, escape.Text(strings.ReplaceAll(b.String(), "\r\n", "\n")))
	return err
}
