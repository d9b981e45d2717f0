package config

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/internal/plan"
)

const defaultPayloadPath = "/batchyard/input"

// buildRevision gathers and checks the keys that a batch keeps as they were when it was submitted.
func (c checker) buildRevision(at string, entry *componentEntry, nodeLabels batch.NodeLabels) *batch.Revision {
	if entry.PodSecurity != "" {
		checkOneOf(c, at+".podSecurity", &entry.PodSecurity, "restricted")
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
		ReusePods:       entry.ReusePods,
		AllowFiles:      entry.AllowFiles,
		AllowedImages:   entry.AllowedImages,
		ForbidOverrides: entry.ForbidOverrides,
		MaxResources:    entry.MaxResources,
		MaxTimeLimit:    entry.MaxTimeLimit,
	}
	// The defaults are left out, so that a configuration that has neither key keeps its revisions' names.
	if c.Has(at + ".maxReplicas") {
		c.checkWithin(at+".maxReplicas", int(entry.MaxReplicas), 1, mostReplicas)
	}
	if entry.MaxReplicas > 1 {
		r.MaxReplicas = entry.MaxReplicas
	}
	if !slices.Equal(entry.Clusters, []string{batch.DefaultCluster}) {
		r.Clusters = entry.Clusters
	}
	if !path.IsAbs(r.PayloadPath) || r.PayloadPath == "/" || strings.ContainsAny(r.PayloadPath, ":\x00") {
		c.Add(at+".payload.path", "%.100q is not a directory such as /input", entry.Payload.Path)
	}
	if r.AllowedImages != nil && len(r.AllowedImages) == 0 {
		c.Add(at+".allowedImages", "is empty; leave it out to allow other tags, or use forbidOverrides: [image] to allow none")
	}
	c.checkPorts(at+".ports", r.Ports)
	c.checkUnreservedLabels(at+".jobLabels", r.JobLabels)
	c.checkPodTemplate(at+".podTemplate", r)
	c.checkRequired(at+".image", r.Settings.Image)
	for _, problem := range plan.CheckComponent(r) {
		c.Add(at+"."+problem.Field, "%s", problem.Message)
	}
	return r
}

func (c checker) checkPorts(at string, ports []batch.Port) {
	names := map[string]bool{}
	numbers := map[int32]bool{}
	for i, port := range ports {
		at := item(at, i)
		c.checkRequired(at+".name", port.Name)
		if len(validation.IsValidPortName(port.Name)) > 0 {
			c.Add(at+".name", "%.100q is not a port name: "+
				"use up to 15 lower-case letters, digits and inner hyphens, with a letter",
				port.Name)
		}
		c.checkWithin(at+".port", int(port.Port), 1, maxPort)
		if names[port.Name] || numbers[port.Port] {
			c.Add(at, "repeats the name or number of an earlier port")
		}
		names[port.Name] = true
		numbers[port.Port] = true
	}
}

func (c checker) checkUnreservedLabels(at string, labels map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if kube.ReservedLabel(key) {
			c.Add(at+"."+key, "is set by Batchyard or by Kubernetes; use another label")
		}
	}
}
