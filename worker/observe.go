package worker

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/timing"
	"github.com/batchyard/batchyard/store"
)

// concurrentCalls keeps an API server busy without filling its queues. Creates
// and the other actions each get this many, so that a launch never holds up a stop.
const concurrentCalls = 16

// logsPoll is how often an action that waits for logs to be stored is looked at again.
const logsPoll = 250 * time.Millisecond

// A decision is a committed step for one live attempt.
type decision struct {
	ref   store.AttemptRef
	batch *batch.Batch
	job   *batch.Job
	batch.Step
}

// observe writes back what the cluster shows of live attempts, and carries out
// what follows from it. The queue hands out each attempt to one step at a time.
func (t *term) observe(ctx context.Context) {
	pace, creates, others := newPace(), semaphore.NewWeighted(concurrentCalls), semaphore.NewWeighted(concurrentCalls)
	for {
		group := t.takeGroup(ctx, t.observing, pace)
		if group == nil {
			return
		}
		decisions := t.decideOrIsolate(ctx, group)
		for _, ref := range group {
			d := decisions[ref]
			if !d.LookAt.IsZero() {
				t.observing.AddAfter(ref, time.Until(d.LookAt))
			}
			if d.AfterLogs && !t.endedLogsKept(ctx, d) {
				t.observing.Done(ref)
				t.observing.AddAfter(ref, logsPoll)
				continue
			}
			doomed := t.captureDoomed(ctx, d)
			if d.Action == batch.ActionNone {
				t.observing.Done(ref)
				continue
			}
			calls := others
			if d.Action == batch.ActionCreate {
				calls = creates
			}
			t.loops.Go(func() {
				defer t.observing.Done(ref)
				if d.Action == batch.ActionDeleteJob || d.Action == batch.ActionDeletePods {
					awaitOpened(ctx, doomed)
				}
				if calls.Acquire(ctx, 1) == nil {
					defer calls.Release(1)
					t.act(ctx, d)
				}
			})
		}
	}
}

// decideOrIsolate falls back on one attempt at a time, so that one bad row delays no other.
func (t *term) decideOrIsolate(ctx context.Context, group []store.AttemptRef) map[store.AttemptRef]decision {
	decisions, err := t.decide(ctx, group)
	switch {
	case err == nil:
		return decisions
	case len(group) > 1 && !store.Unavailable(err) && !errors.Is(err, store.ErrDeposed):
		decisions = map[store.AttemptRef]decision{}
		for _, ref := range group {
			decisions[ref] = t.decideOrIsolate(ctx, []store.AttemptRef{ref})[ref]
		}
		return decisions
	}
	t.failed(ctx, "write back a status", err, "job", group[0].JobName, "jobs", len(group))
	for _, ref := range group {
		t.observing.AddAfter(ref, retryAfter)
	}
	if store.Unavailable(err) {
		timing.Sleep(ctx, retryAfter)
	}
	return nil
}

func (t *term) decide(ctx context.Context, group []store.AttemptRef) (map[store.AttemptRef]decision, error) {
	keys, asked := make([]batch.JobKey, 0, len(group)), map[batch.JobKey][]store.AttemptRef{}
	for _, ref := range group {
		if asked[ref.Job] == nil {
			keys = append(keys, ref.Job)
		}
		asked[ref.Job] = append(asked[ref.Job], ref)
	}
	cluster := t.Config().Cluster
	decisions, advanced := map[store.AttemptRef]decision{}, false
	launched := map[store.AttemptRef]time.Time{} // when they were claimed or last refused
	err := t.leader.Observe(ctx, keys, func(b *batch.Batch, j *batch.Job) {
		for _, ref := range asked[j.Key] {
			if delete(decisions, ref); ref.Number != j.Attempt || !j.Live() {
				continue
			}
			attempt, was := j.Current, *j.Current
			moment := batch.Moment{Now: store.Now(), Epoch: t.leader.Epoch, LostNodeAfter: cluster.LostNodeAfter, HoldNameFor: cluster.HoldNameFor}
			decisions[ref] = decision{ref, b, j, batch.Decide(b, j, t.sightings.observation(ref, attempt.UID), moment)}
			if was.UID == "" && attempt.UID != "" {
				launched[ref] = j.Updated
			}
			advanced = advanced || attempt.Stage != was.Stage || attempt.Cause.Reason != was.Cause.Reason
		}
	})
	if err != nil {
		return nil, err
	}
	if advanced {
		t.launchDue.raise()
	}
	for ref, d := range decisions {
		if since, ok := launched[ref]; ok {
			t.Metrics.Launched(d.job.Component, time.Since(since))
		}
		switch {
		case d.job.Attempt != ref.Number || batch.Ended(d.job.Phase):
			t.noteEnd(d)
			t.releasing.Add(ref)
		case d.job.Current == nil: // held, and handed back to the queue
			t.sightings.forget(ref.Name())
		}
	}
	return decisions, nil
}

func (t *term) noteEnd(d decision) {
	attempt := d.job.Current
	if len(d.job.Past) > 0 {
		attempt = d.job.Past[0]
	}
	t.Metrics.Ended(attempt)
	t.Logger.Debug("attempt ended", "batch", d.batch.Name, "job", d.ref.JobName, "attempt", attempt.Number, "phase", attempt.Phase, "reason", attempt.Cause.Reason)
}

// act carries out a decision. What comes of it reaches the store as the next observation.
func (t *term) act(ctx context.Context, d decision) {
	var err error
	var again bool
	switch {
	case t.clusterDown():
		again = true
	case d.Action == batch.ActionCreate:
		err = t.create(ctx, d)
	case d.Action == batch.ActionOccupy:
		err = t.occupy(ctx, d.ref, d.job.Component)
	case d.Action == batch.ActionConfirm:
		err = t.confirm(ctx, d.ref.Name())
	case d.Action == batch.ActionRestoreSecret:
		err = t.restoreSecret(ctx, d.job.Current.Secret)
	default:
		again, err = true, t.stop(ctx, d) // in case the deletion's event is late
	}
	if err != nil {
		t.failed(ctx, "act on an attempt", err, "batch", d.batch.Name, "job", d.ref.JobName, "attempt", d.ref.Number)
		t.probeDue.raise()
	}
	if again || err != nil {
		t.observing.AddAfter(d.ref, retryAfter)
	}
}

// passOnWishes has the observer look at each live attempt that must stop or be held.
func (t *term) passOnWishes(ctx context.Context) (time.Duration, error) {
	attempts, err := t.leader.PendingStops(ctx)
	for _, attempt := range attempts {
		t.observing.Add(attempt.AttemptRef)
	}
	return idle, err
}
