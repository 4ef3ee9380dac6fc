package jobcheck_test

import (
	"fmt"
	"testing"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/jobcheck"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/model"
)

func BenchmarkSearch(b *testing.B) {
	for _, c := range []struct {
		name  string
		new   func() committer.Committer
		setup settings.Setup
	}{
		{"v1/5-tasks", committer.V1, settings.Setup{Tasks: 5}},
		{"v2/4-tasks", committer.V2, settings.Setup{Tasks: 4}},
		{"v1/partitioned", committer.V1, settings.Setup{Tasks: 4, Partitions: 2}},
		{"v2/partitioned", committer.V2, settings.Setup{Tasks: 3, Partitions: 2}},
		{"v1/append", committer.V1, settings.Setup{Tasks: 4, Dest: "append"}},
		{"v1/overwrite", committer.V1, settings.Setup{Tasks: 4, Dest: "overwrite"}},
		{"v1/s3", committer.V1, settings.Setup{Tasks: 3, Store: "s3"}},
		{"manifest/3-tasks", committer.Manifest, settings.Setup{Tasks: 3}},
		{"hive/4-tasks", committer.Hive, settings.Setup{Tasks: 4}},
		{"v1/two-jobs", committer.V1, settings.Setup{Tasks: 1, Jobs: 2, Dest: "append"}},
		{"log/two-jobs", committer.Log, settings.Setup{Tasks: 1, Jobs: 2, Dest: "append"}},
		{"v1/error", committer.V1, settings.Setup{Faults: "kill,error"}},
		{"v1/lost-ack", committer.V1, settings.Setup{Faults: "kill,lost-ack"}},
		{"v1/late", committer.V1, settings.Setup{Faults: "kill,late"}},
		{"v1/lost-report", committer.V1, settings.Setup{Faults: "kill,lost-report"}},
		{"v1/zombie", committer.V1, settings.Setup{Faults: "kill,zombie"}},
		{"v1/restart", committer.V1, settings.Setup{Faults: "kill,restart"}},
		{"v1/power", committer.V1, settings.Setup{Files: 1, Store: "local", Faults: "kill,power"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				r, err := jobcheck.Run(b.Context(), jobcheck.Committer{New: c.new}, jobcheck.Request{Setup: c.setup, Guarantees: model.Guarantees()})
				if err != nil || r.Incomplete != nil {
					b.Fatal(err, r)
				}
				b.ReportMetric(float64(r.States), "states")
			}
		})
	}
}

func BenchmarkSweep(b *testing.B) {
	for _, tasks := range []int{1000, 10_000} {
		for _, c := range committer.Builtins() {
			if c.Name == "magic" {
				continue
			}
			b.Run(fmt.Sprint(c.Name, "/", tasks), func(b *testing.B) {
				for b.Loop() {
					if _, err := jobcheck.RunSweep(b.Context(), jobcheck.Committer{New: c.New}, settings.Setup{Tasks: tasks}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
