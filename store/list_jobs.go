package store

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

var allPhases = []api.Phase{api.PhaseWaiting, api.PhaseActive, api.PhaseSucceeded, api.PhaseFailed, api.PhaseStopped}

func (s *Store) listJobs(t *tx, view View, f Filter, after batch.JobKey, limit int) ([]listed[api.JobStatus], error) {
	jobs, err := selectJobs(t, view.Component, f, after, limit)
	if err != nil || len(jobs) == 0 {
		return nil, err
	}
	var keys []int64
	for _, j := range jobs {
		keys = append(keys, j.Key.Batch)
	}
	loaded, err := batchTable.load(t, `FROM batches b WHERE key = ANY ($1)`, slices.Compact(keys))
	if err != nil {
		return nil, err
	}
	batches := map[int64]*batch.Batch{}
	for _, b := range loaded {
		batches[b.Key] = b
	}
	for _, j := range jobs {
		batches[j.Key.Batch].CatchUp(j)
	}
	queue, err := s.queueFor(t, view, jobs...)

	entries := make([]listed[api.JobStatus], len(jobs))
	for i, j := range jobs {
		status := batches[j.Key.Batch].JobStatus(j, queue)
		entries[i] = listed[api.JobStatus]{key: j.Key, status: status, ended: j.Ended, shown: (f.IncludeRemoving || !status.Removing) &&
			allows(f.Statuses, status.Status) && allows(f.Phases, status.Phase) && allows(f.Reasons, status.Reason)}
	}
	return entries, err
}

func selectJobs(t *tx, component string, f Filter, after batch.JobKey, limit int) ([]*batch.Job, error) {
	q := new(query)
	q.where(`j.component = $ AND b.component = j.component AND (-j.batch, j.seq) > ($, $)`, component, -after.Batch, after.Seq)
	if f.BatchName != "" {
		key, err := batchKey(t, component, f)
		if err != nil {
			return nil, err
		}
		if after.Batch != key {
			after.Seq = -1
		}
		if only := (Filter{BatchName: f.BatchName, IncludeRemoving: f.IncludeRemoving}); reflect.DeepEqual(f, only) {
			// Before it has statistics, Postgres would sort the rest of the batch for each step.
			t.queue(`SET LOCAL enable_sort = off`)
			return loadJobs(t, `FROM jobs j WHERE batch = $1 AND seq > $2 ORDER BY seq LIMIT $3`, key, after.Seq, limit)
		}
		q = new(query)
		q.where(`j.component = $ AND -j.batch = $ AND j.seq > $`, component, -key, after.Seq)
	}
	lowest, err := lowestKey(t, component, f)
	if err != nil {
		return nil, err
	}
	if lowest > 0 {
		q.where(`-j.batch <= $`, -lowest)
	}
	if !f.endedAfter.IsZero() {
		q.where(`(j.ended IS NULL OR j.ended > $)`, f.endedAfter)
	}
	if f.JobID != "" {
		q.where(`j.job_id <> '' AND j.job_id = $`, f.JobID)
	}
	if f.Suspended != nil {
		q.where(`((j.held OR b.suspended) AND j.ended IS NULL) = $`, *f.Suspended)
	}
	q.whereBatch(f)
	q.whereLabels("j.labels", f.Selector)

	branches := q.phaseBranches(f)
	if len(branches) == 0 {
		return nil, nil
	}
	if f.Prefix != "" {
		named, err := q.namedJobs(t, component, strings.ToLower(f.Prefix))
		if err != nil {
			return nil, err
		}
		branches = cross(branches, q.prefixed("j.job_id", f.Prefix), named)
	}
	if f.Search != "" {
		found, err := q.searchJobs(t, component, f.BatchName, f.Search)
		if err != nil {
			return nil, err
		}
		branches = cross(branches, found...)
	}
	keys := q.union(`SELECT j.batch, j.seq FROM jobs j JOIN batches b ON b.key = j.batch`, branches, `-j.batch, j.seq`, limit)
	return loadJobs(t, fmt.Sprintf(`FROM (SELECT * FROM (%s) u ORDER BY batch DESC, seq LIMIT %d) k JOIN jobs j USING (batch, seq)
		ORDER BY batch DESC, seq`, keys, limit), q.args...)
}

func batchKey(t *tx, component string, f Filter) (int64, error) {
	if name := strings.ToLower(f.BatchName); batch.ValidName(name) {
		keys, err := column[int64](t, `SELECT key FROM batches WHERE name = $1 AND component = $2 AND (NOT removed OR $3)`, name, component, f.IncludeRemoving)
		if err != nil || len(keys) > 0 {
			return slices.Max(append(keys, 0)), err
		}
	}
	return 0, noSuchBatch(component, f.BatchName)
}

// phaseBranches gives a condition for each phase that can hold a match. What is
// derived on reading, such as why a job is queued, is filtered after rendering.
func (q *query) phaseBranches(f Filter) (branches []string) {
	has := func(states ...api.State) bool {
		return slices.ContainsFunc(states, func(state api.State) bool { return allows(f.Statuses, state) })
	}
	for _, phase := range allPhases {
		if !allows(f.Phases, phase) || f.onlySuspended() && batch.Ended(phase) {
			continue
		}
		branch := fmt.Sprintf("j.phase = '%s'", phase)
		switch {
		case phase == api.PhaseActive && has(api.StateActive, api.StateRunning, api.StateStopping):
		case phase == api.PhaseWaiting && has(api.StateWaiting) && (len(f.Reasons) == 0 || slices.ContainsFunc(f.Reasons, batch.QueuedReason)):
		case phase == api.PhaseWaiting && has(api.StateWaiting, api.StateStopping):
			branch += ` AND j.reason <> ''` // claimed
		case batch.Ended(phase) && has(api.State(phase)):
			if len(f.Reasons) > 0 {
				branch += q.bind(` AND j.reason <> '' AND j.reason = ANY ($)`, f.Reasons)
			}
		default:
			continue
		}
		branches = append(branches, branch)
	}
	return branches
}

// namedJobs gives the condition that a job's name has the prefix.
func (q *query) namedJobs(t *tx, component, prefix string) (string, error) {
	if len(prefix) <= batch.NameLength {
		return q.prefixed("b.name", prefix), nil
	}
	b, err := findBatch(t, component, prefix[:batch.NameLength], "")
	if isRefusal(err, NotFound) {
		return "false", nil
	} else if err != nil {
		return "", err
	}
	seqs := []int32{}
	for seq := range b.NextSeq {
		if strings.HasPrefix(batch.JobName(b.Name, seq), prefix) {
			seqs = append(seqs, seq)
		}
	}
	return q.bind(`j.batch = $ AND j.seq = ANY ($)`, b.Key, seqs), nil
}
