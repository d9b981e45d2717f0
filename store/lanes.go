package store

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/batchyard/batchyard/internal/allocate"
	"github.com/batchyard/batchyard/internal/batch"
)

// The table lanes is the queue. It has a row for each batch and shape that may have queued jobs, with
// a copy of what the allocator needs to know of the batch. So choosing what to start reads a few lanes,
// and suspending a batch or changing its priority rewrites its lanes and none of its jobs.
//
// A lane may outlive its last queued job. The claim that finds it empty closes it.

// A laneKey identifies one batch's queued jobs of one shape.
type laneKey struct{ batch, shape int64 }

// room is how many attempts the batch may start in one claim.
func room(b *batch.Batch) int32 { return allocate.Room(b, chunk) }

// laneWrites gathers one transaction's changes to lanes, to keep them in step with their batches.
type laneWrites struct {
	opened  map[laneKey]*batch.Batch // lanes that a job has joined, which may exist already
	changed []*batch.Batch           // batches whose lanes need new values
	closed  []int64                  // batches that lose all their lanes
	// wakeLauncher means that a job may be able to start which could not before.
	wakeLauncher bool
}

// open makes sure that the batch has a lane for the shape.
func (w *laneWrites) open(b *batch.Batch, shape int64) {
	if w.opened == nil {
		w.opened = map[laneKey]*batch.Batch{}
	}
	w.opened[laneKey{batch: b.Key, shape: shape}] = b
}

// follow notes what a change to a batch means for the lanes that it has.
func (w *laneWrites) follow(was, now *batch.Batch) {
	if now.Live < was.Live {
		w.wakeLauncher = true
	}
	if !mayHaveLanes(was) {
		return
	}
	if !mayHaveLanes(now) {
		w.closed = append(w.closed, now.Key)
		return
	}

	// Room that only shrinks is not worth a write, since the claim checks it again under the batch's lock.
	roomWas := room(was)
	roomNow := room(now)
	gainedRoom := roomNow > roomWas
	lostAllRoom := roomNow == 0 && roomWas > 0
	reordered := now.Live != was.Live || now.Priority != was.Priority
	if gainedRoom || lostAllRoom || reordered {
		w.changed = append(w.changed, now)
	}
	if gainedRoom {
		w.wakeLauncher = true
	}
}

func mayHaveLanes(b *batch.Batch) bool { return b.Backlog() > 0 && !b.Removed }

// write queues at most three statements, however many lanes there are.
func (w *laneWrites) write(t *tx) {
	if len(w.closed) > 0 {
		t.queue(`DELETE FROM lanes WHERE batch = ANY ($1)`, w.closed)
	}
	if len(w.changed) > 0 {
		w.writeChanged(t)
	}
	if len(w.opened) > 0 {
		w.writeOpened(t)
	}
	if w.wakeLauncher {
		t.wake |= TopicQueue
	}
}

// writeChanged updates every lane of the changed batches. The column turn is when the batch last gained
// or freed a slot. Among batches that are otherwise equal, the one with the earliest is served first.
func (w *laneWrites) writeChanged(t *tx) {
	t.queue(`
		UPDATE lanes l
		SET room = u.room, priority = u.priority, live = u.live,
			turn = CASE WHEN l.live = u.live THEN l.turn ELSE $5 END
		FROM unnest($1::bigint[], $2::integer[], $3::integer[], $4::integer[]) u (batch, room, priority, live)
		WHERE l.batch = u.batch`,
		append(laneArrays(w.changed), t.now)...)
}

func (w *laneWrites) writeOpened(t *tx) {
	var batches []*batch.Batch
	var shapes []int64
	var components, owners []string
	for lane, b := range w.opened {
		batches = append(batches, b)
		shapes = append(shapes, lane.shape)
		components = append(components, b.Component)
		owners = append(owners, b.Owner)
		if room(b) > 0 {
			w.wakeLauncher = true
		}
	}
	t.queue(`
		INSERT INTO lanes (batch, room, priority, live, shape, component, owner, turn)
		SELECT *, $8
		FROM unnest($1::bigint[], $2::integer[], $3::integer[], $4::integer[], $5::bigint[], $6::text[], $7::text[])
		ON CONFLICT DO NOTHING`,
		append(laneArrays(batches), shapes, components, owners, t.now)...)
}

// laneArrays gives the batches' values for the columns batch, room, priority and live.
func laneArrays(batches []*batch.Batch) []any {
	keys := make([]int64, len(batches))
	rooms := make([]int32, len(batches))
	priorities := make([]int32, len(batches))
	live := make([]int32, len(batches))
	for i, b := range batches {
		keys[i] = b.Key
		rooms[i] = room(b)
		priorities[i] = b.Priority
		live[i] = b.Live
	}
	return []any{keys, rooms, priorities, live}
}

// laneLimitArrays gives the columns batch and shape of some lanes, and a number for each, as a statement's arguments.
func laneLimitArrays(limits map[laneKey]int32) []any {
	var batches, shapes []int64
	var numbers []int32
	for _, lane := range slices.SortedFunc(maps.Keys(limits), compareLanes) {
		batches = append(batches, lane.batch)
		shapes = append(shapes, lane.shape)
		numbers = append(numbers, limits[lane])
	}
	return []any{batches, shapes, numbers}
}

func compareLanes(a, b laneKey) int {
	return cmp.Or(cmp.Compare(a.batch, b.batch), cmp.Compare(a.shape, b.shape))
}

// closeLanes deletes lanes that a claim has found empty.
func closeLanes(t *tx, lanes iter.Seq[laneKey]) {
	var batches, shapes []int64
	for lane := range lanes {
		batches = append(batches, lane.batch)
		shapes = append(shapes, lane.shape)
	}
	if len(batches) == 0 {
		return
	}
	t.queue(`
		DELETE FROM lanes l
		USING unnest($1::bigint[], $2::bigint[]) k (batch, shape)
		WHERE (l.batch, l.shape) = (k.batch, k.shape)`,
		batches, shapes)
}
