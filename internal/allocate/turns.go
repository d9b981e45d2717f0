package allocate

// A takenTurn is what it takes to undo the turns of one component or owner in one call of Allocate.
type takenTurn struct {
	before  int64
	batches map[int64]bool // those that got its slots
}

// takeTurn moves a component or an owner behind all that stand equal with it, and gives its new turn.
func (a *Allocator) takeTurn(account Account) int64 {
	if a.turns == nil {
		a.turns = map[Account]int64{}
	}
	a.clock++
	a.turns[account] = a.clock
	return a.clock
}

// takeTurnFor is takeTurn for a slot that goes to the batch.
func (a *Allocator) takeTurnFor(account Account, batch int64) int64 {
	if a.taken[account] == nil {
		a.taken[account] = &takenTurn{before: a.turns[account], batches: map[int64]bool{}}
	}
	a.taken[account].batches[batch] = true
	return a.takeTurn(account)
}

// GiveBackTurns is told which batches could not use the slots of the last call of Allocate. A component or
// an owner that has therefore got none keeps its place. Otherwise a brief lock could cost it every turn.
func (a *Allocator) GiveBackTurns(unserved []int64) {
	for account, taken := range a.taken {
		for _, batch := range unserved {
			delete(taken.batches, batch)
		}
		if len(taken.batches) == 0 {
			a.turns[account] = taken.before
		}
	}
}
