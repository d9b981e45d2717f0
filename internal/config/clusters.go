package config

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/kube"
)

// A NamedCluster is one namespace of one Kubernetes cluster, in which jobs may run.
type NamedCluster struct {
	Name        string           `json:"name"`
	Kubeconfig  string           `json:"kubeconfig"` // a path; empty for the server's own cluster
	Context     string           `json:"context"`
	Namespace   string           `json:"namespace"`
	URL         string           `json:"url"`        // where its pods reach us, with no trailing slash; may be empty
	NodeLabels  batch.NodeLabels `json:"nodeLabels"` // only those that differ from the installation's
	MaxParallel int              `json:"maxParallel"`
	Budget      api.ResourceList `json:"budget"`
	Drain       bool             `json:"drain"`

	Local bool `json:"-"` // a LocalCluster, whose pods run on the server's machine
}

// Source says how the cluster is reached.
func (c *NamedCluster) Source() kube.Source {
	return kube.Source{Kubeconfig: c.Kubeconfig, Context: c.Context, Namespace: c.Namespace}
}

// ClusterNamed returns the named cluster, or nil.
func (c *Config) ClusterNamed(name string) *NamedCluster {
	for _, cluster := range c.Clusters {
		if cluster.Name == name {
			return cluster
		}
	}
	return nil
}

// checkClusters also puts the default cluster first, whether the file has an entry for it or not.
func (c checker) checkClusters(config *Config) {
	all := []*NamedCluster{{Name: batch.DefaultCluster}}
	names := map[string]bool{}
	sources := map[kube.Source]string{} // cluster names
	for i, cluster := range config.Clusters {
		at := item("clusters", i)
		if cluster == nil {
			c.Add(at, "is blank; give it a name and a namespace")
			continue
		}
		c.checkCluster(at, cluster, config.Cluster.NodeLabels)
		if names[cluster.Name] {
			c.Add(at+".name", "another cluster is named %.100q", cluster.Name)
		}
		names[cluster.Name] = true

		if cluster.Name == batch.DefaultCluster {
			all[0] = cluster
			continue
		}
		if other, taken := sources[cluster.Source()]; taken && cluster.Source() != (kube.Source{}) {
			c.Add(at, "is the same namespace as cluster %s, and each would delete the other's Jobs", other)
		}
		sources[cluster.Source()] = cluster.Name
		all = append(all, cluster)
	}
	config.Clusters = all
	c.checkRemovedClusters(config)
}

func (c checker) checkCluster(at string, cluster *NamedCluster, usualLabels batch.NodeLabels) {
	c.checkName(at+".name", cluster.Name)
	c.checkBaseURL(at+".url", &cluster.URL)
	c.checkWithin(at+".maxParallel", cluster.MaxParallel, 0, math.MaxInt32)
	c.checkBudget(at+".budget", cluster.Budget)
	if c.Has(at + ".nodeLabels") {
		c.checkNodeLabels(at+".nodeLabels", cluster.NodeLabels.Over(usualLabels))
	}
	// A blank path would send the jobs to the server's own cluster.
	const blankPath = "is blank; give a path, or leave it out for a namespace of the server's own cluster"
	c.RefuseBlank(at+".kubeconfig", blankPath)
	if c.Has(at+".kubeconfig") && cluster.Kubeconfig == "" {
		c.Add(at+".kubeconfig", blankPath)
	}

	switch {
	case cluster.Name == batch.DefaultCluster:
		if cluster.Source() != (kube.Source{}) {
			c.Add(at, "the cluster named default is set by the server's flags, "+
				"so it takes no kubeconfig, context or namespace; use another name")
		}
	case cluster.Kubeconfig == "" && cluster.Context != "":
		c.Add(at+".kubeconfig", "is required with context")
	case cluster.Kubeconfig == "" && cluster.Namespace == "":
		c.Add(at+".namespace", "is required without a kubeconfig")
	case cluster.Namespace != "" && len(validation.IsDNS1123Label(cluster.Namespace)) > 0:
		c.Add(at+".namespace", "%.100q is not a namespace: use up to 63 lower-case letters, digits and inner hyphens", cluster.Namespace)
	}
}

func (c checker) checkRemovedClusters(config *Config) {
	for i, name := range config.RemoveClusters {
		at := item("removeClusters", i)
		c.checkName(at, name)
		switch {
		case name == batch.DefaultCluster:
			c.Add(at, "default cannot be given up; drain it, or move the database with `batchyard migrate --move-cluster`")
		case config.ClusterNamed(name) != nil:
			c.Add(at, "%.100q is still under clusters; remove it from clusters or from removeClusters", name)
		}
	}
}

// checkComponentClusters also gives a component that lists none the default one.
func (c checker) checkComponentClusters(at string, component *Component, config *Config) {
	const advice = "list a cluster, or leave it out for [default]"
	c.RefuseBlank(at, "is blank; "+advice)
	if component.Clusters != nil && len(component.Clusters) == 0 {
		c.Add(at, "is empty; "+advice)
	}
	if len(component.Clusters) == 0 {
		component.Clusters = []string{batch.DefaultCluster}
	}

	for i, name := range component.Clusters {
		switch {
		case config.ClusterNamed(name) == nil:
			c.Add(item(at, i), "no cluster is named %.100q; the top-level clusters has %s", name, strings.Join(config.clusterNames(), ", "))
		case slices.Contains(component.Clusters[:i], name):
			c.Add(item(at, i), "repeats %s", name)
		}
	}
}

func (c *Config) clusterNames() []string {
	var names []string
	for _, cluster := range c.Clusters {
		names = append(names, cluster.Name)
	}
	return names
}

func (c *Config) clusterWarnings() []string {
	var warnings []string
	for _, cluster := range c.Clusters[1:] {
		listsIt := func(component *Component) bool { return slices.Contains(component.Clusters, cluster.Name) }
		if !cluster.Drain && !slices.ContainsFunc(c.Components, listsIt) {
			const format = "clusters: no component lists %s, so no job goes there; add it to a component's clusters"
			warnings = append(warnings, fmt.Sprintf(format, cluster.Name))
		}
		if cluster.Kubeconfig != "" && cluster.URL == "" && !cluster.Local {
			const format = "clusters: %s has no url, so its pods call Batchyard at the same address as pods of the server's own cluster. " +
				"Shared pods, files and reports work only if they can reach it; if not, give the cluster a url"
			warnings = append(warnings, fmt.Sprintf(format, cluster.Name))
		}
	}
	return warnings
}
