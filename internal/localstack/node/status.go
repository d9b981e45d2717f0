package node

import (
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// update changes the pod's state and has it published.
func (p *podRun) update(change func()) {
	p.mu.Lock()
	change()
	p.mu.Unlock()
	p.requestPublish()
}

// requestPublish wakes publishChanges. It never blocks: one pending request covers any number of changes.
func (p *podRun) requestPublish() {
	select {
	case p.changed <- struct{}{}:
	default:
	}
}

// publishChanges runs beside the containers, so that an API outage delays no signal.
// It returns when the final status is written.
func (p *podRun) publishChanges() {
	conditions := p.pod.Status.Conditions
	for range p.changed {
		p.node.retry(p.removed, "write the status of pod "+p.pod.Name, func() error {
			if p.removed.fired() {
				return nil
			}
			status := p.status(conditions, metav1.Now())
			conditions = status.Conditions
			return p.patchStatus(status)
		})
	}
}

// patchStatus uses a patch so that others' conditions, such as DisruptionTarget, stay.
// With the UID in it, the patch cannot apply to a later pod of the same name.
func (p *podRun) patchStatus(status corev1.PodStatus) error {
	patch, err := json.Marshal(map[string]any{
		"metadata": map[string]any{"uid": p.pod.UID},
		"status":   withExplicitReasons(status),
	})
	if err != nil {
		return err
	}
	pods := p.node.client.CoreV1().Pods(p.pod.Namespace)
	_, err = pods.Patch(p.removed, p.pod.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{}, "status")
	return err
}

// withExplicitReasons gives the status in a form whose JSON has each condition's reason even
// if that is empty. If the patch left an empty reason out, the condition would keep its old one.
func withExplicitReasons(status corev1.PodStatus) any {
	type condition struct {
		corev1.PodCondition
		Reason string `json:"reason"`
	}
	patch := struct {
		corev1.PodStatus
		Conditions []condition `json:"conditions"`
	}{PodStatus: status}
	for _, c := range status.Conditions {
		patch.Conditions = append(patch.Conditions, condition{PodCondition: c, Reason: c.Reason})
	}
	return patch
}

// status describes the pod as it is. previous holds the conditions that it had before.
func (p *podRun) status(previous []corev1.PodCondition, now metav1.Time) corev1.PodStatus {
	p.mu.Lock()
	defer p.mu.Unlock()
	status := corev1.PodStatus{
		StartTime: &p.startTime,
		HostIP:    hostIP,
		PodIP:     hostIP,
		PodIPs:    []corev1.PodIP{{IP: hostIP}},
	}
	ready := true
	for _, c := range p.containers() {
		s := c.statusWithReadiness()
		ready = ready && s.Ready
		if c.init {
			status.InitContainerStatuses = append(status.InitContainerStatuses, s)
		} else {
			status.ContainerStatuses = append(status.ContainerStatuses, s)
		}
	}

	status.Phase = phase(status.ContainerStatuses, p.ended)
	if p.ended && p.deadlineExceeded {
		status.Phase = corev1.PodFailed
		status.Reason = "DeadlineExceeded"
		status.Message = "Pod was active on the node longer than the specified deadline"
	}

	notReady := "ContainersNotReady"
	switch status.Phase {
	case corev1.PodSucceeded:
		notReady = "PodCompleted"
	case corev1.PodFailed:
		notReady = "PodFailed"
	}
	status.Conditions = []corev1.PodCondition{
		condition(corev1.PodInitialized, p.initialized(), "ContainersNotInitialized", previous, now),
		condition(corev1.ContainersReady, ready, notReady, previous, now),
		condition(corev1.PodReady, ready, notReady, previous, now),
	}
	return status
}

// statusWithReadiness fills in Started and Ready. This node runs no probes, so a container is
// ready while it runs, and a plain init container once it has succeeded. The caller holds run.mu.
func (c *container) statusWithReadiness() corev1.ContainerStatus {
	status := c.status
	running := status.State.Running != nil
	status.Started = &running
	status.Ready = running
	if c.init && !c.sidecar {
		status.Ready = succeeded(status)
	}
	return status
}

// phase follows from the ordinary containers alone: a sidecar's exit code does not count.
func phase(mains []corev1.ContainerStatus, ended bool) corev1.PodPhase {
	unsuccessful := func(s corev1.ContainerStatus) bool { return !succeeded(s) }
	switch {
	case ended && slices.ContainsFunc(mains, unsuccessful):
		return corev1.PodFailed
	case ended:
		return corev1.PodSucceeded
	case slices.ContainsFunc(mains, awaitsFirstStart):
		return corev1.PodPending
	default:
		return corev1.PodRunning
	}
}

// condition makes a pod's condition. If previous has it with the same status, its time of transition stays.
func condition(
	kind corev1.PodConditionType, holds bool, reasonIfNot string, previous []corev1.PodCondition, now metav1.Time,
) corev1.PodCondition {
	c := corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: now}
	if !holds {
		c.Status = corev1.ConditionFalse
		c.Reason = reasonIfNot
	}
	for _, old := range previous {
		if old.Type == kind && old.Status == c.Status {
			c.LastTransitionTime = old.LastTransitionTime
		}
	}
	return c
}

// awaitsFirstStart reports whether a container waits, and not for a restart.
func awaitsFirstStart(s corev1.ContainerStatus) bool {
	return s.State.Waiting != nil && s.LastTerminationState.Terminated == nil
}

func succeeded(s corev1.ContainerStatus) bool {
	return s.State.Terminated != nil && s.State.Terminated.ExitCode == 0
}

// neverStarted is the end that the kubelet reports for a container whose pod was stopped before it could start.
func neverStarted() *corev1.ContainerStateTerminated {
	return &corev1.ContainerStateTerminated{
		ExitCode: 137,
		Reason:   "ContainerStatusUnknown",
		Message:  "The container could not be located when the pod was terminated",
	}
}

// lostWithNode is the end of a container that had not ended when the node stopped.
func lostWithNode(last corev1.ContainerState) *corev1.ContainerStateTerminated {
	lost := &corev1.ContainerStateTerminated{
		ExitCode:   137,
		Reason:     "ContainerStatusUnknown",
		Message:    "The node was stopped while the pod was running",
		FinishedAt: metav1.Now(),
	}
	if last.Running != nil {
		lost.StartedAt = last.Running.StartedAt
	}
	return lost
}

// warn records a Warning event on the pod.
func (p *podRun) warn(reason, message string) {
	now := metav1.Now()
	event := &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{GenerateName: p.pod.Name + "."},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: "v1",
			Kind:       "Pod",
			Namespace:  p.pod.Namespace,
			Name:       p.pod.Name,
			UID:        p.pod.UID,
		},
		Type:           corev1.EventTypeWarning,
		Reason:         reason,
		Message:        message,
		Source:         corev1.EventSource{Component: "kubelet", Host: Name},
		FirstTimestamp: now,
		LastTimestamp:  now,
		Count:          1,
	}
	p.node.retry(p.stopping, "record an event on pod "+p.pod.Name, func() error {
		_, err := p.node.client.CoreV1().Events(p.pod.Namespace).Create(p.stopping, event, metav1.CreateOptions{})
		return err
	})
}
