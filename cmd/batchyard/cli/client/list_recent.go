package client

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// searchSingleJobs is the search that makes a list of jobs leave out the members of batches.
const searchSingleJobs = "is:single"

// batchesAndSingleJobs lists up to limit of what was submitted, the newest first. A limit of 0 lists all.
func (c *client) batchesAndSingleJobs(
	ctx context.Context, batchFilter api.GetBatchesParams, jobFilter api.GetJobsParams, limit int,
) ([]target, error) {
	batches, err := c.batches(ctx, batchFilter, limit)
	if err != nil {
		return nil, err
	}
	jobFilter.Search = new(searchSingleJobs)
	jobs, err := c.jobs(ctx, "", jobFilter, limit)
	if err != nil {
		return nil, err
	}

	var all []target
	for _, b := range batches {
		all = append(all, target{batch: &b})
	}
	for _, job := range jobs {
		// A server of release 1.0.0 ignores the search, and lists members too.
		if job.BatchName == "" {
			all = append(all, target{job: &job})
		}
	}
	slices.SortStableFunc(all, func(a, b target) int { return b.submitted().Compare(a.submitted()) })
	if limit > 0 {
		all = all[:min(len(all), limit)]
	}
	return all, nil
}

// submissionTable lists batches and single jobs side by side, for a terminal.
func (c *client) submissionTable(all []target) {
	headings := []string{"NAME", "ID", "STATUS", "DONE", "AGE", "TOOK", "NOTE"}
	printWork(c, headings, all, target.submitter, func(t target) []string {
		cells := []string{c.nameOn(c.out, t.name()), t.id()}
		if b := t.batch; b != nil {
			took := runTime(timeOf(b.Started), timeOf(b.Ended))
			return append(cells, batchState(*b), doneOfTotal(b.Counts), age(t.submitted()), took, batchNote(*b))
		}
		done := "0/1"
		if jobEnded(*t.job) {
			done = "1/1"
		}
		note := cmp.Or(jobNote(*t.job), scheduleNote(t.job.Schedule))
		took := runTime(timeOf(t.job.Started), timeOf(t.job.Ended))
		return append(cells, string(t.job.Status), done, age(t.submitted()), took, note)
	})
}

func doneOfTotal(counts api.Counts) string {
	return fmt.Sprintf("%d/%d", counts.Total-unfinished(counts), counts.Total)
}

// batchNote says in a few words what a batch's status and counts do not.
func batchNote(b api.BatchStatus) string {
	var notes []string
	if b.Counts.Failed > 0 {
		notes = append(notes, fmt.Sprintf("%d failed", b.Counts.Failed))
	}
	switch b.Reason {
	case batch.ReasonScheduled:
		notes = append(notes, "starts "+fromNow(b.StartAt))
	case batch.ReasonWaitingForDependency, batch.ReasonDependencyFailed:
		notes = append(notes, b.Reason)
	}
	if b.Open {
		notes = append(notes, "open")
	}
	return cmp.Or(strings.Join(notes, ", "), scheduleNote(b.Schedule))
}

// jobNote gives a job's reason, or when it starts.
func jobNote(job api.JobStatus) string {
	if job.Reason == batch.ReasonScheduled {
		return "starts " + fromNow(job.StartAt)
	}
	return job.Reason
}

func scheduleNote(name string) string {
	if name == "" {
		return ""
	}
	return "schedule " + name
}
