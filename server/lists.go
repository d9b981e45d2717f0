package server

import (
	"net/http"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/store"
)

// A listing is what a list's parameters ask for.
type listing struct {
	filter store.Filter
	paged  bool
	cursor string
	limit  int
}

func (c *call) listing(params api.GetJobsParams) (listing, error) {
	var p parser
	l := listing{
		paged: params != api.GetJobsParams{}, cursor: orElse(params.Cursor, ""), limit: p.limit(params.Limit),
		filter: store.Filter{
			Statuses: oneOf(&p, "status", params.Status, api.StateWaiting, api.StateActive, api.StateRunning, api.StateSucceeded,
				api.StateFailed, api.StateStopping, api.StateStopped, api.StateCompleted),
			Phases:     p.phases(params.Phase),
			Reasons:    words(params.Reason),
			Conditions: oneOf(&p, "condition", params.Condition, api.ConditionWaiting, api.ConditionActive, api.ConditionCompleted),
			Outcomes:   oneOf(&p, "outcome", params.Outcome, api.OutcomeSucceeded, api.OutcomeFailed, api.OutcomeStopped),
			Selector:   p.selector(params.Selector),
			Since:      p.since(params.Since, c.began),
			JobID:      orElse(params.JobID, ""), BatchID: orElse(params.BatchID, ""), Prefix: orElse(params.Q, ""),
			IncludeRemoving: orElse(params.IncludeRemoving, false), Parent: c.parent(),
			Search: strings.TrimSpace(orElse(params.Search, "")), Suspended: params.Suspended,
		},
	}
	return l, p.err()
}

// linkNext points to the page at a cursor, if there is one.
func (c *call) linkNext(cursor string) {
	if cursor == "" {
		return
	}
	query := c.request.URL.Query()
	query.Set("cursor", cursor)
	c.Header().Set("X-Next-Cursor", cursor)
	c.Header().Set("Link", "<"+tidyPath(c.request.URL.EscapedPath())+"?"+query.Encode()+`>; rel="next"`)
}

// GetJobs lists single jobs and members.
func (s *Server) GetJobs(_ http.ResponseWriter, r *http.Request, params api.GetJobsParams) {
	callOf(r).listJobs(params, "")
}

// GetBatchJobs lists one batch's jobs, always paged.
func (s *Server) GetBatchJobs(_ http.ResponseWriter, r *http.Request, batchName string, params api.GetBatchJobsParams) {
	params.Limit = new(orElse(params.Limit, defaultPageSize))
	callOf(r).listJobs(api.GetJobsParams(params), batchName)
}

func (c *call) listJobs(params api.GetJobsParams, batchName string) {
	c.replyList(func(out *stream) error {
		l, err := c.listing(params)
		if l.filter.BatchName = batchName; err != nil {
			return err
		}
		if !l.paged {
			return c.server.store.RecentJobs(c.ctx, c.view(), l.filter, out.job)
		}
		jobs, next, err := c.server.store.Jobs(c.ctx, c.view(), l.filter, l.cursor, l.limit)
		if err != nil {
			return err
		}
		c.linkNext(next)
		return each(jobs, out.job)
	})
}

// GetBatches lists batches, without those that wrap single jobs.
func (s *Server) GetBatches(_ http.ResponseWriter, r *http.Request, params api.GetBatchesParams) {
	c := callOf(r)
	c.replyList(func(out *stream) error {
		l, err := c.listing(api.GetJobsParams{
			Status: params.Status, Phase: params.Phase, Reason: params.Reason, Condition: params.Condition, Outcome: params.Outcome,
			Selector: params.Selector, JobID: params.JobID, BatchID: params.BatchID, Q: params.Q, Since: params.Since,
			IncludeRemoving: params.IncludeRemoving, Limit: params.Limit, Cursor: params.Cursor,
			Search: params.Search, Suspended: params.Suspended,
		})
		if err != nil {
			return err
		}
		send := func(status api.BatchStatus) error { return c.writeBatch(out, status, params.Jobs) }
		if !l.paged {
			return s.store.RecentBatches(c.ctx, c.view(), l.filter, send)
		}
		batches, next, err := s.store.Batches(c.ctx, c.view(), l.filter, l.cursor, l.limit)
		if err != nil {
			return err
		}
		c.linkNext(next)
		return each(batches, send)
	})
}

func (c *call) replyList(fill func(*stream) error) {
	c.reply(jsonType, func(out *stream) error { return out.list(func() error { return fill(out) }) })
}

func each[V any](values []V, send func(V) error) error {
	for _, value := range values {
		if err := send(value); err != nil {
			return err
		}
	}
	return nil
}
