package console

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/batchyard/batchyard/api"
)

type batchPage struct {
	Batch    api.BatchStatus
	Actions  []action
	Failures []failure
	Jobs     listing[api.JobStatus]
	Timeline timeline
}

// A failure is one reason for which a batch's jobs failed.
type failure struct {
	Reason string
	Jobs   int
}

func showBatch(v *visit) error {
	b, err := read[api.BatchStatus](v.api().GetBatch(v.ctx, v.name, &api.GetBatchParams{Jobs: new(false)}))
	if err != nil {
		return v.deletedOr(err, "batch", "/batches")
	}
	jobs, err := readListing[api.JobStatus](v.api().GetBatchJobs(v.ctx, v.name, new(api.GetBatchJobsParams(v.jobFilter()))))
	if err != nil {
		return v.deletedOr(err, "batch", "/batches")
	}
	return v.render(http.StatusOK, "batch", batchPage{b, batchActions(b), failuresOf(b.Counts), jobs, newTimeline(jobs.Rows, v.Now)})
}

// failuresOf puts the commonest first.
func failuresOf(counts api.Counts) (failures []failure) {
	for reason, jobs := range counts.FailedByReason {
		failures = append(failures, failure{reason, jobs})
	}
	slices.SortFunc(failures, func(a, b failure) int { return cmp.Or(b.Jobs-a.Jobs, cmp.Compare(a.Reason, b.Reason)) })
	return failures
}
