package batch

import (
	"fmt"
	"time"

	"github.com/batchyard/batchyard/api"
)

// A DependencyState is what a job or batch means to those that depend on it.
type DependencyState string

// The standings.
const (
	DependencyPending DependencyState = "Pending"
	DependencyMet     DependencyState = "Met"
	DependencyBroken  DependencyState = "Broken"
)

// An Upstream is a batch named in `after`. Once Met, it stays so.
type Upstream struct {
	Name  string          `json:"name"`
	State DependencyState `json:"standing"`
}

func standing(succeeded, over bool) DependencyState {
	switch {
	case succeeded:
		return DependencyMet
	case over:
		return DependencyBroken
	default:
		return DependencyPending
	}
}

// DependencyState is what the job means to its dependants.
func (j *Job) DependencyState() DependencyState {
	return standing(j.Phase == api.PhaseSucceeded, j.Removed || Ended(j.Phase))
}

// DependencyState is what the batch means to those that run after it.
func (b *Batch) DependencyState() DependencyState {
	return standing(b.Outcome == api.OutcomeSucceeded, b.Removed || b.Outcome != "")
}

// ApplyDependency tells the job that one of its dependencies went from one standing to another.
func (j *Job) ApplyDependency(b *Batch, from, to DependencyState, now time.Time) {
	tally := func(s DependencyState, step int32) {
		if s != DependencyMet {
			j.Unmet += step
		}
		if s == DependencyBroken {
			j.Broken += step
		}
	}
	tally(from, -1)
	tally(to, +1)
	was := j.DependencyState()
	j.followDependencies(b, now)
	// One edit may tell its dependants and then move it back, which Recount would not see.
	j.DependantsStale = j.DependantsStale || j.Needed && j.DependencyState() != was
}

// ApplyDependency tells the batch how one of its upstream batches stands.
func (b *Batch) ApplyDependency(upstream string, to DependencyState, now time.Time) {
	wasBroken := b.brokenUpstream() != ""
	for i := range b.After {
		if b.After[i].Name == upstream && b.After[i].State != DependencyMet {
			b.After[i].State = to
		}
	}
	if wasBroken != (b.brokenUpstream() != "") {
		b.ask(Request{Kind: requestFollowAfter, At: now})
	}
}

const dependsOnFailed = "A job in dependsOn did not succeed. Restarting it lets this job run."

// followDependencies stops a queued job that can no longer run, and queues it
// again when what it needs is restarted.
func (j *Job) followDependencies(b *Batch, now time.Time) {
	var message string
	if upstream := b.brokenUpstream(); upstream != "" {
		message = fmt.Sprintf("Batch %s did not succeed. Restarting it lets this job run, unless it was deleted.", upstream)
	} else if j.Broken > 0 {
		message = dependsOnFailed
	}
	switch {
	case j.Removed:
	case message != "" && j.unclaimed():
		j.RequestStop(Cause{ReasonDependencyFailed, message}, now)
	case message == "" && j.Phase == api.PhaseStopped && j.Cause.Reason == ReasonDependencyFailed:
		j.advance()
	}
}

func (b *Batch) brokenUpstream() string {
	for _, upstream := range b.After {
		if upstream.State == DependencyBroken {
			return upstream.Name
		}
	}
	return ""
}

// awaited names the upstream batches that have not succeeded.
func (b *Batch) awaited() (names []string) {
	for _, upstream := range b.After {
		if upstream.State != DependencyMet {
			names = append(names, upstream.Name)
		}
	}
	return names
}
