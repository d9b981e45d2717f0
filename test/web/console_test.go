//go:build web

package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

const markup = `<img id=injected src=x onerror="document.title='run'"><b>bold</b>`

func TestConsoleSubmitsWatchesReadsALogAndRestartsTheFailed(t *testing.T) {
	t.Parallel()
	e := guarded(t)
	flaky := harness.Shell(`echo "attempt $BATCHYARD_ATTEMPT: $TEXT"; test $BATCHYARD_ATTEMPT -gt 1`)
	flaky.JobID = markup
	flaky.Variables = api.EnvVars{"TEXT": markup}
	b := openTab(t, e.URL+"/console/compute/submit")

	b.await("h1", "Sign in")
	b.fill("#token", token)
	b.press("#sign-in")
	request := api.BatchScheduleDescription{Suspend: true, JobScheduleDescriptions: []api.JobScheduleDescription{flaky, {}}}
	b.fill("#request", harness.JSON(request))
	b.press("#send")
	b.await("#summary", "0 of 2 finished")
	b.want("document.cookie", "")

	// Released from outside, so only a live update can show what follows.
	name := harness.Decode[[]api.BatchStatus](t, e.Get("/batches"))[0].Name
	e.Post("/batches/"+name+"/resume", nil)
	b.await("#summary", "2 of 2 finished")
	b.await("#failures", "NonZeroExitCode")
	b.await("#jobs", markup)
	b.want(`document.querySelectorAll("#injected").length + " " + document.querySelectorAll(".track .Failed").length`, "0 1")

	b.do(chromedp.KeyEvent("j"), chromedp.KeyEvent("\r"))
	b.await(".log", "attempt 1: "+markup)
	b.await("h1", markup)
	b.want(`document.querySelectorAll("#injected").length`, "0")

	b.press("#batch")
	b.press("#restart-failed [data-asks]")
	b.await("dialog[open]", "Restart 1 failed job?")
	b.press("dialog[open] .primary")
	b.await("#standing", "Succeeded")
	if jobs := e.Batch(name).JobStatuses; jobs[0].Attempt != 2 || jobs[1].Attempt != 1 {
		t.Errorf("only the failed job should have run again: %s", harness.JSON(jobs))
	}

	b.press("#delete [data-asks]")
	b.do(chromedp.KeyEvent("\r")) // Cancel has the focus
	b.want(`document.querySelector("dialog[open]")`, "null")
	e.Batch(name)
	b.press("#delete [data-asks]")
	b.press("dialog[open] .primary")
	b.await("#empty", "No batches yet")
	b.press("#sign-out")
	b.await("h1", "Sign in")
}

func TestConsoleFollowsARunningJobsLog(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	request := harness.Shell(`trap 'echo last words; exit 143' TERM; printf '\033[31mfirst\033[0m words\n'; sleep 3600 & wait`)
	request.Suspend = true
	job := e.SubmitJob(request)
	b := openTab(t, e.URL+"/console/compute/jobs/"+job.Name)
	b.await("#why", "Suspended")

	e.Post("/jobs/"+job.Name+"/resume", nil)
	b.await(".log", "first words")
	e.Post("/jobs/"+job.Name+"/stop", nil)

	b.await(".log", "first words\nlast words")
	b.await("#standing", "Stopped")
}

func TestLiveUpdatesKeepFocusSelectionTypedTextAndOrder(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	submit := func(id string) string {
		return e.SubmitBatch(api.BatchScheduleDescription{
			BatchID:                 id,
			Suspend:                 true,
			JobScheduleDescriptions: make([]api.JobScheduleDescription, 1),
		}).Name
	}
	first := submit("first")
	second := submit("second")
	b := openTab(t, e.URL+"/console/compute/batches")

	b.do(chromedp.KeyEvent("/"))
	b.fill("#q", "") // unlike a keyboard, chromedp types a key that the page has taken as a shortcut
	b.do(chromedp.KeyEvent("half typ"))
	e.Expect(200, "DELETE", "/batches/"+second, nil)
	submit("third")
	b.await("#batches", "third")
	b.do(chromedp.KeyEvent("ed"))
	b.want(`document.activeElement.value`, "half typed")

	b.focus("#row-" + first + " a")
	selectTime := fmt.Sprintf(`getSelection().selectAllChildren(document.querySelector("#row-%s time")) ?? getSelection()`, first)
	selected := harness.Must(b.evaluate(selectTime))(t)
	submit("fourth")
	b.await("#batches", "fourth")
	if !strings.HasSuffix(selected, " ago") {
		t.Errorf("selected %q, want a time, which changes with each update", selected)
	}
	b.want(`getSelection()`, selected)
	b.want(`document.activeElement.textContent`, "first")
	b.want(`[...document.querySelectorAll("a.row")].map(a => a.textContent)`, "fourth,third,first")
}

func TestConsoleFitsAPhone(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	long := strings.Repeat("long", 100)
	batch := e.SubmitBatch(api.BatchScheduleDescription{
		BatchID:                 long,
		Suspend:                 true,
		JobScheduleDescriptions: []api.JobScheduleDescription{{JobID: long, Payload: long}},
	})
	b := openTab(t, "about:blank")
	b.do(chromedp.EmulateViewport(360, 740))
	const pages = "/console/compute/"
	for _, path := range []string{
		"/",
		pages + "batches",
		pages + "jobs",
		pages + "batches/" + batch.Name,
		pages + "jobs/" + batch.JobStatuses[0].Name,
		pages + "submit",
		pages + "new-schedule",
		"/docs#getJobs",
	} {
		b.do(chromedp.Navigate(e.URL + path))
		b.want(`location.pathname + " overflows by " + (document.documentElement.scrollWidth - document.documentElement.clientWidth)`,
			strings.TrimSuffix(path, "#getJobs")+" overflows by 0")
	}
}

func TestReferenceSendsRequestsWithAToken(t *testing.T) {
	t.Parallel()
	e := guarded(t)
	b := openTab(t, e.URL+"/docs#createJob")
	b.press("#createJob .primary")
	b.await("#createJob output", "401")

	b.fill("#token", token)
	b.fill("#component", "compute")
	b.fill("#createJob textarea", harness.JSON(api.JobScheduleDescription{JobID: "from-the-reference", Suspend: true}))
	b.press("#createJob .primary")
	b.await("#createJob .log", `"jobId": "from-the-reference"`)

	name := harness.Decode[[]api.JobStatus](t, e.Get("/jobs"))[0].Name
	b.press("#getJob summary")
	b.fill("#getJob [name=jobName]", name)
	b.press("#getJob .primary")
	b.await("#getJob .log", `"reason": "Suspended"`)
	b.await("#getJob .command", "/components/compute/api/v1/jobs/"+name)
}
