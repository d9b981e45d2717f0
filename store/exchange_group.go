package store

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// Most of the cost of an exchange is its transaction, and a batch can have only one at a time. So each
// component has a line, and the exchanges that gather in it during one transaction share the next.
const (
	// maxExchangeGroup bounds a transaction, and the payloads that it has in memory.
	maxExchangeGroup = 64

	// exchangeLinger bounds the wait for a fuller group. The batches are unlocked
	// meanwhile, which is also when requests and the worker get their turn at them.
	exchangeLinger = 8 * time.Millisecond

	// lockedExchangeWait is how soon an exchange is tried again whose batch another transaction held.
	// It does not wait for the lock, since the other batches of its group would wait with it.
	lockedExchangeWait = 3 * time.Millisecond

	// exchangeTimeout is short because all of a component's runners wait behind the group in flight.
	exchangeTimeout = 10 * time.Second
)

// exchangeLines holds the exchanges that wait for a transaction.
type exchangeLines struct {
	store       *Store
	ctx         context.Context     // ends when the store is closed
	connections *semaphore.Weighted // leaves most of the pool to other requests

	mu          sync.Mutex
	byComponent map[string]chan *exchange
}

func newExchangeLines(ctx context.Context, s *Store, poolSize int) *exchangeLines {
	return &exchangeLines{
		store:       s,
		ctx:         ctx,
		connections: semaphore.NewWeighted(int64(max(1, poolSize*3/10))),
		byComponent: map[string]chan *exchange{},
	}
}

// add puts an exchange in its component's line. Its result comes on x.done, unless its caller leaves first.
func (l *exchangeLines) add(component string, x *exchange) {
	select {
	case l.lineOf(component) <- x:
	case <-x.ctx.Done():
	case <-l.ctx.Done():
		x.done <- errClosed
	}
}

func (l *exchangeLines) lineOf(component string) chan *exchange {
	l.mu.Lock()
	defer l.mu.Unlock()
	line := l.byComponent[component]
	if line == nil {
		line = make(chan *exchange)
		l.byComponent[component] = line
		go l.serve(component, line)
	}
	return line
}

// serve commits one group after another, until the store is closed.
func (l *exchangeLines) serve(component string, line chan *exchange) {
	expected := 0
	for {
		var group []*exchange
		select {
		case <-l.ctx.Done():
			return
		case first := <-line:
			group = append(group, first)
		}
		group = gatherExchanges(line, group, expected)
		locked := l.commit(group)

		// Those who came during the transaction are likely to be joined by those whom it has just answered.
		expected = nextExpected(expected, len(group))
		if len(locked) > 0 {
			time.AfterFunc(lockedExchangeWait, func() {
				for _, x := range locked {
					l.add(component, x)
				}
			})
		}
	}
}

// nextExpected is how large a group is worth waiting for. It aims a little above the last,
// since a group that never waited for more would never learn that more runners are at work.
func nextExpected(expected, last int) int {
	if last == 1 {
		return expected / 2
	}
	return min(last+1, maxExchangeGroup)
}

// gatherExchanges waits a moment for the group to reach the expected size, and adds any others that are ready.
func gatherExchanges(line chan *exchange, group []*exchange, expected int) []*exchange {
	timeout := time.After(exchangeLinger)
	for len(group) < maxExchangeGroup {
		select {
		case next := <-line:
			group = append(group, next)
			continue
		default:
		}
		if len(group) >= expected {
			break
		}
		select {
		case next := <-line:
			group = append(group, next)
		case <-timeout:
			return group
		}
	}
	return group
}

// commit makes the exchanges and answers them, apart from those whose batches were locked, which it returns.
// One bad exchange must not fail the others, so after a failure each is tried alone. Repeating one does no harm.
func (l *exchangeLines) commit(group []*exchange) (locked []*exchange) {
	group = slices.DeleteFunc(group, func(x *exchange) bool { return x.ctx.Err() != nil })
	if len(group) == 0 {
		return nil
	}

	lockedBatches, err := l.transact(group)
	if err != nil && len(group) > 1 && !Unavailable(err) {
		for _, x := range group {
			locked = append(locked, l.commit([]*exchange{x})...)
		}
		return locked
	}

	for _, x := range group {
		if err == nil && slices.Contains(lockedBatches, x.runner.Batch) {
			locked = append(locked, x)
			continue
		}
		if err == nil && x.ended != nil {
			l.store.metrics.Ended(x.ended)
		}
		x.done <- err
	}
	return locked
}

// transact runs the edit of one group. No request's goroutine is there to catch a panic, so it does that itself.
func (l *exchangeLines) transact(group []*exchange) (locked []int64, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		}
	}()

	ctx, cancel := context.WithTimeout(l.ctx, exchangeTimeout)
	defer cancel()
	if err := l.connections.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer l.connections.Release(1)

	err = l.store.write(ctx, l.store.editing("", func(e *edit) (err error) {
		locked, err = e.exchangeAll(group)
		return err
	}))
	return locked, err
}
