package store

import (
	"context"
	"time"

	"github.com/batchyard/batchyard/api"
)

// censusLimit is where the counting of rows stops, so that a backlog cannot make it dear.
const censusLimit = 100_000

// A Stats is how the installation stands. Its cost does not grow with finished or queued jobs.
type Stats struct {
	Components    map[string]*ComponentStats
	Led           bool // some replica holds the lease
	ClusterUsable bool
	Unsequenced   int // changes that are not yet events
}

// A ComponentStats is how one component stands. A zero time means that there is none.
type ComponentStats struct {
	Counts api.Counts
	Live   []LiveAttempts
	// OldestQueued is since when the next job of the oldest batch that may launch has been queued.
	OldestQueued time.Time

	PendingDeliveries, AbandonedDeliveries int
	OldestDelivery                         time.Time
}

// LiveAttempts counts those with one phase and reason.
type LiveAttempts struct {
	Phase  api.Phase
	Reason string
	Count  int
}

// Stats reads the named components.
func (s *Store) Stats(ctx context.Context, components []string) (census Stats, err error) {
	err = s.read(ctx, func(t *tx) error {
		census = Stats{Components: map[string]*ComponentStats{}}
		var name string
		var c ComponentStats
		deliveries := func(state string) string {
			return `(SELECT count(*) FROM (SELECT FROM deliveries WHERE component = c.name AND abandoned = ` + state + ` LIMIT $2) d)`
		}
		err := t.each(`SELECT name, n.*,
				CASE WHEN n.waiting > 0 THEN (SELECT min((SELECT updated FROM jobs WHERE (batch, shape) = (l.batch, l.shape) AND queued ORDER BY seq LIMIT 1))
					FROM (SELECT batch, shape FROM lanes WHERE component = c.name AND room > 0 ORDER BY batch LIMIT 20) l) END,
				`+deliveries("false")+`, `+deliveries("true")+`,
				(SELECT created FROM deliveries WHERE component = c.name AND abandoned = false ORDER BY key LIMIT 1)
			FROM unnest($1::text[]) c (name), LATERAL (SELECT coalesce(sum(waiting), 0)::bigint AS waiting, coalesce(sum(active), 0)::bigint,
				coalesce(sum(succeeded), 0)::bigint, coalesce(sum(failed), 0)::bigint, coalesce(sum(stopped), 0)::bigint
				FROM component_counts WHERE component = c.name) n`, []any{components, censusLimit},
			[]any{&name, &c.Counts.Waiting, &c.Counts.Active, &c.Counts.Succeeded, &c.Counts.Failed, &c.Counts.Stopped,
				(*timeTarget)(&c.OldestQueued), &c.PendingDeliveries, &c.AbandonedDeliveries, (*timeTarget)(&c.OldestDelivery)},
			func() { census.Components[name] = new(c) })
		if err != nil {
			return err
		}
		var live LiveAttempts
		err = t.each(`SELECT component, phase::text, reason, count(*) FROM attempts WHERE ended IS NULL GROUP BY 1, 2, 3`, nil,
			[]any{&name, &live.Phase, &live.Reason, &live.Count}, func() {
				if c := census.Components[name]; c != nil {
					c.Live = append(c.Live, live)
				}
			})
		if err != nil {
			return err
		}
		return t.each(`SELECT expires > now(), cluster_outage = '', (SELECT count(*) FROM (SELECT FROM outbox LIMIT $1) o) FROM lease`,
			[]any{censusLimit}, []any{&census.Led, &census.ClusterUsable, &census.Unsequenced}, func() {})
	})
	return census, err
}
