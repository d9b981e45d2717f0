//go:build e2e

package scenarios_test

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/test/harness"
)

func TestImageThatCannotBePulledSaysWhyAndTimesOut(t *testing.T) {
	t.Parallel()
	job := api.JobScheduleDescription{Image: "localhost/missing:1"}
	wantCauseThenTimeout(harness.New(t, harness.Config()), job, batch.ReasonImagePull, "localhost/missing:1")
}

func TestOOMKilledAndItsExitCodeOutliveThePod(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("cluster: {keepFinishedFor: 1h}"))
	job := harness.Shell(harness.BeforeOOM + "exec tail /dev/zero")
	job.Resources = &api.Resources{Limits: api.ResourceList{"memory": "32Mi"}}
	name := e.SubmitJob(job).Name
	e.AwaitEnd(name, api.StateFailed, batch.ReasonOOMKilled, "32Mi")

	if err := e.Kube.CoreV1().Pods(e.Namespace).Delete(t.Context(), e.AwaitPod(name).Name, metav1.DeleteOptions{}); err != nil {
		t.Fatal(err)
	}
	harness.Await(t, "the pod to go", func() int { return len(e.Pods(name)) }, func(pods int) bool { return pods == 0 })
	e.Stop()
	e.Start()

	attempt := e.Attempts(name)[0]
	want(t, "reason, exit code and the pod's reason",
		fmt.Sprint(attempt.Reason, " ", *attempt.ExitCode, " ", attempt.PodStatuses[0].Reason),
		"OOMKilled 137 OOMKilled",
	)
}

func TestJobIsReachedUnderItsNameAcrossARestart(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config(`    ports: [{name: http, port: 9000}]`))
	server := e.SubmitJob(harness.Shell(`echo $BATCHYARD_ATTEMPT >/tmp/index.html; httpd -p 9000 -h /tmp; ` + harness.UntilStopped)).Name
	reach := func(attempt int) {
		script := fmt.Sprintf("until wget -qO- http://%s:9000 | grep -x %d; do sleep 0.2; done", server, attempt)
		e.AwaitStatus(e.SubmitJob(harness.Shell(script)).Name, api.StateSucceeded)
	}

	reach(1)
	e.Post("/jobs/"+server+"/restart", nil)
	reach(2)
}
