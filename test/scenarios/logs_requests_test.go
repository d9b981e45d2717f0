//go:build !e2e

package scenarios_test

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

// logRequests counts the requests for pods' logs, and can leave them unanswered.
type logRequests struct {
	next  http.RoundTripper
	count *atomic.Int32
	hang  bool
}

func (l logRequests) RoundTrip(r *http.Request) (*http.Response, error) {
	if strings.HasSuffix(r.URL.Path, "/log") {
		if l.count.Add(1); l.hang {
			<-r.Context().Done()
			return nil, r.Context().Err()
		}
	}
	return l.next.RoundTrip(r)
}

// logOutage can fail requests for logs.
type logOutage struct {
	next  http.RoundTripper
	fails func() bool
}

func (l logOutage) RoundTrip(r *http.Request) (*http.Response, error) {
	if strings.HasSuffix(r.URL.Path, "/log") && l.fails() {
		return nil, errors.New("the node does not answer")
	}
	return l.next.RoundTrip(r)
}

func TestFinishedPodsLogOutlastsAnOutage(t *testing.T) {
	t.Parallel()
	for _, what := range []string{"node", "cluster"} {
		t.Run(what, func(t *testing.T) {
			t.Parallel()
			e := harness.Prepare(t, harness.Config())
			proxy := e.ProxyKube()
			var requests atomic.Int32
			fails := func() bool {
				n := requests.Add(1)
				if what == "cluster" && n == 1 {
					proxy.Down()
				}
				return what == "node" && n <= 4
			}
			e.Options.Cluster.Wrap(func(next http.RoundTripper) http.RoundTripper { return logOutage{next, fails} })
			e.Start()
			job := e.SubmitJob(harness.Shell("echo done")).Name
			if what == "cluster" {
				harness.Await(t, "the outage", e.Log, func(log string) bool { return strings.Contains(log, "Kubernetes cannot be used") })
				proxy.Up()
			}
			e.AwaitStatus(job, api.StateSucceeded)
			e.AwaitClean()
			expectLog(t, e, job, "", "done\n")
		})
	}
}

// runToSuccessAndStop ends one job in each way, and waits for their clean-up.
func runToSuccessAndStop(t *testing.T, hang bool, config ...string) (e *harness.Env, jobs []api.JobStatus, requests *atomic.Int32) {
	e, requests = harness.Prepare(t, harness.Config(config...)), new(atomic.Int32)
	e.Options.Cluster.Wrap(func(next http.RoundTripper) http.RoundTripper { return logRequests{next, requests, hang} })
	e.Start()
	b := e.SubmitBatch(api.BatchScheduleDescription{JobScheduleDescriptions: []api.JobScheduleDescription{harness.Shell("echo done"), harness.Shell(harness.UntilStopped)}})
	e.AwaitStatus(b.JobStatuses[1].Name, api.StateRunning)
	e.Post("/jobs/"+b.JobStatuses[1].Name+"/stop", nil)
	b = e.AwaitCompleted(b.Name)
	e.AwaitClean()
	return e, b.JobStatuses, requests
}

func TestEachPodsLogIsRequestedOnce(t *testing.T) {
	t.Parallel()
	e, jobs, requests := runToSuccessAndStop(t, false)

	expectLog(t, e, jobs[0].Name, "", "done\n")
	if n := requests.Load(); n != 2 {
		t.Errorf("two pods took %d log requests", n)
	}
}

func TestNoLogIsRequestedWhenNoneIsKept(t *testing.T) {
	t.Parallel()
	e, jobs, requests := runToSuccessAndStop(t, false, "logs: {tailBytes: 0}")

	if n := requests.Load(); n != 0 {
		t.Errorf("got %d log requests", n)
	}
	expectLog(t, e, jobs[0].Name, "", "[batchyard: the log of pod "+jobs[0].PodStatuses[0].Name+" was not captured]\n")
}

func TestLogThatNeverComesBlocksNeitherStopNorCleanUp(t *testing.T) {
	t.Parallel()
	e, jobs, _ := runToSuccessAndStop(t, true)

	for _, job := range jobs {
		expectLog(t, e, job.Name, "", "[batchyard: the log of pod "+job.PodStatuses[0].Name+" was not captured]\n")
	}
}
