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
			// A patch keeps others' conditions, such as DisruptionTarget. The UID guards against a namesake.
			patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"uid": p.pod.UID}, "status": patchable(status)})
			if err != nil {
				return err
			}
			_, err = p.node.client.CoreV1().Pods(p.pod.Namespace).Patch(p.removed, p.pod.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{}, "status")
			return err
		})
	}
}

// patchable spells out each condition's reason, since a merge would keep the old one in place of none.
func patchable(status corev1.PodStatus) any {
	type condition struct {
		corev1.PodCondition
		Reason string `json:"reason"`
	}
	patch := struct {
		corev1.PodStatus
		Conditions []condition `json:"conditions"`
	}{PodStatus: status}
	for _, c := range status.Conditions {
		patch.Conditions = append(patch.Conditions, condition{c, c.Reason})
	}
	return patch
}

func (p *podRun) status(previous []corev1.PodCondition, now metav1.Time) corev1.PodStatus {
	p.mu.Lock()
	defer p.mu.Unlock()
	status := corev1.PodStatus{StartTime: &p.startTime, HostIP: hostIP, PodIP: hostIP, PodIPs: []corev1.PodIP{{IP: hostIP}}}
	initialized := !slices.ContainsFunc(p.inits, (*container).holdsUpPod)
	ready := true
	for _, c := range slices.Concat(p.inits, p.mains) {
		s := c.status
		running := s.State.Running != nil
		s.Started, s.Ready = &running, running
		if c.init && !c.sidecar {
			s.Ready = succeeded(s)
		}
		ready = ready && s.Ready
		if c.init {
			status.InitContainerStatuses = append(status.InitContainerStatuses, s)
		} else {
			status.ContainerStatuses = append(status.ContainerStatuses, s)
		}
	}
	status.Phase = phase(status.ContainerStatuses, p.ended)
	if p.ended && p.deadlineExceeded {
		status.Phase, status.Reason = corev1.PodFailed, "DeadlineExceeded"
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
		condition(corev1.PodInitialized, initialized, "ContainersNotInitialized", previous, now),
		condition(corev1.ContainersReady, ready, notReady, previous, now),
		condition(corev1.PodReady, ready, notReady, previous, now),
	}
	return status
}

// phase follows from the main containers alone: a sidecar's exit code does not count.
func phase(mains []corev1.ContainerStatus, ended bool) corev1.PodPhase {
	unsuccessful := func(s corev1.ContainerStatus) bool { return !succeeded(s) }
	unstarted := func(s corev1.ContainerStatus) bool {
		return s.State.Waiting != nil && s.LastTerminationState.Terminated == nil
	}
	switch {
	case ended && slices.ContainsFunc(mains, unsuccessful):
		return corev1.PodFailed
	case ended:
		return corev1.PodSucceeded
	case slices.ContainsFunc(mains, unstarted):
		return corev1.PodPending
	default:
		return corev1.PodRunning
	}
}

func condition(kind corev1.PodConditionType, holds bool, reasonIfNot string, previous []corev1.PodCondition, now metav1.Time) corev1.PodCondition {
	c := corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: now}
	if !holds {
		c.Status, c.Reason = corev1.ConditionFalse, reasonIfNot
	}
	for _, old := range previous {
		if old.Type == kind && old.Status == c.Status {
			c.LastTransitionTime = old.LastTransitionTime
		}
	}
	return c
}

func succeeded(s corev1.ContainerStatus) bool {
	return s.State.Terminated != nil && s.State.Terminated.ExitCode == 0
}

// neverStarted is the kubelet's account of a container whose pod was stopped before it could start.
func neverStarted() *corev1.ContainerStateTerminated {
	return &corev1.ContainerStateTerminated{
		ExitCode: 137, Reason: "ContainerStatusUnknown", Message: "The container could not be located when the pod was terminated",
	}
}

func lostWithNode(last corev1.ContainerState) *corev1.ContainerStateTerminated {
	lost := &corev1.ContainerStateTerminated{
		ExitCode: 137, Reason: "ContainerStatusUnknown", Message: "The node was stopped while the pod was running", FinishedAt: metav1.Now(),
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
		ObjectMeta:     metav1.ObjectMeta{GenerateName: p.pod.Name + "."},
		InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: p.pod.Namespace, Name: p.pod.Name, UID: p.pod.UID},
		Type:           corev1.EventTypeWarning, Reason: reason, Message: message,
		Source:         corev1.EventSource{Component: "kubelet", Host: Name},
		FirstTimestamp: now, LastTimestamp: now, Count: 1,
	}
	p.node.retry(p.stopping, "record an event on pod "+p.pod.Name, func() error {
		_, err := p.node.client.CoreV1().Events(p.pod.Namespace).Create(p.stopping, event, metav1.CreateOptions{})
		return err
	})
}
