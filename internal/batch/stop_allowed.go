package batch

import (
	"fmt"

	"github.com/batchyard/batchyard/api"
)

// A StopObstacle says why a request to stop is not allowed. The checks return nil for one that is.
type StopObstacle struct {
	// WrongTarget means that the request named the batch around a single job. Otherwise, what it named has ended.
	WrongTarget bool
	Message     string
}

// Stoppable reports whether a stop could still change the batch. A deleted batch is being shut down already.
func (b *Batch) Stoppable() bool {
	return !b.Removed && b.Condition != api.ConditionCompleted
}

// CheckBatchStop judges a request to stop a whole batch.
func CheckBatchStop(b *Batch) *StopObstacle {
	if b.Type == api.BatchTypeJob {
		return &StopObstacle{
			WrongTarget: true,
			Message:     fmt.Sprintf("%s wraps a single job: stop the job itself", b.Name),
		}
	}
	return CheckStopWithin(b)
}

// CheckStopWithin judges a request to stop anything in a batch, by the batch's own state alone.
func CheckStopWithin(b *Batch) *StopObstacle {
	if b.Condition == api.ConditionCompleted {
		return &StopObstacle{Message: fmt.Sprintf("batch %s is Completed, so nothing in it can be stopped", b.Name)}
	}
	return nil
}

// CheckJobStop judges a request to stop one job. A job that is still shutting down may be stopped again.
func CheckJobStop(b *Batch, j *Job) *StopObstacle {
	if Ended(j.Phase) {
		name := JobName(b.Name, j.Key.Seq)
		return &StopObstacle{Message: fmt.Sprintf("job %s cannot be stopped: it has already ended as %s", name, j.Phase)}
	}
	return nil
}
