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
	Metrics    *metricsView // takes the place of Jobs, if the address asks for it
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
	if err := v.checkBatchOwner(b.Name); err != nil {
		return err
	}
	if b.Condition != api.ConditionCompleted {
		v.notePause()
	}
	page := batchPage{Batch: b, Actions: batchActions(b, v.Now), Failures: failuresOf(b.Counts)}
	if v.Query.Get("view") == "metrics" {
		page.Metrics, err = v.readMetrics(b)
		if err != nil {
			return v.deletedOr(err, "batch", "/batches")
		}
		return v.render(http.StatusOK, "batch", page)
	}
	filter := api.GetBatchJobsParams(v.jobFilter())
	page.Jobs, err = readListing[api.JobStatus](v.api().GetBatchJobs(v.ctx, v.name, &filter))
	if err != nil {
		return v.deletedOr(err, "batch", "/batches")
	}
	page.Timeline = newTimeline(page.Jobs.Rows, v.Now)
	page.Suggestion = v.suggestReusePods(b, page.Jobs.Rows)
	return v.render(http.StatusOK, "batch", page)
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
