package test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/test/harness"
)

func TestConsoleStartsAScheduledJobOrBatchNow(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	u := newConsoleUser(t, e)
	const site = "/console/compute"
	job := e.SubmitJob(`{"suspend": true, "startAt": "2099-03-01T22:00:00+01:00"}`)
	b := e.SubmitBatch(`{"startAt": "2099-03-01T22:00:00+01:00", "after": ["` + e.SubmitBatch(heldBatch(1)).Name + `"], "jobScheduleDescriptions": [{}]}`)
	member := site + "/jobs/" + b.JobStatuses[0].Name

	u.open(member).shows("Sun 1 Mar 2099 21:00 UTC").hides("Start now")
	u.send(400, "POST", member+"/start", nil).shows("Start the batch")
	for _, page := range []string{site + "/jobs/" + job.Name, site + "/batches/" + b.Name} {
		u.open(page).shows("Sun 1 Mar 2099 21:00 UTC", "Start now")
		u.post(page+"/start", nil).shows("no longer waits for its start time").hides("Start now")
	}
	for _, startAt := range []time.Time{e.Job(job.Name).StartAt, e.Batch(b.Name).StartAt} {
		wantSame(t, "the start time is still ahead", startAt.After(time.Now()), false)
	}
}

func TestConsoleNeverShowsAnOpenBatchAsDone(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	u := newConsoleUser(t, e)
	const batches = "/console/compute/batches"

	empty := u.post("/console/compute/submit", url.Values{"request": {"open: true"}})
	empty.shows("an open batch with 0 jobs", "No jobs yet", "--into", `id="close"`).hides(`class="bar"`)
	u.post(empty.Request.URL.Path+"/close", nil).shows("You closed this batch.", "before it got a job").hides(`id="close"`, `id="open"`)

	b := e.SubmitBatch(`{"open": true, "suspend": true, "jobScheduleDescriptions": [{}]}`)
	e.Post("/jobs/"+b.JobStatuses[0].Name+"/stop", nil)
	e.AwaitStatus(b.JobStatuses[0].Name, api.StateStopped)
	u.open(batches+"/"+b.Name).shows("1 finished, of 1 so far", `id="open"`, "This closes it").hides(`class="bar"`)
	u.open(batches).shows("1 finished, of 1 so far")
}

func TestConsoleCreatesAndEditsASchedule(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	u := newConsoleUser(t, e)
	const create = "/console/compute/new-schedule"
	const page = "/console/compute/schedules/leap.day"
	form := func(pairs ...string) url.Values {
		fields := url.Values{
			"name": {"leap.day"}, "cron": {"0 3 29 2 *"}, "timeZone": {"Europe/Oslo"}, "concurrency": {"Forbid"},
			"request": {"---\r\nsuspend: true\r\nvariables: {VERSION: 1.10}\r\npayload: |\r\n  <i>one\r\n  two\r\n"},
		}
		for i := 0; i < len(pairs); i += 2 {
			fields.Set(pairs[i], pairs[i+1])
		}
		return fields
	}
	stored := func() (request api.JobScheduleDescription) {
		t.Helper()
		s := harness.Decode[api.Schedule](t, e.Get("/schedules/leap.day"))
		if err := json.Unmarshal(s.Request, &request); err != nil {
			t.Fatalf("%s: %v", s.Request, err)
		}
		return request
	}

	u.send(422, "POST", create, form("name", "../jobs")).shows("is not a schedule's name")
	u.send(422, "POST", create, form("cron", `at "night"`)).shows("<code>cron</code>")
	u.send(422, "POST", create, form("request", "jobId: a\n```")).shows("line 2")
	u.post(create, form("check", "true")).shows("29 Feb", "03:00 CET", "Nothing was saved")
	u.open("/console/compute/schedules").shows("No schedules yet")

	u.post(create, form()).shows("You saved", "0 3 29 2 *", "Europe/Oslo", "It has not run yet").hides("<i>")
	wantSame(t, "the payload", stored().Payload, "<i>one\ntwo\n")
	wantSame(t, "the variable", stored().Variables["VERSION"], "1.10")
	u.send(409, "POST", create, form()).shows("You already have")

	signedIn := u.post("/sign-in", url.Values{"token": {"any"}, "next": {page}})
	wantSame(t, "where signing in leads", signedIn.Request.URL.Path, page)

	u.open(page+"/edit").shows(`value="0 3 29 2 *"`, `value="Forbid" selected`, "VERSION")
	u.post(page+"/edit", form("request", "{\n\t\"payload\": \"a\\/b\"\n}", "suspended", "true")).shows("until it is resumed")
	wantSame(t, "the edited payload", stored().Payload, "a/b")
	u.open("/docs").shows(`id="putSchedule"`, `id="addBatchJobs"`, `JobScheduleDescription</a> or <a href="#BatchScheduleDescription">`)
}

func TestConsoleOffersAScheduleByRoleAndOwner(t *testing.T) {
	t.Parallel()
	lines := []string{"    cron: {schedules: ['0 3 29 2 *'], concurrency: Allow}", "auth:", "  tokens:"}
	for name, grant := range map[string]string{"geo": "submitter, scope: own", "ops": "admin", "wall": "viewer"} {
		lines = append(lines, fmt.Sprintf("  - {name: %s, sha256: %q, role: %s}", name, auth.Digest(name), grant))
	}
	e := harness.New(t, harness.Config(lines...))
	const list = "/console/compute/schedules"
	const description = `{"cron": "0 3 29 2 *", "concurrency": "Forbid", "request": {"suspend": true, "payload": "of-%s"}}`
	for _, e.Token = range []string{"geo", "ops"} {
		e.Expect(200, "PUT", "/schedules/nightly", fmt.Sprintf(description, e.Token))
	}
	var ofGeo, configured api.Schedule
	for _, s := range harness.Decode[[]api.Schedule](t, e.Get("/schedules")) {
		if s.Configured {
			configured = s
		} else if s.SubmittedBy == "geo" {
			ofGeo = s
		}
	}
	pageOf := func(s api.Schedule) string { return list + "/" + s.Name + "?owner=" + url.QueryEscape(s.Owner) }
	act := url.Values{"owner": {ofGeo.Owner}, "key": {"once"}}

	wall := newConsoleUser(t, e)
	wall.post("/sign-in", url.Values{"token": {"wall"}, "next": {list + "/night.ly/../.."}}).shows("component-compute")
	wall.open(list).shows("geo", "ops", "In the configuration").hides("new-schedule")
	wall.open(pageOf(ofGeo)).hides(`id="actions"`, `id="edit"`, "of-geo")
	wall.send(403, "POST", list+"/nightly/run", act)

	geo := signedInWith(t, e, "geo")
	geo.open(list).hides("ops")
	geo.open(pageOf(ofGeo)).shows(`id="run"`, `id="edit"`, "of-geo")

	ops := signedInWith(t, e, "ops")
	ops.open(pageOf(configured)).shows(`id="run"`).hides(`id="suspend"`, `id="delete"`, `id="edit"`)
	ops.post(list+"/nightly/suspend", act).shows("of-geo", `id="resume"`).hides(`id="edit"`)
	ops.post(list+"/nightly/run", act)
	ran := ops.post(list+"/nightly/run", act)
	wantSame(t, "the runs after a form was sent twice", strings.Count(ran.text, `<tr id="row-`), 1)
	ops.send(409, "POST", list+"/nightly/run", url.Values{"owner": {ofGeo.Owner}}).hides("This form has already")

	job := harness.Decode[[]api.JobStatus](t, e.Get("/jobs"))[0]
	const link = list + "/nightly?submittedBy=geo"
	ops.open(list).shows("/jobs/" + job.Name)
	ops.open("/console/compute/jobs/" + job.Name).shows(link)
	wantSame(t, "where a run's link leads", ops.open(link).Request.URL.RequestURI(), pageOf(ofGeo))

	ops.post(list+"/nightly/delete", act).shows("You deleted schedule nightly.")
	ops.send(404, "GET", link, nil).shows("has been deleted")
	ops.send(404, "GET", pageOf(ofGeo), nil, "X-Console-Refresh", "1").shows("Its runs stay")
	ops.open(list + "/nightly").shows("of-ops")
}
