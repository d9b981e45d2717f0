package server

import (
	"fmt"
	"net/http"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/plan"
	"github.com/batchyard/batchyard/store"
)

// submitOptions are a submit's query parameters.
type submitOptions struct{ dryRun, withJobs bool }

// keyUnless keeps a dry run from using up a key, or being answered from one.
func keyUnless(dryRun bool, key *string) *string {
	if dryRun {
		return nil
	}
	return key
}

// CreateJob submits a single job.
func (s *Server) CreateJob(_ http.ResponseWriter, r *http.Request, params api.CreateJobParams) {
	c, options := callOf(r), submitOptions{dryRun: orElse(params.DryRun, false)}
	var request api.JobScheduleDescription
	c.once(keyUnless(options.dryRun, params.IdempotencyKey), params.Strict, &request, func(mistyped batch.Problems) (change, error) {
		submission, problems := plan.Job(c.component.Revision, request)
		return c.submit(submission, together(mistyped, problems), options)
	})
}

// CreateBatch submits a batch.
func (s *Server) CreateBatch(_ http.ResponseWriter, r *http.Request, params api.CreateBatchParams) {
	c, options := callOf(r), submitOptions{dryRun: orElse(params.DryRun, false), withJobs: orElse(params.Jobs, true)}
	var request api.BatchScheduleDescription
	c.once(keyUnless(options.dryRun, params.IdempotencyKey), params.Strict, &request, func(mistyped batch.Problems) (change, error) {
		submission, problems := plan.Batch(c.component.Revision, request)
		request = api.BatchScheduleDescription{} // up to 30 MB that the commit does not need
		return c.submit(submission, together(mistyped, problems), options)
	})
}

// CopyJob submits a job again as a single job.
func (s *Server) CopyJob(_ http.ResponseWriter, r *http.Request, jobName string, params api.CopyJobParams) {
	c := callOf(r)
	var settings batch.Settings
	c.once(params.IdempotencyKey, params.Strict, &settings, func(mistyped batch.Problems) (change, error) {
		overrides, err := c.overrides(&settings, mistyped)
		if err != nil {
			return change{}, err
		}
		request, err := s.store.JobRequest(c.ctx, c.component.Name, jobName, overrides)
		if err != nil {
			return change{}, err
		}
		submission, problems := plan.Job(c.component.Revision, request)
		return c.submit(submission, together(nil, problems), submitOptions{})
	})
}

// CopyBatch submits a batch again, or its jobs in some phases.
func (s *Server) CopyBatch(_ http.ResponseWriter, r *http.Request, batchName string, params api.CopyBatchParams) {
	c := callOf(r)
	var settings batch.Settings
	c.once(params.IdempotencyKey, params.Strict, &settings, func(mistyped batch.Problems) (change, error) {
		phases, err := chosenPhases(params.Phase)
		if err != nil {
			return change{}, err
		}
		overrides, err := c.overrides(&settings, mistyped)
		if err != nil {
			return change{}, err
		}
		source, err := s.store.Batch(c.ctx, c.view(), batchName)
		if err != nil {
			return change{}, err
		}
		if source.BatchType == api.BatchTypeJob {
			return change{}, refuse(http.StatusUnprocessableEntity, "%s wraps a single job: copy the job itself", source.Name)
		}
		// The stored request takes as much memory as one that is sent, and its size is not known yet.
		c.decodedMemory.shrink(0)
		if err := c.decodedMemory.take(c.ctx, s.decodedBudget, min(int64(source.Counts.Total)*batch.MaxPayloadBytes, decodedBudget/2)); err != nil {
			return change{}, err
		}
		request, err := s.store.BatchRequest(c.ctx, c.component.Name, batchName, phases, overrides)
		if err != nil {
			return change{}, err
		}
		submission, problems := plan.Batch(c.component.Revision, request)
		return c.submit(submission, together(nil, problems), submitOptions{withJobs: orElse(params.Jobs, true)})
	})
}

// submit makes the change that stores a submission, unless planning it was refused.
func (c *call) submit(submission *batch.Submission, refused error, options submitOptions) (change, error) {
	if refused != nil {
		return change{}, refused
	}
	draft := store.NewDraft(submission, c.component.Revision, c.component.RevisionName, c.caller.Name)
	if c.job != nil {
		draft.Batch.Origin, draft.Batch.Parent = api.OriginJob, c.job.JobName
	}
	planned := change{render: func(out *stream) error { return c.writeDraft(out, draft, submission.Defaults, options) }}
	if options.dryRun {
		c.routine = true
		return planned, c.checkAfter(submission.After)
	}
	planned.commit = func(asks store.Call) error {
		c.submitted = draft.Batch.Name
		return c.server.store.Submit(c.ctx, asks, draft, c.component.MaxQueued)
	}
	return planned, nil
}

func (c *call) writeDraft(out *stream, draft *store.Draft, defaults batch.Settings, options submitOptions) error {
	job := func(i int) api.JobStatus {
		status := draft.JobStatus(i)
		if options.dryRun {
			status.Resolved = new(c.component.Revision.Effective(defaults, draft.Spec(i).Settings, nil))
		}
		return status
	}
	if draft.Batch.Type == api.BatchTypeJob {
		status := job(0)
		status.Warnings = c.warnings
		return out.job(status)
	}
	status := draft.Batch.Status(c.component.BatchStatusRules)
	status.Warnings = c.warnings
	if options.dryRun && status.Until != "" {
		status.Message += fmt.Sprintf(" Jobs are made until the condition holds, up to %d in all.", status.Count)
	}
	if !options.withJobs {
		return out.item(status)
	}
	return out.batch(status, func() (err error) {
		for i := 0; i < draft.Len() && err == nil; i++ {
			err = out.job(job(i))
		}
		return err
	})
}

// checkAfter looks for the batches that a dry run waits for, as a commit would.
func (c *call) checkAfter(names []string) error {
	var p parser
	for i, name := range names {
		if _, err := c.server.store.Batch(c.ctx, c.view(), name); notFound(err) {
			p.refuse(fmt.Sprintf("after[%d]", i), "%v", err)
		} else if err != nil {
			return err
		}
	}
	return p.err()
}
