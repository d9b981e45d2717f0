package batch

import (
	"testing"

	"github.com/batchyard/batchyard/api"
)

func TestWaitAnswersAsSoonAsTheAnswerIsCertain(t *testing.T) {
	const (
		satisfied = api.WaitVerdictSatisfied
		failed    = api.WaitVerdictFailed
		open      = api.WaitVerdictTimedOut
	)
	searching := &api.BatchStatus{Until: "succeeded >= 5", Count: 10, Condition: api.ConditionActive}
	searched := func(outcome api.Outcome) *api.BatchStatus {
		return &api.BatchStatus{Until: "succeeded >= 5", Count: 10, Condition: api.ConditionCompleted, Outcome: outcome}
	}
	for name, c := range map[string]struct {
		least                         string
		optional, settling            bool
		succeeded, failed, unfinished int
		unmade                        int
		batch                         *api.BatchStatus
		want                          api.WaitVerdict
	}{
		"all have succeeded":           {succeeded: 3, want: satisfied},
		"one is unfinished":            {succeeded: 2, unfinished: 1, want: open},
		"one failure rules out all":    {failed: 1, unfinished: 2, want: failed},
		"a count is reached early":     {least: "2", succeeded: 2, failed: 1, unfinished: 5, want: satisfied},
		"a count is above the total":   {least: "4", unfinished: 3, want: failed},
		"a percentage rounds up":       {least: "50%", succeeded: 1, failed: 1, unfinished: 1, want: open},
		"a percentage is out of reach": {least: "50%", succeeded: 1, failed: 2, want: failed},
		"no match":                     {want: failed},
		"no match, not required":       {optional: true, least: "2", want: satisfied},
		"a restart is on its way":      {settling: true, failed: 3, want: open},
		"until may make more":          {batch: searching, succeeded: 2, failed: 1, want: open},
		"until has no percentage yet":  {batch: searching, least: "10%", succeeded: 2, want: open},
		"until reaches a count":        {batch: searching, least: "2", succeeded: 2, want: satisfied},
		"until may reach a count":      {batch: searching, least: "9", failed: 1, unfinished: 1, unmade: 8, want: open},
		"until cannot reach a count":   {batch: searching, least: "9", failed: 2, unfinished: 1, unmade: 7, want: failed},
		"until makes no more":          {batch: searching, least: "9", succeeded: 5, unfinished: 1, want: failed},
		"a selector's until goes on":   {least: "3", succeeded: 1, unfinished: 1, unmade: 1, want: open},
		"until was met":                {batch: searched(api.OutcomeSucceeded), succeeded: 5, want: satisfied},
		"until was never met":          {batch: searched(api.OutcomeFailed), succeeded: 10, want: failed},
	} {
		goal, err := ParseWaitGoal(c.least, !c.optional)
		counts := api.Counts{
			Total:     c.succeeded + c.failed + c.unfinished,
			Succeeded: c.succeeded,
			Failed:    c.failed,
			Waiting:   c.unfinished,
		}
		got, message := goal.Verdict(WaitState{Counts: counts, Batch: c.batch, Settling: c.settling, Unmade: c.unmade})
		if err != nil || got != c.want {
			t.Errorf("%s: got %s (%s), %v; want %s", name, got, message, err, c.want)
		}
	}
}

func TestWaitForAJobIsHeldOpenOnlyIfADependencyStoppedIt(t *testing.T) {
	blocked := Job{Phase: api.PhaseStopped, Cause: Cause{Reason: ReasonDependencyFailed}}
	stopped := Job{Phase: api.PhaseStopped}
	upstream := []Upstream{{Name: "first", State: DependencyBroken}}
	request := make([]Request, 1)
	for name, c := range map[string]struct {
		batch                     Batch
		job                       Job
		settling, upstreamMatters bool
	}{
		"blocked, with nothing on its way":     {job: blocked},
		"blocked, with a request on its way":   {job: blocked, batch: Batch{Pending: request}, settling: true},
		"blocked, and another job has changed": {job: blocked, batch: Batch{JobsWithStaleDependants: 1}, settling: true},
		"blocked by another batch":             {job: blocked, batch: Batch{After: upstream}, upstreamMatters: true},
		"known to be settling already":         {job: blocked, batch: Batch{After: upstream, Pending: request}, settling: true},
		"stopped for another reason":           {job: stopped, batch: Batch{After: upstream, Pending: request}},
	} {
		state := WaitStateOfJob(&c.batch, &c.job)
		if state.Settling != c.settling || state.UpstreamRestartMatters() != c.upstreamMatters {
			t.Errorf("%s: got %+v", name, state)
		}
	}
}

func TestUpstreamRestartMattersOnlyToABatchWithStoppedJobs(t *testing.T) {
	upstream := []Upstream{{Name: "first", State: DependencyBroken}}
	for name, c := range map[string]struct {
		batch Batch
		want  bool
	}{
		"stopped, with an upstream batch": {batch: Batch{After: upstream, Counts: api.Counts{Stopped: 1}}, want: true},
		"failed, with an upstream batch":  {batch: Batch{After: upstream, Counts: api.Counts{Failed: 1}}},
		"stopped, with no upstream batch": {batch: Batch{Counts: api.Counts{Stopped: 1}}},
	} {
		if got := WaitStateOfBatch(&c.batch).UpstreamRestartMatters(); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
