package scenarios_test

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	registrationclient "k8s.io/client-go/kubernetes/typed/admissionregistration/v1"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/localstack"
	"github.com/batchyard/batchyard/test/harness"
)

var dryRun = metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}

// plainJob is a Kubernetes Job that never makes a pod.
func plainJob(name string) *batchv1.Job {
	return &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: batchv1.JobSpec{Suspend: new(true), Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever,
		Containers:    []corev1.Container{{Name: "compute", Image: localstack.BusyboxImage, Command: []string{"true"}}},
	}}}}
}

// admit puts a webhook before the creation of the namespace's Jobs, and waits until the API server calls it.
func admit(e *harness.Env, answer func(manifest string) admissionv1.AdmissionResponse) {
	t := e.T
	t.Helper()
	var called atomic.Bool
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		called.Store(true)
		review.Response = new(answer(string(review.Request.Object.Raw)))
		review.Response.UID = review.Request.UID
		_ = json.NewEncoder(w).Encode(review) // the API server reports a broken answer
	}))
	t.Cleanup(server.Close)

	hooks := registrationclient.NewForConfigOrDie(harness.Stack.RESTConfig).MutatingWebhookConfigurations()
	harness.Must(hooks.Create(t.Context(), &registrationv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: e.Namespace},
		Webhooks: []registrationv1.MutatingWebhook{{
			Name: "policy.example.com", AdmissionReviewVersions: []string{"v1"}, SideEffects: new(registrationv1.SideEffectClassNone),
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: e.Namespace}},
			ClientConfig: registrationv1.WebhookClientConfig{
				URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
			},
			Rules: []registrationv1.RuleWithOperations{{
				Operations: []registrationv1.OperationType{registrationv1.Create},
				Rule:       registrationv1.Rule{APIGroups: []string{"batch"}, APIVersions: []string{"v1"}, Resources: []string{"jobs"}},
			}},
		}},
	}, metav1.CreateOptions{}))(t)
	t.Cleanup(func() {
		if err := hooks.Delete(context.Background(), e.Namespace, metav1.DeleteOptions{}); err != nil {
			t.Error(err)
		}
	})
	harness.Await(t, "the webhook to be called", func() bool {
		harness.Must(e.Kube.BatchV1().Jobs(e.Namespace).Create(t.Context(), plainJob("probe"), dryRun))(t)
		return called.Load()
	}, func(called bool) bool { return called })
}

func TestWhatOnlyTheClusterRefusesFailsThatOneJobAsRejected(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config(`  - name: invalid
    image: localhost/busybox:1
    podTemplate: {spec: {hostname: Not_A_Host}}`))
	admit(e, func(manifest string) admissionv1.AdmissionResponse {
		return admissionv1.AdmissionResponse{Allowed: !strings.Contains(manifest, "banned"), Result: &metav1.Status{Message: "that image is banned"}}
	})
	banned := api.JobScheduleDescription{Image: "localhost/banned:1", RestartPolicy: &api.RestartPolicy{When: api.RestartWhenOnFailure}}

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
		return admissionv1.AdmissionResponse{Allowed: true, PatchType: new(admissionv1.PatchTypeJSONPatch), Patch: []byte(`[{"op":"add","path":"/spec/suspend","value":true}]`)}
	})
	held, released := e.SubmitJob(`{"startTimeoutSeconds":1}`).Name, e.SubmitJob("{}").Name

	e.AwaitCause(released, batch.ReasonHeldByController, "Kueue")
	e.PatchKubeJob(released, `{"spec":{"suspend":false}}`)
	e.AwaitStatus(released, api.StateSucceeded)

	want(t, "reason after the start time-out", awaitAge(e, held, 4*time.Second).Reason, batch.ReasonHeldByController)
	want(t, "still suspended", *e.KubeJobs(held)[0].Spec.Suspend, true)
	e.Post("/jobs/"+held+"/stop", nil)
	e.AwaitStatus(held, api.StateStopped)
	e.AwaitClean()
}
