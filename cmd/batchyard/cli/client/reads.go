package client

import (
	"context"
	"iter"
	"net/http"

	"github.com/batchyard/batchyard/api"
)

func (c *client) batch(ctx context.Context, name string, withJobs bool) (api.BatchStatus, error) {
	return call[api.BatchStatus](ctx, c, repeatable, func() (*http.Response, error) {
		return c.api.GetBatch(ctx, name, &api.GetBatchParams{Jobs: &withJobs})
	})
}

func (c *client) job(ctx context.Context, name string) (api.JobStatus, error) {
	return call[api.JobStatus](ctx, c, repeatable, func() (*http.Response, error) {
		return c.api.GetJob(ctx, name)
	})
}

func (c *client) components(ctx context.Context) ([]api.Component, error) {
	return call[[]api.Component](ctx, c, repeatable, func() (*http.Response, error) {
		return c.api.GetComponents(ctx)
	})
}

// batches lists up to limit batches, without their jobs. A limit of 0 lists all.
func (c *client) batches(ctx context.Context, filter api.GetBatchesParams, limit int) ([]api.BatchStatus, error) {
	filter.Jobs = new(false)
	filter.Limit = pageSize(limit)
	bySubmitter := filter.SubmittedBy != nil || filter.Mine != nil
	all := pages[api.BatchStatus](ctx, c, bySubmitter, func(cursor *string) (*http.Response, error) {
		filter.Cursor = cursor
		return c.api.GetBatches(ctx, &filter)
	})
	return take(all, limit)
}

// jobs lists up to limit jobs of one batch, or of the whole component if batchName is empty. A limit of 0 lists all.
func (c *client) jobs(ctx context.Context, batchName string, filter api.GetJobsParams, limit int) ([]api.JobStatus, error) {
	filter.Limit = pageSize(limit)
	return take(c.eachJob(ctx, batchName, filter), limit)
}

// eachJob yields the jobs that jobs would list, a page at a time.
func (c *client) eachJob(ctx context.Context, batchName string, filter api.GetJobsParams) iter.Seq2[api.JobStatus, error] {
	bySubmitter := filter.SubmittedBy != nil || filter.Mine != nil
	return pages[api.JobStatus](ctx, c, bySubmitter, func(cursor *string) (*http.Response, error) {
		filter.Cursor = cursor
		return c.requestJobs(ctx, batchName, filter)
	})
}

// requestJobs asks for one page of the jobs that jobs would list.
func (c *client) requestJobs(ctx context.Context, batchName string, filter api.GetJobsParams) (*http.Response, error) {
	if batchName != "" {
		return c.api.GetBatchJobs(ctx, batchName, new(api.GetBatchJobsParams(filter)))
	}
	return c.api.GetJobs(ctx, &filter)
}

func (c *client) me(ctx context.Context) (api.Caller, error) {
	return call[api.Caller](ctx, c, repeatable, func() (*http.Response, error) { return c.api.GetMe(ctx) })
}
