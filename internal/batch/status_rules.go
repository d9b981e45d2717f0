package batch

import (
	"slices"

	"github.com/batchyard/batchyard/api"
)

// A StatusRule gives a batch a status when all or any of its jobs are in, or
// not in, some states.
type StatusRule struct {
	Condition   string       `json:"condition"` // All or Any
	Operator    api.Operator `json:"operator"`
	JobStatuses []api.State  `json:"jobStatuses"`
	BatchStatus api.State    `json:"batchStatus"`
}

// ApplyRules returns the status of the first rule that matches, or the fallback.
func ApplyRules(rules []StatusRule, counts api.Counts, fallback api.State) api.State {
	for _, rule := range rules {
		if rule.matches(counts) {
			return rule.BatchStatus
		}
	}
	return fallback
}

// matches reports whether the rule holds. No rule holds for a batch with no jobs.
func (r StatusRule) matches(counts api.Counts) bool {
	var meeting, others int
	count := func(state api.State, jobs int) {
		listed := slices.Contains(r.JobStatuses, state)
		wantsListed := r.Operator == api.OperatorIn
		if listed == wantsListed {
			meeting += jobs
		} else {
			others += jobs
		}
	}
	count(api.StateWaiting, counts.Waiting)
	count(api.StateActive, counts.Active-counts.Running)
	count(api.StateRunning, counts.Running)
	count(api.StateSucceeded, counts.Succeeded)
	count(api.StateFailed, counts.Failed)
	count(api.StateStopped, counts.Stopped)
	return meeting > 0 && (r.Condition == "Any" || others == 0)
}
