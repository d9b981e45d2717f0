package scenarios_test

import (
	"fmt"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/localstack"
	"github.com/batchyard/batchyard/test/harness"
)

// follow reads a job until it ends, and checks every status on the way.
func follow(t *testing.T, c harness.Client, name string) (last api.JobStatus, reasons []string) {
	t.Helper()
	order := map[api.Phase]int{api.PhaseWaiting: 0, api.PhaseActive: 1, api.PhaseSucceeded: 2, api.PhaseFailed: 2, api.PhaseStopped: 2}
	c.AwaitJob(name, "the job's end", func(job api.JobStatus) bool {
		switch {
		case order[job.Phase] < order[last.Phase] || job.Failed < last.Failed:
			t.Errorf("went back from %s to %s", harness.JSON(last), harness.JSON(job))
		case job.Status == api.StateFailed && job.Ended == nil:
			t.Errorf("shown as Failed before its end: %s", harness.JSON(job))
		case job.Status != api.StateRunning && job.Status != api.StateSucceeded && (job.Reason == "" || job.Message == ""):
			t.Errorf("does not say why: %s", harness.JSON(job))
		}
		last = job
		reasons = append(reasons, job.Reason)
		return job.Ended != nil
	})
	return last, slices.Compact(reasons)
}

func TestPhaseNeverMovesBackWhileAPodEnds(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	name := e.SubmitJob(harness.Shell("sleep 1; exit 7")).Name

	last, _ := follow(t, e.Client, name)

	e.AwaitClean()
	want(t, "reason", last.Reason, batch.ReasonExitCode)
	want(t, "the job after clean-up", harness.JSON(e.Job(name)), harness.JSON(last))
}

func TestJobIsNeverShownAsFailedBetweenPodRetries(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	e := harness.New(t, share.Config())
	job := harness.Shell(`if mkdir /share/$BATCHYARD_JOB_INDEX; then exit 5; fi`)
	job.BackoffLimit = new(int32(1))
	ignored := harness.Shell(job.Command[2])
	ignored.FailurePolicy = &api.FailurePolicy{Rules: []api.FailurePolicyRule{
		{Action: api.FailureActionIgnore, OnExitCodes: api.FailurePolicyRuleOnExitCodes{Operator: api.OperatorNotIn, Values: []int32{1}}},
	}}
	b := e.SubmitBatch(harness.Jobs(job, ignored))

	last, reasons := follow(t, e.Client, b.JobStatuses[0].Name)

	want(t, "status, failures, attempt and exit code",
		fmt.Sprint(last.Status, " ", last.Failed, last.Attempt, *last.ExitCode),
		"Succeeded 1 1 0",
	)
	// A busy kubelet can report the failure after the back-off is over, and the next pod then follows at once.
	if harness.Node != localstack.NodeKubelet {
		want(t, "Retrying was among the reasons", slices.Contains(reasons, batch.ReasonRetrying), true)
	}
	pods := last.PodStatuses
	if len(pods) != 2 || pods[0].ExitCode != 5 || *pods[1].PodIndex != 1 || !pods[0].Created.Before(pods[1].Created) {
		t.Errorf("the pods are not in time order: %s", harness.JSON(pods))
	}
	last = e.AwaitStatus(b.JobStatuses[1].Name, api.StateSucceeded)
	want(t, "failures and pods under an Ignore rule", fmt.Sprint(last.Failed, len(last.PodStatuses)), "0 2")
}

func TestNoSecondPodStartsUntilTheFirstIsGone(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	e := harness.New(t, share.Config(longGrace))
	// It outlasts the ten seconds after which Kubernetes would replace a terminating pod.
	job := harness.Shell(`trap 'sleep 12; touch /share/finish; rmdir /share/lock; exit 143' TERM; mkdir /share/lock || exit 1; ` + harness.NoteRun + harness.UntilFinish)
	job.BackoffLimit = new(int32(1))
	name := e.SubmitJob(job).Name
	share.AwaitRuns(1)

	if err := e.Kube.CoreV1().Pods(e.Namespace).Delete(t.Context(), e.AwaitPod(name).Name, metav1.DeleteOptions{}); err != nil {
		t.Fatal(err)
	}

	last, _ := follow(t, e.Client, name)
	want(t, "status, failures and pods", fmt.Sprint(last.Status, " ", last.Failed, len(last.PodStatuses)), "Succeeded 1 2")
}
