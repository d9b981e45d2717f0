package batch

import (
	"maps"
	"time"

	"github.com/batchyard/batchyard/api"
)

// Status renders the batch without its jobs, under the component's status rules.
func (b *Batch) Status(rules []StatusRule) api.BatchStatus {
	status := api.BatchStatus{
		Name: b.Name, BatchID: b.BatchID, BatchType: b.Type, DeploymentName: b.Revision, Labels: b.Labels,
		Condition: b.Condition, Outcome: b.Outcome, Reason: b.Reason(), Message: b.summary(), Counts: b.Counts,
		Created: nullable(b.Created), Started: nullable(b.Started), Ended: nullable(b.Ended), Updated: nullable(b.Updated),
		Restart: restartText(b.Restarted), Suspended: b.Suspended, Removing: b.Removed,
		Priority: b.Priority, MaxParallel: b.MaxParallel, TolerateFailures: b.Tolerance, Until: b.Until,
		Origin: b.Origin, Parent: b.Parent, SubmittedBy: b.SubmittedBy,
	}
	status.Counts.FailedByReason = maps.Clone(b.Counts.FailedByReason)
	if b.Until != "" {
		status.Count = b.Count
	}
	for _, upstream := range b.After {
		status.After = append(status.After, upstream.Name)
	}
	status.Status = StateOf(status, rules)
	return status
}

// StateOf gives a batch's `status`: the first matching rule's, else its
// condition. The wrapper of a single job ignores rules and shows its job's phase.
func StateOf(status api.BatchStatus, rules []StatusRule) api.State {
	switch counts := status.Counts; {
	case status.BatchType != api.BatchTypeJob:
		return ApplyRules(rules, counts, api.State(status.Condition))
	case status.Outcome != "":
		return api.State(status.Outcome)
	case counts.Running > 0:
		return api.StateRunning
	default:
		return api.State(status.Condition)
	}
}

// JobStatus renders one of the batch's jobs. queue may be nil.
func (b *Batch) JobStatus(j *Job, queue *Queue) api.JobStatus {
	if queue == nil {
		queue = &Queue{}
	}
	state, cause := explain(b, j, queue)
	status := api.JobStatus{
		Name: JobName(b.Name, j.Key.Seq), JobID: j.JobID, Labels: j.Labels, Origin: b.Origin, Parent: b.Parent,
		Status: state, Phase: j.Phase, Reason: cause.Reason, Message: cause.Message,
		Attempt: j.Attempt, Restarts: j.Restarts, Restart: restartText(j.Restarted), NextAttempt: whole(j.NotBefore),
		Submitted: whole(b.Created), Ended: nullable(j.Ended), Updated: nullable(j.Updated),
		Suspended: j.Held || b.Suspended, Removing: j.Removed || b.Removed,
	}
	if b.Type == api.BatchTypeBatch {
		status.BatchName, status.Index = b.Name, new(j.Index)
	}
	if a := j.Current; a != nil {
		status.Created, status.Started = nullable(a.Created), nullable(a.Started)
		status.Failed, status.ExitCode, status.Report, status.PodStatuses = a.Failed, a.ExitCode, a.Report, a.podStatuses()
		status.ReportError = a.reportError()
	}
	return status
}

// Attempts renders a job's history from its stored attempts, oldest first. The
// current attempt is always the last, claimed or not.
func (b *Batch) Attempts(j *Job, stored []*Attempt, queue *Queue) []api.Attempt {
	job := b.JobStatus(j, queue)
	var history []api.Attempt
	for _, a := range append(stored[:len(stored):len(stored)], j.Past...) {
		if int(a.Number) > len(history) && a.Number < j.Attempt {
			history = append(history, a.status(job.Name))
		}
	}
	current := api.Attempt{Attempt: j.Attempt, Phase: j.Phase, Ended: whole(j.Ended)}
	if j.Current != nil {
		current = j.Current.status(job.Name)
	}
	current.Reason, current.Message = job.Reason, job.Message
	return append(history, current)
}

func (a *Attempt) status(jobName string) api.Attempt {
	status := api.Attempt{
		Attempt: a.Number, Phase: a.Phase, Reason: a.Cause.Reason, Message: a.Cause.Message,
		Image: a.Policy.Image, Resources: a.Policy.Resources,
		Created: whole(a.Created), Started: whole(a.Started), Ended: whole(a.Ended),
		Failed: a.Failed, ExitCode: a.ExitCode, Report: a.Report, ReportError: a.reportError(), PodStatuses: a.podStatuses(),
	}
	if a.UID != "" {
		status.Name = AttemptName(jobName, a.Number)
	}
	return status
}

func (a *Attempt) podStatuses() (statuses []api.PodStatus) {
	for i, pod := range a.Pods {
		status := api.PodStatus{
			Name: pod.Name, PodIndex: new(int64(i)), Node: pod.Node, ReplicaStatus: api.ReplicaStatus{Status: pod.State},
			Reason: pod.Shown.Reason, StatusMessage: pod.Shown.Message, RestartCount: pod.RestartCount,
			Created: whole(pod.Created), StartTime: whole(pod.Started), ContainerStarted: whole(pod.Started), EndTime: whole(pod.Ended),
			Image: a.Policy.Image, ImageID: pod.ImageID,
		}
		if pod.ExitCode != nil {
			status.ExitCode = *pod.ExitCode
		}
		statuses = append(statuses, status)
	}
	return statuses
}

// whole gives the time as Radix's clients know it: UTC, in whole seconds.
func whole(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }

func nullable(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(whole(t))
}

func restartText(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}
