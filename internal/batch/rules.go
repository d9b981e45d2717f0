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

func (r StatusRule) matches(counts api.Counts) bool {
	var meeting, others int
	for _, group := range []struct {
		state api.State
		jobs  int
	}{
		{api.StateWaiting, counts.Waiting},
		{api.StateActive, counts.Active - counts.Running},
		{api.StateRunning, counts.Running},
		{api.StateSucceeded, counts.Succeeded},
		{api.StateFailed, counts.Failed},
		{api.StateStopped, counts.Stopped},
	} {
		if slices.Contains(r.JobStatuses, group.state) == (r.Operator == api.OperatorIn) {
			meeting += group.jobs
		} else {
			others += group.jobs
		}
	}
	return meeting > 0 && (r.Condition == "Any" || others == 0)
}
