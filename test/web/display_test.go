//go:build web

package web_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestAReportsNumbersAreShownTruly(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	job := runScript(e, harness.UntilStopped, api.StateRunning)
	e.Expect(200, "PUT", "/jobs/"+job.Name+"/report", `{"progress": 0.996, "metrics": {"bytes": 25000000000}, "result": 9007199254740993}`)

	b := openTab(t, e.URL+jobsPage+"/"+job.Name)

	b.want(`document.querySelector("#metrics dd").textContent`, "25000000000")
	b.want(`document.querySelector("#report b").textContent`, "99.6%")
	b.want(`document.querySelector("#result").textContent`, "9007199254740993")
	b.do(chromedp.Navigate(e.URL + jobsPage))
	b.lacks("100%")
}

func TestAReportThatWasNotStoredSaysWhyOnItsJobAndAttempt(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	job := runScript(e, `test $BATCHYARD_ATTEMPT -gt 1 || echo '{"metrics": {"loss": 0.5, "converged": true}}' >"$BATCHYARD_REPORT_FILE"`, api.StateSucceeded)
	b := openTab(t, e.URL+jobsPage)
	b.await("#jobs", "Report not stored in full")
	b.press("a.row")
	b.await("#report-error", "converged")
	b.await("#metrics", "0.5")

	e.Post("/jobs/"+job.Name+"/restart", nil)
	b.await("#attempt-2", "Succeeded")
	b.awaitCount("#report-error", 0)
	b.await("#attempt-1", "Report not stored in full")
	b.press("#attempt-1 a")
	b.await("#report-error", "converged")
}

func TestARunningOrStoppingJobShowsTheAPIsMessage(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("    podTemplate: {spec: {terminationGracePeriodSeconds: 600}}"))
	// The script ends when the test's directory goes.
	request := harness.Shell(`trap '' TERM; echo ready; while test -d "$DIRECTORY"; do sleep 1; done`)
	request.Variables = api.EnvVars{"DIRECTORY": t.TempDir()}
	job := e.SubmitJob(request)
	b := openTab(t, e.URL+jobsPage+"/"+job.Name)
	b.await(".log", "ready")
	b.await("#message", e.AwaitStatus(job.Name, api.StateRunning).Message)

	e.Post("/jobs/"+job.Name+"/stop", nil)

	b.await("#why", "Why it is stopping")
	harness.Await(t, "the page to show the API's message", func() [2]string {
		return [2]string{harness.Must(b.evaluate(`document.querySelector("#why").textContent`))(t), e.Job(job.Name).Message}
	}, func(texts [2]string) bool { return strings.Contains(texts[0], texts[1]) })
}

func TestLongIDsThatDifferAtTheEndLookDifferent(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	long := strings.Repeat("survey_2026_north_", 8)
	batch := e.SubmitBatch(api.BatchScheduleDescription{
		BatchID:                 long + "batch",
		Suspend:                 true,
		JobScheduleDescriptions: []api.JobScheduleDescription{{JobID: long + "001"}, {JobID: long + "002"}},
	})
	b := openTab(t, "about:blank")
	for _, width := range []int64{1280, 360} {
		b.do(chromedp.EmulateViewport(width, 900))
		for _, page := range []string{batchesPage, jobsPage, batchesPage + "/" + batch.Name} {
			b.do(chromedp.Navigate(e.URL + page))
			b.want(`(cell => cell.querySelector("a").getBoundingClientRect().right <= cell.getBoundingClientRect().right)(document.querySelector("td.name"))`, "true")
		}
	}
}

func TestAPayloadFromASecretIsNamed(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	job := e.SubmitJob(`{"suspend": true, "payloadSecretRef": {"name": "survey-input", "key": "north.json"}}`)
	b := openTab(t, e.URL+jobsPage+"/"+job.Name)
	b.await("#payload", "survey-input")
	b.await("#payload", "north.json")
	b.lacks("None was sent")
}

func TestAnOpenEndedBatchStatesItsCapAndNoShareDone(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	b := openTab(t, e.URL+submitPage)
	b.fill("#request", `{"suspend": true, "until": "succeeded >= 9000", "count": 5000, "maxParallel": 2, "jobScheduleDescriptions": [{}]}`)
	b.press("#check")
	b.await("#checked", "up to 5,000 jobs")

	b.press("#send")

	b.await("#notices", "up to 5,000 jobs")
	b.await("#summary", "0 finished, of at most 5,000")
	b.awaitCount(".bar", 0)
	b.want(`document.title.includes("/")`, "false")
	b.do(chromedp.Navigate(e.URL + batchesPage))
	b.await("#batches", "0 finished, of at most 5,000")
	b.awaitCount(".bar", 0)
}
