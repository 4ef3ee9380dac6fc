package sim

import (
	"fmt"
	"path"
	"reflect"
	"runtime"
	"strings"
)

// standardLibrary is where the toolchain's sources were at build time. Under
// -trimpath it is ".", and matches nothing.
var standardLibrary = func() string {
	file, _ := runtime.FuncForPC(reflect.ValueOf(strings.Cut).Pointer()).FileLine(0)
	return path.Dir(path.Dir(file)) + "/"
}()

// caller returns the innermost source line that is the code under test's own.
func caller() string {
	var pcs [32]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs[:])])
	for {
		f, more := frames.Next()
		ours := strings.Contains(f.Function, "commitcheck/internal/") || strings.Contains(f.Function, "commitcheck/faultfs.") ||
			strings.Contains(f.Function, "commitcheck/committer/hadoopfs.")
		plumbing := ours && !strings.HasSuffix(f.File, "_test.go") ||
			strings.Contains(f.Function, "spf13/afero") ||
			strings.HasPrefix(f.Function, "runtime.") || strings.HasPrefix(f.File, standardLibrary)
		if !plumbing {
			return fmt.Sprintf("%s:%d", path.Base(f.File), f.Line)
		}
		if !more {
			return "an unknown line"
		}
	}
}

// DescribePanic words a panic of the code under test, for a caller that is
// recovering it. If the value has a method Misuse, the panic is a mistake in the
// test, which must never pass for a crash or a violation, and it goes on.
func DescribePanic(value any) string {
	if _, ok := value.(interface{ Misuse() }); ok {
		panic(value)
	}
	return fmt.Sprintf("panicked at %s: %v", caller(), value)
}
