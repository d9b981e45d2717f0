package server

import (
	"net/http"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/plan"
	"github.com/batchyard/batchyard/store"
)

// AddBatchJobs adds jobs to an open batch.
func (s *Server) AddBatchJobs(_ http.ResponseWriter, r *http.Request, batchName string, params api.AddBatchJobsParams) {
	c := callOf(r)
	options := submitOptions{dryRun: orElse(params.DryRun, false), withJobs: orElse(params.Jobs, true)}
	key := options.keyToUse(params.IdempotencyKey)
	var request api.BatchAddition
	c.changeOnce(key, params.Strict, &request, func(mistyped batch.Problems) (change, error) {
		open, err := s.store.OpenBatch(c.ctx, c.component.Name, batchName, len(request.JobScheduleDescriptions))
		if err != nil {
			return change{}, err
		}
		addition, problems := plan.Addition(c.component.Revision, open, request)
		request = api.BatchAddition{} // frees memory that the commit does not need
		if err := joinProblems(mistyped, problems); err != nil {
			return change{}, err
		}
		return c.prepareAddition(open, addition, options)
	})
}

func (c *call) prepareAddition(open batch.OpenBatch, addition *batch.Addition, options submitOptions) (change, error) {
	if err := c.checkRunnersPossible(addition.RunnerSetting()); err != nil {
		return change{}, err
	}
	if err := c.checkMayReadAfter(addition.Submission); err != nil {
		return change{}, err
	}
	if problems := c.rules().CheckBudgets(addition.Submission, open.KeptRevision); problems != nil {
		return change{}, problems
	}

	added := store.NewAddedJobs(open, addition)
	render := func(out *jsonStream) error { return c.writeAddedJobs(out, open, added, options) }
	if options.dryRun {
		c.routine = true
		return change{render: render}, c.server.store.RehearseAddJobs(c.ctx, c.withPriorityLimits(c.storeCall()), added)
	}
	commit := func(storeCall store.Call) error {
		return c.server.store.AddJobs(c.ctx, c.withPriorityLimits(storeCall), added, c.component.MaxQueued)
	}
	return change{render: render, commit: commit}, nil
}

// writeAddedJobs writes the batch's status, with only the new jobs.
func (c *call) writeAddedJobs(out *jsonStream, open batch.OpenBatch, added *store.AddedJobs, options submitOptions) error {
	status := added.Batch.Status(c.component.BatchStatusRules)
	status.Warnings = c.warnings
	if !options.withJobs {
		return out.item(status)
	}
	return out.batch(status, func() error {
		for i := range added.Specs {
			job := added.JobStatus(i)
			if options.dryRun {
				job.Resolved = new(open.KeptRevision.Effective(open.Defaults, added.Specs[i].Settings, nil))
			}
			if err := out.job(job); err != nil {
				return err
			}
		}
		return nil
	})
}

// CloseBatch lets an open batch complete.
func (s *Server) CloseBatch(_ http.ResponseWriter, r *http.Request, batchName string) {
	c := callOf(r)
	err := s.store.CloseBatch(c.ctx, c.storeCall(), batchName)
	c.acknowledge(err, "batch %s is closed", batchName)
}
