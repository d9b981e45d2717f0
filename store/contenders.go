package store

import (
	"context"
	"slices"

	"github.com/batchyard/batchyard/internal/allocate"
	"github.com/batchyard/batchyard/internal/batch"
)

// Contenders reads what the allocator needs to share out free slots: the usage of the live attempts, and
// the first perPool lanes of each pool that the limits leave room in. If no lane is open, it reads neither.
// It leaves out the lanes of the batches in passOver.
func (l *Leader) Contenders(
	ctx context.Context, limits allocate.Limits, perPool int, passOver ...int64,
) (allocate.Usage, []allocate.Lane, error) {
	var usage allocate.Usage
	var lanes []allocate.Lane
	err := l.read(ctx, func(t *tx) error {
		pools, err := loadOpenPools(t)
		if err != nil || len(pools) == 0 {
			return err
		}
		usage, err = loadUsage(t)
		if err != nil {
			return err
		}
		pools = slices.DeleteFunc(pools, func(pool allocate.Pool) bool {
			_, configured := limits.Components[pool.Component]
			return !configured || !limits.HasRoom(&usage, pool)
		})
		lanes, err = loadFirstLanes(t, pools, perPool, passOver)
		return err
	})
	return usage, lanes, err
}

// loadOpenPools lists the pools that have a lane with room. SELECT DISTINCT would visit every lane.
// This query asks the index for the next pool after the last, so its cost depends only on the pools.
func loadOpenPools(t *tx) ([]allocate.Pool, error) {
	const sql = `
		WITH RECURSIVE pools AS (
			(SELECT component, shape FROM lanes WHERE room > 0 ORDER BY 1, 2 LIMIT 1)
			UNION ALL
			SELECT next.* FROM pools p, LATERAL (
				SELECT component, shape FROM lanes
				WHERE room > 0 AND (component, shape) > (p.component, p.shape)
				ORDER BY 1, 2
				LIMIT 1) next)
		SELECT * FROM pools`
	var pool allocate.Pool
	var pools []allocate.Pool
	err := t.each(sql, nil, []any{&pool.Component, &pool.Shape}, func() {
		pools = append(pools, pool)
	})
	return pools, err
}

// loadFirstLanes reads up to perPool lanes of each pool, in the order in which the allocator serves them.
// For a batch that has other lanes too, it adds the sequence numbers of the lane's first jobs, so that the
// batch's jobs can start in the order of its request.
func loadFirstLanes(t *tx, pools []allocate.Pool, perPool int, passOver []int64) ([]allocate.Lane, error) {
	var components []string
	var shapes []int64
	for _, pool := range pools {
		components = append(components, pool.Component)
		shapes = append(shapes, pool.Shape)
	}

	const sql = `
		SELECT l.*,
			CASE WHEN EXISTS (SELECT FROM lanes WHERE batch = l.batch AND shape <> l.shape) THEN ARRAY(
				SELECT seq FROM jobs
				WHERE queued AND batch = l.batch AND shape = l.shape
				ORDER BY seq
				LIMIT least(l.room, $3)) END
		FROM unnest($1::text[], $2::bigint[]) p (component, shape),
		LATERAL (
			SELECT component, shape, batch, priority, live, turn, room FROM lanes
			WHERE room > 0 AND component = p.component AND shape = p.shape AND batch <> ALL (coalesce($4::bigint[], '{}'))
			ORDER BY priority DESC, live, turn, batch
			LIMIT $3) l`
	var lane allocate.Lane
	var lanes []allocate.Lane
	targets := []any{
		&lane.Component, &lane.Shape, &lane.Batch, &lane.Priority, &lane.Live, &lane.LastServed, &lane.Room, &lane.Next,
	}
	err := t.each(sql, []any{components, shapes, perPool, passOver}, targets, func() {
		lanes = append(lanes, lane)
	})
	return lanes, err
}

// loadUsage counts the attempts that hold slots in each pool. Postgres only groups them, into a few rows for
// each pool, and batch.StartDelayOf says which of the groups are unstarted, stuck and so on.
func loadUsage(t *tx) (allocate.Usage, error) {
	const sql = `
		SELECT component, shape, stage, reason, count(*)
		FROM attempts
		WHERE ended IS NULL AND runner = 0
		GROUP BY 1, 2, 3, 4`
	var usage allocate.Usage
	var pool allocate.Pool
	var stage batch.Stage
	var reason string
	var attempts int
	err := t.each(sql, nil, []any{&pool.Component, &pool.Shape, &stage, &reason, &attempts}, func() {
		usage.Add(pool, loadOf(attempts, batch.StartDelayOf(stage, reason)))
	})
	return usage, err
}

// loadOf gives the load of some live attempts that are all delayed in the same way.
func loadOf(attempts int, delay batch.StartDelay) allocate.Load {
	load := allocate.Load{Live: attempts}
	if delay.Unstarted {
		load.Unstarted = attempts
	}
	if delay.Unplaced {
		load.Unplaced = attempts
	}
	if delay.Stuck {
		load.Stuck = attempts
	}
	if delay.Refused {
		load.Refused = attempts
	}
	return load
}
