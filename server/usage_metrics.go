package server

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/batchyard/batchyard/internal/allocate"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/store"
)

// budget sends a component's budget, or the overall one under the empty name.
func (out metricWriter) budget(component string, use allocate.BudgetUse) {
	for resource, limit := range use.Limit {
		labels := prometheus.Labels{"scope": string(use.Scope), "component": component, "resource": resource}
		out.gauge("batchyard_budget_limit", "The most that may be requested at once, in cores, bytes or devices.",
			batch.InBaseUnit(resource, limit), labels)
		out.gauge("batchyard_budget_used", "What is requested now, in cores, bytes or devices.",
			batch.InBaseUnit(resource, use.Held[resource]), labels)
	}
}

// usageCounters sends what ended attempts have consumed. Live attempts are left out, because
// one may turn out to have ended before the last scrape, and then its counter would go down.
func (out metricWriter) usageCounters(counters []store.UsageCounter) {
	for _, counter := range counters {
		prefix := "batchyard_label_usage_"
		labels := prometheus.Labels{"component": counter.Component, "label": counter.Label, "value": counter.Value}
		if counter.Label == "" {
			prefix = "batchyard_usage_"
			labels = prometheus.Labels{"component": counter.Component, "owner": publicOwner(counter.Value)}
		}
		if counter.Resource == batch.ResourceJobs {
			out.counter(prefix+"jobs_total", "Attempts that started and have ended.", float64(counter.Attempts), labels)
		}
		labels["resource"] = counter.Resource
		out.counter(prefix+"resource_seconds_total", "What ended attempts requested, times how long they ran.",
			counter.Seconds, labels)
	}
}

// publicOwner is what a scrape calls an owner. Scrapes need no token, so they must not list people.
// A token keeps its key, which the configuration chose. Anyone else, and what looks like an e-mail address, gets a hash.
func publicOwner(owner string) string {
	isToken := strings.HasPrefix(owner, "token ") && !strings.Contains(owner, "@")
	if isToken || owner == "" || owner == anonymousOwner || owner == store.OtherUsage {
		return owner
	}
	digest := sha256.Sum256([]byte(owner))
	return fmt.Sprintf("%x", digest[:8])
}
