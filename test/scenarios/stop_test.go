package scenarios_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/internal/runner/protocol"
	"github.com/batchyard/batchyard/test/harness"
)

// slowToStop notes its SIGTERM, and exits only once the test makes the file `exit`.
var slowToStop = harness.Gated(`echo $BATCHYARD_ATTEMPT >>/share/sigterms; until [ -e /share/exit ]; do sleep 0.2; done; exit 143`)

// longGrace keeps the node from killing such a program on a slow machine.
const longGrace = "        terminationGracePeriodSeconds: 300"

func awaitSIGTERM(t *testing.T, share harness.Share) {
	t.Helper()
	harness.Await(t, "SIGTERM", func() string { return share.Read("sigterms") }, func(noted string) bool { return noted != "" })
}

func TestStopWaitsForPodsToExitAndKeepsTheSlot(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	e := harness.New(t, share.Config(longGrace, "    maxParallel: 1"))
	name := e.SubmitJob(slowToStop).Name
	share.AwaitRuns(1)
	next := e.SubmitJob("{}").Name

	e.Post("/jobs/"+name+"/stop", nil)
	awaitSIGTERM(t, share)

	e.Post("/jobs/"+name+"/stop", nil)
	if harness.SharedPods(t) {
		want(t, "status", e.AwaitCause(name, batch.ReasonStopRequested, "to end the program", "SIGKILL").Status, api.StateStopping)
	} else {
		want(t, "status", e.AwaitCause(name, batch.ReasonStopRequested, "Waiting for the program to exit").Status, api.StateStopping)
		killedAt := e.AwaitPod(name).DeletionTimestamp.UTC().Format(time.RFC3339)
		e.AwaitCause(name, batch.ReasonStopRequested, "killed at "+killedAt)
	}
	e.AwaitCause(next, batch.ReasonComponentMaxParallel)
	share.Touch("exit")
	job := e.AwaitEnd(name, api.StateStopped, batch.ReasonStopRequested)
	if harness.SharedPods(t) {
		e.AwaitGone(name) // a shared pod outlasts its last job
	}
	want(t, "pods left", len(e.Pods(name)), 0)
	want(t, "failures", job.Failed, 0)
	want(t, "the pod's status", job.PodStatuses[0].ReplicaStatus.Status, api.PodStateStopped)
	e.AwaitStatus(next, api.StateSucceeded)
}

func TestExitZeroOnSIGTERMIsNoSuccess(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	e := harness.New(t, share.Config())
	stopped := e.SubmitJob(harness.Gated("exit 0")).Name
	drained := e.SubmitJob(harness.Gated("exit 0")).Name
	killed := e.SubmitJob(harness.Gated("exit 143")).Name
	share.AwaitRuns(3)

	e.Post("/jobs/"+stopped+"/stop", nil)
	for _, name := range []string{drained, killed} {
		eviction := &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Name: e.AwaitPod(name).Name}}
		if err := e.Kube.CoreV1().Pods(e.Namespace).EvictV1(t.Context(), eviction); err != nil {
			t.Fatal(err)
		}
	}

	e.AwaitEnd(stopped, api.StateStopped, batch.ReasonStopRequested)
	want(t, "failures", e.AwaitEnd(drained, api.StateFailed, batch.ReasonEvicted, "evicted").Failed, 1)
	want(t, "failures", e.AwaitEnd(killed, api.StateFailed, batch.ReasonEvicted, "evicted").Failed, 1)
	e.AwaitClean()
}

func TestDeletedJobLeavesTheAPIAtOnceAndTheStoreAfterItsPod(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	e := harness.New(t, share.Config(longGrace, portsUnlessShared(t, "{name: http, port: 9000}")))
	request := harness.Jobs(slowToStop, slowToStop)
	request.MaxParallel = 1
	b := e.SubmitBatch(request)
	share.AwaitRuns(1)

	e.Expect(http.StatusOK, http.MethodDelete, "/batches/"+b.Name, nil)

	e.Expect(http.StatusNotFound, http.MethodGet, "/jobs/"+b.JobStatuses[0].Name, nil)
	awaitSIGTERM(t, share)
	if left := harness.Decode[[]api.BatchStatus](t, e.Get("/batches?includeRemoving=true")); len(left) != 1 || !left[0].Removing {
		t.Errorf("while the pod runs, the store has %s", harness.JSON(left))
	}
	share.Touch("exit")
	e.AwaitReaped()
	want(t, "pods left", len(e.Pods("")), 0)
	e.AwaitClean()
	share.WantRuns(1)
}

func TestRetentionRemovesOnlyWhatHasFinished(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("retention: {finishedFor: 1s}"))
	held := e.SubmitJob(`{"suspend":true}`).Name
	finished := e.SubmitJob("{}").Name

	harness.Await(t, "the job to expire", func() int { return e.Do(http.MethodGet, "/jobs/"+finished, nil).Code },
		func(code int) bool { return code == http.StatusNotFound })

	e.AwaitCause(held, batch.ReasonSuspended)
	e.AwaitClean()
}

// takeJobAsRunner makes the first call of the runner in a pod that no node runs.
func takeJobAsRunner(e *harness.Env, pod corev1.Pod) {
	e.T.Helper()
	i := slices.IndexFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool { return volume.Name == kube.RunnerTokenVolume })
	source := pod.Spec.Volumes[i].Secret
	secret := harness.Must(e.Kube.CoreV1().Secrets(e.Namespace).Get(e.T.Context(), source.SecretName, metav1.GetOptions{}))(e.T)

	runner := e.Client
	runner.Base = "/components/compute"
	runner.Token = string(secret.Data[source.Items[0].Key])
	runner.Post(protocol.ExchangePath, protocol.Exchange{Process: "lost", Number: 1, Pod: pod.Name, Node: pod.Spec.NodeName})
}

func TestLostNodeEndsAStopADeleteAndAnEviction(t *testing.T) {
	t.Parallel()
	e := harness.Prepare(t, harness.Config())
	node := "lost-" + e.Namespace
	if err := harness.Stack.AddLostNode(t.Context(), node); err != nil {
		t.Fatal(err)
	}
	e.Options.Config = harness.Parse(t, harness.Config(
		"    podTemplate: {spec: {nodeName: "+node+", terminationGracePeriodSeconds: 1}}", "cluster: {lostNodeAfter: 2s}"))
	e.Start()
	pods := e.Kube.CoreV1().Pods(e.Namespace)
	submit := func() string {
		name := e.SubmitJob("{}").Name
		pod := e.AwaitPod(name)
		pod.ResourceVersion = ""
		pod.Status.Phase = corev1.PodRunning
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{
			Name: "compute", Ready: true, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.Now()}},
		}}
		harness.Must(pods.UpdateStatus(t.Context(), &pod, metav1.UpdateOptions{}))(t)
		if harness.SharedPods(t) {
			takeJobAsRunner(e, pod)
		}
		return e.AwaitStatus(name, api.StateRunning).Name
	}
	stopped := submit()
	deleted := submit()
	evicted := submit()

	e.Post("/jobs/"+stopped+"/stop", nil)
	e.Expect(http.StatusOK, http.MethodDelete, "/jobs/"+deleted, nil)
	if err := pods.Delete(t.Context(), e.AwaitPod(evicted).Name, metav1.DeleteOptions{}); err != nil {
		t.Fatal(err)
	}

	for _, name := range []string{stopped, evicted} {
		want(t, "attempt", e.AwaitEnd(name, api.StateFailed, batch.ReasonOrphaned, "may still be running").Attempt, 1)
		e.Expect(http.StatusOK, http.MethodDelete, "/jobs/"+name, nil)
	}
	e.AwaitReaped()
	e.AwaitClean()
}
