package commitcheck

import (
	"os"
	"os/exec"
	"path"
	"regexp"
	"strings"
	"testing"
)

const module = "github.com/commitcheck/commitcheck/"

// The table in docs/architecture.md is the only statement of who may import whom.
func TestImportsGoDownTheTable(t *testing.T) {
	page, err := os.ReadFile("docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := map[string]int{}
	for row, cell := range regexp.MustCompile("(?m)^\\| `[^|]*").FindAllString(string(page), -1) {
		for _, name := range regexp.MustCompile("`(.*?)`").FindAllStringSubmatch(cell, -1) {
			rows[name[1]] = row
		}
	}
	// A package without a row of its own is part of the one that it lies beneath.
	owner := func(pkg string) string {
		for ; pkg != "."; pkg = path.Dir(pkg) {
			if _, listed := rows[pkg]; listed {
				return pkg
			}
		}
		return ""
	}
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		names := strings.Fields(line)
		pkg, beneathRoot := strings.CutPrefix(names[0], module)
		if beneathRoot && owner(pkg) == "" {
			t.Errorf("%s has no row", pkg)
		}
		for _, name := range names[1:] {
			imported, ours := strings.CutPrefix(name, module)
			if ours && owner(imported) != owner(pkg) && rows[owner(imported)] <= rows[owner(pkg)] {
				t.Errorf("%s imports %s, which is not below it", pkg, imported)
			}
		}
	}
}
