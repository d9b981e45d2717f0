package scenarios_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestALargePayloadThatJobsShareIsSentToTheClusterOnce(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	e := harness.New(t, share.Config())
	const size = 300_000
	job := harness.Shell(`wc -c <$BATCHYARD_PAYLOAD_FILE >>/share/runs; until [ -e /share/finish ]; do sleep 0.1; done`)
	job.Payload = strings.Repeat("x", size)
	request := harness.Jobs(job)
	request.Count = new(int32(3))
	request.MaxParallel = 2
	name := e.SubmitBatch(request).Name
	share.AwaitRuns(2)
	e.Expect(http.StatusOK, http.MethodPatch, "/batches/"+name, "maxParallel: 3") // so the third comes from another claim
	share.AwaitRuns(3)

	copies := 0
	for _, secret := range harness.Must(e.Kube.CoreV1().Secrets(e.Namespace).List(t.Context(), metav1.ListOptions{}))(t).Items {
		for _, value := range secret.Data {
			copies += len(value) / size
		}
	}
	wanted := 1
	if harness.SharedPods(t) {
		wanted = 0 // a runner gets it from the server
	}
	want(t, "copies of the payload in the cluster", copies, wanted)
	want(t, "the sizes that the jobs read", strings.Join(slices.Compact(share.Runs()), " "), "300000")

	share.Finish()
	want(t, "outcome", e.AwaitCompleted(name).Outcome, api.OutcomeSucceeded)
	e.AwaitClean()
}
