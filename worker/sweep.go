package worker

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/store"
)

// An attempt is committed before its objects are created. So an object that was
// seen before the store was read, and that no attempt there accounts for, is a leftover.

// collectorPatience counts the resyncs for which a leftover pod is left to Kubernetes' garbage collector.
const collectorPatience = 2

// sweep is the slow poll: it has every unreleased attempt looked at again, and deletes leftover Jobs and pods.
func (t *term) sweep(ctx context.Context) (time.Duration, error) {
	present, followed := t.sightings.present(), t.sightings.followed()
	attempts, err := t.unreleased(ctx)
	if err != nil || t.clusterDown() {
		return t.Config().Cluster.Resync, err
	}
	for _, attempt := range attempts {
		if attempt.Ended {
			t.releasing.Add(attempt.AttemptRef)
		} else {
			t.observing.Add(attempt.AttemptRef)
		}
	}
	for _, name := range followed {
		if _, ok := attempts[name]; !ok {
			t.sightings.forget(name)
		}
	}

	uncollected := map[types.UID]time.Time{}
	for _, sighting := range present {
		attempt, known := attempts[sighting.Attempt]
		if known && (sighting.Placeholder || sighting.JobUID == attempt.UID || attempt.UID == "" && !attempt.Ended) {
			continue
		}
		if sighting.Pod != nil && !sighting.Unowned {
			// Kubernetes collects such a pod, unless it has lost track of it.
			since := cmp.Or(t.uncollected[sighting.UID], time.Now())
			uncollected[sighting.UID] = since
			if time.Since(since) < collectorPatience*t.Config().Cluster.Resync {
				continue
			}
		}
		t.noteUnswept(ctx, sighting.Name, t.deleteLeftover(ctx, sighting))
	}
	t.uncollected = uncollected
	return t.Config().Cluster.Resync, nil
}

// noteUnswept only logs: a sweep that failed would be repeated whole every second.
func (t *term) noteUnswept(ctx context.Context, name string, err error) {
	if err != nil {
		t.failed(ctx, "delete a leftover", err, "name", name)
	}
}

func (t *term) unreleased(ctx context.Context) (map[string]store.UnreleasedAttempt, error) {
	attempts, err := t.leader.UnreleasedAttempts(ctx)
	byName := make(map[string]store.UnreleasedAttempt, len(attempts))
	for _, attempt := range attempts {
		byName[attempt.Name()] = attempt
	}
	return byName, err
}

func (t *term) deleteLeftover(ctx context.Context, sighting kube.ObjectState) (err error) {
	var found bool
	if sighting.Job != nil {
		found, err = t.deleteJob(ctx, sighting.Name, sighting.UID, metav1.DeletePropagationBackground)
	} else if needsDelete(sighting.Pod) {
		found, err = t.deleteOwnerlessPod(ctx, sighting)
	}
	if found {
		t.Logger.Info("deleted a leftover", "name", sighting.Name)
	}
	return err
}

// needsDelete reports whether a delete would change anything. A pod that is already being deleted needs
// another only once it has ended, and then only if nobody's finalizer keeps it.
func needsDelete(pod *batch.Pod) bool {
	return pod.DeleteBy.IsZero() || pod.Done && len(pod.Finalizers) == 0
}

// deleteOwnerlessPod leaves a pod alone whose Job is still there, as one that someone has taken over is.
func (t *term) deleteOwnerlessPod(ctx context.Context, pod kube.ObjectState) (found bool, err error) {
	if !pod.Unowned {
		reading, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		job, err := t.client.BatchV1().Jobs(t.Namespace).Get(reading, pod.Attempt, metav1.GetOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return false, err
		}
		if err == nil && string(job.UID) == pod.JobUID {
			return false, nil
		}
	}
	var options metav1.DeleteOptions
	if pod.Pod.Done {
		// Nothing is left to wait for. This also finishes a deletion that a crash of the API server or the kubelet cut off.
		options.GracePeriodSeconds = new(int64(0))
	}
	return deleteObject(ctx, t.client.CoreV1().Pods(t.Namespace), pod.Name, pod.UID, options)
}

// sideSweepEvery counts resyncs. These objects run nothing, so there is no hurry.
const sideSweepEvery = 4

// sweepSideObjects deletes the Secrets and Services whose create landed after their clean-up.
func (t *term) sweepSideObjects(ctx context.Context) (time.Duration, error) {
	wait := sideSweepEvery * t.Config().Cluster.Resync
	if t.clusterDown() {
		return idle, nil
	}
	secrets, err := t.listOwn(ctx, "secrets")
	if err != nil {
		return 0, err
	}
	used, spent, err := t.leader.Secrets(ctx)
	if err != nil {
		return 0, err
	}
	for _, secret := range secrets {
		if store.IsSecretName(secret.Name) && !slices.Contains(used, secret.Name) && !slices.Contains(spent, secret.Name) {
			t.noteUnswept(ctx, secret.Name, t.deleteSecret(ctx, secret.Name))
		}
	}

	services, err := t.listOwn(ctx, "services")
	if err != nil || len(services) == 0 {
		return wait, err
	}
	attempts, err := t.unreleased(ctx)
	if err != nil {
		return 0, err
	}
	for _, service := range services {
		owner := t.ownerOf(&service.ObjectMeta)
		if _, known := attempts[owner]; owner != "" && !known {
			_, err := deleteObject(ctx, t.client.CoreV1().Services(t.Namespace), service.Name, service.UID, metav1.DeleteOptions{})
			t.noteUnswept(ctx, service.Name, err)
		}
	}
	return wait, nil
}

func (t *term) listOwn(ctx context.Context, resource string) ([]metav1.PartialObjectMetadata, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	list, err := t.metadata.Resource(corev1.SchemeGroupVersion.WithResource(resource)).Namespace(t.Namespace).List(ctx, metav1.ListOptions{LabelSelector: t.ownLabel()})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(list.Items, func(item metav1.PartialObjectMetadata) bool { return metav1.GetControllerOfNoCopy(&item) != nil }), nil
}
