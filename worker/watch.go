package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"

	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/internal/timing"
)

// syncTimeout is ample for the first list of a very busy namespace.
const syncTimeout = 2 * time.Minute

func (t *term) ownLabel() string { return kube.LabelInstallation + "=" + t.Store.Installation() }

// watch starts the informers, and returns once the sightings hold what the cluster does.
func (t *term) watch(parent context.Context) (stop func(), err error) {
	ctx, stop := context.WithCancel(parent)
	syncing, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	defer time.AfterFunc(syncTimeout, func() { giveUp(errors.New("the first list took too long")) }).Stop()

	start := func(client cache.Getter, resource string, example runtime.Object, filter metav1.ListOptions, handler cache.ResourceEventHandler) (cache.Store, error) {
		source := cache.NewFilteredListWatchFromClient(client, resource, t.Namespace, func(options *metav1.ListOptions) {
			options.LabelSelector, options.FieldSelector = filter.LabelSelector, filter.FieldSelector
		})
		informer := cache.NewSharedInformer(source, example, 0)
		registration, err := informer.AddEventHandler(handler)
		err = errors.Join(err, informer.SetTransform(t.trim), informer.SetWatchErrorHandler(func(_ *cache.Reflector, err error) {
			if apierrors.IsForbidden(err) { // the probe would pass
				t.watchRefused.Store(true)
				giveUp(err)
			} else {
				t.probeDue.raise()
			}
		}))
		if err != nil {
			return nil, err
		}
		t.loops.Go(func() { informer.RunWithContext(ctx) })
		for !registration.HasSynced() {
			if timing.Sleep(syncing, 10*time.Millisecond); syncing.Err() != nil {
				return nil, fmt.Errorf("watch %s: %w", resource, context.Cause(syncing))
			}
		}
		return informer.GetStore(), nil
	}

	own, known := metav1.ListOptions{LabelSelector: t.ownLabel()}, t.sightings.present()
	var jobs, pods cache.Store
	if jobs, err = start(t.client.BatchV1().RESTClient(), "jobs", &batchv1.Job{}, own, t.objectHandler()); err == nil {
		pods, err = start(t.client.CoreV1().RESTClient(), "pods", &corev1.Pod{}, own, t.objectHandler())
	}
	if err == nil {
		_, err = start(t.client.CoreV1().RESTClient(), "events", &corev1.Event{}, metav1.ListOptions{FieldSelector: "type=Warning"}, t.warningHandler())
	}
	if err == nil {
		err = t.confirmMissing(ctx, known, append(jobs.List(), pods.List()...))
	}
	if err != nil {
		stop()
		return nil, err
	}
	return stop, nil
}

// confirmMissing reads live what earlier watches knew of and the new ones do not: no event will tell of it.
func (t *term) confirmMissing(ctx context.Context, known []kube.ObjectState, listed []any) error {
	present, confirmed := map[types.UID]bool{}, map[string]bool{}
	for _, object := range listed {
		present[object.(*kube.ObjectState).UID] = true
	}
	for _, sighting := range known {
		if !present[sighting.UID] && !confirmed[sighting.Attempt] {
			if err := t.confirm(ctx, sighting.Attempt); err != nil {
				return err
			}
			confirmed[sighting.Attempt] = true
		}
	}
	return nil
}

// trim keeps whole objects out of the informers' caches.
func (t *term) trim(object any) (any, error) {
	switch object := object.(type) {
	case *batchv1.Job:
		return kube.JobState(t.Store.Installation(), object), nil
	case *corev1.Pod:
		return kube.PodState(t.Store.Installation(), object), nil
	case *corev1.Event:
		return kube.WarningOf(object), nil
	default:
		return object, nil
	}
}

func (t *term) objectHandler() cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{
		AddFunc: func(object any) {
			if sighting := object.(*kube.ObjectState); !t.sightings.record(sighting, false) && sighting.Job != nil {
				t.sweepDue.raise()
			}
		},
		UpdateFunc: func(before, object any) {
			// Another object took the name while the watch was cut, or someone took ours over.
			if was, now := before.(*kube.ObjectState), object.(*kube.ObjectState); was.UID != now.UID || was.Attempt != now.Attempt {
				t.sightings.record(was, true)
			}
			t.sightings.record(object.(*kube.ObjectState), false)
		},
		DeleteFunc: func(object any) {
			if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
				object = missed.Obj
			}
			if sighting, ok := object.(*kube.ObjectState); ok {
				t.sightings.record(sighting, true)
			}
		},
	}
}

func (t *term) warningHandler() cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { t.sightings.warn(object.(*kube.Warning)) },
		UpdateFunc: func(_, object any) { t.sightings.warn(object.(*kube.Warning)) },
	}
}

// confirm reads an attempt's Job and pods live. Absence from a cache proves nothing.
func (t *term) confirm(ctx context.Context, attempt string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	known := t.sightings.presentOf(attempt)
	var found []*kube.ObjectState

	job, err := t.client.BatchV1().Jobs(t.Namespace).Get(ctx, attempt, metav1.GetOptions{})
	if err == nil {
		found = append(found, kube.JobState(t.Store.Installation(), job))
	} else if !apierrors.IsNotFound(err) {
		return fmt.Errorf("read Job %s: %w", attempt, err)
	}
	pods, err := t.client.CoreV1().Pods(t.Namespace).List(ctx, metav1.ListOptions{LabelSelector: t.ownLabel() + "," + batchv1.JobNameLabel + "=" + attempt})
	if err != nil {
		return fmt.Errorf("list the pods of Job %s: %w", attempt, err)
	}
	for i := range pods.Items {
		pod := kube.PodState(t.Store.Installation(), &pods.Items[i])
		found = append(found, pod)
		if pod.Pod != nil && pod.Pod.NeedsEvents() {
			if err := t.readEvents(ctx, pod); err != nil {
				return err
			}
		}
	}
	t.sightings.confirm(attempt, known, found)
	return nil
}

// readEvents reads a pod's events live. Their watch may lag, and it leaves out those that are not warnings.
func (t *term) readEvents(ctx context.Context, pod *kube.ObjectState) error {
	events, err := t.client.CoreV1().Events(t.Namespace).List(ctx, metav1.ListOptions{FieldSelector: "involvedObject.uid=" + string(pod.UID)})
	if err != nil {
		return fmt.Errorf("list the events of pod %s: %w", pod.Name, err)
	}
	for i := range events.Items {
		t.sightings.warn(kube.WarningOf(&events.Items[i]))
	}
	return nil
}
