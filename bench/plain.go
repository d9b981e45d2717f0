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

// As many calls at once as the worker makes.
const plainCreators, plainCleaners = 16, 8

// plainJobs creates n Jobs directly, and returns the seconds until all are
// Complete. Like Batchyard, it reads each finished Job's log and deletes it.
func (b *bench) plainJobs(namespace string, n int, manifest func(name string) *batchv1.Job) float64 {
	cluster := rest.CopyConfig(b.stack.RESTConfig)
	cluster.ContentType = runtime.ContentTypeProtobuf
	client := must(kube.NewClient(cluster))
	ctx, stop := context.WithCancel(b.ctx)
	defer stop()

	var podOf, seen sync.Map
	complete := make(chan string, n)
	watch := func(group rest.Interface, resource string, kind runtime.Object, handler cache.ResourceEventHandlerFuncs) {
		informer := cache.NewSharedInformer(cache.NewListWatchFromClient(group, resource, namespace, fields.Everything()), kind, 0)
		must(informer.AddEventHandler(handler))
		go informer.RunWithContext(ctx)
		cache.WaitForCacheSync(ctx.Done(), informer.HasSynced)
	}
	watch(client.CoreV1().RESTClient(), "pods", &corev1.Pod{}, cache.ResourceEventHandlerFuncs{AddFunc: func(object any) {
		podOf.Store(object.(*corev1.Pod).Labels[batchv1.JobNameLabel], object.(*corev1.Pod).Name)
	}})
	watch(client.BatchV1().RESTClient(), "jobs", &batchv1.Job{}, cache.ResourceEventHandlerFuncs{UpdateFunc: func(_, object any) {
		if job := object.(*batchv1.Job); job.Status.CompletionTime != nil {
			if _, again := seen.LoadOrStore(job.Name, true); !again {
				complete <- job.Name
			}
		}
	}})

	jobs, prefix := client.BatchV1().Jobs(namespace), b.newName()
	work, working := errgroup.WithContext(ctx)
	finished := make(chan string, n)
	for range plainCleaners {
		work.Go(func() error {
			for name := range finished {
				if pod, ok := podOf.Load(name); ok {
					if err := client.CoreV1().Pods(namespace).GetLogs(pod.(string), &corev1.PodLogOptions{}).Do(working).Error(); err != nil {
						return err
					}
				}
				if err := jobs.Delete(working, name, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}); err != nil {
					return err
				}
			}
			return nil
		})
	}
	seconds := timed(func() {
		for creator := range plainCreators {
			work.Go(func() (err error) {
				for i := creator; i < n && err == nil; i += plainCreators {
					_, err = jobs.Create(working, manifest(fmt.Sprintf("%s-%d", prefix, i)), metav1.CreateOptions{})
				}
				return err
			})
		}
		for range n {
			select {
			case name := <-complete:
				finished <- name
			case <-working.Done():
			}
		}
	})
	close(finished)
	check(work.Wait())
	check(b.ctx.Err())
	return seconds
}

// minimalJob has an image and nothing else.
func minimalJob(name string) *batchv1.Job {
	return &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: batchv1.JobSpec{Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{Name: "job", Image: image}},
	}}}}
}

// fullJob is what Batchyard would create, with its variables, labels and volumes.
func fullJob(name string) *batchv1.Job {
	batchName := batch.NewName("bench", time.Now(), rand.IntN)
	job := must(kube.Job(kube.Launch{
		Installation: "00000000-0000-0000-0000-000000000000", URL: "http://127.0.0.1:8080/components/bench",
		BatchName: batchName, JobName: batch.JobName(batchName, 0), JobID: "job-0", Attempt: 1,
		Revision: &batch.Revision{Component: "bench", PayloadPath: "/batchyard/payload"}, Settings: batch.Settings{Image: image},
		Secret: "batchyard-" + strings.Repeat("a", 26), HasPayload: true,
	}))
	job.Name = name
	return job
}

// awaitEmpty lets the clean-up of one measurement end before the next begins.
func (b *bench) awaitEmpty(namespaces ...string) {
	one := metav1.ListOptions{Limit: 1}
	for _, namespace := range namespaces {
		b.await("an empty namespace", func() bool {
			return len(must(b.stack.Client.BatchV1().Jobs(namespace).List(b.ctx, one)).Items) == 0 &&
				len(must(b.stack.Client.CoreV1().Pods(namespace).List(b.ctx, one)).Items) == 0
		})
	}
}
