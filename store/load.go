package store

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

const byJobKeys = `FROM unnest($1::bigint[], $2::integer[]) k (batch, seq) JOIN jobs j USING (batch, seq)`

func keyArrays(keys []batch.JobKey) []any {
	batches, seqs := make([]int64, len(keys)), make([]int32, len(keys))
	for i, key := range keys {
		batches[i], seqs[i] = key.Batch, key.Seq
	}
	return []any{batches, seqs}
}

func attemptKeyArrays(attempts []*batch.Attempt) []any {
	keys, numbers := make([]batch.JobKey, len(attempts)), make([]int32, len(attempts))
	for i, a := range attempts {
		keys[i], numbers[i] = a.Job, a.Number
	}
	return append(keyArrays(keys), numbers)
}

// loadJobs reads jobs with their current attempts.
func loadJobs(t *tx, rest string, args ...any) ([]*batch.Job, error) {
	jobs, err := jobTable.load(t, rest, args...)
	if err != nil {
		return nil, err
	}
	var wanted []*batch.Attempt
	byKey := map[batch.JobKey]*batch.Job{}
	for _, j := range jobs {
		// A waiting job has a stored reason only once it is claimed.
		if j.Phase != api.PhaseWaiting || j.Cause.Reason != "" {
			wanted, byKey[j.Key] = append(wanted, &batch.Attempt{Job: j.Key, Number: j.Attempt}), j
		}
	}
	if len(wanted) == 0 {
		return jobs, nil
	}
	attempts, err := attemptTable.load(t, `FROM unnest($1::bigint[], $2::integer[], $3::integer[]) k (batch, seq, number)
		JOIN attempts a USING (batch, seq, number)`, attemptKeyArrays(wanted)...)
	for _, a := range attempts {
		byKey[a.Job].Current = a
	}
	return jobs, err
}

// findBatch reads a batch that the API still shows. lock is empty or a locking clause.
func findBatch(t *tx, component, name, lock string) (*batch.Batch, error) {
	if lower := strings.ToLower(name); batch.ValidName(lower) {
		found, err := batchTable.load(t, `FROM batches b WHERE name = $1 `+lock, lower)
		if err != nil {
			return nil, err
		}
		if len(found) == 1 && found[0].Component == component && !found[0].Removed {
			return found[0], nil
		}
	}
	return nil, noSuchBatch(component, name)
}

func noSuchBatch(component, name string) error {
	return refuse(NotFound, "batch %q not found in component %s", name, component)
}

func noSuchJob(component, name string) error {
	return refuse(NotFound, "job %q not found in component %s", name, component)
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
	for _, j := range jobs {
		if b.CatchUp(j); !j.Removed {
			return b, j, nil
		}
	}
	return nil, nil, noSuchJob(component, name)
}

func asJobError(err error, component, name string) error {
	if isRefusal(err, NotFound) {
		return noSuchJob(component, name)
	}
	return err
}

// An specSummary is a spec whose payload is only measured.
type specSummary struct {
	batch.Spec
	payloadBytes int
}

// loadSpecSummaries reads the jobs' specs and their batches' defaults.
func loadSpecSummaries(t *tx, jobs []*batch.Job) (map[specKey]specSummary, error) {
	var keys []batch.JobKey
	outlines := map[specKey]specSummary{}
	for _, j := range jobs {
		for _, position := range []int32{j.Spec, defaultsPosition} {
			if _, asked := outlines[specKey{j.Key.Batch, position}]; !asked {
				outlines[specKey{j.Key.Batch, position}] = specSummary{}
				keys = append(keys, batch.JobKey{Batch: j.Key.Batch, Seq: position})
			}
		}
	}
	var key specKey
	var row specSummary
	err := t.each(`SELECT batch, position, job_id, labels, settings, payload_secret, depends_on, suspend, shape, coalesce(length(payload), 0)
		FROM unnest($1::bigint[], $2::integer[]) k (batch, position) JOIN specs USING (batch, position)`, keyArrays(keys),
		[]any{&key.batch, &key.position, &row.JobID, jsonTarget{&row.Labels}, jsonTarget{&row.Settings}, jsonTarget{&row.PayloadSecret},
			jsonTarget{&row.DependsOn}, &row.Suspend, &row.Shape, &row.payloadBytes},
		func() { outlines[key], row = row, specSummary{} })
	return outlines, err
}

func (s *Store) revision(t *tx, name string) (*batch.Revision, error) {
	if known, ok := s.revisions.Load(name); ok {
		return known.(*batch.Revision), nil
	}
	texts, err := column[string](t, `SELECT revision::text FROM revisions WHERE name = $1`, name)
	if err != nil {
		return nil, err
	}
	revision := new(batch.Revision)
	if len(texts) == 0 {
		return nil, fmt.Errorf("revision %s is missing from the database", name)
	}
	if err := json.Unmarshal([]byte(texts[0]), revision); err != nil {
		return nil, fmt.Errorf("read revision %s: %w", name, err)
	}
	s.revisions.Store(name, revision)
	return revision, nil
}

// A conditionCache saves compiling a batch's `until` at each of its changes.
type conditionCache struct {
	mu       sync.Mutex
	compiled map[string]*batch.Until
}

const maxCachedConditions = 256

func (c *conditionCache) get(text string) (*batch.Until, error) {
	if text == "" {
		return nil, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if until, ok := c.compiled[text]; ok {
		return until, nil
	}
	until, err := batch.CompileUntil(text)
	if err != nil {
		return nil, fmt.Errorf("compile the stored condition %q: %w", text, err)
	}
	if c.compiled == nil || len(c.compiled) >= maxCachedConditions {
		c.compiled = map[string]*batch.Until{}
	}
	c.compiled[text] = until
	return until, nil
}
