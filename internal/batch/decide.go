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
	ActionNone               Action = iota
	ActionCreate                    // create the Job, or adopt it
	ActionConfirm                   // read the Job and its pods live
	ActionOccupy                    // put a placeholder under the attempt's name
	ActionDeleteJob                 // delete the Job in the foreground
	ActionDeletePods                // delete pods whose Job is gone
	ActionForcePods                 // force-delete pods whose node does not answer
	ActionDeleteStrandedPods        // delete pods that outlive their failed program, so that Kubernetes replaces them
	ActionRestoreSecret             // make the attempt's shared Secret again
)

// eventPatience is how long a result that an event may yet overturn is held back.
// A kubelet sends its events one at a time, so on a busy node they come after the pod's status.
const eventPatience = 10 * time.Second

// A Step is a decision's effect outside the store.
type Step struct {
	Action Action
	LookAt time.Time // decide again then, even if nothing is seen to change
	// AfterLogs holds the action back until the pods' logs are stored. The program has ended, so there is no hurry.
	AfterLogs bool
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
		a.noteStuckPods(m.Now)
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
	if o.CreateFailure.Final && a.GaveUp.Reason == "" {
		a.GaveUp = Cause{ReasonRejected, o.CreateFailure.Message}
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

	a.followRefusal(o.CreateFailure, m.Now)
	if a.GaveUp.Reason != "" {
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
	if !o.Confirmed && (o.Job == nil || a.hasUnseenPod(o)) {
		return Step{Action: ActionConfirm}
	}
	quiet := !slices.ContainsFunc(a.Pods, func(p Pod) bool { return !p.quiet() })

	if o.Job != nil && o.Job.Verdict != "" {
		eventsDue := o.Job.Ended.Add(eventPatience)
		if a.lastPod().NeedsEvents() && m.Now.Before(eventsDue) {
			return Step{LookAt: eventsDue}
		}
		// The Job's watch may be ahead of the pods', which hold the cause and the exit code, or of the events'.
		if !o.Confirmed && (!quiet || !a.explains(o.Job) || a.lastPod().NeedsEvents()) {
			return Step{Action: ActionConfirm}
		}
		if quiet {
			a.end(judge(b, j, o.Job), m.Now)
			return Step{}
		}
	}

	nodeLost := slices.ContainsFunc(a.Pods, func(p Pod) bool { return !p.quiet() && overdue(p, m) })
	if nodeLost && a.GaveUp.Reason == "" && !a.decided() {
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
	if a.needsHelpToEnd() || nodeLost {
		return decideAfterProgram(b, j, o, m)
	}
	hopeless := hopelessCause(a.lastPod())
	switch {
	case hopeless.Reason != "":
		a.GaveUp = hopeless
	case !due(deadline, m.Now):
		step := Step{LookAt: earliest(deadline, a.nextOverdue(m))}
		if a.lacksOwnSecret() {
			step.Action = ActionRestoreSecret
		}
		return step
	case !o.Confirmed: // the container may have started unseen
		return Step{Action: ActionConfirm}
	default:
		a.GaveUp = startTimeoutCause(a)
	}
	return decideShutdown(b, j, o, m)
}

func due(deadline, now time.Time) bool {
	return !deadline.IsZero() && !now.Before(deadline)
}
