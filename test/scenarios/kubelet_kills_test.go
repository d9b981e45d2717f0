//go:build e2e

package scenarios_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/localstack"
	"github.com/batchyard/batchyard/test/harness"
)

// In these tests the kubelet ends a program, and deletes no pod.

var retryOnce = &api.RestartPolicy{
	When:           api.RestartWhenOnInfrastructureFailure,
	MaxRestarts:    new(int32(1)),
	BackoffSeconds: new(int32(0)),
}

const fillDisk = `dd if=/dev/zero of=/tmp/filler bs=1M count=30; `

var smallDisk = &api.Resources{Limits: api.ResourceList{"ephemeral-storage": "5Mi"}}

// Only an event shows these ends, and a kubelet sends its events one at a time. Behind those of other tests' pods, one
// can come later than Batchyard waits for it. So this test is not parallel, and has the node to itself.
func TestProgramEndedWithNoSignOnItsPodHasNotSucceeded(t *testing.T) {
	t.Run("disk", evictForDiskUse)
	t.Run("checks", killForProbesAndHooks)
}

func evictForDiskUse(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config(`    podTemplate:
      spec:
        volumes: [{name: scratch, emptyDir: {sizeLimit: 5Mi}}]
        containers: [{name: compute, volumeMounts: [{name: scratch, mountPath: /scratch}]}]`))
	overLimit := harness.Shell(fillDisk + harness.Endless)
	overLimit.JobID = "fill"
	overLimit.Resources = smallDisk
	dependant := api.JobScheduleDescription{DependsOn: []string{"fill"}}
	overVolume := harness.Shell(`dd if=/dev/zero of=/scratch/filler bs=1M count=30; ` + harness.Endless)

	jobs := e.SubmitBatch(harness.Jobs(overLimit, dependant, overVolume)).JobStatuses

	e.AwaitEnd(jobs[0].Name, api.StateFailed, batch.ReasonEvicted, "5Mi")
	e.AwaitEnd(jobs[1].Name, api.StateStopped, batch.ReasonDependencyFailed)
	e.AwaitEnd(jobs[2].Name, api.StateFailed, batch.ReasonEvicted, "scratch", "5Mi")
}

func killForProbesAndHooks(t *testing.T) {
	t.Parallel()
	// The checks fail only once the program has set its handler for SIGTERM.
	const failsWhenReady = `exec: {command: [sh, -c, "until [ -e /tmp/ready ]; do sleep 0.1; done; exit 1"]}`
	const probe = `{` + failsWhenReady + `, failureThreshold: 1, periodSeconds: 1, timeoutSeconds: 60}`
	for _, c := range []struct{ setting, reason, words string }{
		{"livenessProbe: " + probe, "ProbeFailed", "liveness probe"},
		{"startupProbe: " + probe, "ProbeFailed", "startup probe"},
		{"lifecycle: {postStart: {" + failsWhenReady + "}}", batch.ReasonStartError, "postStart"},
	} {
		name, _, _ := strings.Cut(c.setting, ":")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := harness.New(t, harness.Config(`    podTemplate: {spec: {containers: [{name: compute, `+c.setting+`}]}}`))
			job := harness.Shell(`trap 'exit 0' TERM; touch /tmp/ready; while :; do sleep 0.2; done`)

			e.AwaitEnd(e.SubmitJob(job).Name, api.StateFailed, c.reason, c.words)
		})
	}
}

func TestPodsEvictedTogetherAreAllRetriedAsEvicted(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	// The kubelet kills these, and often removes a container before it has read its end.
	job := harness.Shell(`[ $BATCHYARD_ATTEMPT = 2 ] && exit 0; ` + fillDisk + `sleep 3600`)
	job.Resources = smallDisk
	job.RestartPolicy = retryOnce
	request := harness.Jobs(job)
	request.Count = new(int32(8))

	for _, job := range e.SubmitBatch(request).JobStatuses {
		e.AwaitEnd(job.Name, api.StateSucceeded, "")
		want(t, "the first attempt's reason", e.Attempts(job.Name)[0].Reason, batch.ReasonEvicted)
	}
}

func TestProgramPreemptedByTheKubeletHasNotSucceeded(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	e := harness.New(t, share.Config())
	// The node gets one unit of a resource that only this test asks for, so no other test's pod is preempted.
	slot := "example.com/" + e.Namespace
	nodes := e.Kube.CoreV1().Nodes()
	capacity := []byte(`{"status":{"capacity":{"` + slot + `":"1"}}}`)
	harness.Must(nodes.Patch(t.Context(), localstack.NodeName, types.MergePatchType, capacity, metav1.PatchOptions{}, "status"))(t)
	job := harness.Gated("exit 0")
	job.Resources = &api.Resources{Limits: api.ResourceList{slot: "1"}}
	name := e.SubmitJob(job).Name
	share.AwaitRuns(1)

	critical := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "critical"}, Spec: plainJob("critical").Spec.Template.Spec}
	critical.Spec.NodeName = localstack.NodeName
	critical.Spec.PriorityClassName = "system-node-critical"
	critical.Spec.Containers[0].Resources.Limits = corev1.ResourceList{corev1.ResourceName(slot): resource.MustParse("1")}
	harness.Must(e.Kube.CoreV1().Pods(e.Namespace).Create(t.Context(), critical, metav1.CreateOptions{}))(t)

	want(t, "failures", e.AwaitEnd(name, api.StateFailed, batch.ReasonEvicted, "critical pod").Failed, 1)
}

// This test is not parallel, so it has the node to itself.
func TestNodeRestartIsAnInfrastructureFailureWithNoExitCode(t *testing.T) {
	share := harness.NewShare(t)
	e := harness.New(t, share.Config())
	job := harness.Shell(`[ $BATCHYARD_ATTEMPT = 2 ] && exit 0; ` + harness.Endless)
	job.RestartPolicy = retryOnce
	name := e.AwaitStatus(e.SubmitJob(job).Name, api.StateRunning).Name

	if err := harness.Stack.RestartNode(t.Context()); err != nil {
		t.Fatal(err)
	}

	e.AwaitEnd(name, api.StateSucceeded, "")
	first := e.Attempts(name)[0]
	want(t, "the first attempt's reason and exit code", fmt.Sprint(first.Reason, " ", first.ExitCode), "Evicted <nil>")
}
