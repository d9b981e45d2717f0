package launch

import (
	"time"

	"github.com/batchyard/batchyard/internal/allocate"
)

// lockPatience is how long slots are kept for a batch that is locked. Most locks last a few milliseconds,
// and giving the slots away at once would upset the order of priority. A batch that stays locked
// is passed over for as long again, and then tried once more.
const lockPatience = 250 * time.Millisecond

// lockedBatches holds the batches that every claim has found locked of late, by key.
type lockedBatches map[int64]lockedSpell

type lockedSpell struct{ first, last time.Time }

// update notes which of the batches that had grants were locked.
func (l lockedBatches) update(grants, locked []allocate.Grant, now time.Time) {
	spells := map[int64]lockedSpell{}
	for _, grant := range locked {
		spell, known := l[grant.Batch]
		if !known {
			spell.first = now
		}
		spell.last = now
		spells[grant.Batch] = spell
	}
	for _, grant := range grants {
		delete(l, grant.Batch)
	}
	for key, spell := range spells {
		l[key] = spell
	}
}

// toPassOver gives the batches that get no slots now. It forgets those that have long had no grant.
func (l lockedBatches) toPassOver(now time.Time) []int64 {
	var keys []int64
	for key, spell := range l {
		sinceLastTry := now.Sub(spell.last)
		switch {
		case sinceLastTry > lockPatience+2*pollEvery:
			delete(l, key)
		case sinceLastTry < lockPatience && spell.last.Sub(spell.first) >= lockPatience:
			keys = append(keys, key)
		}
	}
	return keys
}
