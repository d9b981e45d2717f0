package store

import (
	"context"
	"slices"

	"github.com/batchyard/batchyard/internal/allocate"
)

// The room that is kept for large jobs is stored, so that it outlasts a change
// of leader, and so that every replica can tell a small job why it waits.

// SaveReservations replaces all the reservations.
func (l *Leader) SaveReservations(ctx context.Context, reservations []allocate.Reservation) error {
	return l.write(ctx, func(t *tx) error {
		t.queue(`UPDATE reservations SET kept = $1 WHERE one`, marshal(reservations))
		return nil
	})
}

// loadReservations adds them to the usage, if there is any budget to keep room in.
func loadReservations(t *tx, limits allocate.Limits, usage *allocate.Usage) error {
	if !limits.HasBudgets() {
		return nil
	}
	var reservations []allocate.Reservation
	err := t.scanRow(`SELECT kept FROM reservations WHERE one`, nil, jsonTarget{&reservations})
	usage.Reserve(reservations)
	return err
}

// addLanesForReservations adds the lanes for which room is kept, and those that may use it all the same, wherever they are in the queue.
func addLanesForReservations(
	t *tx, read QueueRead, usage *allocate.Usage, components []string, lanes []allocate.Lane,
) ([]allocate.Lane, error) {
	if !read.Limits.HasBudgets() || len(components) == 0 {
		return lanes, nil
	}
	reserved, err := loadReservedLanes(t, read, usage.Reservations(), components)
	if err != nil {
		return nil, err
	}
	children, err := loadLanesOfLiveParents(t, read, usage, components)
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
	if len(reservations) == 0 {
		return nil, nil
	}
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
