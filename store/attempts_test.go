package store

import (
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

func TestCreateIsUnwantedIfItsOwnEditExceededTheTolerance(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	ctx := t.Context()
	noError(t, s.DeleteBatch(ctx, testCall, s.name))
	request := api.BatchScheduleDescription{JobScheduleDescriptions: make([]api.JobScheduleDescription, 2), TolerateFailures: "0"}
	noError(t, s.Submit(ctx, testCall, draftOf(t, request), 0))
	claimed := s.claim()

	var decided *batch.Batch
	var created *batch.Job
	keys := []batch.JobKey{claimed[0].Job, claimed[1].Job}
	_, err := s.leader.Observe(ctx, keys, func(b *batch.Batch, j *batch.Job) {
		rejected := batch.Observation{CreateFailure: batch.CreateFailure{Final: j.Key.Seq == 0}}
		step := batch.Decide(b, j, rejected, batch.Moment{Now: Now(), Epoch: s.leader.Epoch})
		if step.Action == batch.ActionCreate {
			decided = b
			created = j
		}
	})
	noError(t, err)

	launch, err := s.leader.LaunchSpec(ctx, decided, created)
	if err != nil || launch.Wanted {
		t.Errorf("got wanted = %v and error %v", launch.Wanted, err)
	}
}
