package kubejob

import (
	"context"
	"errors"
	"time"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/store"
	"github.com/batchyard/batchyard/worker/loop"
)

// A decision is a committed step for one attempt. The zero value asks for nothing.
type decision struct {
	batch.Step
	ref   store.AttemptRef
	batch *batch.Batch
	job   *batch.Job
}

// decisions holds one for each attempt that was still live.
type decisions map[store.AttemptRef]decision

// keepObserving writes back what the cluster shows of live attempts, and carries out what follows from it.
func (c *Controller) keepObserving(ctx context.Context) {
	for {
		group := c.observing.TakeGroup(ctx)
		if group == nil {
			return
		}
		decided := c.decideOrIsolate(ctx, group)
		for _, ref := range group {
			c.carryOut(ctx, ref, decided[ref])
		}
	}
}

// decideOrIsolate decides for a group in one transaction. If that fails, it falls
// back on one attempt at a time, so that one bad row delays no other.
func (c *Controller) decideOrIsolate(ctx context.Context, group []store.AttemptRef) decisions {
	decided, err := c.decide(ctx, group)
	if err == nil {
		return decided
	}

	everyRowWouldFail := store.Unavailable(err) || errors.Is(err, store.ErrDeposed)
	if len(group) > 1 && !everyRowWouldFail {
		decided = decisions{}
		for _, ref := range group {
			alone := c.decideOrIsolate(ctx, []store.AttemptRef{ref})
			decided[ref] = alone[ref]
		}
		return decided
	}

	c.Loops.Report(ctx, "write back a status", err, "job", group[0].JobName, "jobs", len(group))
	for _, ref := range group {
		c.observing.AddAfter(ref, loop.RetryWait)
	}
	if store.Unavailable(err) {
		c.Clock.Sleep(ctx, loop.RetryWait)
	}
	return nil
}

// decide runs batch.Decide on each attempt of the group that is still live, and commits the results together.
func (c *Controller) decide(ctx context.Context, group []store.AttemptRef) (decisions, error) {
	keys, refsByJob := groupByJob(group)
	settings := c.Config().Cluster
	decided := decisions{}
	launchBegan := map[store.AttemptRef]time.Time{} // for the attempts whose Job is seen for the first time
	progressed := false

	err := c.Store.Observe(ctx, keys, func(b *batch.Batch, j *batch.Job) {
		for _, ref := range refsByJob[j.Key] {
			// The store repeats a transaction that deadlocked, and only its last run counts.
			delete(decided, ref)
			if ref.Number != j.Attempt || !j.Live() {
				continue
			}
			attempt := j.Current
			before := *attempt
			moment := batch.Moment{
				Now:           c.now(),
				Epoch:         c.Epoch,
				LostNodeAfter: settings.LostNodeAfter,
				HoldNameFor:   settings.HoldNameFor,
			}
			observation := c.takeObservation(ref, attempt.UID)
			step := batch.Decide(b, j, observation, moment)
			decided[ref] = decision{Step: step, ref: ref, batch: b, job: j}

			if before.UID == "" && attempt.UID != "" {
				launchBegan[ref] = j.Updated // when it was claimed, or its create last failed
			}
			if attempt.Stage != before.Stage || attempt.Cause.Reason != before.Cause.Reason {
				progressed = true
			}
		}
	})
	if err != nil {
		return nil, err
	}

	if progressed {
		c.OnProgress()
	}
	for ref, d := range decided {
		if began, ok := launchBegan[ref]; ok {
			c.Metrics.Launched(d.job.Component, c.Clock.Since(began))
		}
		c.handOnIfOver(d)
	}
	return decided, nil
}

// groupByJob lists the jobs of the attempts, each once. A group can hold a job's ended attempt beside its live one.
func groupByJob(group []store.AttemptRef) ([]batch.JobKey, map[batch.JobKey][]store.AttemptRef) {
	keys := make([]batch.JobKey, 0, len(group))
	refsByJob := map[batch.JobKey][]store.AttemptRef{}
	for _, ref := range group {
		if refsByJob[ref.Job] == nil {
			keys = append(keys, ref.Job)
		}
		refsByJob[ref.Job] = append(refsByJob[ref.Job], ref)
	}
	return keys, refsByJob
}

// takeObservation puts together all that is known of an attempt, for one decision. It uses up any live read.
func (c *Controller) takeObservation(ref store.AttemptRef, uid string) batch.Observation {
	name := ref.Name()
	// If the reply to its claim was lost, the attempt comes from the sweep and is not followed yet.
	c.Cluster.Cache.Follow(ref)
	observation := c.Cluster.Cache.TakeObservation(name, uid)

	notes := c.notes.of(name)
	observation.CreateFailure = notes.createFailure
	observation.UnansweredAt = notes.unansweredAt
	observation.DeleteError = notes.deleteError
	return observation
}

// handOnIfOver passes an attempt that has ended to the release loop, and forgets one that went back to the queue.
func (c *Controller) handOnIfOver(d decision) {
	restarted := d.job.Attempt != d.ref.Number
	if restarted || batch.Ended(d.job.Phase) {
		c.reportEnd(d)
		c.releasing.Add(d.ref)
		return
	}
	// A job that was held before its Job was created gives its attempt back.
	if d.job.Current == nil {
		c.forget(d.ref.Name())
	}
}

func (c *Controller) reportEnd(d decision) {
	attempt := d.job.Current
	if len(d.job.Past) > 0 {
		attempt = d.job.Past[0] // the job was restarted in the same edit
	}
	c.Metrics.Ended(attempt)
	c.Logger.Debug("attempt ended",
		"batch", d.batch.Name,
		"job", d.ref.JobName,
		"attempt", attempt.Number,
		"phase", attempt.Phase,
		"reason", attempt.Cause.Reason,
	)
}
