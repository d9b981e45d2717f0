package scenarios_test

import (
	"fmt"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestDependantsStopWithAFailureAndRunAfterItsRestart(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	p := newScriptedJobs(t, e)
	b := e.SubmitBatch(p.batch(`jobScheduleDescriptions:
  - {jobId: left, command: ['true']}
  - {jobId: right}
  - {jobId: join, command: ['true'], dependsOn: [left, right]}`))
	right := b.JobStatuses[1].Name
	join := b.JobStatuses[2].Name
	mustMention(t, b.JobStatuses[2].Message, `Waiting for "left", "right" to succeed`)
	e.AwaitJob(join, "one dependency to be left", func(job api.JobStatus) bool {
		return job.Message == `Waiting for "right" to succeed.`
	})

	p.run(right, 1, "false")
	awaitOverview(e.Client, b.Name, "Failed JobsFailed: Succeeded NonZeroExitCode DependencyFailed")
	mustMention(t, e.Job(join).Message, `It needs "right"`)

	p.run(right, 2, "true")
	e.Post("/jobs/"+right+"/restart", nil)
	mustEqual(t, "a wait straight after", waitOn(e.Client, "timeout=200&job="+join).Result, api.WaitVerdictSatisfied)
	if before, after := e.Job(right), e.Job(join); after.Created.Before(*before.Ended) {
		t.Errorf("%s was created before the end of %s", harness.JSON(after), harness.JSON(before))
	}
}

func TestImpossibleDependenciesAreRefused(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	for want, request := range map[string]string{
		"makes a cycle":        "jobScheduleDescriptions: [{jobId: a, dependsOn: [b]}, {jobId: b, dependsOn: [a]}]",
		"no job in this batch": "jobScheduleDescriptions: [{dependsOn: [a]}]",
		"several jobs":         "jobScheduleDescriptions: [{jobId: a}, {jobId: a}, {dependsOn: [a]}]",
		"after[0]":             "after: [batch-computeaaaaaaaaa-20260101000000-aaaaaaaa]\njobScheduleDescriptions: [{}]",
	} {
		mustMention(t, string(e.Expect(422, "POST", "/batches", request).Body), want)
	}
	mustEqual(t, "batches stored", len(harness.Decode[[]api.BatchStatus](t, e.Get("/batches"))), 0)
}

func TestAWideFanOutAndFanInFollowTheirRoot(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	const width = 1100
	jobs := []api.JobScheduleDescription{{JobID: "root", Suspend: true}}
	var join api.JobScheduleDescription
	for i := range width {
		jobs = append(jobs, api.JobScheduleDescription{JobID: fmt.Sprint(i), DependsOn: []string{"root"}, Suspend: true})
		join.DependsOn = append(join.DependsOn, fmt.Sprint(i))
	}
	b := e.SubmitBatch(api.BatchScheduleDescription{JobScheduleDescriptions: append(jobs, join)})
	root := b.JobStatuses[0].Name
	lastBranch := b.JobStatuses[width].Name
	joined := b.JobStatuses[width+1].Name

	e.Post("/jobs/"+root+"/stop", nil)
	awaitOverview(e.Client, b.Name, fmt.Sprint("Stopped JobsStopped: StopRequested DependencyFailed*", width+1))

	e.Post("/jobs/"+root+"/restart", nil)
	e.Post("/jobs/"+root+"/resume", nil)
	e.Post("/jobs/"+lastBranch+"/resume", nil)
	awaitCounts(e.Client, b.Name, api.Counts{Total: width + 2, Succeeded: 2, Waiting: width})
	want := fmt.Sprintf(`Waiting for "0", "1", "2", "3", "4" and %d more to succeed.`, width-6)
	e.AwaitJob(joined, want, func(job api.JobStatus) bool { return job.Message == want })
}

func TestAScaleDownStopsTheDependantsOfWhatItRemoves(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	b := e.SubmitBatch("jobScheduleDescriptions: [{dependsOn: [a]}, {jobId: a, suspend: true}]")

	e.Expect(422, "PATCH", "/batches/"+b.Name, "count: 3")
	e.Expect(200, "PATCH", "/batches/"+b.Name, "count: 1")

	awaitOverview(e.Client, b.Name, "Stopped JobsStopped: DependencyFailed")
}

func TestBatchesFollowThoseTheyRunAfter(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	after := func(upstream, fields string) string {
		return e.SubmitBatch("after: [" + upstream + "]\njobScheduleDescriptions: [{}]\n" + fields).Name
	}
	first := e.SubmitBatch("suspend: true\njobScheduleDescriptions: [{}]").Name
	second := after(first, "")
	third := after(second, "")
	mustMention(t, e.Batch(second).JobStatuses[0].Message, "Waiting for batch "+first)

	e.Post("/batches/"+first+"/stop", nil)
	awaitOverview(e.Client, third, "Stopped DependencyFailed: DependencyFailed")
	late := after(first, "count: 600\nsuspend: true")
	awaitCounts(e.Client, late, api.Counts{Total: 600, Stopped: 600})
	e.Expect(200, "PATCH", "/batches/"+late, "count: 601")
	awaitCounts(e.Client, late, api.Counts{Total: 601, Stopped: 601})

	e.Post("/batches/"+first+"/resume", nil)
	e.Post("/batches/"+first+"/restart", nil)
	mustEqual(t, "a wait straight after", waitOn(e.Client, "timeout=0&batch="+third).Result, api.WaitVerdictTimedOut)
	for _, name := range []string{first, second, third} {
		awaitOverview(e.Client, name, "Succeeded: Succeeded")
	}
	awaitCounts(e.Client, late, api.Counts{Total: 601, Waiting: 601})
	if before, after := e.Batch(second), e.Batch(third); after.JobStatuses[0].Created.Before(*before.JobStatuses[0].Ended) {
		t.Errorf("%s was created before the end of %s", harness.JSON(after), harness.JSON(before))
	}

	orphaned := after(late, "")
	e.Expect(200, "DELETE", "/batches/"+late, nil)
	awaitOverview(e.Client, orphaned, "Stopped DependencyFailed: DependencyFailed")
}
