// Package accept holds a submission to the present configuration and to its submitter's limits. Package plan
// has checked it against its revision before. The server applies these checks to requests, and the worker
// to the runs of schedules, so that a run gets no further than the same request would.
package accept

import (
	"fmt"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/allocate"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/config"
)

// Rules are what the configuration holds one component's submissions to.
type Rules struct {
	Component *config.Component
	Limits    allocate.Limits
	// RunnerObstacle says why a component's jobs cannot have runners, or is empty. Optional.
	RunnerObstacle func(component string) string
}

// A Submitter is whoever a submission is made for.
type Submitter struct {
	Name   string
	Limits api.CallerLimits
}

// Check may also lower the submission's priority. copyOf is the batch that it is copied from, if any.
func (r Rules) Check(submission *batch.Submission, submitter Submitter, copyOf string) batch.Problems {
	if setting := submission.RunnerSetting(); setting != "" && r.RunnerObstacle != nil {
		if obstacle := r.RunnerObstacle(r.Component.Name); obstacle != "" {
			return problem(setting, "%s", obstacle)
		}
	}
	if problems := r.CheckBudgets(submission, r.Component.Revision); problems != nil {
		return problems
	}
	return submitter.LimitPriority(submission, copyOf)
}

// LimitPriority holds a submission to the submitter's maxPriority.
//
// A priority of 0 is one that was left out. Under a negative limit it is lowered and
// not refused, or a client that knows nothing of priorities could submit nothing at all.
func (s Submitter) LimitPriority(submission *batch.Submission, copyOf string) batch.Problems {
	limit := s.Limits.MaxPriority
	switch {
	case limit == nil || submission.Priority <= *limit:
		return nil
	case submission.Priority == 0:
		submission.Priority = *limit
		return nil
	case copyOf != "":
		return problem("priority", "a copy keeps the priority of batch %s, %d, which is above the maxPriority of %d that %s has",
			copyOf, submission.Priority, *limit, s.Name)
	default:
		return s.CheckPriority(submission.Priority)
	}
}

// CheckPriority refuses a priority above the submitter's maxPriority.
func (s Submitter) CheckPriority(priority int32) batch.Problems {
	limit := s.Limits.MaxPriority
	if limit == nil || priority <= *limit {
		return nil
	}
	return problem("priority", "%d is above the maxPriority of %d that %s has", priority, *limit, s.Name)
}

func problem(field, format string, args ...any) batch.Problems {
	return batch.Problems{{Field: field, Message: fmt.Sprintf(format, args...)}}
}
