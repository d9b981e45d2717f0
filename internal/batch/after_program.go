package batch

import (
	"slices"
	"time"
)

// stuckAfter is how long past its grace period a pod whose program has ended is left to the kubelet.
const stuckAfter = time.Minute

// recountAfter is how long after a pod's creation the Job's count of active pods shows whether its controller has
// seen the pod. The controller counts a pod as it makes it, and a second later counts again from its watch.
const recountAfter = 3 * time.Second

// markStuckPods marks pods that the kubelet has failed to end after their program did,
// as when it cannot tear their network down. Such a pod stays Running, even past its time limit.
func (a *Attempt) markStuckPods(now time.Time) {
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

// decideAfterProgram removes what outlives the program.
//
// Batchyard goes by the job's own container, but Kubernetes goes by the whole
// pod. A proxy that never exits keeps the Job running for ever, and another
// container's failure makes Kubernetes run a successful program again.
func decideAfterProgram(b *Batch, j *Job, o Observation, m Moment) Step {
	a := j.Current

	// 1. Kubernetes replaces a failed pod after ten seconds, so to prevent a
	// second run the Job must go at once, without waiting for events or logs.
	if a.successWillBeRerun() {
		return decideShutdown(b, j, o, m)
	}

	// 2. Wait for events that may change the result. They can be read only while the pod is there.
	last := a.lastPod()
	eventsDue := last.Ended.Add(eventWait)
	if last.NeedsEvents() && m.Now.Before(eventsDue) {
		return Step{LookAt: eventsDue}
	}

	// 3. If no further pod can change the result, delete the whole Job once the log is stored.
	if a.resultIsFixed() {
		step := decideShutdown(b, j, o, m)
		step.AfterLogs = step.Action == ActionDeleteJob
		return step
	}

	// 4. The program failed and has retries left. Delete only its pod, so that Kubernetes makes the next.
	return decideReplacement(a, o, m)
}

// decideReplacement deletes a pod that outlives its failed program, once the Job's controller has seen it.
//
// A controller whose watch lags, as after the API server has restarted, may first see the pod when it is
// already being deleted. It then goes on waiting for the pod that it made, and never makes the next.
func decideReplacement(a *Attempt, o Observation, m Moment) Step {
	needsDeleting := func(p Pod) bool { return p.Stranded() && p.DeleteBy.IsZero() }
	if !slices.ContainsFunc(a.Pods, needsDeleting) || !o.Job.HasActivePod {
		return Step{LookAt: a.nextOverdue(m)}
	}
	recounted := a.lastPod().Created.Add(recountAfter)
	if m.Now.Before(recounted) {
		return Step{LookAt: recounted}
	}
	a.showDeleteError(o.DeleteError)
	return Step{Action: ActionDeleteStrandedPods, AfterLogs: true}
}
