package maintenance

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/batchyard/batchyard/internal/accept"
	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/internal/slots"
	"github.com/batchyard/batchyard/store"
	"github.com/batchyard/batchyard/worker/loop"
)

const (
	// noticeReloadWithin is how soon a changed cron takes effect. Looking costs no query.
	noticeReloadWithin = 500 * time.Millisecond
	// postponeFor spaces the tries of a tick that fails, so that it leaves its slot to other schedules.
	postponeFor = 5 * time.Second
	// placesPerOwner keeps one owner's many schedules from all getting in line ahead of another's.
	placesPerOwner = 2
)

// ScheduleStore is the part of the store that ticks schedules. store/schedule_ticks.go gives the steps.
type ScheduleStore interface {
	FollowConfiguration(ctx context.Context, current *config.Config) error
	DueSchedules(ctx context.Context, now time.Time) (due []store.DueSchedule, next time.Time, err error)
	ScheduleToTick(ctx context.Context, id store.ScheduleID) (*batch.Schedule, error)
	Tick(ctx context.Context, run *store.Run) (submitted bool, err error)
	SkipTick(ctx context.Context, s *batch.Schedule, cause batch.Cause) (skipped bool, err error)
	PostponeTick(ctx context.Context, id store.ScheduleID, message string, wait time.Duration) error
}

// A ticker submits the runs of users' schedules and of components' cron.
//
// Each schedule that is due gets a goroutine, which waits for a slot for runs of its size. So a run of 100,000
// jobs delays only others that are very large, and components take turns for the slots. So do the owners within a component.
type ticker struct {
	Options
	slots    map[store.RunSize]*slots.Shared[string]
	places   *slots.Keyed[ownersRuns] // in the line for a slot
	finished loop.Signal              // a goroutine has ended, so its schedule has a new next tick

	followed *config.Config // the configuration that the store last saw; only followReloads uses it
	busy     sync.Map       // the store.ScheduleID of each schedule that has a goroutine
}

// ownersRuns stands for one owner's runs of one size in a component.
type ownersRuns struct {
	component, owner string
	size             store.RunSize
}

func newTicker(options Options) *ticker {
	return &ticker{
		Options:  options,
		finished: loop.NewSignal(),
		places:   slots.NewKeyed[ownersRuns](placesPerOwner),
		// Each slot is one of the worker's few connections.
		slots: map[store.RunSize]*slots.Shared[string]{
			store.LightRun:  slots.NewShared[string](2, 3),
			store.ModestRun: slots.NewShared[string](1, 1),
			store.LargeRun:  slots.NewShared[string](1, 1),
		},
	}
}

func (t *ticker) start(ctx context.Context) {
	t.Loops.Repeat(ctx, loop.Loop{Name: "follow the configured schedules", Step: t.followReloads})
	t.Loops.Repeat(ctx, loop.Loop{Name: "find due schedules", Topics: store.TopicSchedules, Due: t.finished, Step: t.startDueTicks})
}

func (t *ticker) followReloads(ctx context.Context) (time.Duration, error) {
	current := t.Config()
	if current == t.followed {
		return noticeReloadWithin, nil
	}
	if err := t.Store.FollowConfiguration(ctx, current); err != nil {
		return 0, err
	}
	t.followed = current
	return noticeReloadWithin, nil
}

// startDueTicks gives each due schedule a goroutine, unless it has one, and sleeps until the next is due.
func (t *ticker) startDueTicks(ctx context.Context) (time.Duration, error) {
	due, next, err := t.Store.DueSchedules(ctx, t.Clock.Now())
	if err != nil {
		return 0, err
	}
	current := t.Config()
	for _, schedule := range due {
		if !isConfigured(current, schedule.ID) {
			continue
		}
		_, alreadyBusy := t.busy.LoadOrStore(schedule.ID, true)
		if alreadyBusy {
			continue
		}
		t.Loops.Go(func() {
			defer t.finished.Raise()
			defer t.busy.Delete(schedule.ID)
			t.tickOrPostpone(ctx, schedule)
		})
	}
	if next.IsZero() {
		return loop.IdleWait, nil
	}
	return min(t.Clock.Until(next), loop.IdleWait), nil
}

// isConfigured reports whether the schedule's component is in the configuration, and also its cron, if the schedule is that.
func isConfigured(current *config.Config, id store.ScheduleID) bool {
	component := current.Component(id.Component)
	return component != nil && (id.Owner != "" || component.Cron != nil)
}

// tickOrPostpone deals with one due schedule. After a failure the tick is still due, and only this schedule waits.
func (t *ticker) tickOrPostpone(ctx context.Context, due store.DueSchedule) {
	err := t.tickInSlot(ctx, due)
	switch {
	case err == nil:
		return
	case errors.Is(err, store.ErrLocked):
		t.Clock.Sleep(ctx, loop.LockedWait)
		return
	case errors.Is(err, store.ErrDeposed):
		t.Loops.End(err)
		return
	case loop.FailsEveryItem(ctx, err):
		// The loop that finds due schedules reports the outage, once for all of them.
		t.Clock.Sleep(ctx, loop.RetryWait)
		return
	}

	t.Loops.Report(ctx, "submit a schedule's run", err, logAttributes(due.ID)...)
	message := "The run could not be submitted, and is tried again. The server's log has the cause."
	if refusal, ok := errors.AsType[*store.Refusal](err); ok {
		message = fmt.Sprintf("The run could not be submitted, and is tried again: %v", refusal)
	}
	if err := t.Store.PostponeTick(ctx, due.ID, message, postponeFor); err != nil {
		t.Loops.Report(ctx, "postpone a schedule's tick", err, logAttributes(due.ID)...)
	}
	t.Clock.Sleep(ctx, loop.RetryWait) // in case it was not postponed
}

// tickInSlot submits the schedule's run, or records why there is none.
func (t *ticker) tickInSlot(ctx context.Context, due store.DueSchedule) (err error) {
	defer loop.RecoverAsError(&err)
	leaveLine, err := t.places.Acquire(ctx, ownersRuns{component: due.ID.Component, owner: due.ID.Owner, size: due.Size})
	if err != nil {
		return err
	}
	defer leaveLine()
	release, err := t.slots[due.Size].Acquire(ctx, due.ID.Component)
	if err != nil {
		return err
	}
	defer release()

	schedule, err := t.Store.ScheduleToTick(ctx, due.ID)
	if err != nil || schedule == nil {
		return err
	}
	// The configuration is read after the schedule. A later reload then changes the schedule's version, or makes it due again.
	current := t.Config()
	if !isConfigured(current, due.ID) {
		return nil
	}
	if schedule.Configured() {
		current.Component(schedule.Component).Cron.Define(schedule)
	}

	err = t.submitRun(ctx, current, schedule)
	skip := store.SkipFor(err)
	if skip == nil {
		return err
	}
	skipped, err := t.Store.SkipTick(ctx, schedule, skip.Cause)
	if skipped {
		t.Logger.Info("skipped a schedule's tick", append(logAttributes(due.ID), "reason", skip.Reason, "why", skip.Message)...)
	}
	return err
}

// submitRun submits the schedule's request as its owner, if a tick is due.
func (t *ticker) submitRun(ctx context.Context, current *config.Config, schedule *batch.Schedule) error {
	component := current.Component(schedule.Component)
	limits, ownerGone := auth.OwnerLimits(current.Auth, component, schedule)
	if ownerGone != nil {
		return ownerGone
	}
	request, err := accept.RequestOf(schedule)
	if err != nil {
		return err
	}
	rules := accept.Rules{Component: component, Limits: current.Limits(), RunnerObstacle: t.RunnerObstacle}
	submission, problems := rules.Run(request, accept.Submitter{Name: schedule.OwnerName, Limits: limits})
	if problems != nil {
		return problems
	}

	run := store.NewRun(schedule, submission, limits, component, current.Files.Limits())
	submitted, err := t.Store.Tick(ctx, run)
	if submitted {
		t.Logger.Info("submitted a schedule's run",
			"component", schedule.Component, "schedule", schedule.Name, "owner", schedule.Owner, "run", run.Draft.Batch.AsRun().Name)
	}
	return err
}

func logAttributes(id store.ScheduleID) []any {
	return []any{"component", id.Component, "schedule", id.Name, "owner", id.Owner}
}
