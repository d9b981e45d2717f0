package store

import (
	"reflect"
	"slices"

	"github.com/batchyard/batchyard/internal/batch"
)

// writes gathers what an edit has to write, so that each table gets one statement however many rows change.
type writes struct {
	batches []*batch.Batch
	jobs    []*batch.Job

	newAttempts       []*batch.Attempt
	changedAttempts   []*batch.Attempt
	withdrawnAttempts []AttemptRef // claims that were given back before anything was created

	newRunners     []*batch.Runner
	changedRunners []*batch.Runner

	lanes   laneWrites
	counts  countDeltas
	usage   usageEntries
	changes []*Change
}

// save is the last step of every edit. It finds what has changed, and queues the statements that store it.
func (e *edit) save() error {
	w := writes{counts: countDeltas{}, usage: usageEntries{listed: e.store.usageLabels()}}
	for _, b := range e.batches {
		if err := e.collectBatch(b, &w); err != nil {
			return err
		}
	}

	batchTable.update(e.tx, w.batches)
	jobTable.update(e.tx, w.jobs)
	// A job may have only one live attempt, so old attempts end or go before new ones come.
	attemptTable.update(e.tx, w.changedAttempts)
	deleteAttempts(e.tx, w.withdrawnAttempts)
	attemptTable.insert(e.tx, w.newAttempts)
	runnerTable.update(e.tx, w.changedRunners)
	runnerTable.insert(e.tx, w.newRunners)
	if e.keepAttempts > 0 {
		cutHistories(e.tx, endedSharedRepeats(w.changedAttempts, w.newAttempts), e.keepAttempts)
	}
	w.lanes.write(e.tx)
	w.usage.write(e.tx)
	writeChanges(e.tx, w.changes)
	if e.finalCheck != nil {
		if err := e.finalCheck(); err != nil {
			return err
		}
	}
	w.counts.write(e.tx)
	return nil
}

// endedSharedRepeats picks the attempts in shared pods that have ended, of jobs that repeat for ever.
func endedSharedRepeats(changed, made []*batch.Attempt) []AttemptRef {
	var refs []AttemptRef
	for _, a := range slices.Concat(changed, made) {
		if a.Shared() && a.Released && a.RepeatsForEver() {
			refs = append(refs, AttemptRef{Job: a.Job, Number: a.Number})
		}
	}
	return refs
}

func deleteAttempts(t *tx, refs []AttemptRef) {
	if len(refs) == 0 {
		return
	}
	t.queue(`
		DELETE FROM attempts a
		USING unnest($1::bigint[], $2::integer[], $3::integer[]) k (batch, seq, number)
		WHERE (a.batch, a.seq, a.number) = (k.batch, k.seq, k.number)`,
		refArrays(refs)...)
}

// collectBatch draws the consequences of the changes to one batch and its jobs, and adds them to w.
func (e *edit) collectBatch(b *editedBatch, w *writes) error {
	if err := checkRequestsKnown(b.Batch); err != nil {
		return err
	}
	changedJobs, err := e.collectJobs(b, w)
	if err != nil {
		return err
	}

	// With its counts up to date, the batch may complete, exceed its tolerance, or make more instances.
	until, err := e.store.conditions.get(b.Until)
	if err != nil {
		return err
	}
	instances := b.Settle(until, e.now)
	b.newJobs = append(b.newJobs, newJobs{span: instances})

	if len(changedJobs) > 0 || b.action != "" || !reflect.DeepEqual(b.Batch, b.was) {
		w.batches = append(w.batches, b.Batch)
	}
	if len(changedJobs) > 0 || b.action != "" || b.changedBeyondRunners() {
		b.Updated = e.now
	}
	for _, made := range b.newJobs {
		if err := e.insertJobs(b.Batch, made, w); err != nil {
			return err
		}
	}
	e.collectRunners(b, w)
	w.lanes.follow(b.was, b.Batch)
	w.counts.add(b.was, -1)
	w.counts.add(b.Batch, +1)
	e.wake |= b.topicsToWake()
	if b.DependencyState() != b.was.DependencyState() {
		e.markDependantBatchesStale(b.Batch)
	}
	if change := e.describe(b, changedJobs); change != nil {
		w.changes = append(w.changes, change)
	}
	return nil
}

// changedBeyondRunners leaves out the batch's record of its runners. Callers see none
// of that, and runners outlast their last job, so a completed batch would seem to change.
func (b *editedBatch) changedBeyondRunners() bool {
	rest := *b.Batch
	if b.ReusePods {
		rest.Live = b.was.Live
		rest.RunnersMade = b.was.RunnersMade
		rest.Crews = b.was.Crews
	}
	return !reflect.DeepEqual(&rest, b.was)
}

// collectJobs brings the batch's counts and metrics up to date with its
// loaded jobs, adds their rows to w, and returns the jobs that have changed.
func (e *edit) collectJobs(b *editedBatch, w *writes) ([]editedJob, error) {
	var changed []editedJob
	for _, j := range b.jobs {
		j.EndIfHaltedBetweenRuns(b.Batch, e.now)
		b.Recount(j.was, j.Job)
		w.addAttempts(j)
		w.usage.addEnded(b.Batch, j, e.now)

		reportChanged := !reflect.DeepEqual(reportOf(j.was), reportOf(j.Job))
		metricsChanged := reportChanged || j.Removed != j.was.Removed
		if b.Until != "" && metricsChanged {
			if err := e.replaceMetrics(b.Batch, j.Job); err != nil {
				return nil, err
			}
		}

		// A report is stored with the attempt, but readers see it as a change to the job.
		reportErrorChanged := sentReportErrorOf(j.was) != sentReportErrorOf(j.Job)
		if !j.changed() && !reportChanged && !reportErrorChanged {
			continue
		}
		j.Updated = e.now
		changed = append(changed, j)
		w.jobs = append(w.jobs, j.Job)
		if j.joinedLane() {
			w.lanes.open(b.Batch, j.Shape)
		}
		e.wake |= j.topicsToWake(b)
	}
	return changed, nil
}

// addAttempts adds whichever of the job's attempts this edit has made, changed or withdrawn.
func (w *writes) addAttempts(j editedJob) {
	stored := j.was.Current
	attempts := j.Past
	if j.Current != nil {
		attempts = append(slices.Clip(attempts), j.Current)
	}
	if stored != nil && len(attempts) == 0 {
		w.withdrawnAttempts = append(w.withdrawnAttempts, AttemptRef{Job: stored.Job, Number: stored.Number})
	}
	for _, a := range attempts {
		switch {
		case stored == nil || stored.Number != a.Number:
			w.newAttempts = append(w.newAttempts, a)
		case !reflect.DeepEqual(a, stored):
			w.changedAttempts = append(w.changedAttempts, a)
		}
	}
}

// joinedLane reports whether the job has entered the queue, or has moved within it to another shape.
func (j editedJob) joinedLane() bool {
	return j.Queued() && (!j.was.Queued() || j.Shape != j.was.Shape)
}

// topicsToWake says which of the worker's loops the job's change gives work to.
func (j editedJob) topicsToWake(b *editedBatch) Topic {
	var topics Topic
	beganHalting := j.Halting(b.Batch) && !j.was.Halting(b.was)
	holdChanged := j.Held != j.was.Held
	if j.Live() && (beganHalting || holdChanged) {
		topics |= TopicStops
	}
	backoffChanged := !j.NotBefore.Equal(j.was.NotBefore)
	if j.DependantsStale || backoffChanged {
		topics |= TopicBacklog
	}
	if j.Removed {
		topics |= TopicRemoved
	}
	return topics
}

// topicsToWake says which of the worker's loops the batch's change gives work to.
func (b *editedBatch) topicsToWake() Topic {
	var topics Topic
	desiredStateChanged := b.Removed != b.was.Removed || b.HoldsJobs() != b.was.HoldsJobs() || b.Suspended != b.was.Suspended
	if b.Live > 0 && desiredStateChanged {
		topics |= TopicStops
	}
	startTimeMoved := !b.NotBefore.IsZero() && !b.NotBefore.Equal(b.was.NotBefore)
	if len(b.Pending) > 0 || startTimeMoved {
		topics |= TopicBacklog
	}
	if b.Removed {
		topics |= TopicRemoved
	}
	return topics
}

// insertJobs stores jobs that the batch already counts.
func (e *edit) insertJobs(b *batch.Batch, made newJobs, w *writes) (err error) {
	if made.span.Len == 0 {
		return nil
	}
	if made.source.specAt == nil {
		made.source, err = storedSource(e.tx, b, made.span)
		if err != nil {
			return err
		}
	}
	jobs := newJobRows()
	if err := jobs.add(e.tx, b, made.span, made.source, &w.lanes); err != nil {
		return err
	}
	jobs.finish(e.tx)
	return nil
}
