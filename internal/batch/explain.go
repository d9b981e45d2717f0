package batch

import (
	"fmt"
	"strings"
	"time"

	"github.com/batchyard/batchyard/api"
)

// A Queue is the state, beyond its own batch, that can keep a job waiting. The
// zero value knows of nothing that does.
type Queue struct {
	Outage Cause // why no attempt can start at all
	// LimitCause names the shared limit that holds back a component's jobs of one shape, if any does.
	LimitCause func(component string, shape int64) Cause
}

// explain gives a job's status and why it has it.
func explain(b *Batch, j *Job, queue *Queue) (api.State, Cause) {
	switch {
	case j.Live() && j.Halting(b):
		cause := haltCause(b, j)
		if j.Restart {
			cause = Cause{ReasonRestarting, "A restart was requested."}
		}
		return api.StateStopping, Cause{cause.Reason, cause.Message + " " + shutdownWait(j.Current, queue)}
	case j.Running && j.Live() && j.Current.lastPod().outlivesProgram():
		return api.StateRunning, Cause{Message: "The program has ended. " + shutdownWait(j.Current, queue)}
	case j.Running:
		return api.StateRunning, Cause{Message: "The job is running."}
	case j.Live() && j.Current.GaveUp.Reason != "":
		return api.State(j.Phase), Cause{j.Current.GaveUp.Reason, j.Current.GaveUp.Message + " " + shutdownWait(j.Current, queue)}
	case j.unclaimed():
		cause := queuedCause(b, j, queue)
		cause.Message = strings.TrimSpace(cause.Message + " " + j.Cause.Message)
		return api.StateWaiting, cause
	case j.Cause.Reason == ReasonStarting && queue.Outage.Reason != "":
		return api.State(j.Phase), queue.Outage
	case j.Cause.Reason == ReasonDependencyFailed && len(j.WaitsFor) > 0:
		return api.StateStopped, Cause{j.Cause.Reason, j.Cause.Message + " It needs " + listed(j.WaitsFor, int(j.Unmet)) + "."}
	default:
		return api.State(j.Phase), j.Cause
	}
}

func queuedCause(b *Batch, j *Job, queue *Queue) Cause {
	switch awaited := b.awaited(); {
	case b.Removed || j.Removed:
		return haltCause(b, j)
	case j.Held || b.Suspended:
		return holdCause(b, j)
	case len(awaited) > 0:
		return Cause{ReasonWaitingForDependency, "Waiting for batch " + strings.Join(awaited, ", ") + " to succeed."}
	case j.Unmet > 0:
		return Cause{ReasonWaitingForDependency, "Waiting for " + listed(j.WaitsFor, int(j.Unmet)) + " to succeed."}
	case !j.NotBefore.IsZero():
		return Cause{ReasonRestartBackoff, "The next attempt is due at " + j.NotBefore.UTC().Format(time.RFC3339) + "."}
	case queue.Outage.Reason != "":
		return queue.Outage
	case b.full():
		return Cause{ReasonBatchMaxParallel, fmt.Sprintf("The batch is at its maxParallel of %d.", b.MaxParallel)}
	}

	if queue.LimitCause != nil {
		if cause := queue.LimitCause(b.Component, j.Shape); cause.Reason != "" {
			return cause
		}
	}
	return Cause{ReasonQueued, "The job is queued."}
}

func holdCause(b *Batch, j *Job) Cause {
	if j.Held || b.Type == api.BatchTypeJob {
		return Cause{ReasonSuspended, "The job is suspended. Resume it to let it start."}
	}
	return Cause{ReasonSuspended, "The batch is suspended. Resume it to let the job start."}
}

// listed names some of a job's dependencies, and counts the rest.
func listed(ids []string, total int) string {
	if len(ids) == 0 {
		return fmt.Sprintf("%d of the jobs in dependsOn", total)
	}
	quoted := make([]string, len(ids))
	for i, id := range ids {
		quoted[i] = `"` + id + `"`
	}
	text := strings.Join(quoted, ", ")
	if total > len(ids) {
		text += fmt.Sprintf(" and %d more", total-len(ids))
	}
	return text
}

// summary says how the batch stands.
func (b *Batch) summary() string {
	c := b.Counts
	text := fmt.Sprintf("%d of %d succeeded", c.Succeeded, c.Total)
	for _, part := range []struct {
		count int
		word  string
	}{{c.Failed, "failed"}, {c.Stopped, "stopped"}, {c.Active, "active"}, {c.Waiting, "waiting"}} {
		if part.count > 0 {
			text += fmt.Sprintf(", %d %s", part.count, part.word)
		}
	}

	switch b.Reason() {
	case ReasonRemoving:
		return text + ". The batch is being removed."
	case ReasonDependencyFailed:
		return text + ". Batch " + b.brokenUpstream() + " did not succeed."
	case ReasonWaitingForDependency:
		return text + ". Waiting for batch " + strings.Join(b.awaited(), ", ") + " to succeed."
	case ReasonToleranceExceeded:
		return text + fmt.Sprintf(". Failures exceeded the %d tolerated; restart the phases Failed and Stopped to go on.", b.tolerated())
	case ReasonFailuresTolerated:
		return text + ". The failures are within the tolerance."
	case ReasonSuspended:
		return text + ". The batch is suspended."
	case ReasonUntilMet:
		return text + ". The until condition was met."
	case ReasonMaxInstancesReached:
		return text + ". Every instance ended before the until condition was met."
	case ReasonUntilNotMet:
		return text + ". It was stopped before the until condition was met."
	default:
		return text + "."
	}
}

// QueuedReason reports whether a job that has no attempt yet can show the reason.
func QueuedReason(reason string) bool {
	switch reason {
	case ReasonQueued, ReasonSuspended, ReasonWaitingForDependency, ReasonRestartBackoff, ReasonBatchMaxParallel, ReasonComponentMaxParallel,
		ReasonGlobalMaxParallel, ReasonMaxStarting, ReasonClusterUnavailable, ReasonNoWorker, ReasonRemoving:
		return true
	default:
		return false
	}
}
