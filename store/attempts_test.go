package store

import (
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

func TestCreateIsUnwantedIfItsOwnEditExceededTheTolerance(t *testing.T) {
	t.Parallel()
	s, ctx := newLedStore(t, api.JobScheduleDescription{}), t.Context()
	noError(t, s.DeleteBatch(ctx, testCall, s.name))
	request := api.BatchScheduleDescription{JobScheduleDescriptions: make([]api.JobScheduleDescription, 2), TolerateFailures: "0"}
	noError(t, s.Submit(ctx, testCall, draftOf(t, request), 0))
	claimed := s.claim()

	var decided *batch.Batch
	var created *batch.Job
	noError(t, s.leader.Observe(ctx, []batch.JobKey{claimed[0].Job, claimed[1].Job}, func(b *batch.Batch, j *batch.Job) {
		rejected := batch.Observation{CreateFailure: batch.CreateFailure{Final: j.Key.Seq == 0}}
		if batch.Decide(b, j, rejected, batch.Moment{Now: Now(), Epoch: s.leader.Epoch}).Action == batch.ActionCreate {
			decided, created = b, j
		}
	}))

	if recipe, err := s.leader.LaunchSpec(ctx, decided, created); err != nil || recipe.Wanted {
		t.Errorf("got wanted = %v and error %v", recipe.Wanted, err)
	}
}
