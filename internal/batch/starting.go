package batch

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/batchyard/batchyard/api"
)

const (
	// defaultStartTimeout is long enough for the largest images.
	defaultStartTimeout = time.Hour
	// longestDenial outlasts a policy engine's restart, or a rule that was applied by mistake and taken back.
	longestDenial = 5 * time.Minute
)

// followRefusal says why an attempt's Job has not been created, and gives up on it if that has lasted too long.
func (a *Attempt) followRefusal(refusal CreateFailure, now time.Time) {
	cause := starting()
	// An outage is told when the job is read, so that it rewrites no rows.
	if refusal.Reason != "" && refusal.Reason != ReasonClusterUnavailable {
		cause = refusal.Cause
	}
	if cause.Reason != a.Cause.Reason {
		a.StartClock = time.Time{}
	}
	a.Cause = cause
	a.Stage = stageWithoutPod(cause)

	switch cause.Reason {
	case ReasonAdmissionDenied:
		a.StartClock = cmp.Or(a.StartClock, now)
		patience := min(longestDenial, cmp.Or(a.Policy.startTimeout(), longestDenial))
		if due(a.StartClock.Add(patience), now) {
			a.GaveUp = Cause{ReasonRejected, fmt.Sprintf("The cluster denied the job for %s: %s", patience, cause.Message)}
		}
	case ReasonMissingSecret:
		a.Stage = StageBlocked
		deadline := a.runStartClock(true, now)
		if due(deadline, now) {
			a.GaveUp = startTimeoutCause(a)
		}
	}
}

// hopelessCause gives the cause with which to fail a pod that waits for something that will never come.
func hopelessCause(pod Pod) Cause {
	if pod.State != api.PodStatePending || pod.Gone {
		return Cause{}
	}
	switch pod.Cause.Reason {
	case ReasonInvalidImage:
		return Cause{ReasonRejected, pod.Cause.Message}
	case ReasonStartError, ReasonInitFailed:
		return pod.Cause
	default:
		return Cause{}
	}
}

// lacksOwnSecret reports whether the pod waits for the Secret that we made for it, which someone has deleted.
func (a *Attempt) lacksOwnSecret() bool {
	return a.Cause.Reason == ReasonMissingSecret && strings.Contains(a.Cause.Message, `"`+a.Secret+`"`)
}

// liveCause says why the attempt is not running. The cause is empty if it is.
func (a *Attempt) liveCause(o Observation) (Cause, Stage) {
	last := a.lastPod()
	ended := last.State == api.PodStateSucceeded || last.State == api.PodStateFailed || last.Gone
	running := last.State == api.PodStateRunning && !last.Gone
	completes := last.State == api.PodStateSucceeded || last.Done && !last.CountedFailed && last.CutShortBy.Reason != ""
	// An exit 0 on SIGTERM completes the Job, unless its controller deleted the pod for a suspension.
	uncounted := last.State == api.PodStateSucceeded && last.Interrupted() && (a.Stage != StageStarted || o.Warning.Reason != "")
	switch {
	case a.succeeded():
		return a.endingCause(), StageStarted
	case running && (!last.DeleteBy.IsZero() || last.Cause.Reason != ""):
		return a.endingCause(), StageStarted
	case running && last.Unready != "":
		return Cause{ReasonNotReady, last.Unready}, StageStarted
	case running:
		return Cause{}, StageStarted
	case o.Job.Suspended:
		return Cause{ReasonHeldByController, "Another controller, such as Kueue, holds the Kubernetes Job and must release it."}, StageUnplaced
	case !uncounted && (completes || ended && a.retriesSpent()):
		return a.endingCause(), StageStarted // the verdict is a moment away
	case last.Name == "" || uncounted || ended && o.Warning.Reason != "":
		cause := cmp.Or(o.Warning, starting())
		return cause, stageWithoutPod(cause)
	case ended:
		return Cause{ReasonRetrying, "Kubernetes will replace a pod that failed. " + failureOf(last).Message}, StageStarted
	case last.Node == "":
		return cmp.Or(last.Cause, starting()), StageUnplaced
	default:
		return cmp.Or(last.Cause, starting()), StagePlaced
	}
}

// endingCause keeps the readiness that a pod had before it began to end, so that the status does not flap.
func (a *Attempt) endingCause() Cause {
	if a.Cause.Reason == ReasonNotReady {
		return a.Cause
	}
	return Cause{}
}

func stageWithoutPod(cause Cause) Stage {
	switch cause.Reason {
	case ReasonQuotaExceeded, ReasonThrottled, ReasonForbidden:
		return StageRefused
	default:
		return StageUnplaced
	}
}

func (t AttemptPolicy) startTimeout() time.Duration {
	if t.StartTimeout == nil {
		return defaultStartTimeout
	}
	const century = 100 * 365 * 24 * 60 * 60 // more would overflow a Duration
	return time.Duration(min(*t.StartTimeout, century)) * time.Second
}

// runStartClock starts or clears the start clock, and returns its deadline if it runs.
func (a *Attempt) runStartClock(waiting bool, now time.Time) time.Time {
	reason := a.Cause.Reason
	forCapacity := reason == ReasonUnschedulable || reason == ReasonQuotaExceeded
	if !waiting || a.Policy.startTimeout() == 0 || reason == ReasonHeldByController || forCapacity && a.Policy.StartTimeout == nil {
		a.StartClock = time.Time{}
		return time.Time{}
	}
	if a.StartClock.IsZero() {
		a.StartClock = now
	}
	return a.StartClock.Add(a.Policy.startTimeout())
}

func startTimeoutCause(a *Attempt) Cause {
	return Cause{ReasonStartTimeout, fmt.Sprintf("No container started within %s. %s: %s", a.Policy.startTimeout(), a.Cause.Reason, a.Cause.Message)}
}
