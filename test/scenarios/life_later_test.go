package scenarios_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/test/harness"
)

func TestAStartTimeHoldsAcrossARestartOfTheServer(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	soon := time.Now().Add(4 * time.Second).Truncate(time.Second)
	tomorrow := soon.AddDate(0, 0, 1)
	at := func(startAt time.Time) api.JobScheduleDescription {
		job := harness.Shell("true")
		job.StartAt = startAt
		return job
	}
	single := e.SubmitJob(at(soon)).Name
	members := e.SubmitBatch(harness.Jobs(at(soon), at(tomorrow))).Name
	request := harness.Jobs(harness.Shell("true"))
	request.StartAt = tomorrow
	whole := e.SubmitBatch(request).Name

	successor := e.Replica()
	e.Stop()
	successor.Start()

	member := awaitOverview(successor.Client, members, "Active: Succeeded Scheduled").JobStatuses[0]
	for _, job := range []api.JobStatus{member, successor.AwaitStatus(single, api.StateSucceeded)} {
		if job.Created.Before(soon) {
			t.Errorf("it was to start at %s: %s", soon, harness.JSON(job))
		}
	}
	mustEqual(t, "the batch for tomorrow", overview(successor.Batch(whole)), "Waiting Scheduled: Scheduled")
	successor.Expect(http.StatusOK, http.MethodPatch, "/batches/"+whole, api.BatchUpdate{StartAt: time.Now().Add(time.Second)})
	awaitOverview(successor.Client, whole, "Succeeded: Succeeded")
}

func addTo(c harness.Client, name string, jobs ...api.JobScheduleDescription) []api.JobStatus {
	c.T.Helper()
	reply := c.Post("/batches/"+name+"/jobs", api.BatchAddition{JobScheduleDescriptions: jobs})
	return harness.Decode[api.BatchStatus](c.T, reply).JobStatuses
}

func TestAnOpenBatchRunsJobsAsTheyArriveAndCompletesOnceClosed(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	step := func(id, script string, needs ...string) api.JobScheduleDescription {
		job := harness.Shell(script)
		job.JobID = id
		job.DependsOn = needs
		return job
	}
	name := e.SubmitBatch(`{"open": true, "tolerateFailures": "40%"}`).Name
	follower := harness.Jobs(harness.Shell("true"))
	follower.After = []string{name}
	followerName := e.SubmitBatch(follower).Name

	fetch := step("fetch", `echo fetched >"$BATCHYARD_OUTPUT_DIR/data"`)
	fetch.Outputs = new(true)
	addTo(e.Client, name, fetch, step("flaky", `test -n "$FIXED"`))
	awaitOverview(e.Client, name, "Active Open: Succeeded NonZeroExitCode")
	mustEqual(t, "a wait for one", waitOn(e.Client, "minSucceeded=1&batch="+name).Result, api.WaitVerdictSatisfied)
	mustEqual(t, "a wait for more", waitOn(e.Client, "timeout=0&minSucceeded=3&batch="+name).Result, api.WaitVerdictTimedOut)

	clean := step("clean", `sh clean.sh`, "fetch")
	clean.Upstream = new(true)
	clean.Files = []api.InputFile{e.Upload("clean.sh", []byte(`cat "$BATCHYARD_UPSTREAM_DIR"/*/data`))}
	added := addTo(e.Client, name, clean, step("report", "true", "flaky", "clean"))
	b := awaitOverview(e.Client, name, "Active Open: Succeeded NonZeroExitCode Succeeded DependencyFailed")
	mustMention(t, string(e.Get("/jobs/"+added[0].Name+"/logs").Body), "fetched")
	mustEqual(t, "the follower", overview(e.Batch(followerName)), "Waiting WaitingForDependency: WaitingForDependency")

	e.Post("/jobs/"+b.JobStatuses[1].Name+"/restart", `{"variables": {"FIXED": "yes"}}`)
	e.Post("/batches/"+name+"/close", nil)
	awaitOverview(e.Client, name, "Succeeded: Succeeded*4")
	awaitOverview(e.Client, followerName, "Succeeded: Succeeded")
	e.AwaitClean()
}

func TestALaterStartTimeTakesBackAJobThatCouldNotStart(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("    maxParallel: 1"))
	obstacle, stuckReason := cannotStart(t)
	stuck := e.AwaitReason(e.SubmitJob(obstacle).Name, stuckReason).Name
	next := e.SubmitJob(nil).Name

	e.Expect(http.StatusOK, http.MethodPatch, "/batches/"+stuck[:batch.NameLength], api.BatchUpdate{StartAt: time.Now().Add(time.Hour)})

	e.AwaitStatus(next, api.StateSucceeded)
	mustEqual(t, "attempts", attemptReasons(e.Client, stuck), "Waiting/Scheduled")
}
