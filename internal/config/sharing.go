package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/decode"
	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/internal/plan"
)

// The values of a component's shareBy.
const (
	ShareByBatch = "batch"
	ShareByOwner = "owner"
)

// checkSharing checks the keys that say how a component's callers share it.
func (c checker) checkSharing(at string, component *Component) {
	c.checkBudget(at+".budget", component.Budget)
	c.checkBudget(at+".ownerBudget", component.OwnerBudget)
	c.RefuseBlank(at+".shareBy", "is blank; write owner or batch")
	if !c.Has(at + ".shareBy") {
		component.ShareBy = ShareByBatch
	}
	checkOneOf(c, at+".shareBy", &component.ShareBy, ShareByBatch, ShareByOwner)
}

func (c checker) checkBudget(at string, budget api.ResourceList) {
	c.RefuseBlank(at, "is blank; give amounts such as {cpu: 64}, or leave it out for no limit")
	for _, name := range slices.Sorted(maps.Keys(budget)) {
		if fault := plan.BudgetFault(name, budget[name]); fault != "" {
			c.Add(at+"."+name, "%s", fault)
		}
	}
}

// amountsOf reads a budget that has been checked. It gives nil for one that limits nothing.
func amountsOf(budget api.ResourceList) batch.Demand {
	if len(budget) == 0 {
		return nil
	}
	amounts := batch.Demand{}
	for name, text := range budget {
		quantity, _ := batch.ParseAmount(text)
		amounts[name] = batch.AmountOf(name, quantity)
	}
	return amounts
}

// budgetWarnings says how the budgets would treat a job that leaves its size to the component, if that is a surprise.
func (c *Config) budgetWarnings(at string, component *Component) []string {
	var warnings []string
	demand := kube.Demand(component.Revision, component.Revision.Resolve(batch.Settings{}))
	if excess := c.Limits().Excess(component.Name, "", demand); excess != "" {
		warnings = append(warnings, fmt.Sprintf("%s.resources: a job of this size can never start: it %s", at, excess))
	}

	warnings = append(warnings, c.misspeltGPUs(at+".budget", component.Budget)...)
	warnings = append(warnings, c.misspeltGPUs(at+".ownerBudget", component.OwnerBudget)...)

	// A job uses no device unless it requests one, but it does use these.
	for _, resource := range []string{"cpu", "memory"} {
		limited := cmp.Or(c.Budget[resource], component.Budget[resource], component.OwnerBudget[resource]) != ""
		for _, name := range component.Clusters {
			limited = limited || c.ClusterNamed(name).Budget[resource] != ""
		}
		if limited && demand[resource] == 0 {
			const format = "%s.resources: a budget limits %s, and a job that requests none does not count against it; set requests.%[2]s"
			warnings = append(warnings, fmt.Sprintf(format, at, resource))
		}
	}
	return warnings
}

// misspeltGPUs warns of a budget that limits something much like the cluster's GPUs, and not those themselves.
func (c *Config) misspeltGPUs(at string, budget api.ResourceList) []string {
	gpus := c.Cluster.NodeLabels.GPUResource
	if budget[gpus] != "" {
		return nil
	}
	spellings := []string{gpus, strings.Replace(gpus, ".com/", "/", 1)}
	var warnings []string
	for _, name := range slices.Sorted(maps.Keys(budget)) {
		if strings.Contains(name, "/") && decode.Nearest(name, spellings) != "" {
			const format = "%s.%s: jobs with a gpuCount request %s, which this does not limit; did you mean %[3]s?"
			warnings = append(warnings, fmt.Sprintf(format, at, name, gpus))
		}
	}
	return warnings
}

// homesOfKeys says where those keys belong that are easily put at another level.
var homesOfKeys = map[string]string{
	"drain":       "on an entry of clusters",
	"maxReplicas": "on a component",
	"shareBy":     "on a component",
	"ownerBudget": "on a component",
	"usageLabels": "at the top level",
	"maxPriority": "on a token or an OIDC role",
}

// explainMisplacedKeys rewrites the problems of the unknown keys that are among homesOfKeys.
func (c checker) explainMisplacedKeys() {
	for i, problem := range c.Unknown {
		key := problem.Path[strings.LastIndexByte(problem.Path, '.')+1:]
		if home := homesOfKeys[key]; home != "" {
			c.Unknown[i].Message = "unknown key here; it belongs " + home
		}
	}
}
