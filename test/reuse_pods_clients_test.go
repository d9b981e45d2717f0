package test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/shortjobs"
	"github.com/batchyard/batchyard/test/harness"
)

// submittedBatch runs a command that submits work, and reads the batch that it made.
func submittedBatch(t *testing.T, e *harness.Env, stdin string, args ...string) api.BatchStatus {
	t.Helper()
	result := script(t, e.Client, stdin, args...)
	result.wantNoWarning()
	return e.Batch(strings.TrimSpace(result.stdout))
}

func TestTheReusePodsFlagWinsOverTheFileAndTheComponent(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("    reusePods: true"))
	rows := writeFile(t, "site\nnorth\nsouth\n")
	const job = "suspend: true\ncommand: [echo, '${row.site}']\n"
	const batch = "suspend: true\njobScheduleDescriptions: [{command: [echo, '${row.site}']}]\n"
	const plainBatch = "suspend: true\njobScheduleDescriptions: [{command: [echo]}]\n"

	for _, test := range []struct {
		inFile string
		flags  []string
		want   bool
	}{
		{"", nil, true},
		{"reusePods: false", nil, false},
		{"reusePods: false", []string{"--reuse-pods"}, true},
		{"reusePods: true", []string{"--reuse-pods=false"}, false},
		{"", []string{"--reuse-pods=false"}, false},
	} {
		submit := append([]string{"submit", "-"}, test.flags...)
		each := append([]string{"submit", "-", "--each", rows}, test.flags...)
		what := harness.JSON(test.flags) + " on a file with " + harness.JSON(test.inFile)
		wantSame(t, "a batch, "+what, submittedBatch(t, e, plainBatch+test.inFile, submit...).ReusePods, test.want)
		wantSame(t, "rows of a batch, "+what, submittedBatch(t, e, batch+test.inFile, each...).ReusePods, test.want)
		wantSame(t, "rows of a job, "+what, submittedBatch(t, e, job+test.inFile, each...).ReusePods, test.want)
	}
}

func TestTheClientsShowSharedPodsAndUsage(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	const request = "batchId: shared\njobScheduleDescriptions: [{jobId: fine}, {command: ['false']}]"
	submitted := script(t, e.Client, request, "submit", "-", "--reuse-pods", "--wait").want(1, "1 succeeded, 1 failed")
	b := e.Batch(strings.TrimSpace(submitted.stdout))

	script(t, e.Client, "", "get", "shared").want(0, "Reuses pods:")
	script(t, e.Client, "", "get", "shared/fine").want(0, "Program time:", "CPU time:", "Peak memory:", "MEMORY")
	script(t, e.Client, "", "results", "shared").want(0, "TIME", "CPU", "MEMORY")
	for _, format := range []string{"csv", "json", "jsonl", "yaml"} {
		script(t, e.Client, "", "results", "shared", "-o", format).want(0, "peakMemoryBytes")
	}

	u := newConsoleUser(t, e)
	u.open("/console/compute/batches/" + b.Name).shows("reused from job to job")
	u.open("/console/compute/batches/"+b.Name+"/results").shows(`"usage":`, `"cpuSeconds":`)
	u.open("/console/compute/jobs/"+b.JobStatuses[1].Name).shows("Program time", "CPU time", "Peak memory")
	u.open("/console/compute/submit").shows("reusePods: true")
}

func TestASingleJobCanRunAsInASharedPod(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())

	script(t, e.Client, "", "run", "--id", "run", "--reuse-pods", "--", "echo", "$(HOME) $$").want(0, "$(HOME) $$\n")
	script(t, e.Client, "jobId: flag", "submit", "-", "--reuse-pods", "--wait").want(0)
	script(t, e.Client, "jobId: file\nreusePods: true", "submit", "-", "--wait").want(0)

	// Only a runner measures CPU time.
	for _, id := range []string{"run", "flag", "file"} {
		script(t, e.Client, "", "get", id).want(0, "Job:", "CPU time:")
	}
}

// countSamples gives a client whose requests for a sample of succeeded jobs are counted.
// To that client the batch seems deleted after a few reads, which ends a wait.
func countSamples(t *testing.T, e *harness.Env, batchName string) (harness.Client, *atomic.Int32) {
	const readsAllowed = 4
	samples := new(atomic.Int32)
	var reads atomic.Int32
	proxy := httputil.NewSingleHostReverseProxy(harness.Must(url.Parse(e.URL))(t))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("phase") == "Succeeded" {
			samples.Add(1)
		}
		if strings.HasSuffix(r.URL.Path, "/batches/"+batchName) && reads.Add(1) > readsAllowed {
			r.URL.Path = strings.TrimSuffix(r.URL.Path, batchName) + "deleted"
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	client := e.Client
	client.URL = server.URL
	return client, samples
}

func TestTheClientsSuggestReusePodsForManyShortJobs(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	// Only a sample's worth of the jobs run, which keeps the test short and the batch unfinished.
	jobs := make([]api.JobScheduleDescription, 50)
	for i := shortjobs.SampleSize; i < len(jobs); i++ {
		jobs[i].Suspend = true
	}
	name := e.SubmitBatch(harness.Jobs(jobs...)).Name

	script(t, e.Client, "", "wait", name, "--min-succeeded", "20").want(0, "--reuse-pods")

	counted, samples := countSamples(t, e, name)
	waited := script(t, counted, "", "wait", name).want(1, "was deleted")
	wantSame(t, "suggestions in a wait of several polls", strings.Count(waited.stderr, "--reuse-pods"), 1)
	wantSame(t, "samples read", samples.Load(), 1)

	got := script(t, e.Client, "", "get", name, "-o", "json").want(0, "--reuse-pods")
	wantSame(t, "standard output is JSON alone", json.Valid([]byte(got.stdout)), true)

	u := newConsoleUser(t, e)
	page := "/console/compute/batches/" + name
	u.open(page).shows(shortjobs.Finding, "reusePods: true").hides("reused from job to job")
	u.send(200, "GET", page, nil, "X-Console-Refresh", "1").shows(shortjobs.Finding)
	// This tab lists no succeeded job, so a live update leaves the suggestion as it is.
	u.open(page + "?phase=Waiting").shows(shortjobs.Finding)
	u.send(200, "GET", page+"?phase=Waiting", nil, "X-Console-Refresh", "1").shows(`id="suggestion" class="callout" data-keep`)
}
