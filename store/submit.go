package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// A Draft is a batch that has its name but is not stored. Its reply can be rendered already.
type Draft struct {
	Batch *batch.Batch // set Origin and Parent before submitting
	span  batch.Span

	submission *batch.Submission
	revision   *batch.Revision
}

// NewDraft names a submission under a revision.
func NewDraft(submission *batch.Submission, revision *batch.Revision, revisionName, actor string) *Draft {
	now := Now()
	b, span := batch.Start(submission, batch.NewName(revision.Component, now, rand.IntN), revision.Component, revisionName, now)
	b.SubmittedBy = actor
	return &Draft{Batch: b, span: span, submission: submission, revision: revision}
}

// Len is how many jobs the batch starts with.
func (d *Draft) Len() int { return int(d.span.Len) }

// Spec is the description of the i-th job.
func (d *Draft) Spec(i int) *batch.Spec {
	return &d.submission.Specs[d.Batch.SpecAt(d.span, int32(i))]
}

// JobStatus renders the i-th job as it is on submission.
func (d *Draft) JobStatus(i int) api.JobStatus {
	j := d.Batch.NewJob(d.span, int32(i), d.Spec(i))
	for _, position := range d.Spec(i).DependsOn[:min(int(j.Unmet), namedDependencies)] {
		j.WaitsFor = append(j.WaitsFor, d.submission.Specs[position].JobID)
	}
	return d.Batch.JobStatus(&j, nil)
}

type submission struct {
	call      Call
	draft     *Draft
	maxQueued int
	refusal   error
	done      chan error
}

// Submit stores a batch, unless its component would then have more than
// maxQueued waiting jobs. The draft is left as it was.
func (s *Store) Submit(ctx context.Context, call Call, draft *Draft, maxQueued int) error {
	next := &submission{call: call, draft: draft, maxQueued: maxQueued, done: make(chan error, 1)}
	if call.Key != nil || len(draft.Batch.After) > 0 || max(draft.Len(), len(draft.submission.Specs)) > maxGroupJobs {
		return s.submitAlone(ctx, next)
	}
	s.submitters.Add(1)
	defer s.submitters.Add(-1)
	select {
	case s.submissions <- next:
		return <-next.done
	case <-time.After(beginTimeout / 2): // the group ahead may be stuck on a connection that has gone silent
		return s.submitAlone(ctx, next)
	case <-ctx.Done():
		return ctx.Err()
	case <-s.stopped:
		return errClosed
	}
}

func (s *Store) submitAlone(ctx context.Context, one *submission) error {
	return s.write(ctx, func(t *tx) error {
		if err := useKey(t, one.call); err != nil {
			return err
		}
		if err := insertBatches(t, []*submission{one}); err != nil {
			return err
		}
		return one.refusal
	})
}

// insertBatches stores those of the group that fit their queues, and sets the others' refusal.
func insertBatches(t *tx, group []*submission) error {
	waiting, limits := map[string]*int{}, map[string]int{}
	for _, one := range group {
		if component := one.call.Component; waiting[component] == nil {
			waiting[component] = new(int)
			t.queue(countWaiting, component).QueryRow(func(row pgx.Row) error { return row.Scan(waiting[component]) })
		}
	}
	// The subquery hides the count, for which Postgres would plan anew each time.
	keys, err := column[int64](t, `SELECT nextval('batch_keys') FROM generate_series(1, (SELECT $1::integer))`, len(group))
	if err != nil {
		return err
	}

	rows := newRows{specs: bulk[specRow]{table: specTable}, jobs: bulk[batch.Job]{table: jobTable},
		dependencies: bulk[dependencyRow]{table: dependencyTable}, counts: countDeltas{}, revisions: map[string]*batch.Revision{}}
	for i, one := range group {
		component := one.call.Component
		if one.refusal = checkQueue(component, *waiting[component], one.draft.Len(), one.maxQueued); one.refusal != nil {
			continue
		}
		*waiting[component] += one.draft.Len()
		limits[component] = one.maxQueued
		if err := rows.add(t, keys[i], one); err != nil {
			return err
		}
	}
	rows.write(t)

	// Submissions take turns only for this last look, and not while their rows are copied.
	for _, component := range slices.Sorted(maps.Keys(limits)) {
		t.queue(lockQueue, component)
		t.queue(countWaiting, component).QueryRow(func(row pgx.Row) error {
			var already int
			if err := row.Scan(&already); err != nil {
				return err
			}
			if full := checkQueue(component, already, rows.counts[component][0], limits[component]); full != nil {
				return errors.Join(full, errRetry)
			}
			return nil
		})
	}
	rows.counts.write(t)
	return t.flush()
}

func checkQueue(component string, waiting, more, maxQueued int) error {
	if maxQueued > 0 && waiting+more > maxQueued {
		return refuse(QueueFull, "component %s has %d waiting jobs, and %d more would pass its maxQueued of %d", component, waiting, more, maxQueued)
	}
	return nil
}

type newRows struct {
	revisions    map[string]*batch.Revision
	batches      []*batch.Batch
	specs        bulk[specRow]
	jobs         bulk[batch.Job]
	dependencies bulk[dependencyRow]
	lanes        laneWrites
	counts       countDeltas
	changes      []*Change
}

func (r *newRows) add(t *tx, key int64, one *submission) error {
	draft := one.draft
	b, specs := draft.Batch.Clone(), draft.submission.Specs
	b.Key = key
	b.Owner = one.call.Owner
	if err := readUpstream(t, b); err != nil {
		return err
	}
	r.revisions[b.Revision] = draft.revision
	r.batches = append(r.batches, b)
	r.counts.add(b, +1)
	r.changes = append(r.changes, &Change{Time: b.Created, Component: b.Component, Actor: one.call.Actor, Batch: b.Status(nil),
		Events: []Event{{Type: api.EventTypeBatchCreated}}})

	if defaults := draft.submission.Defaults; b.Type == api.BatchTypeBatch {
		r.specs.rows = append(r.specs.rows, &specRow{specKey{key, defaultsPosition}, batch.Spec{Settings: defaults}})
	}
	var edges []dependencyRow
	needed := map[int32]bool{}
	for dependant := range specs {
		for _, position := range specs[dependant].DependsOn {
			edges, needed[position] = append(edges, dependencyRow{key, position, int32(dependant), batch.DependencyPending}), true
		}
	}
	if err := r.specs.add(t, len(specs), func(i int) *specRow { return &specRow{specKey{key, int32(i)}, specs[i]} }); err != nil {
		return fmt.Errorf("store the descriptions: %w", err)
	}
	if err := r.dependencies.add(t, len(edges), func(i int) *dependencyRow { return &edges[i] }); err != nil {
		return fmt.Errorf("store the dependencies: %w", err)
	}
	return r.jobs.add(t, draft.Len(), func(i int) *batch.Job {
		j := b.NewJob(draft.span, int32(i), draft.Spec(i))
		if j.Needed = needed[j.Spec]; j.Queued() {
			r.lanes.open(b, j.Shape)
		}
		return &j
	})
}

func (r *newRows) write(t *tx) {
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
