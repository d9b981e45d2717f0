package store

import (
	"reflect"
	"slices"

	"github.com/batchyard/batchyard/internal/batch"
)

// chunk is how many jobs one transaction changes at most. That bounds how long
// it holds a batch's lock, and how many events it commits at once.
const chunk = 500

// An edit is the one way in which stored batches and jobs change. It is one transaction, in four steps:
//
//  1. Lock some batches' rows, with lock, lockNamed or lockFree.
//  2. Load those of their jobs that are needed. The edit keeps a copy of each batch and job as it was.
//  3. Change the batches and jobs in memory, by the rules in internal/batch.
//  4. Save, which happens by itself when the edit's body returns no error. See save.go.
//
// Saving compares each batch and job with its copy, and works everything else out from the difference:
// which rows to write, the batch's and the component's counts, the lanes of the queue, the events, and
// which of the worker's loops to wake. For example, a stop of a queued job only sets its phase. Saving
// sees the phase change, counts one job fewer as waiting, completes the batch if that was its last, and
// records the events.
//
// It is done this way so that no caller can forget a counter or an event, or commit one without its
// change. And since requests and the worker all take the batch's lock before they load its jobs, they
// cannot race within a batch: the rules always see the latest state, and need no locking of their own.
//
// A transaction that loses a race is run again, and so is the body of its edit.
type edit struct {
	*tx
	store   *Store
	actor   string         // whom the events name, or empty for the worker
	batches []*editedBatch // in the order in which they were locked
	byKey   map[int64]*editedBatch
	// finalCheck, if set, may refuse the edit after its rows are written and before the component's counts are.
	finalCheck func() error

	// keepAttempts is retention.attempts, for an edit that may end attempts in shared pods. Those have no release to apply it.
	keepAttempts int
}

// An editedBatch is a batch that an edit has locked.
type editedBatch struct {
	*batch.Batch
	was            *batch.Batch         // as it was loaded
	jobs           []editedJob          // those that the edit has loaded, in that order
	bySeq          map[int32]*batch.Job // the same jobs
	action         string               // of a request on the whole batch, for its event
	newJobs        []newJobs            // jobs that the batch already counts, and that saving inserts
	runners        []editedRunner       // those that the edit has loaded or made
	shortOfRunners []int64              // the shapes whose lanes must be open

	// restarted is a job that a request has restarted. It gets an event even if it looks the same
	// afterwards, as a queued job does: its settings may be new, and only the event says who asked.
	restarted *batch.Job
}

// newJobs are jobs that an edit makes. Without a source, they run descriptions that the batch has stored already.
type newJobs struct {
	span   batch.Span
	source jobSource
}

// An editedJob is a job that an edit has loaded.
type editedJob struct {
	*batch.Job
	was *batch.Job // as it was loaded, before it caught up with its batch's requests
}

// editing turns the body of an edit into the body of a transaction, which saves the edit at its end.
func (s *Store) editing(actor string, body func(*edit) error) func(*tx) error {
	return func(t *tx) error {
		e := &edit{tx: t, store: s, actor: actor, byKey: map[int64]*editedBatch{}}
		if err := body(e); err != nil {
			return err
		}
		return e.save()
	}
}

// lockBatch keeps other edits out. Unlike FOR UPDATE, it lets others check a foreign key to the batch.
const lockBatch = `FOR NO KEY UPDATE`

// lock adds a batch to the edit, if it still exists. It waits for the lock, so an edit may call it only
// while it holds no other batch. That way no batch waits for another, and no two edits can deadlock.
func (e *edit) lock(key int64) error {
	found, err := batchTable.load(e.tx, `FROM batches b WHERE key = $1 `+lockBatch, key)
	if err != nil {
		return err
	}
	for _, b := range found {
		e.include(b)
	}
	return nil
}

// lockFree adds to the edit those of the batches that it can lock at once. It returns
// the keys of those that another transaction holds, for the caller to come back to.
func (e *edit) lockFree(keys []int64) (locked []int64, err error) {
	keys = slices.Compact(slices.Sorted(slices.Values(keys)))
	if len(keys) == 0 {
		return nil, nil
	}
	free, err := batchTable.load(e.tx, `FROM batches b WHERE key = ANY ($1) ORDER BY key `+lockBatch+` SKIP LOCKED`, keys)
	if err != nil {
		return nil, err
	}
	for _, b := range free {
		e.include(b)
	}
	missing := slices.DeleteFunc(keys, func(key int64) bool { return e.byKey[key] != nil })
	if len(missing) == 0 {
		return nil, nil
	}
	// The others are either locked or gone.
	return column[int64](e.tx, `SELECT key FROM batches WHERE key = ANY ($1)`, missing)
}

// lockNamed adds a batch to the edit by its name, and refuses one that the API does not show.
func (e *edit) lockNamed(component, name string) (*editedBatch, error) {
	b, err := findBatch(e.tx, component, name, lockBatch)
	if err != nil {
		return nil, err
	}
	return e.include(b), nil
}

// loadByKeys loads those of the jobs that still exist, and whose batches the edit has locked.
func (e *edit) loadByKeys(keys []batch.JobKey) ([]*batch.Job, error) {
	keys = slices.DeleteFunc(slices.Clone(keys), func(key batch.JobKey) bool { return e.byKey[key.Batch] == nil })
	if len(keys) == 0 {
		return nil, nil
	}
	return e.load(byJobKeys, keyArrays(keys)...)
}

// keys gives those of the batches that the edit has locked.
func (e *edit) keys() []int64 {
	keys := make([]int64, len(e.batches))
	for i, b := range e.batches {
		keys[i] = b.Key
	}
	return keys
}

// include adds a batch that has just been locked.
func (e *edit) include(b *batch.Batch) *editedBatch {
	edited := &editedBatch{Batch: b, was: b.Clone(), bySeq: map[int32]*batch.Job{}}
	e.batches = append(e.batches, edited)
	e.byKey[b.Key] = edited
	// The wait for the lock may have been long. This edit must not be dated before the one that it waited for.
	e.now = Now()
	return edited
}

// load reads jobs of the locked batches, and catches them up with their batch's requests.
// A job that the edit has already is returned as it stands, with its changes so far.
// rest is the statement from FROM on, and calls the jobs j.
func (e *edit) load(rest string, args ...any) ([]*batch.Job, error) {
	jobs, err := loadJobs(e.tx, rest, args...)
	if err != nil {
		return nil, err
	}
	for i, j := range jobs {
		b := e.byKey[j.Key.Batch]
		if known, ok := b.bySeq[j.Key.Seq]; ok {
			jobs[i] = known
		} else {
			b.jobs = append(b.jobs, editedJob{Job: j, was: j.Clone()})
			b.bySeq[j.Key.Seq] = j
		}
		b.CatchUp(jobs[i])
	}
	return jobs, nil
}

// applyRequests carries each batch's pending requests to its next jobs, one chunk of jobs in all.
// Loading a job applies the requests to it, so this only loads the jobs and moves each batch's cursor past them.
func (e *edit) applyRequests() error {
	var pending []*editedBatch
	var cursors []batch.JobKey
	for _, b := range e.batches {
		if err := checkRequestsKnown(b.Batch); err != nil {
			return err
		}
		// Jobs that this edit adds have no rows until it is saved, so the cursor would pass them unseen.
		grown := b.NextSeq != b.was.NextSeq
		if len(b.Pending) > 0 && !grown {
			pending = append(pending, b)
			cursors = append(cursors, batch.JobKey{Batch: b.Key, Seq: b.NextToCatchUp()})
		}
	}
	if len(pending) == 0 {
		return nil
	}

	jobsPerBatch := int32(shareOf(chunk, len(pending)))
	batches, seqs := splitJobKeys(cursors)
	_, err := e.load(`
		FROM unnest($1::bigint[], $2::integer[]) k (batch, seq)
		JOIN jobs j ON j.batch = k.batch AND j.seq >= k.seq AND j.seq < k.seq + $3`,
		batches, seqs, jobsPerBatch)
	if err != nil {
		return err
	}
	for _, b := range pending {
		b.Reached(b.NextToCatchUp() + jobsPerBatch)
	}
	return nil
}

// checkRequestsKnown refuses to change a batch that has a request from a later version. Its
// jobs must see that request before anything else happens to them, and this version cannot apply it.
func checkRequestsKnown(b *batch.Batch) error {
	if kind, found := b.UnknownRequest(); found {
		const format = "batch %s has a pending request of the kind %q, which only a newer Batchyard can apply; " +
			"until one has, the batch can only be read or deleted"
		return refuse(Conflict, format, b.Name, kind)
	}
	return nil
}

// changed reports whether the job's own row differs from the one that was loaded.
func (j editedJob) changed() bool {
	now := *j.Job
	was := *j.was
	// Its attempt has a row of its own.
	now.Current = nil
	was.Current = nil
	// A request that did nothing to the job is not worth a write: seeing it again will do nothing again.
	was.Applied = now.Applied
	return !reflect.DeepEqual(&now, &was)
}
