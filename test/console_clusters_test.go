package test

import (
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestConsoleShowsClustersOnlyWhereThereAreSeveral(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	u := newConsoleUser(t, e)
	harness.Await(t, "the cluster to be ready", func() []api.Cluster {
		return harness.Decode[[]api.Cluster](t, e.Get("/clusters"))
	}, func(clusters []api.Cluster) bool { return clusters[0].State == api.ClusterStateReady })
	u.open("/").hides(`id="clusters"`)

	second := e.Namespace + "-second"
	if err := harness.Stack.CreateNamespace(t.Context(), second); err != nil {
		t.Fatal(err)
	}
	several := harness.Config(
		"    clusters: [default, second, away]",
		"    maxReplicas: 2",
		"clusters:",
		"  - {name: second, namespace: "+second+", maxParallel: 7, budget: {cpu: 9}}",
		"  - {name: away, kubeconfig: '/missing/<b>'}",
	)
	if err := e.App.Reload(t.Context(), harness.Parse(t, several)); err != nil {
		t.Fatal(err)
	}
	gang := e.SubmitJob(`{"cluster": "second", "replicas": 2, "command": ["sh", "-c", "echo I am $BATCHYARD_RANK"]}`)
	stranded := e.SubmitJob(`{"cluster": "away"}`)
	e.AwaitCause(stranded.Name, "ClusterUnavailable", "/missing")
	e.AwaitStatus(gang.Name, api.StateSucceeded)

	u.open("/").
		shows(`id="cluster-default"`, "Namespace "+second, "of 7 active", "of 9", ">Unavailable<", "/missing/<b>").
		shows(`href="/console/compute/jobs?cluster=second"`).
		hides("/missing/<b>")
	u.open("/console/compute/jobs?cluster=second").shows("Jobs in cluster second", gang.Name).hides(stranded.Name)

	page := "/console/compute/jobs/" + gang.Name
	u.open(page).
		shows("<dt>Cluster</dt><dd>second</dd>", "in second", "Log of attempt 1, rank 0", `id="rank-0"`, `id="rank-1"`).
		hides(`id="pods"`)
	u.open(page+"?rank=1").shows("Log of attempt 1, rank 1", "/log?attempt=1&rank=1&follow")
	wantSame(t, "the log of rank 1", u.open(page+"/log?attempt=1&rank=1").text, "I am 1\n")
	for _, rank := range []string{"2", "-1", "one"} {
		u.send(404, "GET", page+"?rank="+rank, nil).shows("has no rank")
	}
}
