package inspect

import (
	"fmt"

	"github.com/commitcheck/commitcheck/internal/report"
)

// diagnose answers every question about one scratch directory.
func (e *evidence) diagnose(sh shell) Finding {
	unpublished := 0
	if e.touched || e.ready() {
		unpublished = e.unpublished(e.waiting)
	}
	f := Finding{
		Destination: e.dest.name(), Scratch: e.path,
		Committer: e.committer(), Progress: e.progress(unpublished),
		Deleting: e.deleting(), Marker: e.marker(),
	}
	switch {
	case f.Deleting.Is == Safe:
		f.Partial = Answer{"no", "none of this job's files is visible"}
	case e.family.atomic():
		f.Partial = Answer{"no", "this committer publishes all in one step"}
	case e.published > 0 && unpublished > 0:
		f.Partial = Answer{"yes", fmt.Sprintf("readers see %s of this job, and not %s", count(e.published, "file"), count(unpublished, "other"))}
	case e.published > 0:
		f.Partial = Answer{"unknown", fmt.Sprintf("readers see %s of this job; a listing cannot tell how many there should be", count(e.published, "file"))}
	default:
		f.Partial = Answer{"unknown", "the names do not settle it"}
	}
	f.Plans = e.plans(f.Deleting.Is, sh)
	return f
}

const (
	notRecursive = "no directory in the listing has anything in it; list the destination recursively"
	sayWhich     = "say how the job was writing with --append, --first-write or --overwrite"
	mayBeInside  = "the listing has nothing but scratch, so it may have begun there; list the whole destination, or " + sayWhich
)

// deleting goes from proof of harm, through every doubt, to safe.
func (e *evidence) deleting() Answer {
	if e.shallow {
		return Answer{Unknown, notRecursive}
	}
	if harm := e.harm(); harm != "" {
		return Answer{Unsafe, harm}
	}
	if doubt := e.doubtAboutOldData(); doubt != "" {
		return Answer{Unknown, doubt}
	}
	d := e.dest
	switch {
	case d.unlisted != "":
		return Answer{Unknown, report.Printable(d.unlisted) + " is a link to a directory, whose files are not listed"}
	case e.onlyScratch && e.mode == UnknownMode:
		return Answer{Unknown, mayBeInside}
	case len(d.visible) == 0 && len(d.dirs) > 0 && !e.walked && !e.identified():
		return Answer{Unknown, "the directories beside scratch are all empty, as in a listing that stops short of the files"}
	case len(d.visible) == 0:
		return Answer{Safe, "no data is visible at all, and scratch replaces none"}
	case e.allPredatesJob():
		return Answer{Safe, "all that is visible is older than this job"}
	case !e.identified():
		return Answer{Unknown, fmt.Sprintf("no write id tells whether the %s visible beside scratch came from this job", count(len(d.visible), "file"))}
	case e.family == hadoop && anyIs(e.tasks, false):
		return Answer{Unknown, "a committed task's directory is empty, so its files may have been published"}
	}
	return Answer{Safe, "this job's write id is in no visible name"}
}

// replaces reports whether job commit may be deleting old data.
func (e *evidence) replaces() bool {
	return e.mayBeReplacing() && (e.family == staging || !e.mode.keepsOldData())
}

// harm says what deleting scratch would lose or leave behind, or returns "".
func (e *evidence) harm() string {
	switch {
	case e.ready() && e.replaces() && e.misplaced:
		return "scratch may hold the only data for a partition, and its names do not say which"
	case e.ready() && e.replaces() && e.vacant != "" && e.onlyScratch && e.mode == UnknownMode:
		return fmt.Sprintf("scratch may hold the only data for %s; %s", report.Printable(e.vacant), mayBeInside)
	case e.ready() && e.replaces() && e.vacant != "":
		return fmt.Sprintf("scratch may hold the only data for %s, where nothing is visible", report.Printable(e.vacant))
	case e.touched:
		return count(e.published, "file") + " of this job would stay visible, and the evidence would be gone"
	case e.firstWriteID() != "":
		return count(len(e.dest.visible), "file") + " of this job would stay visible, and the evidence would be gone"
	case e.mode == Overwrite && e.family.deletesFirst() && e.holdsOutput() && !e.superseded:
		return "the overwrite has deleted the old data, and scratch holds what replaces it"
	}
	return ""
}

// doubtAboutOldData says why scratch may be what replaces deleted data, or returns "".
func (e *evidence) doubtAboutOldData() string {
	d := e.dest
	mayHaveDeleted := e.replaces() || e.family.deletesFirst() && !e.mode.keepsOldData() && (e.refilled != "" || e.mode == Overwrite)
	switch {
	case mayHaveDeleted && e.later != "":
		return fmt.Sprintf("a later job has written to %s, and the names do not show whether it was a rerun of this one", report.Printable(e.later))
	case e.replaces() && e.ready() && e.holdsOutput() && !e.notRerun:
		return "job commit may have begun to delete the old data, and no times show whether a later job has written here since"
	case e.replaces():
		return "the names do not show whether job commit had begun to delete the old data"
	case e.mode == UnknownMode && e.misplaced:
		return "scratch holds output for a partition that its names do not give, so the job may have been overwriting it; " + sayWhich
	case e.mode == UnknownMode && e.vacant != "":
		return fmt.Sprintf("scratch holds output for %s, where nothing is visible: either it is new, or an overwrite has emptied it; %s", report.Printable(e.vacant), sayWhich)
	case !e.mode.keepsOldData() && len(d.visible) == 0 && (d.marker != nil || len(d.checksums) > 0):
		return "an earlier job's _SUCCESS or checksums are here and its data is not; scratch may be what replaces it"
	}
	return ""
}

func (e *evidence) marker() Answer {
	if e.dest.marker == nil {
		return noMarker
	}
	if newer := e.dest.newerThanMarker(); newer != "" {
		return Answer{untrustworthy, "it is older than " + report.Printable(newer)}
	}
	if e.family == swap {
		return Answer{"plausible", "it moves in with the data, and its text names the write that is visible"}
	}
	if (e.manifest || e.family == magic) && len(e.jobs) == 1 && len(e.tasks) > 0 {
		return Answer{"plausible", "this committer deletes the old one when it starts, and writes its own before it cleans up"}
	}
	return Answer{untrustworthy, "scratch is still here, so it is probably an earlier job's"}
}

func (e *evidence) committer() string {
	switch {
	case e.family == staging:
		return "spark (dynamic partition overwrite, or custom partition locations)"
	case e.family == hive:
		return "hive"
	case e.family == magic:
		return "magic"
	case e.family == swap:
		return "swap"
	case e.family == log:
		return "log"
	case e.manifest:
		return "manifest"
	case len(e.tasks) > 0:
		return "v1"
	case e.touched:
		return "v2"
	case len(e.attempts) > 0 && len(e.output) == 0 && len(e.dest.visible) > 0:
		return "v2, probably"
	}
	return "v1 or v2"
}

func (e *evidence) progress(unpublished int) string {
	switch {
	case e.shallow:
		return "the listing does not show it"
	case e.ready():
		return fmt.Sprintf("job commit: all output was staged, and %s of it had yet to move in", count(unpublished, "file"))
	case e.family.atomic() && e.touched:
		return "committed, and not cleaned up"
	case e.commitBegun:
		return "job commit had begun"
	case e.family.atomic():
		return count(len(e.output), "file") + " written by tasks"
	case e.touched && len(e.tasks) > 0:
		return "job commit had begun to publish files"
	case e.touched:
		return "tasks had begun to publish files"
	case e.family == hive && !e.innerTemporary:
		return count(len(e.output), "file") + " staged, and none ready to move in"
	case len(e.tasks)+len(e.attempts)+len(e.output) == 0:
		return "just set up, or nearly cleaned up"
	}
	progress := fmt.Sprintf("%s committed in scratch, %s left there", count(len(e.tasks), "task"), count(len(e.attempts), "attempt"))
	if len(e.jobs) > 1 && e.family == hadoop {
		progress += fmt.Sprintf(", by %d jobs", len(e.jobs))
	}
	return progress
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
