package accept

import (
	"fmt"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/kube"
)

// maxBudgetProblems keeps the refusal of a large batch quick and short.
const maxBudgetProblems = 20

// CheckBudgets refuses a submission with a job that could never start, because it needs more than a whole budget.
// revision is the one that the jobs will run under.
func (r Rules) CheckBudgets(submission *batch.Submission, revision *batch.Revision) batch.Problems {
	if !r.Limits.Budgeted(r.Component.Name) {
		return nil
	}
	defaults := batch.SizeOf(submission.Defaults)
	excessOf := func(own batch.Settings) string {
		settings := revision.Effective(defaults, batch.SizeOf(own), nil)
		return r.Limits.Excess(r.Component.Name, settings.Cluster, kube.Demand(revision, settings))
	}

	var problems batch.Problems
	defaultsChecked := false
	for i := 0; i < len(submission.Specs) && len(problems) < maxBudgetProblems; i++ {
		own := submission.Specs[i].Settings
		field := fmt.Sprintf("jobScheduleDescriptions[%d].resources", i)
		if !batch.SetsSize(own) {
			if defaultsChecked {
				continue
			}
			defaultsChecked = true
			field = "defaultRadixJobComponentConfig.resources"
		}
		if submission.Type == api.BatchTypeJob {
			field = "resources"
		}
		if excess := excessOf(own); excess != "" {
			problems = append(problems, batch.NeverFits(field, excess))
		}
	}
	return problems
}
