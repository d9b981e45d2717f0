package store

import (
	"fmt"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

func listBatches(t *tx, view View, f Filter, after batch.JobKey, limit int) ([]listed[api.BatchStatus], error) {
	branches := conditionBranches(view, f)
	lowest, err := lowestKey(t, view.Component, f)
	if err != nil || len(branches) == 0 {
		return nil, err
	}
	q := new(query)
	q.where(`b.component = $ AND b.type = 'batch' AND b.key < $ AND b.key >= $`, view.Component, after.Batch, lowest)
	q.whereBatch(f)
	q.whereLabels("b.labels", f.Selector)
	if len(f.Reasons) > 0 {
		q.where(`b.reason <> '' AND b.reason = ANY ($)`, f.Reasons)
	}
	if !f.endedAfter.IsZero() {
		q.where(`(b.ended IS NULL OR b.ended > $)`, f.endedAfter)
	}
	if f.JobID != "" {
		q.where(`EXISTS (SELECT FROM jobs j WHERE j.component = b.component AND j.job_id <> '' AND j.job_id = $ AND j.batch = b.key AND NOT j.removed)`, f.JobID)
	}
	if len(f.Phases) > 0 {
		q.where(`EXISTS (SELECT FROM unnest($::text[]) phase WHERE (b.counts ->> lower(phase))::integer > 0)`, f.Phases)
	}
	if f.Prefix != "" {
		branches = cross(branches, q.prefixed("b.batch_id", f.Prefix), q.prefixed("b.name", strings.ToLower(f.Prefix)))
	}
	if f.Suspended != nil {
		q.where(`(b.suspended AND b.ended IS NULL) = $`, *f.Suspended)
	}
	if f.Search != "" {
		found, err := q.searchBatches(t, view.Component, f.Search)
		if err != nil {
			return nil, err
		}
		branches = cross(branches, found...)
	}
	batches, err := batchTable.load(t, fmt.Sprintf(`FROM (SELECT * FROM (%s) u ORDER BY key DESC LIMIT %d) k JOIN batches b USING (key) ORDER BY key DESC`,
		q.union(`SELECT b.key FROM batches b`, branches, `b.key DESC`, limit), limit), q.args...)

	entries := make([]listed[api.BatchStatus], len(batches))
	for i, b := range batches {
		status := b.Status(view.Rules)
		entries[i] = listed[api.BatchStatus]{key: batch.JobKey{Batch: b.Key}, status: status, ended: b.Ended, shown: allows(f.Statuses, status.Status)}
	}
	return entries, err
}

// conditionBranches gives each pair of condition and outcome that can hold a match.
func conditionBranches(view View, f Filter) (branches []string) {
	for _, state := range []struct {
		condition api.Condition
		outcome   api.Outcome
	}{
		{api.ConditionWaiting, ""}, {api.ConditionActive, ""},
		{api.ConditionCompleted, api.OutcomeSucceeded}, {api.ConditionCompleted, api.OutcomeFailed}, {api.ConditionCompleted, api.OutcomeStopped},
	} {
		if f.onlySuspended() && state.condition == api.ConditionCompleted {
			continue
		}
		if allows(f.Conditions, state.condition) && allows(f.Outcomes, state.outcome) && (len(view.Rules) > 0 || allows(f.Statuses, api.State(state.condition))) {
			branches = append(branches, fmt.Sprintf("b.condition = '%s' AND b.outcome = '%s'", state.condition, state.outcome))
		}
	}
	return branches
}
