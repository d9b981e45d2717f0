package scenarios_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/localstack"
	"github.com/batchyard/batchyard/test/harness"
)

// wantCauseThenTimeout submits a job that cannot start twice: without a start time-out and with one.
func wantCauseThenTimeout(e *harness.Env, job api.JobScheduleDescription, reason string, words ...string) {
	e.T.Helper()
	patient := e.SubmitJob(job).Name
	job.StartTimeoutSeconds = new(int64(2))
	impatient := e.SubmitJob(job).Name

	e.AwaitCause(patient, reason, words...)
	e.AwaitEnd(impatient, api.StateFailed, batch.ReasonStartTimeout, "within 2s")
	e.AwaitGone(impatient)

	e.AwaitCause(patient, reason, words...)
	e.Post("/jobs/"+patient+"/stop", nil)
	e.AwaitStatus(patient, api.StateStopped)
	e.AwaitClean()
}

// cannotStart gives a job's field, as YAML, that keeps it from ever starting, and the reason that the job then shows.
func cannotStart(t *testing.T) (field, reason string) {
	if harness.SharedPods(t) {
		return "resources: {requests: {cpu: '500'}}", batch.ReasonUnschedulable
	}
	return "payloadSecretRef: {name: absent, key: k}", batch.ReasonMissingSecret
}

// awaitAge reads an unfinished job until its Kubernetes Job is that old.
func awaitAge(e *harness.Env, name string, age time.Duration) api.JobStatus {
	e.T.Helper()
	return e.AwaitJob(name, "the job to age", func(job api.JobStatus) bool {
		if harness.SharedPods(e.T) {
			// A job is not created until a runner takes it.
			runners := e.KubeJobs(name)
			return len(runners) > 0 && time.Since(runners[0].CreationTimestamp.Time) > age
		}
		return job.Created != nil && time.Since(*job.Created) > age
	})
}

// startWithNoFittingNode starts a server whose pods fit no node until makeNodeFit is called.
//
// The node lacks a label that a spread constraint needs, which only the scheduler checks. A nodeSelector would not do:
// the kubelet checks that too, and refuses a pod that reaches it before the node's new label does.
func startWithNoFittingNode(t *testing.T) (e *harness.Env, makeNodeFit func()) {
	t.Helper()
	e = harness.Prepare(t, harness.Config())
	label := "example.com/" + e.Namespace
	e.Options.Config = harness.Parse(t, harness.Config(
		"    podTemplate:",
		"      spec:",
		"        terminationGracePeriodSeconds: 2",
		"        topologySpreadConstraints: [{topologyKey: "+label+", maxSkew: 1, whenUnsatisfiable: DoNotSchedule}]",
	))
	e.Start()

	return e, func() {
		t.Helper()
		patch := []byte(`{"metadata":{"labels":{"` + label + `":"here"}}}`)
		harness.Must(e.Kube.CoreV1().Nodes().Patch(t.Context(), localstack.NodeName, types.MergePatchType, patch, metav1.PatchOptions{}))(t)
	}
}

func TestUnschedulableJobSaysWhyAndTimesOut(t *testing.T) {
	t.Parallel()
	job := api.JobScheduleDescription{Resources: &api.Resources{Requests: api.ResourceList{"cpu": "500"}}}
	wantCauseThenTimeout(harness.New(t, harness.Config()), job, batch.ReasonUnschedulable, "Insufficient cpu")
}

func TestJobWithAMissingSecretSaysWhyAndTimesOut(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config(`    podTemplate: {spec: {containers: [{name: compute, envFrom: [{secretRef: {name: absent}}]}]}}`))
	wantCauseThenTimeout(e, api.JobScheduleDescription{}, batch.ReasonMissingSecret, `"absent"`)
}

func TestJobWhosePodIsDeniedSaysWhyAndTimesOut(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	harness.EnforceRestricted(t, e.Namespace)

	wantCauseThenTimeout(e, api.JobScheduleDescription{}, batch.ReasonAdmissionDenied, "violates PodSecurity")
}

func TestImageNameThatCanNeverBeValidFailsAtOnce(t *testing.T) {
	t.Parallel()
	// A request's own image is checked at submit. Only the node judges one in a podTemplate.
	e := harness.New(t, harness.Config(`    podTemplate: {spec: {initContainers: [{name: setup, image: "localhost/Not::Valid", command: ["true"]}]}}`))

	e.AwaitEnd(e.SubmitJob("{}").Name, api.StateFailed, batch.ReasonRejected, "localhost/Not::Valid")

	e.AwaitClean()
}

func TestJobWaitsOutAPodQuotaWithNoFailure(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	e.SetQuota(corev1.ResourcePods, "0")
	harness.AwaitPodsRefused(t, e.Namespace, "exceeded quota")
	name := e.SubmitJob("{}").Name

	want(t, "status", e.AwaitCause(name, batch.ReasonQuotaExceeded, "exceeded quota", "pods=0").Status, api.StateWaiting)
	e.SetQuota(corev1.ResourcePods, "5")

	if job := e.AwaitStatus(name, api.StateSucceeded); job.Failed != 0 || job.Attempt != 1 {
		t.Errorf("the wait cost the job something: %s", harness.JSON(job))
	}
}

func TestTimeLimitLeavesOutTheWaitForANode(t *testing.T) {
	t.Parallel()
	e, makeNodeFit := startWithNoFittingNode(t)
	job := harness.Shell(`trap 'exit 0' TERM; sleep 3600 & wait`)
	job.TimeLimitSeconds = new(int64(5))
	name := e.SubmitJob(job).Name
	e.AwaitCause(name, batch.ReasonUnschedulable)
	want(t, "reason after twice the limit", awaitAge(e, name, 10*time.Second).Reason, batch.ReasonUnschedulable)

	placeable := time.Now().Truncate(time.Second)
	makeNodeFit()

	ended := e.AwaitEnd(name, api.StateFailed, batch.ReasonDeadlineExceeded, "5 seconds").Ended
	if had := ended.Sub(placeable); had < 5*time.Second {
		t.Errorf("the job got only %s", had)
	}
}

func TestProgramThatCannotBeStartedSaysWhy(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())

	e.AwaitEnd(e.SubmitJob(`{"command":["no-such-program"]}`).Name, api.StateFailed, "StartError", "no-such-program")
}

func TestOurOwnSecretIsMadeAgainIfSomeoneDeletesIt(t *testing.T) {
	t.Parallel()
	e, makeNodeFit := startWithNoFittingNode(t)
	job := harness.Shell(`grep -q kept $BATCHYARD_PAYLOAD_FILE`)
	job.Payload = "kept"
	name := e.SubmitJob(job).Name
	e.AwaitCause(name, batch.ReasonUnschedulable)

	secrets := e.Kube.CoreV1().Secrets(e.Namespace)
	if err := secrets.DeleteCollection(t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}); err != nil {
		t.Fatal(err)
	}
	makeNodeFit()

	want(t, "attempt", e.AwaitStatus(name, api.StateSucceeded).Attempt, 1)
	e.AwaitClean()
}
