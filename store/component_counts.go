package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// countDeltas gathers the changes to components' counts.
type countDeltas map[string][6]int

func (d countDeltas) add(b *batch.Batch, sign int) {
	if b.Removed {
		return
	}
	c, delta := b.Counts, d[b.Component]
	for i, n := range [...]int{c.Waiting, c.Active, c.Running, c.Succeeded, c.Failed, c.Stopped} {
		delta[i] += sign * n
	}
	d[b.Component] = delta
}

// write must come last in its transaction: these rows are shared between batches.
func (d countDeltas) write(t *tx) {
	for _, component := range slices.Sorted(maps.Keys(d)) {
		if n := d[component]; n != [6]int{} {
			t.queue(`INSERT INTO component_counts AS c VALUES ($1, pg_backend_pid() % 16, $2, $3, $4, $5, $6, $7)
				ON CONFLICT (component, shard) DO UPDATE SET waiting = c.waiting + $2, active = c.active + $3, running = c.running + $4,
					succeeded = c.succeeded + $5, failed = c.failed + $6, stopped = c.stopped + $7`,
				component, n[0], n[1], n[2], n[3], n[4], n[5])
		}
	}
}

// lockQueue makes those who add to a component's queue take turns for their last look at it.
const lockQueue = `SELECT pg_advisory_xact_lock('component_counts'::regclass::oid::integer, hashtext($1))`

const countWaiting = `SELECT coalesce(sum(waiting), 0)::bigint FROM component_counts WHERE component = $1`

// Activity is how busy a component is.
type Activity struct {
	Counts            api.Counts
	FinishedPerMinute float64
}

const throughputWindow = 5 * time.Minute

// Activity gives each component that has ever had a job.
func (s *Store) Activity(ctx context.Context) (map[string]Activity, error) {
	all := map[string]Activity{}
	err := s.read(ctx, func(t *tx) error {
		var component string
		var c api.Counts
		var finished int
		return t.each(`SELECT component, sum(waiting)::bigint, sum(active)::bigint, sum(running)::bigint, sum(succeeded)::bigint,
				sum(failed)::bigint, sum(stopped)::bigint,
				(SELECT count(*) FROM attempts a WHERE a.component = c.component AND ended > $1 AND uid <> '')
			FROM component_counts c GROUP BY component`, []any{t.now.Add(-throughputWindow)},
			[]any{&component, &c.Waiting, &c.Active, &c.Running, &c.Succeeded, &c.Failed, &c.Stopped, &finished}, func() {
				c.Total = c.Waiting + c.Active + c.Succeeded + c.Failed + c.Stopped
				all[component] = Activity{Counts: c, FinishedPerMinute: float64(finished) / throughputWindow.Minutes()}
			})
	})
	return all, err
}

// ComponentsInUse names the components that have batches.
func (s *Store) ComponentsInUse(ctx context.Context) (names []string, err error) {
	err = s.read(ctx, func(t *tx) error {
		names, err = column[string](t, `SELECT component FROM (SELECT DISTINCT component FROM component_counts) c
			WHERE EXISTS (SELECT FROM batches b WHERE b.component = c.component AND NOT removed) ORDER BY 1`)
		return err
	})
	return names, err
}
