package jvm

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

// port pairs a real class with the Go committer that must behave like it.
type port struct {
	name  string
	sets  []string // of jars
	class string
	conf  map[string]string
	ours  func() committer.Committer
}

func ports() []port {
	const (
		output   = "mapreduce.fileoutputcommitter."
		manifest = "mapreduce.manifest.committer."
		dynamic  = "spark.sql.sources.partitionOverwriteMode"
	)
	type conf = map[string]string
	both, pinned, spark := []string{pinnedHadoop, newestHadoop}, []string{pinnedHadoop}, []string{pinnedSpark}
	always := func(c committer.Committer) func() committer.Committer {
		return func() committer.Committer { return c }
	}
	return []port{
		{"v1", both, fileOutputClass, conf{algorithmKey: "1"}, committer.V1},
		{"v2", both, fileOutputClass, conf{algorithmKey: "2"}, committer.V2},
		{"manifest", both, manifestClass, nil, committer.Manifest},
		{"spark", spark, sparkClass, nil, committer.Spark},
		{"spark dynamic", spark, sparkClass, conf{dynamic: "dynamic"}, func() committer.Committer {
			return &committer.SparkProtocol{Output: committer.FileOutput{Algorithm: 1}, DynamicOverwrite: true}
		}},
		{"spark dynamic v2", spark, sparkClass, conf{dynamic: "DYNAMIC", "spark.hadoop." + algorithmKey: "2"}, func() committer.Committer {
			return &committer.SparkProtocol{Output: committer.FileOutput{Algorithm: 2}, DynamicOverwrite: true}
		}},
		{"mapred v1", pinned, "org.apache.hadoop.mapred.FileOutputCommitter", conf{algorithmKey: "1"}, committer.V1},
		{"v1 by factory, bare", pinned, fileOutputClass + "Factory",
			conf{algorithmKey: "1", output + "marksuccessfuljobs": "false", output + "cleanup.skipped": "true"},
			always(committer.FileOutput{Algorithm: 1, NoMarker: true, SkipCleanup: true})},
		{"v2 tuned", pinned, fileOutputClass,
			conf{output + "failures.attempts": "3", output + "task.cleanup.enabled": "true", output + "cleanup-failures.ignored": "true"},
			always(committer.FileOutput{Algorithm: 2, CommitAttempts: 3, TaskCleanup: true, IgnoreCleanupFailures: true})},
		{"manifest tuned", pinned, manifestClass + "Factory",
			conf{manifest + "delete.target.files": "true", manifest + "validate.output": "true", manifest + "cleanup.parallel.delete.base.first": "true"},
			always(committer.ManifestCommitter{DeleteTargets: true, ValidateOutput: true, DeleteBaseFirst: true})},
	}
}

// eachPort runs a test on a JVM for each port and each of its sets of jars.
func eachPort(t *testing.T, ports []port, test func(*testing.T, *Bridge, port)) {
	for _, p := range ports {
		for _, set := range p.sets {
			t.Run(p.name+" of "+set, func(t *testing.T) {
				t.Parallel()
				b := start(t, Config{Class: p.class, Classpath: jars(t, set), Conf: p.conf})
				test(t, b, p)
				testenv.Must(t, b.Err())
			})
		}
	}
}

// What may be in the destination, including what stands in the job's way.
var oldTrees = []map[string]string{
	{},
	{"/out/old": "old", "/out/_SUCCESS": "", "/out/p=0/old": "old"},
	{"/out/part-00000-w1-f2": "old", "/out/p=0/part-00000-w1-f2": "old", "/out/a=1/r=0/": ""},
	{"/out/part-00000-w1-f2/old": "old", "/out/p=0": "old", "/out/a=1/r=1": "old"},
	{"/out/a=1": "old"},
	{"/out/_temporary/0/task_0_0001_m_000000/stale": "stale", "/out/_temporary/1/task_1_0001_m_000000/stale": "stale"},
}

func TestSameOperationsAsTheRealClasses(t *testing.T) {
	testenv.Integration(t)
	eachPort(t, ports(), func(t *testing.T, b *Bridge, p port) {
		rapid.Check(t, func(t *rapid.T) {
			store := rapid.SampledFrom(stores).Draw(t, "store")
			newLockstep(t, store, rapid.SampledFrom(oldTrees).Draw(t, "old"), b.New, p.ours).runJob()
		})
	})
}
