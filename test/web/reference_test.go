//go:build web

package web_test

import (
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestADoubleClickOnSendSubmitsOnce(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	network := newLink(t, e)
	b := openTab(t, network.URL+"/docs#createJob")
	b.fill("#createJob textarea", `{"suspend": true}`)
	release := network.holdReplies()

	button := b.middle("#createJob .primary")
	b.click(button, 1)
	network.awaitPosts(1)
	b.click(button, 1) // while the reply is on its way
	release()
	b.await("#createJob .log", `"reason": "Suspended"`)
	b.click(b.middle("#createJob .primary"), 2) // after a reply that came between the two clicks

	b.want(`document.querySelector("#createJob output").value`, "200 OK")
	wantListed(e, "/jobs", 1)
}

func TestReferenceShowsAReplysValuesUnchanged(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	job := runScript(e, harness.UntilStopped, api.StateRunning)
	e.Expect(200, "PUT", "/jobs/"+job.Name+"/report", `{"result": {"seed": 9007199254740993, "2": 1.50, "1": [], "text": "a, \"b\": {c}\\"}}`)
	b := openTab(t, e.URL+"/docs#getJob")
	b.fill("#getJob [name=jobName]", job.Name)

	b.press("#getJob .primary")

	b.await("#getJob .log", `
    "result": {
      "seed": 9007199254740993,
      "2": 1.50,
      "1": [],
      "text": "a, \"b\": {c}\\"
    }`)
}

func TestReferenceSendsAsTheVisitorWhoIsSignedIn(t *testing.T) {
	t.Parallel()
	e := guarded(t)
	b := openTab(t, e.URL+"/")
	b.signIn()
	b.do(chromedp.Navigate(e.URL + "/docs#createJob"))
	b.fill("#createJob textarea", `{"jobId": "by-session", "suspend": true}`)

	b.press("#createJob .primary")

	b.await("#createJob .log", `"jobId": "by-session"`)
	b.await("#createJob .command", "curl -X POST '"+e.URL+"/api/v1/jobs'")
	b.await("#createJob .command", "Bearer $BATCHYARD_TOKEN")

	b.press("#getEvents summary")
	b.press("#getEvents .primary")
	b.await("#getEvents output", "200")
	b.openSibling(e.URL + "/").press("#sign-out")
	b.await("#getEvents output", "signed out")
}

func TestReferenceSendsNothingForANameThatIsBlankOrADot(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	job := submitHeldJob(e, "")
	b := openTab(t, e.URL+"/docs#stopJob")
	b.want(`void (window.confirm = () => true)`, "undefined")

	// A browser would shorten /jobs/./stop to /jobs/stop, which stops every job.
	for _, name := range []string{".", " "} {
		b.fill("#stopJob [name=jobName]", name)
		b.press("#stopJob .primary")
		b.await("#stopJob output", "jobName is not a name")
	}

	if status := e.Job(job.Name).Status; status != api.StateWaiting {
		t.Errorf("the job is %s", status)
	}
}
