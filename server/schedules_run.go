package server

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/accept"
	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/store"
)

// RunSchedule submits a schedule's request now.
func (s *Server) RunSchedule(_ http.ResponseWriter, r *http.Request, name string, params api.RunScheduleParams) {
	c := callOf(r)
	id := c.scheduleID(name, params.Owner)
	prepare := func(batch.Problems) (change, error) { return c.prepareRun(id) }
	if err := checkKey(params.IdempotencyKey); err != nil {
		c.fail(err)
		return
	}
	// The route has no body, so the schedule is what tells a repeat from another request.
	key := c.idempotencyKey(params.IdempotencyKey, fmt.Appendf(nil, "%q %q", id.Name, id.Owner))
	c.changeAndReply(key, prepare, nil)
}

// prepareRun makes the change that submits one run of a schedule.
func (c *call) prepareRun(id store.ScheduleID) (change, error) {
	schedule, err := c.server.store.Schedule(c.ctx, c.component, id)
	if err != nil {
		return change{}, err
	}
	submitter, err := c.submitterOfRun(schedule)
	if err != nil {
		return change{}, err
	}
	// A request that is read from the store takes as much memory as one that is sent.
	if err := c.decodedMemory.take(c.ctx, c.server.decodedBudget, c.bodyLimit.Footprint(schedule.Request)); err != nil {
		return change{}, err
	}
	request, err := accept.RequestOf(schedule)
	if err != nil {
		return change{}, err
	}
	submission, problems := c.rules().Run(request, submitter)
	if problems != nil {
		return change{}, problems
	}

	run := store.NewRun(schedule, submission, submitter.Limits, c.component, c.policy.config.Files.Limits())
	render := func(out *jsonStream) error {
		reply := run.Draft.Batch.AsRun()
		reply.Condition = run.Draft.Batch.Condition
		return out.item(reply)
	}
	commit := func(storeCall store.Call) error {
		if err := c.server.store.RunSchedule(c.ctx, storeCall, run); err != nil {
			return refuseRun(schedule, err)
		}
		c.submitted = run.Draft.Batch.Name
		return nil
	}
	return change{render: render, commit: commit}, nil
}

// submitterOfRun gives the limits of a run that the caller asks for, and whose they are. The run of another owner's
// schedule is held to that owner's limits and also to the caller's maxPriority, so that neither gains by it.
func (c *call) submitterOfRun(schedule *batch.Schedule) (accept.Submitter, error) {
	if schedule.Owner == c.owner() {
		return c.submitter(), nil
	}
	limits, ownerGone := auth.OwnerLimits(c.policy.config.Auth, c.component, schedule)
	if ownerGone != nil {
		return accept.Submitter{}, refuseRun(schedule, ownerGone)
	}
	submitter := accept.Submitter{Name: schedule.OwnerName, Limits: limits}
	if lower := auth.LowerPriority(limits.MaxPriority, c.maxPriorityOverOthers()); lower != limits.MaxPriority {
		submitter.Name = c.caller.Name
		submitter.Limits.MaxPriority = lower
	}
	return submitter, nil
}

// refuseRun turns what would skip a tick into a reply. It leaves any other error as it is.
func refuseRun(schedule *batch.Schedule, err error) error {
	skip, ok := errors.AsType[*batch.Skip](err)
	if !ok {
		return err
	}
	refusal := refuse(http.StatusConflict, "schedule %s submitted nothing. %s", schedule.Name, skip.Message)
	if skip.Reason == batch.ReasonQueueFull {
		refusal.code = http.StatusTooManyRequests
		refusal.retryAfter = queueFullSeconds
	}
	return refusal
}
