package harness

import (
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/batchyard/batchyard/api"
)

// AwaitPod waits for the named job to have a pod, and returns it.
func (e *Env) AwaitPod(name string) corev1.Pod {
	e.T.Helper()
	return Await(e.T, "a pod", func() []corev1.Pod { return e.Pods(name) }, func(pods []corev1.Pod) bool { return len(pods) > 0 })[0]
}

// AwaitGone waits until the named job has no Kubernetes Job and no pod.
func (e *Env) AwaitGone(name string) {
	e.T.Helper()
	Await(e.T, "the Job and its pods to go", func() int { return len(e.KubeJobs(name)) + len(e.Pods(name)) }, func(left int) bool { return left == 0 })
}

// AwaitKubeComplete waits for the condition Complete on the named job's Kubernetes Job.
func (e *Env) AwaitKubeComplete(name string) {
	e.T.Helper()
	Await(e.T, "the Job to complete", func() []batchv1.Job { return e.KubeJobs(name) },
		func(jobs []batchv1.Job) bool { return len(jobs) == 1 && jobs[0].Status.CompletionTime != nil })
}

// PatchKubeJob applies a JSON merge patch to a Kubernetes Job.
func (e *Env) PatchKubeJob(name, patch string) {
	e.T.Helper()
	Must(e.Kube.BatchV1().Jobs(e.Namespace).Patch(e.T.Context(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{}))(e.T)
}

// ExpireAtOnce has Kubernetes delete a Job as soon as it finishes.
func (e *Env) ExpireAtOnce(name string) {
	e.T.Helper()
	e.PatchKubeJob(name, `{"spec":{"ttlSecondsAfterFinished":0}}`)
}

// SetQuota limits one resource in the namespace, and waits until the limit holds.
func (e *Env) SetQuota(name corev1.ResourceName, limit string) {
	e.T.Helper()
	ctx, quotas := e.T.Context(), e.Kube.CoreV1().ResourceQuotas(e.Namespace)
	quota := `{"apiVersion":"v1","kind":"ResourceQuota","metadata":{"name":"quota"},"spec":{"hard":{"` + string(name) + `":"` + limit + `"}}}`
	Must(quotas.Patch(ctx, "quota", types.ApplyPatchType, []byte(quota), metav1.PatchOptions{FieldManager: "test"}))(e.T)
	Await(e.T, "the quota to hold", func() *corev1.ResourceQuota { return Must(quotas.Get(ctx, "quota", metav1.GetOptions{}))(e.T) },
		func(q *corev1.ResourceQuota) bool {
			_, counted := q.Status.Used[name]
			return counted && q.Status.Hard[name].Equal(resource.MustParse(limit))
		})
}

// AwaitEnd waits for a job to end, and checks how: its status, its reason and some words of its message.
func (c Client) AwaitEnd(name string, status api.State, reason string, words ...string) api.JobStatus {
	c.T.Helper()
	job := c.AwaitJob(name, "the job's end", func(job api.JobStatus) bool { return job.Ended != nil })
	if job.Status != status || job.Reason != reason || !mentions(job.Message, words) {
		c.T.Fatalf("want %s with reason %q and %q in the message, got %s", status, reason, words, JSON(job))
	}
	return job
}

// AwaitCause waits for an unfinished job to have the reason, and the words in its message.
func (c Client) AwaitCause(name, reason string, words ...string) api.JobStatus {
	c.T.Helper()
	job := c.AwaitJob(name, "reason "+reason+" with "+JSON(words), func(job api.JobStatus) bool {
		return job.Reason == reason && mentions(job.Message, words) || job.Ended != nil
	})
	if job.Ended != nil {
		c.T.Fatalf("want an unfinished job with reason %s, got %s", reason, JSON(job))
	}
	return job
}

func mentions(text string, words []string) bool {
	for _, word := range words {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}

// AwaitReaped waits until the store holds no job, not even one that is being removed.
func (c Client) AwaitReaped() {
	c.T.Helper()
	Await(c.T, "the reaper", func() []api.JobStatus { return Decode[[]api.JobStatus](c.T, c.Get("/jobs?includeRemoving=true")) },
		func(jobs []api.JobStatus) bool { return len(jobs) == 0 })
}

// Jobs describes a batch.
func Jobs(jobs ...api.JobScheduleDescription) api.BatchScheduleDescription {
	return api.BatchScheduleDescription{JobScheduleDescriptions: jobs}
}
