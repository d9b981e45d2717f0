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

	r.SubmitBatch(hangingBatch)
	hanging.Await(slotsOfBatch)
	wantOneRun(r.Client, r.SubmitJob("{}").Name)
	if got := hanging.Requests(); got != slotsOfBatch {
		t.Fatalf("another batch ran after %d creates of the first, want %d", got, slotsOfBatch)
	}

	r.SubmitBatch(hangingBatch)
	hanging.Await(slotsOfComponent)
	quiet := r.Component("quiet")
	wantOneRun(quiet, quiet.SubmitJob("{}").Name)
	if got := hanging.Requests(); got != slotsOfComponent {
		t.Errorf("another component ran after %d creates of the first, want %d", got, slotsOfComponent)
	}
}

func TestJobsThatTheControlPlaneHasNotTakenUpHoldBackOnlyTheirOwnComponent(t *testing.T) {
	t.Parallel()
	r := start(t, quietComponent)
	const jobs = 60
	busyCreates := r.kube.Count(harness.Creates("jobs").WithBody("compute"))
	quietCreates := r.kube.Count(harness.Creates("jobs").WithBody("quiet"))
	r.kube.DelayWatches() // so no pod is seen to be placed

	busy := r.SubmitBatch(harness.Jobs(make([]api.JobScheduleDescription, jobs)...))
	busyCreates.Await(1)
	r.Component("quiet").SubmitJob("{}")
	quietCreates.Await(1)

	last := busy.JobStatuses[jobs-1].Name
	r.Post("/jobs/"+last+"/stop", nil)
	r.AwaitStatus(last, api.StateStopped)
	if sent := busyCreates.Requests(); sent > jobs/2 {
		t.Errorf("by the time that the other's Job was created and the last job was stopped, %d Jobs had been sent", sent)
	}
}
