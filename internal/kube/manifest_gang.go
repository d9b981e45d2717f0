package kube

import (
	"fmt"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// completionIndex is the annotation and the label in which Kubernetes gives a pod of an Indexed Job its rank.
const completionIndex = batchv1.JobCompletionIndexAnnotation

func (l *Launch) isGang() bool { return batch.ReplicasOf(l.Settings) > 1 }

// GangServiceName names the headless Service of an attempt's ranks. It is as long as the attempt's name, and is no job's.
func GangServiceName(attemptName string) string {
	return "ranks-" + strings.TrimPrefix(attemptName, "batch-")
}

// hostname gives the name that Kubernetes gives the pod of a rank.
func (l *Launch) hostname(rank string) string { return l.attemptName() + "-" + rank }

// makeGang turns a Job into one with a pod for each rank.
func (l *Launch) makeGang(job *batchv1.JobSpec) error {
	replicas := batch.ReplicasOf(l.Settings)
	longest := l.hostname(strconv.Itoa(int(replicas - 1)))
	if len(longest) > validation.DNS1123LabelMaxLength {
		const format = "attempt %d of a job with %d replicas would have host names of over 63 characters; " +
			"copy the job, which starts again at attempt 1"
		return fmt.Errorf(format, l.Attempt, replicas)
	}

	job.CompletionMode = new(batchv1.IndexedCompletion)
	job.Completions = new(replicas)
	job.Parallelism = new(replicas)

	// Kubernetes must not run a failed rank again. Nor should it delete the others, as it would
	// for a backoffLimit or a FailJob rule: their logs would be gone before we could follow them.
	job.BackoffLimitPerIndex = new(int32(0))
	job.BackoffLimit = nil
	job.PodFailurePolicy = nil

	pod := &job.Template.Spec
	pod.Subdomain = GangServiceName(l.attemptName())
	pod.SetHostnameAsFQDN = nil // the full name is too long for a host name
	return nil
}

// GangService makes the Service through which an attempt's ranks find each other by name. It is nil for a job that is no gang.
func GangService(l Launch) *corev1.Service {
	if !l.isGang() {
		return nil
	}
	return &corev1.Service{
		ObjectMeta: l.objectMeta(GangServiceName(l.attemptName())),
		Spec: corev1.ServiceSpec{
			ClusterIP: corev1.ClusterIPNone,
			Selector: map[string]string{
				LabelInstallation: l.Installation,
				LabelJob:          l.JobName,
				LabelAttempt:      strconv.Itoa(int(l.Attempt)),
			},
			// A rank may become ready only once it has reached the others.
			PublishNotReadyAddresses: true,
		},
	}
}

// rankVariables tell a program of its place among its job's replicas. A job that does not set replicas gets none.
func (l *Launch) rankVariables() []corev1.EnvVar {
	if l.Settings.Replicas == nil {
		return nil
	}
	rankAs := func(name string) corev1.EnvVar { return literalVariable(name, "0") }
	pattern := "localhost"
	if l.isGang() {
		rankAs = func(name string) corev1.EnvVar {
			return fieldVariable(name, "metadata.annotations['"+completionIndex+"']")
		}
		pattern = l.hostname("{rank}") + "." + GangServiceName(l.attemptName())
	}

	replicas := strconv.Itoa(int(*l.Settings.Replicas))
	leader := strings.Replace(pattern, "{rank}", "0", 1)
	return []corev1.EnvVar{
		rankAs(protocol.VariableRank),
		literalVariable("BATCHYARD_REPLICAS", replicas),
		literalVariable("BATCHYARD_LEADER", leader),
		literalVariable("BATCHYARD_HOST_PATTERN", pattern),

		// torchrun takes the defaults of its flags from these.
		rankAs("PET_NODE_RANK"),
		literalVariable("PET_NNODES", replicas),
		literalVariable("PET_MASTER_ADDR", leader),
	}
}
