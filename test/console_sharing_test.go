package test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/internal/auth/authtest"
	"github.com/batchyard/batchyard/test/harness"
)

func signedInWith(t *testing.T, e *harness.Env, token string) consoleUser {
	t.Helper()
	u := newConsoleUser(t, e)
	u.post("/sign-in", url.Values{"token": {token}})
	return u
}

func TestConsoleOffersAScopedCallerOnlyWhatIsTheirs(t *testing.T) {
	t.Parallel()
	issuer := authtest.NewIssuer(t)
	e := harness.New(t, harness.Config(
		"auth:",
		"  tokens:",
		fmt.Sprintf("  - {name: geo, sha256: %q, role: admin, scope: own}", auth.Digest("geo")),
		fmt.Sprintf("  - {name: vision, sha256: %q, role: submitter}", auth.Digest("vision")),
		fmt.Sprintf("  oidc: [{issuer: %q, audience: batchyard, caFile: %q, tokenFile: %q, roles: [", issuer.URL, issuer.CAFile, issuer.TokenFile),
		"    {claim: sub, value: vision, role: viewer}, {claim: sub, value: vision, role: submitter, scope: own}]}]",
	))
	// This person views everything, changes only their own, and shares a name with another owner.
	namesake := issuer.Token(map[string]any{"sub": "vision"})
	const site = "/console/compute"
	pagesOf := map[string][]string{}
	for id, token := range map[string]string{"of-geo": "geo", "of-vision": "vision", "of-namesake": namesake} {
		e.Token = token
		b := e.SubmitBatch(fmt.Sprintf(`{"batchId": %q, "suspend": true, "jobScheduleDescriptions": [{"jobId": %[1]q}]}`, id))
		single := e.SubmitJob(`{"suspend": true}`)
		pagesOf[id] = []string{site + "/batches/" + b.Name, site + "/jobs/" + b.JobStatuses[0].Name, site + "/jobs/" + single.Name}
	}

	geo := signedInWith(t, e, "geo")
	for _, page := range []string{"/", site + "/batches", site + "/jobs"} {
		geo.open(page).shows("of-geo").hides("vision", "pause-compute", `name="submittedBy"`)
	}
	geo.open(site + "/usage").shows("your jobs").hides("vision")
	geo.open(site + "/selection?do=stop").shows("Stop 1 batch and 1 job?")
	geo.send(403, "POST", site+"/pause", nil)

	u := signedInWith(t, e, namesake)
	for i := range 3 {
		geo.open(pagesOf["of-geo"][i]).shows(`id="actions"`, "by geo")
		geo.send(404, "GET", pagesOf["of-vision"][i], nil)
		u.open(pagesOf["of-namesake"][i]).shows(`id="actions"`)
		u.open(pagesOf["of-vision"][i]).hides(`id="actions"`, `id="payload"`, `/results"`)
	}
	u.open(pagesOf["of-vision"][0] + "?view=metrics").shows("No job has reported")
	for _, list := range []string{site + "/batches", site + "/jobs"} {
		u.open(list+"?mine=true").shows("of-namesake").hides("of-vision", "of-geo")
		u.open(list + "?submittedBy=geo").shows("of-geo").hides("of-vision")
	}

	vision := signedInWith(t, e, "vision")
	vision.send(422, "GET", site+"/selection?do=delete", nil).shows("Give labels").hides(`id="confirm"`)
	vision.send(422, "GET", site+"/selection?do=delete&selector=a+b+c", nil).shows("selector").hides(`id="confirm"`)
	vision.send(422, "POST", site+"/selection", url.Values{"do": {"delete"}, "selector": {" "}})
}

func TestConsoleShowsUsageBesideTheBudgets(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("    budget: {jobs: 5}", "    ownerBudget: {cpu: 2}", "budget: {memory: 1Gi}", "usageLabels: [team]"))
	u := newConsoleUser(t, e)
	const usage = "/console/compute/usage"
	u.open(usage).shows("No usage in this period", "Budget of all components", "<b>0</b> of 5")
	u.open("/").shows("Budget of this component", "<b>0</b> of 5")

	// Run times are in whole seconds.
	job := e.SubmitJob(`{"command": ["sleep", "2"], "labels": {"team": "geo"}, "resources": {"requests": {"cpu": "100m", "memory": "16Mi"}}}`)
	e.AwaitStatus(job.Name, api.StateSucceeded)

	page := harness.Await(t, "the chart", func() consolePage { return u.open(usage + "?by=label:team") },
		func(page consolePage) bool { return strings.Contains(page.text, `<rect class="series-1"`) })
	page.shows(", geo: <0.01 core-hours", "GiB-hours", "Budget of owner anonymous")
	csv := u.open(usage+"/csv?by=label:team&daily=true").shows("day,key,jobs", ",geo,1")
	wantSame(t, "the download", csv.Header.Get("Content-Disposition"), "attachment; filename=compute-usage.csv")
	u.open(usage + "?by=label:" + url.QueryEscape("<i>")).shows("usageLabels are team").hides("<i>")
	u.open(usage + "?since=" + time.Now().AddDate(0, 0, 3).Format(time.DateOnly)).shows("is before since")
	u.open(usage + "?since=0001-01-01&until=9999-12-31").shows(`<rect class="series-1"`)
	u.open("/docs").shows(`id="getUsage"`, `id="pause"`, `id="deleteSelected"`, `id="UsageRow"`)
}
