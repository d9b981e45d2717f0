package config

import (
	"cmp"
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

const (
	defaultMaxQueued = 1_000_000
	maxNameLength    = 50
	maxWeight        = 10_000
	maxPort          = 65535
	mostReplicas     = 1000 // every change to an attempt rewrites the record of all its pods
)

// A componentEntry is a component as the file spells it, with its revision's keys among its own.
type componentEntry struct {
	Component
	batch.Settings
	Payload struct {
		Path string `json:"path"`
	} `json:"payload"`
	Ports           []batch.Port            `json:"ports"`
	PodTemplate     *corev1.PodTemplateSpec `json:"podTemplate"`
	JobLabels       map[string]string       `json:"jobLabels"`
	PodSecurity     string                  `json:"podSecurity"`
	ReusePods       bool                    `json:"reusePods"`
	AllowFiles      *bool                   `json:"allowFiles"`
	AllowedImages   []string                `json:"allowedImages"`
	ForbidOverrides []string                `json:"forbidOverrides"`
	MaxResources    api.ResourceList        `json:"maxResources"`
	MaxTimeLimit    int64                   `json:"maxTimeLimitSeconds"`
	MaxReplicas     int32                   `json:"maxReplicas"`
}

// checkComponents makes config.Components of the file's entries.
func (c checker) checkComponents(config *Config, entries []componentEntry) {
	names := map[string]bool{}
	listeners := map[int]string{} // component names by port
	for i := range entries {
		at := item("components", i)
		component := &entries[i].Component
		c.checkComponent(at, component)
		c.checkComponentClusters(at+".clusters", component, config)
		component.Revision = c.buildRevision(at, &entries[i], config.Cluster.NodeLabels)
		component.RevisionName = component.Revision.Name()
		c.checkCronCommand(at, component)
		if names[component.Name] {
			c.Add(at+".name", "another component is named %.100q", component.Name)
		}
		if other, taken := listeners[component.ListenPort]; taken && component.ListenPort != 0 {
			key := ".schedulerPort"
			if c.Has(at + ".listenPort") {
				key = ".listenPort"
			}
			c.Add(at+key, "%s already listens on %d; give one of them another listenPort", other, component.ListenPort)
		}
		names[component.Name] = true
		listeners[component.ListenPort] = component.Name
		config.Components = append(config.Components, component)
	}
	c.checkDefaultComponent(config)
	c.checkRemovedComponents(config)
}

// checkCronCommand refuses a schedule whose runs would all be refused, since no request can give them a command.
func (c checker) checkCronCommand(at string, component *Component) {
	r := component.Revision
	hasCommand := len(r.Settings.Command) > 0 || len(r.JobContainer().Command) > 0
	if setting := r.RunnerSetting(); component.Cron != nil && setting != "" && !hasCommand {
		c.Add(at+".command", "is required with cron and %s, since a runner takes the place of the image's entrypoint", setting)
	}
}

// checkDefaultComponent also makes a lone component the default.
func (c checker) checkDefaultComponent(config *Config) {
	switch {
	case len(config.Components) == 0:
		c.Add("components", "must list at least one component, with a name and an image")
	case config.DefaultComponent != "":
		c.checkKnownComponent("defaultComponent", config.DefaultComponent, config)
	case len(config.Components) == 1:
		config.DefaultComponent = config.Components[0].Name
	default:
		c.Add("defaultComponent", "is required with several components: it names the one that /api/v1 reaches")
	}
}

func (c checker) checkRemovedComponents(config *Config) {
	for i, name := range config.RemoveComponents {
		at := item("removeComponents", i)
		c.checkName(at, name)
		if config.Component(name) != nil {
			c.Add(at, "%.100q is still under components; remove it from components or from removeComponents", name)
		}
	}
}

func (c checker) checkName(at, name string) {
	c.checkRequired(at, name)
	if len(name) > maxNameLength || len(validation.IsDNS1123Label(name)) > 0 {
		c.Add(at, "%.100q is not a name: use up to %d lower-case letters, digits and inner hyphens", name, maxNameLength)
	}
}

// checkComponent checks the keys that are not part of the component's revision, and fills in their defaults.
func (c checker) checkComponent(at string, component *Component) {
	if !c.Has(at + ".maxQueued") {
		component.MaxQueued = defaultMaxQueued
	}
	if !c.Has(at + ".weight") {
		component.Weight = 1
	}
	c.checkName(at+".name", component.Name)
	c.checkWithin(at+".maxParallel", component.MaxParallel, 0, math.MaxInt32)
	c.checkWithin(at+".maxQueued", component.MaxQueued, 1, math.MaxInt32)
	c.checkWithin(at+".weight", component.Weight, 1, maxWeight)
	c.checkSharing(at, component)
	c.checkWithin(at+".schedulerPort", component.SchedulerPort, 0, maxPort)
	c.checkWithin(at+".listenPort", component.ListenPort, 0, maxPort)
	if component.SchedulerPort == 0 && (component.ListenPort != 0 || component.OpenSchedulerPort) {
		c.Add(at+".schedulerPort", "is required with listenPort or openSchedulerPort")
	}
	component.ListenPort = cmp.Or(component.ListenPort, component.SchedulerPort)
	c.checkBaseURL(at+".url", &component.URL)
	for i := range component.BatchStatusRules {
		c.checkStatusRule(item(at+".batchStatusRules", i), &component.BatchStatusRules[i])
	}
	c.checkCron(at+".cron", component.Cron)
	c.checkNotifications(at+".notifications", component.Notifications)
}

func (c checker) checkStatusRule(at string, rule *batch.StatusRule) {
	jobStatuses := []string{"Waiting", "Active", "Running", "Succeeded", "Failed", "Stopped"}
	checkOneOf(c, at+".condition", &rule.Condition, "All", "Any")
	checkOneOf(c, at+".operator", &rule.Operator, "In", "NotIn")
	if len(rule.JobStatuses) == 0 {
		c.Add(at+".jobStatuses", "must list at least one status")
	}
	for i := range rule.JobStatuses {
		checkOneOf(c, item(at+".jobStatuses", i), &rule.JobStatuses[i], jobStatuses...)
	}
	checkOneOf(c, at+".batchStatus", &rule.BatchStatus, append(jobStatuses, "Stopping", "Completed")...)
}
