package faults_test

import (
	"slices"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestCreatesThatHangHoldUpNoOtherBatchOrComponent(t *testing.T) {
	t.Parallel()
	const (
		slotsOfBatch     = 16
		slotsOfComponent = 24
	)
	r := start(t, quietComponent)
	hanging := r.kube.Stall(harness.Creates("jobs").WithBody("hang-the-create"))
	job := harness.Shell(": hang-the-create")
	hangingBatch := harness.Jobs(slices.Repeat([]api.JobScheduleDescription{job}, slotsOfBatch+2)...)

	// A create that hangs times out in the end and frees its slot. So the counts do not wait for the other jobs to run.
	isCreated := func(job api.JobStatus) bool { return job.Created != nil }

	r.SubmitBatch(hangingBatch)
	hanging.Await(slotsOfBatch)
	ofOtherBatch := r.AwaitJob(r.SubmitJob("{}").Name, "its Job", isCreated)
	if got := hanging.Requests(); got != slotsOfBatch {
		t.Fatalf("another batch's Job came after %d creates of the first, want %d", got, slotsOfBatch)
	}

	r.SubmitBatch(hangingBatch)
	hanging.Await(slotsOfComponent)
	quiet := r.Component("quiet")
	ofOtherComponent := quiet.AwaitJob(quiet.SubmitJob("{}").Name, "its Job", isCreated)
	if got := hanging.Requests(); got != slotsOfComponent {
		t.Errorf("another component's Job came after %d creates of the first, want %d", got, slotsOfComponent)
	}

	wantOneRun(r.Client, ofOtherBatch.Name)
	wantOneRun(quiet, ofOtherComponent.Name)
}
