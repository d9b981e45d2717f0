//go:build web

package web_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestMetricsAppearLiveAndAreSortedAndPlotted(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	request := api.BatchScheduleDescription{ReusePods: new(true), MaxParallel: 1}
	for i, metrics := range []string{`{"loss": 10}`, `{"loss": 9}`, `{"loss": 100, "score": 1}`} {
		job := harness.Shell(fmt.Sprintf(`echo '{"metrics": %s}' > $BATCHYARD_REPORT_FILE`, metrics))
		job.JobID = fmt.Sprint("job-", i)
		job.Payload = harness.JSON(map[string]string{"depth": fmt.Sprint(2 << i), "optimiser": markup})
		job.Suspend = i == 2
		request.JobScheduleDescriptions = append(request.JobScheduleDescriptions, job)
	}
	batch := e.SubmitBatch(request)
	last := batch.JobStatuses[2].Name
	const order = `[...document.querySelectorAll("#metric-rows a.row")].map(a => a.textContent)`
	b := openTab(t, e.URL+batchesPage+"/"+batch.Name)

	b.press("#metrics-view")
	b.awaitCount("#plot circle", 2)
	b.await("#x-title", "depth")
	b.press(`[title="Sort by loss"]`)
	b.awaitValue(order, "job-1,job-0,job-2")

	e.Post("/jobs/"+last+"/resume", nil)
	b.awaitCount("#plot circle", 3)
	b.await("#y", "score")
	b.press(`[title="Sort by loss"]`)
	b.awaitValue(order, "job-2,job-0,job-1")

	b.fill("#y", "metrics.score")
	b.fill("#x", "row.optimiser")
	b.press("#draw")
	b.await("#x-title", "optimiser")
	b.want(order, "job-2,job-0,job-1")
	b.awaitCount("#injected", 0)
	b.do(chromedp.EmulateViewport(360, 740))
	b.want(`document.documentElement.scrollWidth - document.documentElement.clientWidth`, "0")

	b.click(b.middle("#plot circle"), 1)
	b.await("h1", "job-2")
}
