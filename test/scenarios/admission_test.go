package scenarios_test

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/localstack"
	"github.com/batchyard/batchyard/test/harness"
)

// plainJob is a Kubernetes Job that never makes a pod.
func plainJob(name string) *batchv1.Job {
	return &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: batchv1.JobSpec{Suspend: new(true), Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{
			RestartPolicy: corev1.RestartPolicyNever,
			Containers:    []corev1.Container{{Name: "compute", Image: localstack.BusyboxImage, Command: []string{"true"}}},
		}}},
	}
}

// admit puts a webhook before the creation of the namespace's Jobs.
func admit(e *harness.Env, answer func(manifest string) admissionv1.AdmissionResponse) {
	e.T.Helper()
	e.AddWebhook(harness.Webhook{Resource: "jobs", Answer: answer})
}

func TestWhatOnlyTheClusterRefusesFailsThatOneJobAsRejected(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config(`  - name: invalid
    image: localhost/busybox:1
    command: ["true"]
    podTemplate: {spec: {hostname: Not_A_Host}}`))
	admit(e, func(manifest string) admissionv1.AdmissionResponse {
		return admissionv1.AdmissionResponse{
			Allowed: !strings.Contains(manifest, "banned"),
			Result:  &metav1.Status{Message: "that image is banned"},
		}
	})
	banned := api.JobScheduleDescription{
		Image:               "localhost/banned:1",
		StartTimeoutSeconds: new(int64(2)),
		RestartPolicy:       &api.RestartPolicy{When: api.RestartWhenOnFailure},
	}

	b := e.SubmitBatch(harness.Jobs(banned, harness.Shell("true")))

	job := e.AwaitEnd(b.JobStatuses[0].Name, api.StateFailed, batch.ReasonRejected, "policy.example.com", "that image is banned")
	want(t, "attempt", job.Attempt, 1)
	e.AwaitStatus(b.JobStatuses[1].Name, api.StateSucceeded)
	invalid := e.Component("invalid")
	invalid.AwaitEnd(invalid.SubmitJob("{}").Name, api.StateFailed, batch.ReasonRejected, "hostname")
	e.AwaitClean()
}

func TestJobHeldByAnotherControllerRunsNoStartClock(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("cluster: {resync: 1s}"))
	admit(e, func(string) admissionv1.AdmissionResponse {
		return admissionv1.AdmissionResponse{
			Allowed:   true,
			PatchType: new(admissionv1.PatchTypeJSONPatch),
			Patch:     []byte(`[{"op":"add","path":"/spec/suspend","value":true}]`),
		}
	})
	held := e.SubmitJob(`{"startTimeoutSeconds":1}`).Name
	released := e.SubmitJob("{}").Name

	e.AwaitCause(released, batch.ReasonHeldByController, "Kueue")
	e.PatchKubeJob(e.KubeJobs(released)[0].Name, `{"spec":{"suspend":false}}`)
	e.AwaitStatus(released, api.StateSucceeded)

	want(t, "reason after the start time-out", awaitAge(e, held, 4*time.Second).Reason, batch.ReasonHeldByController)
	want(t, "still suspended", *e.KubeJobs(held)[0].Spec.Suspend, true)
	e.Post("/jobs/"+held+"/stop", nil)
	e.AwaitStatus(held, api.StateStopped)
	e.AwaitClean()
}

func TestJobsWaitOutAPolicyThatDeniesThemForAWhile(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	var lifted atomic.Bool
	admit(e, func(string) admissionv1.AdmissionResponse {
		return admissionv1.AdmissionResponse{Allowed: lifted.Load(), Result: &metav1.Status{Message: "change freeze"}}
	})
	request := harness.Jobs(harness.Shell("true"))
	request.Count = new(int32(4))
	request.MaxParallel = 2
	b := e.SubmitBatch(request)

	for _, job := range b.JobStatuses[:2] {
		e.AwaitCause(job.Name, batch.ReasonAdmissionDenied, "change freeze")
	}
	lifted.Store(true)

	want(t, "jobs that succeeded", e.AwaitCompleted(b.Name).Counts.Succeeded, 4)
}

func TestJobsLaunchPastAWebhookThatHangsUntilItsTimeout(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	e.AddWebhook(harness.Webhook{Resource: "jobs", HangSeconds: 11}) // longer than the lease

	job := e.AwaitStatus(e.SubmitJob("{}").Name, api.StateSucceeded)

	want(t, "attempt", job.Attempt, 1)
	e.AwaitClean() // no create went unanswered, so no name is held
}

func TestStoppingJobSaysThatItsDeletionIsRefused(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	e := harness.New(t, share.Config())
	var lifted atomic.Bool
	var deletes atomic.Int64
	e.AddWebhook(harness.Webhook{Resource: "jobs", Deletes: true, Answer: func(string) admissionv1.AdmissionResponse {
		deletes.Add(1)
		return admissionv1.AdmissionResponse{Allowed: lifted.Load(), Result: &metav1.Status{Message: "change freeze"}}
	}})
	name := e.SubmitJob(harness.Gated("exit 143")).Name
	share.AwaitRuns(1)

	asked := time.Now()
	e.Post("/jobs/"+name+"/stop", nil)

	e.AwaitCause(name, batch.ReasonStopRequested, "refuses to delete", "change freeze")
	tries := harness.Await(t, "more tries", deletes.Load, func(tries int64) bool { return tries >= 12 })
	// A slow machine only lowers the rate.
	if allowed := 6 + 2*int64(time.Since(asked).Seconds()); tries > allowed {
		t.Errorf("%d deletes were sent in %s", tries, time.Since(asked))
	}
	lifted.Store(true)
	e.AwaitEnd(name, api.StateStopped, batch.ReasonStopRequested)
}
