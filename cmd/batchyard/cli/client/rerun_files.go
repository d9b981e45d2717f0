package client

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/localfiles"
)

// sayFileChanges tells which files of a restart or a copy replace others, judging by one of the chosen jobs.
// It is silent if that job's files cannot be read, since the command does not depend on them.
func (c *client) sayFileChanges(ctx context.Context, t target, phases string, files []*localfiles.File, isCopy bool) {
	job := t.job
	if job == nil {
		jobs, _ := c.jobs(ctx, t.name(), api.GetJobsParams{Phase: optional(phases)}, largestPage)
		// Only an attempt that was started lists its files.
		started := slices.IndexFunc(jobs, func(job api.JobStatus) bool { return job.Started != nil })
		if started < 0 {
			return
		}
		job = &jobs[started]
	}
	number := job.Attempt
	if isCopy {
		number = 1 // a copy starts from the request as it was submitted
	}
	window, _ := c.attempts(ctx, *job, number, 1)
	attempt, _ := window.Find(number)
	if sameInputs(attempt, api.Attempt{}) {
		return
	}

	changes := compareFiles(attempt.Files, files)
	if len(changes.replaced) > 0 {
		c.say("--file replaces %s", firstFew(changes.replaced, shownInputs))
	}
	if len(changes.added) > 0 {
		c.say("--file adds %s", firstFew(changes.added, shownInputs))
	}
	c.warn(changes.warnings[:min(len(changes.warnings), shownFailures)]...)
}

// fileChanges are what new files do to those that a job has.
type fileChanges struct {
	replaced []string
	added    []string
	warnings []string // about added files that were likely meant to replace one
}

func compareFiles(existing []api.InputFile, files []*localfiles.File) fileChanges {
	isGiven := map[string]bool{}
	for _, file := range files {
		isGiven[file.Path] = true
	}
	exists := map[string]bool{}
	keptByName := map[string]string{}
	for _, file := range existing {
		exists[file.Path] = true
		if !isGiven[file.Path] {
			keptByName[path.Base(file.Path)] = file.Path
		}
	}

	var changes fileChanges
	for _, file := range files {
		if exists[file.Path] {
			changes.replaced = append(changes.replaced, file.Path)
			continue
		}
		changes.added = append(changes.added, file.Path)
		if kept := keptByName[path.Base(file.Path)]; kept != "" {
			changes.warnings = append(changes.warnings, fmt.Sprintf(
				"%s does not replace %s, which stays as it was; for that, give --file %s from the directory where that is its path",
				file.Path, kept, shellWord(kept)))
		}
	}
	return changes
}

// leavesJobsOut reports whether a restart reaches only some of a batch's jobs.
func (c *client) leavesJobsOut(ctx context.Context, r rerun) bool {
	if r.target.isMember() {
		batch, err := c.batch(ctx, r.target.batchName(), false)
		return err == nil && batch.Counts.Total > 1
	}
	if r.target.batch == nil || r.phases == "" {
		return false
	}
	counts := r.target.batch.Counts
	for phase, jobs := range map[string]int{
		"waiting":   counts.Waiting,
		"active":    counts.Active,
		"succeeded": counts.Succeeded,
		"failed":    counts.Failed,
		"stopped":   counts.Stopped,
	} {
		if jobs > 0 && !strings.Contains(strings.ToLower(r.phases), phase) {
			return true
		}
	}
	return false
}
