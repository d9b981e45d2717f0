// Package loop repeats and paces the worker's steps.
//
// Every loop is level-triggered. A step reads what there is to do from the store
// or the cache, and a signal only says "look again". Each loop also looks when
// no signal comes, so a lost signal costs time and nothing else.
//
// This package is also where one batch's work is kept from delaying another's:
//
//	turns.go      components and batches take turns at work that is read from the store
//	queue.go      the same, for attempts that need a look
//	slots.go      the same, for calls to the cluster
//	task.go       a locked batch is skipped, and a group that fails is tried singly
//	give_way.go   a batch's backlog leaves gaps for its write-backs and claims
//	set_aside.go  a row that keeps failing rests, and its batch says so
package loop

import (
	"context"
	"time"

	"github.com/batchyard/batchyard/store"
)

const (
	// IdleWait is how long a loop with nothing to do waits for a signal before it looks anyway.
	IdleWait = 2 * time.Second
	// RetryWait spaces the tries of a step that failed.
	RetryWait = time.Second
)

// A Step does a bounded piece of work. It returns how long to wait for a signal
// before the next step, which is zero if there is more to do at once.
type Step func(context.Context) (wait time.Duration, err error)

// Drain makes a step that calls work again at once for as long as it reports more to do.
func Drain(work func(context.Context) (more bool, err error)) Step {
	return func(ctx context.Context) (time.Duration, error) {
		more, err := work(ctx)
		if more || err != nil {
			return 0, err
		}
		return IdleWait, nil
	}
}

// A Loop is a step and what wakes it.
type Loop struct {
	// Name completes the log message "could not ...".
	Name string
	Step Step

	// Topics wake the loop when any replica commits something in one of them. Optional.
	Topics store.Topic
	// Due wakes the loop from within this process. Optional.
	Due Signal
	// Activity makes the loop gather its work while the cluster is busy. Optional.
	Activity Activity
}

// Repeat runs the loop in the background until ctx ends.
func (s *Supervisor) Repeat(ctx context.Context, l Loop) {
	// Subscribe before the first step, so that no commit falls between the two.
	committed, unsubscribe := s.Subscribe(l.Topics)
	s.Go(func() {
		defer unsubscribe()
		s.run(ctx, l, committed)
	})
}

func (s *Supervisor) run(ctx context.Context, l Loop, committed <-chan struct{}) {
	pace := newPace(s.Clock, l.Activity)
	failedLastTime := false
	for ctx.Err() == nil {
		wait, err := l.step(ctx)
		if err != nil {
			// An outage of Postgres is logged once, and not every second.
			sameOutage := failedLastTime && store.Unavailable(err)
			if !sameOutage {
				s.Report(ctx, l.Name, err)
			}
			failedLastTime = true
			s.Clock.Sleep(ctx, RetryWait)
			continue
		}

		failedLastTime = false
		if wait <= 0 {
			continue
		}
		select {
		case <-ctx.Done():
		case <-committed:
		case <-l.Due:
		case <-s.Clock.After(wait):
		}
		pace.adjust()
		pace.wait(ctx)
	}
}

// step takes one step, in which a panic counts as a failure.
func (l Loop) step(ctx context.Context) (wait time.Duration, err error) {
	defer RecoverAsError(&err)
	return l.Step(ctx)
}

// A Signal tells a loop to look again. Several that are raised while it is busy count as one.
type Signal chan struct{}

// NewSignal makes a signal that is not raised.
func NewSignal() Signal {
	return make(Signal, 1)
}

// Raise never blocks.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
