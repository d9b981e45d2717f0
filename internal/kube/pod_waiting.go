package kube

import (
	"cmp"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/batchyard/batchyard/internal/batch"
)

// cannotRun matches how runc, crun, CRI-O and containerd say that a container has no command that can be run.
// The other causes of a CreateContainerError, such as a runtime that timed out, may pass.
var cannotRun = regexp.MustCompile(`exec: \\*"|executable file .*not found|open executable|exists but it is not executable|no command specified`)

// whyPending gives Kubernetes' own words, and our cause if they say what the job's container waits for.
func whyPending(pod *corev1.Pod, own corev1.ContainerStatus) (shown, why batch.Cause) {
	if pod.Spec.NodeName == "" {
		shown, why = whyUnplaced(pod)
		if why.Reason != "" {
			return shown, why
		}
	}
	for _, status := range append(slices.Clone(pod.Status.InitContainerStatuses), own) {
		waiting := status.State.Waiting
		if waiting == nil {
			continue
		}
		shown = cause(waiting.Reason, waiting.Message)
		unrunnable := waiting.Reason == "CreateContainerError" && cannotRun.MatchString(waiting.Message)
		switch {
		case unrunnable && status.Name == own.Name:
			return shown, startError(waiting.Message)
		case unrunnable:
			return shown, cause(batch.ReasonInitFailed, "Container "+status.Name+" could not be started: "+waiting.Message)
		}
		switch waiting.Reason {
		case "", "ContainerCreating", "PodInitializing":
		case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "RegistryUnavailable":
			return shown, cause(batch.ReasonImagePull, cmp.Or(waiting.Message, "The image "+status.Image+" cannot be pulled."))
		default:
			return shown, obstacle(waiting.Reason, cmp.Or(waiting.Message, "Container "+status.Name+" cannot start."))
		}
	}
	return shown, whyUninitialized(pod)
}

func whyUnplaced(pod *corev1.Pod) (shown, why batch.Cause) {
	scheduled := conditionOf(pod, corev1.PodScheduled)
	scheduler := cmp.Or(pod.Spec.SchedulerName, corev1.DefaultSchedulerName)
	shown = cause(scheduled.Reason, scheduled.Message)
	message := cmp.Or(scheduled.Message, "The pod has no node.")
	switch {
	case scheduled.Reason == corev1.PodReasonSchedulingGated:
		return shown, cause(batch.ReasonHeldByController, message)
	case scheduled.Status == corev1.ConditionFalse:
		return shown, cause(batch.ReasonUnschedulable, message)
	case scheduler != corev1.DefaultSchedulerName: // if it is not installed, nothing else will say so
		return shown, cause(batch.ReasonStarting, "Waiting for scheduler "+scheduler+" to place the pod.")
	default:
		return shown, batch.Cause{}
	}
}

// whyUninitialized names the running container that must finish or start up before the job's own can begin.
func whyUninitialized(pod *corev1.Pod) batch.Cause {
	for _, status := range pod.Status.InitContainerStatuses {
		if status.State.Running == nil {
			continue
		}
		container := containerNamed(pod, status.Name)
		startedUp := status.Started != nil && *status.Started
		switch {
		case !isSidecar(container):
			return cause(batch.ReasonStarting, "Waiting for init container "+status.Name+" to finish.")
		case container.StartupProbe != nil && !startedUp:
			return cause(batch.ReasonStarting, "Waiting for sidecar "+status.Name+" to pass its startup probe.")
		}
	}
	return batch.Cause{}
}

// whyUnready passes over containers with no probe: they are unready only as they start and end.
func whyUnready(pod *corev1.Pod) string {
	ready := conditionOf(pod, corev1.PodReady)
	switch {
	case ready.Status == corev1.ConditionTrue, pod.Status.Reason == batch.ReasonDeadlineExceeded:
		return ""
	case conditionOf(pod, corev1.ContainersReady).Status == corev1.ConditionTrue: // a readiness gate, or the node controller's doing
		return batch.CleanText("The pod is not ready: " + cmp.Or(ready.Message, "node "+pod.Spec.NodeName+" may have stopped answering."))
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		container := containerNamed(pod, status.Name)
		probed := container.ReadinessProbe != nil || container.StartupProbe != nil
		if status.State.Running != nil && !status.Ready && probed {
			return "Container " + status.Name + " runs, but does not pass its readiness or startup probe."
		}
	}
	return ""
}
