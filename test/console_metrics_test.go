package test

import (
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

// all gives the first group of each match of a pattern.
func (p consolePage) all(pattern string) []string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(p.text, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

// refresh asks for the page as its live update does.
func (u consoleUser) refresh(page consolePage) consolePage {
	u.t.Helper()
	version := strings.Join(page.all(`data-version="([^"]*)"`), "")
	return u.send(200, "GET", page.Request.URL.RequestURI(), nil, "X-Console-Refresh", "1", "X-Console-Version", version)
}

func TestConsoleSortsAndPlotsTheMetricsOfAWholeBatch(t *testing.T) {
	t.Parallel()
	e := harness.New(t, guardedConfig())
	e.Token = "admin"
	const markup = `"'><i id=injected>`
	// Only three jobs run. They lie on different pages of the table, and of the list that a viewer's table is read from.
	jobs := make([]api.JobScheduleDescription, 1003)
	for i := range jobs {
		jobs[i].Suspend = true
	}
	for index, loss := range map[int]int{1: 10, 60: 9, 1002: -1} {
		jobs[index] = harness.Shell(fmt.Sprintf(`echo '{"metrics": {"loss": %d}}' > $BATCHYARD_REPORT_FILE`, loss))
		jobs[index].Payload = harness.JSON(map[string]any{"rate": fmt.Sprint("0.", index), markup: markup})
	}
	b := e.SubmitBatch(api.BatchScheduleDescription{ReusePods: new(true), MaxParallel: 1, JobScheduleDescriptions: jobs})
	for _, index := range []int{1, 60, 1002} {
		e.AwaitStatus(b.JobStatuses[index].Name, api.StateSucceeded)
	}
	metrics := "/console/compute/batches/" + b.Name + "?view=metrics"
	const indexes = `class="index">(\d+)<`
	u := newConsoleUser(t, e)

	for _, token := range []string{"viewer", "submitter"} {
		u.post("/sign-in", url.Values{"token": {token}})
		page := u.open(metrics + "&sort=metrics.loss").shows("3 of 1,003 jobs have both values")
		wantSame(t, "the lowest, for a "+token, page.all(indexes)[:4], []string{"1002", "60", "1", "0"})
		wantSame(t, "the points, for a "+token, len(page.all(`(<circle)`)), 3)
		wantSame(t, "parameters, for a "+token, strings.Contains(page.text, "row.rate"), token == "submitter")
	}
	highest := u.open(metrics + "&sort=metrics.loss&order=desc")
	wantSame(t, "the highest", highest.all(indexes)[:4], []string{"1", "60", "1002", "0"})
	second := u.open(strings.TrimSuffix(highest.all(`rel="next" href="([^"]+)"`)[0], "#sorted"))
	wantSame(t, "the start of the second page", second.all(indexes)[0], "48")
	u.open(metrics + "&x=" + url.QueryEscape("row."+markup)).shows(markup).hides("<i id")
	u.open(metrics + "&sort=gone&x=gone&y=gone&cursor=-1").shows("loss against")

	highest.shows("live updates leave its metrics as they were read")
	u.refresh(highest).shows("data-unchanged", "3 of 1,003 finished").hides("<circle")

	small := e.SubmitBatch(heldBatch(1))
	page := u.open("/console/compute/batches/" + small.Name + "?view=metrics").shows("No job has reported a metric")
	u.refresh(page).shows("data-unchanged")
	e.Post("/batches/"+small.Name+"/stop", nil)
	e.AwaitCompleted(small.Name)
	u.refresh(page).hides("data-unchanged")
}
