package compat_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/commitcheck/commitcheck/internal/testenv"
)

const data = "testdata/8588fdc/"

// binary is today's command.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "commitcheck-test-")
	if err != nil {
		panic(err)
	}
	binary = filepath.Join(dir, "commitcheck.exe")
	exit := func(status int) {
		_ = os.RemoveAll(dir)
		os.Exit(status)
	}
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "../../cmd/commitcheck").CombinedOutput(); err != nil {
		fmt.Printf("building the command: %v\n%s", err, out)
		exit(1)
	}
	testenv.Main(m, goleak.Cleanup(exit))
}

// watchSources makes go test's cache depend on the command's sources, which this package cannot import.
var watchSources = sync.OnceValue(func() error {
	list := func(_ string, _ fs.DirEntry, err error) error { return err }
	return errors.Join(filepath.WalkDir("../../cmd", list), filepath.WalkDir("../../internal", list))
})

// commitcheck runs the command, requires the exit status, and returns its standard output.
func commitcheck(t *testing.T, wantStatus int, args ...string) string {
	t.Helper()
	testenv.Must(t, watchSources())
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		testenv.Must(t, err)
	}
	if status := cmd.ProcessState.ExitCode(); status != wantStatus {
		t.Fatalf("commitcheck %s: exit status %d, want %d\n%s%s", strings.Join(args, " "), status, wantStatus, out, &stderr)
	}
	return string(out)
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	testenv.Must(t, err)
	return string(content)
}

// tempFile returns the name of a new file with that content.
func tempFile(t *testing.T, content string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "file")
	testenv.Must(t, os.WriteFile(name, []byte(content), 0o666))
	return name
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	testenv.Must(t, json.Unmarshal([]byte(text), &value))
	return value
}
