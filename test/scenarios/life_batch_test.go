package scenarios_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func resultsOf(c harness.Client, name string) (results []api.JobResult) {
	c.T.Helper()
	for line := range bytes.Lines(c.Get("/batches/" + name + "/results").Body) {
		results = append(results, harness.Decode[api.JobResult](c.T, harness.Reply{Body: line}))
	}
	return results
}

func TestToleranceStopsTheRestAndARestartReopensTheBatch(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	p := newScriptedJobs(t, e)
	b := e.SubmitBatch(p.batch("tolerateFailures: 1\njobScheduleDescriptions: [{command: ['false']}, {}, {}, {suspend: true}]"))
	awaitOverview(e.Client, b.Name, "Active: NonZeroExitCode Running*2 Suspended")
	p.as(b.JobStatuses[2].Name, 1)

	p.run(b.JobStatuses[1].Name, 1, "false")
	awaitOverview(e.Client, b.Name, "Failed FailureToleranceExceeded: NonZeroExitCode*2 FailureToleranceExceeded*2")

	e.Post("/jobs/"+b.JobStatuses[3].Name+"/resume", nil)
	for _, job := range b.JobStatuses[1:] {
		p.run(job.Name, 2, "true")
	}
	e.Post("/batches/"+b.Name+"/restart?phase=Failed,Stopped", nil)
	awaitOverview(e.Client, b.Name, "Succeeded FailuresTolerated: NonZeroExitCode Succeeded*3")
}

func TestUntilLatchesOnAMetricAndLetsStartedJobsFinish(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	p := newScriptedJobs(t, e)
	obstacle, stuckReason := cannotStart(t)
	b := e.SubmitBatch(p.batch(`until: metrics.loss.min < 0.01 && metrics.loss.count >= 2
maxParallel: 4
jobScheduleDescriptions: [{}, {}, {suspend: true}, {` + obstacle + `}]`))
	first, second := b.JobStatuses[0].Name, b.JobStatuses[1].Name
	report := func(name, loss string) {
		p.as(name, 1).Expect(200, "PUT", "/jobs/"+name+"/report", "metrics: {loss: "+loss+"}")
	}
	report(first, "0.001")
	report(first, "0.5") // replaces the value before
	report(second, "0.2")
	awaitOverview(e.Client, b.Name, "Active: Running*2 Suspended "+stuckReason)

	report(second, "0.002")
	report(second, "0.9")
	awaitOverview(e.Client, b.Name, "Active UntilConditionMet: Running*2")

	p.run(first, 1, "true")
	p.run(second, 1, "true")
	mustEqual(t, "the wait", waitOn(e.Client, "timeout=200&batch="+b.Name).Result, api.WaitVerdictSatisfied)
	awaitOverview(e.Client, b.Name, "Succeeded UntilConditionMet: Succeeded*2")
	e.AwaitClean()
}

func TestUntilFailsWhenCountRunsOutAndGoesOnWhenItIsRaised(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	refused := e.Expect(422, "POST", "/batches", "until: succeeded + 1\njobScheduleDescriptions: [{}]")
	mustMention(t, string(refused.Body), "must be true or false")
	b := e.SubmitBatch(`
until: metrics.index.max >= 2
count: 2
labels: {search: one}
defaultRadixJobComponentConfig:
  command: [sh, -c, 'echo "{\"metrics\": {\"index\": $BATCHYARD_JOB_INDEX}}" >$BATCHYARD_REPORT_FILE']
jobScheduleDescriptions: [{payload: even}, {payload: odd}]`)
	mustEqual(t, "instances at first", len(b.JobStatuses), 1)
	mustEqual(t, "a wait for instances not yet made",
		waitOn(e.Client, "timeout=200&selector=search=one&minSucceeded=2").Result,
		api.WaitVerdictSatisfied,
	)
	awaitOverview(e.Client, b.Name, "Failed MaxInstancesReached: Succeeded*2")

	e.Expect(200, "PATCH", "/batches/"+b.Name, "count: 10")

	awaitOverview(e.Client, b.Name, "Succeeded UntilConditionMet: Succeeded*3")
	var got []string
	for _, result := range resultsOf(e.Client, b.Name) {
		got = append(got, fmt.Sprint(result.Index, " ", result.Payload, " ", result.Metrics["index"]))
	}
	mustEqual(t, "results", strings.Join(got, ", "), "0 even 0, 1 odd 1, 2 even 2")
}

func TestScalingDownShutsJobsDownAndLeavesNoHistory(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("    maxQueued: 10"))
	p := newScriptedJobs(t, e)
	b := e.SubmitBatch(p.batch("count: 2\nmaxParallel: 1\njobScheduleDescriptions: [{}]"))
	surplus := b.JobStatuses[1].Name
	e.Expect(429, "PATCH", "/batches/"+b.Name, "count: 20")
	e.Expect(200, "PATCH", "/batches/"+b.Name, "maxParallel: 2")
	p.as(surplus, 1)

	e.Expect(200, "PATCH", "/batches/"+b.Name, "count: 1")
	e.Expect(404, "GET", "/jobs/"+surplus, nil)
	e.Expect(200, "PATCH", "/batches/"+b.Name, "count: 2")

	b = awaitOverview(e.Client, b.Name, "Active: Running*2")
	if added := b.JobStatuses[1]; added.Name == surplus || *added.Index != 1 {
		t.Errorf("got %s", harness.JSON(added))
	}
	if !harness.SharedPods(t) { // a shared pod goes on to the next job
		for _, pod := range e.Pods(surplus) {
			if pod.Status.Phase == "Running" {
				t.Errorf("the surplus job's slot was taken while its pod %s ran", pod.Name)
			}
		}
	}
	harness.Await(t, "the reaper", func() []byte { return e.Get("/batches/" + b.Name + "/jobs?includeRemoving=true").Body },
		func(list []byte) bool { return !bytes.Contains(list, []byte(surplus)) })
}

func TestRequestsReachAWideBatchInTheirOrder(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	created := e.Post("/batches?jobs=false", "suspend: true\ncount: 1600\njobScheduleDescriptions: [{}]")
	name := harness.Decode[api.BatchStatus](t, created).Name
	last := resultsOf(e.Client, name)[1599].Name
	ask := func(actions ...string) {
		for _, action := range actions {
			e.Post("/batches/"+name+"/"+action, nil)
		}
	}

	ask("stop", "restart")
	mustEqual(t, "the last job, at once", attemptReasons(e.Client, last), "Stopped/StopRequested Waiting/Suspended")
	ask("stop")
	e.Post("/jobs/"+last+"/restart", nil)
	awaitCounts(e.Client, name, api.Counts{Total: 1600, Stopped: 1599, Waiting: 1})
	mustEqual(t, "its attempt", e.Job(last).Attempt, 3)

	ask("restart?phase=Stopped")
	e.Expect(200, "PATCH", "/batches/"+name, "count: 600")
	e.Expect(404, "GET", "/jobs/"+last, nil)
	ask("stop")
	e.Expect(200, "PATCH", "/batches/"+name, "count: 1200")
	e.Stop() // the next leader carries on
	e.Start()
	awaitCounts(e.Client, name, api.Counts{Total: 1200, Stopped: 600, Waiting: 600})
	results := resultsOf(e.Client, name)
	mustEqual(t, "results", len(results), 1200)
	for i, result := range results {
		if int(result.Index) != i || (result.Phase == api.PhaseStopped) != (i < 600) {
			t.Fatalf("result %d is %s", i, harness.JSON(result))
		}
	}
}

func TestRemovingAComponentNeedsConsentAndShutsItsJobsDown(t *testing.T) {
	t.Parallel()
	both := harness.Config("  - {name: old, image: localhost/busybox:1}")
	e := harness.New(t, both)
	old := e.Component("old")
	running := old.AwaitStatus(old.SubmitJob(harness.Shell(harness.UntilStopped)).Name, api.StateRunning).Name
	kept := e.SubmitJob("suspend: true").Name

	mustMention(t, fmt.Sprint(e.App.Reload(t.Context(), harness.Parse(t, harness.Config()))), "removeComponents")
	mustEqual(t, "after the refusal", old.Job(running).Status, api.StateRunning)
	mustEqual(t, "the reload", e.App.Reload(t.Context(), harness.Parse(t, harness.Config("removeComponents: [old]"))), nil)

	e.AwaitClean()
	mustEqual(t, "putting it back", e.App.Reload(t.Context(), harness.Parse(t, both)), nil)
	harness.Await(t, "the reaper", func() []api.JobStatus {
		return harness.Decode[[]api.JobStatus](t, old.Get("/jobs?includeRemoving=true"))
	}, func(jobs []api.JobStatus) bool { return len(jobs) == 0 })
	mustEqual(t, "the other component's job", e.Job(kept).Reason, "Suspended")
}
