package batch

import (
	"slices"
	"time"
)

const (
	// nodeSlack is how long past a pod's grace period a healthy node may take to confirm its end.
	nodeSlack = 10 * time.Second
	// stuckAfter is how long past its grace period a pod whose program has ended is left to the kubelet.
	stuckAfter = time.Minute
	// finalizerPatience is how long a Job that others' finalizers keep is watched for a pod that was just being made.
	finalizerPatience = 5 * time.Second
)

// noteStuckPods marks pods that the kubelet has failed to end after their program did,
// as when it cannot tear their network down. Such a pod stays Running, even past its time limit.
func (a *Attempt) noteStuckPods(now time.Time) {
	for i, pod := range a.Pods {
		a.Pods[i].Stuck = !pod.DoneBy.IsZero() && due(pod.DoneBy.Add(stuckAfter), now)
	}
}

// needsHelpToEnd reports whether the program has ended, but Kubernetes will not draw the same conclusion.
func (a *Attempt) needsHelpToEnd() bool {
	return slices.ContainsFunc(a.Pods, Pod.Stranded) || a.successWillBeRerun()
}

// successWillBeRerun reports whether Kubernetes takes the pod of a program that
// succeeded for failed, because of another container, and is about to replace it.
func (a *Attempt) successWillBeRerun() bool {
	miscounted := slices.ContainsFunc(a.Pods, func(p Pod) bool { return p.succeeded() && p.CountedFailed })
	return miscounted && a.Failed < a.Policy.BackoffLimit
}

// decideAfterProgram removes what outlives the program, once its log is stored. If the result is
// fixed, that is the whole Job. Otherwise it is the failed pod, which Kubernetes then replaces.
func decideAfterProgram(b *Batch, j *Job, o Observation, m Moment) Step {
	a := j.Current
	if a.successWillBeRerun() {
		return decideShutdown(b, j, o, m) // the new pod comes in ten seconds, so this cannot wait
	}
	// A pod's events can be read only while it is there.
	last := a.lastPod()
	eventsDue := last.Ended.Add(eventPatience)
	if last.NeedsEvents() && m.Now.Before(eventsDue) {
		return Step{LookAt: eventsDue}
	}
	if a.decided() {
		step := decideShutdown(b, j, o, m)
		step.AfterLogs = step.Action == ActionDeleteJob
		return step
	}
	undeleted := func(p Pod) bool { return p.Stranded() && p.DeleteBy.IsZero() }
	if !slices.ContainsFunc(a.Pods, undeleted) {
		return Step{LookAt: a.nextOverdue(m)}
	}
	a.showDeleteError(o.DeleteError)
	return Step{Action: ActionDeleteStrandedPods, AfterLogs: true}
}

// decideShutdown takes the attempt out of the cluster, and ends it when its pods are gone.
func decideShutdown(b *Batch, j *Job, o Observation, m Moment) Step {
	a := j.Current
	if a.GaveUp.Reason != "" {
		a.Cause = a.GaveUp
	}
	step := nextShutdownStep(a, o, m)
	if step.Action == ActionNone {
		a.showDeleteError("")
	} else {
		a.showDeleteError(o.DeleteError)
	}
	if step.Action != ActionNone || !step.LookAt.IsZero() {
		return step
	}
	if !o.Confirmed {
		return Step{Action: ActionConfirm}
	}
	a.end(judge(b, j, o.Job), m.Now)
	return Step{}
}

// nextShutdownStep gives the next action or wait of a shutdown, or neither if it seems to be over.
func nextShutdownStep(a *Attempt, o Observation, m Moment) Step {
	jobGone := o.Job == nil || o.Job.Gone
	if !jobGone && o.Job.DeletionBegan.IsZero() {
		return Step{Action: ActionDeleteJob}
	}

	// The Job goes once the garbage collector has found no more pods of it.
	var jobWait time.Time
	if !jobGone {
		limit := o.Job.DeletionBegan.Add(jobPatience(a, o.Job, m))
		if m.Now.Before(limit) {
			jobWait = limit
		}
	}
	wait := jobWait
	for i := range a.Pods {
		pod := &a.Pods[i]
		switch {
		case pod.quiet():
			pod.GiveUpAt = jobWait
		case pod.Forced && overdue(*pod, m):
			// Nothing more can be done about it, so it counts as gone.
		case overdue(*pod, m):
			return Step{Action: ActionForcePods}
		case !pod.DeleteBy.IsZero():
			wait = earliest(wait, pod.awaitNode(m))
			if !pod.GiveUpAt.IsZero() && !o.Confirmed { // it may be the watch that is late, and not the node
				return Step{Action: ActionConfirm}
			}
		case jobWait.IsZero() && !o.Confirmed: // to a watch, a Job that is taken over looks deleted
			return Step{Action: ActionConfirm}
		case jobWait.IsZero():
			return Step{Action: ActionDeletePods}
		}
	}
	return Step{LookAt: wait}
}

// jobPatience is how long to wait for a deleted Job to go. Someone's finalizer,
// on the Job or on a pod, may keep it for good, and its pods' ends are what matter.
func jobPatience(a *Attempt, job *ClusterJob, m Moment) time.Duration {
	podKept := slices.ContainsFunc(a.Pods, func(p Pod) bool { return !p.Gone && len(p.Finalizers) > 0 })
	if podKept || len(job.Finalizers) > 0 {
		return min(finalizerPatience, m.LostNodeAfter)
	}
	return m.LostNodeAfter
}

// awaitNode notes whether a pod that is being deleted is late, and says when to look at it again.
func (p *Pod) awaitNode(m Moment) time.Time {
	giveUpAt := p.DeleteBy.Add(m.LostNodeAfter)
	lateAt := p.DeleteBy.Add(nodeSlack)
	if m.Now.Before(lateAt) {
		return earliest(lateAt, giveUpAt)
	}
	p.GiveUpAt = giveUpAt
	return giveUpAt
}

// showDeleteError makes a delete that failed the attempt's cause, until one gets through.
func (a *Attempt) showDeleteError(problem string) {
	switch {
	case problem != "":
		a.Cause = Cause{ReasonDeleteRefused, "Kubernetes refuses to delete the job's objects, and is asked again until it does: " + problem}
	case a.Cause.Reason != ReasonDeleteRefused:
		// There is no refusal to take back.
	case a.Stage == StageStarted:
		a.Cause = Cause{}
	default:
		a.Cause = starting()
	}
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
