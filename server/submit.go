package server

import (
	"fmt"
	"net/http"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/accept"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/plan"
	"github.com/batchyard/batchyard/store"
)

// submitOptions are what a submit has beside its body.
type submitOptions struct {
	dryRun   bool // check the request and reply, but store nothing
	withJobs bool // put a batch's jobs in the reply

	copyOf string // the batch that the request is copied from, if any
}

// keyToUse drops the Idempotency-Key of a dry run, which must neither use a key up nor be answered from one.
func (o submitOptions) keyToUse(key *string) *string {
	if o.dryRun {
		return nil
	}
	return key
}

// CreateJob submits a single job.
func (s *Server) CreateJob(_ http.ResponseWriter, r *http.Request, params api.CreateJobParams) {
	c := callOf(r)
	options := submitOptions{dryRun: orElse(params.DryRun, false)}
	key := options.keyToUse(params.IdempotencyKey)
	var request api.JobScheduleDescription
	c.changeOnce(key, params.Strict, &request, func(mistyped batch.Problems) (change, error) {
		submission, problems := plan.Job(c.component.Revision, request)
		if err := joinProblems(mistyped, problems); err != nil {
			return change{}, err
		}
		return c.prepareSubmit(submission, options)
	})
}

// CreateBatch submits a batch.
func (s *Server) CreateBatch(_ http.ResponseWriter, r *http.Request, params api.CreateBatchParams) {
	c := callOf(r)
	options := submitOptions{dryRun: orElse(params.DryRun, false), withJobs: orElse(params.Jobs, true)}
	key := options.keyToUse(params.IdempotencyKey)
	var request api.BatchScheduleDescription
	c.changeOnce(key, params.Strict, &request, func(mistyped batch.Problems) (change, error) {
		submission, problems := plan.Batch(c.component.Revision, request)
		request = api.BatchScheduleDescription{} // frees up to 30 MB that the commit does not need
		if err := joinProblems(mistyped, problems); err != nil {
			return change{}, err
		}
		return c.prepareSubmit(submission, options)
	})
}

// prepareSubmit makes the change that stores a submission. The draft names the
// batch and its jobs, so the reply is rendered from it and nothing is read back.
func (c *call) prepareSubmit(submission *batch.Submission, options submitOptions) (change, error) {
	if err := c.checkMayReadAfter(submission); err != nil {
		return change{}, err
	}
	if problems := c.rules().Check(submission, c.submitter(), options.copyOf); problems != nil {
		return change{}, problems
	}

	draft := store.NewDraft(submission, c.component.Revision, c.component.RevisionName, c.caller.Name)
	draft.CopyOf = options.copyOf
	draft.Batch.SubmitterLimits = c.limits()
	if c.job != nil {
		draft.Batch.Origin = api.OriginJob
		draft.Batch.Parent = c.job.JobName
		draft.Batch.InheritedName = c.job.OwnerName
	}
	render := func(out *jsonStream) error {
		return c.writeDraft(out, draft, submission.Defaults, options)
	}
	if options.dryRun {
		c.routine = true
		return change{render: render}, c.server.store.CheckAfter(c.ctx, draft)
	}
	commit := func(storeCall store.Call) error {
		c.submitted = draft.Batch.Name
		return c.server.store.Submit(c.ctx, storeCall, draft, c.component.MaxQueued)
	}
	return change{render: render, commit: commit}, nil
}

// rules are what a submission to the call's component is held to.
func (c *call) rules() accept.Rules {
	return accept.Rules{Component: c.component, Limits: c.policy.limits, RunnerObstacle: c.server.runnerObstacle}
}

func (c *call) submitter() accept.Submitter {
	return accept.Submitter{Name: c.caller.Name, Limits: c.limits()}
}

// writeDraft writes the reply to a submit: a job's status for a single job, and otherwise the batch's.
func (c *call) writeDraft(out *jsonStream, draft *store.Draft, defaults batch.Settings, options submitOptions) error {
	jobStatus := func(i int) api.JobStatus {
		status := draft.JobStatus(i)
		if options.dryRun {
			status.Resolved = new(c.component.Revision.Effective(defaults, draft.Spec(i).Settings, nil))
		}
		return status
	}
	if draft.Batch.Type == api.BatchTypeJob {
		status := jobStatus(0)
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
	return out.batch(status, func() error {
		for i := range draft.Len() {
			if err := out.job(jobStatus(i)); err != nil {
				return err
			}
		}
		return nil
	})
}

// checkMayReadAfter keeps a job from reading, through a child with upstream, a batch that its own token cannot.
func (c *call) checkMayReadAfter(submission *batch.Submission) error {
	if !submission.ReadsUpstream {
		return nil
	}
	for _, name := range submission.After {
		if err := c.checkParent(name, ""); err != nil {
			return err
		}
	}
	return nil
}
