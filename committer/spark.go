package committer

import (
	"errors"
	"io"
	"path"

	"github.com/commitcheck/commitcheck/committer/hadoopfs"
)

// SparkProtocol is Spark's HadoopMapReduceCommitProtocol over a FileOutput.
// Under static overwrite, the default, the driver deletes the destination first.
type SparkProtocol struct {
	Null
	// Output is the Hadoop committer that it wraps.
	Output FileOutput
	// DynamicOverwrite (spark.sql.sources.partitionOverwriteMode=dynamic)
	// commits into a staging directory, then replaces the partitions written.
	// As in Spark, an append ignores it.
	DynamicOverwrite bool
	// CustomLocations treats every partition as having a location of its own:
	// its files bypass Output, and move in after the marker has been written.
	CustomLocations bool

	written     sparkMessage
	partitions  map[string]bool
	outputEmpty bool
}

// Spark returns Spark's protocol over FileOutputCommitter's algorithm 1.
func Spark() Committer { return &SparkProtocol{Output: FileOutput{Algorithm: 1}} }

// sparkMessage is Spark's TaskCommitMessage.
type sparkMessage struct {
	// Moves has the staged and the final path of each file with a custom location.
	Moves      [][2]string `json:"moves,omitempty"`
	Partitions []string    `json:"partitions,omitempty"`
}

var errUnpartitioned = errors.New("dynamic partition overwrite needs partitioned output")

// StagingDir holds a dynamic overwrite's output, and files with a custom location.
func (*SparkProtocol) StagingDir(j Job) string {
	return path.Join(j.Dest, ".spark-staging-"+escape(j.WriteID))
}

func (c *SparkProtocol) dynamic(j Job) bool { return c.DynamicOverwrite && j.Mode != Append }

// outputJob is the job as the wrapped committer sees it.
func (c *SparkProtocol) outputJob(j Job) Job {
	if c.dynamic(j) {
		j.Dest = c.StagingDir(j)
	}
	return j
}

func (c *SparkProtocol) outputTask(t Task) Task { return Task{c.outputJob(t.Job), t.Attempt} }

// Traits refuses a dynamic overwrite of unpartitioned output.
func (c *SparkProtocol) Traits(j Job) (Traits, error) {
	traits := Traits{
		Scratch: []string{path.Join(j.Dest, temporaryName), c.StagingDir(j)},
		// Spark asks the coordinator only on behalf of the wrapped committer.
		Uncoordinated: c.CustomLocations && j.Partitioned,
	}
	if c.dynamic(j) {
		if !j.Partitioned {
			return Traits{}, errUnpartitioned
		}
		traits.Replaces = ReplacesPartitions
	}
	return traits, c.Output.validate()
}

// SetupJob is the wrapped committer's.
func (c *SparkProtocol) SetupJob(j Job) error { return c.Output.SetupJob(c.outputJob(j)) }

// SetupTask is the wrapped committer's, and forgets any earlier attempt.
func (c *SparkProtocol) SetupTask(t Task) error {
	c.written = sparkMessage{}
	c.partitions = nil
	c.outputEmpty = false
	return c.Output.SetupTask(c.outputTask(t))
}

// CreateFile creates the file through the wrapped committer, or in the staging
// directory if its partition has a custom location.
func (c *SparkProtocol) CreateFile(t Task, f File) (io.WriteCloser, error) {
	rel, err := f.relative()
	switch {
	case err != nil:
		return nil, err
	case c.CustomLocations && f.Partition != "":
		// The attempt's id stands for Spark's random UUID.
		staged := c.StagingDir(t.Job) + "/" + t.Attempt.String() + "-" + escape(rel)
		c.written.Moves = append(c.written.Moves, [2]string{staged, path.Join(t.Dest, rel)})
		return t.store().Create(staged, false)
	case !c.dynamic(t.Job):
	case f.Partition == "":
		return nil, errUnpartitioned
	case !c.partitions[f.Partition]:
		if c.partitions == nil {
			c.partitions = map[string]bool{}
		}
		c.partitions[f.Partition] = true
		c.written.Partitions = append(c.written.Partitions, f.Partition)
	}
	return c.Output.CreateFile(c.outputTask(t), f)
}

// NeedsTaskCommit asks the wrapped committer. It also answers true when there
// is only something to tell the driver.
func (c *SparkProtocol) NeedsTaskCommit(t Task) (bool, error) {
	needs, err := c.Output.NeedsTaskCommit(c.outputTask(t))
	c.outputEmpty = !needs
	return err == nil && (needs || len(c.written.Moves)+len(c.written.Partitions) > 0), err
}

// CommitTask commits through the wrapped committer. Its message is a JSON
// object with the "partitions" written, and the "moves" to custom locations.
func (c *SparkProtocol) CommitTask(t Task) (Message, error) {
	if !c.outputEmpty {
		if _, err := c.Output.CommitTask(c.outputTask(t)); err != nil {
			_ = c.Output.AbortTask(c.outputTask(t)) // Spark does, before the task's own abort
			return nil, err
		}
	}
	return toJSON(sparkMessage{c.written.Moves, scalaMutableSetOrder(c.written.Partitions)}), nil
}

// AbortTask deletes the attempt's files, and like Spark's reports no failure.
func (c *SparkProtocol) AbortTask(t Task) error {
	_ = c.Output.AbortTask(c.outputTask(t))
	for _, move := range c.written.Moves {
		if _, err := t.store().Delete(move[0], false); err != nil {
			break
		}
	}
	return nil
}

// CommitJob runs the wrapped job commit, moves files to custom locations,
// replaces partitions, and deletes the staging directory.
func (c *SparkProtocol) CommitJob(j Job, messages []Message) error {
	tasks, err := decodeMessages[sparkMessage](messages)
	if err != nil {
		return err
	}
	if err := c.Output.CommitJob(c.outputJob(j), nil); err != nil {
		return err
	}
	var all sparkMessage
	for _, m := range tasks {
		all.Moves = append(all.Moves, m.Moves...)
		all.Partitions = append(all.Partitions, m.Partitions...)
	}
	store := j.store()
	staging := c.StagingDir(j)
	if err := moveToCustomLocations(store, all.Moves, c.dynamic(j)); err != nil {
		return err
	}
	for _, partition := range scalaSetOrder(distinct(all.Partitions)) {
		if err := replacePartition(store, path.Join(staging, partition), path.Join(j.Dest, partition)); err != nil {
			return err
		}
	}
	return store.Discard(staging)
}

func moveToCustomLocations(store hadoopfs.FS, moves [][2]string, replace bool) error {
	var locations []string
	for _, move := range moves {
		locations = append(locations, path.Dir(move[1]))
	}
	locations = distinct(locations)
	if replace {
		for _, dir := range locations {
			if err := store.Discard(dir); err != nil {
				return err
			}
		}
	}
	for _, dir := range locations {
		if _, err := store.Mkdirs(dir); err != nil {
			return err
		}
	}
	for _, move := range moves {
		if err := store.RenameOrFail(move[0], move[1]); err != nil {
			return err
		}
	}
	return nil
}

func replacePartition(store hadoopfs.FS, staged, final string) error {
	deleted, err := store.Delete(final, true)
	if !deleted && err == nil {
		err = mkdirsIfAbsent(store, path.Dir(final))
	}
	if err != nil {
		return err
	}
	return store.RenameOrFail(staged, final)
}

// AbortJob aborts the wrapped job and deletes the staging directory. Like
// Spark's, it reports no failure.
func (c *SparkProtocol) AbortJob(j Job) error {
	_ = c.Output.AbortJob(c.outputJob(j))
	_ = j.store().Discard(c.StagingDir(j))
	return nil
}
