package client

import (
	"slices"
	"testing"

	"github.com/batchyard/batchyard/api"
)

func TestALogThatGotNoStreamIsReadOnceItsAttemptEnds(t *testing.T) {
	state := func(attempt int32, phase api.Phase) api.JobStatus {
		return api.JobStatus{Name: "a", Attempt: attempt, Phase: phase, PodStatuses: []api.PodStatus{{Node: "n"}}}
	}
	queue := logQueue{nextAttempt: map[string]int32{}}
	queue.addListed(state(2, api.PhaseActive))
	queue.addChanged(state(1, api.PhaseFailed)) // an event from before the list
	queue.addChanged(state(2, api.PhaseActive))
	if len(queue.running) != 1 || len(queue.ended) != 0 {
		t.Fatalf("while attempt 2 runs, the queue is %+v", queue)
	}

	queue.addChanged(state(4, api.PhaseSucceeded))
	queue.addChanged(state(4, api.PhaseSucceeded))
	var attempts []int32
	for _, log := range queue.ended {
		attempts = append(attempts, log.attempt)
	}
	if len(queue.running) != 0 || !slices.Equal(attempts, []int32{2, 3, 4}) {
		t.Errorf("at the end, the queue is %+v", queue)
	}
}
