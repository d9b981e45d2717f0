package store

import (
	"context"
	"errors"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/internal/timing"
)

// ErrLocked means that no run was submitted, because another transaction holds something that it needs. Try again soon.
var ErrLocked = errors.New("another transaction holds the schedule, or a batch that its run needs")

// How long, and how often, a run that a caller asks for is tried again after ErrLocked.
const (
	lockedRunTimeout = 5 * time.Second
	lockedRunWait    = 20 * time.Millisecond
)

// scheduleOfRun says which schedule the batch b is a run of, if its origin is Cron. Two indexes have this
// very expression. A run that 1.0.0 submitted names no schedule, and belongs to the component's cron.
const scheduleOfRun = `(b.component || ' ' || coalesce(nullif(b.schedule, ''), 'cron') || ' ' || b.owner)`

// asInRuns is the value of scheduleOfRun for the schedule's runs.
func (id ScheduleID) asInRuns() string { return id.Component + " " + id.Name + " " + id.Owner }

// A Run is what a schedule is about to submit.
type Run struct {
	Draft *Draft

	schedule   *batch.Schedule
	maxQueued  int
	fileLimits batch.FileLimits
}

// NewRun names a submission as a run of a schedule. It belongs to the schedule's owner, under the given limits.
func NewRun(
	s *batch.Schedule, submission *batch.Submission, limits api.CallerLimits, component *config.Component, files batch.FileLimits,
) *Run {
	draft := NewDraft(submission, component.Revision, component.RevisionName, s.OwnerName)
	draft.Batch.Origin = api.OriginCron
	draft.Batch.Schedule = s.Name
	draft.Batch.SubmitterLimits = limits
	if !s.Configured() {
		// A leader of 1.0.0 would take it for a run of the component's cron, and might replace it.
		draft.Batch.TooNewForFirstRelease = true
	}
	return &Run{Draft: draft, schedule: s, maxQueued: component.MaxQueued, fileLimits: files}
}

// inOwnersScope has the batches in the run's `after` found as the schedule's owner would find them.
func (r *Run) inOwnersScope(ctx context.Context) context.Context {
	limits := r.Draft.Batch.SubmitterLimits
	if !auth.Confined(limits, api.RoleSubmitter) {
		return WithScope(ctx, Scope{})
	}
	return WithScope(ctx, Scope{Owner: r.schedule.Owner, SeesOthers: !auth.Confined(limits, api.RoleViewer)})
}

// RunSchedule submits a run because a caller asks for it, and moves no tick. The caller
// must have been let see the schedule. If its policy or the queue is in the way, the error is a *batch.Skip.
func (s *Store) RunSchedule(ctx context.Context, call Call, run *Run) error {
	if work := run.Draft.work(); work > maxLightWork {
		release, err := s.admission.admitWrite(ctx, call.Component, work)
		if err != nil {
			return err
		}
		defer release()
	}

	release, err := s.admitScheduleChange(ctx, idOf(run.schedule))
	if err != nil {
		return err
	}
	defer release()

	giveUp := time.Now().Add(lockedRunTimeout)
	for {
		err := s.request(run.inOwnersScope(ctx), call, func(e *edit) error { return e.runByRequest(run) })
		if !errors.Is(err, ErrLocked) {
			return err
		}
		if time.Now().After(giveUp) {
			return refuse(Busy, "an earlier run of schedule %s is being changed, so it cannot be replaced now; try again", run.schedule.Name)
		}
		timing.Sleep(ctx, lockedRunWait)
	}
}

func (e *edit) runByRequest(run *Run) error {
	id := idOf(run.schedule)
	if run.schedule.Configured() {
		addConfiguredSchedule(e.tx, id.Component)
	}
	locked, err := loadSchedule(e.tx, id, lockSchedule)
	if err != nil {
		return err
	}
	if locked == nil {
		return noSuchSchedule(id)
	}
	if err := e.submitRun(locked, run); err != nil {
		return err
	}
	saveSchedule(e.tx, locked)
	return nil
}

// submitRun submits a run as its schedule's policy allows, and records it on the schedule's locked row.
// After an error, a *batch.Skip included, the transaction must be rolled back.
func (e *edit) submitRun(locked *batch.Schedule, run *Run) error {
	if !locked.Configured() {
		if err := refuseBesideFirstRelease(e.tx, "schedules"); err != nil {
			return err
		}
	}

	policy := run.schedule.Policy
	var unfinished []int64
	var err error
	if policy.DependsOnEarlierRuns() {
		unfinished, err = unfinishedRuns(e.tx, idOf(locked))
		if err != nil {
			return err
		}
	}
	if policy.SkipsTick(len(unfinished)) {
		return earlierRunUnfinished(e.tx, unfinished[0])
	}

	earlier, err := e.lockRuns(unfinished)
	if err != nil {
		return err
	}
	replaced, queueLimit := policy.RunsToReplace(earlier, run.maxQueued)

	call := Call{Component: locked.Component, Actor: e.actor, Owner: locked.Owner, FileLimits: run.fileLimits}
	sub := &submission{call: call, draft: run.Draft, maxQueued: queueLimit}
	if err := insertBatches(e.tx, []*submission{sub}); err != nil {
		return underRequest(err)
	}
	if sub.refusal != nil {
		// Nothing takes the earlier runs' place, so they go on.
		return batch.NewSkip(batch.ReasonQueueFull, "The run did not fit in the queue of component %s, whose maxQueued is %d.",
			locked.Component, run.maxQueued)
	}
	locked.LastRun = run.Draft.Batch.AsRun()
	for _, b := range replaced {
		e.stopBatch(e.byKey[b.Key], batch.Replaced())
	}
	return e.applyRequests()
}

// unfinishedRuns gives the keys of a schedule's earlier runs, newest first. A deleted run counts until its pods are gone.
func unfinishedRuns(t *tx, id ScheduleID) ([]int64, error) {
	return column[int64](t, `
		SELECT key FROM batches b
		WHERE `+scheduleOfRun+` BETWEEN $1 AND $1 AND origin = 'Cron' AND ended IS NULL AND (NOT removed OR live > 0)
		ORDER BY `+scheduleOfRun+` DESC, key DESC
		LIMIT $2`,
		id.asInRuns(), chunk)
}

// earlierRunUnfinished names the run that is in the way.
func earlierRunUnfinished(t *tx, key int64) error {
	var b batch.Batch
	if err := t.scanRow(`SELECT name, type FROM batches WHERE key = $1`, []any{key}, &b.Name, &b.Type); err != nil {
		return err
	}
	return batch.NewSkip(batch.ReasonEarlierRunUnfinished,
		"The earlier run %s had not ended, and the concurrency is Forbid.", b.AsRun().Name)
}

// lockRuns adds the runs to the edit. It waits only for the first, as an edit may.
// That is the newest, whose runners may hold its lock nearly all the time.
func (e *edit) lockRuns(keys []int64) ([]*batch.Batch, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	if err := e.lock(keys[0]); err != nil {
		return nil, err
	}
	held, err := e.lockFree(keys[1:])
	if err != nil {
		return nil, err
	}
	if len(held) > 0 {
		return nil, ErrLocked
	}
	runs := make([]*batch.Batch, len(e.batches))
	for i, b := range e.batches {
		runs[i] = b.Batch
	}
	return runs, nil
}
