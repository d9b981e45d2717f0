package store

import (
	"fmt"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// submitRows gathers the rows of the batches that one transaction submits, so that each table gets one statement.
type submitRows struct {
	revisions    map[string]*batch.Revision
	batches      []*batch.Batch
	specs        bulk[specRow]
	jobs         bulk[batch.Job]
	dependencies bulk[dependencyRow]
	lanes        laneWrites
	counts       countDeltas
	changes      []*Change
}

func newSubmitRows() *submitRows {
	return &submitRows{
		revisions:    map[string]*batch.Revision{},
		specs:        bulk[specRow]{table: specTable},
		jobs:         bulk[batch.Job]{table: newJobTable},
		dependencies: bulk[dependencyRow]{table: dependencyTable},
		counts:       countDeltas{},
	}
}

// add makes the rows of one submission, whose batch gets the given key.
func (r *submitRows) add(t *tx, key int64, sub *submission) error {
	draft := sub.draft
	b := draft.Batch.Clone() // the transaction may be run again, from the same draft
	b.Key = key
	b.Owner = sub.call.Owner
	if b.TooNewForFirstRelease {
		if err := refuseBesideFirstRelease(t, draft.submission.NewSinceFirstRelease()); err != nil {
			return err
		}
	}
	if err := checkUpstream(t, b); err != nil {
		return err
	}
	// Its writes are queued and go after the jobs, so a large submit does not keep others that have the same files waiting.
	if err := useSubmittedInputs(t, key, sub.call, draft); err != nil {
		return err
	}
	if err := r.addJobs(t, b, draft); err != nil {
		return err
	}
	if err := readUpstream(t, b); err != nil {
		return err
	}
	r.revisions[b.Revision] = draft.revision
	r.batches = append(r.batches, b)
	r.counts.add(b, +1)
	r.changes = append(r.changes, &Change{
		Time:      b.Created,
		Component: b.Component,
		Actor:     sub.call.Actor,
		Owner:     b.Owner,
		Batch:     b.Status(nil),
		Events:    []Event{{Type: api.EventTypeBatchCreated}},
	})
	return nil
}

// addJobs adds the batch's jobs, with their descriptions and dependencies. For a large batch this takes seconds.
func (r *submitRows) addJobs(t *tx, b *batch.Batch, draft *Draft) error {
	if err := r.addSpecs(t, b, draft.submission); err != nil {
		return fmt.Errorf("store the descriptions: %w", err)
	}
	needed, err := r.addDependencies(t, b, draft.submission.Specs)
	if err != nil {
		return fmt.Errorf("store the dependencies: %w", err)
	}
	return r.jobs.add(t, draft.Len(), func(i int) batch.Job {
		j := b.NewJob(draft.span, int32(i), draft.Spec(i))
		j.Needed = needed[j.Spec]
		if j.Queued() {
			r.lanes.open(b, j.Shape)
		}
		return j
	})
}

// addSpecs adds the batch's descriptions and, unless it is a single job, its defaults.
func (r *submitRows) addSpecs(t *tx, b *batch.Batch, submitted *batch.Submission) error {
	if b.Type == api.BatchTypeBatch {
		r.specs.rows = append(r.specs.rows, &specRow{
			specKey: specKey{batch: b.Key, position: defaultsPosition},
			Spec:    batch.Spec{Settings: submitted.Defaults},
		})
	}
	return r.specs.add(t, len(submitted.Specs), func(i int) specRow {
		return specRow{specKey: specKey{batch: b.Key, position: int32(i)}, Spec: submitted.Specs[i]}
	})
}

// addDependencies adds a row for each entry of dependsOn, and returns the positions that others depend on.
// A batch with dependencies has one job for each description, so a position is also a sequence number.
func (r *submitRows) addDependencies(t *tx, b *batch.Batch, specs []batch.Spec) (map[int32]bool, error) {
	var rows []dependencyRow
	needed := map[int32]bool{}
	for dependant := range specs {
		for _, position := range specs[dependant].DependsOn {
			needed[position] = true
			rows = append(rows, dependencyRow{
				batch:     b.Key,
				needed:    position,
				dependant: int32(dependant),
				applied:   batch.DependencyPending,
			})
		}
	}
	err := r.dependencies.add(t, len(rows), func(i int) dependencyRow { return rows[i] })
	return needed, err
}

// write queues everything but the component's counts, which must come last in the transaction.
func (r *submitRows) write(t *tx) {
	for name, revision := range r.revisions {
		t.queue(`INSERT INTO revisions VALUES ($1, $2) ON CONFLICT DO NOTHING`, name, marshal(revision))
	}
	batchTable.insert(t, r.batches)
	r.specs.finish(t)
	r.jobs.finish(t)
	r.dependencies.finish(t)
	for _, b := range r.batches {
		linkUpstream(t, b)
	}
	r.lanes.write(t)
	writeChanges(t, r.changes)
}
