package store

import (
	"context"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// A stop ends a queued job as soon as it reaches it. For a job that has a live attempt, it only sets
// the job's Stop, and saving the edit wakes the worker with TopicStops. The worker finds the attempt
// in PendingStops, batch.Decide tells it to delete the Kubernetes Job, and the job is Stopped once
// its pods are gone.

// StopJob stops a single job or a member of a batch.
func (s *Store) StopJob(ctx context.Context, call Call, name string) error {
	return s.onJob(ctx, call, name, (*edit).stopJob)
}

// StopMember stops a job of the named batch. As in Radix, a completed batch is refused before the job is looked for.
func (s *Store) StopMember(ctx context.Context, call Call, batchName, jobName string) error {
	return s.onBatch(ctx, call, batchName, func(e *edit, b *editedBatch) error {
		if obstacle := batch.CheckStopWithin(b.Batch); obstacle != nil {
			return refuseStop(obstacle)
		}
		j, err := e.loadMember(b, MemberName(b.Name, jobName))
		if err != nil {
			return err
		}
		return e.stopJob(b, j)
	})
}

// StopBatch stops a batch's unfinished jobs.
func (s *Store) StopBatch(ctx context.Context, call Call, name string) error {
	return s.onBatch(ctx, call, name, func(e *edit, b *editedBatch) error {
		if obstacle := batch.CheckBatchStop(b.Batch); obstacle != nil {
			return refuseStop(obstacle)
		}
		e.stopBatch(b, batch.StopRequested())
		return nil
	})
}

// StopAll stops the component's unfinished single jobs, or its unfinished batches.
func (s *Store) StopAll(ctx context.Context, call Call, kind api.BatchType) error {
	release, err := s.AdmitSweep(ctx, call.Component)
	if err != nil {
		return err
	}
	defer release()

	stop := func(e *edit, b *editedBatch) {
		if b.Stoppable() { // it may have completed since it was selected
			e.stopBatch(b, batch.StopRequested())
		}
	}
	return s.onEach(ctx, call, stop, unfinishedOfType, string(kind))
}

// unfinishedOfType says twice that a batch is unfinished: for the index of all batches, and for that by owner.
const unfinishedOfType = `type = $2 AND condition IN ('Waiting', 'Active') AND ended IS NULL`

func (e *edit) stopJob(b *editedBatch, j *batch.Job) error {
	if obstacle := batch.CheckJobStop(b.Batch, j); obstacle != nil {
		return refuseStop(obstacle)
	}
	j.RequestStop(batch.StopRequested(), e.now)
	return nil
}

// stopBatch adds a stop to the batch's pending requests. applyRequests carries it to the jobs.
func (e *edit) stopBatch(b *editedBatch, cause batch.Cause) {
	b.action = actionStop
	b.RequestStop(cause, e.now)
}

func refuseStop(obstacle *batch.StopObstacle) error {
	if obstacle.WrongTarget {
		return refuse(NotFound, "%s", obstacle.Message)
	}
	return refuse(AlreadyEnded, "%s", obstacle.Message)
}
