package allocate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// Explain says which limit keeps a job from starting. It returns the zero Cause if none does.
// The job is given as a lane of which it is the first.
func (l Limits) Explain(usage *Usage, job Lane) batch.Cause {
	shortages := l.shortagesOf(usage, &job)
	if i := slices.IndexFunc(shortages, shortage.neverFits); i >= 0 {
		const advice = " It waits until the budget is raised, or it is restarted with less."
		return batch.Cause{Reason: shortages[i].reason(), Message: "The job " + shortages[i].excessInWords() + "." + advice}
	}

	reason := l.limitReason(usage, job.Pool)
	_, holdsEnoughUnplaced := l.unplacedBudgetCap(usage, &job)
	switch {
	case reason == batch.ReasonComponentMaxParallel:
		limit := l.Components[job.Component].MaxParallel
		return batch.Cause{Reason: reason, Message: fmt.Sprintf("Component %s is at its maxParallel of %d.", job.Component, limit)}
	case reason == batch.ReasonGlobalMaxParallel:
		return batch.Cause{Reason: reason, Message: fmt.Sprintf("All components together are at their maxParallel of %d.", l.MaxParallel)}
	case shortages != nil:
		return shortages[0].cause()
	case reason == batch.ReasonMaxStarting, holdsEnoughUnplaced:
		return l.maxStartingCause(usage, job.Pool)
	default:
		return batch.Cause{}
	}
}

// PossibleReasons lists those that Explain may give for some job of the pool, with Queued in the place of none.
func (l Limits) PossibleReasons(usage *Usage, pool Pool) []string {
	reasons := []string{cmp.Or(l.limitReason(usage, pool), batch.ReasonQueued)}
	if !l.Budgeted(pool.Component) {
		return reasons
	}
	// Whether a budget is in the way depends on each job's owner and exact demand.
	if usage.pools[pool].Unplaced > 0 {
		reasons = append(reasons, batch.ReasonMaxStarting)
	}
	for _, b := range l.budgetsOf(pool.Component, "") {
		// Where there is any budget, a reservation may keep the last slot under a maxParallel.
		if len(b.most) > 0 || b.maxParallel > 0 {
			reasons = append(reasons, shortage{Account: b.Account}.reason())
		}
	}
	return reasons
}

func (l Limits) maxStartingCause(usage *Usage, pool Pool) batch.Cause {
	const format = "%d jobs %s are waiting for the cluster to start them. Their reasons say why."
	message := fmt.Sprintf(format, usage.pools[pool].Unstarted, "like this one")
	if l.atComponentStartingCap(usage, pool) {
		message = fmt.Sprintf(format, usage.components[pool.Component].Unstarted, "of this component")
	}
	return batch.Cause{Reason: batch.ReasonMaxStarting, Message: message}
}

// Excess says why a job can never fit the component's budgets, as in "needs 16 of …". It is empty if the job can.
func (l Limits) Excess(component string, demand batch.Demand) string {
	shortages := l.shortagesOf(&Usage{}, &Lane{Pool: Pool{Component: component}, Demand: demand})
	if shortages == nil {
		return ""
	}
	return shortages[0].excessInWords()
}

func (s shortage) reason() string {
	switch s.Scope {
	case api.BudgetScopeOwner:
		return batch.ReasonOwnerBudget
	case api.BudgetScopeComponent:
		return batch.ReasonComponentBudget
	default:
		return batch.ReasonGlobalBudget
	}
}

func (s shortage) budgetInWords() string {
	switch s.Scope {
	case api.BudgetScopeOwner:
		return "its owner's budget"
	case api.BudgetScopeComponent:
		return "the budget of component " + s.Component
	default:
		return "the budget of all components"
	}
}

func (s shortage) text(amount float64) string { return batch.AmountText(s.resource, amount) }

func (s shortage) needInWords() string {
	return fmt.Sprintf("needs %s of the resource %s", s.text(s.need), s.resource)
}

func (s shortage) excessInWords() string {
	return fmt.Sprintf("%s, but %s is only %s", s.needInWords(), s.budgetInWords(), s.text(s.limit))
}

func (s shortage) cause() batch.Cause {
	message := fmt.Sprintf("The job %s, and %s has %s of %s in use.", s.needInWords(), s.budgetInWords(), s.text(s.held), s.text(s.limit))
	if s.stalled > 0 {
		message += fmt.Sprintf(" Jobs that the cluster cannot start hold %s of that; their reasons say why.", s.text(s.stalled))
	}
	if s.dueToReservations() {
		message += fmt.Sprintf(" A job that is ahead of it needs %s, so room is kept for that.", s.text(s.kept))
	}
	return batch.Cause{Reason: s.reason(), Message: message}
}
