package harness

import (
	"context"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/kube"
)

// KubeJobs lists the namespace's Jobs: the named job's, or all if name is empty.
func (e *Env) KubeJobs(name string) []batchv1.Job {
	e.T.Helper()
	return Must(e.Kube.BatchV1().Jobs(e.Namespace).List(e.T.Context(), e.ofJob(name)))(e.T).Items
}

// Pods lists the namespace's pods: the named job's, or all if name is empty.
func (e *Env) Pods(name string) []corev1.Pod {
	e.T.Helper()
	return Must(e.Kube.CoreV1().Pods(e.Namespace).List(e.T.Context(), e.ofJob(name)))(e.T).Items
}

// ofJob selects the named job's objects, or all if name is empty.
// In shared pods a job has none of its own, so those of its batch's runners stand in for them.
func (e *Env) ofJob(name string) metav1.ListOptions {
	if name == "" {
		return metav1.ListOptions{}
	}
	if SharedPods(e.T) {
		return metav1.ListOptions{LabelSelector: kube.LabelBatch + "=" + name[:batch.NameLength]}
	}
	return metav1.ListOptions{LabelSelector: kube.LabelJob + "=" + name}
}

// KubeJobName names the Kubernetes Job of a job's first attempt. In shared pods that is its runner's, so it must have started.
func (e *Env) KubeJobName(name string) string {
	e.T.Helper()
	if SharedPods(e.T) {
		return e.Attempts(name)[0].Name
	}
	return name
}

// AwaitPod waits for the named job to have a pod, and returns it.
func (e *Env) AwaitPod(name string) corev1.Pod {
	e.T.Helper()
	list := func() []corev1.Pod { return e.Pods(name) }
	pods := Await(e.T, "a pod", list, func(pods []corev1.Pod) bool { return len(pods) > 0 })
	return pods[0]
}

// RecordPods returns a function that gives any pod that is made from now on, even one that has since been deleted.
func (e *Env) RecordPods() (podNamed func(name string) *corev1.Pod) {
	e.T.Helper()
	watcher := Must(e.Kube.CoreV1().Pods(e.Namespace).Watch(e.T.Context(), metav1.ListOptions{}))(e.T)
	e.T.Cleanup(watcher.Stop)

	seen := map[string]*corev1.Pod{}
	return func(name string) *corev1.Pod {
		e.T.Helper()
		for seen[name] == nil {
			select {
			case event := <-watcher.ResultChan():
				pod, isPod := event.Object.(*corev1.Pod)
				if !isPod {
					e.T.Fatalf("the watch ended before it showed pod %s: %s", name, JSON(event.Object))
				}
				seen[pod.Name] = pod
			case <-time.After(Patience):
				e.T.Fatalf("gave up waiting for the watch to show pod %s", name)
			}
		}
		return seen[name]
	}
}

// AwaitGone waits until the named job has no Kubernetes Job and no pod.
func (e *Env) AwaitGone(name string) {
	e.T.Helper()
	count := func() int { return len(e.KubeJobs(name)) + len(e.Pods(name)) }
	Await(e.T, "the Job and its pods to go", count, func(left int) bool { return left == 0 })
}

// AwaitKubeComplete waits for the condition Complete on the named job's Kubernetes Job.
func (e *Env) AwaitKubeComplete(name string) {
	e.T.Helper()
	list := func() []batchv1.Job { return e.KubeJobs(name) }
	Await(e.T, "the Job to complete", list, func(jobs []batchv1.Job) bool {
		return len(jobs) == 1 && jobs[0].Status.CompletionTime != nil
	})
}

// AwaitClean waits until the namespace holds no Job, pod, Secret or Service of Batchyard's.
func (e *Env) AwaitClean() {
	e.T.Helper()
	ctx := e.T.Context()
	core := e.Kube.CoreV1()
	ours := metav1.ListOptions{LabelSelector: kube.LabelInstallation}
	count := func() map[string]int {
		return map[string]int{
			"jobs":     len(Must(e.Kube.BatchV1().Jobs(e.Namespace).List(ctx, ours))(e.T).Items),
			"pods":     len(Must(core.Pods(e.Namespace).List(ctx, ours))(e.T).Items),
			"secrets":  len(Must(core.Secrets(e.Namespace).List(ctx, ours))(e.T).Items),
			"services": len(Must(core.Services(e.Namespace).List(ctx, ours))(e.T).Items),
		}
	}
	Await(e.T, "a clean namespace", count, func(left map[string]int) bool {
		return left["jobs"]+left["pods"]+left["secrets"]+left["services"] == 0
	})
}

// PatchKubeJob applies a JSON merge patch to a Kubernetes Job.
func (e *Env) PatchKubeJob(name, patch string) {
	e.T.Helper()
	jobs := e.Kube.BatchV1().Jobs(e.Namespace)
	Must(jobs.Patch(e.T.Context(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{}))(e.T)
}

// ExpireAtOnce has Kubernetes delete a Job as soon as it finishes.
func (e *Env) ExpireAtOnce(name string) {
	e.T.Helper()
	e.PatchKubeJob(name, `{"spec":{"ttlSecondsAfterFinished":0}}`)
}

// SetQuota limits one resource in the namespace, and waits until Kubernetes has counted its use.
func (e *Env) SetQuota(name corev1.ResourceName, limit string) {
	e.T.Helper()
	ctx := e.T.Context()
	quotas := e.Kube.CoreV1().ResourceQuotas(e.Namespace)
	manifest := `{"apiVersion":"v1","kind":"ResourceQuota","metadata":{"name":"quota"},` +
		`"spec":{"hard":{"` + string(name) + `":"` + limit + `"}}}`
	Must(quotas.Patch(ctx, "quota", types.ApplyPatchType, []byte(manifest), metav1.PatchOptions{FieldManager: "test"}))(e.T)

	read := func() *corev1.ResourceQuota { return Must(quotas.Get(ctx, "quota", metav1.GetOptions{}))(e.T) }
	Await(e.T, "the quota to be counted", read, func(quota *corev1.ResourceQuota) bool {
		_, counted := quota.Status.Used[name]
		return counted && quota.Status.Hard[name].Equal(resource.MustParse(limit))
	})
}

// clearNamespace deletes the Jobs that a test left running, which would slow the other tests.
func (e *Env) clearNamespace() {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	options := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	if err := e.Kube.BatchV1().Jobs(e.Namespace).DeleteCollection(ctx, options, metav1.ListOptions{}); err != nil {
		e.T.Logf("could not clear namespace %s: %v", e.Namespace, err)
	}
}
