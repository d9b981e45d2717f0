package node

import (
	"context"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
)

// Enough to keep the API server busy without tripping its flow control.
const instantWriters = 32

// StartInstant starts a node on which every pod succeeds at once, for one request a pod.
func StartInstant(ctx context.Context, config Config) (*Node, error) {
	n := newNode(config.Client, config.Log)
	pods := make(chan *corev1.Pod)
	for range instantWriters {
		n.tasks.Go(func() {
			for {
				select {
				case <-n.ctx.Done():
					return
				case pod := <-pods:
					n.retry(n.ctx, "complete pod "+pod.Name, func() error { return n.complete(pod) })
				}
			}
		})
	}
	enqueue := func(object any) {
		select {
		case <-n.ctx.Done():
		case pods <- object.(*corev1.Pod):
		}
	}
	n.serveLogs(config, func(http.ResponseWriter, *http.Request) {})
	// A finished pod needs no node, even to be deleted, so those are not watched.
	err := n.watchPods(ctx, ",status.phase!=Succeeded,status.phase!=Failed", cache.ResourceEventHandlerFuncs{
		AddFunc:    enqueue,
		UpdateFunc: func(_, object any) { enqueue(object) },
	})
	if err == nil {
		err = n.register(ctx, config.logPort())
	}
	if err != nil {
		n.Stop()
		return nil, err
	}
	return n, nil
}

func (n *Node) complete(pod *corev1.Pod) error {
	var err error
	if awaitsConfirmation(pod) {
		// Confirm first, because the final status takes the pod out of our watch.
		err = n.confirmDeletion(pod)
	} else {
		pod = pod.DeepCopy()
		pod.ManagedFields = nil // The API server keeps its own when none are sent.
		finishAtOnce(pod, metav1.Now())
		_, err = n.client.CoreV1().Pods(pod.Namespace).UpdateStatus(n.ctx, pod, metav1.UpdateOptions{})
	}
	if apierrors.IsConflict(err) {
		return nil // The change that we missed brings the pod back.
	}
	return err
}

func awaitsConfirmation(pod *corev1.Pod) bool {
	return pod.DeletionGracePeriodSeconds != nil && *pod.DeletionGracePeriodSeconds > 0
}

func finishAtOnce(pod *corev1.Pod, now metav1.Time) {
	pod.Status.Phase, pod.Status.StartTime = corev1.PodSucceeded, &now
	ended := &corev1.ContainerStateTerminated{Reason: "Completed", StartedAt: now, FinishedAt: now}
	if pod.DeletionTimestamp != nil {
		pod.Status.Phase, ended = corev1.PodFailed, neverStarted()
	}
	statuses := func(containers []corev1.Container) (list []corev1.ContainerStatus) {
		for _, c := range containers {
			list = append(list, corev1.ContainerStatus{Name: c.Name, Image: c.Image, State: corev1.ContainerState{Terminated: ended}})
		}
		return list
	}
	pod.Status.InitContainerStatuses = statuses(pod.Spec.InitContainers)
	pod.Status.ContainerStatuses = statuses(pod.Spec.Containers)
}
