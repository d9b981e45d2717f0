package loop

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"
)

const (
	// failuresToSetAside is how often a row fails in a row before it is set aside. One panic is enough.
	failuresToSetAside = 3
	// setAsideRest is the time between the tries of a row that is set aside.
	setAsideRest = 10 * time.Second
	// A row whose try was slow, as one that times out is, rests for this many times as long
	// as the try took. Its loop then spends most of its time on the others.
	restPerTry         = 2
	setAsideRestPerTry = 10
	// forgetFailureAfter is how long past its rest a failure is kept if nothing tries the row again.
	// Its work is then gone, as when its batch was deleted.
	forgetFailureAfter = 30 * time.Second
	// recordEvery is how often the store's list is brought up to date. Looking costs no query.
	recordEvery = 250 * time.Millisecond
)

// SetAsideStore is the part of the store that shows callers which batches are set aside.
type SetAsideStore interface {
	RecordSetAside(ctx context.Context, actions map[int64]string) error
	BatchName(ctx context.Context, key int64) (string, error)
}

type failureKey struct {
	action string
	Row
}

type failure struct {
	count     int // in a row
	setAside  bool
	restUntil time.Time
}

// failures holds the rows whose last try failed. It is kept only in memory, so a new leader tries them all afresh.
type failures struct {
	mu    sync.Mutex
	byKey map[failureKey]failure
}

func (f *failures) status(key failureKey, now time.Time) (failing, resting bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	last, failing := f.byKey[key]
	return failing, now.Before(last.restUntil)
}

func (f *failures) isSetAside(key failureKey) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.byKey[key].setAside
}

func (f *failures) restingBatches(action string, now time.Time) []int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	var batches []int64
	for key, last := range f.byKey {
		if key.action == action && now.Before(last.restUntil) {
			batches = append(batches, key.Batch)
		}
	}
	return batches
}

// add counts a failure, and returns the row's record before and after it.
func (f *failures) add(key failureKey, panicked bool, took time.Duration, now time.Time) (before, after failure) {
	f.mu.Lock()
	defer f.mu.Unlock()
	before = f.byKey[key]
	after = failure{count: before.count + 1, restUntil: now.Add(max(RetryWait, restPerTry*took))}
	if before.setAside || panicked || after.count >= failuresToSetAside {
		after.setAside = true
		after.restUntil = now.Add(max(setAsideRest, setAsideRestPerTry*took))
	}
	if f.byKey == nil {
		f.byKey = map[failureKey]failure{}
	}
	f.byKey[key] = after
	return before, after
}

func (f *failures) forget(key failureKey) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.byKey, key)
}

func (f *failures) forgetOld(now time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	maps.DeleteFunc(f.byKey, func(_ failureKey, last failure) bool {
		return now.Sub(last.restUntil) > forgetFailureAfter
	})
}

// setAsideBatches gives one action for each batch that has a row set aside, the same one each time.
func (f *failures) setAsideBatches() map[int64]string {
	f.mu.Lock()
	defer f.mu.Unlock()
	actions := map[int64]string{}
	for key, last := range f.byKey {
		if last.setAside {
			actions[key.Batch] = max(actions[key.Batch], key.action)
		}
	}
	return actions
}

// noteFailure counts a row's failure. It logs the first, and the one that sets the row aside.
func (s *Supervisor) noteFailure(ctx context.Context, key failureKey, err error, took time.Duration) {
	_, panicked := errors.AsType[*panicError](err)
	before, after := s.failures.add(key, panicked, took, s.Clock.Now())
	justSetAside := after.setAside && !before.setAside
	if after.count > 1 && !justSetAside {
		return
	}

	attributes := s.describe(ctx, key.Row)
	if justSetAside {
		s.Logger.Error("set aside: could not "+key.action, append(attributes, "error", err)...)
	} else {
		s.Report(ctx, key.action, err, attributes...)
	}
}

// noteSuccess forgets a row's failures, and logs that if it was set aside.
func (s *Supervisor) noteSuccess(ctx context.Context, key failureKey) {
	if s.failures.isSetAside(key) {
		s.Logger.Info("no longer set aside: could "+key.action, s.describe(ctx, key.Row)...)
	}
	s.failures.forget(key)
}

// describe names a row in the log.
func (s *Supervisor) describe(ctx context.Context, row Row) []any {
	name, _ := s.Store.BatchName(ctx, row.Batch) // the line is worth logging without it
	attributes := []any{"batch", name}
	if row.Part != "" {
		attributes = append(attributes, "part", row.Part)
	}
	return attributes
}

// ShowSetAside keeps the store's list of the batches that are set aside up to date, until ctx ends.
func (s *Supervisor) ShowSetAside(ctx context.Context) {
	var recorded map[int64]string // nil until the last leader's list has been replaced
	step := func(ctx context.Context) (time.Duration, error) {
		s.failures.forgetOld(s.Clock.Now())
		current := s.failures.setAsideBatches()
		if recorded != nil && maps.Equal(current, recorded) {
			return recordEvery, nil
		}
		recorded = nil // a write that fails may have been committed all the same
		if err := s.Store.RecordSetAside(ctx, current); err != nil {
			return 0, err
		}
		recorded = current
		return recordEvery, nil
	}
	s.Repeat(ctx, Loop{Name: "record which batches are set aside", Step: step})
}
