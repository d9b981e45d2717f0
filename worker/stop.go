package worker

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/batchyard/batchyard/internal/batch"
)

// stop takes a live attempt's Job or pods out of the cluster.
func (t *term) stop(ctx context.Context, d decision) error {
	if d.Action == batch.ActionDeleteJob {
		return t.stopJob(ctx, d.ref.Name(), types.UID(d.job.Current.UID))
	}
	return t.stopPods(ctx, d)
}

// noteDelete keeps the cluster's answer to a delete, so that the next observation can show a refusal.
func (t *term) noteDelete(attempt string, err error) {
	var problem string
	if refused, ok := errors.AsType[*apierrors.StatusError](err); ok {
		problem = batch.CleanText(refused.Error())
	}
	t.sightings.with(attempt, func(f *file) { f.deleteError = problem })
}

func (t *term) stopPods(ctx context.Context, d decision) error {
	var options metav1.DeleteOptions
	if d.Action == batch.ActionForcePods {
		options.GracePeriodSeconds = new(int64(0))
	}
	for _, pod := range d.job.Current.Pods {
		if pod.Gone || d.Action == batch.ActionDeleteStrandedPods && !pod.Stranded() {
			continue
		}
		_, err := deleteObject(ctx, t.client.CoreV1().Pods(t.Namespace), pod.Name, "", options)
		t.noteDelete(d.ref.Name(), err)
		if err != nil {
			return err
		}
	}
	return t.confirm(ctx, d.ref.Name())
}

// stopJob only reads the first time: the program may have ended while the watch
// lagged, and that result must be stored before its pod is deleted.
func (t *term) stopJob(ctx context.Context, name string, uid types.UID) error {
	var read bool
	t.sightings.with(name, func(f *file) { read = f.readForStop })
	if read {
		// In the foreground, the Job stays until its pods have exited.
		found, err := t.deleteJob(ctx, name, uid, metav1.DeletePropagationForeground)
		t.noteDelete(name, err)
		if err != nil {
			// The program goes on meanwhile, so the next try needs a fresh read.
			t.sightings.with(name, func(f *file) { f.readForStop = false })
			return err
		}
		if found {
			return nil
		}
	}
	err := t.confirm(ctx, name)
	t.sightings.with(name, func(f *file) { f.readForStop = err == nil })
	return err
}

func (t *term) deleteJob(ctx context.Context, name string, uid types.UID, propagation metav1.DeletionPropagation) (found bool, err error) {
	return deleteObject(ctx, t.client.BatchV1().Jobs(t.Namespace), name, uid, metav1.DeleteOptions{PropagationPolicy: &propagation})
}

type deleter interface {
	Delete(ctx context.Context, name string, options metav1.DeleteOptions) error
}

// deleteObject deletes the named object, provided that it has the UID if one is given.
func deleteObject(ctx context.Context, from deleter, name string, uid types.UID, options metav1.DeleteOptions) (found bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	if uid != "" {
		options.Preconditions = &metav1.Preconditions{UID: &uid}
	}
	switch err := from.Delete(ctx, name, options); {
	case apierrors.IsNotFound(err), uid != "" && apierrors.IsConflict(err):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("delete %s: %w", name, err)
	default:
		return true, nil
	}
}
