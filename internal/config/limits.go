package config

import "github.com/batchyard/batchyard/internal/batch"

// Limits gives the limits on live attempts.
func (c *Config) Limits() batch.Limits {
	limits := batch.Limits{MaxParallel: c.MaxParallel, MaxStarting: c.Cluster.MaxStarting, Components: map[string]batch.ComponentLimits{}}
	for _, component := range c.Components {
		limits.Components[component.Name] = batch.ComponentLimits{MaxParallel: component.MaxParallel, Weight: component.Weight}
	}
	return limits
}
