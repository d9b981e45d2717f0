package cluster

import (
	"context"
	"fmt"

	batchv1 "k8s.io/api/batch/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/batchyard/batchyard/internal/kube"
)

// Confirm reads an attempt's Job and pods from the API server into the cache.
// A watch can lag by any amount, so only this proves that an object is gone.
func (c *Cluster) Confirm(ctx context.Context, attempt string) error {
	ctx, cancel := context.WithTimeout(ctx, ReadTimeout)
	defer cancel()
	knownBefore := c.Cache.PresentOf(attempt)
	var found []*kube.ObjectState

	job, err := c.Jobs().Get(ctx, attempt, metav1.GetOptions{})
	if err == nil {
		found = append(found, kube.JobState(c.Installation, job))
	} else if !apierrors.IsNotFound(err) {
		return fmt.Errorf("read Job %s: %w", attempt, err)
	}

	selector := c.ownLabel() + "," + batchv1.JobNameLabel + "=" + attempt
	pods, err := c.Pods().List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return fmt.Errorf("list the pods of Job %s: %w", attempt, err)
	}
	for i := range pods.Items {
		pod := kube.PodState(c.Installation, &pods.Items[i])
		found = append(found, pod)
		if pod.Pod == nil || !pod.Pod.NeedsEvents() {
			continue
		}
		if err := c.readEvents(ctx, pod); err != nil {
			return err
		}
	}
	c.Cache.recordLiveRead(attempt, knownBefore, found)
	return nil
}

// readEvents reads a pod's events live. Their watch may lag, and it leaves out those that are not warnings.
func (c *Cluster) readEvents(ctx context.Context, pod *kube.ObjectState) error {
	aboutPod := metav1.ListOptions{FieldSelector: "involvedObject.uid=" + string(pod.UID)}
	events, err := c.typed.CoreV1().Events(c.Namespace).List(ctx, aboutPod)
	if err != nil {
		return fmt.Errorf("list the events of pod %s: %w", pod.Name, err)
	}
	for i := range events.Items {
		c.Cache.RecordWarning(kube.WarningOf(&events.Items[i]))
	}
	return nil
}

// confirmMissing reads the attempts whose objects were known to earlier watches
// and are not in the new ones' lists. No delete event will ever come for those.
func (c *Cluster) confirmMissing(ctx context.Context, knownBefore []kube.ObjectState, listed []*kube.ObjectState) error {
	isListed := map[types.UID]bool{}
	for _, object := range listed {
		isListed[object.UID] = true
	}
	confirmed := map[string]bool{}
	for _, object := range knownBefore {
		if isListed[object.UID] || confirmed[object.Attempt] {
			continue
		}
		if err := c.Confirm(ctx, object.Attempt); err != nil {
			return err
		}
		confirmed[object.Attempt] = true
	}
	return nil
}
