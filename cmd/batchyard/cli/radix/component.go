package radix

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

const (
	tagPlaceholder = "{imageTagName}"
	missingTag     = "replace-me"
	// radixMemoryLimit is the default limit in Radix's namespaces.
	radixMemoryLimit = "500M"
)

// A component is one entry of our configuration, with its keys in reading order.
type component struct {
	Name              string       `json:"name"`
	Image             string       `json:"image"`
	AllowedImages     []string     `json:"allowedImages"`
	SchedulerPort     int          `json:"schedulerPort,omitempty"`
	ListenPort        int          `json:"listenPort,omitempty"`
	OpenSchedulerPort bool         `json:"openSchedulerPort,omitempty"`
	Payload           *payload     `json:"payload,omitempty"`
	Ports             []batch.Port `json:"ports,omitempty"`
	batch.Settings
	BatchStatusRules []batch.StatusRule      `json:"batchStatusRules,omitempty"`
	Cron             *cron                   `json:"cron,omitempty"`
	Notifications    notifications           `json:"notifications,omitzero"`
	JobLabels        map[string]string       `json:"jobLabels"`
	PodTemplate      *corev1.PodTemplateSpec `json:"podTemplate"`

	source, overrideSource string // paths in the radixconfig.yaml
}

func (im *importer) component(index int) (c component, enabled bool) {
	j := im.app.Spec.Jobs[index]
	c.source = fmt.Sprintf("spec.jobs[%d]", index)
	j.Resources = completeMemory(j.Resources)
	for i, override := range j.Environments {
		if strings.EqualFold(override.Environment, im.environment) {
			j.options = j.under(override.options)
			c.overrideSource = fmt.Sprintf("%s.environmentConfig[%d]", c.source, i)
		}
	}
	if j.Enabled != nil && !*j.Enabled {
		im.note("%s: left out, as it is disabled in %s.", j.Name, im.environment)
		return c, false
	}
	c.Name, c.Image, c.AllowedImages = j.Name, im.image(&j), []string{"*"}
	c.SchedulerPort, c.OpenSchedulerPort = j.SchedulerPort, j.SchedulerPort != 0
	c.Payload, c.Ports, c.Settings = j.Payload, j.Ports, im.settings(&j)
	c.BatchStatusRules, c.Cron, c.Notifications = j.BatchStatusRules, j.Cron, j.Notifications
	c.JobLabels = map[string]string{"radix-app": im.name}
	c.PodTemplate = im.podTemplate(&j, c.source)
	if c.Resources == nil || c.Resources.Limits["memory"] == "" {
		im.note("%s: it has no memory limit, where Radix's namespace gave it %s. Set resources.limits.memory, or create a LimitRange.", j.Name, radixMemoryLimit)
	}
	if j.Notifications.Webhook != "" {
		im.note("%s: Batchyard must be able to reach %s. Add notifications.secretFile to sign the calls.", j.Name, j.Notifications.Webhook)
	}
	if j.Monitoring != nil && *j.Monitoring {
		im.note("%s: monitoring is not carried over. Point a PodMonitor at pods with the label radix-component=%[1]s.", j.Name)
	}
	return c, true
}

func (im *importer) image(j *job) string {
	switch given := im.images[j.Name]; {
	case given != "":
		return given
	case j.Image == "":
		im.note("%s: Radix built its image from %s in %s. Build and push it, then import again with --image %[1]s=REFERENCE. Until then no job of it can start.",
			j.Name, cmp.Or(j.DockerfileName, "Dockerfile"), cmp.Or(j.Src, "."))
		return "registry.example/" + im.name + "/" + j.Name + ":" + missingTag
	case strings.Contains(j.Image, tagPlaceholder) && j.ImageTagName == "":
		im.note("%s: the pipeline chose its image's tag. Import again with --image %[1]s=REFERENCE, or replace the tag %s.", j.Name, missingTag)
	}
	return strings.ReplaceAll(j.Image, tagPlaceholder, cmp.Or(j.ImageTagName, missingTag))
}

// settings spells out what Radix does unasked and Batchyard does not.
func (im *importer) settings(j *job) batch.Settings {
	s := batch.Merge(j.Settings, batch.Settings{
		Variables:           api.EnvVars{"RADIX_APP": im.name, "RADIX_ENVIRONMENT": im.environment},
		StartTimeoutSeconds: new(int64(0)),
	})
	s.Image, s.ImageTagName = "", ""
	if s.Runtime == nil || *s.Runtime == (api.Runtime{}) {
		s.Runtime = &api.Runtime{Architecture: "amd64"}
	}
	if !hasAmounts(s.Resources) {
		s.Resources = nil
		return s
	}
	requests, limits := lowerCaseNames(s.Resources.Requests), lowerCaseNames(s.Resources.Limits)
	// Only an environment's request can lack a limit by now. Radix leaves it the
	// namespace's default, or raises the limit to a request that is larger.
	if limits["memory"] == "" && requests["memory"] != "" {
		limits["memory"] = radixMemoryLimit
		if batch.AmountExceeds(requests["memory"], radixMemoryLimit) {
			limits["memory"] = requests["memory"]
		}
	}
	s.Resources = &api.Resources{Requests: requests, Limits: limits}
	return s
}

// completeMemory does what Radix's pipeline does to a job's own resources, and not to an
// environment's: a memory request or limit that is missing takes the other's value.
func completeMemory(resources *api.Resources) *api.Resources {
	if !hasAmounts(resources) {
		return resources
	}
	requests := lowerCaseNames(resources.Requests)
	limits := lowerCaseNames(resources.Limits)
	if memory := cmp.Or(requests["memory"], limits["memory"]); memory != "" {
		requests["memory"] = memory
		limits["memory"] = cmp.Or(limits["memory"], memory)
	}
	return &api.Resources{Requests: requests, Limits: limits}
}

func lowerCaseNames(list api.ResourceList) api.ResourceList {
	lowered := make(api.ResourceList, len(list))
	for name, amount := range list {
		if lower := strings.ToLower(name); (lower == "cpu" || lower == "memory") && list[lower] == "" {
			name = lower
		}
		lowered[name] = amount
	}
	return lowered
}
