package scenarios_test

import (
	"fmt"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/localstack"
	"github.com/batchyard/batchyard/test/harness"
)

// In these tests, other software adds its own containers and finalizers to a job's pod.

func storedLog(e *harness.Env, name string) string {
	e.T.Helper()
	e.AwaitGone(name)
	return string(e.Get("/jobs/" + name + "/logs").Body)
}

func TestOwnContainerDecidesBesideOneThatNeverEnds(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	e.InjectContainer(harness.Endless, nil)

	succeeds := e.SubmitJob(harness.Shell("echo done")).Name
	fails := e.SubmitJob(harness.Shell("echo broken; exit 3")).Name

	job := e.AwaitEnd(succeeds, api.StateSucceeded, "")
	want(t, "exit code and failures", fmt.Sprint(*job.ExitCode, job.Failed), "0 0")
	want(t, "log", storedLog(e, succeeds), "done\n")
	job = e.AwaitEnd(fails, api.StateFailed, batch.ReasonExitCode, "code 3")
	want(t, "exit code and failures", fmt.Sprint(*job.ExitCode, job.Failed), "3 1")
	want(t, "log", storedLog(e, fails), "broken\n")
	e.AwaitClean()
}

func TestPodIsRetriedBesideAContainerThatNeverEnds(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	e := harness.New(t, share.Config())
	e.InjectContainer(harness.Endless, nil)
	request := harness.Shell(harness.NoteRun + `if mkdir /share/failed; then exit 5; fi`)
	request.BackoffLimit = new(int32(1))

	job := e.AwaitEnd(e.SubmitJob(request).Name, api.StateSucceeded, "")

	want(t, "attempt, failures and pods", fmt.Sprint(job.Attempt, job.Failed, len(job.PodStatuses)), "1 1 2")
	share.WantRuns(2)
	e.AwaitClean()
}

func TestAnotherContainersFailureNeitherFailsNorRerunsAJob(t *testing.T) {
	// Kubernetes replaces the pod ten seconds after its end, and a busy kubelet can take that long to report the end.
	if harness.Node != localstack.NodeKubelet {
		t.Parallel()
	}
	share := harness.NewShare(t)
	e := harness.New(t, share.Config())
	e.InjectContainer("exit 9", nil)
	request := harness.Shell(harness.NoteRun + "sleep 1")
	request.BackoffLimit = new(int32(3))

	job := e.AwaitEnd(e.SubmitJob(request).Name, api.StateSucceeded, "")

	want(t, "exit code and failures", fmt.Sprint(*job.ExitCode, job.Failed), "0 0")
	e.AwaitClean()
	share.WantRuns(1)
}

func TestSidecarThatOutlastsTheTimeLimitChangesNoResult(t *testing.T) {
	e := harness.New(t, harness.Config(`    podTemplate:
      spec:
        terminationGracePeriodSeconds: 50
        containers: [{name: stubborn, image: "localhost/busybox:1", command: [sleep, "3600"]}]`))
	request := harness.Shell("echo done")
	request.TimeLimitSeconds = new(int64(45))
	name := e.SubmitJob(request).Name

	if !harness.SharedPods(t) { // there the job ends with its program, and only the runner waits for the sidecar
		e.AwaitCause(name, "", "The program has ended", "stubborn")
	}

	t.Parallel() // only now, so that the long wait passes while other tests run
	job := e.AwaitEnd(name, api.StateSucceeded, "")
	want(t, "exit code and failures", fmt.Sprint(*job.ExitCode, job.Failed), "0 0")
}

func TestWaitingJobNamesTheInitContainerThatHoldsItUp(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config(`    podTemplate:
      spec:
        terminationGracePeriodSeconds: 1
        initContainers: [{name: fetch-data, image: "localhost/busybox:1", command: [sleep, "3600"]}]`))

	e.AwaitCause(e.SubmitJob("{}").Name, batch.ReasonStarting, "init container fetch-data")
}

func TestOthersFinalizersDoNotHoldAStop(t *testing.T) {
	t.Parallel()
	for _, resource := range []string{"pods", "jobs"} {
		t.Run(resource, func(t *testing.T) {
			t.Parallel()
			share := harness.NewShare(t)
			e := harness.New(t, share.Config())
			e.AddWebhook(harness.Webhook{Resource: resource, Answer: func(string) admissionv1.AdmissionResponse {
				if resource == "pods" {
					// Without the finalizer that it has already, the Job's controller would miss the pod's end.
					return harness.AllowWithAddition("/metadata/finalizers/-", "example.com/archive")
				}
				return harness.AllowWithAddition("/metadata/finalizers", []string{"example.com/archive"})
			}})
			name := e.SubmitJob(harness.Gated("exit 143")).Name
			share.AwaitRuns(1)
			pod := e.AwaitPod(name).Name

			e.Post("/jobs/"+name+"/stop", nil)

			e.AwaitEnd(name, api.StateStopped, batch.ReasonStopRequested)
			if resource == "jobs" {
				e.PatchKubeJob(e.KubeJobName(name), `{"metadata":{"finalizers":null}}`)
			} else {
				const letGo = `{"metadata":{"$deleteFromPrimitiveList/finalizers":["example.com/archive"]}}`
				pods := e.Kube.CoreV1().Pods(e.Namespace)
				harness.Must(pods.Patch(t.Context(), pod, types.StrategicMergePatchType, []byte(letGo), metav1.PatchOptions{}))(t)
			}
			e.AwaitClean()
		})
	}
}
