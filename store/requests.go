package store

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/allocate"
	"github.com/batchyard/batchyard/internal/batch"
)

// A request changes what is desired of a batch or a job, in one edit. It never calls the cluster: the
// worker does what follows from it. This file has what all requests share, and those that need no file
// of their own. The others are in stop.go, restart.go, open_batches.go and report.go.

// A Call says who asks, and of which component.
type Call struct {
	Component  string
	Actor      string          // a name to show
	Owner      string          // the caller's stable key, which its batches and idempotency keys belong to
	Job        string          // the name of the job that calls, if one does
	Key        *IdempotencyKey // optional
	Revision   *batch.Revision // the current one, whose limits bind a restart's overrides
	FileLimits batch.FileLimits
	Limits     allocate.Limits // their budgets bind a restart's overrides too

	// A scale-up is refused above these priorities, of the caller's own batches and of others'. nil means no limit.
	MaxPriority, MaxPriorityOverOthers *int32

	admitted bool // the request holds a slot for heavy work
}

// The actions that events name.
const (
	actionStop    = "Stop"
	actionRestart = "Restart"
	actionSuspend = "Suspend"
	actionResume  = "Resume"
	actionUpdate  = "Update"
	actionAddJobs = "AddJobs"
	actionClose   = "Close"
)

// request runs an edit for a caller, unless the call's idempotency key has been used.
func (s *Store) request(ctx context.Context, call Call, body func(*edit) error) error {
	if err := renderReply(call); err != nil {
		return err
	}
	return s.write(ctx, s.editing(call.Actor, func(e *edit) error {
		if err := useKey(e.tx, call); err != nil {
			return err
		}
		return body(e)
	}))
}

// requestInLine is request for an edit that locks the named batch. It first waits for this replica's other
// requests on that batch, so that however many wait for the lock, they hold one connection between them.
func (s *Store) requestInLine(ctx context.Context, call Call, batchName string, body func(*edit) error) error {
	release, err := s.admission.admitChange(ctx, call.Component, batchName)
	if err != nil {
		return err
	}
	defer release()
	return s.request(ctx, call, body)
}

// A heavyWork is the error with which an edit gives up when it finds that it needs a slot.
type heavyWork struct{ work int }

func (*heavyWork) Error() string { return "the request needs a slot for heavy work" }

// checkAdmitted fails if the call may not do this much work yet. The request must run under admitIfHeavy.
func (call Call) checkAdmitted(work int) error {
	if work > maxLightWork && !call.admitted {
		return &heavyWork{work: work}
	}
	return nil
}

// admitIfHeavy runs a request whose work is known only once its batch is locked. If checkAdmitted finds it
// heavy, its transaction is rolled back. It then waits with no lock and no connection, and is run again.
func (s *Store) admitIfHeavy(ctx context.Context, call Call, run func(Call) error) error {
	err := run(call)
	heavy, isHeavy := errors.AsType[*heavyWork](err)
	if !isHeavy {
		return err
	}
	release, err := s.admission.admitWrite(ctx, call.Component, heavy.work)
	if err != nil {
		return err
	}
	defer release()
	call.admitted = true
	return run(call)
}

// onBatch runs a request on one batch. What it asks of all the batch's jobs
// reaches the first chunk of them at once, and the worker carries it to the rest.
func (s *Store) onBatch(ctx context.Context, call Call, name string, apply func(*edit, *editedBatch) error) error {
	return s.requestInLine(ctx, call, name, func(e *edit) error {
		b, err := e.lockNamed(call.Component, name)
		if err != nil {
			return err
		}
		if err := apply(e, b); err != nil {
			return err
		}
		return e.applyRequests()
	})
}

// onJob runs a request on one job, which may be a single job or a member of a batch.
func (s *Store) onJob(ctx context.Context, call Call, name string, apply func(*edit, *editedBatch, *batch.Job) error) error {
	batchName, _, ok := batch.ParseJobName(name)
	if !ok {
		return noSuchJob(call.Component, name)
	}
	return s.requestInLine(ctx, call, batchName, func(e *edit) error {
		b, err := e.lockNamed(call.Component, batchName)
		if err != nil {
			return asJobError(err, call.Component, name)
		}
		j, err := e.loadMember(b, name)
		if err != nil {
			return err
		}
		return apply(e, b, j)
	})
}

// loadMember loads a job of a locked batch by its full name, and refuses one that the API does not show.
func (e *edit) loadMember(b *editedBatch, name string) (*batch.Job, error) {
	batchName, seq, ok := batch.ParseJobName(name)
	if !ok || batchName != b.Name {
		return nil, noSuchJob(b.Component, name)
	}
	jobs, err := e.load(`FROM jobs j WHERE batch = $1 AND seq = $2`, b.Key, seq)
	if err != nil {
		return nil, err
	}
	if len(jobs) == 0 || jobs[0].Removed {
		return nil, noSuchJob(b.Component, name)
	}
	return jobs[0], nil
}

// MemberName gives the full name of a batch's job from either its full name or its suffix.
func MemberName(batchName, jobName string) string {
	if strings.Contains(jobName, "-") {
		return jobName
	}
	return batchName + "-" + jobName
}

// SuspendJob sets or lifts a job's hold. A single job's hold is kept on the batch around it.
func (s *Store) SuspendJob(ctx context.Context, call Call, name string, suspend bool) error {
	return s.onJob(ctx, call, name, func(_ *edit, b *editedBatch, j *batch.Job) error {
		if b.Type == api.BatchTypeJob {
			b.setSuspended(suspend)
		} else {
			j.Held = suspend
		}
		return nil
	})
}

// SuspendBatch sets or lifts a batch's hold.
func (s *Store) SuspendBatch(ctx context.Context, call Call, name string, suspend bool) error {
	return s.onBatch(ctx, call, name, func(_ *edit, b *editedBatch) error {
		b.setSuspended(suspend)
		return nil
	})
}

func (b *editedBatch) setSuspended(suspended bool) {
	b.Suspended = suspended
	if suspended {
		b.action = actionSuspend
	} else {
		b.action = actionResume
	}
}

// UpdateBatch applies a PATCH. Bad values are returned as batch.Problems.
func (s *Store) UpdateBatch(ctx context.Context, call Call, name string, update api.BatchUpdate, maxQueued int) error {
	return s.admitIfHeavy(ctx, call, func(call Call) error {
		return s.updateBatch(ctx, call, name, update, maxQueued)
	})
}

func (s *Store) updateBatch(ctx context.Context, call Call, name string, update api.BatchUpdate, maxQueued int) error {
	return s.onBatch(ctx, call, name, func(e *edit, b *editedBatch) error {
		if !update.StartAt.IsZero() {
			if err := refuseBesideFirstRelease(e.tx, "startAt"); err != nil {
				return err
			}
			b.TooNewForFirstRelease = true
		}
		countBefore := b.Count
		added, problems := b.Update(update, e.now)
		if problems != nil {
			return problems
		}
		if b.Count > countBefore {
			if err := call.checkMayGrow(b.Batch, "count", "cannot be raised"); err != nil {
				return err
			}
		}
		b.action = actionUpdate
		if added.Len == 0 {
			return nil
		}
		if err := call.checkAdmitted(int(added.Len)); err != nil {
			return err
		}
		b.newJobs = append(b.newJobs, newJobs{span: added})
		return e.checkScaleUp(b.Component, int(added.Len), maxQueued)
	})
}

// checkMayGrow refuses to add jobs at a priority that the caller could not have given them.
// The problem is filed under the field, and begins with the words in refused.
func (c Call) checkMayGrow(b *batch.Batch, field, refused string) error {
	limit := c.MaxPriority
	if b.Owner != c.Owner && c.MaxPriorityOverOthers != nil {
		limit = c.MaxPriorityOverOthers
	}
	if limit == nil || b.Priority <= *limit {
		return nil
	}
	message := fmt.Sprintf("%s while the batch's priority, %d, is above the maxPriority of %d that %s has; lower the batch's priority",
		refused, b.Priority, *limit, c.Actor)
	return batch.Problems{{Field: field, Message: message}}
}

// DeleteJob deletes a single job, as DeleteBatch does a batch.
func (s *Store) DeleteJob(ctx context.Context, call Call, name string) error {
	// Radix refuses such a name as invalid on this route alone.
	if !strings.Contains(name, "-") {
		return refuse(Invalid, "%.100q is not a job's name", name)
	}
	return s.onJob(ctx, call, name, func(_ *edit, b *editedBatch, _ *batch.Job) error {
		if b.Type != api.BatchTypeJob {
			return refuse(Invalid, "job %s is a member of a batch: stop it, or delete batch %s", name, b.Name)
		}
		b.Remove()
		return nil
	})
}

// DeleteBatch takes a batch out of the API at once. The worker then shuts
// its attempts down, and deletes its rows when the cluster has let go of them.
func (s *Store) DeleteBatch(ctx context.Context, call Call, name string) error {
	return s.onBatch(ctx, call, name, func(_ *edit, b *editedBatch) error {
		b.Remove()
		return nil
	})
}

// RemoveComponent deletes all of a component's batches.
func (s *Store) RemoveComponent(ctx context.Context, call Call) error {
	remove := func(_ *edit, b *editedBatch) { b.Remove() }
	return s.onEach(ctx, call, remove, `true`)
}
