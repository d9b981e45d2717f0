package worker

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/store"
)

// A job's Service has the job's name but belongs to one attempt, so the
// release of an earlier attempt never takes a later one's.

func (t *term) ensureService(ctx context.Context, launch kube.Launch) error {
	service, services := kube.Service(launch), t.client.CoreV1().Services(t.Namespace)
	if service == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	_, err := services.Create(ctx, service, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		var existing *corev1.Service
		if existing, err = services.Get(ctx, service.Name, metav1.GetOptions{}); err == nil {
			switch t.ownerOf(&existing.ObjectMeta) {
			case batch.AttemptName(launch.JobName, launch.Attempt):
				return nil
			case "":
				return refuse(batch.ReasonRejected, true, "The name %s is taken by a Service that is not this job's.", service.Name)
			}
			_, err = deleteObject(ctx, services, existing.Name, existing.UID, metav1.DeleteOptions{})
		}
		if err == nil || apierrors.IsNotFound(err) { // the earlier attempt's release may have come between
			_, err = services.Create(ctx, service, metav1.CreateOptions{})
		}
	}
	if err != nil {
		return fmt.Errorf("create Service %s: %w", service.Name, err)
	}
	return nil
}

// ownerOf names the attempt that a Service is for, or none if it is not ours.
func (t *term) ownerOf(service *metav1.ObjectMeta) string {
	if service.Name != service.Labels[kube.LabelJob] || metav1.GetControllerOfNoCopy(service) != nil {
		return ""
	}
	return kube.LabelledAttempt(t.Store.Installation(), service.Labels)
}

func (t *term) deleteService(ctx context.Context, ref store.AttemptRef) error {
	services := t.client.CoreV1().Services(t.Namespace)
	reading, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	service, err := services.Get(reading, ref.JobName, metav1.GetOptions{})
	if apierrors.IsNotFound(err) || err == nil && t.ownerOf(&service.ObjectMeta) != ref.Name() {
		return nil
	}
	if err == nil {
		_, err = deleteObject(ctx, services, service.Name, service.UID, metav1.DeleteOptions{})
	}
	return err
}
