package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/kube"
)

// The baseline makes as many calls at once as the worker does.
const (
	plainCreators = 16
	plainCleaners = 8
)

// A plainRun is the baseline for running jobs: it uses Kubernetes directly, without Batchyard.
type plainRun struct {
	client    *kube.Client
	namespace string

	podOfJob     sync.Map    // from a Job's name to its pod's
	seenComplete sync.Map    // the names that have been sent on complete
	complete     chan string // gets each Job's name once, when it becomes Complete
}

// plainJobs creates n Jobs directly, and returns the seconds until all are
// Complete. Like Batchyard, it reads each finished Job's log and deletes it.
func (b *bench) plainJobs(namespace string, n int, manifest func(name string) *batchv1.Job) float64 {
	cluster := rest.CopyConfig(b.stack.RESTConfig)
	cluster.ContentType = runtime.ContentTypeProtobuf
	run := &plainRun{
		client:    must(kube.NewClient(cluster)),
		namespace: namespace,
		complete:  make(chan string, n),
	}
	watchCtx, stopWatching := context.WithCancel(b.ctx)
	defer stopWatching()
	run.watchPods(watchCtx)
	run.watchJobs(watchCtx)

	jobs := run.client.BatchV1().Jobs(namespace)
	prefix := b.newName()
	group, ctx := errgroup.WithContext(watchCtx)
	toClean := make(chan string, n)
	for range plainCleaners {
		group.Go(func() error { return run.cleanUp(ctx, toClean) })
	}
	createShare := func(creator int) error {
		for i := creator; i < n; i += plainCreators {
			job := manifest(fmt.Sprintf("%s-%d", prefix, i))
			if _, err := jobs.Create(ctx, job, metav1.CreateOptions{}); err != nil {
				return err
			}
		}
		return nil
	}

	// The clock stops when the last Job is Complete, and does not wait for the clean-up.
	seconds := timed(func() {
		for creator := range plainCreators {
			group.Go(func() error { return createShare(creator) })
		}
		for range n {
			select {
			case name := <-run.complete:
				toClean <- name
			case <-ctx.Done():
			}
		}
	})
	close(toClean)
	check(group.Wait())
	check(b.ctx.Err())
	return seconds
}

// watchPods keeps podOfJob up to date.
func (r *plainRun) watchPods(ctx context.Context) {
	added := func(object any) {
		pod := object.(*corev1.Pod)
		r.podOfJob.Store(pod.Labels[batchv1.JobNameLabel], pod.Name)
	}
	r.watch(ctx, r.client.CoreV1().RESTClient(), "pods", &corev1.Pod{}, cache.ResourceEventHandlerFuncs{AddFunc: added})
}

// watchJobs sends the names of Jobs on complete.
func (r *plainRun) watchJobs(ctx context.Context) {
	updated := func(_, object any) {
		job := object.(*batchv1.Job)
		if job.Status.CompletionTime == nil {
			return
		}
		_, seenBefore := r.seenComplete.LoadOrStore(job.Name, true)
		if !seenBefore {
			r.complete <- job.Name
		}
	}
	r.watch(ctx, r.client.BatchV1().RESTClient(), "jobs", &batchv1.Job{}, cache.ResourceEventHandlerFuncs{UpdateFunc: updated})
}

// watch starts an informer, and returns once it has listed the namespace.
func (r *plainRun) watch(
	ctx context.Context, apiGroup rest.Interface, resource string, kind runtime.Object, handler cache.ResourceEventHandler,
) {
	source := cache.NewListWatchFromClient(apiGroup, resource, r.namespace, fields.Everything())
	informer := cache.NewSharedInformer(source, kind, 0)
	must(informer.AddEventHandler(handler))
	go informer.RunWithContext(ctx)
	cache.WaitForCacheSync(ctx.Done(), informer.HasSynced)
}

// cleanUp reads each named Job's log and deletes the Job, until the channel is closed.
func (r *plainRun) cleanUp(ctx context.Context, names <-chan string) error {
	jobs := r.client.BatchV1().Jobs(r.namespace)
	pods := r.client.CoreV1().Pods(r.namespace)
	background := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	for name := range names {
		if pod, ok := r.podOfJob.Load(name); ok {
			if err := pods.GetLogs(pod.(string), &corev1.PodLogOptions{}).Do(ctx).Error(); err != nil {
				return err
			}
		}
		if err := jobs.Delete(ctx, name, background); err != nil {
			return err
		}
	}
	return nil
}

// minimalJob has an image and nothing else.
func minimalJob(name string) *batchv1.Job {
	pod := corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever,
		Containers:    []corev1.Container{{Name: "job", Image: image}},
	}
	return &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       batchv1.JobSpec{Template: corev1.PodTemplateSpec{Spec: pod}},
	}
}

// fullJob is what Batchyard would create, with its variables, labels and volumes.
func fullJob(name string) *batchv1.Job {
	batchName := batch.NewName("bench", time.Now(), rand.IntN)
	job := must(kube.Job(kube.Launch{
		Installation: "00000000-0000-0000-0000-000000000000",
		URL:          "http://127.0.0.1:8080/components/bench",
		BatchName:    batchName,
		JobName:      batch.JobName(batchName, 0),
		JobID:        "job-0",
		Attempt:      1,
		Revision:     &batch.Revision{Component: "bench", PayloadPath: "/batchyard/payload"},
		Settings:     batch.Settings{Image: image},
		Secret:       "batchyard-" + strings.Repeat("a", 26),
		HasPayload:   true,
	}))
	job.Name = name
	return job
}

// jobOfTrue is a minimalJob with a command, which the process node needs.
func jobOfTrue(name string) *batchv1.Job {
	job := minimalJob(name)
	job.Spec.Template.Spec.Containers[0].Command = []string{"true"}
	return job
}
