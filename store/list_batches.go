package store

import (
	"fmt"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// listBatches reads one step of a list of batches. Status rules are applied on reading, so the status is filtered here.
func listBatches(t *tx, view View, f Filter, after batch.JobKey, limit int) ([]listEntry[api.BatchStatus], error) {
	batches, err := selectBatches(t, view, f, after.Batch, limit)
	if err != nil {
		return nil, err
	}
	entries := make([]listEntry[api.BatchStatus], len(batches))
	for i, b := range batches {
		status := b.Status(view.Rules)
		entries[i] = listEntry[api.BatchStatus]{
			key:    batch.JobKey{Batch: b.Key},
			status: status,
			ended:  b.Ended,
			shown:  allows(f.Statuses, status.Status) && allows(f.Reasons, status.Reason),
		}
	}
	return entries, nil
}

// selectBatches loads the newest batches below a key that pass the filter, as far as SQL can tell.
func selectBatches(t *tx, view View, f Filter, below int64, limit int) ([]*batch.Batch, error) {
	branches := conditionBranches(view, f)
	if len(branches) == 0 {
		return nil, nil
	}
	var walk *ownerWalk
	var lowest int64
	var err error
	if f.hasOwner() && f.BatchID == "" && f.Parent == "" { // these have better indexes
		walk, err = f.takeOwnerWalk(t, view.Component, f.onlyUnfinishedBatches(view))
	} else {
		lowest, err = lowestKey(t, view.Component, f)
	}
	if err != nil {
		return nil, err
	}
	q := new(query)
	q.where(`b.component = $ AND b.type = 'batch' AND b.key < $ AND b.key >= $`, view.Component, below, lowest)
	q.whereBatch(f)
	q.whereLabels("b.labels", f.Selector)
	if len(f.Reasons) > 0 {
		q.whereBatchReason(f.Reasons)
	}
	if !f.endedAfter.IsZero() {
		q.where(`(b.ended IS NULL OR b.ended > $)`, f.endedAfter)
	}
	if f.JobID != "" {
		q.where(`EXISTS (
			SELECT FROM jobs j
			WHERE j.component = b.component AND j.job_id <> '' AND j.job_id = $ AND j.batch = b.key AND NOT j.removed
		)`, f.JobID)
	}
	if len(f.Phases) > 0 {
		q.where(`EXISTS (SELECT FROM unnest($::text[]) phase WHERE (b.counts ->> lower(phase))::integer > 0)`, f.Phases)
	}
	if f.Prefix != "" {
		byID := q.prefixed("b.batch_id", f.Prefix)
		byName := q.prefixed("b.name", strings.ToLower(f.Prefix))
		branches = splitBranches(branches, byID, byName)
	}
	if f.Suspended != nil {
		q.where(`(b.suspended AND b.ended IS NULL) = $`, *f.Suspended)
	}
	if f.Search != "" {
		alternatives, err := q.searchBatches(t, view.Component, f.Search)
		if err != nil {
			return nil, err
		}
		branches = splitBranches(branches, alternatives...)
	}

	var keys string
	if walk != nil {
		keys = walk.batchKeys(q, below, branches, limit)
	} else {
		keys = q.union(`SELECT b.key FROM batches b`, branches, `b.key DESC`, limit)
	}
	rest := fmt.Sprintf(`
		FROM (SELECT * FROM (%s) u ORDER BY key DESC LIMIT %d) k
		JOIN batches b USING (key)
		ORDER BY key DESC`,
		keys, limit)
	return batchTable.load(t, rest, q.args...)
}

// whereBatchReason adds the condition that the batch b may show one of the reasons. All but SetAside are stored.
func (q *query) whereBatchReason(reasons []string) {
	const hasStoredReason = `b.reason <> '' AND b.reason = ANY ($)`
	if slices.Contains(reasons, batch.ReasonSetAside) {
		q.where(`(`+hasStoredReason+` OR `+batchIsSetAside+`)`, reasons)
	} else {
		q.where(hasStoredReason, reasons)
	}
}

// batchStates are the pairs of condition and outcome that a batch can have.
var batchStates = []struct {
	condition api.Condition
	outcome   api.Outcome
}{
	{condition: api.ConditionWaiting},
	{condition: api.ConditionActive},
	{condition: api.ConditionCompleted, outcome: api.OutcomeSucceeded},
	{condition: api.ConditionCompleted, outcome: api.OutcomeFailed},
	{condition: api.ConditionCompleted, outcome: api.OutcomeStopped},
}

// conditionBranches gives a branch for each pair of condition and outcome that can hold a match.
func conditionBranches(view View, f Filter) []string {
	var branches []string
	for _, state := range batchStates {
		if f.onlySuspended() && state.condition == api.ConditionCompleted {
			continue
		}
		// Without status rules, a batch's status is its condition. With them it could be any.
		statusMayMatch := len(view.Rules) > 0 || allows(f.Statuses, api.State(state.condition))
		if statusMayMatch && allows(f.Conditions, state.condition) && allows(f.Outcomes, state.outcome) {
			branches = append(branches, fmt.Sprintf("b.condition = '%s' AND b.outcome = '%s'", state.condition, state.outcome))
		}
	}
	return branches
}
