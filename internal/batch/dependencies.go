package batch

import (
	"fmt"
	"time"

	"github.com/batchyard/batchyard/api"
)

// A DependencyState is what a job or batch means to those that depend on it.
//
// One job may have very many dependants, so its change does not reach them in the
// same transaction. Recount marks it DependantsStale, and the worker then calls
// ApplyDependency on each dependant. A dependant only counts its Unmet and Broken
// dependencies, so it never has to read them.
type DependencyState string

// The states of a dependency. A restart takes a job back to Pending.
const (
	DependencyPending DependencyState = "Pending" // it may yet succeed
	DependencyMet     DependencyState = "Met"     // it has succeeded
	DependencyBroken  DependencyState = "Broken"  // it has failed, or was stopped or removed first
)

// An Upstream is a batch named in `after`. Once Met, it stays so. It is a stored format.
type Upstream struct {
	Name  string          `json:"name"`
	State DependencyState `json:"standing"`
	// AnyEnd is for the dependencyRule Ended, under which it is Met however it ends.
	AnyEnd bool `json:"anyEnd,omitempty"`
	// Read means that a job will read its results and outputs, so it must not expire before then.
	Read bool `json:"read,omitempty"`
}

// AfterAnyEnd reports whether the batches in `after` need only end, and not succeed.
func (b *Batch) AfterAnyEnd() bool { return len(b.After) > 0 && b.After[0].AnyEnd }

// RuleOf gives the dependencyRule that an AnyEnd stands for.
func RuleOf(anyEnd bool) api.DependencyRule {
	if anyEnd {
		return api.DependencyRuleEnded
	}
	return api.DependencyRuleSucceeded
}

// under gives what the state counts as for a dependant, whose dependencyRule may be Ended.
func (s DependencyState) under(anyEnd bool) DependencyState {
	if anyEnd && s == DependencyBroken {
		return DependencyMet
	}
	return s
}

// DependencyState is what the job means to its dependants.
func (j *Job) DependencyState() DependencyState {
	switch {
	case j.Phase == api.PhaseSucceeded:
		return DependencyMet
	case j.Removed || Ended(j.Phase):
		return DependencyBroken
	default:
		return DependencyPending
	}
}

// DependencyState is what the batch means to those that run after it.
func (b *Batch) DependencyState() DependencyState {
	switch {
	case b.Outcome == api.OutcomeSucceeded:
		return DependencyMet
	case b.Removed || b.Outcome != "":
		return DependencyBroken
	default:
		return DependencyPending
	}
}

// ApplyDependency updates the job for one of its dependencies that went from one state to another.
func (j *Job) ApplyDependency(b *Batch, from, to DependencyState, now time.Time) {
	j.countDependency(from.under(j.AnyEnd), -1)
	j.countDependency(to.under(j.AnyEnd), +1)

	// Recount compares only the start and the end of an edit. But one edit may change
	// this job, apply that to its dependants and change it back, so mark it here too.
	was := j.DependencyState()
	j.followDependencies(b, now)
	if j.Needed && j.DependencyState() != was {
		j.DependantsStale = true
	}
}

func (j *Job) countDependency(state DependencyState, delta int32) {
	if state != DependencyMet {
		j.Unmet += delta
	}
	if state == DependencyBroken {
		j.Broken += delta
	}
}

// ApplyDependency records the new state of one of the batch's upstream batches.
// If that means that its jobs can no longer run, or can again, a request takes it to them.
func (b *Batch) ApplyDependency(upstream string, to DependencyState, now time.Time) {
	wasBroken := b.brokenUpstream() != ""
	for i := range b.After {
		if b.After[i].Name == upstream && b.After[i].State != DependencyMet {
			b.After[i].State = to.under(b.After[i].AnyEnd)
		}
	}
	isBroken := b.brokenUpstream() != ""
	if isBroken != wasBroken {
		b.addRequest(Request{Kind: requestFollowAfter, At: now})
	}
}

const (
	dependsOnFailed      = "A job in dependsOn did not succeed. Restarting it lets this job run."
	upstreamFailedFormat = "Batch %s did not succeed. Restarting it lets this job run, unless it was deleted."
)

// followDependencies stops a queued job that can no longer run, and queues it
// again when what it needs is restarted. A live attempt is left to finish.
func (j *Job) followDependencies(b *Batch, now time.Time) {
	if j.Removed {
		return
	}
	cause, broken := j.dependencyFailure(b)
	stoppedForDependency := j.Phase == api.PhaseStopped && j.Cause.Reason == ReasonDependencyFailed
	switch {
	case broken && j.unclaimed():
		j.RequestStop(cause, now)
	case !broken && stoppedForDependency:
		j.queueNextAttempt()
		j.waitForStartTime(now)
	}
}

// dependencyFailure reports whether something that the job needs has not succeeded and will not, and says what.
func (j *Job) dependencyFailure(b *Batch) (cause Cause, broken bool) {
	if upstream := b.brokenUpstream(); upstream != "" {
		return Cause{Reason: ReasonDependencyFailed, Message: fmt.Sprintf(upstreamFailedFormat, upstream)}, true
	}
	if j.Broken > 0 {
		return Cause{Reason: ReasonDependencyFailed, Message: dependsOnFailed}, true
	}
	return Cause{}, false
}

// brokenUpstream names the first upstream batch that is Broken, or is empty.
func (b *Batch) brokenUpstream() string {
	for _, upstream := range b.After {
		if upstream.State == DependencyBroken {
			return upstream.Name
		}
	}
	return ""
}

// unmetUpstreams names the upstream batches that have not succeeded.
func (b *Batch) unmetUpstreams() []string {
	var names []string
	for _, upstream := range b.After {
		if upstream.State != DependencyMet {
			names = append(names, upstream.Name)
		}
	}
	return names
}
