package store

import (
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/batchyard/batchyard/api"
)

// newSearch has a batch with `until`, whose two first instances are claimed.
func newSearch(t *testing.T) ledStore {
	t.Helper()
	s := newLedStore(t, api.JobScheduleDescription{})
	noError(t, s.DeleteBatch(t.Context(), testCall, s.name))
	draft := draftOf(t, api.BatchScheduleDescription{
		JobScheduleDescriptions: make([]api.JobScheduleDescription, 1), Until: "metrics.loss.min < 0", Count: new(int32(10)), MaxParallel: 2,
	})
	noError(t, s.Submit(t.Context(), testCall, draft, 0))
	s.name = draft.Batch.Name
	s.claim()
	return s
}

func TestStoppedSearchCountsNoUnmadeInstances(t *testing.T) {
	t.Parallel()
	s := newSearch(t)
	expect := func(want int) {
		t.Helper()
		for _, target := range []Target{{Batch: s.name}, {Selector: labels.Everything()}} {
			if tally, err := s.WaitCounts(t.Context(), testCall.Component, target); err != nil || tally.Unmade != want {
				t.Errorf("%+v: got %d and %v, want %d", target, tally.Unmade, err, want)
			}
		}
	}
	expect(8)
	noError(t, s.StopBatch(t.Context(), testCall, s.name))
	expect(0)
}

func TestSelectorInProgressDelaysNoWaitForABatch(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	noError(t, s.readInSlot(t.Context(), s.selectorWaitSlot, func(selecting *tx) error {
		_, err := s.WaitCounts(selecting.ctx, testCall.Component, Target{Batch: s.name})
		return err
	}))
}
