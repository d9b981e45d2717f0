package allocate

import (
	"cmp"
	"maps"
	"slices"
	"time"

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
		// Its standing can only put it further back, so most owners are ruled out without a look at that.
		if len(first) > count && compare(c, first[count]) > 0 {
			continue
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

// A waitingOwner is what the lanes that were read show of one owner.
type waitingOwner struct {
	oldestBatch int64
	since       time.Time // the earliest LastServed
}

// noteOwners gives the owners that have begun to wait their places in the line.
// In a component whose owners were all read, it forgets those that wait no longer.
func (a *Allocator) noteOwners(limits Limits, lanes []Lane) {
	waiting := map[Account]waitingOwner{}
	partlyRead := map[string]bool{} // has each component of which any lane was read
	for i := range lanes {
		lane := &lanes[i]
		if !limits.Components[lane.Component].ShareByOwner {
			continue
		}
		account := ownerAccount(lane.Component, lane.Owner)
		owner, seen := waiting[account]
		if !seen || lane.Batch < owner.oldestBatch {
			owner.oldestBatch = lane.Batch
		}
		if !seen || lane.LastServed.Before(owner.since) {
			owner.since = lane.LastServed
		}
		waiting[account] = owner
		partlyRead[lane.Component] = partlyRead[lane.Component] || lane.LastOwnerRead
	}

	for component, partly := range partlyRead {
		if !partly {
			a.forgetOwners(component, waiting)
		}
	}
	a.addNewOwners(waiting)
}

// addNewOwners puts them at the back of the line, in the order of their batches.
//
// While no slot is free the queue is not read, so an owner is first seen when a slot has just been freed. An owner
// that held that slot while the new ones waited goes behind them, or it would get the slot back at once.
func (a *Allocator) addNewOwners(waiting map[Account]waitingOwner) {
	var newcomers []Account
	lastArrival := map[string]time.Time{} // in each component
	for account, owner := range waiting {
		if _, known := a.turns[account]; known {
			continue
		}
		newcomers = append(newcomers, account)
		if owner.since.After(lastArrival[account.Component]) {
			lastArrival[account.Component] = owner.since
		}
	}

	var servedSince []Account
	for account, owner := range waiting {
		arrival, hasNewcomers := lastArrival[account.Component]
		if hasNewcomers && owner.since.After(arrival) {
			servedSince = append(servedSince, account)
		}
	}

	slices.SortFunc(newcomers, func(x, y Account) int { return cmp.Compare(waiting[x].oldestBatch, waiting[y].oldestBatch) })
	slices.SortFunc(servedSince, func(x, y Account) int { return cmp.Compare(a.turns[x], a.turns[y]) })
	for _, account := range slices.Concat(newcomers, servedSince) {
		a.takeTurn(account)
	}
}

func (a *Allocator) forgetOwners(component string, except map[Account]waitingOwner) {
	maps.DeleteFunc(a.turns, func(account Account, _ int64) bool {
		_, waiting := except[account]
		return account.Scope == api.BudgetScopeOwner && account.Component == component && !waiting
	})
}
