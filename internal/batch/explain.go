package batch

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/batchyard/batchyard/api"
)

// A Queue is the state, beyond its own batch, that can keep a job waiting. The
// zero value knows of nothing that does.
type Queue struct {
	// Outage is why no attempt can start at all, if none can.
	Outage Cause
	// ClusterOutages says why each cluster that is away cannot be used.
	ClusterOutages map[string]string
	// NoCluster says why no cluster is open to a queued job, if none is.
	NoCluster func(*Batch, *Job) Cause
	// LimitCause names the shared limit that holds back a queued job, if any does.
	LimitCause func(*Batch, *Job) Cause
}

// clusterOutageOf says why the attempt's cluster cannot be used, if it cannot.
func (q *Queue) clusterOutageOf(a *Attempt) Cause {
	if outage := q.ClusterOutages[a.Cluster]; outage != "" {
		return ClusterOutageCause(a.Cluster, outage)
	}
	return Cause{}
}

// outageOf says why the worker can do nothing for the attempt, if it cannot.
func (q *Queue) outageOf(a *Attempt) Cause { return cmp.Or(q.Outage, q.clusterOutageOf(a)) }

// explain gives a job's status and why it has it. This is worked out when the job
// is read, so that a limit, a hold or an outage rewrites no job's row.
func explain(b *Batch, j *Job, queue *Queue) (api.State, Cause) {
	a := j.Current
	switch {
	case j.Live() && j.Halting(b):
		cause := haltCause(b, j)
		if j.Restart {
			cause = Cause{Reason: ReasonRestarting, Message: "A restart was requested."}
		}
		cause.Message += " " + explainShutdown(a, queue)
		return api.StateStopping, cause

	case j.Live() && j.AwaitsPodsEnd():
		return api.StateRunning, Cause{Message: "The program was ended with its shared pod. Waiting for Kubernetes to say why."}
	case j.awaitsRun():
		cause := j.Cause
		if j.NotBefore.IsZero() || j.Held || b.Suspended {
			cause.Message += " " + queuedCause(b, j, queue).Message
		}
		return api.StateActive, cause
	case j.Running && j.Live() && queue.clusterOutageOf(a).Reason != "":
		cause := queue.clusterOutageOf(a)
		cause.Message = "The job was running when it was last seen. " + cause.Message
		return api.StateRunning, cause
	case j.Running && j.Live() && a.lastPod().outlivesProgram():
		return api.StateRunning, Cause{Message: "The program has ended. " + explainShutdown(a, queue)}

	case j.Running:
		return api.StateRunning, Cause{Message: "The job is running."}

	case j.Live() && a.givenUp():
		cause := a.GaveUp
		cause.Message += " " + explainShutdown(a, queue)
		return api.State(j.Phase), cause

	case j.unclaimed():
		// After a restart by policy, the job's own message says how the last attempt ended.
		cause := queuedCause(b, j, queue)
		cause.Message = strings.TrimSpace(cause.Message + " " + j.Cause.Message)
		return api.StateWaiting, cause

	case j.Cause.Reason == ReasonStarting && queue.Outage.Reason != "":
		return api.State(j.Phase), queue.Outage

	case j.Live() && queue.clusterOutageOf(a).Reason != "":
		return api.State(j.Phase), queue.clusterOutageOf(a)
	case j.Cause.Reason == ReasonStarting && b.SetAside != "":
		return api.State(j.Phase), b.setAsideCause()

	case j.Cause.Reason == ReasonDependencyFailed && len(j.WaitsFor) > 0:
		cause := j.Cause
		cause.Message += " It needs " + j.unmetInWords() + "."
		return api.StateStopped, cause

	default:
		return api.State(j.Phase), j.Cause
	}
}

// queuedCause says why a job has no attempt yet. What is particular to the job comes before what it shares with others.
func queuedCause(b *Batch, j *Job, queue *Queue) Cause {
	crew := b.Crew(j.Shape)
	runnersCause := crew.waitCause()
	var noCluster Cause
	if queue.NoCluster != nil {
		noCluster = queue.NoCluster(b, j)
	}
	switch {
	case b.Removed || j.Removed:
		return haltCause(b, j)
	case j.Held || b.Suspended:
		return holdCause(b, j)
	case len(b.unmetUpstreams()) > 0:
		return Cause{Reason: ReasonWaitingForDependency, Message: b.waitingForBatches()}
	case j.Unmet > 0 && !j.Live():
		return Cause{Reason: ReasonWaitingForDependency, Message: waitingFor(j.unmetInWords(), j.AnyEnd)}
	case b.awaitsStartTime() || j.awaitsStartTime():
		return scheduledCause(b, j)
	case !j.NotBefore.IsZero():
		return Cause{Reason: ReasonRestartBackoff, Message: "The next attempt is due at " + timeText(j.NotBefore) + "."}
	case b.Pause != nil:
		return b.pauseCause()
	case queue.Outage.Reason != "":
		return queue.Outage
	case noCluster.Reason != "":
		return noCluster
	case runnersCause.Reason != "":
		return runnersCause
	case b.full():
		message := fmt.Sprintf("The batch is at its maxParallel of %d.", b.MaxParallel)
		return Cause{Reason: ReasonBatchMaxParallel, Message: message}
	}

	if queue.LimitCause != nil {
		if cause := queue.LimitCause(b, j); cause.Reason != "" {
			return cause
		}
	}
	if b.SetAside != "" {
		return b.setAsideCause()
	}
	if crew.Serving > 0 {
		return Cause{Reason: ReasonQueued, Message: "The job is queued for one of its batch's shared pods."}
	}
	return Cause{Reason: ReasonQueued, Message: "The job is queued."}
}

func (b *Batch) pauseCause() Cause {
	message := fmt.Sprintf("Component %s was paused by %s at %s.", b.Component, b.Pause.By, timeText(b.Pause.Since))
	if b.Pause.Reason != "" {
		message += " The reason given is: " + b.Pause.Reason
	}
	return Cause{Reason: ReasonPaused, Message: message}
}

// setAsideCause leaves the error itself out, since that may show what callers are not meant to see.
func (b *Batch) setAsideCause() Cause {
	const format = "The worker could not %s for this batch, and keeps trying. The server's log has the cause."
	return Cause{Reason: ReasonSetAside, Message: fmt.Sprintf(format, b.SetAside)}
}

// QueuedReason reports whether a job that has no attempt yet can show the reason.
func QueuedReason(reason string) bool {
	switch reason {
	case ReasonSuspended, ReasonWaitingForDependency, ReasonScheduled, ReasonRestartBackoff, ReasonBatchMaxParallel,
		ReasonRemoving, ReasonSetAside:
		return true
	default:
		return SharedReason(reason)
	}
}

// SharedReason reports whether a queued job's reason comes from the state of the
// whole queue, such as a limit or an outage, and not from the job or its batch.
func SharedReason(reason string) bool {
	switch reason {
	case ReasonQueued, ReasonComponentMaxParallel, ReasonGlobalMaxParallel, ReasonMaxStarting,
		ReasonOwnerBudget, ReasonComponentBudget, ReasonGlobalBudget,
		ReasonClusterMaxParallel, ReasonClusterBudget, ReasonClusterDraining,
		ReasonPaused, ReasonClusterUnavailable, ReasonNoWorker:
		return true
	default:
		return false
	}
}

// holdCause says what to resume. A single job's hold is stored on its batch, but the caller knows only of the job.
func holdCause(b *Batch, j *Job) Cause {
	if !j.Held && !b.Suspended {
		return scheduledCause(b, j)
	}
	if j.Held || b.Type == api.BatchTypeJob {
		return Cause{Reason: ReasonSuspended, Message: "The job is suspended. Resume it to let it start."}
	}
	return Cause{Reason: ReasonSuspended, Message: "The batch is suspended. Resume it to let the job start."}
}

func (b *Batch) waitingForBatches() string {
	return waitingFor("batch "+strings.Join(b.unmetUpstreams(), ", "), b.AfterAnyEnd())
}

func waitingFor(dependencies string, anyEnd bool) string {
	if anyEnd {
		return "Waiting for " + dependencies + " to end."
	}
	return "Waiting for " + dependencies + " to succeed."
}

// unmetInWords names some of the job's unmet dependencies, and counts the rest.
func (j *Job) unmetInWords() string {
	if len(j.WaitsFor) == 0 {
		return fmt.Sprintf("%d of the jobs in dependsOn", j.Unmet)
	}
	quoted := make([]string, len(j.WaitsFor))
	for i, id := range j.WaitsFor {
		quoted[i] = `"` + id + `"`
	}
	text := strings.Join(quoted, ", ")
	if unnamed := int(j.Unmet) - len(j.WaitsFor); unnamed > 0 {
		text += fmt.Sprintf(" and %d more", unnamed)
	}
	return text
}

// PhasesInWords names the phases that a request chose, as in "failed and stopped".
func PhasesInWords(phases []api.Phase, conjunction string) string {
	words := make([]string, len(phases))
	for i, phase := range phases {
		words[i] = strings.ToLower(string(phase))
	}
	return strings.Join(words, " "+conjunction+" ")
}

// summary gives the batch's message: its counts, and then its reason in words.
func (b *Batch) summary() string {
	text := countsInWords(b.Counts)
	switch b.Reason() {
	case ReasonRemoving:
		return text + ". The batch is being removed."
	case ReasonDependencyFailed:
		return text + ". Batch " + b.brokenUpstream() + " did not succeed."
	case ReasonWaitingForDependency:
		return text + ". " + b.waitingForBatches()
	case ReasonToleranceExceeded:
		const format = ". Failures exceeded the %d tolerated. To go on, restart the failed and stopped jobs."
		return text + fmt.Sprintf(format, b.tolerated())
	case ReasonFailuresTolerated:
		return text + ". The failures are within the tolerance."
	case ReasonSuspended:
		return text + ". The batch is suspended."
	case ReasonScheduled:
		return text + ". The batch is set to start at " + timeText(b.StartAt) + "."
	case ReasonOpen:
		return text + ". The batch is open: add more jobs, or close it to let it complete."
	case ReasonStopRequested:
		return text + ". The batch was stopped while it was open."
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

// countsInWords gives counts as in "3 of 10 succeeded, 1 failed, 6 waiting".
func countsInWords(c api.Counts) string {
	if c.Total == 0 {
		return "No jobs"
	}
	text := fmt.Sprintf("%d of %d succeeded", c.Succeeded, c.Total)
	add := func(count int, word string) {
		if count > 0 {
			text += fmt.Sprintf(", %d %s", count, word)
		}
	}
	add(c.Failed, "failed")
	add(c.Stopped, "stopped")
	add(c.Active, "active")
	add(c.Waiting, "waiting")
	return text
}
