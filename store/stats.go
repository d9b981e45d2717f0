package store

import (
	"context"
	"time"

	"github.com/batchyard/batchyard/api"
)

// statsCountLimit is where the counting of rows stops, so that a large backlog cannot make Stats slow.
const statsCountLimit = 100_000

// Stats are the figures of the whole installation. Their cost does not grow with finished or queued jobs.
type Stats struct {
	Components    map[string]*ComponentStats
	Led           bool // some replica holds the lease
	ClusterUsable bool // the leader reports no outage of the cluster
	Unsequenced   int  // changes in the outbox, which readers cannot see yet
	SetAside      int  // batches on which the worker keeps failing
}

// ComponentStats are the figures of one component. A zero time means that there is none.
type ComponentStats struct {
	Counts api.Counts
	Live   []LiveAttempts
	// OldestQueued is when the longest wait began, among the jobs that are next in the oldest lanes that may launch.
	OldestQueued time.Time

	PendingDeliveries   int
	AbandonedDeliveries int
	OldestDelivery      time.Time // when the oldest pending one was made
}

// LiveAttempts counts the live attempts that have one phase and reason.
type LiveAttempts struct {
	Phase  api.Phase
	Reason string
	Count  int
}

// Stats reads the figures of the installation and of the named components.
func (s *Store) Stats(ctx context.Context, components []string) (stats Stats, err error) {
	err = s.read(ctx, func(t *tx) error {
		stats = Stats{Components: map[string]*ComponentStats{}}
		if err := stats.loadComponents(t, components); err != nil {
			return err
		}
		if err := stats.loadLiveAttempts(t); err != nil {
			return err
		}
		return t.scanRow(`
			SELECT expires > now(), cluster_outage = '', (SELECT count(*) FROM (SELECT FROM outbox LIMIT $1) o),
				(SELECT count(*) FROM set_aside)
			FROM lease`,
			[]any{statsCountLimit}, &stats.Led, &stats.ClusterUsable, &stats.Unsequenced, &stats.SetAside)
	})
	return stats, err
}

func (stats *Stats) loadComponents(t *tx, components []string) error {
	const sql = `
		SELECT name, n.*,
			CASE WHEN n.waiting > 0 THEN (
				SELECT min((
					SELECT greatest(updated, (SELECT start_at FROM batches WHERE key = l.batch))
					FROM jobs WHERE (batch, shape) = (l.batch, l.shape) AND queued ORDER BY seq LIMIT 1
				))
				FROM (SELECT batch, shape FROM lanes WHERE component = c.name AND room > 0 ORDER BY batch LIMIT 20) l
			) END,
			(SELECT count(*) FROM (SELECT FROM deliveries WHERE component = c.name AND abandoned = false LIMIT $2) d),
			(SELECT count(*) FROM (SELECT FROM deliveries WHERE component = c.name AND abandoned = true LIMIT $2) d),
			(SELECT created FROM deliveries WHERE component = c.name AND abandoned = false ORDER BY key LIMIT 1)
		FROM unnest($1::text[]) c (name),
			LATERAL (
				SELECT coalesce(sum(waiting), 0)::bigint AS waiting,
					coalesce(sum(active), 0)::bigint,
					coalesce(sum(succeeded), 0)::bigint,
					coalesce(sum(failed), 0)::bigint,
					coalesce(sum(stopped), 0)::bigint
				FROM component_counts
				WHERE component = c.name
			) n`
	var name string
	var row ComponentStats
	targets := []any{
		&name,
		&row.Counts.Waiting, &row.Counts.Active, &row.Counts.Succeeded, &row.Counts.Failed, &row.Counts.Stopped,
		(*timeTarget)(&row.OldestQueued),
		&row.PendingDeliveries, &row.AbandonedDeliveries, (*timeTarget)(&row.OldestDelivery),
	}
	return t.each(sql, []any{components, statsCountLimit}, targets, func() {
		stats.Components[name] = new(row)
	})
}

// loadLiveAttempts adds to the components that are already loaded, and skips any other.
// A runner counts until it has started, in the place of the job that waits for it.
func (stats *Stats) loadLiveAttempts(t *tx) error {
	const sql = `
		SELECT component, phase::text, reason, count(*)
		FROM attempts
		WHERE ended IS NULL AND (seq >= 0 OR stage <> 'Started')
		GROUP BY 1, 2, 3`
	var name string
	var live LiveAttempts
	return t.each(sql, nil, []any{&name, &live.Phase, &live.Reason, &live.Count}, func() {
		if component, ok := stats.Components[name]; ok {
			component.Live = append(component.Live, live)
		}
	})
}
