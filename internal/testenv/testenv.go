// Package testenv is the set-up that every package's tests share.
//
// A plain go test is quick, and skips what the machine lacks. Two variables change that:
//
//	COMMITCHECK_TEST_STRICT=1   a test that lacks something fails
//	COMMITCHECK_TEST_ALL=1      the same, and every test runs, at its full size
package testenv

import (
	"flag"
	"os"
	"testing"

	"go.uber.org/goleak"
)

// Main runs a package's tests under goleak, with a fixed seed for rapid unless
// RAPID_SEED or -rapid.seed gives one.
func Main(m *testing.M, opts ...goleak.Option) {
	if seed := flag.Lookup("rapid.seed"); seed != nil && os.Getenv("RAPID_SEED") == "" {
		_ = seed.Value.Set("1")
		_ = flag.Set("rapid.nofailfile", "true")
	}
	goleak.VerifyTestMain(m, opts...)
}

// All reports whether every test must run, at its full size. Of CI's stages, only
// long runs the whole suite so.
func All() bool { return os.Getenv("COMMITCHECK_TEST_ALL") == "1" }

// Integration marks a test that runs a real component, such as a JVM or a browser,
// and skips it unless All. Call it from the Test function itself: that is how
// .ci/run finds the tests of its integration stage.
func Integration(t testing.TB) {
	t.Helper()
	if !All() {
		t.Skip("runs a real component: use .ci/run integration, or set COMMITCHECK_TEST_ALL=1")
	}
}

// Long marks a test that takes minutes, and skips it unless All.
func Long(t testing.TB) {
	t.Helper()
	if !All() {
		t.Skip("takes minutes: use .ci/run long, or set COMMITCHECK_TEST_ALL=1")
	}
}

// Need skips the test unless ok, or fails it when nothing may be missing.
func Need(t testing.TB, ok bool, what string) {
	t.Helper()
	switch {
	case ok:
	case All() || os.Getenv("COMMITCHECK_TEST_STRICT") == "1":
		t.Fatalf("this test needs %s, and may not be skipped in this run", what)
	default:
		t.Skipf("needs %s", what)
	}
}

// Fataler is a test of package testing or of rapid.
type Fataler interface {
	Helper()
	Fatal(...any)
}

// Must ends the test if err is not nil. It is cheap enough for a benchmark's loop.
func Must(t Fataler, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}
