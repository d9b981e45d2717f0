package console

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/batchyard/batchyard/api"
)

type batchPage struct {
	Batch      api.BatchStatus
	Actions    []action
	Failures   []failure
	Jobs       listing[api.JobStatus]
	Timeline   timeline
	Suggestion suggestion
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
	filter := api.GetBatchJobsParams(v.jobFilter())
	jobs, err := readListing[api.JobStatus](v.api().GetBatchJobs(v.ctx, v.name, &filter))
	if err != nil {
		return v.deletedOr(err, "batch", "/batches")
	}
	return v.render(http.StatusOK, "batch", batchPage{
		Batch:      b,
		Actions:    batchActions(b),
		Failures:   failuresOf(b.Counts),
		Jobs:       jobs,
		Timeline:   newTimeline(jobs.Rows, v.Now),
		Suggestion: v.suggestReusePods(b, jobs.Rows),
	})
}

// failuresOf puts the commonest first.
func failuresOf(counts api.Counts) []failure {
	var failures []failure
	for reason, jobs := range counts.FailedByReason {
		failures = append(failures, failure{Reason: reason, Jobs: jobs})
	}
	slices.SortFunc(failures, func(a, b failure) int {
		return cmp.Or(cmp.Compare(b.Jobs, a.Jobs), cmp.Compare(a.Reason, b.Reason))
	})
	return failures
}
