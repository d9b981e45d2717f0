package config

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"
)

// Warnings lists what is valid, but unlikely to work as its author meant.
// It reads the webhook secrets that are in reach, and never shows one.
func (c *Config) Warnings() []string {
	warnings := slices.Concat(c.Doubts, c.misspeltGPUs("budget", c.Budget), c.clusterWarnings())
	for i, component := range c.Components {
		at := item("components", i)
		// The Helm chart names a schedulerPort's Service after its component, and a Service's name must begin with a
		// letter. It is only a warning because the server itself makes no such Service, and no other use of the name
		// (containers, labels, batch names, paths) is stricter than checkName.
		if component.SchedulerPort != 0 && len(validation.IsDNS1035Label(component.Name)) > 0 {
			warning := fmt.Sprintf("%s.name: %s cannot name a Service on most clusters, since it begins with a digit. "+
				"The Helm chart makes one for its schedulerPort: begin the name with a letter, or leave out schedulerPort",
				at, component.Name)
			warnings = append(warnings, warning)
		}
		warnings = append(warnings, c.budgetWarnings(at, component)...)
		if component.OpenSchedulerPort && c.Auth.limitsAnyoneIn(component.Name) {
			warnings = append(warnings, at+".openSchedulerPort: a caller with no token may read and change every batch "+
				"on that port, at any priority, so anyone who can reach it can get around scope and maxPriority")
		}
		if warning := component.Notifications.secretWarning(); warning != "" {
			warnings = append(warnings, at+".notifications: "+warning)
		}
	}
	return warnings
}
