package config

import "github.com/batchyard/batchyard/internal/allocate"

// Limits gives the limits on live attempts.
func (c *Config) Limits() allocate.Limits {
	limits := allocate.Limits{
		MaxParallel: c.MaxParallel,
		MaxStarting: c.Cluster.MaxStarting,
		Budget:      amountsOf(c.Budget),
		Components:  map[string]allocate.ComponentLimits{},
	}
	for _, component := range c.Components {
		limits.Components[component.Name] = allocate.ComponentLimits{
			MaxParallel:  component.MaxParallel,
			Weight:       component.Weight,
			Budget:       amountsOf(component.Budget),
			OwnerBudget:  amountsOf(component.OwnerBudget),
			ShareByOwner: component.ShareBy == ShareByOwner,
		}
	}
	return limits
}
