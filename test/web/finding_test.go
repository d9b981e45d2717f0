//go:build web

package web_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

const listedRows = `[...document.querySelectorAll("tbody tr")].map(row => row.id.slice("row-".length))`

func shortID(name string) string { return name[strings.LastIndex(name, "-")+1:] }

func TestSearchFindsWhatAListShows(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	named := submitHeldBatch(e, "North-Sea", 1)
	unnamed := submitHeldBatch(e, "", 2)
	single := submitHeldJob(e, "Calibrate")
	member := unnamed.JobStatuses[1].Name
	b := openTab(t, "about:blank")

	for _, test := range []struct{ page, typed, want string }{
		{batchesPage, shortID(unnamed.Name), unnamed.Name},
		{batchesPage, "North-Sea ", named.Name},
		{batchesPage, "north-sEA", named.Name},
		{jobsPage, shortID(single.Name), single.Name},
		{jobsPage, strings.ToUpper(shortID(member)), member},
		{jobsPage, " calib", single.Name},
		{batchesPage + "/" + unnamed.Name, shortID(member) + " ", member},
	} {
		b.do(chromedp.Navigate(e.URL + test.page))
		b.fill("#q", test.typed)
		b.press("#filters button")
		b.awaitValue(`document.readyState === "complete" && location.search.includes("q=`+url.QueryEscape(test.typed)+`")`, "true")
		b.want(listedRows, test.want)
	}
}

func TestSuspendedBatchesHaveATab(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	suspended := submitHeldBatch(e, "", 1)
	e.SubmitBatch(api.BatchScheduleDescription{
		After:                   []string{suspended.Name},
		JobScheduleDescriptions: make([]api.JobScheduleDescription, 1),
	})
	b := openTab(t, e.URL+batchesPage)

	b.press(`.tabs [href*="suspended"]`)

	b.await(`.tabs [aria-current="true"]`, "Suspended")
	b.want(listedRows, suspended.Name)
}

func TestAShortenedAddressLeadsToAPage(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	b := openTab(t, "about:blank")
	for path, heading := range map[string]string{
		"/console": "Components", "/console/": "Components", "/console/compute": "Batches",
		"/console/compute/job": "Not Found", "/console/compute/jobs/no.such": "Not Found", "/console/nonesuch": "Not Found",
	} {
		b.do(chromedp.Navigate(e.URL + path))
		b.want(`document.querySelector("h1")?.textContent`, heading)
	}
}
