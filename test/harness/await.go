package harness

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/kube"
)

// Patience is how long a test waits for anything. It bounds a hang, and measures nothing.
const Patience = 2 * time.Minute

// Await reads until the value passes, and returns it.
func Await[V any](t testing.TB, what string, read func() V, passes func(V) bool) V {
	t.Helper()
	deadline, pause := time.Now().Add(Patience), 25*time.Millisecond
	for {
		value := read()
		if passes(value) {
			return value
		}
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s; last saw %.4000s", what, JSON(value))
		}
		time.Sleep(pause)
		pause = min(pause*3/2, 250*time.Millisecond)
	}
}

// JSON shows a value in a failure's message.
func JSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// AwaitJob reads a job until it passes.
func (c Client) AwaitJob(name, what string, passes func(api.JobStatus) bool) api.JobStatus {
	c.T.Helper()
	return Await(c.T, what, func() api.JobStatus { return c.Job(name) }, passes)
}

// AwaitStatus waits for a job to have the status, and fails at once if it ends with another.
func (c Client) AwaitStatus(name string, status api.State) api.JobStatus {
	c.T.Helper()
	job := c.AwaitJob(name, "status "+string(status), func(job api.JobStatus) bool { return job.Status == status || job.Ended != nil })
	if job.Status != status {
		c.T.Fatalf("want status %s, got %s", status, JSON(job))
	}
	return job
}

// AwaitReason waits for a job to have the reason, and fails at once if it ends with another.
func (c Client) AwaitReason(name, reason string) api.JobStatus {
	c.T.Helper()
	job := c.AwaitJob(name, "reason "+reason, func(job api.JobStatus) bool { return job.Reason == reason || job.Ended != nil })
	if job.Reason != reason {
		c.T.Fatalf("want reason %s, got %s", reason, JSON(job))
	}
	return job
}

// AwaitCompleted waits for a batch's condition Completed, and returns it with its jobs.
func (c Client) AwaitCompleted(name string) api.BatchStatus {
	c.T.Helper()
	Await(c.T, "the batch to complete", func() api.BatchStatus { return Decode[api.BatchStatus](c.T, c.Get("/batches/"+name+"?jobs=false")) },
		func(b api.BatchStatus) bool { return b.Condition == api.ConditionCompleted })
	return c.Batch(name)
}

// KubeJobs lists the namespace's Jobs: the named job's, or all if name is empty.
func (e *Env) KubeJobs(name string) []batchv1.Job {
	e.T.Helper()
	return Must(e.Kube.BatchV1().Jobs(e.Namespace).List(e.T.Context(), ofJob(name)))(e.T).Items
}

// Pods lists the namespace's pods: the named job's, or all if name is empty.
func (e *Env) Pods(name string) []corev1.Pod {
	e.T.Helper()
	return Must(e.Kube.CoreV1().Pods(e.Namespace).List(e.T.Context(), ofJob(name)))(e.T).Items
}

func ofJob(name string) metav1.ListOptions {
	if name == "" {
		return metav1.ListOptions{}
	}
	return metav1.ListOptions{LabelSelector: kube.LabelJob + "=" + name}
}

// Must fails the test on an error: Must(f())(t).
func Must[V any](value V, err error) func(testing.TB) V {
	return func(t testing.TB) V {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// AwaitClean waits until the namespace holds no Job, pod, Secret or Service of Batchyard's.
func (e *Env) AwaitClean() {
	e.T.Helper()
	ctx, core, ours := e.T.Context(), e.Kube.CoreV1(), metav1.ListOptions{LabelSelector: kube.LabelInstallation}
	Await(e.T, "a clean namespace", func() map[string]int {
		return map[string]int{
			"jobs":     len(Must(e.Kube.BatchV1().Jobs(e.Namespace).List(ctx, ours))(e.T).Items),
			"pods":     len(Must(core.Pods(e.Namespace).List(ctx, ours))(e.T).Items),
			"secrets":  len(Must(core.Secrets(e.Namespace).List(ctx, ours))(e.T).Items),
			"services": len(Must(core.Services(e.Namespace).List(ctx, ours))(e.T).Items),
		}
	}, func(left map[string]int) bool { return left["jobs"]+left["pods"]+left["secrets"]+left["services"] == 0 })
}

// clearNamespace keeps what a test left running from slowing the others.
func (e *Env) clearNamespace() {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	options := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	if err := e.Kube.BatchV1().Jobs(e.Namespace).DeleteCollection(ctx, options, metav1.ListOptions{}); err != nil {
		e.T.Logf("could not clear namespace %s: %v", e.Namespace, err)
	}
}
