//go:build web

package web_test

import (
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestRepeatedClicksOnASlowLinkActOnce(t *testing.T) {
	t.Parallel()
	for _, action := range []string{"stop", "delete"} {
		t.Run(action, func(t *testing.T) {
			t.Parallel()
			e := harness.New(t, harness.Config())
			network := newLink(t, e)
			b := openTab(t, network.URL+jobsPage+"/"+submitHeldJob(e, "").Name)
			b.press("#" + action + " [data-asks]")
			button := b.middle("dialog[open] .primary")
			release := network.holdReplies()

			b.click(button, 1)
			network.awaitPosts(1)
			b.click(button, 2)
			b.click(button, 1)
			release()

			b.await("#notices", action)
			b.awaitCount("#notices p, #problem", 1)
			if posts := network.posts.Load(); posts != 1 {
				t.Errorf("the browser sent %d requests", posts)
			}
		})
	}
}

func TestADoubleClickOnSuspendDoesNotResume(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	batch := e.SubmitBatch(api.BatchScheduleDescription{
		After:                   []string{submitHeldBatch(e, "", 1).Name},
		JobScheduleDescriptions: make([]api.JobScheduleDescription, 1),
	})
	network := newLink(t, e)
	b := openTab(t, network.URL+batchesPage+"/"+batch.Name)

	b.click(b.middle("#suspend button"), 1)
	b.click(b.middle("#resume button"), 2)

	b.press("#delete [data-asks]")
	b.press("dialog[open] .primary")
	b.await("#notices", "deleted")
	if posts := network.posts.Load(); posts != 2 {
		t.Errorf("the browser sent %d requests, want the suspend and the delete", posts)
	}
}

func TestARestartWithWrongSettingsKeepsItsDialogOpen(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ settings, problem string }{
		"an unknown field": {`{"MODE": "good"}`, "MODE"},
		"a wrong type":     {"timeLimitSeconds: soon", "timeLimitSeconds"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := harness.New(t, harness.Config())
			batch := submitHeldBatch(e, "", 1)
			job := batch.JobStatuses[0].Name
			e.Post("/jobs/"+job+"/stop", nil)
			b := openTab(t, "about:blank")

			for _, place := range []struct{ page, action string }{
				{batchesPage + "/" + batch.Name, "#restart-stopped"},
				{jobsPage + "/" + job, "#restart"},
			} {
				b.do(chromedp.Navigate(e.URL + place.page))
				b.press(place.action + " [data-asks]")
				b.fill("dialog[open] textarea", test.settings)
				b.press("dialog[open] .primary")
				b.await("dialog[open] [role=alert]", test.problem)
				b.await("dialog[open] [role=alert]", "Nothing was restarted")
				b.want(`document.querySelector("dialog[open] textarea").value`, test.settings)
			}
			if attempt := e.Job(job).Attempt; attempt != 1 {
				t.Errorf("the job is at attempt %d after restarts that were refused", attempt)
			}

			b.fill("dialog[open] textarea", "variables: {MODE: good}")
			b.press("dialog[open] .primary")
			b.await("#attempts", "Attempt 2")
		})
	}
}

func TestAnActionLostToAnEndedSessionSaysSo(t *testing.T) {
	t.Parallel()
	e := guarded(t)
	job := submitHeldJob(e, "")
	b := openTab(t, e.URL+jobsPage+"/"+job.Name)
	b.signIn()
	b.press("#stop [data-asks]")
	submitter := b.openSibling(e.URL + submitPage)
	submitter.fill("#request", "# typed with care")

	revokeToken(e)

	b.press("dialog[open] .primary")
	b.await("dialog[open] [role=alert]", "nothing was done")
	submitter.press("#send")
	submitter.await("form [role=alert]", "nothing was done")
	submitter.want(`document.querySelector("#request").value`, "# typed with care")
	if status := e.Job(job.Name).Status; status != api.StateWaiting {
		t.Errorf("the job is %s", status)
	}
}

func TestBackAfterCheckAndSubmitGivesTheRequestToEdit(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	b := openTab(t, e.URL+submitPage)
	b.press("[name=switch][value=job]")
	b.await("[value=job][aria-current=true]", "")
	b.fill("#request", "jobId: first\nsuspend: true")
	b.press("#check")
	b.await("#checked", "would make 1 job")
	b.press("#send")
	b.await("h1", "first")

	b.want("history.back()", "undefined")

	b.awaitValue(`document.readyState === "complete" && document.querySelector("#request").value`, "jobId: first\nsuspend: true")
	b.fill("#request", "jobId: second\nsuspend: true")
	b.press("#send")
	b.await("h1", "second")
	wantListed(e, "/jobs", 2)
}

func TestACheckGoesWhenTheRequestIsEdited(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	b := openTab(t, e.URL+submitPage)
	b.press("#check")
	b.await("#checked", "is valid")

	b.focus("#request")
	b.do(chromedp.KeyEvent("]"))

	b.awaitCount("#checked", 0)
}

func TestASubmitWhoseReplyIsLostCanBeSentAgain(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	network := newLink(t, e)
	b := openTab(t, network.URL+submitPage+"?kind=job")
	b.fill("#request", "jobId: once\nsuspend: true")
	network.losesReplies.Store(true)
	b.press("#send")
	b.await("form [role=alert]", "may or may not")

	network.losesReplies.Store(false)
	b.press("#send")

	b.await("h1", "once")
	wantListed(e, "/jobs", 1)
}

func TestACheckDoesNotVouchForWhatWasTypedMeanwhile(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	network := newLink(t, e)
	b := openTab(t, network.URL+submitPage)
	release := network.holdReplies()
	b.press("#check")
	network.awaitPosts(1)

	b.focus("#request")
	b.do(chromedp.KeyEvent("]"))
	release()

	b.awaitCount("form[aria-busy]", 0)
	b.lacks("is valid")
}

func TestARestartWhoseReplyIsLostDoesNotSwallowALaterOne(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	job := submitHeldJob(e, "").Name
	e.Post("/jobs/"+job+"/stop", nil)
	network := newLink(t, e)
	b := openTab(t, network.URL+jobsPage+"/"+job)
	network.losesReplies.Store(true)
	b.press("#restart [data-asks]")
	b.press("dialog[open] .primary")
	b.await("dialog[open] [role=alert]", "may or may not")
	b.press("dialog[open] [formmethod=dialog]")
	network.losesReplies.Store(false)
	e.Post("/jobs/"+job+"/stop", nil)
	b.await("#attempts", "Attempt 2")

	b.press("#restart [data-asks]")
	b.press("dialog[open] .primary")

	b.await("#notices", "restart")
	if attempt := e.Job(job).Attempt; attempt != 3 {
		t.Errorf("the job is at attempt %d after two restarts", attempt)
	}
}

func TestRestartPromisesNoAttemptThatItCannotGive(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	batch := e.SubmitBatch(api.BatchScheduleDescription{
		Suspend:                 true,
		JobScheduleDescriptions: []api.JobScheduleDescription{{JobID: "first"}, {DependsOn: []string{"first"}}},
	})
	b := openTab(t, e.URL+jobsPage+"/"+batch.JobStatuses[1].Name)
	b.press("#restart [data-asks]")
	b.await("dialog[open]", "keeps its attempt")

	e.Post("/jobs/"+batch.JobStatuses[0].Name+"/stop", nil)

	b.await("dialog[open]", "stays stopped")
}

func TestResumingAMemberSaysThatItsBatchStillHoldsIt(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	batch := submitHeldBatch(e, "", 1)
	b := openTab(t, e.URL+jobsPage+"/"+batch.JobStatuses[0].Name)

	b.press("#resume button")

	b.await("#notices", "is resumed too")
}
