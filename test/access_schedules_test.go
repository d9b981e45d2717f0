package test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/auth/authtest"
	"github.com/batchyard/batchyard/test/harness"
)

func TestAccessScopeHoldsForSchedules(t *testing.T) {
	t.Parallel()
	issuer := authtest.NewIssuer(t)
	e := harness.New(t, ownersConfig(issuer, "    cron: {schedules: ['@every 24h'], concurrency: Allow}"))
	geo := withToken(e.Client, "geo")
	vision := withToken(e.Client, "vision")
	staff := signedIn(e, issuer, "one", "staff", "users")
	viewer := withToken(e.Client, "viewer")
	ofGeo := ownedBy("token geo")

	repliesTo := func(c harness.Client, name, query string) (replies []string) {
		for _, r := range contractRoutes() {
			if r.namesSchedule() && r.id != "putSchedule" {
				reply := c.Do(r.method, strings.Replace(r.pattern, "{scheduleName}", name, 1)+query, nil)
				replies = append(replies, fmt.Sprintf("%s: %d %s", r.id, reply.Code, reply.Body))
			}
		}
		return slices.Sorted(slices.Values(replies))
	}
	missing := repliesTo(vision, "a", ofGeo)
	before := putSchedule(geo, "a", scheduled(rarely, `{"suspend": true, "payload": "confidential"}`))
	wantSame(t, "the replies on a hidden schedule", repliesTo(vision, "a", ofGeo), missing)
	for _, reply := range repliesTo(vision, "cron", "") {
		if !strings.Contains(reply, ": 404") {
			t.Errorf("the component's cron is not hidden: %s", reply)
		}
	}
	for _, reply := range append(repliesTo(staff, "a", ofGeo), repliesTo(viewer, "a", ofGeo)...) {
		allowed := strings.HasPrefix(reply, "getSchedule: 200") || strings.Contains(reply, ": 403")
		if !allowed || strings.Contains(reply, "confidential") {
			t.Errorf("one who may only view it got %s", reply)
		}
	}

	putSchedule(vision, "a", scheduled(rarely, heldJob))
	wantSame(t, "geo's schedule afterwards", readSchedule(geo, "a"), before)
	wantSame(t, "what a scope shows", listedNames(t, vision.Get("/schedules")), []string{"a"})
	wantSame(t, "all", listedNames(t, staff.Get("/schedules")), []string{"a", "a", "cron"})
	wantSame(t, "by name", listedNames(t, staff.Get("/schedules?submittedBy=geo")), []string{"a"})
	wantSame(t, "mine", listedNames(t, staff.Get("/schedules?mine")), nil)

	submitter := withToken(e.Client, "submitter")
	wantSame(t, "the request for an unscoped submitter", readSchedule(submitter, "a"+ofGeo).Request, before.Request)
	run := harness.Decode[api.ScheduleRun](t, submitter.Post("/schedules/a/run"+ofGeo, nil))
	wantSame(t, "whose run it is", geo.Job(run.Name).SubmittedBy, "geo")
	submitter.Post("/schedules/a/suspend"+ofGeo, nil)
	submitter.Post("/schedules/a/resume"+ofGeo, nil)
	submitter.Expect(404, "DELETE", "/schedules/a", nil)
	submitter.Expect(200, "DELETE", "/schedules/a"+ofGeo, nil)
}

func TestAccessARunIsHeldToItsOwnersLimitsAndToThoseOfWhoeverAsks(t *testing.T) {
	t.Parallel()
	issuer := authtest.NewIssuer(t)
	settings := ownersConfig(issuer)
	e := harness.New(t, settings)
	e.Token = "admin"
	vision := withToken(e.Client, "vision")
	background := withToken(e.Client, "background")
	at := func(priority int) string {
		return scheduled(rarely, fmt.Sprintf(`{"suspend": true, "priority": %d, "jobScheduleDescriptions": [{}]}`, priority))
	}
	ofVision := ownedBy("token vision")

	wantRefusal(t, vision.Do("PUT", "/schedules/a", at(6)), 422, "maxPriority of 5")
	putSchedule(vision, "a", at(5))
	wantRefusal(t, background.Do("POST", "/schedules/a/run"+ofVision, nil), 422, "maxPriority of -3 that background has")
	putSchedule(vision, "plain", at(0))
	lowered := harness.Decode[api.ScheduleRun](t, background.Post("/schedules/plain/run"+ofVision, nil))
	wantSame(t, "a priority that is left out", vision.Batch(lowered.Name).Priority, -3)

	others := e.SubmitBatch(heldBatch(1)).Name
	wantInvalid(t, vision.Do("PUT", "/schedules/after", scheduled(rarely, runsAfter(others, false))), "request.after[0]")
	putSchedule(withToken(e.Client, "submitter"), "after", scheduled(rarely, runsAfter(others, false)))
	tickNow(e, "after")
	wantReason(t, readSchedule(e.Client, "after"+ownedBy("token submitter")), "", "")

	narrowed := strings.Replace(settings, "maxPriority: 5", "maxPriority: 4", 1)
	narrowed = strings.Replace(narrowed, "role: submitter, components", "role: submitter, scope: own, components", 1)
	wantSame(t, "the reload", e.Reload(narrowed), nil)
	tickNow(e, "a")
	wantReason(t, readSchedule(vision, "a"), "RequestInvalid", "request.priority: 5 is above the maxPriority of 4 that vision has")
	wantRefusal(t, e.Do("POST", "/schedules/a/run"+ofVision, nil), 422, "maxPriority of 4")
	tickNow(e, "after")
	wantReason(t, readSchedule(e.Client, "after"+ownedBy("token submitter")), "RequestInvalid", "request.after[0]")
	wantInvalid(t, e.Do("POST", "/schedules/after/run"+ownedBy("token submitter"), nil), "request.after[0]")
}

func TestAccessAScheduleStopsWhileItsOwnerMayNotSubmit(t *testing.T) {
	t.Parallel()
	issuer := authtest.NewIssuer(t)
	settings := ownersConfig(issuer)
	e := harness.New(t, harness.Config())
	body := scheduled(rarely, heldJob)
	owners := map[string]string{"open": putSchedule(e.Client, "open", body).Owner}
	wantSame(t, "the reload", e.Reload(settings), nil)
	e.Token = "admin"
	owners["token"] = putSchedule(withToken(e.Client, "geo"), "token", body).Owner
	owners["person"] = putSchedule(signedIn(e, issuer, "one", "users"), "person", body).Owner

	wantSame(t, "the reload", e.Reload(guardedConfig()), nil)
	for name, words := range map[string]string{"open": "no token", "token": "token geo is no longer", "person": issuer.URL} {
		stopped := readSchedule(e.Client, name+ownedBy(owners[name]))
		wantReason(t, stopped, "OwnerGone", words)
		wantSame(t, "its next run", stopped.NextRun, time.Time{})
		wantRefusal(t, e.Do("POST", "/schedules/"+name+"/run"+ownedBy(owners[name]), nil), 409, words)
		tickNow(e, name)
	}
	wantSame(t, "runs", string(e.Get("/jobs").Body), "[]")

	wantSame(t, "the reload", e.Reload(settings), nil)
	wantReason(t, readSchedule(e.Client, "person"+ownedBy(owners["person"])), "", "")
	tickNow(e, "person")
	wantSame(t, "the owner's own jobs", len(listedNames(t, signedIn(e, issuer, "one", "users").Get("/jobs?mine"))), 1)
}
