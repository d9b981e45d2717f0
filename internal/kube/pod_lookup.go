package kube

import (
	corev1 "k8s.io/api/core/v1"
)

// ownName gives the name of the job's container.
func ownName(pod *corev1.Pod) string {
	return pod.Labels[LabelComponent]
}

// ownContainer gives the spec of the job's container.
func ownContainer(pod *corev1.Pod) *corev1.Container {
	return containerNamed(pod, ownName(pod))
}

// ownStatus gives the status of the job's container, or the zero status if the kubelet has reported none.
func ownStatus(pod *corev1.Pod) corev1.ContainerStatus {
	for _, status := range pod.Status.ContainerStatuses {
		if status.Name == ownName(pod) {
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

// isSidecar reports whether an init container goes on running beside the pod's ordinary containers.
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
