package store

import (
	"fmt"

	"github.com/batchyard/batchyard/internal/batch"
)

// A submit, a scale-up, `until` and an addition to an open batch all store their new jobs through this file.

// newJobTable inserts the jobs that Batch.NewJob makes, unless they have times of their own. Half of their
// columns are the same for every job, and Postgres fills in a default faster than it reads a value.
var newJobTable = jobTable.withDefaults(
	"removed", "stop", "restart", "overrides", "restarted", "attempt", "phase", "running",
	"reason", "message", "restarts", "start_at", "added", "not_before", "ended", "broken", "untold",
)

// jobRows gathers new jobs, by which of their columns have to be sent.
type jobRows struct{ plain, withTimes bulk[batch.Job] }

func newJobRows() *jobRows {
	return &jobRows{plain: bulk[batch.Job]{table: newJobTable}, withTimes: bulk[batch.Job]{table: jobTable}}
}

// add inserts the jobs of a span, and opens the lanes of those that are queued.
func (r *jobRows) add(t *tx, b *batch.Batch, span batch.Span, source jobSource, lanes *laneWrites) error {
	rows := &r.plain
	if source.anyHasStartTime || b.Open {
		rows = &r.withTimes
	}
	if source.anyHasStartTime {
		t.wake |= TopicBacklog
	}
	return rows.add(t, int(span.Len), func(i int) batch.Job {
		j := b.NewJob(span, int32(i), source.specAt(b.SpecAt(span, int32(i))))
		j.Needed = source.needed[j.Spec]
		if j.Queued() {
			lanes.open(b, j.Shape)
		}
		return j
	})
}

func (r *jobRows) finish(t *tx) {
	r.plain.finish(t)
	r.withTimes.finish(t)
}

// A jobSource is the descriptions that some new jobs are made from.
type jobSource struct {
	specAt          func(position int32) *batch.Spec
	needed          map[int32]bool // the positions that other jobs depend on
	anyHasStartTime bool
}

// addDescriptions adds the rows of a batch's new descriptions, whose positions begin at first, and one for each entry
// of their dependsOn. A batch with dependencies has one job for each description, so a position is also a sequence number.
func addDescriptions(
	t *tx, b *batch.Batch, first int32, specs []batch.Spec, rows *bulk[specRow], dependencies *bulk[dependencyRow],
) (jobSource, error) {
	err := rows.add(t, len(specs), func(i int) specRow {
		return specRow{specKey: specKey{batch: b.Key, position: first + int32(i)}, Spec: specs[i]}
	})
	if err != nil {
		return jobSource{}, fmt.Errorf("store the descriptions: %w", err)
	}

	var entries []dependencyRow
	needed := map[int32]bool{}
	for i := range specs {
		for _, position := range specs[i].DependsOn {
			needed[position] = true
			entries = append(entries, dependencyRow{
				batch:     b.Key,
				needed:    position,
				dependant: first + int32(i),
				applied:   batch.DependencyPending,
			})
		}
	}
	if err := dependencies.add(t, len(entries), func(i int) dependencyRow { return entries[i] }); err != nil {
		return jobSource{}, fmt.Errorf("store the dependencies: %w", err)
	}
	return jobSource{
		specAt:          func(position int32) *batch.Spec { return &specs[position-first] },
		needed:          needed,
		anyHasStartTime: batch.AnyHasStartTime(specs),
	}, nil
}

// storedSource reads the descriptions for the new jobs of a scale-up or of `until`.
func storedSource(t *tx, b *batch.Batch, span batch.Span) (jobSource, error) {
	// New jobs cycle through the batch's descriptions, so one cycle names all that have to be read.
	firstCycle := make([]*batch.Job, min(span.Len, b.SpecCount))
	for i := range firstCycle {
		firstCycle[i] = &batch.Job{Key: batch.JobKey{Batch: b.Key}, Spec: b.SpecAt(span, int32(i))}
	}
	summaries, err := loadSpecSummaries(t, firstCycle)
	if err != nil {
		return jobSource{}, err
	}

	var source jobSource
	specs := map[int32]*batch.Spec{}
	for key, summary := range summaries {
		specs[key.position] = &summary.Spec
		source.anyHasStartTime = source.anyHasStartTime || !summary.StartAt.IsZero()
	}
	source.specAt = func(position int32) *batch.Spec { return specs[position] }
	return source, nil
}
