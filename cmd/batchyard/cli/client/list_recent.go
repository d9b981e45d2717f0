package client

import (
	"context"
	"fmt"
	"slices"

	"github.com/batchyard/batchyard/api"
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
	for _, batch := range batches {
		all = append(all, target{batch: &batch})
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
		took := runTime(timeOf(t.job.Started), timeOf(t.job.Ended))
		return append(cells, string(t.job.Status), done, age(t.submitted()), took, jobNote(*t.job))
	})
}

func doneOfTotal(counts api.Counts) string {
	return fmt.Sprintf("%d/%d", counts.Total-unfinished(counts), counts.Total)
}

// batchNote says in a few words what a batch's status and counts do not.
func batchNote(b api.BatchStatus) string {
	failed := ""
	if b.Counts.Failed > 0 {
		failed = fmt.Sprintf("%d failed", b.Counts.Failed)
	}
	return failed
}

func jobNote(job api.JobStatus) string {
	return job.Reason
}
