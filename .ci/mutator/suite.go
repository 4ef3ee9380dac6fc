package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// test is one test or subtest, and the mutants that it reaches.
type test struct {
	binary, dir, name string
	took              time.Duration
	reaches           map[int]bool
}

// writeOverlay puts a mutated copy of the package in scratch, for go's -overlay flag.
func writeOverlay(dir, scratch string) (overlay string, mutants []mutant, err error) {
	pkg, err := build.ImportDir(dir, 0)
	if err != nil {
		return "", nil, err
	}
	var r rewriter
	files := map[string]string{"mutant_switches.go": "package " + pkg.Name + switches}
	for _, name := range pkg.GoFiles {
		src, err := os.ReadFile(filepath.Join(dir, name))
		if err == nil {
			files[name], err = r.rewrite(name, src)
		}
		if err != nil {
			return "", nil, err
		}
	}
	replace := map[string]string{}
	for name, text := range files {
		replace[filepath.Join(dir, name)] = filepath.Join(scratch, name)
		if err := os.WriteFile(filepath.Join(scratch, name), []byte(text), 0o600); err != nil {
			return "", nil, err
		}
	}
	data, _ := json.Marshal(map[string]any{"Replace": replace})
	overlay = filepath.Join(scratch, "overlay.json")
	return overlay, r.mutants, os.WriteFile(overlay, data, 0o600)
}

var passed = regexp.MustCompile(`--- PASS: (\S+)`)

// loadTests builds and tries the tests that the DIR=REGEXP arguments name, and
// returns them quickest first.
func loadTests(ctx context.Context, suites []string, overlay, scratch string) (tests []*test, err error) {
	for i, suite := range suites {
		dir, pattern, _ := strings.Cut(suite, "=")
		binary := filepath.Join(scratch, fmt.Sprint(i, ".test"))
		if out, err := exec.CommandContext(ctx, "go", "test", "-c", "-vet=off", "-overlay", overlay, "-o", binary, "./"+dir).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("building %s: %w\n%s", dir, err, out)
		}
		all := exec.CommandContext(ctx, binary, "-test.v", "-test.run", pattern)
		all.Dir = dir
		out, err := all.CombinedOutput()
		if err != nil {
			return nil, fmt.Errorf("the tests of %s fail with no mutant: %w\n%s", dir, err, out)
		}
		for _, m := range passed.FindAllStringSubmatch(string(out), -1) {
			if strings.Contains(string(out), "--- PASS: "+m[1]+"/") {
				continue // its subtests stand for it
			}
			t := &test{binary: binary, dir: dir, name: m[1]}
			if err := t.measure(ctx, filepath.Join(scratch, "reached")); err != nil {
				return nil, fmt.Errorf("%s, run alone: %w", t.name, err)
			}
			tests = append(tests, t)
		}
	}
	slices.SortFunc(tests, func(a, b *test) int { return cmp.Compare(a.took, b.took) })
	return tests, nil
}

func (t *test) run(ctx context.Context, env string) (*os.ProcessState, error) {
	cmd := exec.CommandContext(ctx, t.binary, "-test.failfast",
		"-test.run", "^"+strings.ReplaceAll(regexp.QuoteMeta(t.name), "/", "$/^")+"$")
	cmd.Dir = t.dir
	cmd.Env = append(os.Environ(), env, "RAPID_SHRINKTIME=0s", "RAPID_NOFAILFILE=true")
	err := cmd.Run()
	return cmd.ProcessState, err
}

func (t *test) measure(ctx context.Context, log string) error {
	if err := os.WriteFile(log, nil, 0o600); err != nil {
		return err
	}
	state, err := t.run(ctx, "MUTANTS_REACHED="+log)
	if err != nil {
		return err
	}
	t.took = state.UserTime() + state.SystemTime()
	t.reaches = map[int]bool{}
	numbers, err := os.ReadFile(log)
	for word := range strings.FieldsSeq(string(numbers)) {
		n, _ := strconv.Atoi(word)
		t.reaches[n] = true
	}
	return err
}

// kills reports whether the test fails, or runs away, under the mutant. A test
// that is only starved of the processor gets longer, so that load kills nothing.
func (t *test) kills(ctx context.Context, mutant int) (killed, ranAway bool) {
	allowed := time.Second + 5*t.took
	for timeout := 2 * allowed; ctx.Err() == nil; timeout *= 3 {
		limited, cancel := context.WithTimeout(ctx, timeout)
		state, err := t.run(limited, fmt.Sprint("MUTANT=", mutant))
		late := limited.Err() != nil
		cancel()
		if !late || err == nil {
			return err != nil, false
		}
		if state != nil && state.UserTime()+state.SystemTime() > allowed || timeout > 50*allowed {
			return true, true
		}
	}
	return false, false
}
