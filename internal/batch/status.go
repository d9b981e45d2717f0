package batch

import (
	"cmp"
	"maps"
	"time"

	"github.com/batchyard/batchyard/api"
)

// Status renders the batch without its jobs, under the component's status rules.
func (b *Batch) Status(rules []StatusRule) api.BatchStatus {
	status := api.BatchStatus{
		Name:             b.Name,
		BatchID:          b.BatchID,
		BatchType:        b.Type,
		DeploymentName:   b.Revision,
		Labels:           b.Labels,
		Condition:        b.Condition,
		Outcome:          b.Outcome,
		Reason:           b.Reason(),
		Message:          b.summary(),
		Counts:           b.Counts,
		Created:          optionalTime(b.Created),
		Started:          optionalTime(b.Started),
		Ended:            optionalTime(b.Ended),
		Updated:          optionalTime(b.Updated),
		Restart:          optionalTimeText(b.Restarted),
		Suspended:        b.Suspended,
		StartAt:          apiTime(b.StartAt),
		Open:             b.Open,
		Removing:         b.Removed,
		Priority:         b.Priority,
		MaxParallel:      b.MaxParallel,
		TolerateFailures: b.Tolerance,
		Until:            b.Until,
		ReusePods:        b.ReusePods,
		Origin:           b.Origin,
		Parent:           b.Parent,
		Schedule:         b.Schedule,
		SubmittedBy:      b.SubmittedBy,
	}
	status.Counts.FailedByReason = maps.Clone(b.Counts.FailedByReason)
	if b.EndsWithStop() {
		status.Message += " A stop is on its way to the jobs, and these counts lag behind it."
	}
	if b.SetAside != "" {
		cause := b.setAsideCause()
		status.Message += " " + cause.Message
		// A completed batch's reason is part of its result.
		if b.Condition != api.ConditionCompleted {
			status.Reason = cause.Reason
		}
	}
	if b.Until != "" {
		status.Count = b.Count
	}
	for _, upstream := range b.After {
		status.After = append(status.After, upstream.Name)
	}
	if b.AfterAnyEnd() {
		status.DependencyRule = api.DependencyRuleEnded
	}
	status.Status = StateOf(status, rules)
	return status
}

// StateOf gives a batch's `status`: the first matching rule's, else its
// condition. The batch of a single job ignores rules and shows its job's phase.
func StateOf(status api.BatchStatus, rules []StatusRule) api.State {
	switch {
	case status.Open:
		// The jobs that are still to come count as a waiting one, or "all have succeeded" would hold between two additions.
		counts := status.Counts
		counts.Waiting++
		return ApplyRules(rules, counts, api.State(status.Condition))
	case status.BatchType != api.BatchTypeJob:
		return ApplyRules(rules, status.Counts, api.State(status.Condition))
	case status.Outcome != "":
		return api.State(status.Outcome)
	case status.Counts.Running > 0:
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
	if b.SetAside != "" && j.Live() && cause.Reason != ReasonSetAside {
		cause.Message += " This may be out of date. " + b.setAsideCause().Message
	}
	status := api.JobStatus{
		Name:        JobName(b.Name, j.Key.Seq),
		JobID:       j.JobID,
		Labels:      j.Labels,
		Origin:      b.Origin,
		Parent:      b.Parent,
		Schedule:    b.Schedule,
		SubmittedBy: b.SubmittedBy,
		Status:      state,
		Phase:       j.Phase,
		Reason:      cause.Reason,
		Message:     cause.Message,
		Attempt:     j.Attempt,
		Restarts:    j.Restarts,
		Restart:     optionalTimeText(j.Restarted),
		StartAt:     apiTime(latest(b.StartAt, j.StartAt)),
		NextAttempt: apiTime(j.backoffEnd()),
		Submitted:   apiTime(latest(b.Created, j.Added)),
		Ended:       optionalTime(j.Ended),
		Updated:     optionalTime(j.Updated),
		Suspended:   j.Held || b.Suspended,
		Removing:    j.Removed || b.Removed,
	}
	if b.Type == api.BatchTypeBatch {
		status.BatchName = b.Name
		status.Index = new(j.Index)
	}
	if j.AnyEnd {
		status.DependencyRule = api.DependencyRuleEnded
	}
	if a := j.Current; a != nil {
		status.Cluster = a.shownCluster()
		status.Replicas = a.Policy.Replicas
		status.FailedRank = a.FailedRank()
		status.Created = optionalTime(a.Created)
		status.Started = optionalTime(a.Started)
		status.Failed = a.Failed
		status.ExitCode = a.ExitCode
		status.Report = a.Report
		status.ReportError = a.reportError()
		status.OutputError = a.outputError()
		status.Usage = a.usage()
		status.PodStatuses = a.podStatuses()
	}
	return status
}

// status renders the attempt. It has a name only if it has had a Kubernetes Job.
func (a *Attempt) status(jobName string) api.Attempt {
	status := api.Attempt{
		Attempt:     a.Number,
		Cluster:     a.shownCluster(),
		Replicas:    a.Policy.Replicas,
		FailedRank:  a.FailedRank(),
		Phase:       a.Phase,
		Reason:      a.Cause.Reason,
		Message:     a.Cause.Message,
		Image:       a.Policy.Image,
		Resources:   a.Policy.Resources,
		Created:     apiTime(a.Created),
		Started:     apiTime(a.Started),
		Ended:       apiTime(a.Ended),
		Failed:      a.Failed,
		ExitCode:    a.ExitCode,
		Report:      a.Report,
		ReportError: a.reportError(),
		OutputError: a.outputError(),
		Usage:       a.usage(),
		PodStatuses: a.podStatuses(),
	}
	switch {
	case a.Shared():
		status.Name = JobName(jobName[:NameLength], a.Runner)
	case a.UID != "":
		status.Name = AttemptName(jobName, a.Number)
	}
	return status
}

func (a *Attempt) podStatuses() []api.PodStatus {
	var statuses []api.PodStatus
	for i, pod := range a.Pods {
		shown := cmp.Or(pod.TakenAway, pod.Shown)
		status := api.PodStatus{
			Name:             pod.Name,
			PodIndex:         new(int64(i)),
			Node:             pod.Node,
			ReplicaStatus:    api.ReplicaStatus{Status: pod.State},
			Reason:           shown.Reason,
			StatusMessage:    shown.Message,
			RestartCount:     pod.RestartCount,
			Created:          apiTime(cmp.Or(pod.Created, pod.Started)),
			StartTime:        apiTime(pod.Started),
			ContainerStarted: apiTime(pod.Started),
			EndTime:          apiTime(pod.Ended),
			Image:            a.Policy.Image,
			ImageID:          pod.ImageID,
		}
		if a.Policy.Replicas > 0 {
			status.Rank = new(pod.Rank)
		}
		if pod.ExitCode != nil {
			status.ExitCode = *pod.ExitCode
		}
		statuses = append(statuses, status)
	}
	return statuses
}

// apiTime gives the time as Radix's clients know it: UTC, in whole seconds.
func apiTime(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }

func optionalTime(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(apiTime(t))
}

func optionalTimeText(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return timeText(t)
}
