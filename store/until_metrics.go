package store

import (
	"math"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// A batch's `until` can read the min, max, sum and count of each metric that its jobs report. These are
// kept on the batch's row, and each job's latest values in the table metrics. When a job reports, the sums
// move by the difference and the extremes come from an index, so the cost does not grow with the batch.

const (
	// maxBatchMetrics keeps the batch's row narrow when every job invents its own names.
	maxBatchMetrics = 256
	// maxPeakRatio is how much larger than all remaining values a sum's past values
	// may have been, before the sum is taken to have lost too many digits to them.
	maxPeakRatio = 1e6
)

// replaceMetrics puts the job's latest values in the place of its earlier ones. A removed job has none.
func (e *edit) replaceMetrics(b *batch.Batch, j *batch.Job) error {
	if b.Metrics == nil {
		b.Metrics = map[string]batch.Metric{}
	}
	touched, err := e.removeJobMetrics(b, j)
	if err != nil {
		return err
	}
	if report := reportOf(j); report != nil && !j.Removed {
		added := e.addJobMetrics(b, j, report.Metrics)
		touched = append(touched, added...)
	}
	if err := e.refreshExtremes(b, touched); err != nil {
		return err
	}
	if len(b.Metrics) == 0 {
		b.Metrics = nil // as it is loaded, so that saving sees no change where there is none
	}
	return e.recomputeImpreciseSums(b)
}

// removeJobMetrics takes the job's stored values out of the batch's sums, and returns their names.
func (e *edit) removeJobMetrics(b *batch.Batch, j *batch.Job) ([]string, error) {
	const sql = `DELETE FROM metrics WHERE batch = $1 AND seq = $2 RETURNING name, value`
	var names []string
	var name string
	var value float64
	err := e.each(sql, []any{b.Key, j.Key.Seq}, []any{&name, &value}, func() {
		adjustSum(b.Metrics, name, value, -1)
		names = append(names, name)
	})
	return names, err
}

// addJobMetrics stores those of the job's values that the batch has room for, and returns their names.
func (e *edit) addJobMetrics(b *batch.Batch, j *batch.Job, reported api.Metrics) []string {
	var names []string
	var values []float64
	for name, value := range reported {
		_, known := b.Metrics[name]
		if !known && len(b.Metrics) >= maxBatchMetrics {
			continue
		}
		adjustSum(b.Metrics, name, value, +1)
		names = append(names, name)
		values = append(values, value)
	}
	e.queue(`INSERT INTO metrics SELECT $1, $2, * FROM unnest($3::text[], $4::float8[])`, b.Key, j.Key.Seq, names, values)
	return names
}

// adjustSum counts a value in if sign is +1, and out if it is -1. The sum stays finite, since JSON has no infinity.
func adjustSum(metrics map[string]batch.Metric, name string, value float64, sign int) {
	metric := metrics[name]
	sum := metric.Sum + value*float64(sign)
	metric.Sum = max(-math.MaxFloat64, min(math.MaxFloat64, sum))
	metric.Count += sign
	if metric.Count == 0 {
		delete(metrics, name)
		return
	}
	metrics[name] = metric
}

// refreshExtremes reads the least and the greatest stored value of the named metrics.
func (e *edit) refreshExtremes(b *batch.Batch, names []string) error {
	const sql = `
		SELECT n.name,
			(SELECT min(value) FROM metrics m WHERE batch = $1 AND m.name = n.name),
			(SELECT max(value) FROM metrics m WHERE batch = $1 AND m.name = n.name)
		FROM unnest($2::text[]) n (name)`
	var name string
	var least, greatest *float64
	return e.each(sql, []any{b.Key, names}, []any{&name, &least, &greatest}, func() {
		metric, ok := b.Metrics[name]
		if !ok || least == nil {
			return
		}
		metric.Min = *least
		metric.Max = *greatest
		b.Metrics[name] = metric
	})
}

// recomputeImpreciseSums adds up afresh each sum that once held a value far larger than all that remain.
// Subtracting such a value does not bring back the digits that it pushed out: 0.25 + 1e20 - 1e20 is 0.
func (e *edit) recomputeImpreciseSums(b *batch.Batch) error {
	for name, metric := range b.Metrics {
		largest := max(-metric.Min, metric.Max) // in magnitude
		metric.Peak = max(metric.Peak, largest)
		if metric.Peak/maxPeakRatio > largest {
			metric.Peak = largest
			metric.Sum = 0
			if largest > 0 {
				const sql = `SELECT sum(value) FROM metrics WHERE batch = $1 AND name = $2`
				if err := e.scanRow(sql, []any{b.Key, name}, &metric.Sum); err != nil {
					return err
				}
			}
		}
		b.Metrics[name] = metric
	}
	return nil
}
