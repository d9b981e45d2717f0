package faults_test

import (
	"net/http"
	"path"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/internal/localstack"
	"github.com/batchyard/batchyard/test/harness"
)

// countGets counts the reads whose path matches, and lets them pass.
func (r rig) countGets(matches func(path string) bool) *atomic.Int32 {
	count := new(atomic.Int32)
	r.kube.Answer(func(request *http.Request) bool {
		if request.Method == http.MethodGet && matches(request.URL.Path) {
			count.Add(1)
		}
		return false
	}, nil)
	return count
}

func TestRetainedJobCostsNoMoreReadsAndGoesWhenItIsDeleted(t *testing.T) {
	t.Parallel()
	r := start(t, "    ports: [{name: http, port: 8000}]", "cluster: {keepFinishedFor: 1h, resync: 100ms}")
	logReads := r.countGets(func(p string) bool { return path.Base(p) == "log" })
	serviceReads := r.countGets(func(p string) bool { return strings.Contains(p, "/services/") })
	sweeps := r.countGets(func(p string) bool { return path.Base(p) == "secrets" })
	name := r.AwaitStatus(r.SubmitJob(noted).Name, api.StateSucceeded).Name
	harness.Await(t, "the Service's clean-up, which follows the log's capture", serviceReads.Load, func(n int32) bool { return n > 0 })
	r.Stop()
	logsBefore := logReads.Load()
	servicesBefore := serviceReads.Load()
	sweepsBefore := sweeps.Load()

	r.Start()

	harness.Await(t, "some resyncs", sweeps.Load, func(n int32) bool { return n > sweepsBefore+3 })
	r.AwaitKubeComplete(name)
	r.Expect(http.StatusOK, http.MethodDelete, "/jobs/"+name, nil)
	r.AwaitGone(name)
	r.AwaitReaped()
	logs := logReads.Load() - logsBefore
	services := serviceReads.Load() - servicesBefore
	if logs != 0 || services > 1 {
		t.Errorf("the next leader read the log %d times and the Service %d times", logs, services)
	}
}

func TestLeftoverThatCannotBeDeletedWaitsForTheNextSweep(t *testing.T) {
	t.Parallel()
	r := start(t, "cluster: {resync: 1h}")
	r.Stop()
	labels := map[string]string{
		kube.LabelInstallation: query[string](r.Env, "SELECT id::text FROM installation"),
		kube.LabelJob:          "left",
		kube.LabelAttempt:      "1",
	}
	leftover := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: "left", Labels: labels},
		Spec:       corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone},
	}
	harness.Must(r.Kube.CoreV1().Services(r.Namespace).Create(t.Context(), leftover, metav1.CreateOptions{}))(t)
	r.refuseEvery(func(request *http.Request) bool { return request.Method == http.MethodDelete })
	sweeps := r.countGets(func(p string) bool { return path.Base(p) == "services" })

	r.Start()

	r.awaitLog("could not delete a leftover")
	expiry := func() time.Time { return query[time.Time](r.Env, "SELECT expires FROM lease") }
	later := expiry().Add(3 * time.Second)
	harness.Await(t, "the worker to renew its lease twice", expiry, later.Before)
	if sweeps.Load() != 1 {
		t.Errorf("it swept %d times", sweeps.Load())
	}
}

// leaveEndedPod makes a pod of ours that has no Job, has ended and is marked for deletion.
func (r rig) leaveEndedPod(finalizers ...string) {
	t := r.T
	t.Helper()
	ctx := t.Context()
	pods := r.Kube.CoreV1().Pods(r.Namespace)
	// The node exists and has no kubelet, so nobody else finishes the deletion.
	node := "lost-" + r.Namespace
	if err := harness.Stack.AddLostNode(ctx, node); err != nil {
		t.Fatal(err)
	}
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "left", Finalizers: finalizers, Labels: map[string]string{
			kube.LabelInstallation:     query[string](r.Env, "SELECT id::text FROM installation"),
			kube.LabelJob:              "left",
			kube.LabelAttempt:          "1",
			batchv1.JobNameLabel:       "left",
			batchv1.ControllerUidLabel: "gone",
		}},
		Spec: corev1.PodSpec{NodeName: node, Containers: []corev1.Container{{Name: "compute", Image: localstack.BusyboxImage}}},
	}
	harness.Must(pods.Create(ctx, pod, metav1.CreateOptions{}))(t)
	if err := pods.Delete(ctx, pod.Name, metav1.DeleteOptions{}); err != nil {
		t.Fatal(err)
	}
	ended := []byte(`{"status":{"phase":"Succeeded"}}`)
	harness.Must(pods.Patch(ctx, pod.Name, types.MergePatchType, ended, metav1.PatchOptions{}, "status"))(t)
}

func TestEndedPodWhoseDeletionWasCutOffIsSwept(t *testing.T) {
	t.Parallel()
	r := start(t, "cluster: {resync: 200ms}")
	r.Stop()
	r.leaveEndedPod()

	r.Start()

	r.awaitLog("deleted a leftover")
	r.AwaitClean()
}

func TestEndedPodIsLeftToSomeonesFinalizer(t *testing.T) {
	t.Parallel()
	r := start(t, "cluster: {resync: 100ms}")
	r.Stop()
	r.leaveEndedPod("example.com/audit")
	sweeps := r.countGets(func(p string) bool { return path.Base(p) == "secrets" })

	r.Start()

	harness.Await(t, "some resyncs", sweeps.Load, func(n int32) bool { return n > 3 })
	if strings.Contains(r.Log(), "deleted a leftover") {
		t.Error("the sweep deleted a pod that only the finalizer's owner can remove")
	}
}
