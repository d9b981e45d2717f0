package store

import (
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// These select many rows by their keys, which are sent as one array for each column of the key.
const (
	// byJobKeys takes the arguments from keyArrays.
	byJobKeys = `
		FROM unnest($1::bigint[], $2::integer[]) k (batch, seq)
		JOIN jobs j USING (batch, seq)`
	// byAttemptKeys takes the arguments from refArrays.
	byAttemptKeys = `
		FROM unnest($1::bigint[], $2::integer[], $3::integer[]) k (batch, seq, number)
		JOIN attempts a USING (batch, seq, number)`
)

func splitJobKeys(keys []batch.JobKey) (batches []int64, seqs []int32) {
	batches = make([]int64, len(keys))
	seqs = make([]int32, len(keys))
	for i, key := range keys {
		batches[i] = key.Batch
		seqs[i] = key.Seq
	}
	return batches, seqs
}

// keyArrays gives the columns batch and seq of some jobs, as a statement's arguments.
func keyArrays(keys []batch.JobKey) []any {
	batches, seqs := splitJobKeys(keys)
	return []any{batches, seqs}
}

// refArrays gives the columns batch, seq and number of some attempts, as a statement's arguments.
func refArrays(refs []AttemptRef) []any {
	batches := make([]int64, len(refs))
	seqs := make([]int32, len(refs))
	numbers := make([]int32, len(refs))
	for i, ref := range refs {
		batches[i] = ref.Job.Batch
		seqs[i] = ref.Job.Seq
		numbers[i] = ref.Number
	}
	return []any{batches, seqs, numbers}
}

// jobKeys runs a query that selects batch and seq.
func jobKeys(t *tx, sql string, args ...any) ([]batch.JobKey, error) {
	var key batch.JobKey
	var keys []batch.JobKey
	err := t.each(sql, args, []any{&key.Batch, &key.Seq}, func() {
		keys = append(keys, key)
	})
	return keys, err
}

// loadJobs reads jobs with their current attempts. rest is the statement from FROM on, and calls the jobs j.
func loadJobs(t *tx, rest string, args ...any) ([]*batch.Job, error) {
	jobs, err := jobTable.load(t, rest, args...)
	if err != nil {
		return nil, err
	}
	var current []AttemptRef
	byKey := map[batch.JobKey]*batch.Job{}
	for _, j := range jobs {
		// A waiting job has a stored reason only once it is claimed, so any other has no attempt to look for.
		if j.Phase != api.PhaseWaiting || j.Cause.Reason != "" {
			current = append(current, AttemptRef{Job: j.Key, Number: j.Attempt})
			byKey[j.Key] = j
		}
	}
	if len(current) == 0 {
		return jobs, nil
	}
	attempts, err := attemptTable.load(t, byAttemptKeys, refArrays(current)...)
	if err != nil {
		return nil, err
	}
	for _, a := range attempts {
		byKey[a.Job].Current = a
	}
	return jobs, nil
}

// findBatch reads a batch that the API still shows, within the request's Scope. lock is empty or a locking clause.
func findBatch(t *tx, component, name, lock string) (*batch.Batch, error) {
	return findBatchIn(t, t.scope(), component, name, lock)
}

func findBatchIn(t *tx, scope Scope, component, name, lock string) (*batch.Batch, error) {
	lower := strings.ToLower(name)
	if !batch.ValidName(lower) {
		return nil, noSuchBatch(component, name)
	}
	// The owner is part of the statement, so that nobody takes or waits for the lock of a batch outside their scope.
	found, err := batchTable.load(t, `FROM batches b WHERE name = $1 AND $2 IN ('', owner) `+lock, lower, scope.Owner)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 && scope.SeesOthers {
		if _, err := findBatchIn(t, Scope{}, component, name, ""); err != nil {
			return nil, err
		}
		return nil, anotherOwnersBatch(lower)
	}
	if len(found) == 0 || found[0].Component != component || found[0].Removed {
		return nil, noSuchBatch(component, name)
	}
	return found[0], nil
}

// findJob reads a job that the API still shows, caught up with its batch's requests.
func findJob(t *tx, component, name string) (*batch.Batch, *batch.Job, error) {
	batchName, seq, ok := batch.ParseJobName(name)
	if !ok {
		return nil, nil, noSuchJob(component, name)
	}
	b, err := findBatch(t, component, batchName, "")
	if err != nil {
		return nil, nil, asJobError(err, component, name)
	}
	jobs, err := loadJobs(t, `FROM jobs j WHERE batch = $1 AND seq = $2`, b.Key, seq)
	if err != nil {
		return nil, nil, err
	}
	if len(jobs) == 0 {
		return nil, nil, noSuchJob(component, name)
	}
	j := jobs[0]
	b.CatchUp(j)
	if j.Removed {
		return nil, nil, noSuchJob(component, name)
	}
	return b, j, nil
}

func noSuchBatch(component, name string) error {
	return refuse(NotFound, "batch %q not found in component %s", name, component)
}

func noSuchJob(component, name string) error {
	return refuse(NotFound, "job %q not found in component %s", name, component)
}

// asJobError reports a missing batch as a missing job, which is what the caller asked for.
func asJobError(err error, component, name string) error {
	if isRefusal(err, NotFound) {
		return noSuchJob(component, name)
	}
	return err
}
