package store

import (
	"maps"
	"math"

	"github.com/batchyard/batchyard/internal/batch"
)

// noteAttempts remembers each attempt as it was last seen, since its row goes before the run ends.
func (w *world) noteAttempts() { maps.Copy(w.attemptsSeen, w.rows.attempts) }

// checkUsage checks, once nothing is live, that the sums count every job's attempt exactly once, and no runner's.
func (w *world) checkUsage() {
	var want batch.Consumption
	for ref, a := range w.attemptsSeen {
		if ref.Job.IsRunner() {
			continue
		}
		for _, consumed := range a.ConsumptionByDay(Now()) {
			want.Add(consumed)
		}
	}

	rows, err := w.store.Usage(w.ctx, UsageQuery{Component: "compute", Last: Now().AddDate(1, 0, 0)})
	noError(w.t, err)
	var got batch.Consumption
	for _, row := range rows {
		got.Add(batch.Consumption{Attempts: row.Jobs, Seconds: row.ResourceSeconds})
	}
	nearlyEqual := func(a, b float64) bool { return math.Abs(a-b) < 1e-4 }
	w.require(got.Attempts == want.Attempts && maps.EqualFunc(got.Seconds, want.Seconds, nearlyEqual),
		"the usage is %v, but the attempts add up to %v", got, want)
}
