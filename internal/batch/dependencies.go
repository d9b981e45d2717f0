package batch

import (
	"fmt"
	"time"

	"github.com/batchyard/batchyard/api"
)

// A Standing is what a job or batch means to those that depend on it.
type Standing string

// The standings.
const (
	StandingPending Standing = "Pending"
	StandingMet     Standing = "Met"
	StandingBroken  Standing = "Broken"
)

// An Upstream is a batch named in `after`. Once Met, it stays so.
type Upstream struct {
	Name     string   `json:"name"`
	Standing Standing `json:"standing"`
}

func standing(succeeded, over bool) Standing {
	switch {
	case succeeded:
		return StandingMet
	case over:
		return StandingBroken
	default:
		return StandingPending
	}
}

// Standing is what the job means to its dependants.
func (j *Job) Standing() Standing {
	return standing(j.Phase == api.PhaseSucceeded, j.Removed || Ended(j.Phase))
}

// Standing is what the batch means to those that run after it.
func (b *Batch) Standing() Standing {
	return standing(b.Outcome == api.OutcomeSucceeded, b.Removed || b.Outcome != "")
}

// Hear tells the job that one of its dependencies went from one standing to another.
func (j *Job) Hear(b *Batch, from, to Standing, now time.Time) {
	tally := func(s Standing, step int32) {
		if s != StandingMet {
			j.Unmet += step
		}
		if s == StandingBroken {
			j.Broken += step
		}
	}
	tally(from, -1)
	tally(to, +1)
	was := j.Standing()
	j.followDependencies(b, now)
	// One edit may tell its dependants and then move it back, which Recount would not see.
	j.Untold = j.Untold || j.Needed && j.Standing() != was
}

// Hear tells the batch how one of its upstream batches stands.
func (b *Batch) Hear(upstream string, to Standing, now time.Time) {
	wasBroken := b.brokenUpstream() != ""
	for i := range b.After {
		if b.After[i].Name == upstream && b.After[i].Standing != StandingMet {
			b.After[i].Standing = to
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
		if upstream.Standing == StandingBroken {
			return upstream.Name
		}
	}
	return ""
}

// awaited names the upstream batches that have not succeeded.
func (b *Batch) awaited() (names []string) {
	for _, upstream := range b.After {
		if upstream.Standing != StandingMet {
			names = append(names, upstream.Name)
		}
	}
	return names
}
