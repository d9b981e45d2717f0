package allocate

import (
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

func TestRoomIsTheTightestOfTheBatchsBounds(t *testing.T) {
	const most = 500
	ten := api.Counts{Waiting: 10}
	after := func(state batch.DependencyState) []batch.Upstream {
		return []batch.Upstream{{Name: "upstream", State: state}}
	}
	tests := []struct {
		name  string
		batch batch.Batch
		want  int32
	}{
		{"nothing waits", batch.Batch{}, 0},
		{"every waiting job", batch.Batch{Counts: ten, Live: 100}, 10},
		{"no more than the caller's bound", batch.Batch{Counts: api.Counts{Waiting: 100_000}}, most},
		{"what maxParallel leaves", batch.Batch{Counts: ten, MaxParallel: 5, Live: 2}, 3},
		{"fewer wait than maxParallel leaves", batch.Batch{Counts: ten, MaxParallel: 50, Live: 2}, 10},
		{"at maxParallel", batch.Batch{Counts: ten, MaxParallel: 5, Live: 5}, 0},
		{"over a lowered maxParallel", batch.Batch{Counts: ten, MaxParallel: 1, Live: 5}, 0},
		{"suspended", batch.Batch{Counts: ten, Suspended: true}, 0},
		{"deleted", batch.Batch{Counts: ten, Removed: true}, 0},
		{"a request has yet to reach its jobs", batch.Batch{Counts: ten, Pending: make([]batch.Request, 1)}, 0},
		{"its upstream batch is unfinished", batch.Batch{Counts: ten, After: after(batch.DependencyPending)}, 0},
		{"its upstream batch has succeeded", batch.Batch{Counts: ten, After: after(batch.DependencyMet)}, 10},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if got := Room(&test.batch, most); got != test.want {
				t.Errorf("got %d, want %d", got, test.want)
			}
		})
	}
}
