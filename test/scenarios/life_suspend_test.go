package scenarios_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestAHoldLetsRunningWorkEndAndStartsNoMore(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	p := newScriptedJobs(t, e)
	b := e.SubmitBatch(p.batch("maxParallel: 1\njobScheduleDescriptions: [{}, {suspend: true}, {}, {command: ['true']}]"))
	first := b.JobStatuses[0].Name
	held := b.JobStatuses[1].Name
	stopped := b.JobStatuses[2].Name
	awaitOverview(e.Client, b.Name, "Active: Running Suspended BatchMaxParallel*2")

	e.Post("/batches/"+b.Name+"/suspend", nil)
	e.Post("/jobs/"+stopped+"/stop", nil)
	p.run(first, 1, "true")
	awaitOverview(e.Client, b.Name, "Active Suspended: Succeeded Suspended StopRequested Suspended")

	e.Post("/jobs/"+stopped+"/resume", nil)
	e.Post("/batches/"+b.Name+"/resume", nil)
	awaitOverview(e.Client, b.Name, "Active: Succeeded Suspended StopRequested Succeeded")
	if harness.SharedPods(t) {
		e.AwaitClean() // no runner stays for the held job
	}
	mustEqual(t, "the held job's Kubernetes Jobs", len(e.KubeJobs(held)), 0)
}

func TestAnEarlierAttemptsPodDoesNotLiftAHold(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("cluster: {keepFinishedFor: 1h}"))
	name := e.AwaitStatus(e.SubmitJob(nil).Name, api.StateSucceeded).Name

	e.Post("/jobs/"+name+"/suspend", nil)
	e.Post("/jobs/"+name+"/restart", nil)
	e.AwaitStatus(e.SubmitJob(nil).Name, api.StateSucceeded) // by now the launcher has skipped the held job

	mustEqual(t, "attempts", attemptReasons(e.Client, name), "Succeeded Waiting/Suspended")
	e.Post("/jobs/"+name+"/resume", nil)
	mustEqual(t, "attempt", e.AwaitStatus(name, api.StateSucceeded).Attempt, 2)
}

func TestAHoldFreesTheSlotOfAJobThatCouldNotBeCreated(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("    maxParallel: 1"))
	obstacle, stuckReason := cannotStart(t)
	stuck := e.AwaitReason(e.SubmitJob(obstacle).Name, stuckReason).Name
	next := e.SubmitJob(nil).Name

	e.Post("/jobs/"+stuck+"/suspend", nil)

	e.AwaitStatus(next, api.StateSucceeded)
	mustEqual(t, "attempts", attemptReasons(e.Client, stuck), "Waiting/Suspended")
}

// A delayedCreates transport answers no create of a Job, and lets the test deliver it later.
type delayedCreates struct {
	http.RoundTripper
	sent chan func() (*http.Response, error)
}

func (d delayedCreates) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method != http.MethodPost || !strings.HasSuffix(r.URL.Path, "/jobs") {
		return d.RoundTripper.RoundTrip(r)
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	late := r.Clone(context.WithoutCancel(r.Context()))
	late.Body = io.NopCloser(bytes.NewReader(body))
	select {
	case d.sent <- func() (*http.Response, error) { return d.RoundTripper.RoundTrip(late) }:
	case <-r.Context().Done():
	}
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func TestAJobCreatedButNotRecordedIsAdoptedUnderAHold(t *testing.T) {
	t.Parallel()
	e := harness.Prepare(t, harness.Config())
	sent := make(chan func() (*http.Response, error), 1)
	successor := e.Replica()
	e.Options.Cluster.Wrap(func(next http.RoundTripper) http.RoundTripper { return delayedCreates{next, sent} })
	e.Start()
	name := e.SubmitJob(nil).Name
	harness.Await(t, "the create", func() int { return len(sent) }, func(n int) bool { return n == 1 })
	e.Post("/jobs/"+name+"/suspend", nil)
	e.Stop()
	created := harness.Must((<-sent)())(t)
	created.Body.Close()
	mustEqual(t, "the late create", created.StatusCode, http.StatusCreated)

	successor.Start()

	if job := successor.AwaitStatus(name, api.StateSucceeded); !job.Suspended || job.Attempt != 1 || len(job.PodStatuses) != 1 {
		t.Errorf("got %s", harness.JSON(job))
	}
}
