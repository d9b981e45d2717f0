package faults_test

import (
	"errors"
	"net/http"
	"path"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/test/harness"
)

func TestLateStopKeepsTheRealResultAndLateEventsChangeNothing(t *testing.T) {
	t.Parallel()
	r := start(t)
	b := r.SubmitBatch(harness.Jobs(harness.Gated(""), harness.Shell(harness.UntilFinish+"exit 4")))
	succeeds := b.JobStatuses[0].Name
	fails := b.JobStatuses[1].Name
	r.AwaitStatus(succeeds, api.StateRunning)
	r.AwaitStatus(fails, api.StateRunning)
	r.kube.DelayWatches()
	r.share.Finish()
	r.awaitWholeSecondAfterEnd(succeeds)
	r.awaitWholeSecondAfterEnd(fails)

	r.Post("/batches/"+b.Name+"/stop", nil)

	r.AwaitGone(succeeds)
	r.AwaitGone(fails)
	r.AwaitStatus(succeeds, api.StateSucceeded)
	r.AwaitEnd(fails, api.StateFailed, batch.ReasonExitCode, "code 4")
	before := harness.JSON(r.AwaitCompleted(b.Name))
	r.kube.ResumeWatches()
	wantOneRun(r.Client, r.SubmitJob("{}").Name) // its events come after the late ones
	if after := harness.JSON(r.Batch(b.Name)); after != before {
		t.Errorf("the result was %s and is %s", before, after)
	}
}

func TestStopNeedsNoWatch(t *testing.T) {
	t.Parallel()
	r := start(t)
	name := r.SubmitJob(harness.Gated("exit 0")).Name
	r.share.AwaitRuns(1)
	r.AwaitStatus(name, api.StateRunning)
	r.kube.DelayWatches()

	r.Post("/jobs/"+name+"/stop", nil)

	r.AwaitEnd(name, api.StateStopped, batch.ReasonStopRequested)
	r.AwaitClean()
}

func TestStopEndsWhenItsPodGoesBetweenTwoLeaders(t *testing.T) {
	t.Parallel()
	r := start(t, "        terminationGracePeriodSeconds: 3600")
	name := r.SubmitJob(harness.Gated(":")).Name
	r.share.AwaitRuns(1)
	// The next leader then finds the Job without its pod, as it does when the garbage collector lags.
	r.PatchKubeJob(name, `{"metadata":{"finalizers":["example.com/archive"]}}`)
	r.Post("/jobs/"+name+"/stop", nil)
	r.AwaitCause(name, batch.ReasonStopRequested, "after SIGTERM")
	r.Stop()
	r.share.Finish()
	harness.Await(t, "the pod to go", func() int { return len(r.Pods(name)) }, func(left int) bool { return left == 0 })

	r.Start()

	r.AwaitEnd(name, api.StateStopped, batch.ReasonStopRequested)
}

func TestWatchThatIsCutAndAnswered410CatchesUp(t *testing.T) {
	t.Parallel()
	r := start(t)
	name := r.AwaitStatus(r.SubmitJob(harness.Gated("")).Name, api.StateRunning).Name
	r.kube.DelayWatches()
	r.share.Finish()
	r.awaitWholeSecondAfterEnd(name)
	expired := apierrors.NewResourceExpired("too old resource version")
	jobs := r.kube.Answer(harness.Rewatches("jobs"), expired)
	pods := r.kube.Answer(harness.Rewatches("pods"), expired)

	r.kube.EndWatches()

	jobs.Await()
	pods.Await()
	wantOneRun(r.Client, name)
	r.share.WantRuns(1)
}

func TestWatchThatIsRefusedLaterIsAnOutage(t *testing.T) {
	t.Parallel()
	r := start(t)
	var allowed atomic.Bool
	r.refuseEvery(func(request *http.Request) bool {
		return !allowed.Load() && request.Method == http.MethodGet && path.Base(request.URL.Path) == "jobs"
	})

	r.kube.EndWatches()

	r.awaitLog("Kubernetes cannot be used")
	name := r.SubmitJob(noted).Name
	r.AwaitCause(name, batch.ReasonClusterUnavailable, "watch jobs")
	allowed.Store(true)
	wantOneRun(r.Client, name)
}

// refuseEvery answers 403 to more matching requests than a test can send.
func (r rig) refuseEvery(match harness.Match) {
	for range 1000 {
		r.kube.Answer(match, apierrors.NewForbidden(corev1.Resource("any"), "", errors.New("the Role has changed")))
	}
}

// awaitWholeSecondAfterEnd waits until a deletion could no longer tie with the end of the job's container.
func (r rig) awaitWholeSecondAfterEnd(name string) {
	r.T.Helper()
	podStatus := func() corev1.PodStatus { return r.AwaitPod(name).Status }
	harness.Await(r.T, "the container's end", podStatus, func(pod corev1.PodStatus) bool {
		ended := pod.ContainerStatuses[0].State.Terminated
		return ended != nil && time.Since(ended.FinishedAt.Time) > time.Second
	})
}
