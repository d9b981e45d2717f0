package kube

import (
	"cmp"
	"strconv"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// A ObjectState is the little that we keep of one version of a Job or a pod.
type ObjectState struct {
	metav1.ObjectMeta // name, namespace, UID and version only

	Attempt     string // the name of its attempt; empty if the object is not ours
	Placeholder bool
	Unowned     bool   // a pod that Kubernetes will not collect with its Job
	JobUID      string // a Job's own, or that of the Job that made the pod
	Container   string // the name of the job's own, in a pod
	Job         *batch.ClusterJob
	Pod         *batch.Pod
}

func identity(object *metav1.ObjectMeta) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: object.Name, Namespace: object.Namespace, UID: object.UID, ResourceVersion: object.ResourceVersion}
}

// LabelledAttempt names the attempt that an object's labels claim it for, if they are this installation's.
func LabelledAttempt(installation string, labels map[string]string) string {
	number, err := strconv.ParseInt(labels[LabelAttempt], 10, 32)
	if err != nil || labels[LabelInstallation] != installation {
		return ""
	}
	return batch.AttemptName(labels[LabelJob], int32(number))
}

// JobState reads a Job. Labels can be copied, so ours also has its attempt's name and no controller.
func JobState(installation string, job *batchv1.Job) *ObjectState {
	s := &ObjectState{ObjectMeta: identity(&job.ObjectMeta), JobUID: string(job.UID)}
	if LabelledAttempt(installation, job.Labels) != job.Name || metav1.GetControllerOfNoCopy(job) != nil {
		return s
	}
	s.Attempt, s.Placeholder = job.Name, job.Labels[LabelPlaceholder] == "true"

	status := &job.Status
	managedElsewhere := job.Spec.ManagedBy != nil && *job.Spec.ManagedBy != batchv1.JobControllerName && status.StartTime == nil
	s.Job = &batch.ClusterJob{
		UID: s.JobUID, Failed: status.Failed, HadPod: status.Active+status.Succeeded+status.Failed > 0,
		Suspended: job.Spec.Suspend != nil && *job.Spec.Suspend || managedElsewhere,
		Created:   utc(&job.CreationTimestamp), Started: utc(status.StartTime), DeletionBegan: utc(job.DeletionTimestamp),
		Finalizers: othersFinalizers(job.Finalizers),
	}
	for _, condition := range status.Conditions {
		switch {
		case condition.Status != corev1.ConditionTrue:
		case condition.Type == batchv1.JobComplete:
			s.Job.Verdict, s.Job.Ended = api.PhaseSucceeded, cmp.Or(utc(status.CompletionTime), utc(&condition.LastTransitionTime))
		case condition.Type == batchv1.JobFailed:
			s.Job.Verdict, s.Job.Ended = api.PhaseFailed, utc(&condition.LastTransitionTime)
			s.Job.Cause = cause(cmp.Or(condition.Reason, "JobFailed"), cmp.Or(condition.Message, "The Kubernetes Job failed."))
		}
	}
	return s
}

// PodState reads a pod. Ours was made by a Job with its attempt's name.
func PodState(installation string, pod *corev1.Pod) *ObjectState {
	s := &ObjectState{ObjectMeta: identity(&pod.ObjectMeta), JobUID: pod.Labels[batchv1.ControllerUidLabel]}
	attempt, owner := LabelledAttempt(installation, pod.Labels), metav1.GetControllerOfNoCopy(pod)
	if attempt == "" || pod.Labels[batchv1.JobNameLabel] != attempt || owner != nil && string(owner.UID) != s.JobUID {
		return s
	}
	s.Attempt, s.Pod, s.Unowned = attempt, new(readPod(pod)), owner == nil
	s.Container = pod.Labels[LabelComponent]
	return s
}

// othersFinalizers leaves out the finalizers that Kubernetes' own controllers add, and soon remove.
func othersFinalizers(finalizers []string) (others []string) {
	for _, finalizer := range finalizers {
		switch finalizer {
		case metav1.FinalizerDeleteDependents, metav1.FinalizerOrphanDependents, batchv1.JobTrackingFinalizer:
		default:
			others = append(others, finalizer)
		}
	}
	return others
}

func utc(t *metav1.Time) time.Time {
	if t == nil {
		return time.Time{}
	}
	return t.UTC()
}

func cause(reason, message string) batch.Cause {
	const longestReason = 128
	return batch.Cause{Reason: batch.CleanText(reason[:min(len(reason), longestReason)]), Message: batch.CleanText(message)}
}
