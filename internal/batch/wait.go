package batch

import (
	"fmt"

	"github.com/batchyard/batchyard/api"
)

// A WaitGoal is what a wait asks of its jobs.
type WaitGoal struct {
	// Required makes it a failure that no job matches.
	Required bool

	minSucceeded *Share // nil means every job
	isPercentage bool   // minSucceeded is a share of the total, and not a count
}

// ParseWaitGoal reads a wait's parameters. An empty minSucceeded asks for every job to succeed.
func ParseWaitGoal(minSucceeded string, required bool) (WaitGoal, error) {
	goal := WaitGoal{Required: required}
	if minSucceeded == "" {
		return goal, nil
	}
	share, err := ParseShare(minSucceeded)
	if err != nil {
		return goal, err
	}
	goal.minSucceeded = &share
	goal.isPercentage = isPercentage(minSucceeded)
	return goal, nil
}

// isCount reports whether the goal is a number of jobs, and so can be judged before the total is known.
func (g WaitGoal) isCount() bool { return g.minSucceeded != nil && !g.isPercentage }

// A WaitState is what a verdict needs to know about the jobs that a wait is for.
//
// For one job or one batch it comes from WaitStateOfJob or WaitStateOfBatch. A selector can match too many
// batches to load, so store/wait_counts.go repeats WaitStateOfBatch in SQL. A test there checks that the two agree.
type WaitState struct {
	Counts api.Counts
	// Batch is set if the wait is for a whole batch.
	Batch *api.BatchStatus
	// Settling means that a request or a dependency's change has yet to reach some jobs, so Counts is out of date.
	Settling bool
	// Unmade is how many more instances the batches with `until` may make.
	Unmade int
	// Open means that more jobs may be added to one of the batches.
	Open bool
	// StoppedWhileOpen means that a stop kept one of the batches from getting all its jobs.
	StoppedWhileOpen bool
	// MayBeBlocked means that a batch named in `after` may be the reason why some of the jobs are stopped.
	MayBeBlocked bool
}

// WaitStateOfBatch describes a batch to a wait for all of its jobs.
func WaitStateOfBatch(b *Batch) WaitState {
	return WaitState{
		Counts:       b.Counts,
		Batch:        new(b.Status(nil)),
		Settling:     hasChangesInTransit(b),
		Unmade:       b.Unmade(),
		Open:         b.Open,
		MayBeBlocked: len(b.After) > 0,

		StoppedWhileOpen: b.stoppedWhileOpen(),
	}
}

// WaitStateOfJob describes a job to a wait for it alone. The job must have caught up with its batch's requests.
func WaitStateOfJob(b *Batch, j *Job) WaitState {
	var state WaitState
	CountJobs(&state.Counts, j.Phase, j.Running, j.Cause.Reason, 1)
	// A job that a failed dependency stopped is queued again when that dependency is restarted.
	// Any other job that has caught up is not affected by what is still on its way to the rest.
	if j.Cause.Reason == ReasonDependencyFailed {
		state.Settling = hasChangesInTransit(b)
		state.MayBeBlocked = len(b.After) > 0
	}
	return state
}

// hasChangesInTransit reports whether a batch-wide request, or a change in a
// job that others depend on, has yet to reach some of the batch's jobs.
func hasChangesInTransit(b *Batch) bool {
	return len(b.Pending) > 0 || b.JobsWithStaleDependants > 0
}

// UpstreamRestartMatters reports whether the restart of an upstream batch could queue some of the stopped jobs again.
//
// Such a restart reaches its dependants a moment after its reply, perhaps through other batches. A wait that begins in
// that moment would fail on jobs that are about to run. So when this is true, the caller must set Settling if any
// batch has yet to learn of a change upstream.
func (s WaitState) UpstreamRestartMatters() bool {
	return s.MayBeBlocked && !s.Settling && s.Counts.Stopped > 0
}

// WaitUndecided is the verdict while the goal is neither reached nor out of reach.
// The client sees it only if its time runs out, which is why the API calls it TimedOut.
const WaitUndecided = api.WaitVerdictTimedOut

// Verdict says whether the goal is reached, is out of reach or is still undecided, and explains that in a sentence.
//
// A wait answers as soon as the answer is certain, even while jobs still run. With 10 jobs and minSucceeded=8, it is
// satisfied by the eighth success, and fails with the third job that ends in any other way.
func (g WaitGoal) Verdict(state WaitState) (api.WaitVerdict, string) {
	counts := state.Counts
	needed := counts.Total
	if g.minSucceeded != nil {
		needed = g.minSucceeded.Ceil(counts.Total)
	}
	progress := fmt.Sprintf("%d of %d succeeded, with %d needed", counts.Succeeded, counts.Total, needed)

	if state.Settling {
		return WaitUndecided, progress + "; a request has yet to reach some jobs."
	}
	if b := state.Batch; b != nil && b.Until != "" {
		verdict, applies := g.untilVerdict(b)
		if applies {
			return verdict, b.Message
		}
	}
	if state.StoppedWhileOpen && !g.isCount() {
		return api.WaitVerdictFailed, countsInWords(counts) + ", but the batch was stopped while it was open."
	}
	if state.Open {
		return g.openVerdict(counts, needed, progress)
	}
	// A batch that was open can end with no jobs at all.
	if b := state.Batch; b != nil && counts.Total == 0 && !g.isCount() {
		return verdictOfOutcome(b.Outcome), b.Message
	}

	possible := counts.Succeeded + counts.Waiting + counts.Active + state.Unmade
	switch {
	case counts.Total == 0 && g.Required:
		return api.WaitVerdictFailed, "No job matches."
	case counts.Total == 0:
		return api.WaitVerdictSatisfied, "No job matches, and none is required."
	case counts.Succeeded >= needed:
		return api.WaitVerdictSatisfied, progress + "."
	case possible < needed:
		return api.WaitVerdictFailed, fmt.Sprintf("%s, but no more than %d can succeed.", progress, possible)
	default:
		return WaitUndecided, progress + "."
	}
}

// untilVerdict covers the goals that a batch with `until` cannot be judged on by counting.
// Its total is unknown until it completes, and it succeeds by meeting its condition, however many jobs fail.
func (g WaitGoal) untilVerdict(b *api.BatchStatus) (verdict api.WaitVerdict, applies bool) {
	needsTotal := !g.isCount()
	switch {
	case needsTotal && b.Condition != api.ConditionCompleted:
		return WaitUndecided, true
	case g.minSucceeded != nil:
		return "", false
	default:
		return verdictOfOutcome(b.Outcome), true
	}
}

// openVerdict is for jobs to which more may be added. Only two answers are certain then: a count of successes
// has been reached, or every job must succeed and one has not.
func (g WaitGoal) openVerdict(counts api.Counts, needed int, progress string) (api.WaitVerdict, string) {
	switch {
	case g.isCount() && counts.Succeeded >= needed:
		return api.WaitVerdictSatisfied, progress + "."
	case g.minSucceeded == nil && counts.Failed+counts.Stopped > 0:
		return api.WaitVerdictFailed, countsInWords(counts) + ", and all must succeed."
	default:
		return WaitUndecided, countsInWords(counts) + "; more jobs may be added until the batch is closed."
	}
}

func verdictOfOutcome(outcome api.Outcome) api.WaitVerdict {
	switch outcome {
	case "":
		return WaitUndecided
	case api.OutcomeSucceeded:
		return api.WaitVerdictSatisfied
	default:
		return api.WaitVerdictFailed
	}
}
