package client

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

func (c *client) clusters(ctx context.Context) ([]api.Cluster, error) {
	return call[[]api.Cluster](ctx, c, repeatable, func() (*http.Response, error) { return c.api.GetClusters(ctx) })
}

func (c *client) listClusters(ctx context.Context) error {
	clusters, err := c.clusters(ctx)
	if unknownRoute(err) {
		return tooOldFor("clusters")
	}
	if err != nil {
		return err
	}
	return printList(c, clusters, listLayout[api.Cluster]{
		none:  "No clusters.",
		name:  func(cluster api.Cluster) string { return cluster.Name },
		table: c.describeClusters,
	})
}

func (c *client) describeClusters(clusters []api.Cluster) {
	headings := []string{"NAME", "STATE", "LIVE", "LIMIT", "STARTING", "STUCK", "NAMESPACE"}
	printTable(c, headings, clusters, func(cluster api.Cluster) []string {
		return []string{
			cluster.Name,
			string(cluster.State),
			strconv.Itoa(cluster.Live),
			number(optional(cluster.MaxParallel)),
			strconv.Itoa(cluster.Starting),
			strconv.Itoa(cluster.Stuck),
			cluster.Namespace,
		}
	})
	c.clusterBudgetTable(clusters)

	// A cause is a sentence, which a column would cut short.
	for _, cluster := range clusters {
		if cluster.State == api.ClusterStateUnavailable {
			c.out.Line("")
			c.out.Line("%s", outageText(cluster))
		}
	}
}

// clusterBudgetTable prints nothing if no cluster has a budget.
func (c *client) clusterBudgetTable(clusters []api.Cluster) {
	var table [][]string
	for _, cluster := range clusters {
		for _, use := range cluster.Budgets {
			table = append(table, []string{cluster.Name, use.Resource, use.Used, use.Limit, shareText(use)})
		}
	}
	if len(table) > 0 {
		c.out.Line("")
		c.out.Table([]string{"BUDGET OF", "RESOURCE", "USED", "LIMIT", "USE%"}, table)
	}
}

func outageText(cluster api.Cluster) string {
	subject := cluster.Name
	if cluster.Drain {
		subject += ", which is also being drained,"
	}
	fact := joinNonEmpty(" since ", subject+" is unavailable", timeAndAge(cluster.Since))
	return joinNonEmpty(": ", fact, cluster.Message)
}

// clusterMatters reports whether it tells the user anything to see where these attempts ran.
// It drops an error, because no command depends on the answer.
func (c *client) clusterMatters(ctx context.Context, attempts []api.Attempt) bool {
	claimed := func(a api.Attempt) bool { return a.Cluster != "" }
	elsewhere := func(a api.Attempt) bool { return claimed(a) && a.Cluster != batch.DefaultCluster }
	if slices.ContainsFunc(attempts, elsewhere) {
		return true
	}
	if !slices.ContainsFunc(attempts, claimed) {
		return false
	}
	var clusters []api.Cluster
	send := func() (*http.Response, error) { return c.api.GetClusters(ctx) }
	_ = c.sendOnce(send, func(reply *http.Response) error { return c.readJSON(reply, &clusters) })
	return len(clusters) > 1
}

// moveNote keeps an attempt that was moved from being taken for one that failed.
func moveNote(a api.Attempt) string {
	return fmt.Sprintf("Attempt %d never started, and spent no restart. %s", a.Attempt, a.Message)
}
