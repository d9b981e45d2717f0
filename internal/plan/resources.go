package plan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// maxResourceNames is the most entries in one list of requests or limits.
const maxResourceNames = 16

// resources checks one level's requests and limits, and returns the valid ones.
func (c *checker) resources(resources *api.Resources) *api.Resources {
	if resources == nil {
		return nil
	}
	requests := c.amounts("resources.requests", resources.Requests)
	limits := c.amounts("resources.limits", resources.Limits)
	return &api.Resources{Requests: requests, Limits: limits}
}

// amounts checks a list of amounts, and returns the valid entries. An empty amount is valid: it removes a default.
func (c *checker) amounts(field string, list api.ResourceList) api.ResourceList {
	if len(list) == 0 {
		return nil
	}
	if len(list) > maxResourceNames {
		c.add(field, "names %d resources; the limit is %d", len(list), maxResourceNames)
		return nil
	}
	start := len(c.problems)
	valid := make(api.ResourceList, len(list))
	for name, text := range list {
		if fault := amountFault(name, text); fault != "" {
			c.add(keyPath(field, name), "%s", fault)
		} else {
			valid[name] = text
		}
	}
	c.sortSince(start)
	return valid
}

// amountFault says what is wrong with an amount of the named resource, or is empty.
func amountFault(name, text string) string {
	if !isElastic(name) && !isHugePages(name) && !isExtendedResource(name) {
		return "is not a resource: use cpu, memory, ephemeral-storage, hugepages-SIZE or a name such as nvidia.com/gpu"
	}
	if text == "" {
		return ""
	}
	amount, ok := batch.ParseAmount(text)
	switch {
	case !ok:
		return batch.Excerpt(text) + " is not a quantity such as 2, 500m or 1Gi"
	case !isElastic(name) && amount.MilliValue()%1000 != 0:
		return "must be a whole number, not " + text
	}
	return ""
}

// BudgetFault says what is wrong with one entry of a budget, or is empty.
func BudgetFault(name, text string) string {
	switch {
	case name == batch.ResourceJobs:
		if _, err := strconv.ParseUint(text, 10, 31); err != nil {
			return "must be a whole number, not " + batch.Excerpt(text)
		}
		return ""
	case amountFault(name, "") != "":
		return "is not a resource: use jobs, cpu, memory, ephemeral-storage, hugepages-SIZE or a name such as nvidia.com/gpu"
	case text == "":
		return "needs an amount; leave it out for no limit"
	case name == "memory" && batch.AmountExceeds(text, "0") && batch.AmountExceeds("1M", text):
		return text + " is less than a megabyte; give a unit, as in 64Gi"
	case strings.HasSuffix(text, "B") && amountFault(name, strings.TrimSuffix(text, "B")) == "":
		return batch.Excerpt(text) + " is not a quantity; leave out the B"
	default:
		return amountFault(name, text)
	}
}

func isElastic(name string) bool { return slices.Contains(batch.ElasticResources, name) }

func isHugePages(name string) bool {
	size, found := strings.CutPrefix(name, "hugepages-")
	return found && batch.AmountExceeds(size, "0")
}

// isExtendedResource reports whether name is that of a device, such as nvidia.com/gpu.
func isExtendedResource(name string) bool {
	return strings.Contains(name, "/") &&
		!strings.HasPrefix(name, "requests.") &&
		len(validation.IsQualifiedName(name)) == 0
}

const aboveCeiling = "%s is above the component's maxResources of %s"

// resolvedResources checks the resources that a job would get, against each other and the component's ceilings.
func (c *checker) resolvedResources(r *batch.Revision, resolved batch.Settings) {
	// The GPUs are counted even under a nodeType, which hides the node
	// setting only until a restart takes the nodeType away.
	gpus := batch.GPUCount(batch.Settings{Node: resolved.Node})
	gpuText := strconv.FormatInt(gpus, 10)
	gpuCeiling := r.MaxResources[r.NodeLabels.GPUResource]
	if batch.AmountExceeds(gpuText, gpuCeiling) {
		c.add("node.gpuCount", aboveCeiling, gpuText, gpuCeiling)
	}

	if resolved.Resources == nil {
		return
	}
	start := len(c.problems)
	c.resolvedRequests(resolved.Resources, r.MaxResources)
	c.resolvedLimits(resolved.Resources, r.MaxResources)
	c.sortSince(start)
}

func (c *checker) resolvedRequests(resources *api.Resources, ceilings api.ResourceList) {
	for name, request := range resources.Requests {
		field := keyPath("resources.requests", name)
		limit := resources.Limits[name]
		switch {
		case batch.AmountExceeds(request, ceilings[name]):
			c.add(field, aboveCeiling, request, ceilings[name])
		case batch.AmountExceeds(request, limit):
			c.add(field, "%s is above the limit of %s", request, limit)
		case !isElastic(name) && (limit == "" || batch.AmountExceeds(limit, request)):
			c.add(field, "needs an equal limit: Kubernetes does not overcommit this resource")
		}
	}
}

func (c *checker) resolvedLimits(resources *api.Resources, ceilings api.ResourceList) {
	for name, limit := range resources.Limits {
		field := keyPath("resources.limits", name)
		switch {
		case batch.AmountExceeds(limit, ceilings[name]):
			c.add(field, aboveCeiling, limit, ceilings[name])
		case name == "memory" && batch.AmountExceeds(limit, "0") && batch.AmountExceeds("1M", limit):
			// This is usually 512m, which is half a byte, written for 512M.
			c.add(field, "%s is too little to start a container; megabytes are written M or Mi", limit)
		case isHugePages(name) && !hasCPUOrMemory(resources):
			c.add(field, "needs an amount of cpu or memory beside it")
		}
	}
}

func hasCPUOrMemory(r *api.Resources) bool {
	return cmp.Or(r.Requests["cpu"], r.Requests["memory"], r.Limits["cpu"], r.Limits["memory"]) != ""
}
