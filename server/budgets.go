package server

import "github.com/batchyard/batchyard/internal/batch"

// checkFitsBudgets refuses jobs that could never start, because one needs more than a whole budget.
func (c *call) checkFitsBudgets(submission *batch.Submission) error {
	return joinProblems(nil, c.rules().CheckBudgets(submission))
}
