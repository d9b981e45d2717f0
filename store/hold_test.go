package store

import (
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// A job that is claimed is not stopped when one of its dependencies fails. If a hold
// then took its claim away, it would wait in the queue for a job that had already failed.
func TestHeldAttemptEndsIfItsDependencyFailedAfterTheClaim(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{JobID: "needed"}, api.JobScheduleDescription{DependsOn: []string{"needed"}})
	ctx := t.Context()
	needed := batch.JobName(s.name, 0)
	dependant := batch.JobName(s.name, 1)
	observe := func(ref AttemptRef, o batch.Observation) {
		_, err := s.leader.Observe(ctx, []batch.JobKey{ref.Job}, func(b *batch.Batch, j *batch.Job) {
			batch.Decide(b, j, o, batch.Moment{Now: Now(), Epoch: s.leader.Epoch})
		})
		noError(t, err)
	}
	followDependencies := func() {
		_, err := s.leader.JobDependenciesRound(ctx)
		noError(t, err)
	}
	expect := func(phase api.Phase, reason string) {
		t.Helper()
		job, err := s.Job(ctx, View{Component: "compute"}, dependant)
		if err != nil || job.Phase != phase || job.Reason != reason {
			t.Fatalf("got %s (%s) and %v, want %s (%s)", job.Phase, job.Reason, err, phase, reason)
		}
	}
	observe(s.claim()[0], batch.Observation{Job: &batch.ClusterJob{UID: "uid", Verdict: api.PhaseSucceeded}, Confirmed: true})
	followDependencies()
	claimed := s.claim()[0]
	noError(t, s.SuspendJob(ctx, testCall, dependant, true))
	noError(t, s.RestartJob(ctx, testCall, needed, nil))
	noError(t, s.StopJob(ctx, testCall, needed))
	followDependencies()

	observe(claimed, batch.Observation{})
	expect(api.PhaseStopped, batch.ReasonDependencyFailed)

	noError(t, s.RestartJob(ctx, testCall, needed, nil))
	followDependencies()
	expect(api.PhaseWaiting, batch.ReasonSuspended)
}
