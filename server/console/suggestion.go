package console

import (
	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/shortjobs"
)

// A suggestion is what a batch's page says of reusePods.
type suggestion struct {
	// Finding is why reusePods would help. It is empty if it would not.
	Finding string
	// Keep means that a live update has no sample to judge, and so leaves what the open page shows.
	Keep bool
}

// suggestReusePods judges the jobs that the page lists anyway, if enough of them have succeeded.
// Otherwise it reads a sample when the page is opened, but never for a live update.
func (v *visit) suggestReusePods(b api.BatchStatus, listed []api.JobStatus) suggestion {
	var s suggestion
	if !shortjobs.WorthSampling(b) || !v.mayReusePods() {
		return s
	}
	sample := shortjobs.Sample(listed)
	s.Keep = sample == nil
	if sample == nil && !v.refresh {
		params := &api.GetBatchJobsParams{Phase: new("Succeeded"), Limit: new(shortjobs.SampleSize)}
		// An error is dropped, because the page does not depend on the suggestion.
		sample, _ = read[[]api.JobStatus](v.api().GetBatchJobs(v.ctx, b.Name, params))
	}
	if shortjobs.SuggestReuse(b, sample) {
		s.Finding = shortjobs.Finding
	}
	return s
}
