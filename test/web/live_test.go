//go:build web

package web_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestFocusKeepsNoRowThatHasLeftTheList(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	last := submitHeldJob(e, "last")
	first := submitHeldJob(e, "first")
	b := openTab(t, e.URL+jobsPage+"?phase=Waiting")

	b.do(chromedp.KeyEvent("j"))
	b.want(`document.activeElement.textContent`, "first")
	e.Post("/jobs/"+first.Name+"/stop", nil)
	b.awaitValue(`[...document.querySelectorAll("a.row")].map(a => a.textContent)`, "last")

	b.do(chromedp.KeyEvent("j"))
	e.Expect(200, "DELETE", "/jobs/"+last.Name, nil)
	b.await("#empty", "No jobs match")
	b.awaitCount("a.row", 0)
}

func TestFocusKeepsNoLogOfAnEarlierAttempt(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	job := runScript(e, `echo "output of try $BATCHYARD_ATTEMPT"`, api.StateSucceeded)
	b := openTab(t, e.URL+jobsPage+"/"+job.Name)
	b.await(".log", "output of try 1")
	b.focus(".log")

	e.Post("/jobs/"+job.Name+"/restart", nil)

	b.await("main", "output of try 2")
	b.lacks("output of try 1")
}

func TestSelectionKeepsNoOldStatus(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	job := submitHeldJob(e, "")
	b := openTab(t, e.URL+jobsPage+"/"+job.Name)
	b.want(`getSelection().selectAllChildren(document.querySelector("main"))`, "undefined")

	e.Post("/jobs/"+job.Name+"/stop", nil)

	b.await("#standing", "Stopped")
	b.lacks("Why it waits")
}

func TestAnOpenDialogKeepsItsTextAndCountsTheJobsAnew(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	batch := submitHeldBatch(e, "", 3)
	e.Post("/jobs/"+batch.JobStatuses[0].Name+"/stop", nil)
	b := openTab(t, e.URL+batchesPage+"/"+batch.Name)
	b.press("#restart-stopped [data-asks]")
	b.await("dialog[open]", "Restart 1 stopped job?")
	b.focus("dialog[open] textarea")
	b.do(chromedp.KeyEvent("half typ"))

	e.Post("/jobs/"+batch.JobStatuses[1].Name+"/stop", nil)

	b.await("dialog:modal", "Restart 2 stopped jobs?")
	b.do(chromedp.KeyEvent("ed"))
	b.want(`document.activeElement.value`, "half typed")
}

func TestAnOpenDialogStaysModalWhenOtherActionsComeAndGo(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	batch := submitHeldBatch(e, "", 1)
	b := openTab(t, e.URL+batchesPage+"/"+batch.Name)
	// Not every browser can move an element without closing its dialog.
	b.want(`delete Element.prototype.moveBefore`, "true")
	b.press("#delete [data-asks]")

	e.Post("/batches/"+batch.Name+"/stop", nil)

	b.await("#standing", "Stopped")
	b.await("dialog:modal", "Delete this batch?")
	b.awaitCount("#stop", 0)
}

func TestAJobOrBatchThatIsDeletedWhileOpenShowsAsDeleted(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	job := runScript(e, harness.UntilStopped, api.StateRunning)
	batch := submitHeldBatch(e, "", 1)
	tabs := map[string]tab{}
	for _, path := range []string{"/jobs/" + job.Name, "/batches/" + batch.Name, "/jobs/" + batch.JobStatuses[0].Name} {
		tabs[path] = openTab(t, e.URL+"/console/compute"+path)
		tabs[path].press("#stop [data-asks]")
	}

	e.Expect(200, "DELETE", "/jobs/"+job.Name, nil)
	e.Expect(200, "DELETE", "/batches/"+batch.Name, nil)

	for _, b := range tabs {
		b.await("#standing", "Deleted")
		b.awaitCount("main button, dialog, [data-live], #live:not([hidden])", 0)
		b.want(`document.title.startsWith("Deleted")`, "true")
	}
}

func TestANoticeGoesWhenTheStateMovesOn(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	batch := submitHeldBatch(e, "", 1)
	b := openTab(t, e.URL+batchesPage+"/"+batch.Name)
	b.press("#stop [data-asks]")
	b.press("dialog[open] .primary")
	b.await("#notices", "stop")
	b.await("#standing", "Stopped")
	b.lacks("is stopping")

	e.Post("/batches/"+batch.Name+"/restart", nil)

	b.await("#standing", "Suspended")
	b.awaitCount("#notices", 0)
}

func TestAPageThatCannotUpdateSaysSoUntilItCan(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	network := newLink(t, e)
	b := openTab(t, network.URL+jobsPage)

	network.cut()
	b.await("#stale:not([hidden])", "cannot be reached")
	submitHeldJob(e, "meanwhile")
	network.restore()

	b.await("#jobs", "meanwhile")
	b.lacks("cannot be reached")
}

func TestAProxysOwnPageDoesNotCountAsAnUpdate(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	network := newLink(t, e)
	b := openTab(t, network.URL+jobsPage)

	network.underMaintenance.Store(true)
	b.await("#stale:not([hidden])", "not from Batchyard")
	submitHeldJob(e, "meanwhile")
	network.underMaintenance.Store(false)

	b.await("#jobs", "meanwhile")
}

func TestAPageIsNotLiveWhileItsUpdateHangs(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	network := newLink(t, e)
	b := openTab(t, network.URL+jobsPage)

	release := network.stall()
	b.await("#stale:not([hidden])", "slow to answer")
	b.await("#live", "Updating")
	release()

	b.await("#live", "Live")
	b.lacks("slow to answer")
}

func TestEachAttemptShowsItsOwnCause(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	job := runScript(e, `echo "try $BATCHYARD_ATTEMPT"; exit 4$BATCHYARD_ATTEMPT`, api.StateFailed)
	e.Post("/jobs/"+job.Name+"/restart", nil)
	e.AwaitJob(job.Name, "the second attempt to end", func(job api.JobStatus) bool { return job.Attempt == 2 && job.Ended != nil })

	for _, attempt := range e.Attempts(job.Name) {
		b := openTab(t, fmt.Sprintf("%s%s/%s?attempt=%d", e.URL, jobsPage, job.Name, attempt.Attempt))
		b.await(".log", fmt.Sprintf("try %d", attempt.Attempt))
		b.await("#why", fmt.Sprintf("code 4%d", attempt.Attempt))
	}
}
