package loop

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/batchyard/batchyard/store"
)

// LockedWait is how soon a loop comes back to a batch that another transaction held.
const LockedWait = 20 * time.Millisecond

// A Row names what a task works on: a batch, or one part of a batch.
type Row struct {
	Batch int64  // its key
	Part  string // such as an attempt's name; empty for the whole batch
}

// A Task is work that is done on many items in one transaction, and in which one item must not fail the others.
type Task[Item any] struct {
	// Action completes "could not ...", in the log and in the message of a batch that is set aside.
	Action string
	RowOf  func(Item) Row
	// Do works on the items, and returns the batches that it left out because they were locked.
	// If it fails or panics, it must be safe to repeat on any of them.
	Do func(ctx context.Context, items []Item) (locked []int64, err error)
}

// Leftovers are the items of a group that were not done.
type Leftovers[Item any] struct {
	Locked []Item // come back after LockedWait
	Failed []Item // come back after RetryWait; Run itself keeps to a longer rest
}

// Count counts the items.
func (l Leftovers[Item]) Count() int { return len(l.Locked) + len(l.Failed) }

// Run does the task on a group. If that fails or panics, it tries each item alone. An item that fails alone is
// logged, rests, and stays out of groups until it has succeeded. One that goes on failing is set aside.
//
// An error means that no item could have succeeded, as when Postgres is away. Those that were not done are then in Failed.
func (t Task[Item]) Run(ctx context.Context, s *Supervisor, items []Item) (Leftovers[Item], error) {
	var left Leftovers[Item]
	var group, alone []Item
	for _, item := range items {
		failing, resting := s.failures.status(t.keyOf(item), s.Clock.Now())
		switch {
		case resting:
			left.Failed = append(left.Failed, item)
		case failing || len(items) == 1:
			alone = append(alone, item)
		default:
			group = append(group, item)
		}
	}

	if len(group) > 0 {
		locked, err := t.try(ctx, group)
		switch {
		case FailsEveryItem(ctx, err):
			left.Failed = items
			return left, err
		case err != nil:
			alone = append(group, alone...)
		default:
			left.Locked = locked
		}
	}

	for i, item := range alone {
		began := s.Clock.Now()
		locked, err := t.try(ctx, []Item{item})
		switch {
		case FailsEveryItem(ctx, err):
			left.Failed = append(left.Failed, alone[i:]...)
			return left, err
		case err != nil:
			s.noteFailure(ctx, t.keyOf(item), err, s.Clock.Since(began))
			left.Failed = append(left.Failed, item)
		case len(locked) > 0:
			left.Locked = append(left.Locked, item)
		default:
			s.noteSuccess(ctx, t.keyOf(item))
		}
	}
	return left, nil
}

// try calls Do, and returns the items whose batches were locked.
func (t Task[Item]) try(ctx context.Context, items []Item) (locked []Item, err error) {
	defer RecoverAsError(&err)
	lockedBatches, err := t.Do(ctx, items)
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		if slices.Contains(lockedBatches, t.RowOf(item).Batch) {
			locked = append(locked, item)
		}
	}
	return locked, nil
}

func (t Task[Item]) keyOf(item Item) failureKey {
	return failureKey{action: t.Action, Row: t.RowOf(item)}
}

// Resting reports whether the item has failed too lately to be tried again.
func (t Task[Item]) Resting(s *Supervisor, item Item) bool {
	_, resting := s.failures.status(t.keyOf(item), s.Clock.Now())
	return resting
}

// RestingBatches gives the batches that have an item which is Resting.
func (t Task[Item]) RestingBatches(s *Supervisor) []int64 {
	return s.failures.restingBatches(t.Action, s.Clock.Now())
}

// IsSetAside reports whether the item has failed so often that it is set aside.
func (t Task[Item]) IsSetAside(s *Supervisor, item Item) bool {
	return s.failures.isSetAside(t.keyOf(item))
}

// GiveUp forgets an item's failures, for a caller that will not try it again.
func (t Task[Item]) GiveUp(s *Supervisor, item Item) {
	s.failures.forget(t.keyOf(item))
}

// FailsEveryItem reports whether an error has nothing to do with the items at hand.
func FailsEveryItem(ctx context.Context, err error) bool {
	outage := store.Unavailable(err) && !store.TimedOut(err)
	return err != nil && (ctx.Err() != nil || outage || errors.Is(err, store.ErrDeposed))
}
