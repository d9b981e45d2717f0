package kube

// How a pod's end is read
//
// We need to know whether the program ended by itself or was ended by someone else. The exit code cannot
// tell us: a program that is evicted halfway may catch SIGTERM and exit 0, and Kubernetes may then call its
// pod Succeeded. The pod's phase cannot tell us either, because every container has a say in it: a proxy
// that a webhook added can fail the pod of a program that finished its work. So we start from the exit code
// of the job's container, and then look for signs that something else ended it. There are three kinds.
//
//  1. The pod was deleted, by a drain, a preemption, a person or our own stop. A deletion has a time, so we
//     compare that with the container's end. See readDeletion and batch.Pod.Interrupted.
//  2. The kubelet ended the pod without deleting it, for the time limit, node pressure or a node's shutdown.
//     It says so in the pod's status, but only after all containers have stopped, and mostly with no time
//     that could be compared. So we take it that the kubelet ended the program (whyCutShort), unless some
//     version of the pod proves that the program had already ended (endedFirst).
//  3. The kubelet ended the container and left no sign on the pod, for a failed probe, a failed postStart
//     hook or a disk limit. Only an event tells of that. We mark the pods to which it can happen
//     (mayEndSilently), so that their events are read before their result is stored. See Warnings.Explain.
//
// For example, a node shuts down and a program exits 0. If a version of the pod showed the container ended
// while its sandbox still ran, the program finished first and the job has Succeeded. If none did, it is Evicted.
//
// Finally, there may be no real exit code at all, as after a node's restart. We call such a container lost
// (readLoss). endings_test.go lists all these cases, each with the pod's versions and the outcome.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// Reasons that Kubernetes gives, and for which its API has no constants.
const (
	// The kubelet gives this to a container that it never started or can no longer find.
	reasonContainerNotFound = "ContainerStatusUnknown"
	// containerd gives this, with exit code 255, to a container that was running when the node went down.
	reasonNodeWentDown = "Unknown"
	// Kubernetes' garbage collector gives this to the pods of a node that no longer exists.
	reasonNodeDeleted = "DeletionByPodGC"
)

const outOfMemoryPrefix = "Out of memory."

// isLost reports whether the node has made up a container's end, including its exit code.
func isLost(ended *corev1.ContainerStateTerminated) bool {
	nodeWentDown := ended.Reason == reasonNodeWentDown && ended.ExitCode == 255
	return ended.Reason == reasonContainerNotFound || nodeWentDown
}

// readExit reads a pod in which the job's container has ended with a real exit code.
func readExit(p *batch.Pod, pod *corev1.Pod, ended *corev1.ContainerStateTerminated) {
	p.ExitCode = new(ended.ExitCode)
	p.Started = startOf(ended)
	p.Ended = cmp.Or(utc(&ended.FinishedAt), p.Created)

	var message string
	if isRunnerPod(pod) {
		p.LastWord = readLastWord(ended.Message)
	}
	wrapped := readWrappedEnd(pod, ended.Message)
	switch {
	case wrapped != nil:
		p.Report = wrapped.Report
		p.ReportError = wrapped.ReportError
		p.Shared = wrapped.Measured
		p.Outputs = wrapped.Outputs
		message = strings.TrimPrefix(wrapped.Shown.Message, outOfMemoryPrefix)
	case p.LastWord == nil:
		p.Report, p.ReportError, message = readTerminationMessage(ended.Message, messageLimit(&pod.Spec))
		// A runner exits 0 only once the outputs are stored.
		p.Outputs.Stored = pod.Labels[LabelWrapped] == "true" && ended.ExitCode == 0
	}
	p.Shown = cause(ended.Reason, message)
	if ended.Reason == batch.ReasonOOMKilled {
		p.Shown.Message = strings.TrimSpace(outOfMemoryPrefix + " " + strings.TrimSpace(p.Shown.Message))
	}

	p.State = api.PodStateSucceeded
	if ended.ExitCode != 0 {
		p.State = api.PodStateFailed
		p.Cause = cmp.Or(whyWrappedFailed(wrapped, ended.ExitCode), whyFailed(pod, *p))
	}
	if p.Interrupted() {
		p.Cause = cmp.Or(whyDisrupted(pod), p.Cause)
	}
	p.EndedFirst = endedFirst(pod, *p)
	p.MayEndSilently = mayEndSilently(pod, ended.ExitCode)

	// This pod's phase is bound to become Failed, but the kubelet reports that only later.
	if p.EndedFirst && anotherContainerFailed(pod) {
		p.CountedFailed = true
	}
	if !p.Done {
		p.DoneBy = p.Ended.Add(gracePeriod(pod))
	}
}

// readLoss reads a pod in which the job's container is over but has no real exit code.
// Either its end is made up, or the pod is done and reports no end for it.
func readLoss(p *batch.Pod, pod *corev1.Pod, own corev1.ContainerStatus) {
	if own.State.Running != nil {
		p.Started = utc(&own.State.Running.StartedAt)
	}
	lost := own.State.Terminated
	if lost == nil && pod.Status.Phase == corev1.PodSucceeded {
		p.State = api.PodStateSucceeded
		return
	}

	fallback := "The pod ended before its program had finished. " + pod.Status.Message
	if lost != nil {
		p.Started = startOf(lost)
		p.Shown = cause(lost.Reason, lost.Message)
		if lost.Reason == reasonNodeWentDown {
			fallback = "The node or its container runtime restarted while the program ran."
		}
	}
	p.State = api.PodStateFailed
	p.Cause = cmp.Or(whyDisrupted(pod), whyInitFailed(pod), cause(batch.ReasonEvicted, fallback))
}

// startOf gives the zero time for a container that could not be run, whose start the runtime dates to 1970.
func startOf(ended *corev1.ContainerStateTerminated) time.Time {
	if ended.StartedAt.Unix() <= 0 {
		return time.Time{}
	}
	return utc(&ended.StartedAt)
}

// gracePeriod is how long the kubelet lets the pod's containers run after SIGTERM.
func gracePeriod(pod *corev1.Pod) time.Duration {
	if pod.Spec.TerminationGracePeriodSeconds == nil {
		return corev1.DefaultTerminationGracePeriodSeconds * time.Second
	}
	return time.Duration(*pod.Spec.TerminationGracePeriodSeconds) * time.Second
}

func anotherContainerFailed(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
		ended := status.State.Terminated
		failed := ended != nil && ended.ExitCode != 0
		return failed && status.Name != ownName(pod)
	})
}

// endedFirst reports whether this version of the pod proves that the kubelet did not end the container.
//
// To end a pod, the kubelet stops all its containers and its sandbox, and only then reports again. So a
// container that has ended while the sandbox or another container still runs has ended by itself. An
// ended container alone proves nothing: the kubelet reports it a moment before it says why it ended the pod.
func endedFirst(pod *corev1.Pod, p batch.Pod) bool {
	deadline := deadlineOf(pod)
	reachedTimeLimit := !deadline.IsZero() && !p.Ended.Before(deadline)
	if reachedTimeLimit {
		return false
	}
	// It is the kernel that kills a container for its memory use, even if the kubelet then evicts the pod.
	if p.Cause.Reason == batch.ReasonOOMKilled {
		return true
	}
	// For a failed hook or probe, the kubelet kills this one container and can leave the rest of the pod running.
	probeMayHaveKilledIt := hasKillingProbe(pod) && p.KeptAlive
	if hasPostStartHook(pod) || probeMayHaveKilledIt {
		return false
	}
	sandboxRuns := conditionOf(pod, corev1.PodReadyToStartContainers).Status == corev1.ConditionTrue
	return sandboxRuns || len(p.Others) > 0
}

// deadlineOf gives the time at which the pod reaches its time limit, or zero if no limit is running.
// It goes by the node's clock, so it can be compared with a container's end.
func deadlineOf(pod *corev1.Pod) time.Time {
	if pod.Spec.ActiveDeadlineSeconds == nil || pod.Status.StartTime == nil {
		return time.Time{}
	}
	return utc(pod.Status.StartTime).Add(time.Duration(*pod.Spec.ActiveDeadlineSeconds) * time.Second)
}

// mayEndSilently reports whether the kubelet can have ended the job's container and left no sign of it on the pod.
func mayEndSilently(pod *corev1.Pod, exitCode int32) bool {
	if hasPostStartHook(pod) || hasKillingProbe(pod) {
		return true
	}
	// An eviction for disk use shows on the pod, unless the program answers SIGTERM by exiting 0.
	return exitCode == 0 && hasStorageLimit(pod)
}

// hasKillingProbe reports whether the job's container has a probe whose failure makes the kubelet kill it.
func hasKillingProbe(pod *corev1.Pod) bool {
	own := ownContainer(pod)
	return own.LivenessProbe != nil || own.StartupProbe != nil
}

func hasPostStartHook(pod *corev1.Pod) bool {
	own := ownContainer(pod)
	return own.Lifecycle != nil && own.Lifecycle.PostStart != nil
}

// hasStorageLimit reports whether the kubelet may evict the pod for its disk use.
func hasStorageLimit(pod *corev1.Pod) bool {
	limitsStorage := func(container corev1.Container) bool {
		_, ok := container.Resources.Limits[corev1.ResourceEphemeralStorage]
		return ok
	}
	limitsSize := func(volume corev1.Volume) bool {
		return volume.EmptyDir != nil && volume.EmptyDir.SizeLimit != nil
	}
	return slices.ContainsFunc(pod.Spec.Containers, limitsStorage) ||
		slices.ContainsFunc(pod.Spec.InitContainers, limitsStorage) ||
		slices.ContainsFunc(pod.Spec.Volumes, limitsSize)
}

// whyFailed gives the cause of an exit code other than 0.
func whyFailed(pod *corev1.Pod, p batch.Pod) batch.Cause {
	switch p.Shown.Reason {
	case batch.ReasonOOMKilled:
		return outOfMemory(pod)
	case "StartError", "ContainerCannotRun":
		return startError(p.Shown.Message)
	default:
		return exitedWith(*p.ExitCode, p.Shown.Message)
	}
}

func exitedWith(code int32, lastWords string) batch.Cause {
	return cause(batch.ReasonExitCode, fmt.Sprintf("The program exited with code %d. %s", code, lastWords))
}

func outOfMemory(pod *corev1.Pod) batch.Cause {
	message := "The container ran out of memory"
	if limit, ok := ownContainer(pod).Resources.Limits[corev1.ResourceMemory]; ok {
		message += " at its limit of " + limit.String()
	}
	return cause(batch.ReasonOOMKilled, message+".")
}

// whyInitFailed names the init container whose failure ended the pod, if there is one. An exit code
// says nothing about a container that was killed, so it passes over a pod that is being deleted, and
// over sidecars, which are killed whenever a pod ends.
func whyInitFailed(pod *corev1.Pod) batch.Cause {
	if pod.DeletionTimestamp != nil {
		return batch.Cause{}
	}
	for _, status := range pod.Status.InitContainerStatuses {
		ended := status.State.Terminated
		failed := ended != nil && ended.ExitCode != 0 && !isLost(ended)
		if !failed || isSidecar(containerNamed(pod, status.Name)) {
			continue
		}
		if ended.Reason == batch.ReasonOOMKilled {
			return cause(batch.ReasonInitFailed, "Container "+status.Name+" ran out of memory.")
		}
		message := fmt.Sprintf("Container %s exited with code %d. %s", status.Name, ended.ExitCode, ended.Message)
		return cause(batch.ReasonInitFailed, message)
	}
	return batch.Cause{}
}

// whyCutShort says why the kubelet ended a pod, or that its node was given up. It gives no cause otherwise.
//
// Only the time limit comes with a time that can be compared with the container's end. The time of the
// kubelet's condition is no use, because it is set when the kubelet reports, after every container has
// stopped. For those causes, batch.Pod.CutShort goes by EndedFirst instead.
func whyCutShort(pod *corev1.Pod, p batch.Pod) batch.Cause {
	if !p.Done {
		return batch.Cause{}
	}
	disruption := conditionOf(pod, corev1.DisruptionTarget)
	disrupted := disruption.Status == corev1.ConditionTrue
	endedByKubelet := disrupted && disruption.Reason == corev1.PodReasonTerminationByKubelet
	lostWithNode := disrupted && disruption.Reason == reasonNodeDeleted && p.Ended.IsZero()
	switch {
	case pod.Status.Reason == batch.ReasonDeadlineExceeded:
		return whyOverTimeLimit(pod, p)
	case endedByKubelet, lostWithNode:
		return whyDisrupted(pod)
	case pod.Status.Reason == batch.ReasonEvicted:
		return evicted(pod.Status.Message)
	case pod.Status.Reason != "":
		// An example is OutOfcpu, from a node that had no room for the pod after all.
		return cause(batch.ReasonEvicted, pod.Status.Reason+": "+pod.Status.Message)
	default:
		return batch.Cause{}
	}
}

// whyOverTimeLimit gives no cause if the job's container ended in time, and it was another that ran too long.
func whyOverTimeLimit(pod *corev1.Pod, p batch.Pod) batch.Cause {
	endedInTime := !p.Ended.IsZero() && p.Ended.Before(deadlineOf(pod))
	if endedInTime {
		return batch.Cause{}
	}
	var limit int64
	if pod.Spec.ActiveDeadlineSeconds != nil {
		limit = *pod.Spec.ActiveDeadlineSeconds
	}
	return cause(batch.ReasonDeadlineExceeded, pastTimeLimit("pod", limit))
}

// whyDisrupted reads the condition that Kubernetes puts on a pod that it is about to end, or has ended.
func whyDisrupted(pod *corev1.Pod) batch.Cause {
	disruption := conditionOf(pod, corev1.DisruptionTarget)
	switch {
	case disruption.Status != corev1.ConditionTrue:
		return batch.Cause{}
	case disruption.Reason == reasonNodeDeleted:
		return cause(batch.ReasonOrphaned, "The pod's node was lost, so the outcome is unknown. "+disruption.Message)
	default:
		return evicted(cmp.Or(pod.Status.Message, disruption.Message))
	}
}
