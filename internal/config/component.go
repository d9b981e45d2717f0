package config

import (
	"cmp"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/internal/plan"
)

const (
	defaultPayloadPath = "/batchyard/input"
	defaultMaxQueued   = 1_000_000
	maxNameLength      = 50
	maxWeight          = 10_000
	maxPort            = 65535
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
	AllowedImages   []string                `json:"allowedImages"`
	ForbidOverrides []string                `json:"forbidOverrides"`
	MaxResources    api.ResourceList        `json:"maxResources"`
	MaxTimeLimit    int64                   `json:"maxTimeLimitSeconds"`
}

func (c checker) components(config *Config, entries []componentEntry) {
	names, listeners := map[string]bool{}, map[int]string{}
	for i := range entries {
		at, component := item("components", i), &entries[i].Component
		c.component(at, component)
		component.Revision = c.revision(at, &entries[i], config.Cluster.NodeLabels)
		component.RevisionName = component.Revision.Name()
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
		names[component.Name], listeners[component.ListenPort] = true, component.Name
		config.Components = append(config.Components, component)
	}
	switch {
	case len(entries) == 0:
		c.Add("components", "must list at least one component, with a name and an image")
	case config.DefaultComponent != "":
		c.knownComponent("defaultComponent", config.DefaultComponent, config)
	case len(entries) == 1:
		config.DefaultComponent = entries[0].Name
	default:
		c.Add("defaultComponent", "is required with several components: it names the one that /api/v1 reaches")
	}
	for i, name := range config.RemoveComponents {
		c.componentName(item("removeComponents", i), name)
		if names[name] {
			c.Add(item("removeComponents", i), "%.100q is still under components; take it out of one of the two", name)
		}
	}
}

func (c checker) componentName(at, name string) {
	c.required(at, name)
	if len(name) > maxNameLength || len(validation.IsDNS1123Label(name)) > 0 {
		c.Add(at, "%.100q is not a name: use up to %d lower-case letters, digits and inner hyphens", name, maxNameLength)
	}
}

func (c checker) component(at string, component *Component) {
	if !c.Has(at + ".maxQueued") {
		component.MaxQueued = defaultMaxQueued
	}
	if !c.Has(at + ".weight") {
		component.Weight = 1
	}
	c.componentName(at+".name", component.Name)
	c.within(at+".maxParallel", component.MaxParallel, 0, math.MaxInt32)
	c.within(at+".maxQueued", component.MaxQueued, 1, math.MaxInt32)
	c.within(at+".weight", component.Weight, 1, maxWeight)
	c.within(at+".schedulerPort", component.SchedulerPort, 0, maxPort)
	c.within(at+".listenPort", component.ListenPort, 0, maxPort)
	if component.SchedulerPort == 0 && (component.ListenPort != 0 || component.OpenSchedulerPort) {
		c.Add(at+".schedulerPort", "is required with listenPort or openSchedulerPort")
	}
	component.ListenPort = cmp.Or(component.ListenPort, component.SchedulerPort)
	c.baseURL(at+".url", &component.URL)
	for i := range component.BatchStatusRules {
		c.statusRule(item(at+".batchStatusRules", i), &component.BatchStatusRules[i])
	}
	c.cron(at+".cron", component.Cron)
	c.notifications(at+".notifications", component.Notifications)
}

func (c checker) statusRule(at string, rule *batch.StatusRule) {
	ofJobs := []string{"Waiting", "Active", "Running", "Succeeded", "Failed", "Stopped"}
	oneOf(c, at+".condition", &rule.Condition, "All", "Any")
	oneOf(c, at+".operator", &rule.Operator, "In", "NotIn")
	if len(rule.JobStatuses) == 0 {
		c.Add(at+".jobStatuses", "must list at least one status")
	}
	for i := range rule.JobStatuses {
		oneOf(c, item(at+".jobStatuses", i), &rule.JobStatuses[i], ofJobs...)
	}
	oneOf(c, at+".batchStatus", &rule.BatchStatus, append(ofJobs, "Stopping", "Completed")...)
}

func (c checker) revision(at string, entry *componentEntry, nodeLabels batch.NodeLabels) *batch.Revision {
	if entry.PodSecurity != "" {
		oneOf(c, at+".podSecurity", &entry.PodSecurity, "restricted")
	}
	r := &batch.Revision{
		Component:       entry.Name,
		Settings:        entry.Settings,
		PayloadPath:     path.Clean(cmp.Or(entry.Payload.Path, defaultPayloadPath)),
		Ports:           entry.Ports,
		PodTemplate:     entry.PodTemplate,
		JobLabels:       entry.JobLabels,
		NodeLabels:      nodeLabels,
		Restricted:      entry.PodSecurity == "restricted",
		AllowedImages:   entry.AllowedImages,
		ForbidOverrides: entry.ForbidOverrides,
		MaxResources:    entry.MaxResources,
		MaxTimeLimit:    entry.MaxTimeLimit,
	}
	if !path.IsAbs(r.PayloadPath) || r.PayloadPath == "/" || strings.ContainsAny(r.PayloadPath, ":\x00") {
		c.Add(at+".payload.path", "%.100q is not a directory such as /input", entry.Payload.Path)
	}
	if r.AllowedImages != nil && len(r.AllowedImages) == 0 {
		c.Add(at+".allowedImages", "is empty; leave it out to allow other tags, or use forbidOverrides: [image] to allow none")
	}
	c.ports(at+".ports", r.Ports)
	c.unreservedLabels(at+".jobLabels", r.JobLabels)
	c.podTemplate(at+".podTemplate", r)
	c.required(at+".image", r.Settings.Image)
	for _, problem := range plan.CheckComponent(r) {
		c.Add(at+"."+problem.Field, "%s", problem.Message)
	}
	return r
}

func (c checker) ports(at string, ports []batch.Port) {
	names, numbers := map[string]bool{}, map[int32]bool{}
	for i, port := range ports {
		at := item(at, i)
		c.required(at+".name", port.Name)
		if len(validation.IsValidPortName(port.Name)) > 0 {
			c.Add(at+".name", "%.100q is not a port name: use up to 15 lower-case letters, digits and inner hyphens, with a letter", port.Name)
		}
		c.within(at+".port", int(port.Port), 1, maxPort)
		if names[port.Name] || numbers[port.Port] {
			c.Add(at, "repeats the name or number of an earlier port")
		}
		names[port.Name], numbers[port.Port] = true, true
	}
}

func (c checker) unreservedLabels(at string, labels map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if kube.ReservedLabel(key) {
			c.Add(at+"."+key, "is set by the scheduler or by Kubernetes")
		}
	}
}
