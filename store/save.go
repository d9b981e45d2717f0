package store

import (
	"reflect"

	"github.com/batchyard/batchyard/internal/batch"
)

// writes gathers an edit's rows, so that each table gets one statement.
type writes struct {
	batches                      []*batch.Batch
	jobs                         []*batch.Job
	claimed, observed, unclaimed []*batch.Attempt
	lanes                        laneWrites
	counts                       countDeltas
	changes                      []*Change
}

func (e *edit) save() error {
	w := writes{counts: countDeltas{}}
	for _, b := range e.batches {
		if err := e.settle(b, &w); err != nil {
			return err
		}
	}
	batchTable.update(e.tx, w.batches)
	jobTable.update(e.tx, w.jobs)
	attemptTable.update(e.tx, w.observed)
	if len(w.unclaimed) > 0 {
		e.queue(`DELETE FROM attempts a USING unnest($1::bigint[], $2::integer[], $3::integer[]) k (batch, seq, number)
			WHERE (a.batch, a.seq, a.number) = (k.batch, k.seq, k.number)`, attemptKeyArrays(w.unclaimed)...)
	}
	attemptTable.insert(e.tx, w.claimed)
	w.lanes.write(e.tx)
	writeChanges(e.tx, w.changes)
	if e.finalCheck != nil {
		if err := e.finalCheck(); err != nil {
			return err
		}
	}
	w.counts.write(e.tx)
	return nil
}

func (e *edit) settle(b *editedBatch, w *writes) error {
	var changed []editedJob
	for _, j := range b.jobs {
		b.Recount(j.was, j.Job)
		w.addAttempts(j)
		reported := !reflect.DeepEqual(reportOf(j.was), reportOf(j.Job))
		if b.Until != "" && (reported || j.Removed != j.was.Removed) {
			if err := e.replaceMetrics(b.Batch, j.Job); err != nil {
				return err
			}
		}
		if j.changed() || reported || sentReportErrorOf(j.was) != sentReportErrorOf(j.Job) {
			j.Updated = e.now
			changed, w.jobs = append(changed, j), append(w.jobs, j.Job)
			e.noteJob(b, j, w)
		}
	}

	until, err := e.store.conditions.get(b.Until)
	if err != nil {
		return err
	}
	b.made = append(b.made, b.Settle(until, e.now))
	if len(changed) > 0 || b.action != "" || !reflect.DeepEqual(b.Batch, b.was) {
		b.Updated = e.now
		w.batches = append(w.batches, b.Batch)
	}
	for _, span := range b.made {
		if err := e.makeJobs(b.Batch, span, w); err != nil {
			return err
		}
	}
	e.noteBatch(b, w)
	if change := e.describe(b, changed); change != nil {
		w.changes = append(w.changes, change)
	}
	return nil
}

// addAttempts writes whichever of the job's attempts this edit made, changed or withdrew.
func (w *writes) addAttempts(j editedJob) {
	stored := j.was.Current
	attempts := j.Past
	if j.Current != nil {
		attempts = append(attempts[:len(attempts):len(attempts)], j.Current)
	}
	if stored != nil && len(attempts) == 0 {
		w.unclaimed = append(w.unclaimed, stored)
	}
	for _, a := range attempts {
		switch {
		case stored == nil || stored.Number != a.Number:
			w.claimed = append(w.claimed, a)
		case !reflect.DeepEqual(a, stored):
			w.observed = append(w.observed, a)
		}
	}
}

// noteJob opens a lane for a job that joined the queue, and wakes the loops that its change concerns.
func (e *edit) noteJob(b *editedBatch, j editedJob, w *writes) {
	if j.Queued() && (!j.was.Queued() || j.Shape != j.was.Shape) {
		w.lanes.open(b.Batch, j.Shape)
	}
	if j.Live() && (j.Halting(b.Batch) && !j.was.Halting(b.was) || j.Held != j.was.Held) {
		e.wake |= TopicWishes
	}
	if j.DependantsStale || !j.NotBefore.Equal(j.was.NotBefore) {
		e.wake |= TopicBacklog
	}
	if j.Removed {
		e.wake |= TopicRemoved
	}
}

func (e *edit) noteBatch(b *editedBatch, w *writes) {
	w.lanes.follow(b.was, b.Batch)
	w.counts.add(b.was, -1)
	w.counts.add(b.Batch, +1)
	if b.Live > 0 && (b.Removed != b.was.Removed || b.Suspended != b.was.Suspended) {
		e.wake |= TopicWishes
	}
	if len(b.Pending) > 0 {
		e.wake |= TopicBacklog
	}
	if b.Removed {
		e.wake |= TopicRemoved
	}
	if b.DependencyState() != b.was.DependencyState() {
		e.markDependantBatchesStale(b.Batch)
	}
}

// makeJobs inserts the jobs of a scale-up or of `until`.
func (e *edit) makeJobs(b *batch.Batch, span batch.Span, w *writes) error {
	if span.Len == 0 {
		return nil
	}
	samples := make([]*batch.Job, min(span.Len, b.SpecCount))
	for i := range samples {
		samples[i] = &batch.Job{Key: batch.JobKey{Batch: b.Key}, Spec: b.SpecAt(span, int32(i))}
	}
	outlines, err := loadSpecSummaries(e.tx, samples)
	if err != nil {
		return err
	}
	jobs := bulk[batch.Job]{table: jobTable}
	err = jobs.add(e.tx, int(span.Len), func(i int) *batch.Job {
		spec := outlines[specKey{b.Key, b.SpecAt(span, int32(i))}].Spec
		j := b.NewJob(span, int32(i), &spec)
		w.lanes.open(b, j.Shape)
		return &j
	})
	jobs.finish(e.tx)
	return err
}
