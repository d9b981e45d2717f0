package cli_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/batchyard/batchyard/api"
)

// The clusters are namespaces that every control plane has. No node has the label by which cramped picks an architecture.
const clustersConfig = `
defaultComponent: picked
clusters:
  - {name: second, namespace: kube-public, maxParallel: 20, budget: {cpu: 8}}
  - {name: cramped, namespace: kube-node-lease, nodeLabels: {architecture: example.com/absent}}
  - {name: retired, namespace: kube-system, drain: true}
  - {name: away, kubeconfig: missing.kubeconfig}
components:
  - {name: picked, image: 'localhost/busybox:1', clusters: [default, second, retired, away], maxReplicas: 3}
  - {name: moved, image: 'localhost/busybox:1', clusters: [cramped, second]}
  - {name: gangs, image: 'localhost/busybox:1', clusters: [default, second], maxReplicas: 3}
`

func TestClustersAndGangs(t *testing.T) {
	c := operator(t, "clusters")
	address := logged(c.start("serve", "--config", c.file("config.yaml", clustersConfig)), "serving")
	awaitClusters(c.with("BATCHYARD_URL=" + address))
	in := func(t *testing.T, component string) command {
		return command{t: t}.with("BATCHYARD_URL="+address, "BATCHYARD_COMPONENT="+component)
	}
	sideBySide(t, map[string]func(*testing.T){
		"a moved attempt is no failure":            func(t *testing.T) { checkMove(in(t, "moved")) },
		"a gang shows the rank that failed":        func(t *testing.T) { checkFailedGang(in(t, "gangs"), address) },
		"a partly placed gang says why it waits":   func(t *testing.T) { checkPartlyPlacedGang(in(t, "gangs")) },
		"each cluster is listed and can be picked": func(t *testing.T) { checkClusters(in(t, "picked")) },
	})
}

// awaitClusters waits until the server has tried each cluster. Before that, a job could pass over one that it prefers.
func awaitClusters(c command) {
	var table string
	settled := poll(func() bool {
		table = c.ok("list", "clusters").stdout
		return strings.Count(table, "Unavailable") == 1 && strings.Count(table, "Ready") == 3 && strings.Contains(table, "missing.kubeconfig")
	})
	if !settled {
		c.t.Fatalf("the clusters never settled:\n%s", table)
	}
}

func checkClusters(c command) {
	waiting := c.start("run", "--id", "stranded", "--count", "2", "--cluster", "away", "--", "true")
	c.ok("run", "--id", "there", "--cluster", "second", "--", "echo", "hello").printsOnly("hello\n")
	c.ok("get", "there").prints("Cluster: second", "MEMORY CLUSTER").lacks("Replicas", "RANK")
	c.ok("list", "--cluster", "second", "-o", "wide").prints("there", "USER CLUSTER", " second").lacks("stranded")
	c.ok("list", "jobs", "--cluster", "retired").lacks("there")
	c.exits(2, "list", "batches", "--cluster", "second").says("--cluster filters only jobs")
	c.ok("run", "--cluster", "second", "--replicas", "2", "--dry-run", "--", "true").prints("CLUSTER REPLICAS", "second 2")
	waiting.await(1, "waits: ClusterUnavailable")
	c.ok("get", "stranded").prints("Held back: ClusterUnavailable")

	table := c.ok("list", "clusters").prints(
		"NAME STATE LIVE LIMIT STARTING STUCK NAMESPACE",
		"default Ready", "second Ready", " 20 ", "kube-public", "retired Drain", "away Unavailable",
		"second cpu 0 8 0%",
		"away is unavailable since", "missing.kubeconfig",
	)
	for line := range strings.Lines(table.stdout) {
		if len(line) > 81 && !strings.HasPrefix(line, "away is") {
			c.t.Errorf("this line is wider than 80 columns: %s", line)
		}
	}
	clusters := decoded[[]api.Cluster](c.ok("list", "clusters", "-o", "json"))
	if len(clusters) != 5 || clusters[0].Name != "default" {
		c.t.Errorf("got %+v", clusters)
	}
	c.ok("__complete", "run", "--cluster", "").prints("default second retired away").lacks("cramped")

	c.ok("restart", "stranded", "--cluster", "default")
	waiting.wait().exited(0).says("2 succeeded")
	member := decoded[api.BatchStatus](c.ok("get", "stranded", "-o", "json")).JobStatuses[0]
	c.ok("get", member.Name).prints("Cluster: default")

	c.exits(2, "run", "--cluster", "cramped", "--", "true").says("cramped", "not a cluster of the component")
	c.exits(2, "run", "--replicas", "0", "--", "true").says("--replicas must be 1 or more")
	c.exits(2, "run", "--replicas", "4", "--", "true").says("maxReplicas")
	checkFlagsOverFiles(c)
}

func checkFlagsOverFiles(c command) {
	const job = "cluster: default\nreplicas: 3\ncommand: ['true']\n"
	flags := []string{"submit", "-", "--dry-run", "--strict", "-o", "json", "--cluster", "second", "--replicas", "2"}
	single := decoded[api.JobStatus](c.reading(job).ok(flags...))
	counted := decoded[api.BatchStatus](c.reading(job + "count: 2").ok(flags...))
	listed := decoded[api.BatchStatus](c.reading("jobScheduleDescriptions: [{}, {cluster: default, replicas: 3}]").ok(flags...))
	for name, test := range map[string]struct {
		job      api.JobStatus
		cluster  string
		replicas int32
	}{
		"a single job":                {single, "second", 2},
		"a job with a count":          {counted.JobStatuses[1], "second", 2},
		"a batch's job":               {listed.JobStatuses[0], "second", 2},
		"a batch's job with settings": {listed.JobStatuses[1], "default", 3},
	} {
		if got := test.job.Resolved; got.Cluster != test.cluster || *got.Replicas != test.replicas {
			c.t.Errorf("%s has %d replicas in %s, want %d in %s", name, *got.Replicas, got.Cluster, test.replicas, test.cluster)
		}
	}
}

func checkMove(c command) {
	const note = "Attempt 1 never started, and spent no restart. Cluster cramped had no room for the job, which goes to another. Unschedulable"
	settings := c.file("settings.yaml", "runtime: {architecture: "+runtime.GOARCH+"}")
	c.ok("run", "--id", "mover", "--settings", settings, "--", "echo", "arrived").
		printsOnly("arrived\n").says(note).lacks("Failed", "warning")
	c.ok("get", "mover").prints("Cluster: second", "1 Stopped Moved", "cramped 2 Succeeded", note).lacks("Failed")
}

func checkPartlyPlacedGang(c command) {
	// The node has eight GPUs, so only one rank gets a place.
	running := c.start("run", "--id", "half", "--replicas", "2", "--gpu", "5", "--", "sh", "-c", "trap 'exit 143' TERM; sleep 600 & wait")
	running.await(1, "Insufficient nvidia.com/gpu")
	c.ok("stop", "half")
	running.wait().exited(1)
}

func checkFailedGang(c command, address string) {
	// Rank 2 fails once the others have written their logs.
	const script = `
		echo "I am $BATCHYARD_RANK of $BATCHYARD_REPLICAS"
		[ -z "$MENDED" ] || exit 0
		trap 'exit 143' TERM
		touch "$0$BATCHYARD_RANK"
		[ "$BATCHYARD_RANK" = 2 ] || { sleep 600 & wait; }
		until [ -e "${0}0" ] && [ -e "${0}1" ]; do sleep 0.1; done
		exit 7`
	marks := filepath.Join(c.t.TempDir(), "rank")
	c.exits(1, "run", "--id", "gang", "--cluster", "second", "--replicas", "3", "--", "sh", "-c", script, marks).
		printsOnly("I am 0 of 3\n").
		says("the log of rank 0 of 3", "Rank 2 failed. Its log ends: | I am 2 of 3", "code 7")
	c.ok("get", "gang").prints(
		"Replicas: 3", "Failed rank: 2",
		"RANK STATUS EXIT NODE REASON MESSAGE 0 Stopped", "It was stopped because rank 2 failed. 2 Failed 7",
	)

	c.ok("logs", "gang").printsOnly("I am 2 of 3\n")
	c.ok("logs", "gang", "--rank", "0").printsOnly("I am 0 of 3\n")
	c.ok("logs", "gang", "--rank", "1", "--follow", "--server", cutFirstLog(c.t, address)).printsOnly("I am 1 of 3\n")
	c.exits(2, "logs", "gang", "--rank", "3").says("rank")
	c.exits(2, "logs", "gang", "--rank", "-1").says("--rank must be 0 or more")

	// A copy keeps the id, which then no longer names one job.
	name := decoded[api.JobStatus](c.ok("get", "gang", "-o", "json")).Name
	copied := c.start("copy", name, "-e", "MENDED=1", "--replicas", "2", "--wait", "-o", "json")
	restarted := decoded[api.JobStatus](c.ok("restart", name, "-e", "MENDED=1", "--wait", "-o", "json"))
	if restarted.Cluster != "second" || restarted.Replicas != 3 {
		c.t.Errorf("the restart has %d replicas in %q", restarted.Replicas, restarted.Cluster)
	}
	if job := decoded[api.JobStatus](copied.wait().exited(0)); job.Cluster != "second" || job.Replicas != 2 {
		c.t.Errorf("the copy has %d replicas in %q", job.Replicas, job.Cluster)
	}
}

// inFrontOf passes requests on to a server, but for those that intercept reports to have answered.
func inFrontOf(t *testing.T, address string, intercept func(http.ResponseWriter, *http.Request) bool) string {
	target, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !intercept(w, r) {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// cutFirstLog breaks off the first log that is asked for, just after its header.
func cutFirstLog(t *testing.T, address string) string {
	var cut atomic.Bool
	return inFrontOf(t, address, func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, "/logs") || cut.Swap(true) {
			return false
		}
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	})
}

func TestAnOlderServerIsNotGivenAClusterOrReplicas(t *testing.T) {
	c := user(t, "older")
	older := inFrontOf(t, dev.env["BATCHYARD_URL"], func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodGet {
			t.Errorf("%s %s was sent", r.Method, r.URL)
			return true
		}
		if !strings.HasSuffix(r.URL.Path, "/clusters") {
			return false
		}
		w.WriteHeader(http.StatusNotFound)
		_, _ = io.WriteString(w, `{"message": "no route is at \"/api/v1/clusters\""}`) // a failure shows in the command
		return true
	})
	name := c.submit(`{"suspend": true}`)
	c = c.with("BATCHYARD_URL=" + older)

	const refusal = "too old for cluster and replicas"
	c.exits(2, "run", "--replicas", "2", "--", "true").says(refusal)
	c.reading("jobScheduleDescriptions: [{}, {cluster: east}]").exits(2, "submit", "-").says(refusal)
	c.exits(2, "restart", name, "--cluster", "east").says(refusal)
	c.exits(2, "copy", name, "--settings", c.file("settings.yaml", "replicas: 2")).says(refusal)
	c.exits(2, "logs", name, "--rank", "1").says("too old for --rank")
	c.exits(2, "list", "clusters").says("too old for clusters")

	// Nor is it given a start time, which it would ignore even if that cannot be read.
	c.exits(2, "run", "--in", "1h", "--", "true").says("too old for start times")
	c.reading("startAt: 2099-03-01T22:00:00Z").exits(2, "submit", "-").says("too old for start times")
	c.reading("startAt: tonight").exits(2, "submit", "-").says("startAt: must be a time")
	c.reading("jobScheduleDescriptions: [{}, {startAt: tonight}]").exits(2, "submit", "-").says("[1].startAt: must be a time")
}
