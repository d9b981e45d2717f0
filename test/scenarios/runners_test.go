package scenarios_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/app"
	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/internal/runner/protocol"
	"github.com/batchyard/batchyard/test/harness"
)

// sharing describes a batch whose jobs run in at most so many shared pods.
func sharing(pods int32, jobs ...api.JobScheduleDescription) api.BatchScheduleDescription {
	request := harness.Jobs(jobs...)
	request.ReusePods = new(true)
	request.MaxParallel = pods
	return request
}

func TestAFewPodsRunManyJobsAndLeaveNothingBehind(t *testing.T) {
	t.Parallel()
	env := harness.New(t, harness.Config())

	const script = `cat $BATCHYARD_PAYLOAD_FILE; echo " $BATCHYARD_JOB_INDEX"; echo '{"message":"done"}' >$BATCHYARD_REPORT_FILE`
	var jobs []api.JobScheduleDescription
	for i := range 60 {
		job := harness.Shell(script)
		job.Payload = fmt.Sprint("payload-", i)
		jobs = append(jobs, job)
	}
	done := env.AwaitCompleted(env.SubmitBatch(sharing(3, jobs...)).Name)
	if done.Outcome != api.OutcomeSucceeded || !done.ReusePods {
		t.Fatalf("the batch ended as %s", harness.JSON(done))
	}

	pods := map[string]bool{}
	for i, job := range done.JobStatuses {
		pods[job.PodStatuses[0].Name] = true
		measured := job.Usage != nil && job.Usage.Seconds > 0 && job.Usage.CPUSeconds != nil && *job.Usage.PeakMemoryBytes > 0
		if !measured || job.Report == nil || job.Report.Message != "done" {
			t.Errorf("job %d lacks its usage or its report: %s", i, harness.JSON(job))
		}
		log := string(env.Get("/jobs/" + job.Name + "/logs").Body)
		if want := fmt.Sprintf("payload-%d %d", i, i); strings.TrimSpace(log) != want {
			t.Errorf("job %d logged %q, want %q", i, log, want)
		}
	}
	if len(pods) > 3 {
		t.Errorf("maxParallel is 3, and the jobs ran in %d pods", len(pods))
	}
	env.AwaitClean()
}

// podOf names the shared pod of the job's latest run.
func podOf(job api.JobStatus) string { return job.PodStatuses[len(job.PodStatuses)-1].Name }

func TestJobsShareAPodOnlyIfTheyAskForTheSameOne(t *testing.T) {
	t.Parallel()
	env := harness.New(t, harness.Config())
	as := func(user int64) api.JobScheduleDescription {
		job := harness.Shell("id -u")
		job.RunAsUser = &user
		return job
	}
	done := env.AwaitCompleted(env.SubmitBatch(sharing(1, as(1001), as(1002), as(1001), as(1002))).Name)
	wantUsers := func(jobs []api.JobStatus, users ...string) {
		t.Helper()
		for i, job := range jobs {
			if log := strings.TrimSpace(string(env.Get("/jobs/" + job.Name + "/logs").Body)); log != users[i] {
				t.Errorf("job %d ran as %q, want %s", i, log, users[i])
			}
		}
	}
	wantUsers(done.JobStatuses, "1001", "1002", "1001", "1002")

	// Overrides give these two the same shape, which is only a hash.
	env.Post("/batches/"+done.Name+"/suspend", nil)
	env.Post("/jobs/"+done.JobStatuses[0].Name+"/restart", `{"runAsUser": 1003}`)
	env.Post("/jobs/"+done.JobStatuses[2].Name+"/restart", `{"runAsUser": 1004}`)
	env.Post("/batches/"+done.Name+"/resume", nil)
	wantUsers(env.AwaitCompleted(done.Name).JobStatuses, "1003", "1002", "1004", "1002")

	env.Expect(http.StatusUnprocessableEntity, http.MethodPost, "/batches/"+done.Name+"/restart", `{"command": []}`)
}

func TestAJobStartsWithNothingOfTheJobBeforeIt(t *testing.T) {
	t.Parallel()
	env := harness.New(t, harness.Config())
	first := harness.Shell(`setsid sleep 4321 & echo '{"message":"first"}' >$BATCHYARD_REPORT_FILE`)
	first.Payload = "secret"
	first.Variables = api.EnvVars{"ONLY_FIRST": "1"}
	second := harness.Shell(`test ! -e $BATCHYARD_PAYLOAD_FILE && test -z "$ONLY_FIRST" && ! grep -qs '432[1]' /proc/*/cmdline`)

	jobs := env.AwaitCompleted(env.SubmitBatch(sharing(1, first, second)).Name).JobStatuses
	if jobs[1].Status != api.StateSucceeded || jobs[1].Report != nil || podOf(jobs[0]) != podOf(jobs[1]) {
		t.Errorf("the jobs ended as %s", harness.JSON(jobs))
	}
}

func TestAnEvictedRunnerCostsOnlyTheJobThatItRan(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	env := harness.New(t, share.Config())
	quick := harness.Shell(harness.NoteRun)
	submitted := env.SubmitBatch(sharing(1, quick, harness.Gated("echo goodbye; exit 0"), quick))
	share.AwaitRuns(2)

	victim := env.AwaitStatus(submitted.JobStatuses[1].Name, api.StateRunning)
	if err := env.Kube.CoreV1().Pods(env.Namespace).Delete(t.Context(), podOf(victim), metav1.DeleteOptions{}); err != nil {
		t.Fatal(err)
	}
	env.AwaitEnd(victim.Name, api.StateFailed, batch.ReasonEvicted)
	if log := string(env.Get("/jobs/" + victim.Name + "/logs").Body); !strings.Contains(log, "goodbye") {
		t.Errorf("the victim's log is %q", log)
	}
	if counts := env.AwaitCompleted(submitted.Name).Counts; counts.Succeeded != 2 {
		t.Errorf("the counts are %+v", counts)
	}
	share.WantRuns(3)
}

func TestRunnersMakeRoomForAnotherBatch(t *testing.T) {
	t.Parallel()
	env := harness.New(t, harness.Config("    maxParallel: 2"))
	endless := sharing(0, harness.Shell("sleep 0.2"))
	endless.Count = new(int32(5000))
	large := harness.Decode[api.BatchStatus](t, env.Post("/batches?jobs=false", endless))
	running := func() int {
		return harness.Decode[api.BatchStatus](t, env.Get("/batches/"+large.Name+"?jobs=false")).Counts.Running
	}
	harness.Await(t, "two runners", running, func(n int) bool { return n == 2 })

	env.AwaitStatus(env.SubmitJob(harness.Shell("true")).Name, api.StateSucceeded)
	harness.Await(t, "the slot to come back", running, func(n int) bool { return n == 2 })
}

func TestLongJobsGetMoreRunnersWithoutAMaxParallel(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	env := harness.New(t, share.Config())
	request := sharing(0, harness.Gated("exit 1"))
	request.Count = new(int32(10))
	name := env.SubmitBatch(request).Name

	share.AwaitRuns(10)
	if runners := len(env.KubeJobs("")); runners != 10 {
		t.Errorf("10 jobs have %d runners", runners)
	}
	share.Finish()
	env.AwaitCompleted(name)
}

func TestPodsThatCannotStartKeepNoOtherKindFromRunning(t *testing.T) {
	t.Parallel()
	env := harness.New(t, harness.Config())
	huge := harness.Shell("true")
	huge.Resources = &api.Resources{Requests: api.ResourceList{"cpu": "500"}}
	jobs := append(slices.Repeat([]api.JobScheduleDescription{huge}, 20), harness.Shell("true"))
	name := env.SubmitBatch(sharing(0, jobs...)).Name

	env.AwaitStatus(batch.JobName(name, 20), api.StateSucceeded)
	env.AwaitCause(batch.JobName(name, 19), batch.ReasonUnschedulable, "")
}

func TestEveryPodOutlastsTheTimeLimitsOfItsJobs(t *testing.T) {
	t.Parallel()
	env := harness.New(t, harness.Config())
	// keepFinishedFor would not do, since a shared pod is deleted if its node is slow to report its end.
	podNamed := env.RecordPods()
	var jobs []api.JobScheduleDescription
	for _, limit := range []int64{60, 40_000, 60, 60, 60, 60, 50_000, 60} {
		job := harness.Shell("true")
		job.TimeLimitSeconds = &limit
		jobs = append(jobs, job)
	}
	done := env.AwaitCompleted(env.SubmitBatch(sharing(2, jobs...)).Name)

	for i, job := range done.JobStatuses {
		pod := podNamed(podOf(job))
		if deadline := *pod.Spec.ActiveDeadlineSeconds; deadline < *jobs[i].TimeLimitSeconds {
			t.Errorf("a job with a limit of %d ran in a pod with a deadline of %d", *jobs[i].TimeLimitSeconds, deadline)
		}
	}
}

func TestJobsThatAwaitARetryEndWithAStopAndGoWithTheirBatch(t *testing.T) {
	t.Parallel()
	env := harness.New(t, harness.Config())
	job := harness.Shell("exit 1")
	job.BackoffLimit = new(int32(100))
	name := env.SubmitBatch(sharing(1, job, job)).Name
	env.AwaitCause(batch.JobName(name, 1), batch.ReasonRetrying, "")

	first := batch.JobName(name, 0)
	env.Expect(http.StatusOK, http.MethodPost, "/jobs/"+first+"/stop", nil)
	env.AwaitStatus(first, api.StateStopped)
	env.Expect(http.StatusOK, http.MethodDelete, "/batches/"+name, nil)
	removing := func() int {
		return len(harness.Decode[[]api.BatchStatus](t, env.Get("/batches?includeRemoving")))
	}
	harness.Await(t, "the batch to be reaped", removing, func(n int) bool { return n == 0 })
}

// The job has no short start time-out, since on a busy node that would run out before the pod had started.
// TestARunnerThatNeverCallsFailsItsJobsAtTheStartTimeout in internal/batch covers the time-out.
func TestJobsSayThatTheirRunnerCannotReachTheServer(t *testing.T) {
	t.Parallel()
	env := harness.New(t, harness.Config("url: "+harness.RefusingURL(t)))
	job := harness.Shell("true")
	job.ReusePods = new(true)
	name := env.SubmitJob(job).Name

	env.AwaitCause(name, batch.ReasonStarting, "has yet to reach the server")
	if listed := harness.Decode[[]api.JobStatus](t, env.Get("/jobs?reason=Starting")); len(listed) != 1 {
		t.Errorf("a list by that reason has %d jobs", len(listed))
	}
	env.Post("/jobs/"+name+"/stop", nil)
	env.AwaitStatus(name, api.StateStopped)
	env.AwaitClean()
}

func TestReusePodsIsRefusedWhereNoRunnerCouldWork(t *testing.T) {
	t.Parallel()
	for missing, remove := range map[string]func(*app.Options){
		"runner.image": func(o *app.Options) { o.RunnerImage = "" },
		"url":          func(o *app.Options) { o.JobAddress = nil },
	} {
		env := harness.Prepare(t, harness.Config())
		remove(&env.Options)
		env.Start()
		reply := env.Expect(http.StatusUnprocessableEntity, http.MethodPost, "/batches", sharing(0, harness.Shell("true")))
		if !strings.Contains(string(reply.Body), "needs "+missing) {
			t.Errorf("without %s the reply is %s", missing, reply.Body)
		}

		scheduled := harness.Config("    reusePods: true", "    cron: {schedules: ['@daily'], concurrency: Allow}")
		err := env.App.Reload(t.Context(), harness.Must(config.Parse([]byte(scheduled)))(t))
		if err == nil || !strings.Contains(err.Error(), "needs "+missing) {
			t.Errorf("without %s a schedule gives %v", missing, err)
		}
	}
}

func TestARunnersTokenReachesOnlyItsOwnExchange(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	admin := "auth: {tokens: [{name: admin, role: admin, sha256: " + auth.Digest("admin") + "}]}"
	env := harness.New(t, share.Config(admin))
	env.Token = "admin"
	const script = `cat /batchyard-runner/auth/token >/share/runner; cat $BATCHYARD_TOKEN_FILE >/share/job; `
	name := env.SubmitBatch(sharing(1, harness.Shell(script+harness.NoteRun+harness.UntilFinish))).Name
	share.AwaitRuns(1)

	const takeOver = `{"process": "another", "number": 2, "result": {"ending": "Exited"}}`
	exchange := func(token string, code int) {
		t.Helper()
		client := harness.Client{T: t, URL: env.URL, Base: "/", Token: token}
		client.Expect(code, http.MethodPost, protocol.ExchangePath, takeOver)
	}
	exchange("admin", http.StatusUnauthorized)
	exchange(share.Read("job"), http.StatusUnauthorized)
	exchange(share.Read("runner"), protocol.StatusRefused)
	runner := harness.Client{T: t, URL: env.URL, Base: "/", Token: share.Read("runner")}
	runner.Expect(protocol.StatusRefused, http.MethodPost, protocol.WatchPath, `{"process": "another", "number": 1}`)
	harness.Client{T: t, URL: env.URL, Token: share.Read("runner")}.Expect(http.StatusUnauthorized, http.MethodGet, "/jobs", nil)

	share.Finish()
	if outcome := env.AwaitCompleted(name).Outcome; outcome != api.OutcomeSucceeded {
		t.Errorf("the outcome is %s", outcome)
	}
}

func TestARunnerStaysForTheJobsThatAreAddedToItsBatch(t *testing.T) {
	t.Parallel()
	env := harness.New(t, harness.Config())
	request := sharing(2)
	request.Open = true
	name := env.SubmitBatch(request).Name

	const jobs = 6
	pods := map[string]bool{}
	for range jobs {
		added := addTo(env.Client, name, harness.Shell("true"))
		pods[env.AwaitStatus(added[0].Name, api.StateSucceeded).PodStatuses[0].Name] = true
	}
	// A machine that stalls for longer than a runner waits may cost one more.
	if len(pods) > 2 {
		t.Errorf("%d jobs, added one after another, ran in %d pods", jobs, len(pods))
	}
	env.Post("/batches/"+name+"/stop", nil)
	awaitOverview(env.Client, name, "Stopped StopRequested: Succeeded*6")
	env.AwaitClean()
}
