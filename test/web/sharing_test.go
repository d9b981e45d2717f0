//go:build web

package web_test

import (
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestAnAdminPausesAComponentWithAReason(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	const reason = "<b>New</b> drivers until 14:00"
	b := openTab(t, e.URL)
	b.press("#pause-compute [data-asks]")
	b.fill("[name=reason]", reason)
	b.press("[name=reason]") // Enter in the field confirms
	b.await("#paused-compute", reason)

	b.do(chromedp.Navigate(e.URL + jobsPage))
	b.await("#paused", reason)
	b.press("#unpause button")
	b.await("#notices", "You unpaused compute")
	b.awaitCount("#paused", 0)
	b.want("location.pathname", jobsPage)
}

func TestChangingManyShowsADryRunFirst(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	chosen := e.SubmitBatch(`{"batchId": "<b>survey", "suspend": true, "labels": {"team": "geo"}, "jobScheduleDescriptions": [{}]}`)
	other := submitHeldBatch(e, "other", 1)
	b := openTab(t, e.URL+batchesPage+"?selector=team%3Dgeo")
	b.press("#change-many")
	b.fill("#do", "stop")
	b.press("#preview")
	b.await("#items", chosen.Name)
	b.await("#items", "<b>survey")
	b.await("#items", "anonymous")
	wantListed(e, "/jobs?phase=Waiting", 2)

	// The preview goes as soon as the form says something else.
	b.focus("#selector")
	b.do(chromedp.KeyEvent(" "))
	b.awaitCount("#confirm", 0)
	b.press("#preview")
	b.await("#confirm", "Stop 1 batch")
	b.press("#confirm")

	b.await("#batches .badge", "Stopped")
	if status := e.Job(other.JobStatuses[0].Name).Status; status != api.StateWaiting {
		t.Errorf("the other batch's job is %s", status)
	}
}
