package loop

import (
	"context"
	"time"

	"github.com/batchyard/batchyard/store"
)

// Turns is work that the store holds for many batches, of which one may have any amount.
//
// In each step every component that has some gets one transaction, which its next few batches share. So
// a batch waits for one bounded transaction of each other component, however much work that one has.
type Turns struct {
	// Action is as in Task.
	Action string
	// Find is the store's NextTurns, for one backlog.
	Find func(ctx context.Context, from store.Cursors) ([]store.Turn, error)
	// Do does a bounded piece of each batch's work, as in Task.
	Do func(ctx context.Context, batches []int64) (locked []int64, err error)
}

// Step makes the step of a loop that gives the turns.
func (t Turns) Step(s *Supervisor) Step {
	task := Task[int64]{Action: t.Action, RowOf: func(key int64) Row { return Row{Batch: key} }, Do: t.Do}
	var cursors store.Cursors
	return func(ctx context.Context) (time.Duration, error) {
		turns, err := t.Find(ctx, cursors)
		if err != nil {
			return 0, err
		}
		before := cursors
		cursors = store.Cursors{}
		wait := IdleWait
		for _, turn := range turns {
			cursors[turn.Component] = turn.Next
			wanted, free := s.giveWay(turn.Batches)
			left, err := task.Run(ctx, s, free)
			if err != nil {
				return 0, err
			}
			left.Locked = append(left.Locked, wanted...)
			hasOtherBatches := turn.Next != 0 || before[turn.Component] != 0
			wait = min(wait, waitAfter(turn, left, hasOtherBatches))
		}
		return wait, nil
	}
}

// waitAfter says how soon a component needs its next turn.
func waitAfter(turn store.Turn, left Leftovers[int64], hasOtherBatches bool) time.Duration {
	switch {
	case left.Count() < len(turn.Batches):
		return 0
	case len(left.Locked) > 0 || hasOtherBatches:
		return LockedWait
	default:
		return RetryWait
	}
}

// A rotation holds items under keys. It gives out the first item of each key in turn.
type rotation[Key comparable, Item any] struct {
	keys  []Key // those that have items, the next first
	items map[Key][]Item
	count int
}

func (r *rotation[Key, Item]) push(key Key, item Item) {
	if r.items == nil {
		r.items = map[Key][]Item{}
	}
	if len(r.items[key]) == 0 {
		r.keys = append(r.keys, key)
	}
	r.items[key] = append(r.items[key], item)
	r.count++
}

// pop must not be called on an empty rotation.
func (r *rotation[Key, Item]) pop() Item {
	key := r.keys[0]
	items := r.items[key]
	r.keys = r.keys[1:]
	r.count--
	if len(items) == 1 {
		delete(r.items, key)
	} else {
		r.items[key] = items[1:]
		r.keys = append(r.keys, key)
	}
	return items[0]
}

// InTurn orders items that are held in memory so that components take turns, and batches within each.
func InTurn[Item any](items []Item, attemptOf func(Item) store.AttemptRef) []Item {
	byBatch := interleave(items, func(item Item) int64 { return attemptOf(item).Job.Batch })
	return interleave(byBatch, func(item Item) string { return attemptOf(item).Component })
}

func interleave[Key comparable, Item any](items []Item, keyOf func(Item) Key) []Item {
	var r rotation[Key, Item]
	for _, item := range items {
		r.push(keyOf(item), item)
	}
	ordered := make([]Item, len(items))
	for i := range ordered {
		ordered[i] = r.pop()
	}
	return ordered
}
