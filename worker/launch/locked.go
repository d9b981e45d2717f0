package launch

import (
	"context"
	"slices"
	"time"

	"github.com/batchyard/batchyard/internal/allocate"
)

// A claim skips a batch that another transaction holds. What happens next depends on how long that lasts:
//
//  1. Most locks last a few milliseconds, so at first the launcher just tries again.
//  2. After briefLock the others go on, but the batch keeps the slots that it would have got.
//  3. After lockPatience the others get those too.
const (
	briefLock = 250 * time.Millisecond

	// lockPatience is long because on a busy machine an ordinary transaction can take a second. A slot that is given
	// away meanwhile upsets the priorities and the shares for as long as its job runs, which is worse than an idle one.
	lockPatience = 3 * time.Second
)

// lockedBatches holds the batches that were locked when the launcher last looked, by key.
type lockedBatches map[int64]lockedSpell

// A lockedSpell is a time in which every look found a batch locked.
type lockedSpell struct{ first, last time.Time }

// atLeast gives the batches that have been locked for that long.
func (l lockedBatches) atLeast(length time.Duration) []int64 {
	var keys []int64
	for key, spell := range l {
		if spell.last.Sub(spell.first) >= length {
			keys = append(keys, key)
		}
	}
	return keys
}

// update notes which of the batches that were looked at were locked.
func (l lockedBatches) update(lookedAt, locked []int64, now time.Time) {
	for _, key := range lookedAt {
		if !slices.Contains(locked, key) {
			delete(l, key)
			continue
		}
		spell, known := l[key]
		if !known {
			spell.first = now
		}
		spell.last = now
		l[key] = spell
	}
}

// markLanes sets Locked on the lanes of the batches whose locks are not brief, and reports whether there are any.
func (l lockedBatches) markLanes(lanes []allocate.Lane) (marked bool) {
	keys := l.atLeast(briefLock)
	for i := range lanes {
		if slices.Contains(keys, lanes[i].Batch) {
			lanes[i].Locked = true
			marked = true
		}
	}
	return marked
}

// followLocks notes what a claim found, and looks again at the locked batches that it did not try.
//
// When a lock turns out not to be brief, it also looks at the rest of the lanes. One transaction can
// hold hundreds of batches, and if they were found one by one, each would keep the slots in its turn.
func (l *Launcher) followLocks(ctx context.Context, lanes []allocate.Lane, tried, locked []int64) error {
	overdueBefore := l.locked.atLeast(lockPatience)
	l.locked.update(tried, locked, l.Clock.Now())

	untried := l.locked.atLeast(0)
	notBrief := l.locked.atLeast(briefLock)
	if slices.ContainsFunc(locked, func(key int64) bool { return slices.Contains(notBrief, key) }) {
		for _, lane := range lanes {
			untried = append(untried, lane.Batch)
		}
	}
	untried = slices.DeleteFunc(untried, func(key int64) bool { return slices.Contains(tried, key) })
	if len(untried) > 0 {
		stillLocked, err := l.Store.LockedBatches(ctx, untried)
		if err != nil {
			return err
		}
		l.locked.update(untried, stillLocked, l.Clock.Now())
	}

	for key := range l.locked {
		l.Loops.WantBatch(key)
	}
	for _, key := range l.locked.atLeast(lockPatience) {
		if !slices.Contains(overdueBefore, key) {
			name, _ := l.Loops.Store.BatchName(ctx, key) // the line is worth logging without it
			l.Loops.Logger.Warn("a batch stays locked in Postgres, so others get its slots", "batch", name, "for", lockPatience)
		}
	}
	return nil
}
