package store

import (
	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// submitRows gathers the rows of the batches that one transaction submits, so that each table gets one statement.
type submitRows struct {
	revisions    map[string]*batch.Revision
	batches      []*batch.Batch
	specs        bulk[specRow]
	jobs         *jobRows
	dependencies bulk[dependencyRow]
	lanes        laneWrites
	counts       countDeltas
	changes      []*Change
}

func newSubmitRows() *submitRows {
	return &submitRows{
		revisions:    map[string]*batch.Revision{},
		specs:        bulk[specRow]{table: specTable},
		jobs:         newJobRows(),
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
	if !b.NotBefore.IsZero() {
		t.wake |= TopicBacklog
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
	submitted := draft.submission
	if b.Type == api.BatchTypeBatch {
		r.specs.rows = append(r.specs.rows, &specRow{
			specKey: specKey{batch: b.Key, position: defaultsPosition},
			Spec:    batch.Spec{Settings: submitted.Defaults, AnyEnd: submitted.DefaultAnyEnd},
		})
	}
	source, err := addDescriptions(t, b, 0, submitted.Specs, &r.specs, &r.dependencies)
	if err != nil {
		return err
	}
	return r.jobs.add(t, b, draft.span, source, &r.lanes)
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
