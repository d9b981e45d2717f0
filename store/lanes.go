package store

import (
	"context"

	"github.com/batchyard/batchyard/internal/allocate"
	"github.com/batchyard/batchyard/internal/batch"
)

type laneKey struct{ batch, shape int64 }

// laneWrites keeps lanes in step with their batches. A lane may outlive its
// last queued job; the claim that finds it empty closes it.
type laneWrites struct {
	opened  map[laneKey]*batch.Batch
	changed []*batch.Batch
	closed  []int64
	freed   bool
}

func (w *laneWrites) open(b *batch.Batch, shape int64) {
	if w.opened == nil {
		w.opened = map[laneKey]*batch.Batch{}
	}
	w.opened[laneKey{b.Key, shape}] = b
}

func (w *laneWrites) follow(was, now *batch.Batch) {
	hasLanes := func(b *batch.Batch) bool { return b.Counts.Waiting > 0 && !b.Removed }
	w.freed = w.freed || now.Live < was.Live
	switch {
	case !hasLanes(was):
	case !hasLanes(now):
		w.closed = append(w.closed, now.Key)
	case now.Live != was.Live || now.Priority != was.Priority || room(now) > room(was) || room(now) == 0 && room(was) > 0:
		w.changed = append(w.changed, now)
		w.freed = w.freed || room(now) > room(was)
	}
}

// room is at least how many attempts the batch could start, up to one claim's worth.
func room(b *batch.Batch) int32 {
	if !b.Launchable() {
		return 0
	}
	most := int32(min(b.Counts.Waiting, chunk))
	if b.MaxParallel > 0 {
		most = min(most, b.MaxParallel-b.Live)
	}
	return most
}

func (w *laneWrites) write(t *tx) {
	if len(w.closed) > 0 {
		t.queue(`DELETE FROM lanes WHERE batch = ANY ($1)`, w.closed)
	}
	if len(w.changed) > 0 {
		t.queue(`UPDATE lanes l SET room = u.room, priority = u.priority, live = u.live, turn = CASE WHEN l.live = u.live THEN l.turn ELSE $5 END
			FROM unnest($1::bigint[], $2::integer[], $3::integer[], $4::integer[]) u (batch, room, priority, live) WHERE l.batch = u.batch`,
			append(laneArrays(w.changed), t.now)...)
	}
	if len(w.opened) > 0 {
		var batches []*batch.Batch
		var shapes []int64
		var components []string
		for key, b := range w.opened {
			batches, shapes, components = append(batches, b), append(shapes, key.shape), append(components, b.Component)
			w.freed = w.freed || room(b) > 0
		}
		t.queue(`INSERT INTO lanes (batch, room, priority, live, shape, component, turn)
			SELECT *, $7 FROM unnest($1::bigint[], $2::integer[], $3::integer[], $4::integer[], $5::bigint[], $6::text[])
			ON CONFLICT DO NOTHING`, append(laneArrays(batches), shapes, components, t.now)...)
	}
	if w.freed {
		t.wake |= TopicQueue
	}
}

func laneArrays(batches []*batch.Batch) []any {
	n := len(batches)
	keys, rooms, priorities, live := make([]int64, n), make([]int32, n), make([]int32, n), make([]int32, n)
	for i, b := range batches {
		keys[i], rooms[i], priorities[i], live[i] = b.Key, room(b), b.Priority, b.Live
	}
	return []any{keys, rooms, priorities, live}
}

// Contenders gives the live attempts' usage and, for each pool that the limits
// leave room in, the lanes with the best claim: at most perPool of them.
func (l *Leader) Contenders(ctx context.Context, limits allocate.Limits, perPool int) (usage allocate.Usage, lanes []allocate.Lane, err error) {
	err = l.read(ctx, func(t *tx) error {
		// Hops from pool to pool in the index, without visiting their lanes.
		var pool allocate.Pool
		var pools []allocate.Pool
		err := t.each(`WITH RECURSIVE pools AS (
				(SELECT component, shape FROM lanes WHERE room > 0 ORDER BY 1, 2 LIMIT 1)
				UNION ALL
				SELECT next.* FROM pools p, LATERAL (SELECT component, shape FROM lanes
					WHERE room > 0 AND (component, shape) > (p.component, p.shape) ORDER BY 1, 2 LIMIT 1) next)
			SELECT * FROM pools`, nil, []any{&pool.Component, &pool.Shape}, func() { pools = append(pools, pool) })
		if err != nil || len(pools) == 0 {
			return err
		}
		if usage, err = loadUsage(t); err != nil {
			return err
		}
		var components []string
		var shapes []int64
		for _, pool := range pools {
			if _, configured := limits.Components[pool.Component]; configured && limits.HasRoom(&usage, pool) {
				components, shapes = append(components, pool.Component), append(shapes, pool.Shape)
			}
		}
		var lane allocate.Lane
		return t.each(`SELECT l.*, CASE WHEN EXISTS (SELECT FROM lanes WHERE batch = l.batch AND shape <> l.shape) THEN
				ARRAY(SELECT seq FROM jobs WHERE queued AND batch = l.batch AND shape = l.shape ORDER BY seq LIMIT least(l.room, $3)) END
			FROM unnest($1::text[], $2::bigint[]) p (component, shape), LATERAL (
				SELECT component, shape, batch, priority, live, turn, room FROM lanes
				WHERE room > 0 AND component = p.component AND shape = p.shape ORDER BY priority DESC, live, turn, batch LIMIT $3) l`,
			[]any{components, shapes, perPool}, []any{&lane.Component, &lane.Shape, &lane.Batch, &lane.Priority, &lane.Live, &lane.LastServed, &lane.Room, &lane.Next},
			func() { lanes = append(lanes, lane) })
	})
	return usage, lanes, err
}

func loadUsage(t *tx) (usage allocate.Usage, err error) {
	var pool allocate.Pool
	var load allocate.Load
	err = t.each(`SELECT component, shape, count(*), count(*) FILTER (WHERE stage <> 'Started'),
			count(*) FILTER (WHERE stage IN ('Refused', 'Unplaced')),
			count(*) FILTER (WHERE stage IN ('Refused', 'Unplaced') AND reason <> 'Starting'),
			count(*) FILTER (WHERE stage = 'Refused')
		FROM attempts WHERE ended IS NULL GROUP BY 1, 2`, nil,
		[]any{&pool.Component, &pool.Shape, &load.Live, &load.Unstarted, &load.Unplaced, &load.Stuck, &load.Refused},
		func() { usage.Add(pool, load) })
	return usage, err
}
