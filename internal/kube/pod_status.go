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
	"github.com/batchyard/batchyard/internal/decode"
)

func readPod(pod *corev1.Pod) batch.Pod {
	p := batch.Pod{
		Name: pod.Name, Node: pod.Spec.NodeName, Created: utc(&pod.CreationTimestamp), State: api.PodStatePending,
		Done: pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed,
	}
	if pod.DeletionTimestamp != nil {
		grace := *cmp.Or(pod.DeletionGracePeriodSeconds, new(int64))
		p.DeleteBy, p.Forced = utc(pod.DeletionTimestamp), grace == 0
		p.DeletionBegan = p.DeleteBy.Add(-time.Duration(grace) * time.Second)
		// The node's last delete moves that time past the container's end. An eviction's own time stays.
		for _, condition := range pod.Status.Conditions {
			if at := utc(&condition.LastTransitionTime); disrupts(condition) && !at.IsZero() && at.Before(p.DeletionBegan) {
				p.DeletionBegan = at
			}
		}
	}

	var main corev1.ContainerStatus
	for _, status := range pod.Status.ContainerStatuses {
		if status.Name == pod.Labels[LabelComponent] {
			main = status
		}
	}
	p.ImageID, p.RestartCount = batch.CleanText(main.ImageID), main.RestartCount

	switch state := main.State; {
	// The kubelet invents a termination for a container that it never started or has lost.
	case state.Terminated != nil && state.Terminated.Reason != "ContainerStatusUnknown":
		readTermination(&p, state.Terminated)
	case state.Running != nil:
		p.State, p.Started, p.Unready = api.PodStateRunning, utc(&state.Running.StartedAt), whyUnready(pod)
	case !p.Done:
		p.Shown, p.Cause = whyPending(pod, main)
	}

	if pod.Status.Phase == corev1.PodSucceeded && p.Ended.IsZero() {
		p.State = api.PodStateSucceeded
	}
	if pod.Status.Phase == corev1.PodFailed || p.State == api.PodStateFailed {
		p.State, p.Cause = api.PodStateFailed, whyFailed(pod, p)
		p.Shown = cmp.Or(cause(pod.Status.Reason, pod.Status.Message), p.Shown)
	} else if disruption := whyDisrupted(pod); disruption.Reason != "" && p.State != api.PodStatePending {
		p.Cause = disruption
	}
	return p
}

func readTermination(p *batch.Pod, ended *corev1.ContainerStateTerminated) {
	p.ExitCode, p.Ended = new(ended.ExitCode), cmp.Or(utc(&ended.FinishedAt), p.Created)
	if ended.StartedAt.Unix() > 0 { // a container that could not be run started "in 1970"
		p.Started = utc(&ended.StartedAt)
	}
	if p.State = api.PodStateFailed; ended.ExitCode == 0 {
		p.State = api.PodStateSucceeded
	}
	message := ended.Message
	if strings.HasPrefix(strings.TrimSpace(message), "{") {
		var problem string
		if p.Report, problem = readReport(message); problem != "" {
			message = "The report was not stored: " + problem + ". " + message
		} else {
			message = p.Report.Message
		}
	}
	if p.Shown = cause(ended.Reason, message); ended.Reason == batch.ReasonOOMKilled {
		p.Shown.Message = strings.TrimSpace("Out of memory. " + p.Shown.Message)
	}
}

func readReport(text string) (_ *api.Report, problem string) {
	var report api.Report
	findings, err := decode.Request([]byte(text), &report)
	if err != nil {
		return nil, err.Error()
	}
	if problems := append(batch.Problems(findings.Problems), batch.CheckReport(report)...); len(problems) > 0 {
		return nil, problems.Error()
	}
	if len(findings.Warnings) > 0 && report.Progress == nil && report.Message == "" && report.Metrics == nil && report.Result == nil {
		return nil, findings.Warnings[0]
	}
	return &report, ""
}

// whyPending gives Kubernetes' own words, and our cause if they tell of a problem.
func whyPending(pod *corev1.Pod, main corev1.ContainerStatus) (shown, why batch.Cause) {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			reason := batch.ReasonUnschedulable
			if condition.Reason == corev1.PodReasonSchedulingGated {
				reason = batch.ReasonHeldByController
			}
			return cause(condition.Reason, condition.Message), cause(reason, cmp.Or(condition.Message, "The pod has no node."))
		}
	}
	for _, status := range append(slices.Clone(pod.Status.InitContainerStatuses), main) {
		waiting := status.State.Waiting
		if waiting == nil {
			continue
		}
		switch shown = cause(waiting.Reason, waiting.Message); waiting.Reason {
		case "", "ContainerCreating", "PodInitializing":
		case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "RegistryUnavailable":
			return shown, cause(batch.ReasonImagePull, cmp.Or(waiting.Message, "The image "+status.Image+" cannot be pulled."))
		default:
			return shown, obstacle(waiting.Reason, cmp.Or(waiting.Message, "Container "+status.Name+" cannot start."))
		}
	}
	return shown, batch.Cause{}
}

// whyUnready passes over containers with no probe: they are unready only as they start and end.
func whyUnready(pod *corev1.Pod) string {
	conditions := map[corev1.PodConditionType]corev1.PodCondition{}
	for _, condition := range pod.Status.Conditions {
		conditions[condition.Type] = condition
	}
	switch ready := conditions[corev1.PodReady]; {
	case ready.Status == corev1.ConditionTrue, pod.Status.Reason == batch.ReasonDeadlineExceeded:
		return ""
	case conditions[corev1.ContainersReady].Status == corev1.ConditionTrue: // a readiness gate, or the node controller's doing
		return batch.CleanText("The pod is not ready: " + cmp.Or(ready.Message, "node "+pod.Spec.NodeName+" may have stopped answering."))
	}
	containers := slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers)
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		probed := func(c corev1.Container) bool {
			return c.Name == status.Name && (c.ReadinessProbe != nil || c.StartupProbe != nil)
		}
		if status.State.Running != nil && !status.Ready && slices.ContainsFunc(containers, probed) {
			return "Container " + status.Name + " runs, but does not pass its readiness or startup probe."
		}
	}
	return ""
}

func whyFailed(pod *corev1.Pod, p batch.Pod) batch.Cause {
	switch disruption := whyDisrupted(pod); {
	case pod.Status.Reason == batch.ReasonDeadlineExceeded:
		limit := *cmp.Or(pod.Spec.ActiveDeadlineSeconds, new(int64))
		return cause(batch.ReasonDeadlineExceeded, fmt.Sprintf("The pod ran past its time limit of %d seconds (timeLimitSeconds).", limit))
	case p.Shown.Reason == batch.ReasonOOMKilled:
		return cause(batch.ReasonOOMKilled, "The container ran out of memory"+memoryLimit(pod)+".")
	case disruption.Reason != "":
		return disruption
	case pod.Status.Reason != "": // such as a node that refused or shut down the pod
		return cause(batch.ReasonEvicted, pod.Status.Reason+": "+pod.Status.Message)
	case p.Shown.Reason == "StartError" || p.Shown.Reason == "ContainerCannotRun":
		return cause(batch.ReasonStartError, "The program could not be started: "+p.Shown.Message)
	case p.ExitCode != nil && *p.ExitCode != 0:
		return cause(batch.ReasonExitCode, fmt.Sprintf("The program exited with code %d. %s", *p.ExitCode, p.Shown.Message))
	}
	for _, status := range pod.Status.InitContainerStatuses {
		if ended := status.State.Terminated; ended != nil && ended.ExitCode != 0 && pod.DeletionTimestamp == nil {
			return cause(batch.ReasonInitFailed, fmt.Sprintf("Container %s exited with code %d. %s", status.Name, ended.ExitCode, ended.Message))
		}
	}
	return cause(batch.ReasonEvicted, "The pod ended before its program had finished. "+pod.Status.Message)
}

func disrupts(condition corev1.PodCondition) bool {
	return condition.Type == corev1.DisruptionTarget && condition.Status == corev1.ConditionTrue
}

func whyDisrupted(pod *corev1.Pod) batch.Cause {
	for _, condition := range pod.Status.Conditions {
		switch {
		case !disrupts(condition):
		case condition.Reason == "DeletionByPodGC":
			return cause(batch.ReasonOrphaned, "The pod's node was lost, so the outcome is unknown. "+condition.Message)
		default:
			return cause(batch.ReasonEvicted, "The pod was evicted. "+cmp.Or(pod.Status.Message, condition.Message))
		}
	}
	return batch.Cause{}
}

func memoryLimit(pod *corev1.Pod) string {
	for _, container := range pod.Spec.Containers {
		if limit, ok := container.Resources.Limits[corev1.ResourceMemory]; ok && container.Name == pod.Labels[LabelComponent] {
			return " at its limit of " + limit.String()
		}
	}
	return ""
}
