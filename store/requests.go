package store

import (
	"context"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// The actions that events name.
const (
	actionStop    = "Stop"
	actionRestart = "Restart"
	actionSuspend = "Suspend"
	actionResume  = "Resume"
	actionUpdate  = "Update"
)

func (s *Store) request(ctx context.Context, call Call, body func(*edit) error) error {
	return s.write(ctx, s.editing(call.Actor, func(e *edit) error {
		if err := useKey(e.tx, call); err != nil {
			return err
		}
		return body(e)
	}))
}

// onBatch applies a batch-wide request to the first jobs at once. The worker carries it to the rest.
func (s *Store) onBatch(ctx context.Context, call Call, name string, apply func(*edit, *editedBatch) error) error {
	return s.request(ctx, call, func(e *edit) error {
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

func (s *Store) onJob(ctx context.Context, call Call, name string, apply func(*edit, *editedBatch, *batch.Job) error) error {
	batchName, _, ok := batch.ParseJobName(name)
	if !ok {
		return noSuchJob(call.Component, name)
	}
	return s.request(ctx, call, func(e *edit) error {
		b, err := e.lockNamed(call.Component, batchName)
		if err != nil {
			return asJobError(err, call.Component, name)
		}
		j, err := e.member(b, name)
		if err != nil {
			return err
		}
		return apply(e, b, j)
	})
}

func (e *edit) member(b *editedBatch, name string) (*batch.Job, error) {
	if batchName, seq, ok := batch.ParseJobName(name); ok && batchName == b.Name {
		jobs, err := e.load(`FROM jobs j WHERE batch = $1 AND seq = $2`, b.Key, seq)
		if err != nil {
			return nil, err
		}
		if len(jobs) == 1 && !jobs[0].Removed {
			return jobs[0], nil
		}
	}
	return nil, noSuchJob(b.Component, name)
}

// MemberName gives the full name of a batch's job from either its full name or its suffix.
func MemberName(batchName, jobName string) string {
	if strings.Contains(jobName, "-") {
		return jobName
	}
	return batchName + "-" + jobName
}

// StopJob stops a single job or a member.
func (s *Store) StopJob(ctx context.Context, call Call, name string) error {
	return s.onJob(ctx, call, name, stopJob)
}

// StopMember stops a job of the named batch. As in Radix, a completed batch is refused before the job is looked for.
func (s *Store) StopMember(ctx context.Context, call Call, batchName, jobName string) error {
	return s.onBatch(ctx, call, batchName, func(e *edit, b *editedBatch) error {
		if err := stoppable(b); err != nil {
			return err
		}
		j, err := e.member(b, MemberName(b.Name, jobName))
		if err != nil {
			return err
		}
		return stopJob(e, b, j)
	})
}

func stopJob(e *edit, b *editedBatch, j *batch.Job) error {
	if batch.Ended(j.Phase) {
		return refuse(AlreadyEnded, "job %s cannot be stopped: it has already ended as %s", batch.JobName(b.Name, j.Key.Seq), j.Phase)
	}
	j.RequestStop(batch.StopRequested(), e.now)
	return nil
}

func stoppable(b *editedBatch) error {
	if b.Condition == api.ConditionCompleted {
		return refuse(AlreadyEnded, "batch %s is Completed, so nothing in it can be stopped", b.Name)
	}
	return nil
}

// StopBatch stops a batch's unfinished jobs.
func (s *Store) StopBatch(ctx context.Context, call Call, name string) error {
	return s.onBatch(ctx, call, name, func(e *edit, b *editedBatch) error {
		if b.Type == api.BatchTypeJob {
			return refuse(NotFound, "%s wraps a single job: stop the job itself", b.Name)
		}
		if err := stoppable(b); err != nil {
			return err
		}
		e.stop(b)
		return nil
	})
}

func (e *edit) stop(b *editedBatch) {
	b.action = actionStop
	b.RequestStop(batch.StopRequested(), e.now)
}

// StopAll stops the component's unfinished single jobs, or its unfinished batches.
func (s *Store) StopAll(ctx context.Context, call Call, kind api.BatchType) error {
	return s.onEach(ctx, call, func(e *edit, b *editedBatch) {
		if b.Condition != api.ConditionCompleted {
			e.stop(b)
		}
	}, `type = $2 AND condition IN ('Waiting', 'Active')`, string(kind))
}

// RemoveComponent gives all of a component's batches the desired state Remove.
func (s *Store) RemoveComponent(ctx context.Context, call Call) error {
	return s.onEach(ctx, call, func(_ *edit, b *editedBatch) { b.Remove() }, `true`)
}

// onEach applies a request to the component's matching batches, a chunk of them at a time.
func (s *Store) onEach(ctx context.Context, call Call, apply func(*edit, *editedBatch), where string, args ...any) error {
	var keys []int64
	err := s.read(ctx, func(t *tx) (err error) {
		keys, err = column[int64](t, `SELECT key FROM batches WHERE component = $1 AND NOT removed AND `+where, append([]any{call.Component}, args...)...)
		return err
	})
	for ; err == nil && len(keys) > 0; keys = keys[min(chunk, len(keys)):] {
		err = s.request(ctx, call, func(e *edit) error {
			if err := e.lock(keys[:min(chunk, len(keys))]); err != nil {
				return err
			}
			for _, b := range e.batches {
				if !b.Removed {
					apply(e, b)
				}
			}
			return e.applyRequests()
		})
	}
	return err
}

// RestartJob asks for a new attempt. overrides may be nil.
func (s *Store) RestartJob(ctx context.Context, call Call, name string, overrides *batch.Settings) error {
	return s.onJob(ctx, call, name, func(e *edit, b *editedBatch, j *batch.Job) error {
		if err := e.checkOverrides(call, b, j.Key.Seq, nil, overrides); err != nil {
			return err
		}
		b.restarted = j
		j.RequestRestart(b.Batch, overrides, e.now)
		return nil
	})
}

// RestartBatch asks for a new attempt of each job in one of the phases, or of every job if there are none.
func (s *Store) RestartBatch(ctx context.Context, call Call, name string, phases []api.Phase, overrides *batch.Settings) error {
	return s.onBatch(ctx, call, name, func(e *edit, b *editedBatch) error {
		if err := e.checkOverrides(call, b, -1, phases, overrides); err != nil {
			return err
		}
		b.action = actionRestart
		b.RequestRestart(phases, overrides, e.now)
		return nil
	})
}

// SuspendJob sets or lifts a job's hold.
func (s *Store) SuspendJob(ctx context.Context, call Call, name string, suspend bool) error {
	return s.onJob(ctx, call, name, func(_ *edit, b *editedBatch, j *batch.Job) error {
		if b.Type == api.BatchTypeJob {
			b.suspend(suspend)
		} else {
			j.Held = suspend
		}
		return nil
	})
}

// SuspendBatch sets or lifts a batch's hold.
func (s *Store) SuspendBatch(ctx context.Context, call Call, name string, suspend bool) error {
	return s.onBatch(ctx, call, name, func(_ *edit, b *editedBatch) error {
		b.suspend(suspend)
		return nil
	})
}

func (b *editedBatch) suspend(suspend bool) {
	if b.Suspended, b.action = suspend, actionResume; suspend {
		b.action = actionSuspend
	}
}

// UpdateBatch applies a PATCH. Bad values are returned as batch.Problems.
func (s *Store) UpdateBatch(ctx context.Context, call Call, name string, update api.BatchUpdate, maxQueued int) error {
	return s.onBatch(ctx, call, name, func(e *edit, b *editedBatch) error {
		span, problems := b.Update(update, e.now)
		if problems != nil {
			return problems
		}
		b.action, b.made = actionUpdate, append(b.made, span)
		if span.Len == 0 {
			return nil
		}
		fits := func() error {
			waiting, err := column[int](e.tx, countWaiting, b.Component)
			if err != nil {
				return err
			}
			return checkQueue(b.Component, waiting[0], int(span.Len), maxQueued)
		}
		e.finalCheck = func() error {
			e.queue(lockQueue, b.Component)
			return fits()
		}
		return fits()
	})
}

// DeleteJob gives a single job the desired state Remove.
func (s *Store) DeleteJob(ctx context.Context, call Call, name string) error {
	if !strings.Contains(name, "-") { // Radix refuses these as invalid, on this route alone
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

// DeleteBatch gives a batch the desired state Remove.
func (s *Store) DeleteBatch(ctx context.Context, call Call, name string) error {
	return s.onBatch(ctx, call, name, func(_ *edit, b *editedBatch) error {
		b.Remove()
		return nil
	})
}

// PutReport replaces the report of the job's live attempt. An attempt of 0 is whichever is live.
func (s *Store) PutReport(ctx context.Context, call Call, name string, attempt int32, report api.Report) error {
	return s.PutPartialReport(ctx, call, name, attempt, &report, "")
}

// PutPartialReport is PutReport with the reason why something was left out. A nil report keeps the last one.
func (s *Store) PutPartialReport(ctx context.Context, call Call, name string, attempt int32, report *api.Report, leftOut string) error {
	return s.onJob(ctx, call, name, func(_ *edit, _ *editedBatch, j *batch.Job) error {
		if !j.Live() || attempt != 0 && attempt != j.Attempt {
			return refuse(Conflict, "job %s has no live attempt to report on", name)
		}
		if report != nil {
			j.Current.Report = report
		}
		j.Current.SentReportError = leftOut
		return nil
	})
}
