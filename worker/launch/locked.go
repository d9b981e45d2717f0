package launch

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/batchyard/batchyard/internal/allocate"
)

// A claim skips a batch that another transaction holds. What happens next depends on how long that lasts:
//
//  1. Most locks last a few milliseconds, so at first the launcher just tries again.
//  2. After briefLock it tries only every retryEvery. In between the others go on, but the batch's own slots stay idle.
//  3. After lockPatience the others get those too.
const (
	briefLock  = 250 * time.Millisecond
	retryEvery = 250 * time.Millisecond

	// lockPatience is long because on a busy machine an ordinary transaction can take a second. A slot that is given
	// away meanwhile upsets the priorities and the shares for as long as its job runs, which is worse than an idle one.
	lockPatience = 3 * time.Second

	// forgetAfter keeps two brief locks that are far apart from counting as one long one.
	forgetAfter = retryEvery + 2*pollEvery
)

// lockedBatches holds the batches that have lately been found locked, and have had no claim succeed since, by key.
type lockedBatches map[int64]lockedSpell

// A lockedSpell is when a batch was first and last found locked.
type lockedSpell struct{ first, last time.Time }

func (s lockedSpell) length() time.Duration { return s.last.Sub(s.first) }

// resting gives the batches that have been locked for at least that long, and are not yet due for another try.
func (l lockedBatches) resting(length time.Duration, now time.Time) []int64 {
	var keys []int64
	for key, spell := range l {
		if spell.length() >= length && now.Sub(spell.last) < retryEvery {
			keys = append(keys, key)
		}
	}
	return keys
}

// note records that the batches are locked. It gives those for which that has just passed lockPatience.
func (l lockedBatches) note(keys []int64, now time.Time) (overdue []int64) {
	maps.DeleteFunc(l, func(_ int64, spell lockedSpell) bool { return now.Sub(spell.last) > forgetAfter })
	for _, key := range keys {
		before, known := l[key]
		if !known {
			before = lockedSpell{first: now, last: now}
		}
		l[key] = lockedSpell{first: before.first, last: now}
		if before.length() < lockPatience && l[key].length() >= lockPatience {
			overdue = append(overdue, key)
		}
	}
	return overdue
}

// followLocks notes which batches a claim found locked.
//
// When a lock is not brief, it also looks at the batches of the other lanes. One transaction can hold
// hundreds of batches, and if claims found them one by one, each would leave the slots idle in its turn.
func (l *Launcher) followLocks(ctx context.Context, lanes []allocate.Lane, grants, lockedGrants []allocate.Grant) (err error) {
	var locked []int64
	for _, grant := range lockedGrants {
		l.Loops.WantBatch(grant.Batch)
		locked = append(locked, grant.Batch)
	}
	for _, grant := range grants {
		if !slices.Contains(locked, grant.Batch) {
			delete(l.locked, grant.Batch)
		}
	}
	overdue := l.locked.note(locked, l.Clock.Now())

	isNotBrief := func(key int64) bool { return l.locked[key].length() >= briefLock }
	if slices.ContainsFunc(locked, isNotBrief) {
		candidates := slices.Collect(maps.Keys(l.locked))
		for _, lane := range lanes {
			candidates = append(candidates, lane.Batch)
		}
		locked, err = l.Store.LockedBatches(ctx, candidates)
		overdue = append(overdue, l.locked.note(locked, l.Clock.Now())...)
	}

	for _, key := range overdue {
		name, _ := l.Loops.Store.BatchName(ctx, key) // the line is worth logging without it
		l.Loops.Logger.Warn("a batch stays locked in Postgres, so others get its slots", "batch", name, "for", lockPatience)
	}
	return err
}
