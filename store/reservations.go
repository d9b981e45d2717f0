package store

import (
	"context"
	"slices"

	"github.com/batchyard/batchyard/internal/allocate"
	"github.com/batchyard/batchyard/internal/batch"
)

// The room that is kept for large jobs is stored, so that it outlasts a change
// of leader, and so that every replica can tell a small job why it waits.

// lanesPerParent is how many lanes of one job's children are read. More follow as those run out.
const lanesPerParent = 8

// SaveReservations replaces all the reservations.
func (l *Leader) SaveReservations(ctx context.Context, reservations []allocate.Reservation) error {
	return l.write(ctx, func(t *tx) error {
		t.queue(`UPDATE reservations SET kept = $1 WHERE one`, marshal(reservations))
		return nil
	})
}

// loadReservations gives none if there is no budget to keep room in.
func loadReservations(t *tx, limits allocate.Limits) (reservations []allocate.Reservation, err error) {
	if !limits.HasBudgets() {
		return nil, nil
	}
	err = t.scanRow(`SELECT kept FROM reservations WHERE one`, nil, jsonTarget{&reservations})
	return reservations, err
}

// addLanesForReservations adds the lanes for which room is kept, and those that may use it all the same, wherever they are in the queue.
func addLanesForReservations(
	t *tx, read QueueRead, reservations []allocate.Reservation, components []string, lanes []allocate.Lane,
) ([]allocate.Lane, error) {
	if len(reservations) == 0 {
		return lanes, nil
	}
	reserved, err := loadReservedLanes(t, read, reservations, components)
	if err != nil {
		return nil, err
	}
	children, err := loadLanesOfLiveParents(t, read, components)
	if err != nil {
		return nil, err
	}

	indexOf := map[laneKey]int{}
	for i := range lanes {
		indexOf[keyOfLane(&lanes[i])] = i
	}
	for _, lane := range slices.Concat(reserved, children) {
		if i, known := indexOf[keyOfLane(&lane)]; known {
			lanes[i].OfLiveParent = lane.OfLiveParent
			continue
		}
		indexOf[keyOfLane(&lane)] = len(lanes)
		lanes = append(lanes, lane)
	}
	return lanes, nil
}

func loadReservedLanes(t *tx, read QueueRead, reservations []allocate.Reservation, components []string) ([]allocate.Lane, error) {
	var batches, shapes []int64
	for _, reservation := range reservations {
		batches = append(batches, reservation.Batch)
		shapes = append(shapes, reservation.Shape)
	}
	return loadLanes(t, read, `
		SELECT l.* FROM unnest($3::bigint[], $4::bigint[]) k (batch, shape),
			LATERAL (SELECT * FROM lanes WHERE batch = k.batch AND shape = k.shape AND `+notPassedOver+` OFFSET 0) l
		WHERE room > 0 AND component = ANY ($5)`,
		batches, shapes, components)
}

// loadLanesOfLiveParents reads lanes of the batches that running jobs have submitted.
func loadLanesOfLiveParents(t *tx, read QueueRead, components []string) ([]allocate.Lane, error) {
	// A job's name cannot be worked out in SQL, so the running jobs are read first.
	const sql = `
		SELECT (SELECT name FROM batches WHERE key = a.batch), seq
		FROM attempts a
		WHERE ended IS NULL AND seq >= 0 AND stage = 'Started'
			AND EXISTS (SELECT FROM batches WHERE parent <> '' AND ended IS NULL)`
	var running []string
	var batchName string
	var seq int32
	err := t.each(sql, nil, []any{&batchName, &seq}, func() {
		running = append(running, batch.JobName(batchName, seq))
	})
	if err != nil || len(running) == 0 {
		return nil, err
	}

	lanes, err := loadLanes(t, read, `
		SELECT l.* FROM unnest($3::text[]) p (name), LATERAL (
			SELECT l.* FROM batches b,
				LATERAL (SELECT * FROM lanes WHERE batch = b.key AND `+notPassedOver+` OFFSET 0) l
			WHERE b.parent = p.name AND b.parent <> '' AND b.ended IS NULL AND l.room > 0 AND l.component = ANY ($4)
			LIMIT $5) l`,
		running, components, lanesPerParent)
	for i := range lanes {
		lanes[i].OfLiveParent = true
	}
	return lanes, err
}
