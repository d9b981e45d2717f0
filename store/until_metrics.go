package store

import (
	"math"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// maxBatchMetrics keeps the batch's row narrow when every job invents its own names.
const maxBatchMetrics = 256

// dwarfing is the ratio at which a value that has left a sum takes too many of its digits along.
const dwarfing = 1e6

// reportOf gives the report of the latest attempt that the job has in hand.
func reportOf(j *batch.Job) *api.Report {
	switch {
	case j.Current != nil:
		return j.Current.Report
	case len(j.Past) > 0:
		return j.Past[0].Report
	default:
		return nil
	}
}

// replaceMetrics puts the job's latest values in the place of its earlier ones.
// Sums move by the difference, and extremes come from an index, so the cost
// does not grow with the batch.
func (e *edit) replaceMetrics(b *batch.Batch, j *batch.Job) error {
	if b.Metrics == nil {
		b.Metrics = map[string]batch.Metric{}
	}
	var touched []string
	move := func(name string, value float64, step int) {
		metric := b.Metrics[name]
		metric.Sum = max(-math.MaxFloat64, min(math.MaxFloat64, metric.Sum+value*float64(step)))
		metric.Count += step
		if b.Metrics[name], touched = metric, append(touched, name); metric.Count == 0 {
			delete(b.Metrics, name)
		}
	}

	var name string
	var value float64
	err := e.each(`DELETE FROM metrics WHERE batch = $1 AND seq = $2 RETURNING name, value`, []any{b.Key, j.Key.Seq},
		[]any{&name, &value}, func() { move(name, value, -1) })
	if err != nil {
		return err
	}
	if report := reportOf(j); report != nil && !j.Removed {
		var names []string
		var values []float64
		for name, value := range report.Metrics {
			if _, known := b.Metrics[name]; known || len(b.Metrics) < maxBatchMetrics {
				move(name, value, +1)
				names, values = append(names, name), append(values, value)
			}
		}
		e.queue(`INSERT INTO metrics SELECT $1, $2, * FROM unnest($3::text[], $4::float8[])`, b.Key, j.Key.Seq, names, values)
	}

	var least, most *float64
	err = e.each(`SELECT n.name, (SELECT min(value) FROM metrics m WHERE batch = $1 AND m.name = n.name),
			(SELECT max(value) FROM metrics m WHERE batch = $1 AND m.name = n.name)
		FROM unnest($2::text[]) n (name)`, []any{b.Key, touched}, []any{&name, &least, &most}, func() {
		if metric, ok := b.Metrics[name]; ok && least != nil {
			metric.Min, metric.Max = *least, *most
			b.Metrics[name] = metric
		}
	})
	if len(b.Metrics) == 0 {
		b.Metrics = nil
	}
	if err != nil {
		return err
	}
	return e.recomputeImpreciseSums(b)
}

// recomputeImpreciseSums adds up afresh each sum that has held a value which dwarfs all that remain.
func (e *edit) recomputeImpreciseSums(b *batch.Batch) error {
	for name, metric := range b.Metrics {
		largest := max(-metric.Min, metric.Max)
		if metric.Peak = max(metric.Peak, largest); metric.Peak/dwarfing > largest {
			if metric.Peak, metric.Sum = largest, 0; largest > 0 {
				err := e.each(`SELECT sum(value) FROM metrics WHERE batch = $1 AND name = $2`, []any{b.Key, name}, []any{&metric.Sum}, func() {})
				if err != nil {
					return err
				}
			}
		}
		b.Metrics[name] = metric
	}
	return nil
}
