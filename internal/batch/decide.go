package batch

import (
	"slices"
	"time"

	"github.com/batchyard/batchyard/api"
)

// An Action is what the worker must do in the cluster, once the decision is committed.
type Action int

// The actions.
const (
	ActionNone       Action = iota
	ActionCreate            // create the Job, or adopt it
	ActionConfirm           // read the Job and its pods live
	ActionOccupy            // put a placeholder under the attempt's name
	ActionDeleteJob         // delete the Job in the foreground
	ActionDeletePods        // delete pods whose Job is gone
	ActionForcePods         // force-delete pods whose node does not answer
)

// A Step is a decision's effect outside the store.
type Step struct {
	Action Action
	LookAt time.Time // decide again then, even if nothing is seen to change
}

// A Moment is the clock, the lease and the configured waits of one decision.
type Moment struct {
	Now           time.Time
	Epoch         int64
	LostNodeAfter time.Duration
	HoldNameFor   time.Duration
}

// Decide brings a job's live attempt up to date with an observation, and says
// what to do next. It may be given the same observation again, or a stale one.
func Decide(b *Batch, j *Job, o Observation, m Moment) Step {
	if !j.Live() {
		return Step{}
	}
	a := j.Current
	a.noteDoubt(o, m)
	if a.UID == "" && o.Job != nil {
		a.UID = o.Job.UID
	}

	var step Step
	if a.UID == "" {
		step = decideUncreated(b, j, o, m)
	} else {
		a.absorb(o)
		step = decideCreated(b, j, o, m)
	}
	switch {
	case j.Current == nil: // handed back to the queue
	case Ended(a.Phase):
		j.conclude(b, m.Now)
	default:
		j.Phase, j.Cause = a.Phase, a.Cause
		j.Running = a.Phase == api.PhaseActive && a.Cause.Reason == ""
	}
	return step
}

// noteDoubt holds the attempt's name while a create may still land: one of
// ours that went unanswered, or any that an earlier leader may have sent.
func (a *Attempt) noteDoubt(o Observation, m Moment) {
	sent := o.UnansweredAt
	if a.UID == "" && a.Epoch != m.Epoch {
		sent, a.Epoch = m.Now, m.Epoch
	}
	if until := sent.Add(m.HoldNameFor); !sent.IsZero() && until.After(a.NameHeldUntil) {
		a.NameHeldUntil = until
	}
}

func decideUncreated(b *Batch, j *Job, o Observation, m Moment) Step {
	a := j.Current
	doubted, mayLand := !a.NameHeldUntil.IsZero(), m.Now.Before(a.NameHeldUntil)
	if o.Refusal.Final && a.GaveUp.Reason == "" {
		a.GaveUp = Cause{ReasonRejected, o.Refusal.Message}
	}

	switch {
	case j.Halting(b) || a.GaveUp.Reason != "":
		if mayLand && !o.Occupied {
			return Step{Action: ActionOccupy}
		}
		if doubted && !o.Occupied && !o.Confirmed {
			return Step{Action: ActionConfirm}
		}
		a.end(judge(b, j, nil), m.Now)
		return Step{}

	case b.UntilMet && j.Attempt == 1: // an instance that was claimed too late to be needed
		if doubted && !o.Confirmed {
			return Step{Action: ActionConfirm}
		}
		j.Removed = true
		return decideUncreated(b, j, o, m)

	case j.Held || b.Suspended:
		if doubted && !o.Confirmed {
			return Step{Action: ActionConfirm}
		}
		if mayLand {
			a.Cause, a.Stage, a.StartClock = holdCause(b, j), StageBlocked, time.Time{}
			return Step{LookAt: a.NameHeldUntil}
		}
		if j.Broken > 0 { // heard since the claim, so in the queue it would wait for good
			j.Stop = Cause{ReasonDependencyFailed, dependsOnFailed}
			return decideUncreated(b, j, o, m)
		}
		j.Current, j.Cause = nil, Cause{}
		return Step{}
	}

	// An outage is told when the job is read, so that it rewrites no rows.
	a.Cause = starting()
	if o.Refusal.Reason != "" && o.Refusal.Reason != ReasonClusterUnavailable {
		a.Cause = o.Refusal.Cause
	}
	if a.Stage = stageWithoutPod(a.Cause); a.Cause.Reason == ReasonMissingSecret {
		a.Stage = StageBlocked
	}
	if deadline := a.runStartClock(a.Stage == StageBlocked, m.Now); due(deadline, m.Now) {
		a.GaveUp = startTimeoutCause(a)
		return decideUncreated(b, j, o, m)
	}
	return Step{Action: ActionCreate}
}

func decideCreated(b *Batch, j *Job, o Observation, m Moment) Step {
	a := j.Current
	if o.TakenOver {
		a.GaveUp = Cause{ReasonOrphaned, "The Kubernetes Job was taken over: it has another controller or other labels. The program may still be running."}
		a.end(judge(b, j, nil), m.Now)
		a.Released = true // what is left is not ours to delete
		return Step{}
	}
	if o.Job == nil && !o.Confirmed {
		return Step{Action: ActionConfirm}
	}
	quiet := !slices.ContainsFunc(a.Pods, func(p Pod) bool { return !p.quiet() })

	if o.Job != nil && o.Job.Verdict != "" {
		// The Job's watch may be ahead of the pods', which hold the cause and the exit code.
		if !o.Confirmed && (!quiet || !a.explains(o.Job)) {
			return Step{Action: ActionConfirm}
		}
		if quiet {
			a.end(judge(b, j, o.Job), m.Now)
			return Step{}
		}
	}

	if slices.ContainsFunc(a.Pods, func(p Pod) bool { return !p.quiet() && overdue(p, m) }) && a.GaveUp.Reason == "" {
		if !o.Confirmed {
			return Step{Action: ActionConfirm}
		}
		a.GaveUp = Cause{ReasonOrphaned, "The pod's node stopped answering, so the outcome is unknown. The program may still be running there."}
	}
	if j.Halting(b) || a.GaveUp.Reason != "" || o.Job == nil || o.Job.Gone || !o.Job.DeletionBegan.IsZero() {
		return decideShutdown(b, j, o, m)
	}

	a.Cause, a.Stage = a.liveCause(o)
	deadline := a.runStartClock(a.Stage != StageStarted, m.Now)
	hopeless := a.Cause.Reason == ReasonInvalidImage
	switch {
	case !hopeless && !due(deadline, m.Now):
		return Step{LookAt: earliest(deadline, a.nextOverdue(m))}
	case hopeless:
		a.GaveUp = Cause{ReasonRejected, a.Cause.Message}
	case !o.Confirmed: // the container may have started unseen
		return Step{Action: ActionConfirm}
	default:
		a.GaveUp = startTimeoutCause(a)
	}
	return decideShutdown(b, j, o, m)
}

// decideShutdown takes the attempt out of the cluster, and ends it when its pods are gone.
func decideShutdown(b *Batch, j *Job, o Observation, m Moment) Step {
	a := j.Current
	if a.GaveUp.Reason != "" {
		a.Cause = a.GaveUp
	}
	jobGone := o.Job == nil || o.Job.Gone
	if !jobGone && o.Job.DeletionBegan.IsZero() {
		return Step{Action: ActionDeleteJob}
	}

	var wait time.Time
	if !jobGone {
		// Someone's finalizer may keep the Job for good. Its pods are what matter.
		if limit := o.Job.DeletionBegan.Add(m.LostNodeAfter); m.Now.Before(limit) {
			wait = limit
		}
	}
	for _, pod := range a.Pods {
		switch {
		case pod.Gone, pod.Done && jobGone, pod.Forced && overdue(pod, m):
		case overdue(pod, m):
			return Step{Action: ActionForcePods}
		case !pod.DeleteBy.IsZero():
			wait = earliest(wait, pod.DeleteBy.Add(m.LostNodeAfter))
		case wait.IsZero() && !pod.Done:
			if !o.Confirmed { // to a watch, a Job that is taken over looks deleted
				return Step{Action: ActionConfirm}
			}
			return Step{Action: ActionDeletePods}
		}
	}
	if !wait.IsZero() {
		return Step{LookAt: wait}
	}
	if !o.Confirmed {
		return Step{Action: ActionConfirm}
	}
	a.end(judge(b, j, o.Job), m.Now)
	return Step{}
}

func overdue(p Pod, m Moment) bool {
	return !p.DeleteBy.IsZero() && due(p.DeleteBy.Add(m.LostNodeAfter), m.Now)
}

func (a *Attempt) nextOverdue(m Moment) (next time.Time) {
	for _, pod := range a.Pods {
		if !pod.quiet() && !pod.DeleteBy.IsZero() {
			next = earliest(next, pod.DeleteBy.Add(m.LostNodeAfter))
		}
	}
	return next
}

func due(deadline, now time.Time) bool {
	return !deadline.IsZero() && !now.Before(deadline)
}
