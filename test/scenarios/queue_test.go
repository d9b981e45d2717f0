//go:build !e2e

package scenarios_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func endlessJobs(count int32) api.BatchScheduleDescription {
	return api.BatchScheduleDescription{
		Count:                   &count,
		JobScheduleDescriptions: []api.JobScheduleDescription{harness.Shell(harness.UntilStopped)},
	}
}

func runningJobs(c harness.Client) []api.JobStatus {
	return harness.Decode[[]api.JobStatus](c.T, c.Get("/jobs?status=Running"))
}

func awaitRunningJobs(c harness.Client, n int) []api.JobStatus {
	c.T.Helper()
	return harness.Await(c.T, fmt.Sprint(n, " running jobs"), func() []api.JobStatus { return runningJobs(c) },
		func(jobs []api.JobStatus) bool { return len(jobs) == n })
}

// handOver starts another replica and stops the leader.
func handOver(e *harness.Env) *harness.Env {
	next := e.Replica()
	next.Start()
	e.Stop()
	return next
}

func TestEachLimitHoldsAcrossFailoverAndNamesItself(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("    maxParallel: 3", "  - {name: other, image: localhost/busybox:1}", "maxParallel: 4"))
	narrow := endlessJobs(3)
	narrow.MaxParallel = 1
	byBatch := e.SubmitBatch(narrow)
	awaitRunningJobs(e.Client, 1)
	byComponent := e.SubmitBatch(endlessJobs(5))
	awaitRunningJobs(e.Client, 3)
	byAll := e.Component("other").SubmitBatch(endlessJobs(3))
	awaitRunningJobs(e.Component("other"), 1)

	e = handOver(e)
	// A job that replaces a stopped one shows that the new leader has filled every slot that it may.
	e.Post("/jobs/"+byBatch.JobStatuses[0].Name+"/stop", nil)
	e.AwaitStatus(byBatch.JobStatuses[0].Name, api.StateStopped)
	harness.Await(t, "four running jobs", func() int { return len(runningJobs(e.Client)) + len(runningJobs(e.Component("other"))) },
		func(n int) bool { return n == 4 })
	e.Post("/batches/"+byBatch.Name+"/suspend", nil)

	e.Component("other").AwaitReason(byAll.JobStatuses[2].Name, "GlobalMaxParallel")
	e.Component("other").Post("/batches/"+byAll.Name+"/stop", nil)
	e.Post("/batches/"+byBatch.Name+"/resume", nil)
	e.AwaitReason(byBatch.JobStatuses[2].Name, "BatchMaxParallel")
	e.AwaitReason(byComponent.JobStatuses[4].Name, "ComponentMaxParallel")
	awaitRunningJobs(e.Client, 3)
	harness.Await(t, "three Kubernetes Jobs", func() int { return len(e.KubeJobs("")) }, func(n int) bool { return n == 3 })
}

func TestOneJobBehindAHundredThousandGetsTheNextSlotAfterFailover(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("    maxParallel: 1"))
	large := harness.Decode[api.BatchStatus](t, e.Post("/batches?jobs=false", endlessJobs(100_000)))
	first := awaitRunningJobs(e.Client, 1)[0]
	single := e.SubmitJob(harness.Shell(harness.UntilStopped))

	e = handOver(e)
	e.Post("/jobs/"+first.Name+"/stop", nil)
	if harness.SharedPods(t) {
		// Against an equal claim a runner keeps its slot for ten seconds, and goes on taking jobs.
		e.AwaitJob(single.Name, "the runner's turn to end", func(job api.JobStatus) bool {
			for _, running := range runningJobs(e.Client) {
				if running.BatchName == large.Name {
					e.Post("/jobs/"+running.Name+"/stop", nil)
				}
			}
			return job.Status == api.StateRunning
		})
	}
	e.AwaitStatus(single.Name, api.StateRunning)

	// The stop is acknowledged, and shows on every job, before it has reached their rows. Other work goes on.
	e.Post("/batches/"+large.Name+"/stop", nil)
	last := harness.Decode[[]api.JobStatus](t, e.Get("/batches/"+large.Name+"/jobs?limit=1000"))[999]
	if last.Status != api.StateStopped {
		t.Errorf("got %s", harness.JSON(last))
	}
	e.Post("/jobs/"+single.Name+"/stop", nil)
	e.AwaitStatus(e.SubmitJob(nil).Name, api.StateSucceeded)
	e.Expect(http.StatusOK, http.MethodDelete, "/batches/"+large.Name, nil)
	e.Expect(http.StatusNotFound, http.MethodGet, "/jobs/"+last.Name, nil)
}

func TestHigherPriorityStartsFirst(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("    maxParallel: 1"))
	e.SubmitBatch(endlessJobs(1))
	awaitRunningJobs(e.Client, 1)
	var order []string
	for _, priority := range []int32{-1, 0, 7} {
		request := harness.Shell(harness.UntilStopped)
		request.Priority = priority
		order = slices.Insert(order, 0, e.SubmitJob(request).Name)
	}

	current := runningJobs(e.Client)[0].Name
	for _, next := range order {
		e.Post("/jobs/"+current+"/stop", nil)
		current = e.AwaitStatus(next, api.StateRunning).Name
	}
}

func TestJobsOfDifferentShapesStartInRequestOrder(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	request := api.BatchScheduleDescription{MaxParallel: 1}
	for _, memory := range []string{"30Mi", "60Mi", "30Mi"} {
		job := harness.Shell(harness.UntilStopped)
		job.Resources = &api.Resources{Requests: api.ResourceList{"memory": memory}}
		request.JobScheduleDescriptions = append(request.JobScheduleDescriptions, job)
	}
	jobs := e.SubmitBatch(request).JobStatuses
	if harness.SharedPods(t) {
		// Only the runners start in request order. Each takes all the jobs that fit its pod.
		jobs = []api.JobStatus{jobs[0], jobs[2], jobs[1]}
	}
	for _, job := range jobs {
		e.AwaitStatus(job.Name, api.StateRunning)
		e.Post("/jobs/"+job.Name+"/stop", nil)
	}
}

func TestComponentsShareByWeightAcrossFailover(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("    weight: 3", "  - {name: light, image: localhost/busybox:1}", "maxParallel: 4"))
	filler := e.SubmitBatch(endlessJobs(4))
	awaitRunningJobs(e.Client, 4)
	e.Component("light").SubmitBatch(endlessJobs(20))
	e.SubmitBatch(endlessJobs(20))

	e = handOver(e)
	e.Post("/batches/"+filler.Name+"/stop", nil)
	e.AwaitCompleted(filler.Name)

	awaitRunningJobs(e.Client, 3)
	awaitRunningJobs(e.Component("light"), 1)
}

func TestUnschedulableJobsStayInPostgresAndStarveNoOthers(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("    maxParallel: 4"))
	unfit := endlessJobs(50)
	unfit.Priority = 9
	unfit.DefaultRadixJobComponentConfig.Resources = &api.Resources{Requests: api.ResourceList{"cpu": "500"}}
	stuck := e.SubmitBatch(unfit)
	e.AwaitReason(stuck.JobStatuses[0].Name, "Unschedulable")

	e.AwaitStatus(e.SubmitJob(nil).Name, api.StateSucceeded)

	if harness.SharedPods(t) {
		// Here runners hold the slots, and all the jobs wait for them alike.
		e.AwaitReason(stuck.JobStatuses[49].Name, "Unschedulable")
		want(t, "runners that hold slots, of the 4", len(e.KubeJobs(stuck.Name)), 2)
		return
	}
	e.AwaitReason(stuck.JobStatuses[49].Name, "MaxStarting")
	if active := e.Batch(stuck.Name).Counts.Active; active != 2 {
		t.Errorf("%d unschedulable jobs hold slots, want half of the 4", active)
	}
}

func TestSubmitsPastMaxQueuedAreRefusedUntilThereIsRoom(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("    maxQueued: 5"))
	codes := make([]int, 20)
	var submits sync.WaitGroup
	for i := range codes {
		submits.Go(func() { codes[i] = e.Do(http.MethodPost, "/jobs", `{"suspend": true}`).Code })
	}
	submits.Wait()
	counts := map[int]int{}
	for _, code := range codes {
		counts[code]++
	}
	if counts[http.StatusOK] != 5 || counts[http.StatusTooManyRequests] != 15 {
		t.Errorf("replies by code: %v", counts)
	}
	reply := e.Expect(http.StatusTooManyRequests, http.MethodPost, "/jobs", nil)
	if reply.Header.Get("Retry-After") == "" || !strings.Contains(string(reply.Body), "maxQueued") {
		t.Errorf("got %v %s", reply.Header, reply.Body)
	}

	e.Post("/jobs/stop", nil)
	e.SubmitJob(`{"suspend": true}`)
}

func TestResumingAMemberWarnsOnlyWhileItsBatchIsSuspended(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	b := e.SubmitBatch(api.BatchScheduleDescription{Suspend: true, JobScheduleDescriptions: make([]api.JobScheduleDescription, 1)})
	resume := func() []string {
		return harness.Decode[api.Status](t, e.Post("/jobs/"+b.JobStatuses[0].Name+"/resume", nil)).Warnings
	}

	mustMention(t, fmt.Sprint(resume()), "until batch "+b.Name+" is resumed too")

	e.Post("/batches/"+b.Name+"/resume", nil)
	mustEqual(t, "warnings", len(resume()), 0)
}
