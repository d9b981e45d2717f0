package batch

import (
	"cmp"
	"time"

	"github.com/batchyard/batchyard/api"
)

// A verdict is how an attempt ended. A zero time means now.
type verdict struct {
	phase api.Phase
	cause Cause
	at    time.Time
}

// explains reports whether the pods seen so far account for the Job's verdict.
func (a *Attempt) explains(job *ClusterJob) bool {
	if job.Verdict == api.PhaseSucceeded {
		return a.lastPod().State == api.PodStateSucceeded
	}
	return a.lastPod().State == api.PodStateFailed && len(a.Pods) >= int(job.Failed)
}

// judge says how an attempt whose pods have all ended turned out. What a
// container did by itself comes first, so a late stop or a vanished Job changes
// no real result. job is nil if none was seen.
func judge(b *Batch, j *Job, job *ClusterJob) verdict {
	a, last := j.Current, j.Current.lastPod()
	if job == nil {
		job = &ClusterJob{}
	}
	endedAt := cmp.Or(job.Ended, last.Ended)
	succeeded := verdict{api.PhaseSucceeded, Cause{Message: "The job succeeded."}, endedAt}
	// A verdict on pods that the Job's own deletion killed says nothing of the work.
	killedByDeletion := !job.DeletionBegan.IsZero() && (job.DeletionBegan.Before(job.Ended) || last.Interrupted() && !last.DeletionBegan.Before(job.DeletionBegan))

	switch {
	case a.succeeded():
		return succeeded
	case a.GaveUp.Reason != "":
		return verdict{phase: api.PhaseFailed, cause: a.GaveUp}
	case last.failed() && (job.Verdict == api.PhaseFailed || a.retriesSpent()):
		return verdict{api.PhaseFailed, a.failure(), endedAt}
	case j.Halting(b) && (job.Verdict == "" || killedByDeletion || last.Interrupted()):
		return verdict{phase: api.PhaseStopped, cause: haltCause(b, j)}
	case last.failed() && last.CutShortBy.Reason != "":
		// Kubernetes takes an exit 0 for a success, whatever signal it came of.
		return verdict{api.PhaseFailed, last.Cause, endedAt}
	case job.Verdict == "" || killedByDeletion:
		return verdict{phase: api.PhaseFailed, cause: Cause{ReasonOrphaned, "Someone deleted the Kubernetes Job before it ended, so the outcome is unknown."}}
	case last.Interrupted() && job.Cause.Reason == ReasonDeadlineExceeded:
		// A policy gave the Job a deadline of its own, at which the Job's controller deletes the pod.
		return verdict{api.PhaseFailed, job.Cause, endedAt}
	case last.Interrupted():
		return verdict{api.PhaseFailed, failureOf(last), endedAt}
	case job.Verdict == api.PhaseSucceeded:
		return succeeded
	default:
		return verdict{api.PhaseFailed, job.Cause, endedAt}
	}
}

func (a *Attempt) failure() Cause {
	cause := failureOf(a.lastPod())
	if a.failedForGood() {
		cause.Message += " A FailJob rule makes that final."
	}
	return cause
}

func failureOf(pod Pod) Cause {
	if pod.Cause.Reason == ReasonEvicted || pod.Cause.Reason == ReasonOrphaned || pod.failed() {
		return pod.Cause
	}
	return Cause{ReasonEvicted, "The pod was deleted before its program had finished."}
}

func haltCause(b *Batch, j *Job) Cause {
	switch {
	case b.Removed || j.Removed:
		return Cause{ReasonRemoving, "The job was deleted."}
	case j.Restart:
		return Cause{ReasonRestarted, "A restart replaced this attempt."}
	default:
		return j.Stop
	}
}

func (a *Attempt) end(v verdict, now time.Time) {
	a.Phase, a.Cause, a.Ended, a.StartClock = v.phase, v.cause, cmp.Or(v.at, now), time.Time{}
	successUnseen := v.phase == api.PhaseSucceeded && !a.succeeded()
	for i, pod := range a.Pods {
		switch {
		case pod.State != api.PodStatePending && pod.State != api.PodStateRunning && !pod.Interrupted():
		case v.phase == api.PhaseStopped:
			a.Pods[i].State = api.PodStateStopped
		case successUnseen && i == len(a.Pods)-1:
			a.Pods[i].State = api.PodStateSucceeded
		default:
			a.Pods[i].State = api.PodStateFailed
		}
	}
	if v.cause.Reason == ReasonEvicted || v.cause.Reason == ReasonStartError {
		a.Failed = max(a.Failed, 1) // Kubernetes counts none if the program exited 0, or its container was never made
	}
}
