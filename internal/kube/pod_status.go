package kube

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// readPod says what one version of a pod shows of the job's own container.
func readPod(pod *corev1.Pod) batch.Pod {
	own := ownStatus(pod)
	p := batch.Pod{
		Name:          pod.Name,
		Node:          pod.Spec.NodeName,
		Created:       utc(&pod.CreationTimestamp),
		State:         api.PodStatePending,
		Done:          pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed,
		CountedFailed: pod.Status.Phase == corev1.PodFailed,
		ImageID:       batch.CleanText(own.ImageID),
		RestartCount:  own.RestartCount,
		Finalizers:    othersFinalizers(pod.Finalizers),
	}
	readDeletion(&p, pod)
	if !p.Done {
		readOtherContainers(&p, pod)
	}

	ended := own.State.Terminated
	switch {
	case ended != nil && !isLost(ended):
		readEnd(&p, pod, ended)
	case ended != nil || p.Done:
		readLoss(&p, pod, own)
	case own.State.Running != nil:
		p.State = api.PodStateRunning
		p.Started = utc(&own.State.Running.StartedAt)
		p.Unready = whyUnready(pod)
		p.Cause = whyDisrupted(pod)
	default:
		p.Shown, p.Cause = whyPending(pod, own)
	}

	p = p.CutShort(whyCutShort(pod, p))
	if p.State == api.PodStateFailed && !p.EndedFirst {
		p.Shown = cmp.Or(cause(pod.Status.Reason, pod.Status.Message), p.Shown)
	}
	return p
}

func readDeletion(p *batch.Pod, pod *corev1.Pod) {
	if pod.DeletionTimestamp == nil {
		return
	}
	grace := *cmp.Or(pod.DeletionGracePeriodSeconds, new(int64))
	p.DeleteBy = utc(pod.DeletionTimestamp)
	p.Forced = grace == 0
	p.DeletionBegan = p.DeleteBy.Add(-time.Duration(grace) * time.Second)

	// The node's last delete moves that time past the container's end. An eviction's own time stays.
	disruption := conditionOf(pod, corev1.DisruptionTarget)
	evictedAt := utc(&disruption.LastTransitionTime)
	if disruption.Status == corev1.ConditionTrue && !evictedAt.IsZero() && evictedAt.Before(p.DeletionBegan) {
		p.DeletionBegan = evictedAt
	}
}

func readOtherContainers(p *batch.Pod, pod *corev1.Pod) {
	own := pod.Labels[LabelComponent]
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if status.Name != own && status.State.Running != nil {
			p.Others = append(p.Others, status.Name)
		}
	}
	p.KeptAlive = slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
		return status.Name != own && status.State.Terminated == nil
	})
}

func ownStatus(pod *corev1.Pod) corev1.ContainerStatus {
	for _, status := range pod.Status.ContainerStatuses {
		if status.Name == pod.Labels[LabelComponent] {
			return status
		}
	}
	return corev1.ContainerStatus{}
}

// containerNamed gives the zero container if the pod has none of that name.
func containerNamed(pod *corev1.Pod, name string) *corev1.Container {
	for _, containers := range [][]corev1.Container{pod.Spec.Containers, pod.Spec.InitContainers} {
		for i := range containers {
			if containers[i].Name == name {
				return &containers[i]
			}
		}
	}
	return &corev1.Container{}
}

func isSidecar(initContainer *corev1.Container) bool {
	return initContainer.RestartPolicy != nil && *initContainer.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

// conditionOf gives the zero condition if the pod has none of that type.
func conditionOf(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.PodCondition{}
}
