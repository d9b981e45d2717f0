package store

import (
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

func TestSumRecoversFromAHugeValue(t *testing.T) {
	t.Parallel()
	s := newSearch(t)
	ctx := t.Context()
	report := func(seq int32, loss float64) {
		metrics := api.Metrics{"loss": loss}
		noError(t, s.PutReport(ctx, testCall, batch.JobName(s.name, seq), 0, &api.Report{Metrics: metrics}, ""))
	}
	report(0, 0.25)
	for _, losses := range [][]float64{{1e20, 0.5}, {1e20, 1e16, 1e12, 1e8, 1e4, 0.5}} {
		for _, loss := range losses {
			report(1, loss)
		}
		var sum float64
		const sql = `SELECT (metrics->'loss'->>'sum')::float8 FROM batches WHERE name = $1`
		noError(t, s.requestPool.QueryRow(ctx, sql, s.name).Scan(&sum))
		if sum != 0.75 {
			t.Errorf("after %v the sum is %v, want 0.75", losses, sum)
		}
	}
}
