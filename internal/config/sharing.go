package config

import (
	"cmp"
	"maps"
	"slices"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/plan"
)

// The values of a component's shareBy.
const (
	ShareByBatch = "batch"
	ShareByOwner = "owner"
)

// checkSharing checks the keys that say how a component's callers share it.
func (c checker) checkSharing(at string, component *Component) {
	c.checkBudget(at+".budget", component.Budget)
	c.checkBudget(at+".ownerBudget", component.OwnerBudget)
	component.ShareBy = cmp.Or(component.ShareBy, ShareByBatch)
	checkOneOf(c, at+".shareBy", &component.ShareBy, ShareByBatch, ShareByOwner)
}

func (c checker) checkBudget(at string, budget api.ResourceList) {
	for _, name := range slices.Sorted(maps.Keys(budget)) {
		if fault := plan.BudgetFault(name, budget[name]); fault != "" {
			c.Add(at+"."+name, "%s", fault)
		}
	}
}

// amountsOf reads a budget that has been checked. It gives nil for one that limits nothing.
func amountsOf(budget api.ResourceList) batch.Demand {
	if len(budget) == 0 {
		return nil
	}
	amounts := batch.Demand{}
	for name, text := range budget {
		quantity, _ := batch.ParseAmount(text)
		amounts[name] = batch.AmountOf(name, quantity)
	}
	return amounts
}
