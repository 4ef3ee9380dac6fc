package inspect

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/internal/report"
)

// tool is the set of commands that reach one kind of store.
type tool struct {
	remove, removeTree, mkdir, move, touch string
	// publish brings files out of scratch. gsutil copies them, since it fails to remove a tree that is already gone.
	publish string
	// batch is how many files one command takes.
	batch int
	// wildcards are expanded by the tool itself, however they are quoted.
	wildcards string
}

var (
	posix   = tool{remove: "rm", removeTree: "rm -r", mkdir: "mkdir -p", move: "mv", publish: "mv", touch: "touch", batch: 50}
	hdfsDFS = tool{
		remove: "hdfs dfs -rm", removeTree: "hdfs dfs -rm -r", mkdir: "hdfs dfs -mkdir -p",
		move: "hdfs dfs -mv", publish: "hdfs dfs -mv", touch: "hdfs dfs -touchz", batch: 50, wildcards: `*?[]{}\`,
	}
	awsS3 = tool{
		remove: "aws s3 rm", removeTree: "aws s3 rm --recursive",
		move: "aws s3 mv", publish: "aws s3 mv", touch: "</dev/null aws s3 cp -", batch: 1,
	}
	gsutil = tool{
		remove: "gsutil rm", removeTree: "gsutil rm -r",
		move: "gsutil mv", publish: "gsutil cp", touch: "</dev/null gsutil cp -", batch: 50, wildcards: "*?[]#",
	}
)

// shell turns a listing's paths into words for its store's commands.
type shell struct {
	tool
	base string // goes before each path
	// variable goes there instead, unquoted, if only the user can say what is missing.
	variable string
	note     string // what the user must do before the commands can run
}

// script collects commands. It is unquotable if a path cannot be named exactly.
type script struct {
	shell
	commands   []string
	unquotable bool
}

func (c *script) word(p string) string {
	p = c.base + p
	if c.variable == "" && !path.IsAbs(p) && !filepath.IsAbs(p) && !urlRoot.MatchString(p) {
		p = "./" + p // so that it cannot pass for an option
	}
	word, ok := quote(p)
	c.unquotable = c.unquotable || !ok || strings.ContainsAny(p, c.wildcards)
	return c.variable + word
}

func (c *script) add(command string, paths ...string) {
	words := []string{command}
	for _, p := range paths {
		words = append(words, c.word(p))
	}
	c.commands = append(c.commands, strings.Join(words, " "))
}

func (c *script) touch(file string) { c.add(c.tool.touch, file) }

func (c *script) removeTree(dir string) {
	if c.tool == awsS3 {
		dir += "/" // a prefix of keys
	}
	c.add(c.tool.removeTree, dir)
}

func (c *script) remove(files []string) {
	for batch := range slices.Chunk(files, c.batch) {
		c.add(c.tool.remove, batch...)
	}
}

// transfer runs command on pairs of paths that end in the same name.
func (c *script) transfer(command string, moves [][2]string) {
	into := map[string][]string{}
	for _, m := range moves {
		dir, _ := path.Split(m[1])
		into[dir] = append(into[dir], m[0])
	}
	for _, dir := range slices.Sorted(maps.Keys(into)) {
		if c.mkdir != "" && dir != "" {
			c.add(c.mkdir, dir)
		}
		for batch := range slices.Chunk(into[dir], c.batch) {
			c.add(command, append(batch, dir)...)
		}
	}
}

func plain(r rune) bool {
	switch r {
	case '-', '_', '.', '/', '=', ':', '@', '%', '+', ',':
		return true
	}
	return 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || 'A' <= r && r <= 'Z'
}

// quote makes s one word for a POSIX shell, with no byte that a terminal would
// obey. It fails if s ends in a newline, which $(...) would drop.
func quote(s string) (word string, ok bool) {
	if s != "" && !strings.ContainsFunc(s, func(r rune) bool { return !plain(r) }) {
		return s, true
	}
	if !strings.ContainsFunc(s, report.Unprintable) {
		return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'", true
	}
	var format strings.Builder
	for i, b := range []byte(s) {
		if plain(rune(b)) && b != '%' && (i > 0 || b != '-') {
			format.WriteByte(b)
		} else {
			fmt.Fprintf(&format, `\%03o`, b)
		}
	}
	return `"$(printf '` + format.String() + `')"`, !strings.HasSuffix(s, "\n")
}
