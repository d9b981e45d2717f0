package batch

import (
	"fmt"
	"time"

	"github.com/batchyard/batchyard/api"
)

// Settle draws the consequences of the batch's counts: it latches `until`,
// enforces the tolerance, makes instances and sets condition and outcome.
// until is the compiled condition, if the batch has one. New jobs are in the span.
func (b *Batch) Settle(until *Until, now time.Time) (made Span) {
	if b.JobsWithStaleDependants == 0 {
		b.Reopened = false
	}
	if b.Removed {
		return Span{}
	}
	// While a request is on its way, the counts are partly from before it.
	if len(b.Pending) == 0 {
		b.latch(until, now)
		b.enforceTolerance(now)
	}
	if len(b.Pending) == 0 && b.makesInstances() {
		made = b.grow(min(b.Count-b.NextIndex, b.MaxParallel-int32(b.unfinished())))
	}

	was := b.Condition
	switch {
	case b.unfinished() == 0 && len(b.Pending) == 0 && b.JobsWithStaleDependants == 0:
		b.Condition, b.Outcome = api.ConditionCompleted, b.outcome()
		if was != api.ConditionCompleted {
			b.Started, b.Ended = earliest(b.Started, now), now
		}
	case b.Counts.Waiting == b.Counts.Total:
		b.Condition, b.Outcome, b.Started, b.Ended = api.ConditionWaiting, "", time.Time{}, time.Time{}
	default:
		b.Condition, b.Outcome, b.Started, b.Ended = api.ConditionActive, "", earliest(b.Started, now), time.Time{}
	}
	return made
}

func (b *Batch) unfinished() int { return b.Counts.Waiting + b.Counts.Active }

func (b *Batch) latch(until *Until, now time.Time) {
	if until == nil || b.UntilMet || !until.Holds(b.Counts, b.Metrics) {
		return
	}
	b.UntilMet = true
	if b.Counts.Waiting > 0 {
		b.ask(Request{Kind: requestDropUnstarted, At: now})
	}
}

func (b *Batch) makesInstances() bool {
	return b.Until != "" && !b.UntilMet && b.StopReason == "" && b.NextIndex < b.Count && b.brokenUpstream() == ""
}

// Unmade is how many more instances `until` may make.
func (b *Batch) Unmade() int {
	if !b.makesInstances() {
		return 0
	}
	return int(b.Count - b.NextIndex)
}

// enforceTolerance acts only on a new failure, so that a restart of some of
// the failed jobs is not stopped for the failures that remain.
func (b *Batch) enforceTolerance(now time.Time) {
	if b.NewFailure && b.Counts.Failed > b.tolerated() && (b.unfinished() > 0 || b.makesInstances()) {
		message := fmt.Sprintf("The batch was stopped: failures reached %d, and it tolerates %d.", b.Counts.Failed, b.tolerated())
		b.RequestStop(Cause{ReasonToleranceExceeded, message}, now)
	}
	if b.StopReason == ReasonToleranceExceeded && b.Counts.Failed <= b.tolerated() {
		b.StopReason = "" // its failed jobs were restarted one by one
	}
	b.NewFailure = false
}

func (b *Batch) tolerated() int {
	share, err := ParseShare(b.Tolerance)
	if b.Tolerance == "" || err != nil {
		return 0
	}
	return share.Floor(int(b.Count))
}

func (b *Batch) outcome() api.Outcome {
	switch {
	case b.Counts.Failed > b.tolerated(), b.Until != "" && !b.UntilMet:
		return api.OutcomeFailed
	case b.Counts.Stopped > 0:
		return api.OutcomeStopped
	default:
		return api.OutcomeSucceeded
	}
}

// Reason gives the CamelCase cause of the batch's condition or outcome.
func (b *Batch) Reason() string {
	completed := b.Condition == api.ConditionCompleted
	unmet := b.Until != "" && !b.UntilMet
	switch {
	case b.Removed:
		return ReasonRemoving
	case b.brokenUpstream() != "":
		return ReasonDependencyFailed
	case b.Tolerance != "" && b.Counts.Failed > b.tolerated() && (completed || b.StopReason == ReasonToleranceExceeded):
		return ReasonToleranceExceeded
	case b.UntilMet:
		return ReasonUntilMet
	case !completed && b.Suspended:
		return ReasonSuspended
	case !completed && len(b.awaited()) > 0:
		return ReasonWaitingForDependency
	case !completed:
		return ""
	case unmet && b.StopReason == "":
		return ReasonMaxInstancesReached
	case unmet:
		return ReasonUntilNotMet
	case b.Outcome == api.OutcomeFailed:
		return ReasonJobsFailed
	case b.Outcome == api.OutcomeStopped:
		return ReasonJobsStopped
	case b.Counts.Failed > 0:
		return ReasonFailuresTolerated
	default:
		return ""
	}
}
