package console

import (
	"slices"

	"github.com/batchyard/batchyard/api"
)

// A budget is the use of each resource of the global budget, a component's, or one owner's.
type budget struct {
	Scope api.BudgetScope
	Owner string
	Uses  []api.BudgetUse
}

// budgetsOf groups the API's rows, and keeps their order.
func budgetsOf(uses []api.BudgetUse) []budget {
	var budgets []budget
	for _, use := range uses {
		i := slices.IndexFunc(budgets, func(b budget) bool { return b.Scope == use.Scope && b.Owner == use.Owner })
		if i < 0 {
			i = len(budgets)
			budgets = append(budgets, budget{Scope: use.Scope, Owner: use.Owner})
		}
		budgets[i].Uses = append(budgets[i].Uses, use)
	}
	return budgets
}

// BudgetsBinding leaves out the budgets of other owners, for which the overview has no room.
func (v *visit) BudgetsBinding(component api.Component) []budget {
	return slices.DeleteFunc(budgetsOf(component.Budgets), func(b budget) bool {
		return b.Scope == api.BudgetScopeOwner && b.Owner != v.Caller.Name
	})
}

// budgetTone is the class that colours a bar. A full budget makes jobs wait, and is passed only after it was lowered.
func budgetTone(share float64) string {
	switch {
	case share > 1:
		return "Failed"
	case share == 1:
		return "Waiting"
	default:
		return "Active"
	}
}
