package scenarios_test

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/test/harness"
)

func history(c harness.Client, name string) string {
	var ends []string
	for _, attempt := range c.Attempts(name) {
		ends = append(ends, strings.TrimSuffix(string(attempt.Phase)+":"+attempt.Reason, ":"))
	}
	return strings.Join(ends, " ")
}

func TestRestartWorksFromEveryPhase(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	e := harness.New(t, share.Config())
	job := harness.Shell(`trap 'exit 143' TERM; ` + harness.NoteRun + `case $BATCHYARD_ATTEMPT in 1|2) sleep 3600 & wait;; 3) exit 1;; esac`)
	job.Suspend = true
	name := e.SubmitJob(job).Name
	restart := func() { e.Post("/jobs/"+name+"/restart", nil) }

	restart()
	e.Post("/jobs/"+name+"/resume", nil)
	share.AwaitRuns(1)
	restart()
	share.AwaitRuns(2)
	e.Post("/jobs/"+name+"/stop", nil)
	for _, end := range []api.State{api.StateStopped, api.StateFailed, api.StateSucceeded} {
		e.AwaitStatus(name, end)
		restart()
	}

	last := e.AwaitStatus(name, api.StateSucceeded)
	want(t, "history", history(e.Client, name), "Stopped:Restarted Stopped:StopRequested Failed:NonZeroExitCode Succeeded Succeeded")
	if last.Restart == "" || last.Failed != 0 || len(last.PodStatuses) != 1 {
		t.Errorf("the last attempt shows as %s", harness.JSON(last))
	}
	share.WantRuns(5)
	e.AwaitClean()
}

func TestOneRestartRunsOnceEvenAcrossARestartOfTheScheduler(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	e := harness.New(t, share.Config())
	name := e.SubmitJob(harness.Shell(harness.NoteRun + "exit 1")).Name
	e.AwaitStatus(name, api.StateFailed)
	e.Post("/jobs/"+name+"/restart", nil)
	e.AwaitStatus(name, api.StateFailed)

	e.Stop()
	e.Start()

	e.AwaitStatus(e.SubmitJob("{}").Name, api.StateSucceeded) // the new worker has been through the queue
	want(t, "history", history(e.Client, name), "Failed:NonZeroExitCode Failed:NonZeroExitCode")
	share.WantRuns(2)
}

func TestRestartRerunsOnlyTheFailedJobsWithAFixedImage(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	e := harness.New(t, share.Config())
	// The process node ignores images, so there the first attempt fails by itself.
	broken := harness.Shell(`test $BATCHYARD_ATTEMPT = 2`)
	broken.Image = "localhost/broken:1"
	broken.StartTimeoutSeconds = new(int64(2))
	b := e.SubmitBatch(harness.Jobs(harness.Shell(harness.NoteRun), broken))
	want(t, "outcome", e.AwaitCompleted(b.Name).Outcome, api.OutcomeFailed)

	e.Post("/batches/"+b.Name+"/restart?phase=Failed", `{"image":"localhost/busybox:1","startTimeoutSeconds":0}`)

	wantSuccess(e, b)
	attempts := e.Attempts(b.JobStatuses[1].Name)
	want(t, "images", attempts[0].Image+" "+attempts[1].Image, "localhost/broken:1 localhost/busybox:1")
	share.WantRuns(1)
}

func TestRestartsWhileTheOldJobTerminatesNeverClash(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	e := harness.New(t, share.Config(longGrace))
	job := harness.Gated(`echo $BATCHYARD_ATTEMPT >>/share/sigterms; until [ -e /share/exit$BATCHYARD_ATTEMPT ]; do sleep 0.2; done; exit 1`)
	job.RestartPolicy = &api.RestartPolicy{When: api.RestartWhenOnFailure, MaxRestarts: new(int32(1))}
	name := e.SubmitJob(job).Name

	for attempt := 1; attempt <= 4; attempt++ {
		share.AwaitRuns(attempt)
		e.Post("/jobs/"+name+"/restart", nil)
		harness.Await(t, "SIGTERM",
			func() string { return share.Read("sigterms") },
			func(noted string) bool { return strings.Contains(noted, fmt.Sprint(attempt)) },
		)
		e.Post("/jobs/"+name+"/restart", nil)
		want(t, "Kubernetes Jobs", len(e.KubeJobs(name)), 1)
		share.Touch(fmt.Sprint("exit", attempt))
	}
	share.Finish()

	last := e.AwaitStatus(name, api.StateSucceeded)
	want(t, "history", history(e.Client, name), strings.Repeat("Stopped:Restarted ", 4)+"Succeeded")
	want(t, "restarts, failures and pods", fmt.Sprint(last.Restarts, last.Failed, len(last.PodStatuses)), "0 0 1")
	share.WantRuns(5)
}

// From the tenth attempt on, Kubernetes shortens the Job's name in the names of its pods.
func TestLongestNamesAndATenthRestartStayValid(t *testing.T) {
	t.Parallel()
	const id = "a b/c@æ-"
	component := "a2345678901-" + strings.Repeat("x", 38)
	e := harness.New(t, strings.ReplaceAll(harness.Config(portsUnlessShared(t, "{name: http, port: 9000}"),
		`    podTemplate: {spec: {volumes: [{name: late, secret: {secretName: late}}], containers: [{name: compute, volumeMounts: [{name: late, mountPath: /late}]}]}}`),
		"compute", component))
	job := harness.Shell(`test "$BATCHYARD_JOB_ID" = "` + id + `"`)
	job.JobID = id
	job.Suspend = true
	name := e.SubmitJob(job).Name
	for range 10 {
		e.Post("/jobs/"+name+"/stop", nil)
		e.Post("/jobs/"+name+"/restart", nil)
	}
	e.Post("/jobs/"+name+"/resume", nil)

	e.AwaitCause(name, batch.ReasonMissingSecret, `"late"`)
	createSecret(e, "late", nil, nil)

	last := e.AwaitStatus(name, api.StateSucceeded)
	want(t, "id and attempt", fmt.Sprint(last.JobID, last.Attempt), id+"11")
	want(t, "faults in the Job's name", len(validation.IsDNS1035Label(e.Attempts(name)[10].Name)), 0)
}

func TestMaxParallelHoldsAcrossARestartOfTheScheduler(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	e := harness.New(t, share.Config("    maxParallel: 1", `  - {name: other, image: "localhost/busybox:1", command: ["true"]}`))
	alone := harness.Shell(`mkdir /share/lock || exit 1; ` + harness.NoteRun + harness.UntilFinish + `rmdir /share/lock`)
	b := e.SubmitBatch(harness.Jobs(alone, alone))
	share.AwaitRuns(1)

	e.Stop()
	e.Start()

	other := e.Component("other")
	other.AwaitStatus(other.SubmitJob("{}").Name, api.StateSucceeded) // the new worker has been through the queue
	e.AwaitCause(b.JobStatuses[1].Name, batch.ReasonComponentMaxParallel)
	share.Finish()
	wantSuccess(e, b)
	share.WantRuns(2)
}
