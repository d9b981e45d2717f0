package allocate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/batchyard/batchyard/api"
)

// FirstOwners names the owners that are first in line in a component, in order, among those that the allocator
// has seen waiting. Reading only their lanes keeps a launch quick however many owners there are. It gives nil
// if it knows of no more owners than that, or if the component is not shared by owner. Then all must be read.
func (a *Allocator) FirstOwners(limits Limits, usage *Usage, component string, count int) []string {
	if !limits.Components[component].ShareByOwner {
		return nil
	}
	type candidate struct {
		party
		owner string
	}
	compare := func(x, y candidate) int { return x.compare(y.party) }

	var first []candidate // one more than is wanted, to tell whether there are more
	for account, turn := range a.turns {
		if account.Scope != api.BudgetScopeOwner || account.Component != component {
			continue
		}
		c := candidate{party: party{turn: turn}, owner: account.Owner}
		// What follows can only put it further back, so most owners are ruled out without a look at that.
		if len(first) > count && compare(c, first[count]) > 0 {
			continue
		}
		if a.hasFreedSlot(usage, account) {
			c.turn += a.clock // behind all others, where noteFreedSlots is about to put it
		}
		c.standing = limits.ownerStanding(usage, component, account.Owner)
		at, _ := slices.BinarySearchFunc(first, c, compare)
		first = slices.Insert(first, at, c)
		first = first[:min(len(first), count+1)]
	}
	if len(first) <= count {
		return nil
	}

	owners := make([]string, count)
	for i := range owners {
		owners[i] = first[i].owner
	}
	return owners
}

// noteOwners puts the owners that have begun to wait at the back of the line, in the order of their batches.
// In a component whose owners were all read, it forgets those that wait no longer.
func (a *Allocator) noteOwners(limits Limits, lanes []Lane) {
	oldestBatch := map[Account]int64{}
	partlyRead := map[string]bool{} // has each component of which any lane was read
	for i := range lanes {
		lane := &lanes[i]
		if !limits.Components[lane.Component].ShareByOwner {
			continue
		}
		account := ownerAccount(lane.Component, lane.Owner)
		if oldest, seen := oldestBatch[account]; !seen || lane.Batch < oldest {
			oldestBatch[account] = lane.Batch
		}
		partlyRead[lane.Component] = partlyRead[lane.Component] || lane.LastOwnerRead
	}

	for component, partly := range partlyRead {
		if !partly {
			a.forgetOwners(component, oldestBatch)
		}
	}
	byAge := func(x, y Account) int { return cmp.Compare(oldestBatch[x], oldestBatch[y]) }
	for _, account := range slices.SortedFunc(maps.Keys(oldestBatch), byAge) {
		if _, known := a.turns[account]; !known {
			a.takeTurn(account)
		}
	}
}

func (a *Allocator) forgetOwners(component string, except map[Account]int64) {
	maps.DeleteFunc(a.turns, func(account Account, _ int64) bool {
		_, waiting := except[account]
		return account.Scope == api.BudgetScopeOwner && account.Component == component && !waiting
	})
}

// noteFreedSlots puts the owners that have freed a slot since the last call at the back of the line.
// Otherwise one would get its slot back ahead of an owner that began to wait while it was held.
func (a *Allocator) noteFreedSlots(usage *Usage) {
	var freed []Account
	for account := range a.slotsHeld {
		_, waits := a.turns[account]
		if waits && a.hasFreedSlot(usage, account) {
			freed = append(freed, account)
		}
	}
	slices.SortFunc(freed, func(x, y Account) int { return cmp.Compare(a.turns[x], a.turns[y]) })
	for _, account := range freed {
		a.takeTurn(account)
	}

	a.slotsHeld = map[Account]int{}
	for account, holdings := range usage.accounts {
		if account.Scope == api.BudgetScopeOwner {
			a.slotsHeld[account] = holdings.live
		}
	}
}

// hasFreedSlot reports whether an owner holds fewer slots than when the last call of Allocate began.
func (a *Allocator) hasFreedSlot(usage *Usage, owner Account) bool {
	return usage.accounts[owner].live < a.slotsHeld[owner]
}
