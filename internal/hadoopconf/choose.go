package hadoopconf

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/commitcheck/commitcheck/committer"
)

// Choice is a committer with its settings.
type Choice struct {
	Name string // of a built-in committer
	// Why is one line on how it was chosen and set up. It is "" for a committer
	// that was named and has its default settings.
	Why string
	New func() committer.Committer
	// Values are the keys that make it differ from Name's defaults, or nil:
	// Choose(Name, Conf{Values: Values}, "") gives the same committer.
	Values map[string]string
}

// ErrContradiction is wrapped by the error for a name that the configuration rules out.
var ErrContradiction = errors.New("the configuration chooses another committer")

// fileOutput stands for v1 or v2 until the algorithm is known.
const fileOutput = "FileOutputCommitter"

// classes maps the classes of keyClass and keyFactory, without their package or
// outer class, to committers.
var classes = map[string]string{
	"FileOutputCommitter":          fileOutput,
	"FileOutputCommitterFactory":   fileOutput,
	"NullOutputCommitter":          "null",
	"ManifestCommitter":            "manifest",
	"ManifestCommitterFactory":     "manifest",
	"MagicS3GuardCommitter":        "magic",
	"MagicS3GuardCommitterFactory": "magic",
}

type chooser struct {
	conf     Conf
	settings map[string]string
	hadoop   version
	used     map[string]string // settings that the committer takes, where not the default
	why      []string
}

// Choose returns the built-in committer of that name with the settings of c
// that concern it or, for the name "", the committer that c selects.
// hadoopVersion may be "", for a current Hadoop.
func Choose(name string, c Conf, hadoopVersion string) (Choice, error) {
	builtins := committer.Builtins()
	isNamed := func(b committer.Builtin) bool { return b.Name == name }
	if name != "" && !slices.ContainsFunc(builtins, isNamed) {
		var names []string
		for _, b := range builtins {
			names = append(names, b.Name)
		}
		return Choice{}, fmt.Errorf("unknown committer %q; choose from %s", name, strings.Join(names, ", "))
	}
	ch := chooser{conf: c}
	var err error
	ch.hadoop, err = parseVersion(hadoopVersion)
	if err != nil {
		return Choice{}, err
	}
	ch.settings, err = c.settings()
	if err != nil {
		return Choice{}, err
	}
	name, err = ch.pick(name)
	if err != nil {
		return Choice{}, err
	}
	choice := Choice{Name: name, New: builtins[slices.IndexFunc(builtins, isNamed)].New}
	switch name {
	case "v1", "v2":
		choice.New = always(ch.fileOutput(name == "v2"))
	case "manifest":
		choice.New = always(ch.manifest())
	case "magic":
		choice.New = always(committer.MagicCommitter{NoMarker: ch.changed(keyMarker), KeepPendingUploads: ch.changed(keyAbortUploads)})
	case "spark":
		choice.New = ch.spark()
	}
	// Spark and Hive's client make the job's calls themselves, whatever the key says.
	if !c.Spark && slices.Contains([]string{"v1", "v2", "null", "manifest", "magic"}, name) && ch.changed(keySetupCleanup) {
		inner := choice.New
		choice.New = func() committer.Committer { return tasksOnly{inner()} }
		ch.note("the job is never set up, committed or aborted")
	}
	ch.noteSettings(name)
	choice.Values = ch.used
	choice.Why = strings.Join(ch.why, "; ")
	return choice, nil
}

// always suits a committer that has no state.
func always(c committer.Committer) func() committer.Committer {
	return func() committer.Committer { return c }
}

// tasksOnly is a job for which Hadoop's JobTracker runs no setup or cleanup task.
type tasksOnly struct{ committer.Committer }

func (tasksOnly) SetupJob(committer.Job) error                       { return nil }
func (tasksOnly) CommitJob(committer.Job, []committer.Message) error { return nil }
func (tasksOnly) AbortJob(committer.Job) error                       { return nil }

func (ch *chooser) note(format string, args ...any) {
	ch.why = append(ch.why, fmt.Sprintf(format, args...))
}

// setting prints a key with its value and where it was set.
func (ch *chooser) setting(key string) string {
	text := key + "=" + ch.settings[key]
	if origin := ch.conf.origins[key]; origin != "" {
		text += " (" + origin + ")"
	}
	return text
}

// changed reports whether key is set to other than its default, and if so
// records that the committer takes it.
func (ch *chooser) changed(key string) bool {
	value, ok := ch.settings[key]
	if !ok || value == keys[key].byDefault() {
		return false
	}
	if ch.used == nil {
		ch.used = map[string]string{}
	}
	ch.used[key] = value
	return true
}

// pick returns the name of the committer to use.
func (ch *chooser) pick(name string) (string, error) {
	if name == "hive" || name == "swap" || name == "log" {
		return name, nil // no class stands for these
	}
	class, classKey, err := ch.class()
	if err != nil {
		return "", err
	}
	wanted := name
	switch name {
	case "":
		wanted = class
	case "v1", "v2", "spark":
		wanted = fileOutput
	}
	switch {
	case classKey != "" && wanted != class:
		return "", fmt.Errorf("%s was named, but %w: %s", name, ErrContradiction, ch.setting(classKey))
	case wanted == "manifest" && ch.hadoop.before(3, 3, 5):
		return "", fmt.Errorf("the manifest committer came with Hadoop 3.3.5, so %s does not have it", ch.hadoop.text)
	case name == "" && classKey != "":
		ch.note("%s", ch.setting(classKey))
	}
	if wanted != fileOutput {
		return wanted, nil
	}
	return ch.pickAlgorithm(name)
}

// class returns the committer that the class keys select, and the key that did, if any.
func (ch *chooser) class() (class, key string, err error) {
	class = fileOutput
	for _, k := range []string{keyFactory, keyClass} {
		value := ch.settings[k]
		if value == "" {
			continue
		}
		simple := value[strings.LastIndexAny(value, ".$")+1:]
		found, ok := classes[simple]
		if !ok || simple != value && !strings.HasPrefix(value, "org.apache.hadoop.") {
			return "", "", ch.conf.errorAt(k, fmt.Errorf("%s is %q, which is not built in; run it in a JVM with --class, or choose from Hadoop's %s",
				k, value, strings.Join(slices.Sorted(maps.Keys(classes)), ", ")))
		}
		if key == "" || found != fileOutput {
			class = found
			key = k
		}
	}
	return class, key, nil
}

func (ch *chooser) pickAlgorithm(name string) (string, error) {
	algorithm, set := ch.settings[keyAlgorithm]
	switch {
	case set && (name == "v2" && algorithm == "1" || name == "v1" && algorithm == "2" && !ch.hadoop.before(2, 7, 0)):
		return "", fmt.Errorf("%s was named, but %w: %s", name, ErrContradiction, ch.setting(keyAlgorithm))
	case set:
		ch.note("%s", ch.setting(keyAlgorithm))
	case name == "v2":
		algorithm = "2"
	case name != "":
		algorithm = "1"
	case ch.conf.Spark:
		algorithm = "1"
		ch.note("no algorithm version is set, and Spark's default is 1")
	case ch.hadoop.before(3, 0, 0):
		algorithm = "1"
		ch.note("no algorithm version is set, and Hadoop's default before 3.0 is 1")
	default:
		algorithm = "2"
		ch.note("no algorithm version is set, and Hadoop's default from 3.0 is 2")
	}
	if algorithm == "2" && ch.hadoop.before(2, 7, 0) {
		algorithm = "1"
		ch.note("algorithm 2 came with Hadoop 2.7.0, so %s runs algorithm 1", ch.hadoop.text)
	}
	ch.settings[keyAlgorithm] = algorithm
	if name == "spark" {
		return name, nil
	}
	return "v" + algorithm, nil
}

func (ch *chooser) fileOutput(v2 bool) committer.FileOutput {
	c := committer.FileOutput{
		Algorithm:             1,
		NoMarker:              ch.changed(keyMarker),
		SkipCleanup:           ch.changed(keySkipCleanup),
		IgnoreCleanupFailures: ch.changed(keyIgnoreCleanup),
	}
	if v2 {
		c.Algorithm = 2
		c.TaskCleanup = ch.changed(keyTaskCleanup)
		if ch.changed(keyCommitAttempts) {
			c.CommitAttempts, _ = strconv.Atoi(ch.settings[keyCommitAttempts])
		}
	}
	return c
}

func (ch *chooser) manifest() committer.ManifestCommitter {
	c := committer.ManifestCommitter{
		NoMarker:              ch.changed(keyMarker),
		SkipCleanup:           ch.changed(keySkipCleanup),
		IgnoreCleanupFailures: ch.changed(keyIgnoreCleanup),
		DeleteTargets:         ch.changed(keyDeleteTargets),
		NoParallelDelete:      ch.changed(keyParallelDelete),
		DeleteBaseFirst:       ch.changed(keyDeleteBaseFirst),
		ValidateOutput:        ch.changed(keyValidateOutput),
	}
	if ch.changed(keyJobUUID) {
		c.UUID = ch.settings[keyJobUUID]
	}
	return c
}

func (ch *chooser) spark() func() committer.Committer {
	settings := committer.SparkProtocol{
		Output:           ch.fileOutput(ch.changed(keyAlgorithm)),
		DynamicOverwrite: ch.changed(keyOverwriteMode),
		CustomLocations:  ch.changed(keyCustomLocations),
	}
	return func() committer.Committer {
		fresh := settings
		return &fresh
	}
}

// noteSettings says which settings the committer takes, and which of those that
// the user may expect to matter it does not.
func (ch *chooser) noteSettings(name string) {
	var taken, idle []string
	for _, given := range slices.Sorted(maps.Keys(ch.conf.Values)) {
		key := canonicalKey(given)
		value, known := ch.settings[key]
		_, used := ch.used[key]
		switch {
		case key == keyAlgorithm || key == keyClass || key == keyFactory:
		case used:
			taken = append(taken, key+"="+value)
		case known && value != keys[key].byDefault() || !known && ch.conf.origins[key] == fromFlag:
			idle = append(idle, key)
		}
	}
	if taken != nil {
		ch.note("with %s", strings.Join(taken, ", "))
	}
	if idle != nil {
		ch.note("no effect on %s here: %s", name, strings.Join(idle, ", "))
	}
}
