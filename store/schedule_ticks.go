package store

import (
	"context"
	"errors"
	"time"

	"github.com/batchyard/batchyard/internal/batch"
)

// A tick takes three steps, for a user's schedule and a component's cron alike:
//
//  1. DueSchedules finds the schedule by its next_tick, and ScheduleToTick reads it.
//  2. The worker checks its request against the present configuration, outside any transaction.
//  3. Tick commits the run, or SkipTick the reason why there is none, together with the schedule's progress.
//
// The last step decides under the schedule's lock whether a tick is due. So no crash, change of leader
// or repeat after a lost reply loses a tick or gives it two runs.

const (
	// tickLockTimeout bounds a tick's wait for each lock. While it waits, it holds a place that other schedules need.
	tickLockTimeout = `SET LOCAL lock_timeout = '500ms'`
	// codeLockNotAvailable is the error that Postgres then gives.
	codeLockNotAvailable = "55P03"
)

// A RunSize tells runs apart by how long they take to store, so that small ones need not wait for large ones.
type RunSize int

// The sizes, which are those of a submit. See admission.go.
const (
	LightRun RunSize = iota
	ModestRun
	LargeRun
)

func sizeOfRun(work int) RunSize {
	switch {
	case work <= maxLightWork:
		return LightRun
	case work <= maxModestWork:
		return ModestRun
	default:
		return LargeRun
	}
}

// A DueSchedule is one that the leader must look at.
type DueSchedule struct {
	ID   ScheduleID
	Size RunSize
}

// DueSchedules finds the schedules that are due, longest first, and when the next of the others is, if ever.
func (l *Leader) DueSchedules(ctx context.Context, now time.Time) (due []DueSchedule, next time.Time, err error) {
	err = l.read(ctx, func(t *tx) error {
		due = nil
		var id ScheduleID
		var work int
		err := t.each(`SELECT component, owner, name, work FROM schedules WHERE next_tick <= $1 ORDER BY next_tick`,
			[]any{now}, []any{&id.Component, &id.Owner, &id.Name, &work}, func() {
				due = append(due, DueSchedule{ID: id, Size: sizeOfRun(work)})
			})
		if err != nil {
			return err
		}
		return t.scanRow(`SELECT min(next_tick) FROM schedules WHERE next_tick > $1`, []any{now}, (*timeTarget)(&next))
	})
	return due, next, err
}

// ScheduleToTick reads a schedule with its request, or gives nil if it is gone.
// For a component's cron, the caller adds the definition.
func (l *Leader) ScheduleToTick(ctx context.Context, id ScheduleID) (s *batch.Schedule, err error) {
	err = l.read(ctx, func(t *tx) error {
		s, err = loadSchedule(t, id, "")
		if err != nil || s == nil || s.Configured() {
			return err
		}
		if err := loadRequest(t, s); err != nil {
			return err
		}
		return parseTimetable(s)
	})
	return s, err
}

// Tick submits the run if its schedule is due, and reports whether it did.
// After an error, which may be a *batch.Skip or batch.Problems, the tick is still due.
func (l *Leader) Tick(ctx context.Context, run *Run) (submitted bool, err error) {
	submitted, err = l.tick(run.inOwnersScope(ctx), run.schedule, func(e *edit, locked *batch.Schedule) error {
		paused, err := pausedComponents(e.tx)
		if err != nil {
			return err
		}
		if paused[locked.Component] != nil {
			return batch.NewSkip(batch.ReasonPaused, "Component %s was paused.", locked.Component)
		}
		locked.Skipping = false
		return e.submitRun(locked, run)
	})
	if submitted {
		l.store.metrics.ScheduleTicked(run.schedule.Component, "Submitted")
	}
	return submitted, err
}

// SkipTick lets the schedule's tick pass with no run, if one is due, and reports whether one was.
func (l *Leader) SkipTick(ctx context.Context, s *batch.Schedule, cause batch.Cause) (skipped bool, err error) {
	skipped, err = l.tick(ctx, s, func(e *edit, locked *batch.Schedule) error {
		locked.RecordSkip(cause, e.now)
		return nil
	})
	if skipped {
		l.store.metrics.ScheduleTicked(s.Component, cause.Reason)
	}
	return skipped, err
}

// PostponeTick says on the schedule why its tick could not be dealt with. The tick stays due, and is found again after a wait.
func (l *Leader) PostponeTick(ctx context.Context, id ScheduleID, message string, wait time.Duration) error {
	return l.write(ctx, func(t *tx) error {
		locked, err := loadSchedule(t, id, lockSchedule+` SKIP LOCKED`)
		if err != nil || locked == nil {
			return err
		}
		isDue := !locked.NextTick.IsZero() && !locked.NextTick.After(t.now)
		if isDue {
			locked.RecordSkip(batch.Cause{Reason: batch.ReasonTickPostponed, Message: message}, t.now)
			locked.NextTick = t.now.Add(wait)
			saveSchedule(t, locked)
		}
		return nil
	})
}

// tick moves the schedule past its ticks up to now. If there were any, it calls onTick in the same transaction.
// It does nothing if the schedule has changed since s was read, and the leader then finds it again.
func (l *Leader) tick(
	ctx context.Context, s *batch.Schedule, onTick func(e *edit, locked *batch.Schedule) error,
) (due bool, err error) {
	edit := l.store.editing(s.OwnerName, func(e *edit) error {
		due = false
		locked, err := loadSchedule(e.tx, idOf(s), lockSchedule)
		if err != nil || locked == nil || locked.Key != s.Key || locked.Version != s.Version || locked.Suspended {
			return err
		}
		due, err = advance(e.tx, locked, s.Timetable)
		if err != nil {
			return err
		}
		if due {
			if err := onTick(e, locked); err != nil {
				return err
			}
		}
		saveSchedule(e.tx, locked)
		return nil
	})
	err = l.write(ctx, func(t *tx) error {
		t.queue(tickLockTimeout)
		if err := edit(t); err != nil {
			return asErrLocked(err)
		}
		return asErrLocked(t.flush())
	})
	return due && err == nil, err
}

func asErrLocked(err error) error {
	if hasCode(err, codeLockNotAvailable) {
		return ErrLocked
	}
	return err
}

// advance marks a locked schedule's ticks up to now as dealt with, and reports whether there were any.
func advance(t *tx, locked *batch.Schedule, timetable batch.Timetable) (due bool, err error) {
	before := batch.Progress{}
	for text := range timetable {
		before[text] = locked.Through
	}
	if locked.Configured() {
		before, err = readCronProgress(t, locked.Component, `FOR UPDATE`)
		if err != nil {
			return false, err
		}
	}

	due, after := timetable.Advance(before, t.now)
	locked.NextTick = timetable.Next(after, t.now)

	if locked.Configured() {
		writeCronProgress(t, locked.Component, after)
		return due, nil
	}
	for _, through := range after { // a user's schedule has one expression
		locked.Through = through
	}
	return due, nil
}

// SkipFor gives the reason to skip a tick, if err refuses its run. For any other error it gives nil.
func SkipFor(err error) *batch.Skip {
	if skip, ok := errors.AsType[*batch.Skip](err); ok {
		return skip
	}
	_, invalid := errors.AsType[batch.Problems](err)
	if invalid || isRefusal(err, Forbidden) {
		return batch.NewSkip(batch.ReasonRequestInvalid, "The run was refused: %v", err)
	}
	return nil
}
