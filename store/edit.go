package store

import (
	"reflect"
	"slices"

	"github.com/batchyard/batchyard/internal/batch"
)

// chunk is how many jobs one transaction changes at most, which bounds how
// long it holds a batch's lock and how large its change is.
const chunk = 500

// An edit is the one way in which stored batches change: lock them, load some
// of their jobs, apply the rules to those, and save. Saving derives counters,
// lanes and events from the difference, so no caller can leave them out of step.
type edit struct {
	*tx
	store   *Store
	actor   string
	batches []*editedBatch
	byKey   map[int64]*editedBatch
	// finalCheck, if set, may refuse the edit once its rows are written and before its counts are.
	finalCheck func() error
}

type editedBatch struct {
	*batch.Batch
	was    *batch.Batch
	jobs   []editedJob
	loaded map[int32]*batch.Job
	action string       // of a request on the whole batch
	made   []batch.Span // jobs to insert
	// restarted gets an event even if it looks the same afterwards, as a queued
	// job does: its settings may be new, and only the event says who asked.
	restarted *batch.Job
}

type editedJob struct {
	*batch.Job
	was *batch.Job
}

func (s *Store) editing(actor string, body func(*edit) error) func(*tx) error {
	return func(t *tx) error {
		e := &edit{tx: t, store: s, actor: actor, byKey: map[int64]*editedBatch{}}
		if err := body(e); err != nil {
			return err
		}
		return e.save()
	}
}

const lockBatch = `FOR NO KEY UPDATE`

// lock takes the batches in key order, so that two edits cannot deadlock.
func (e *edit) lock(keys []int64) error {
	keys = slices.Compact(slices.Sorted(slices.Values(keys)))
	if len(keys) == 0 {
		return nil
	}
	locked, err := batchTable.load(e.tx, `FROM batches b WHERE key = ANY ($1) ORDER BY key `+lockBatch, keys)
	for _, b := range locked {
		e.include(b)
	}
	return err
}

func (e *edit) lockNamed(component, name string) (*editedBatch, error) {
	b, err := findBatch(e.tx, component, name, lockBatch)
	if err != nil {
		return nil, err
	}
	return e.include(b), nil
}

func (e *edit) include(b *batch.Batch) *editedBatch {
	edited := &editedBatch{Batch: b, was: b.Clone(), loaded: map[int32]*batch.Job{}}
	e.batches, e.byKey[b.Key] = append(e.batches, edited), edited
	e.now = Now() // the lock may have been a while coming
	return edited
}

// load reads jobs of the locked batches, and catches them up with their batch's requests.
func (e *edit) load(rest string, args ...any) ([]*batch.Job, error) {
	jobs, err := loadJobs(e.tx, rest, args...)
	for i, j := range jobs {
		b := e.byKey[j.Key.Batch]
		if known, ok := b.loaded[j.Key.Seq]; ok {
			jobs[i] = known
		} else {
			b.jobs, b.loaded[j.Key.Seq] = append(b.jobs, editedJob{j, j.Clone()}), j
		}
		b.CatchUp(jobs[i])
	}
	return jobs, err
}

// lockJobs locks the jobs' batches and loads those of the jobs that still exist.
func (e *edit) lockJobs(keys []batch.JobKey) ([]*batch.Job, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	arrays := keyArrays(keys)
	if err := e.lock(arrays[0].([]int64)); err != nil {
		return nil, err
	}
	return e.load(byJobKeys, arrays...)
}

// applyRequests carries each batch's pending requests to its next jobs.
func (e *edit) applyRequests() error {
	var pending []*editedBatch
	var from []batch.JobKey
	for _, b := range e.batches {
		// Jobs that this edit makes are not there yet to be reached.
		if len(b.Pending) > 0 && b.NextSeq == b.was.NextSeq {
			pending, from = append(pending, b), append(from, batch.JobKey{Batch: b.Key, Seq: b.Cursor})
		}
	}
	if len(pending) == 0 {
		return nil
	}
	step := int32(max(1, chunk/len(pending)))
	_, err := e.load(`FROM unnest($1::bigint[], $2::integer[]) k (batch, seq)
		JOIN jobs j ON j.batch = k.batch AND j.seq >= k.seq AND j.seq < k.seq + $3`, append(keyArrays(from), step)...)
	for _, b := range pending {
		b.Reached(b.Cursor + step)
	}
	return err
}

// changed reports whether the job's own row differs. Having seen a request that
// did nothing to it is no change: seeing it again will do nothing again.
func (j editedJob) changed() bool {
	now, was := *j.Job, *j.was
	now.Current, was.Current, was.Applied = nil, nil, now.Applied
	return !reflect.DeepEqual(&now, &was)
}
