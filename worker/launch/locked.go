package launch

import (
	"slices"
	"time"

	"github.com/batchyard/batchyard/internal/allocate"
)

const (
	// lockPatience is how long slots are kept for a batch that is locked. Most locks last a few milliseconds, but on a
	// busy machine an ordinary transaction can take a second. A slot that is given away meanwhile upsets the
	// priorities and the shares for as long as its job runs, which is worse than a slot that is briefly idle.
	lockPatience = 3 * time.Second

	// passOverFor is how long a batch that stays locked gets no slots, before it is tried once more.
	passOverFor = 250 * time.Millisecond
)

// lockedBatches holds the batches that every claim has found locked of late, by key.
type lockedBatches map[int64]lockedSpell

type lockedSpell struct{ first, last time.Time }

func (s lockedSpell) isTooLong() bool { return s.last.Sub(s.first) >= lockPatience }

// update notes which of the batches that had grants were locked. It gives those that have just been locked for too long.
func (l lockedBatches) update(grants, locked []allocate.Grant, now time.Time) (overdue []int64) {
	spells := map[int64]lockedSpell{}
	for _, grant := range locked {
		spell, known := l[grant.Batch]
		if !known {
			spell.first = now
		}
		wasTooLong := spell.isTooLong()
		spell.last = now
		if spell.isTooLong() && !wasTooLong && !slices.Contains(overdue, grant.Batch) {
			overdue = append(overdue, grant.Batch)
		}
		spells[grant.Batch] = spell
	}
	for _, grant := range grants {
		delete(l, grant.Batch)
	}
	for key, spell := range spells {
		l[key] = spell
	}
	return overdue
}

// toPassOver gives the batches that get no slots now. It forgets those that have long had no grant.
func (l lockedBatches) toPassOver(now time.Time) []int64 {
	var keys []int64
	for key, spell := range l {
		sinceLastTry := now.Sub(spell.last)
		switch {
		case sinceLastTry > passOverFor+2*pollEvery:
			delete(l, key)
		case sinceLastTry < passOverFor && spell.isTooLong():
			keys = append(keys, key)
		}
	}
	return keys
}
