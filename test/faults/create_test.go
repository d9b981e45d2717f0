package faults_test

import (
	"errors"
	"net/http"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/test/harness"
)

var (
	jobCreates = harness.Creates("jobs")
	timedOut   = apierrors.NewInternalError(errors.New("etcdserver: request timed out"))
)

func TestQuotaOnJobsDelaysABatchAndSpendsNoAttempt(t *testing.T) {
	t.Parallel()
	r := start(t)
	r.SetQuota("count/jobs.batch", "2")
	request := harness.Jobs(harness.Gated(""))
	request.Count = new(int32(20))

	b := r.SubmitBatch(request)

	harness.Await(t, "a job to report the quota", func() []api.JobStatus {
		return harness.Decode[[]api.JobStatus](t, r.Get("/jobs?reason="+batch.ReasonQuotaExceeded))
	}, func(jobs []api.JobStatus) bool { return len(jobs) > 0 })
	r.share.Finish()
	for n := range 20 { // they get through in no fixed order
		harness.Await(t, "one more success",
			func() int { return r.Batch(b.Name).Counts.Succeeded },
			func(succeeded int) bool { return succeeded > n },
		)
	}
	for _, job := range b.JobStatuses {
		wantOneRun(r.Client, job.Name)
	}
	r.share.WantRuns(20)
}

func TestTransientCreateFailuresSpendNoAttempt(t *testing.T) {
	t.Parallel()
	r := start(t, "    ports: [{name: http, port: 9000}]")
	jobs := batchv1.Resource("jobs")
	faults := []*harness.Fault{
		r.kube.Answer(harness.Creates("secrets"), timedOut),
		r.kube.PassThenAnswer(harness.Creates("services"), timedOut),
		r.kube.Answer(jobCreates, apierrors.NewConflict(jobs, "quota", errors.New("the object has been modified"))),
		r.kube.Answer(jobCreates, apierrors.NewTooManyRequests("slow down", 1)),
		r.kube.Answer(jobCreates, apierrors.NewInternalError(errors.New(`failed calling webhook "policy.example.com": context deadline exceeded`))),
		r.kube.Answer(jobCreates, apierrors.NewForbidden(jobs, "", errors.New("the role is missing"))),
	}

	wantOneRun(r.Client, r.SubmitJob(noted).Name)

	for _, fault := range faults {
		fault.Await()
	}
	r.AwaitClean() // none of those could have landed, so no name is held
	r.share.WantRuns(1)
}

func TestCreateThatTimesOutShowsAndIsLogged(t *testing.T) {
	t.Parallel()
	r := start(t)
	first := r.kube.Hold(jobCreates, nil)
	second := r.kube.Hold(jobCreates, nil)
	name := r.SubmitJob(noted).Name
	first.Await()

	r.AwaitCause(name, batch.ReasonCreateFailed, "timed out", "webhook")
	r.awaitLog("a create timed out")

	second.Await()
	r.kube.Cut()
	wantOneRun(r.Client, name)
}

func TestCreateIsBrokenOffWhenTheLeaseRunsOut(t *testing.T) {
	t.Parallel()
	r := start(t)
	held := r.kube.Hold(jobCreates, nil)
	r.SubmitJob(noted)
	held.Await()

	r.postgres.Down()

	r.awaitLog("context canceled") // and not the create's own time-out
}

func TestCreateThatSucceedsButAnswers500IsAdopted(t *testing.T) {
	t.Parallel()
	r := start(t, "cluster: {holdNameFor: 2s}")
	r.kube.DelayWatches() // so the worker can learn of the Job only from the second create's AlreadyExists
	fault := r.kube.PassThenAnswer(jobCreates, timedOut)

	name := r.SubmitJob(noted).Name

	fault.Await()
	r.AwaitJob(name, "adoption", func(job api.JobStatus) bool { return job.Created != nil })
	r.kube.ResumeWatches()
	wantOneRun(r.Client, name)
	r.AwaitClean()
	r.share.WantRuns(1)
}

func TestKillBetweenCreateAndCommitRunsTheWorkOnce(t *testing.T) {
	t.Parallel()
	r := prepare(t, "cluster: {holdNameFor: 2s}")
	first := r.StartProcess()
	r.awaitLog("watching the cluster")
	r.kube.DelayWatches()
	fault := r.kube.PassThenAnswer(jobCreates, nil)
	name := first.SubmitJob(noted).Name
	fault.Await()

	first.Kill()

	if uid := query[string](r.Env, "SELECT uid FROM attempts"); uid != "" {
		t.Fatalf("the kill came after the commit of UID %s", uid)
	}
	r.second.Start()
	wantOneRun(r.second.Client, name)
	r.AwaitClean()
	r.share.WantRuns(1)
}

func TestLateCreateCannotRunAFinishedJobAgain(t *testing.T) {
	t.Parallel()
	r := start(t, "cluster: {resync: 500ms}")
	late := r.kube.Hold(jobCreates, timedOut)
	name := r.SubmitJob(noted).Name
	wantOneRun(r.Client, name)
	laterJob := r.SubmitJob("{}").Name
	wantOneRun(r.Client, laterJob)
	r.AwaitGone(laterJob) // by now the first job's clean-up has run too

	if code := late.Land(); code != http.StatusConflict {
		t.Errorf("the late create got %d", code)
	}
	r.share.WantRuns(1)
}

func TestLateCreateCannotStartAStoppedJob(t *testing.T) {
	t.Parallel()
	r := start(t)
	late := r.kube.Hold(jobCreates, nil)
	name := r.SubmitJob(noted).Name
	late.Await()

	r.Post("/jobs/"+name+"/stop", nil)
	r.kube.Cut()

	r.AwaitEnd(name, api.StateStopped, batch.ReasonStopRequested)
	if code := late.Land(); code != http.StatusConflict {
		t.Errorf("the late create got %d", code)
	}
	if jobs := r.KubeJobs(name); len(jobs) != 1 || jobs[0].Labels[kube.LabelPlaceholder] != "true" {
		t.Errorf("the name is not held by a placeholder: %s", harness.JSON(jobs))
	}
	r.share.WantRuns(0)
}

func TestCreateThatLandsAfterTheNameIsFreeIsSwept(t *testing.T) {
	t.Parallel()
	r := start(t, "cluster: {holdNameFor: 1s}")
	late := r.kube.Hold(jobCreates, nil)
	name := r.SubmitJob(noted).Name
	late.Await()
	r.Expect(http.StatusOK, http.MethodDelete, "/jobs/"+name, nil)
	r.kube.Cut()
	r.AwaitReaped()
	r.AwaitClean()

	if code := late.Land(); code != http.StatusCreated {
		t.Fatalf("the late create got %d", code)
	}

	r.AwaitClean()
	r.share.WantRuns(0) // its Secret had gone
}

func TestStopStaysAStopWhenThePlaceholderIsDenied(t *testing.T) {
	t.Parallel()
	r := start(t, "cluster: {holdNameFor: 12s}")
	late := r.kube.Hold(jobCreates, nil)
	denied := apierrors.NewBadRequest(`admission webhook "policy.example.com" denied the request: unknown registry`)
	denial := r.kube.Answer(jobCreates, denied)
	name := r.SubmitJob(noted).Name
	late.Await()

	r.Post("/jobs/"+name+"/stop", nil)
	r.kube.Cut()

	denial.Await()
	r.AwaitEnd(name, api.StateStopped, batch.ReasonStopRequested)
	r.AwaitClean()
}

func TestSubmitAndStopAtOnceLeavesNothingUnfinished(t *testing.T) {
	t.Parallel()
	r := start(t, "        terminationGracePeriodSeconds: 1")
	for i := range 200 {
		name := r.SubmitJob(harness.Shell(harness.UntilStopped)).Name
		// Most stops arrive while the job is queued or claimed. Every 25th waits until its Job has been created.
		if i%25 == 0 {
			harness.Await(t, "the create", func() bool {
				_, err := r.Kube.BatchV1().Jobs(r.Namespace).Get(t.Context(), name, metav1.GetOptions{})
				return err == nil
			}, func(so bool) bool { return so })
		}
		r.Post("/jobs/"+name+"/stop", nil)
	}

	harness.Await(t, "every job to stop", func() int {
		return len(harness.Decode[[]api.JobStatus](t, r.Get("/jobs?phase=Stopped&limit=200")))
	}, func(stopped int) bool { return stopped == 200 })
	r.AwaitClean()
}
