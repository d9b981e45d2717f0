package scenarios_test

import (
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestJobRunsToSuccessAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	request := harness.Shell(`test "$(cat $BATCHYARD_PAYLOAD_FILE)" = hello`)
	request.Payload = " hello\n"

	job := e.AwaitStatus(e.SubmitJob(request).Name, api.StateSucceeded)

	if job.Created == nil || job.Started == nil || job.Ended.Before(*job.Started) || *job.ExitCode != 0 || job.Reason != "" {
		t.Errorf("got %s", harness.JSON(job))
	}
	if len(job.PodStatuses) != 1 || job.PodStatuses[0].ReplicaStatus.Status != api.PodStateSucceeded {
		t.Errorf("got pods %s", harness.JSON(job.PodStatuses))
	}
	e.AwaitClean()
}

func TestBatchCountsEachKindOfEnd(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	b := e.SubmitBatch(api.BatchScheduleDescription{JobScheduleDescriptions: []api.JobScheduleDescription{
		harness.Shell("true"), harness.Shell("exit 3"), harness.Shell(harness.UntilStopped),
	}})
	e.AwaitStatus(b.JobStatuses[2].Name, api.StateRunning)
	e.Post("/jobs/"+b.JobStatuses[2].Name+"/stop", nil)

	b = e.AwaitCompleted(b.Name)

	want := `{"active":0,"failed":1,"failedByReason":{"NonZeroExitCode":1},"running":0,"stopped":1,"succeeded":1,"total":3,"waiting":0}`
	if harness.JSON(b.Counts) != want || b.Outcome != api.OutcomeFailed || b.Status != api.StateCompleted {
		t.Errorf("got %s", harness.JSON(b))
	}
	listed := harness.Decode[[]api.BatchStatus](t, e.Get("/batches"))
	if len(listed) != 1 || harness.JSON(listed[0]) != harness.JSON(b) {
		t.Errorf("the list has %s, but the batch is %s", harness.JSON(listed), harness.JSON(b))
	}
	e.Expect(200, "DELETE", "/batches/"+b.Name, nil)
	harness.Await(t, "the reaper", func() string { return string(e.Get("/batches?includeRemoving=true").Body) },
		func(list string) bool { return list[:2] == "[]" })
	e.AwaitClean()
}
