package kube

import (
	"cmp"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/batchyard/batchyard/internal/batch"
)

// cannotRun matches how runc, crun, CRI-O and containerd say that a container has no command that can be run.
// The other causes of a CreateContainerError, such as a runtime that timed out, may go away by themselves.
var cannotRun = regexp.MustCompile(
	`exec: \\*"|executable file .*not found|open executable|exists but it is not executable|no command specified`)

// whyPending says why the job's container has not started. shown is Kubernetes' own reason and message.
// why is our reading of them, and is empty while the pod is starting normally.
func whyPending(pod *corev1.Pod, own corev1.ContainerStatus) (shown, why batch.Cause) {
	if pod.Spec.NodeName == "" {
		shown, why = whyUnplaced(pod)
		if why.Reason != "" {
			return shown, why
		}
	}
	inStartOrder := append(slices.Clone(pod.Status.InitContainerStatuses), own)
	for _, status := range inStartOrder {
		waiting := status.State.Waiting
		if waiting == nil {
			continue
		}
		shown = cause(waiting.Reason, waiting.Message)
		switch waiting.Reason {
		case "", "ContainerCreating", "PodInitializing":
			continue // every container passes through these
		}
		return shown, whyBlocked(status, status.Name == own.Name)
	}
	return shown, whyUninitialized(pod)
}

// whyBlocked gives the cause for a container that waits because something has gone wrong.
func whyBlocked(status corev1.ContainerStatus, isOwn bool) batch.Cause {
	waiting := status.State.Waiting
	if waiting.Reason == "CreateContainerError" && cannotRun.MatchString(waiting.Message) {
		if isOwn {
			return startError(waiting.Message)
		}
		return cause(batch.ReasonInitFailed, "Container "+status.Name+" could not be started: "+waiting.Message)
	}
	switch waiting.Reason {
	case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "RegistryUnavailable":
		return cause(batch.ReasonImagePull, cmp.Or(waiting.Message, "The image "+status.Image+" cannot be pulled."))
	default:
		return obstacle(waiting.Reason, cmp.Or(waiting.Message, "Container "+status.Name+" cannot start."))
	}
}

// whyUnplaced is whyPending for a pod that has no node.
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
	case scheduler != corev1.DefaultSchedulerName:
		// If that scheduler is not installed, no condition or event will ever say why the pod waits.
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

// whyUnready says why a pod is not ready although the job's container runs. It is empty if nothing is wrong.
func whyUnready(pod *corev1.Pod) string {
	ready := conditionOf(pod, corev1.PodReady)
	if ready.Status == corev1.ConditionTrue || pod.Status.Reason == batch.ReasonDeadlineExceeded {
		return ""
	}
	// If all containers are ready, then a readiness gate is shut, or the node controller has lost touch with the node.
	if conditionOf(pod, corev1.ContainersReady).Status == corev1.ConditionTrue {
		why := cmp.Or(ready.Message, "node "+pod.Spec.NodeName+" may have stopped answering.")
		return batch.CleanText("The pod is not ready: " + why)
	}
	// A container with no probe is unready only for a moment as it starts and ends, which is not worth reporting.
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		container := containerNamed(pod, status.Name)
		probed := container.ReadinessProbe != nil || container.StartupProbe != nil
		if status.State.Running != nil && !status.Ready && probed {
			return "Container " + status.Name + " runs, but does not pass its readiness or startup probe."
		}
	}
	return ""
}
