package config

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"
)

// Warnings lists what is valid, but unlikely to work as its author meant.
// It reads the webhook secrets that are in reach, and never shows one.
func (c *Config) Warnings() []string {
	warnings := slices.Clone(c.Doubts)
	for i, component := range c.Components {
		at := item("components", i)
		// The chart names a schedulerPort's Service after its component. The server makes no such Service, so this is no error.
		// Every other use of the name (containers, labels, batch names, paths) takes whatever componentName does.
		if component.SchedulerPort != 0 && len(validation.IsDNS1035Label(component.Name)) > 0 {
			warnings = append(warnings, fmt.Sprintf("%s.name: %s cannot name a Service on most clusters, since it begins with a digit. "+
				"The Helm chart makes one for its schedulerPort: begin the name with a letter, or leave out schedulerPort", at, component.Name))
		}
		if warning := component.Notifications.secretWarning(); warning != "" {
			warnings = append(warnings, at+".notifications: "+warning)
		}
	}
	return warnings
}
