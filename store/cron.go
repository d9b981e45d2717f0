package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// A CronTable is a component's schedules and what their ticks do.
type CronTable struct {
	Schedules       map[string]cron.Schedule // by a text that changes when their ticks do
	Forbid, Replace bool
	MaxQueued       int
	Run             *Draft
}

// A CronResult is what came of one look at a table.
type CronResult struct {
	Started bool
	Skipped string    // why a tick started nothing
	Next    time.Time // zero if no schedule ticks again
}

// KeepCronOf forgets the schedules of all other components, so that one that comes back has missed nothing.
func (l *Leader) KeepCronOf(ctx context.Context, components []string) error {
	return l.write(ctx, func(t *tx) error {
		t.queue(`DELETE FROM cron_schedules WHERE component <> ALL (coalesce($1::text[], '{}'))`, components)
		return nil
	})
}

// RunCron starts the table's run if any of its schedules has ticked. The ticks
// are committed with the run, so no crash or change of leader loses or repeats one.
func (l *Leader) RunCron(ctx context.Context, table CronTable) (turn CronResult, err error) {
	table.Run.Batch.Origin = api.OriginCron
	err = l.write(ctx, l.store.editing(table.Run.Batch.SubmittedBy, func(e *edit) error {
		due, next, err := takeTicks(e.tx, table)
		if turn = (CronResult{Next: next}); err != nil || !due {
			return err
		}
		turn.Skipped, err = e.startCronRun(table)
		turn.Started = turn.Skipped == ""
		return err
	}))
	return turn, err
}

// takeTicks records the ticks up to now. A schedule not seen before begins now.
func takeTicks(t *tx, table CronTable) (due bool, next time.Time, err error) {
	component, stored := table.Run.Batch.Component, map[string]time.Time{}
	var text string
	var through time.Time
	t.queue(`DELETE FROM cron_schedules WHERE component = $1 AND schedule <> ALL ($2)`, component, slices.Collect(maps.Keys(table.Schedules)))
	// The lock waits for an earlier try whose commit went unanswered.
	err = t.each(`SELECT schedule, through FROM cron_schedules WHERE component = $1 FOR UPDATE`, []any{component},
		[]any{&text, &through}, func() { stored[text] = through })
	for text, schedule := range table.Schedules {
		since, known := stored[text]
		if !known {
			since = t.now
		}
		ticked, through := batch.Tick(schedule, since, t.now)
		if ticked || !known {
			t.queue(`INSERT INTO cron_schedules VALUES ($1, $2, $3) ON CONFLICT (component, schedule) DO UPDATE SET through = $3`,
				component, text, through)
		}
		due = due || ticked
		if tick := batch.NextTick(schedule, through); !tick.IsZero() && (next.IsZero() || tick.Before(next)) {
			next = tick
		}
	}
	return due, next, err
}

func (e *edit) startCronRun(table CronTable) (skipped string, err error) {
	component := table.Run.Batch.Component
	run := &submission{call: Call{Component: component, Actor: e.actor}, draft: table.Run, maxQueued: table.MaxQueued}
	if table.Forbid || table.Replace {
		// A deleted run counts until its pods are gone.
		keys, err := column[int64](e.tx, `SELECT key FROM batches WHERE component = $1 AND origin = 'Cron' AND ended IS NULL
			AND (NOT removed OR live > 0) ORDER BY key LIMIT $2`, component, chunk)
		if err != nil {
			return "", err
		}
		if table.Forbid && len(keys) > 0 {
			return "an earlier run has not ended", nil
		}
		if err := e.lock(keys); err != nil {
			return "", err
		}
	}
	var replaced []*editedBatch
	for _, b := range e.batches {
		if !b.Removed && b.Condition != api.ConditionCompleted {
			replaced = append(replaced, b)
			run.maxQueued += b.Counts.Waiting
		}
	}
	if err := insertBatches(e.tx, []*submission{run}); err != nil {
		return "", err
	}
	if run.refusal != nil { // nothing takes the earlier runs' place, so they go on
		return "the component's queue is at maxQueued", nil
	}
	for _, b := range replaced {
		b.action = actionStop
		b.RequestStop(batch.Replaced(), e.now)
	}
	return "", e.applyRequests()
}
