package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// A countDelta is a change to how many of a component's jobs are in each state.
type countDelta struct {
	waiting, active, running, succeeded, failed, stopped int
}

// countDeltas gathers one transaction's changes to the table component_counts, by component.
type countDeltas map[string]countDelta

// add counts a batch's jobs in if sign is +1, and out if it is -1. A deleted batch counts for nothing.
func (d countDeltas) add(b *batch.Batch, sign int) {
	if b.Removed {
		return
	}
	delta := d[b.Component]
	delta.waiting += sign * b.Counts.Waiting
	delta.active += sign * b.Counts.Active
	delta.running += sign * b.Counts.Running
	delta.succeeded += sign * b.Counts.Succeeded
	delta.failed += sign * b.Counts.Failed
	delta.stopped += sign * b.Counts.Stopped
	d[b.Component] = delta
}

// write must come last in its transaction, because all of a component's batches share these rows, and
// their locks are held until the commit. A component's counts are spread over 16 rows, chosen by
// connection, so that writers seldom meet. Components go in order, so that writers cannot deadlock.
func (d countDeltas) write(t *tx) {
	for _, component := range slices.Sorted(maps.Keys(d)) {
		delta := d[component]
		if delta == (countDelta{}) {
			continue
		}
		t.queue(`
			INSERT INTO component_counts AS c
			VALUES ($1, pg_backend_pid() % 16, $2, $3, $4, $5, $6, $7)
			ON CONFLICT (component, shard) DO UPDATE
			SET waiting = c.waiting + $2, active = c.active + $3, running = c.running + $4,
				succeeded = c.succeeded + $5, failed = c.failed + $6, stopped = c.stopped + $7`,
			component, delta.waiting, delta.active, delta.running, delta.succeeded, delta.failed, delta.stopped)
	}
}

// Activity is how busy a component is.
type Activity struct {
	Counts            api.Counts
	FinishedPerMinute float64 // attempts that had a Kubernetes Job, over the last throughputWindow
}

// throughputWindow is the time over which FinishedPerMinute is averaged.
const throughputWindow = 5 * time.Minute

// Activity gives each component that has ever had a job.
func (s *Store) Activity(ctx context.Context) (map[string]Activity, error) {
	const sql = `
		SELECT component, sum(waiting)::bigint, sum(active)::bigint, sum(running)::bigint,
			sum(succeeded)::bigint, sum(failed)::bigint, sum(stopped)::bigint,
			(SELECT count(*) FROM attempts a WHERE a.component = c.component AND ended > $1 AND uid <> '')
		FROM component_counts c
		GROUP BY component`
	all := map[string]Activity{}
	err := s.read(ctx, func(t *tx) error {
		var component string
		var c api.Counts
		var finished int
		targets := []any{&component, &c.Waiting, &c.Active, &c.Running, &c.Succeeded, &c.Failed, &c.Stopped, &finished}
		return t.each(sql, []any{t.now.Add(-throughputWindow)}, targets, func() {
			c.Total = c.Waiting + c.Active + c.Succeeded + c.Failed + c.Stopped // the running jobs are among the active
			all[component] = Activity{Counts: c, FinishedPerMinute: float64(finished) / throughputWindow.Minutes()}
		})
	})
	return all, err
}

// ComponentsInUse names the components that have batches or users' schedules.
func (s *Store) ComponentsInUse(ctx context.Context) ([]string, error) {
	var names []string
	err := s.read(ctx, func(t *tx) (err error) {
		names, err = column[string](t, `
			SELECT component
			FROM (SELECT DISTINCT component FROM component_counts) c
			WHERE EXISTS (SELECT FROM batches b WHERE b.component = c.component AND NOT removed)
			UNION SELECT component FROM schedules WHERE owner <> ''
			ORDER BY 1`)
		return err
	})
	return names, err
}
