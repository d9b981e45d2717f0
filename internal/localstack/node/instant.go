package node

import (
	"context"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
)

// instantWriters is how many pods are completed at a time. It is
// enough to keep the API server busy without tripping its flow control.
const instantWriters = 32

// StartInstant starts a node on which every pod succeeds at once. That takes one request for each pod.
func StartInstant(ctx context.Context, config Config) (*Node, error) {
	n := newNode(config.Client, config.Log)
	if err := n.startInstant(ctx, config); err != nil {
		n.Stop()
		return nil, err
	}
	return n, nil
}

func (n *Node) startInstant(ctx context.Context, config Config) error {
	pods := make(chan *corev1.Pod)
	for range instantWriters {
		n.tasks.Go(func() { n.completeEach(pods) })
	}
	enqueue := func(object any) {
		select {
		case <-n.ctx.Done():
		case pods <- object.(*corev1.Pod):
		}
	}
	emptyLog := func(http.ResponseWriter, *http.Request) {}
	n.serveLogs(config, emptyLog)

	// A finished pod needs no node, even to be deleted, so those are not watched.
	err := n.watchPods(ctx, ",status.phase!=Succeeded,status.phase!=Failed", cache.ResourceEventHandlerFuncs{
		AddFunc:    enqueue,
		UpdateFunc: func(_, object any) { enqueue(object) },
	})
	if err != nil {
		return err
	}
	return n.register(ctx, config.logPort())
}

// completeEach completes pods until the node stops.
func (n *Node) completeEach(pods <-chan *corev1.Pod) {
	for {
		select {
		case <-n.ctx.Done():
			return
		case pod := <-pods:
			n.retry(n.ctx, "complete pod "+pod.Name, func() error { return n.complete(pod) })
		}
	}
}

func (n *Node) complete(pod *corev1.Pod) error {
	var err error
	if awaitsConfirmation(pod) {
		// Confirm first, because the final status takes the pod out of our watch.
		err = n.confirmDeletion(pod)
	} else {
		pod = pod.DeepCopy()
		pod.ManagedFields = nil // The API server keeps its own when none are sent.
		setFinalStatus(pod, metav1.Now())
		_, err = n.client.CoreV1().Pods(pod.Namespace).UpdateStatus(n.ctx, pod, metav1.UpdateOptions{})
	}
	if apierrors.IsConflict(err) {
		return nil // The pod has changed, so the watch will deliver it again.
	}
	return err
}

// setFinalStatus makes a pod succeed, or fail without having started if it is being deleted.
func setFinalStatus(pod *corev1.Pod, now metav1.Time) {
	pod.Status.Phase = corev1.PodSucceeded
	pod.Status.StartTime = &now
	ended := &corev1.ContainerStateTerminated{Reason: "Completed", StartedAt: now, FinishedAt: now}
	if pod.DeletionTimestamp != nil {
		pod.Status.Phase = corev1.PodFailed
		ended = neverStarted()
	}
	pod.Status.InitContainerStatuses = allEnded(pod.Spec.InitContainers, ended)
	pod.Status.ContainerStatuses = allEnded(pod.Spec.Containers, ended)
}

func allEnded(containers []corev1.Container, ended *corev1.ContainerStateTerminated) []corev1.ContainerStatus {
	var statuses []corev1.ContainerStatus
	for _, c := range containers {
		statuses = append(statuses, corev1.ContainerStatus{
			Name:  c.Name,
			Image: c.Image,
			State: corev1.ContainerState{Terminated: ended},
		})
	}
	return statuses
}
