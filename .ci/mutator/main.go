// Mutator measures how many small changes to a package its tests notice.
//
//	mutator [-harmless FILE] [-only REGEXP] [-v] PACKAGE_DIR TEST_DIR=REGEXP...
//
// It never writes to the package. It fails if fewer than 95% of the mutants
// die, leaving out those that FILE shows to be harmless, or if FILE is stale.
// The directories are relative to the working directory, which must be in their module.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
)

const targetPercent = 95

type options struct {
	dir, harmless, only string
	suites              []string
	verbose             bool
}

func main() {
	var o options
	flag.StringVar(&o.harmless, "harmless", os.DevNull, "a `file` of mutants that change no behaviour, each with its reason indented below it")
	flag.StringVar(&o.only, "only", "", "try only the mutants whose names match this `regexp`")
	flag.BoolVar(&o.verbose, "v", false, "also name the mutants that die, and their killers")
	flag.Parse()
	if flag.NArg() < 2 {
		flag.Usage()
		os.Exit(2)
	}
	o.dir = flag.Arg(0)
	o.suites = flag.Args()[1:]
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Stdout, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "mutator:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, w io.Writer, o options) error {
	only, err := regexp.Compile(o.only)
	if err != nil {
		return err
	}
	harmless, err := readHarmless(o.harmless)
	if err != nil {
		return err
	}
	maps.DeleteFunc(harmless, func(name string, _ bool) bool { return !only.MatchString(name) })
	scratch, err := os.MkdirTemp("", "mutate")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	overlay, mutants, err := writeOverlay(o.dir, scratch)
	if err != nil {
		return err
	}
	tests, err := loadTests(ctx, o.suites, overlay, scratch)
	if err != nil {
		return err
	}

	var killed, runaways, excused, survived int
	for n, m := range mutants {
		if !only.MatchString(m.name) {
			continue
		}
		killer, ranAway := firstKiller(ctx, tests, n)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case killer != nil:
			killed++
			if ranAway {
				runaways++
			}
			if o.verbose {
				fmt.Fprintf(w, "killed: %s, by %s %s\n", m.name, killer.dir, killer.name)
			}
		case harmless[m.name]:
			excused++
			delete(harmless, m.name)
		default:
			survived++
			fmt.Fprintf(w, "SURVIVED at line %d: %s\n", m.at.Line, m.name)
		}
	}
	percent := 100 * float64(killed) / float64(max(killed+survived, 1))
	fmt.Fprintf(w, "%d mutants: %d killed (%d by running away), %d harmless, %d survived. %.1f%% of those that change behaviour die.\n",
		killed+excused+survived, killed, runaways, excused, survived, percent)
	if percent < targetPercent {
		err = fmt.Errorf("the target is %d%%", targetPercent)
	}
	for _, name := range slices.Sorted(maps.Keys(harmless)) {
		err = errors.Join(err, fmt.Errorf("%s lists a mutant that died or is gone: %s", o.harmless, name))
	}
	return err
}

func firstKiller(ctx context.Context, tests []*test, mutant int) (killer *test, ranAway bool) {
	for i, t := range tests {
		if !t.reaches[mutant] {
			continue
		}
		if killed, ranAway := t.kills(ctx, mutant); killed {
			// The next mutant lies close by, and is likely to fall to the same test.
			copy(tests[1:], tests[:i])
			tests[0] = t
			return t, ranAway
		}
	}
	return nil, false
}

// readHarmless returns the names in the file. An indented reason must follow each run of them.
func readHarmless(path string) (map[string]bool, error) {
	data, err := os.ReadFile(path)
	names := map[string]bool{}
	unexplained := ""
	for line := range strings.Lines(string(data) + "\n\n") {
		switch text := strings.TrimSpace(line); {
		case text == "" && unexplained != "":
			return nil, fmt.Errorf("%s gives no reason for %s", path, unexplained)
		case text == "" || text[0] == '#':
		case text[0] != line[0]:
			unexplained = ""
		default:
			names[text] = true
			unexplained = text
		}
	}
	return names, err
}
