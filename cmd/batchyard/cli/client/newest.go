package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/batchyard/batchyard/api"
)

// These references stand for the newest batch or single job: anyone's, or the caller's own.
const (
	latest = "@latest"
	mine   = "@mine"
)

var errServerTooOld = errors.New("the server is too old for " + mine + ": upgrade it, or give a name")

func (c *client) findLatest(ctx context.Context) (target, error) {
	batches, err := c.batches(ctx, api.GetBatchesParams{}, 1)
	if err != nil {
		return target{}, err
	}
	jobs, err := c.jobs(ctx, "", api.GetJobsParams{}, 1)
	if err != nil {
		return target{}, err
	}
	if len(jobs) > 0 && jobs[0].BatchName == "" {
		single := jobs[0]
		batchIsNewer := len(batches) > 0 && timeOf(batches[0].Created).After(single.Submitted)
		if !batchIsNewer {
			return target{job: &single}, nil
		}
	}
	if len(batches) > 0 {
		return target{batch: &batches[0]}, nil
	}
	return target{}, errors.New("there is no " + latest + ": nothing has been submitted to this component")
}

func (c *client) myLatest(ctx context.Context) (api.BatchStatus, error) {
	return call[api.BatchStatus](ctx, c, repeatable, func() (*http.Response, error) {
		return c.api.GetMyLatest(ctx)
	})
}

func (c *client) findMine(ctx context.Context) (target, error) {
	b, err := c.myLatest(ctx)
	switch {
	case unknownRoute(err):
		return target{}, errServerTooOld
	case notFound(err):
		return target{}, fmt.Errorf("there is no %s: %w", mine, err)
	case err != nil:
		return target{}, err
	case b.BatchType == api.BatchTypeBatch:
		return target{batch: &b}, nil
	}
	// The reply is the batch that wraps a single job.
	jobs, err := c.jobs(ctx, b.Name, api.GetJobsParams{}, 1)
	if err != nil {
		return target{}, err
	}
	if len(jobs) == 0 {
		return target{}, fmt.Errorf("%s was deleted just now", mine)
	}
	return target{job: &jobs[0]}, nil
}

// warnUnlessMine warns if the target that @latest stands for is someone else's.
func (c *client) warnUnlessMine(ctx context.Context, t target) error {
	own, err := c.myLatest(ctx)
	if err != nil && !notFound(err) {
		return err
	}
	if own.Name == t.batchName() {
		return nil
	}
	knowsOwners := !unknownRoute(err)

	b, err := c.batch(ctx, t.batchName(), false)
	if err != nil {
		return err
	}
	warning := fmt.Sprintf("%s is %s, submitted by %s", latest, t.label(), cmp.Or(b.SubmittedBy, "someone else"))
	if knowsOwners {
		c.warn(warning + "; " + mine + " is your own newest")
		return nil
	}
	// An older server has only the callers' names to go by.
	me, err := c.me(ctx)
	if err != nil {
		return err
	}
	if me.Name != b.SubmittedBy {
		c.warn(warning)
	}
	return nil
}
