package batch

import (
	"reflect"
	"testing"

	"github.com/batchyard/batchyard/api"
)

func TestBatchCanBeStoppedUntilItCompletes(t *testing.T) {
	completed := &StopObstacle{Message: "batch b is Completed, so nothing in it can be stopped"}
	wrapper := &StopObstacle{WrongTarget: true, Message: "b wraps a single job: stop the job itself"}
	tests := []struct {
		name                  string
		kind                  api.BatchType
		condition             api.Condition
		wantWhole, wantWithin *StopObstacle
	}{
		{"a waiting batch", api.BatchTypeBatch, api.ConditionWaiting, nil, nil},
		{"an active batch", api.BatchTypeBatch, api.ConditionActive, nil, nil},
		{"a completed batch", api.BatchTypeBatch, api.ConditionCompleted, completed, completed},
		{"a single job is stopped as a job", api.BatchTypeJob, api.ConditionActive, wrapper, nil},
		{"the wrong target is reported before the end", api.BatchTypeJob, api.ConditionCompleted, wrapper, completed},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			b := &Batch{Name: "b", Type: test.kind, Condition: test.condition}
			if got := CheckBatchStop(b); !reflect.DeepEqual(got, test.wantWhole) {
				t.Errorf("stopping the batch gives %+v, want %+v", got, test.wantWhole)
			}
			if got := CheckStopWithin(b); !reflect.DeepEqual(got, test.wantWithin) {
				t.Errorf("stopping a member gives %+v, want %+v", got, test.wantWithin)
			}
			if got, want := b.Stoppable(), test.wantWithin == nil; got != want {
				t.Errorf("Stoppable is %v, want %v", got, want)
			}
		})
	}
}

func TestJobCanBeStoppedUntilItEnds(t *testing.T) {
	b := &Batch{Name: "b"}
	endedAs := func(phase string) *StopObstacle {
		return &StopObstacle{Message: "job " + JobName("b", 0) + " cannot be stopped: it has already ended as " + phase}
	}
	tests := []struct {
		name string
		job  Job
		want *StopObstacle
	}{
		{"waiting", Job{Phase: api.PhaseWaiting}, nil},
		{"active", Job{Phase: api.PhaseActive}, nil},
		{"shutting down", Job{Phase: api.PhaseActive, Stop: StopRequested()}, nil},
		{"succeeded", Job{Phase: api.PhaseSucceeded}, endedAs("Succeeded")},
		{"failed", Job{Phase: api.PhaseFailed}, endedAs("Failed")},
		{"stopped", Job{Phase: api.PhaseStopped}, endedAs("Stopped")},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if got := CheckJobStop(b, &test.job); !reflect.DeepEqual(got, test.want) {
				t.Errorf("got %+v, want %+v", got, test.want)
			}
		})
	}
}
