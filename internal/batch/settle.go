package batch

import (
	"fmt"
	"time"

	"github.com/batchyard/batchyard/api"
)

// maxInstancesAtOnce bounds the work that a raised maxParallel adds to one edit. The edits that launch those make the next.
const maxInstancesAtOnce = 500

// Settle brings the batch into line with its counts. The store calls it at the end of every edit.
// until is the compiled condition, if the batch has one. New jobs are in the span.
func (b *Batch) Settle(until *Until, now time.Time) Span {
	if b.JobsWithStaleDependants == 0 {
		b.Reopened = false
	}
	if b.Removed {
		return Span{}
	}
	b.dropSpentStops()

	// 1. Check the until condition and the tolerance. While a request is on its way
	// to the jobs, the counts are partly from before it, so both checks wait.
	if len(b.Pending) == 0 {
		b.checkUntil(until, now)
		b.enforceTolerance(now)
	}

	// 2. Make instances to fill maxParallel. Step 1 may have added a request.
	var made Span
	if len(b.Pending) == 0 && b.makesInstances() {
		free := b.MaxParallel - int32(b.unfinished())
		made = b.grow(min(b.Count-b.NextIndex, free, maxInstancesAtOnce))
	}

	// 3. Set the condition and the outcome.
	b.updateCondition(now)
	return made
}

func (b *Batch) updateCondition(now time.Time) {
	// A request or a dependency's change that has not reached every job may queue some again.
	jobsUpToDate := len(b.Pending) == 0 && b.JobsWithStaleDependants == 0
	moreToCome := b.Open || b.emptyAndWaiting()
	switch {
	case b.unfinished() == 0 && jobsUpToDate && !moreToCome:
		if b.Condition != api.ConditionCompleted {
			b.Started = earliest(b.Started, now)
			b.Ended = now
		}
		b.Condition = api.ConditionCompleted
		b.Outcome = b.outcome()
	case b.Counts.Waiting == b.Counts.Total:
		b.Condition = api.ConditionWaiting
		b.Outcome = ""
		b.Started = time.Time{}
		b.Ended = time.Time{}
	default:
		b.Condition = api.ConditionActive
		b.Outcome = ""
		b.Started = earliest(b.Started, now)
		b.Ended = time.Time{}
	}
}

// checkUntil notes that the until condition is met, and drops the instances that have not started.
func (b *Batch) checkUntil(until *Until, now time.Time) {
	if until == nil || b.UntilMet || !until.Holds(b.Counts, b.Metrics) {
		return
	}
	b.UntilMet = true
	if b.Counts.Waiting > 0 {
		b.addRequest(Request{Kind: requestDropUnstarted, At: now})
	}
}

// untilUnmet reports whether the batch has an until condition that has not been met.
func (b *Batch) untilUnmet() bool { return b.Until != "" && !b.UntilMet }

// makesInstances reports whether the batch will make more jobs in order to meet its until condition.
func (b *Batch) makesInstances() bool {
	return b.untilUnmet() && b.StopReason == "" && b.NextIndex < b.Count && b.brokenUpstream() == ""
}

// Unmade is how many more instances `until` may make.
func (b *Batch) Unmade() int {
	if !b.makesInstances() {
		return 0
	}
	return int(b.Count - b.NextIndex)
}

// enforceTolerance stops a batch that has more failures than it tolerates. It acts only on a
// new failure, so that a restart of some of the failed jobs is not stopped for those that remain.
func (b *Batch) enforceTolerance(now time.Time) {
	hasWorkLeft := b.unfinished() > 0 || b.makesInstances() || b.Open
	// A percentage of an open batch's first few jobs would be no failures at all, so it waits for the total.
	canJudge := !b.Open || !isPercentage(b.Tolerance)
	if b.NewFailure && canJudge && b.tooManyFailures() && hasWorkLeft {
		const format = "The batch was stopped: failures reached %d, and it tolerates %d."
		message := fmt.Sprintf(format, b.Counts.Failed, b.tolerated())
		b.RequestStop(Cause{Reason: ReasonToleranceExceeded, Message: message}, now)
	}
	// If the failed jobs were restarted one by one, no batch-wide restart has lifted the stop.
	if b.StopReason == ReasonToleranceExceeded && !b.tooManyFailures() {
		b.StopReason = ""
	}
	b.NewFailure = false
}

func (b *Batch) tooManyFailures() bool { return b.Counts.Failed > b.tolerated() }

// tolerated is how many jobs may fail without failing the batch.
func (b *Batch) tolerated() int {
	if b.Tolerance == "" {
		return 0
	}
	share, err := ParseShare(b.Tolerance)
	if err != nil {
		return 0
	}
	return share.Floor(int(b.Count))
}

// outcome is the result of a batch whose jobs have all ended.
func (b *Batch) outcome() api.Outcome {
	switch {
	case b.tooManyFailures() || b.untilUnmet():
		return api.OutcomeFailed
	case b.Counts.Stopped > 0 || b.stoppedWhileOpen():
		return api.OutcomeStopped
	case b.Counts.Total == 0 && b.brokenUpstream() != "":
		return api.OutcomeStopped
	default:
		return api.OutcomeSucceeded
	}
}

// Reason gives the CamelCase cause of the batch's condition or outcome. It is empty if there is nothing to explain.
func (b *Batch) Reason() string {
	completed := b.Condition == api.ConditionCompleted
	// A batch that a restart has reopened goes on despite its earlier failures.
	toleranceApplies := b.Tolerance != "" && (completed || b.StopReason == ReasonToleranceExceeded)
	switch {
	case b.Removed:
		return ReasonRemoving
	case b.brokenUpstream() != "":
		return ReasonDependencyFailed
	case toleranceApplies && b.tooManyFailures():
		return ReasonToleranceExceeded
	case b.UntilMet:
		return ReasonUntilMet
	case completed:
		return b.outcomeReason()
	case b.Suspended:
		return ReasonSuspended
	case len(b.unmetUpstreams()) > 0:
		return ReasonWaitingForDependency
	case b.awaitsStartTime():
		return ReasonScheduled
	case b.Open && b.unfinished() == 0:
		return ReasonOpen
	default:
		return ""
	}
}

func (b *Batch) outcomeReason() string {
	switch {
	case b.untilUnmet() && b.StopReason == "":
		return ReasonMaxInstancesReached
	case b.untilUnmet():
		return ReasonUntilNotMet
	case b.Outcome == api.OutcomeFailed:
		return ReasonJobsFailed
	case b.Outcome == api.OutcomeStopped && b.Counts.Stopped == 0:
		return ReasonStopRequested
	case b.Outcome == api.OutcomeStopped:
		return ReasonJobsStopped
	case b.Counts.Failed > 0:
		return ReasonFailuresTolerated
	default:
		return ""
	}
}
