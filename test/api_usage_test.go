package test

import (
	"encoding/csv"
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/test/harness"
)

func readUsage(c harness.Client, query string) []api.UsageRow {
	c.T.Helper()
	return harness.Decode[[]api.UsageRow](c.T, c.Get("/usage?"+query))
}

// jobsByKey gives how many attempts started for each key.
func jobsByKey(rows []api.UsageRow) map[string]int64 {
	jobs := map[string]int64{}
	for _, row := range rows {
		jobs[row.Key] += row.Jobs
	}
	return jobs
}

func TestUsageIsSummedByOwnerAndLabelAndOutlivesTheJobs(t *testing.T) {
	t.Parallel()
	token := func(name, grant string) string {
		return fmt.Sprintf("    - {name: %q, sha256: %q, %s}", name, auth.Digest(name), grant)
	}
	e := harness.New(t, harness.Config(
		"    resources: {requests: {cpu: 50m, memory: 16Mi}}",
		"usageLabels: [team]",
		"auth:",
		"  tokens:",
		token("ops", "role: admin"),
		token("geo", "role: submitter, scope: own"),
		token("vision@example.com", "role: submitter, scope: own"),
	))
	e.Token = "ops"
	geo := withToken(e.Client, "geo")
	vision := withToken(e.Client, "vision@example.com")
	wantSame(t, "usage before any job", string(e.Get("/usage").Body), "[]")
	wantSame(t, "the labels on offer", harness.Decode[[]api.Component](t, e.Get("/components"))[0].UsageLabels, []string{"team"})

	// Three jobs share a pod. One fails, and one lays a label of its own over the batch's.
	relabelled := harness.Shell("true")
	relabelled.Labels = api.Labels{"team": "maps"}
	request := harness.Jobs(harness.Shell("true"), harness.Shell("exit 3"), relabelled)
	request.Labels = api.Labels{"team": "rocks"}
	request.ReusePods = new(true)
	request.MaxParallel = 1
	shared := geo.SubmitBatch(request).Name
	running := vision.SubmitJob(harness.Shell(harness.UntilStopped)).Name
	e.AwaitCompleted(shared)
	e.AwaitStatus(running, api.StateRunning)

	byOwner := map[string]int64{"geo": 3, "vision@example.com": 1}
	wantSame(t, "by owner, while one job runs", jobsByKey(readUsage(e.Client, "")), byOwner)
	harness.Await(t, "the running job's time to grow",
		func() []api.UsageRow { return readUsage(vision, "") },
		func(rows []api.UsageRow) bool { return rows[0].ResourceSeconds["jobs"] > 1 })

	e.Expect(http.StatusOK, "DELETE", "/jobs/"+running, nil)
	e.Expect(http.StatusOK, "DELETE", "/batches/"+shared, nil)
	e.AwaitReaped()

	rows := readUsage(e.Client, "since=7d&by=owner")
	wantSame(t, "by owner, once the jobs are gone", jobsByKey(rows), byOwner)
	wantSame(t, "the stable key", rows[0].Owner, "token geo")
	for _, row := range rows {
		seconds := row.ResourceSeconds
		if seconds["jobs"] <= 0 || math.Abs(seconds["cpu"]-0.05*seconds["jobs"]) > 1e-5 {
			t.Errorf("%s requested 50m of CPU, and has %v", row.Key, seconds)
		}
	}
	wantSame(t, "by label", jobsByKey(readUsage(e.Client, "by=label:team&daily")), map[string]int64{"": 1, "maps": 1, "rocks": 2})
	wantSame(t, "one's own", jobsByKey(readUsage(geo, "")), map[string]int64{"geo": 3})
	wantSame(t, "one's own by label", jobsByKey(readUsage(vision, "by=label:team")), map[string]int64{"": 1})
	wantSame(t, "an earlier period", readUsage(e.Client, "since=2020-01-01&until=2020-01-31T10:00:00+02:00"), []api.UsageRow{})

	asCSV := e.Get("/usage?format=csv").Body
	table := harness.Must(csv.NewReader(strings.NewReader(string(asCSV))).ReadAll())(t)
	wantSame(t, "the header", table[0], []string{"key", "owner", "jobs", "cpu_seconds", "jobs_seconds", "memory_seconds"})
	wantSame(t, "the first line", table[1][:3], []string{"geo", "token geo", "3"})
	wantSame(t, "CSV by the Accept header", e.Expect(http.StatusOK, "GET", "/usage", nil, "Accept", "text/csv").Body, asCSV)

	nextYear := time.Now().AddDate(1, 0, 0).Format(time.DateOnly)
	for query, message := range map[string]string{
		"since=yesterday":                   "is not a date",
		"until=2026":                        "is not a date",
		"since=2026-05-02&until=2026-05-01": "2026-05-01 is before since, 2026-05-02",
		"until=2020-01-01":                  "30 days ago",
		"since=" + nextYear:                 "is after today",
		"by=team":                           "neither owner nor label:KEY",
		"by=label:run":                      "usageLabels are team",
		"by=label:":                         "usageLabels are team",
		"format=xml":                        "neither json nor csv",
	} {
		wantRefusal(t, e.Do("GET", "/usage?"+query, nil), http.StatusUnprocessableEntity, message)
	}

	e.Post("/pause", nil)
	scraper := harness.Client{T: t, URL: e.URL, Base: "/"}
	scrape := harness.Await(t, "the pause, and the counters of all four jobs",
		func() string { return string(scraper.Get("/metrics").Body) },
		func(scrape string) bool {
			return strings.Contains(scrape, `batchyard_paused{component="compute"} 1`) &&
				strings.Contains(scrape, `batchyard_usage_jobs_total{component="compute",owner="token geo"} 3`) &&
				strings.Contains(scrape, `batchyard_label_usage_jobs_total{component="compute",label="team",value=""} 1`)
		})
	if !strings.Contains(scrape, `batchyard_usage_resource_seconds_total{component="compute",owner="token geo",resource="cpu"}`) {
		t.Error("the scrape has no CPU seconds")
	}
	if strings.Contains(scrape, "example.com") {
		t.Error("the scrape shows an e-mail address")
	}
}

func TestUsageRefusesAFilterThatItWouldIgnore(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	for _, query := range []string{"from=2026-01-01", "submittedBy=geo", "selector=team%3Dgeo"} {
		e.Expect(422, "GET", "/usage?"+query, nil)
	}
	e.Get("/usage?Since=7d&")
}
