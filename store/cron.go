package store

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// ErrLocked means that RunCron did nothing, because another transaction holds an earlier run that it must stop.
var ErrLocked = errors.New("an earlier run is locked")

// A CronTable is a component's schedules and what their ticks do.
type CronTable struct {
	// Schedules are keyed by a text that changes whenever their ticks do, so that a changed schedule starts afresh.
	Schedules map[string]cron.Schedule
	Policy    batch.CronPolicy
	MaxQueued int
	Run       *Draft // what a tick submits
}

// A CronResult is what came of one call of RunCron.
type CronResult struct {
	Started bool
	Skipped string    // why a tick started nothing
	Next    time.Time // zero if no schedule ticks again
}

// KeepCronOf forgets the schedules of all other components.
// If one of those comes back, it does not make up for the ticks while it was away.
func (l *Leader) KeepCronOf(ctx context.Context, components []string) error {
	return l.write(ctx, func(t *tx) error {
		t.queue(`DELETE FROM cron_schedules WHERE component <> ALL (coalesce($1::text[], '{}'))`, components)
		return nil
	})
}

// RunCron starts the table's run if any of its schedules has ticked. The ticks
// are committed with the run, so no crash or change of leader loses or repeats one.
func (l *Leader) RunCron(ctx context.Context, table CronTable) (CronResult, error) {
	table.Run.Batch.Origin = api.OriginCron
	var result CronResult
	run := func(e *edit) error {
		due, next, err := recordTicks(e.tx, table)
		if err != nil {
			return err
		}
		result = CronResult{Next: next}
		if !due {
			return nil
		}
		result.Skipped, err = e.startCronRun(table)
		if err != nil {
			return err
		}
		result.Started = result.Skipped == ""
		return nil
	}
	err := l.write(ctx, l.store.editing(table.Run.Batch.SubmittedBy, run))
	return result, err
}

// recordTicks marks the ticks up to now as handled. It reports whether there were
// any, and when the next one is. A schedule that was not seen before begins now.
func recordTicks(t *tx, table CronTable) (due bool, next time.Time, err error) {
	component := table.Run.Batch.Component
	texts := slices.Collect(maps.Keys(table.Schedules))
	t.queue(`DELETE FROM cron_schedules WHERE component = $1 AND schedule <> ALL ($2)`, component, texts)
	handledThrough, err := lockSchedules(t, component)
	if err != nil {
		return false, time.Time{}, err
	}

	for text, schedule := range table.Schedules {
		since, known := handledThrough[text]
		if !known {
			since = t.now
		}
		ticked, through := batch.Tick(schedule, since, t.now)
		if ticked || !known {
			t.queue(`
				INSERT INTO cron_schedules VALUES ($1, $2, $3)
				ON CONFLICT (component, schedule) DO UPDATE SET through = $3`,
				component, text, through)
		}
		if ticked {
			due = true
		}
		tick := batch.NextTick(schedule, through)
		if tick.IsZero() {
			continue
		}
		if next.IsZero() || tick.Before(next) {
			next = tick
		}
	}
	return due, next, nil
}

// lockSchedules gives the time up to which each of the component's schedules has been handled.
// The lock waits for an earlier try whose commit went unanswered, or its tick could start a second run.
func lockSchedules(t *tx, component string) (map[string]time.Time, error) {
	const sql = `SELECT schedule, through FROM cron_schedules WHERE component = $1 FOR UPDATE`
	handledThrough := map[string]time.Time{}
	var text string
	var through time.Time
	err := t.each(sql, []any{component}, []any{&text, &through}, func() {
		handledThrough[text] = through
	})
	return handledThrough, err
}

// startCronRun submits the table's run as its policy allows, or says why the tick is skipped.
func (e *edit) startCronRun(table CronTable) (skipped string, err error) {
	component := table.Run.Batch.Component
	paused, err := pausedComponents(e.tx)
	if err != nil {
		return "", err
	}
	if paused[component] != nil {
		return "the component is paused", nil
	}

	policy := table.Policy
	var unfinished []int64
	if policy.DependsOnEarlierRuns() {
		unfinished, err = unfinishedCronRuns(e.tx, component)
		if err != nil {
			return "", err
		}
	}
	if policy.SkipsTick(len(unfinished)) {
		return "an earlier run has not ended", nil
	}

	locked, err := e.lockFree(unfinished)
	if err != nil {
		return "", err
	}
	if len(locked) > 0 {
		return "", ErrLocked // which also undoes the tick, so that the next call finds it due
	}
	earlier := make([]*batch.Batch, len(e.batches))
	for i, b := range e.batches {
		earlier[i] = b.Batch
	}
	replaced, queueLimit := policy.RunsToReplace(earlier, table.MaxQueued)

	run := &submission{call: Call{Component: component, Actor: e.actor}, draft: table.Run, maxQueued: queueLimit}
	if err := insertBatches(e.tx, []*submission{run}); err != nil {
		return "", err
	}
	if run.refusal != nil {
		// Nothing takes the earlier runs' place, so they go on.
		return "the component's queue is at maxQueued", nil
	}
	for _, b := range replaced {
		e.stopBatch(e.byKey[b.Key], batch.Replaced())
	}
	return "", e.applyRequests()
}

// unfinishedCronRuns gives the keys of the component's earlier runs. A deleted run counts until its pods are gone.
func unfinishedCronRuns(t *tx, component string) ([]int64, error) {
	return column[int64](t, `
		SELECT key FROM batches
		WHERE component = $1 AND origin = 'Cron' AND ended IS NULL AND (NOT removed OR live > 0)
		ORDER BY key
		LIMIT $2`,
		component, chunk)
}

// CronSubmitter is the name under which cron runs are submitted.
const CronSubmitter = "cron"
