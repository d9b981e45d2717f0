package scenarios_test

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/test/harness"
)

func TestRestartPoliciesRetryWhatTheyCover(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	obstacle, _ := cannotStart(t)
	b := e.SubmitBatch(`
defaultRadixJobComponentConfig: {command: [sh, -c, 'exit 3']}
jobScheduleDescriptions:
  - restartPolicy: {when: OnFailure, backoffSeconds: 1}
    command: [sh, -c, 'test $BATCHYARD_ATTEMPT = 2']
  - restartPolicy: {when: OnFailure, backoffSeconds: 0, maxRestarts: 1}
  - restartPolicy: {when: Always, backoffSeconds: 0, maxRestarts: 1}
    command: ['true']
  - restartPolicy: {when: OnInfrastructureFailure, backoffSeconds: 0}
  - restartPolicy: {when: Always, backoffSeconds: 0}
    failurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [3]}}]}
  - restartPolicy: {when: OnInfrastructureFailure, backoffSeconds: 0, maxRestarts: 1}
    startTimeoutSeconds: 1
    ` + obstacle)

	// Had it been Failed between its attempts, the wait would say so.
	mustEqual(t, "the wait", waitOn(e.Client, "timeout=200&job="+b.JobStatuses[0].Name).Result, api.WaitVerdictSatisfied)
	e.AwaitCompleted(b.Name)

	const failed = "Failed/NonZeroExitCode"
	for i, want := range []string{
		failed + " Succeeded", failed + " " + failed, "Succeeded Succeeded", failed, failed, "Failed/StartTimeout Failed/StartTimeout",
	} {
		mustEqual(t, "attempts", attemptReasons(e.Client, b.JobStatuses[i].Name), want)
	}
	e.AwaitClean()
}

func TestInfrastructureFailuresAreRetried(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("    restartPolicy: {when: OnInfrastructureFailure, backoffSeconds: 0}"))
	p := newScriptedJobs(t, e)
	b := e.SubmitBatch(p.batch("jobScheduleDescriptions: [{}, {}]"))
	evicted := b.JobStatuses[0].Name
	orphaned := b.JobStatuses[1].Name
	p.as(evicted, 1)
	p.as(orphaned, 1)
	p.run(evicted, 2, "true")
	p.run(orphaned, 2, "true")

	pods := e.Kube.CoreV1().Pods(e.Namespace)
	ofEvicted := metav1.ListOptions{LabelSelector: kube.LabelJob + "=" + e.KubeJobName(evicted)}
	pod := harness.Must(pods.List(t.Context(), ofEvicted))(t).Items[0]
	mustEqual(t, "deleting the pod", pods.Delete(t.Context(), pod.Name, metav1.DeleteOptions{}), nil)
	deleteByHand(e, e.KubeJobName(orphaned), metav1.DeletePropagationBackground)

	awaitOverview(e.Client, b.Name, "Succeeded: Succeeded*2")
	mustEqual(t, "without its pod", attemptReasons(e.Client, evicted), "Failed/Evicted Succeeded")
	mustEqual(t, "without its Job", attemptReasons(e.Client, orphaned), "Failed/Orphaned Succeeded")
}

func TestABackoffShowsTheNextTryAndRequestsSpendNoRestart(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	name := e.SubmitJob("command: ['false']\nrestartPolicy: {when: OnFailure, maxRestarts: 1, backoffSeconds: 3600}").Name

	job := e.AwaitReason(name, "RestartBackoff")
	if job.Status != api.StateWaiting || job.Restarts != 1 || job.NextAttempt.Before(job.Submitted.Add(time.Hour)) {
		t.Fatalf("got %s", harness.JSON(job))
	}
	mustMention(t, job.Message, job.NextAttempt.Format(time.RFC3339)+". Attempt 1 failed with NonZeroExitCode")

	e.Post("/jobs/"+name+"/stop", nil)
	e.Post("/jobs/"+name+"/restart", "command: ['true']")
	mustEqual(t, "restarts", e.AwaitStatus(name, api.StateSucceeded).Restarts, 1)
	mustEqual(t, "attempts", attemptReasons(e.Client, name), "Failed/NonZeroExitCode Stopped/StopRequested Succeeded")
}

func TestOnlyRunningTimeResetsTheRestartCounter(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	b := e.SubmitBatch(`
defaultRadixJobComponentConfig:
  restartPolicy: {when: OnFailure, maxRestarts: 1, backoffSeconds: 0, resetAfterSeconds: 2}
  command: [sh, -c, 'case $BATCHYARD_ATTEMPT in 1) exit 1;; 2) sleep 7; exit 1;; esac']
jobScheduleDescriptions:
  - {}
  - {restartPolicy: {when: OnFailure, maxRestarts: 1, backoffSeconds: 0, resetAfterSeconds: 3600}}`)

	reset := b.JobStatuses[0].Name
	spent := b.JobStatuses[1].Name
	for _, attempt := range []int32{2, 3} {
		job := e.AwaitJob(reset, "another attempt", func(job api.JobStatus) bool { return job.Attempt >= attempt || job.Ended != nil })
		if job.Attempt < attempt || job.Restarts != 1 {
			t.Fatalf("got %s", harness.JSON(job))
		}
	}
	mustEqual(t, "attempts without a reset", e.AwaitStatus(spent, api.StateFailed).Attempt, 2)
}
