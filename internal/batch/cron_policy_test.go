package batch

import (
	"slices"
	"testing"

	"github.com/batchyard/batchyard/api"
)

func TestOnlyForbidSkipsATick(t *testing.T) {
	tests := []struct {
		name           string
		policy         CronPolicy
		unfinishedRuns int
		wantLook       bool
		wantSkip       bool
	}{
		{name: "Allow ignores an unfinished run", policy: CronAllow, unfinishedRuns: 1},
		{name: "Forbid starts a run when none is unfinished", policy: CronForbid, wantLook: true},
		{name: "Forbid skips while one is", policy: CronForbid, unfinishedRuns: 1, wantLook: true, wantSkip: true},
		{name: "Replace does not wait for earlier runs", policy: CronReplace, unfinishedRuns: 2, wantLook: true},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if got := test.policy.DependsOnEarlierRuns(); got != test.wantLook {
				t.Errorf("DependsOnEarlierRuns is %v, want %v", got, test.wantLook)
			}
			if got := test.policy.SkipsTick(test.unfinishedRuns); got != test.wantSkip {
				t.Errorf("SkipsTick is %v, want %v", got, test.wantSkip)
			}
		})
	}
}

func TestReplaceStopsUnfinishedRunsAndTakesTheirPlaceInTheQueue(t *testing.T) {
	const maxQueued = 10
	waiting := &Batch{Condition: api.ConditionWaiting, Counts: api.Counts{Waiting: 1}}
	active := &Batch{Condition: api.ConditionActive, Counts: api.Counts{Active: 1}}
	completed := &Batch{Condition: api.ConditionCompleted}
	deleted := &Batch{Condition: api.ConditionWaiting, Counts: api.Counts{Waiting: 1}, Removed: true}

	tests := []struct {
		name      string
		policy    CronPolicy
		earlier   []*Batch
		want      []*Batch
		wantLimit int
	}{
		{"a waiting run makes room", CronReplace, []*Batch{waiting}, []*Batch{waiting}, maxQueued + 1},
		{"an active run makes none", CronReplace, []*Batch{active}, []*Batch{active}, maxQueued},
		{"every unfinished run is stopped", CronReplace, []*Batch{active, waiting}, []*Batch{active, waiting}, maxQueued + 1},
		{"a completed run is left alone", CronReplace, []*Batch{completed}, nil, maxQueued},
		{"a deleted run is left alone", CronReplace, []*Batch{deleted}, nil, maxQueued},
		{"Allow stops nothing", CronAllow, []*Batch{waiting}, nil, maxQueued},
		{"Forbid stops nothing", CronForbid, []*Batch{waiting}, nil, maxQueued},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got, limit := test.policy.RunsToReplace(test.earlier, maxQueued)
			if !slices.Equal(got, test.want) {
				t.Errorf("replaced %+v, want %+v", got, test.want)
			}
			if limit != test.wantLimit {
				t.Errorf("the queue limit is %d, want %d", limit, test.wantLimit)
			}
		})
	}
}
