package kube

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

// isLost reports whether an end is made up, exit code and all. The kubelet makes one up for a container
// that it never started or can no longer find, and containerd for one that ran when the node went down.
func isLost(ended *corev1.ContainerStateTerminated) bool {
	return ended.Reason == "ContainerStatusUnknown" || ended.Reason == "Unknown" && ended.ExitCode == 255
}

// readEnd reads a container whose real end is known.
func readEnd(p *batch.Pod, pod *corev1.Pod, ended *corev1.ContainerStateTerminated) {
	p.ExitCode = new(ended.ExitCode)
	p.Ended = cmp.Or(utc(&ended.FinishedAt), p.Created)
	p.Started = startOf(ended)

	var message string
	p.Report, p.ReportError, message = readTerminationMessage(pod, ended.Message)
	p.Shown = cause(ended.Reason, message)
	if ended.Reason == batch.ReasonOOMKilled {
		p.Shown.Message = strings.TrimSpace("Out of memory. " + p.Shown.Message)
	}

	p.State = api.PodStateSucceeded
	if ended.ExitCode != 0 {
		p.State = api.PodStateFailed
		p.Cause = whyFailed(pod, *p)
	}
	if p.Interrupted() {
		p.Cause = cmp.Or(whyDisrupted(pod), p.Cause)
	}
	p.EndedFirst = endedFirst(pod, *p)
	if p.EndedFirst && anotherContainerFailed(pod) {
		p.CountedFailed = true // known well before the kubelet reports the phase
	}
	if !p.Done {
		grace := *cmp.Or(pod.Spec.TerminationGracePeriodSeconds, new(int64(corev1.DefaultTerminationGracePeriodSeconds)))
		p.DoneBy = p.Ended.Add(time.Duration(grace) * time.Second)
	}
	p.MayEndSilently = hasPostStartHook(pod) || hasKillingProbe(pod) || ended.ExitCode == 0 && hasStorageLimit(pod)
}

func anotherContainerFailed(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
		ended := status.State.Terminated
		return status.Name != pod.Labels[LabelComponent] && ended != nil && ended.ExitCode != 0
	})
}

// readLoss reads a pod that has ended with no real end of the job's container.
func readLoss(p *batch.Pod, pod *corev1.Pod, own corev1.ContainerStatus) {
	if own.State.Running != nil {
		p.Started = utc(&own.State.Running.StartedAt)
	}
	lost := own.State.Terminated
	if lost != nil {
		p.Started = startOf(lost)
		p.Shown = cause(lost.Reason, lost.Message)
	} else if pod.Status.Phase == corev1.PodSucceeded {
		p.State = api.PodStateSucceeded
		return
	}

	p.State = api.PodStateFailed
	unexplained := cause(batch.ReasonEvicted, "The pod ended before its program had finished. "+pod.Status.Message)
	if lost != nil && lost.Reason == "Unknown" {
		unexplained = cause(batch.ReasonEvicted, "The node or its container runtime restarted while the program ran.")
	}
	p.Cause = cmp.Or(whyDisrupted(pod), whyInitFailed(pod), unexplained)
}

// startOf is zero for a container that could not be run, which started "in 1970".
func startOf(ended *corev1.ContainerStateTerminated) time.Time {
	if ended.StartedAt.Unix() <= 0 {
		return time.Time{}
	}
	return utc(&ended.StartedAt)
}

// endedFirst reports whether this version of the pod proves that the kubelet did not end the container.
//
// To end a pod, the kubelet stops all its containers and its sandbox, and only then reports again. So a
// container that has ended while the sandbox or another container still runs has ended by itself. An
// ended container alone proves nothing: the kubelet reports it a moment before it says why it ended the pod.
func endedFirst(pod *corev1.Pod, p batch.Pod) bool {
	deadline := deadlineOf(pod)
	switch {
	case !deadline.IsZero() && !p.Ended.Before(deadline):
		return false
	case p.Cause.Reason == batch.ReasonOOMKilled:
		return true
	case hasPostStartHook(pod), hasKillingProbe(pod) && p.KeptAlive:
		return false // for these the kubelet kills the one container, and leaves the rest running
	default:
		return len(p.Others) > 0 || conditionOf(pod, corev1.PodReadyToStartContainers).Status == corev1.ConditionTrue
	}
}

// deadlineOf gives the pod's time limit by the node's clock, as a container's end is.
func deadlineOf(pod *corev1.Pod) time.Time {
	if pod.Spec.ActiveDeadlineSeconds == nil || pod.Status.StartTime == nil {
		return time.Time{}
	}
	return utc(pod.Status.StartTime).Add(time.Duration(*pod.Spec.ActiveDeadlineSeconds) * time.Second)
}

func hasKillingProbe(pod *corev1.Pod) bool {
	own := containerNamed(pod, pod.Labels[LabelComponent])
	return own.LivenessProbe != nil || own.StartupProbe != nil
}

func hasPostStartHook(pod *corev1.Pod) bool {
	own := containerNamed(pod, pod.Labels[LabelComponent])
	return own.Lifecycle != nil && own.Lifecycle.PostStart != nil
}

// hasStorageLimit reports whether the kubelet may evict the pod for its disk use.
// If the program then exits 0, the pod keeps no sign of it.
func hasStorageLimit(pod *corev1.Pod) bool {
	limited := func(container corev1.Container) bool {
		_, ok := container.Resources.Limits[corev1.ResourceEphemeralStorage]
		return ok
	}
	sized := func(volume corev1.Volume) bool { return volume.EmptyDir != nil && volume.EmptyDir.SizeLimit != nil }
	return slices.ContainsFunc(pod.Spec.Containers, limited) ||
		slices.ContainsFunc(pod.Spec.InitContainers, limited) ||
		slices.ContainsFunc(pod.Spec.Volumes, sized)
}

// whyFailed gives the cause of a container's own failure.
func whyFailed(pod *corev1.Pod, p batch.Pod) batch.Cause {
	switch p.Shown.Reason {
	case batch.ReasonOOMKilled:
		return cause(batch.ReasonOOMKilled, "The container ran out of memory"+memoryLimit(pod)+".")
	case "StartError", "ContainerCannotRun":
		return startError(p.Shown.Message)
	default:
		return cause(batch.ReasonExitCode, fmt.Sprintf("The program exited with code %d. %s", *p.ExitCode, p.Shown.Message))
	}
}

func startError(message string) batch.Cause {
	return cause(batch.ReasonStartError, "The program could not be started: "+message)
}

func memoryLimit(pod *corev1.Pod) string {
	limit, ok := containerNamed(pod, pod.Labels[LabelComponent]).Resources.Limits[corev1.ResourceMemory]
	if !ok {
		return ""
	}
	return " at its limit of " + limit.String()
}

// whyInitFailed passes over sidecars, which are killed whenever a pod ends.
func whyInitFailed(pod *corev1.Pod) batch.Cause {
	if pod.DeletionTimestamp != nil {
		return batch.Cause{}
	}
	for _, status := range pod.Status.InitContainerStatuses {
		ended := status.State.Terminated
		if ended == nil || ended.ExitCode == 0 || isLost(ended) || isSidecar(containerNamed(pod, status.Name)) {
			continue
		}
		if ended.Reason == batch.ReasonOOMKilled {
			return cause(batch.ReasonInitFailed, "Container "+status.Name+" ran out of memory.")
		}
		return cause(batch.ReasonInitFailed, fmt.Sprintf("Container %s exited with code %d. %s", status.Name, ended.ExitCode, ended.Message))
	}
	return batch.Cause{}
}

// whyCutShort says why the kubelet ended a pod, or why its node was given up. Neither
// comes with a time to compare with the container's end, except for the time limit:
// the kubelet dates its condition when it reports it, after every container has stopped.
func whyCutShort(pod *corev1.Pod, p batch.Pod) batch.Cause {
	if !p.Done {
		return batch.Cause{}
	}
	disruption := conditionOf(pod, corev1.DisruptionTarget)
	disrupted := disruption.Status == corev1.ConditionTrue
	switch {
	case pod.Status.Reason == batch.ReasonDeadlineExceeded:
		if !p.Ended.IsZero() && p.Ended.Before(deadlineOf(pod)) {
			return batch.Cause{} // it was another container that ran too long
		}
		limit := *cmp.Or(pod.Spec.ActiveDeadlineSeconds, new(int64))
		return cause(batch.ReasonDeadlineExceeded, fmt.Sprintf("The pod ran past its time limit of %d seconds (timeLimitSeconds).", limit))
	case disrupted && disruption.Reason == corev1.PodReasonTerminationByKubelet:
		return whyDisrupted(pod)
	case disrupted && disruption.Reason == deletedForLostNode && p.Ended.IsZero():
		return whyDisrupted(pod)
	case pod.Status.Reason == batch.ReasonEvicted:
		return evicted(pod.Status.Message)
	case pod.Status.Reason != "": // such as a node that refused the pod
		return cause(batch.ReasonEvicted, pod.Status.Reason+": "+pod.Status.Message)
	default:
		return batch.Cause{}
	}
}

// deletedForLostNode is the reason with which Kubernetes ends the pods of a node that no longer exists.
const deletedForLostNode = "DeletionByPodGC"

// whyDisrupted reads the condition that Kubernetes puts on a pod that it is about to end, or has ended.
func whyDisrupted(pod *corev1.Pod) batch.Cause {
	disruption := conditionOf(pod, corev1.DisruptionTarget)
	switch {
	case disruption.Status != corev1.ConditionTrue:
		return batch.Cause{}
	case disruption.Reason == deletedForLostNode:
		return cause(batch.ReasonOrphaned, "The pod's node was lost, so the outcome is unknown. "+disruption.Message)
	default:
		return evicted(cmp.Or(pod.Status.Message, disruption.Message))
	}
}

func evicted(why string) batch.Cause {
	return cause(batch.ReasonEvicted, "The pod was evicted. "+why)
}
