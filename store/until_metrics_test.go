package store

import (
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

func TestSumRecoversFromAHugeValue(t *testing.T) {
	t.Parallel()
	s, ctx := newSearch(t), t.Context()
	report := func(seq int32, loss float64) {
		noError(t, s.PutReport(ctx, testCall, batch.JobName(s.name, seq), 0, api.Report{Metrics: map[string]float64{"loss": loss}}))
	}
	report(0, 0.25)
	for _, losses := range [][]float64{{1e20, 0.5}, {1e20, 1e16, 1e12, 1e8, 1e4, 0.5}} {
		for _, loss := range losses {
			report(1, loss)
		}
		var sum float64
		noError(t, s.requestPool.QueryRow(ctx, `SELECT (metrics->'loss'->>'sum')::float8 FROM batches WHERE name = $1`, s.name).Scan(&sum))
		if sum != 0.75 {
			t.Errorf("after %v the sum is %v, want 0.75", losses, sum)
		}
	}
}
