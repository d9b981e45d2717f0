package store

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/batchyard/batchyard/api"
)

// newSearch has a batch with `until`, whose two first instances are claimed.
func newSearch(t *testing.T) ledStore {
	t.Helper()
	s := newLedStore(t, api.JobScheduleDescription{})
	noError(t, s.DeleteBatch(t.Context(), testCall, s.name))
	draft := draftOf(t, api.BatchScheduleDescription{
		JobScheduleDescriptions: make([]api.JobScheduleDescription, 1),
		Until:                   "metrics.loss.min < 0",
		Count:                   new(int32(10)),
		MaxParallel:             2,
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
			counts, err := s.WaitCounts(t.Context(), testCall.Component, target)
			if err != nil || counts.Unmade != want {
				t.Errorf("%+v: got %d and %v, want %d", target, counts.Unmade, err, want)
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

// expectSameWaitState compares the rules in Go, which a wait for a batch uses, with the SQL that a selector uses.
// The selector must match all of the batch's jobs and no others.
func expectSameWaitState(t *testing.T, s ledStore, selector labels.Selector, settling bool, unmade int) {
	t.Helper()
	byName, err := s.WaitCounts(t.Context(), testCall.Component, Target{Batch: s.name})
	noError(t, err)
	bySelector, err := s.WaitCounts(t.Context(), testCall.Component, Target{Selector: selector})
	noError(t, err)

	if byName.Settling != settling || bySelector.Settling != settling {
		t.Errorf("settling is %v in Go and %v in SQL, want %v", byName.Settling, bySelector.Settling, settling)
	}
	if settling {
		return // the verdict then reads nothing else
	}
	if byName.Unmade != unmade || bySelector.Unmade != unmade {
		t.Errorf("unmade is %d in Go and %d in SQL, want %d", byName.Unmade, bySelector.Unmade, unmade)
	}
	if byName.Open != bySelector.Open || byName.StoppedWhileOpen != bySelector.StoppedWhileOpen {
		t.Errorf("Go has %+v, and SQL has %+v", byName.WaitState, bySelector.WaitState)
	}
	if diff := cmp.Diff(byName.Counts, bySelector.Counts, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("the counts differ (-Go +SQL):\n%s", diff)
	}
}

func TestSelectorAndBatchAgreeOnWhatASearchMayStillMake(t *testing.T) {
	t.Parallel()
	s := newSearch(t)
	ctx := t.Context()
	expectSameWaitState(t, s, labels.Everything(), false, 8)

	noError(t, s.UpdateBatch(ctx, testCall, s.name, api.BatchUpdate{Count: new(int32(5))}, 0))
	expectSameWaitState(t, s, labels.Everything(), false, 3)

	noError(t, s.UpdateBatch(ctx, testCall, s.name, api.BatchUpdate{Count: new(int32(1))}, 0))
	expectSameWaitState(t, s, labels.Everything(), false, 0)

	noError(t, s.UpdateBatch(ctx, testCall, s.name, api.BatchUpdate{Count: new(int32(10))}, 0))
	noError(t, s.run(`UPDATE batches SET until_met = true`))
	expectSameWaitState(t, s, labels.Everything(), false, 0)
}

func TestSelectorAndBatchAgreeWhileARequestIsOnItsWay(t *testing.T) {
	t.Parallel()
	// The request's own transaction does not reach so many jobs.
	s := newLedStore(t, make([]api.JobScheduleDescription, 600)...)
	expectSameWaitState(t, s, labels.Everything(), false, 0)

	noError(t, s.StopBatch(t.Context(), testCall, s.name))
	expectSameWaitState(t, s, labels.Everything(), true, 0)

	_, err := s.leader.RequestsRound(t.Context())
	noError(t, err)
	expectSameWaitState(t, s, labels.Everything(), false, 0)

	noError(t, s.run(`UPDATE batches SET untold = 1`))
	expectSameWaitState(t, s, labels.Everything(), true, 0)
}

func TestSelectorAndBatchAgreeOnASearchAfterAnotherBatch(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	ctx := t.Context()
	upstream := s.name
	draft := draftOf(t, api.BatchScheduleDescription{
		JobScheduleDescriptions: make([]api.JobScheduleDescription, 1),
		Until:                   "metrics.loss.min < 0",
		Count:                   new(int32(10)),
		MaxParallel:             2,
		After:                   []string{upstream},
		Labels:                  api.Labels{"step": "second"},
	})
	noError(t, s.Submit(ctx, testCall, draft, 0))
	s.name = draft.Batch.Name
	selector := labels.SelectorFromSet(labels.Set{"step": "second"})
	followUpstream := func() {
		t.Helper()
		_, err := s.leader.BatchDependenciesRound(ctx)
		noError(t, err)
		_, err = s.leader.RequestsRound(ctx)
		noError(t, err)
	}
	expectSameWaitState(t, s, selector, false, 8)

	noError(t, s.StopBatch(ctx, testCall, upstream))
	followUpstream()
	expectSameWaitState(t, s, selector, false, 0)

	noError(t, s.RestartBatch(ctx, testCall, upstream, nil, nil))
	expectSameWaitState(t, s, selector, true, 0)

	followUpstream()
	expectSameWaitState(t, s, selector, false, 8)
}

func TestSelectorAndBatchAgreeOnAnOpenBatch(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	ctx := t.Context()
	s.name = s.submit(api.BatchScheduleDescription{Open: true, Labels: api.Labels{"feed": "inbox"}})
	selector := labels.SelectorFromSet(labels.Set{"feed": "inbox"})
	expectSameWaitState(t, s, selector, false, 0)

	noError(t, addJobs(ctx, s.Store, s.name, api.JobScheduleDescription{}))
	expectSameWaitState(t, s, selector, false, 0)

	noError(t, s.StopBatch(ctx, testCall, s.name))
	expectSameWaitState(t, s, selector, false, 0)
}
