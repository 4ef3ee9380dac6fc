package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/committer/jvm"
	"github.com/commitcheck/commitcheck/internal/hadoopconf"
	"github.com/commitcheck/commitcheck/internal/jobcheck"
	"github.com/commitcheck/commitcheck/scenarios"
)

// committerFlags choose and configure committers.
type committerFlags struct {
	conf                                      []string
	confFile, hadoopVersion, class, classpath string
	bridges                                   []*jvm.Bridge
}

func (f *committerFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.conf, "conf", nil, "a Hadoop or Spark setting, as `key=value`; with no COMMITTER, settings choose one")
	addInputFile(cmd, &f.confFile, "conf-file", "read settings from this `file`, such as spark-defaults.conf or mapred-site.xml")
	flags.StringVar(&f.hadoopVersion, "hadoop-version", "", "the Hadoop release whose defaults apply, such as 2.6.5")
	f.addJVM(cmd)
	cmd.ValidArgsFunction = cobra.FixedCompletions(builtinNames(), cobra.ShellCompDirectiveNoFileComp)
}

func (f *committerFlags) addJVM(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.class, "class", "", "a Java committer to run in a JVM")
	cmd.Flags().StringVar(&f.classpath, "classpath", "", "its class path (default from HADOOP_HOME or SPARK_HOME)")
}

func builtinNames() (names []string) {
	for _, b := range committer.Builtins() {
		names = append(names, b.Name)
	}
	return names
}

// subjects returns the named committers and any Java class; with neither, the
// one that the configuration chooses, if there is any, then the fallback ones.
// Call close afterwards.
func (f *committerFlags) subjects(ctx context.Context, names, fallback []string) (subjects []jobcheck.Committer, err error) {
	conf, err := hadoopconf.Load(f.confFile, f.conf)
	if err != nil {
		return nil, err
	}
	if f.class == "" && f.classpath != "" {
		return nil, errors.New("--classpath needs --class")
	}
	unnamed := len(names) == 0 && f.class == ""
	if unnamed {
		names = fallback
		if f.conf != nil || f.confFile != "" || f.hadoopVersion != "" {
			names = append([]string{""}, fallback...)
		}
	}
	for _, name := range names {
		choice, err := hadoopconf.ChooseAmong(scenarios.Variants(), name, conf, f.hadoopVersion)
		if errors.Is(err, hadoopconf.ErrContradiction) && (len(names) > 1 || f.class != "") { // an alternative to compare with
			choice, err = hadoopconf.ChooseAmong(nil, name, hadoopconf.Conf{}, f.hadoopVersion)
			choice.Why = "with its defaults, since " + hadoopconf.ErrContradiction.Error()
		}
		if unnamed && len(subjects) > 0 && (err != nil || name == subjects[0].Name) {
			continue // this Hadoop lacks it, or it is the chosen one
		} else if err != nil {
			return nil, err
		}
		subjects = append(subjects, jobcheck.Committer{Name: choice.Name, Why: choice.Why, Conf: choice.Values, New: choice.New})
	}
	if f.class != "" {
		subject, err := f.java(ctx, f.class, conf.Values)
		return append(subjects, subject), err
	}
	return subjects, nil
}

func namesOf(committers []jobcheck.Committer) (names []string) {
	for _, c := range committers {
		names = append(names, c.Name)
	}
	return names
}

// subject is subjects for a command that takes exactly one.
func (f *committerFlags) subject(ctx context.Context, names []string) (jobcheck.Committer, error) {
	subjects, err := f.subjects(ctx, names, nil)
	if err != nil {
		return jobcheck.Committer{}, err
	}
	if len(subjects) != 1 {
		return jobcheck.Committer{}, fmt.Errorf("name one committer (%s), or choose one with --conf, --conf-file or --class", strings.Join(builtinNames(), ", "))
	}
	return subjects[0], nil
}

func (f *committerFlags) java(ctx context.Context, class string, conf map[string]string) (jobcheck.Committer, error) {
	// After Ctrl-C the JVM is still needed, to confirm what is known so far.
	life, end := context.WithCancelCause(context.WithoutCancel(ctx))
	started := context.AfterFunc(ctx, func() { end(context.Cause(ctx)) })
	bridge, err := jvm.Start(life, jvm.Config{Class: class, Classpath: f.classpath, Conf: conf})
	started()
	if err != nil {
		return jobcheck.Committer{}, err
	}
	f.bridges = append(f.bridges, bridge)
	name := class[strings.LastIndexByte(class, '.')+1:]
	return jobcheck.Committer{Name: name, Why: "class " + class + " in a JVM", Class: class, Conf: conf, New: bridge.New, Err: bridge.Err}, nil
}

func (f *committerFlags) close() {
	for _, bridge := range f.bridges {
		_ = bridge.Close()
	}
}
