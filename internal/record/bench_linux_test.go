package record

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/commitcheck/commitcheck/internal/testenv"
)

// writeGiB writes 1 GiB as 10,000 files, one write each.
func writeGiB(dir string) error {
	data := bytes.Repeat([]byte{1}, 1<<30/10_000+1)
	err := os.Mkdir(dir, 0o777)
	for i := 0; i < 10_000 && err == nil; i++ {
		copy(data, fmt.Sprint(i))
		err = os.WriteFile(fmt.Sprintf("%s/part-%05d", dir, i), data, 0o666)
	}
	return err
}

// benchmarkOverhead times a job bare, and recorded and checked. The two take turns,
// because a machine's speed drifts. Each starts with no out, unless seed makes one.
func benchmarkOverhead(b *testing.B, seed, job []string) {
	timed := func(run func() error) float64 {
		testenv.Must(b, os.RemoveAll("out"))
		if seed != nil {
			testenv.Must(b, exec.Command(seed[0], seed[1:]...).Run())
		}
		start := time.Now()
		testenv.Must(b, run())
		return time.Since(start).Seconds()
	}
	var bare, recorded float64
	for b.Loop() {
		bare += timed(exec.Command(job[0], job[1:]...).Run)
		recorded += timed(func() error {
			_, err := Run(b.Context(), Options{Dir: "out", Command: job})
			return err
		})
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(bare/float64(b.N), "bare-s")
	b.ReportMetric(recorded/float64(b.N), "recorded-s")
}

func BenchmarkGiB(b *testing.B) {
	enter(b)
	benchmarkOverhead(b, nil, shell(`"$SELF" play GiB`))
}

func BenchmarkSmallWrites(b *testing.B) {
	enter(b)
	for name, file := range map[string]string{"inside": "out/_a", "beside": "log", "device": "/dev/null"} {
		b.Run(name, func(b *testing.B) {
			benchmarkOverhead(b, nil, shell("mkdir out; dd if=/dev/zero bs=100 count=20000 status=none of="+file))
		})
	}
}

func BenchmarkSpark(b *testing.B) {
	testenv.Integration(b)
	program := writers(b)
	for name, seed := range map[string]string{"spark-v1": "seed-flat", "spark-dynamic": "seed-partitioned"} {
		b.Run(name, func(b *testing.B) {
			benchmarkOverhead(b, slices.Concat(program, []string{seed, "out"}), slices.Concat(program, []string{name, "out"}))
		})
	}
}

func BenchmarkHundredCleanups(b *testing.B) {
	enter(b)
	_, err := Run(b.Context(), Options{Dir: "out", Command: shell("cd out; seq -f _%g 99 | xargs touch"), Save: "saved"})
	testenv.Must(b, err)
	for b.Loop() {
		_, err := Run(b.Context(), Options{Open: "saved", Cleanup: "rm -f out/_*"})
		testenv.Must(b, err)
	}
}
