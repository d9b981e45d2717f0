package test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

// rarely is a cron that does not tick during a test.
const rarely = "@every 24h"

// scheduled describes a schedule. more are further fields.
func scheduled(cron, request string, more ...string) string {
	return fmt.Sprintf(`{"cron": %q, %s}`, cron, strings.Join(append(more, `"request": `+request), ", "))
}

func putSchedule(c harness.Client, name string, body any) api.Schedule {
	c.T.Helper()
	return harness.Decode[api.Schedule](c.T, c.Expect(200, "PUT", "/schedules/"+name, body))
}

func readSchedule(c harness.Client, name string) api.Schedule {
	c.T.Helper()
	return harness.Decode[api.Schedule](c.T, c.Get("/schedules/"+name))
}

func runSchedule(c harness.Client, name string) api.ScheduleRun {
	c.T.Helper()
	return harness.Decode[api.ScheduleRun](c.T, c.Post("/schedules/"+name+"/run", nil))
}

// ownedBy is the query that names another owner's schedule.
func ownedBy(owner string) string { return "?owner=" + url.QueryEscape(owner) }

// tickNow makes a tick of a user's schedule come at once, and waits until the leader has dealt with it.
func tickNow(e *harness.Env, name string) {
	e.T.Helper()
	askDatabase(e, `UPDATE schedules SET through = through - interval '48 hours', next_tick = now() WHERE name = '`+name+`' RETURNING 1`)
	// This raises every topic, so that the leader need not find the tick by polling.
	askDatabase(e, `SELECT count(pg_notify('batchyard ' || id, 'test 4294967295')) FROM installation`)
	due := func() int { return askDatabase(e, `SELECT count(*) FROM schedules WHERE next_tick <= now()`) }
	harness.Await(e.T, "the tick", due, func(count int) bool { return count == 0 })
}

func wantReason(t testing.TB, schedule api.Schedule, reason, words string) {
	t.Helper()
	if schedule.Reason != reason || !strings.Contains(schedule.Message, words) {
		t.Errorf("got %s: %s; want %s with %q", schedule.Reason, schedule.Message, reason, words)
	}
}

func TestScheduleIsSetReadRunSuspendedAndDeleted(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	const body = `
CRON: 0  3 * * *
timezone: Europe/Oslo
concurrency: forbid
request:
  Suspend: yes
  JobScheduleDescriptions: [{payload: {a: 1}, variables: {CODE: 007}, args: []}, {payload: !!binary /w==, comand: [x]}]`
	dry := harness.Decode[api.Schedule](t, e.Expect(200, "PUT", "/schedules/nightly?dryRun", body))
	wantSame(t, "schedules after a dry run", string(e.Get("/schedules").Body), "[]")

	set := putSchedule(e.Client, "nightly", body)
	oslo := harness.Must(time.LoadLocation("Europe/Oslo"))(t)
	wantSame(t, "the next run", set.NextRun.In(oslo).Format(time.TimeOnly), "03:00:00")
	wantSame(t, "that of the dry run", dry.NextRun.In(oslo).Format(time.TimeOnly), "03:00:00")
	wantSame(t, "the rest", fmt.Sprint(set.Cron, set.Concurrency, set.Owner), fmt.Sprint("0 3 * * *", api.ConcurrencyForbid, "anonymous"))
	wantSame(t, "warnings", set.Warnings,
		[]string{"unknown field request.jobScheduleDescriptions[1].comand is ignored; did you mean command?"})
	wantSame(t, "the request", string(set.Request),
		`{"jobScheduleDescriptions":[{"args":[],"payload":"{\"a\":1}","variables":{"CODE":"007"}},{"payloadBase64":"/w=="}],"suspend":true}`)

	read := readSchedule(e.Client, "nightly")
	again := api.ScheduleDescription{Cron: read.Cron, TimeZone: read.TimeZone, Concurrency: read.Concurrency, Request: read.Request}
	wantSame(t, "the schedule when it is sent back", putSchedule(e.Client, "nightly?strict", again), read)

	suspended := harness.Decode[api.Schedule](t, e.Post("/schedules/nightly/suspend", nil))
	wantReason(t, suspended, "Suspended", "resumed")
	wantSame(t, "the next run while suspended", suspended.NextRun, time.Time{})

	first := e.Expect(200, "POST", "/schedules/nightly/run", nil, "Idempotency-Key", "once")
	repeat := e.Expect(200, "POST", "/schedules/nightly/run", nil, "Idempotency-Key", "once")
	wantSame(t, "the reply to a repeat", string(repeat.Body), string(first.Body))
	run := harness.Decode[api.ScheduleRun](t, first)
	wantRefusal(t, e.Do("POST", "/schedules/nightly/run", nil), 409, run.Name)
	b := e.Batch(run.Name)
	wantSame(t, "the run", fmt.Sprintln(b.Origin, b.Schedule, b.JobStatuses[1].Schedule), "Cron nightly nightly\n")
	wantSame(t, "its payload", string(e.Get("/jobs/"+b.JobStatuses[1].Name+"/payload").Body), "\xff")

	resumed := harness.Decode[api.Schedule](t, e.Post("/schedules/nightly/resume", nil))
	wantSame(t, "the runs", resumed.RecentRuns, []api.ScheduleRun{run})
	wantSame(t, "the reason once resumed", resumed.Reason, "")

	putSchedule(e.Client, "another", scheduled(rarely, heldJob))
	wantRefusal(t, e.Do("POST", "/schedules/another/run", nil, "Idempotency-Key", "once"), 409, "another request")
	e.Expect(200, "DELETE", "/batches/"+run.Name, nil)
	listed := harness.Decode[[]api.Schedule](t, e.Get("/schedules"))
	run.Condition = ""
	wantSame(t, "the last run once it is deleted", listed[1].LastRun, &run)
	wantSame(t, "the request in a list", listed[1].Request, nil)

	single := runSchedule(e.Client, "another")
	// Each of these is meant for another's schedule, and must not delete the caller's own.
	for _, query := range []string{"owner=", "owner=a&owner=b", "onwer=a", "user=a", "submittedBy=a"} {
		e.Expect(422, "DELETE", "/schedules/another?"+query, nil)
	}
	e.Expect(200, "DELETE", "/schedules/another", nil)
	e.Expect(404, "DELETE", "/schedules/another", nil)
	wantSame(t, "the schedule of a run that stays", e.Job(single.Name).Schedule, "another")
}

func TestScheduleRefusesBadInputByField(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	const later = `"startAt": "2100-01-01T00:00:00Z"`
	missingFile := `{"files": [{"path": "a", "id": "` + harness.Digest(nil) + `"}]}`
	for body, fields := range map[string][]string{
		`{}`:                                    {"cron", "request"},
		`{"cron": "@daily", "request": "true"}`: {"request"},
		scheduled("0 0 30 2 *", `{"priority": "high"}`, `"timeZone": "Oslo"`, `"concurrency": "Queue"`): {
			"cron", "timeZone", "concurrency", "request.priority",
		},
		scheduled("@every 10ms", `{}`, `"timeZone": "../../etc/passwd"`): {"cron", "timeZone"},
		scheduled(strings.Repeat("1,", 300)+"1 * * * *", `{}`):           {"cron"},
		`{"cron": "@daily\u0000", "timeZone": "\u0000", "request": {}}`:  {"cron", "timeZone"},
		scheduled(rarely, `{}`, `"dryRun": true`):                        {"dryRun"},

		scheduled(rarely, `{`+later+`}`):                                  {"request.startAt"},
		scheduled(rarely, `{`+later+`, "jobScheduleDescriptions": [{}]}`): {"request.startAt"},
		scheduled(rarely, `{"jobScheduleDescriptions": [{`+later+`}]}`):   {"request.jobScheduleDescriptions[0].startAt"},
		scheduled(rarely, `{"open": true}`):                               {"request.open"},
		scheduled(rarely, `{"jobScheduleDescriptions": []}`):              {"request.jobScheduleDescriptions"},
		scheduled(rarely, missingFile):                                    {"request.files[0].id"},
		scheduled(rarely, runsAfter(strings.Repeat("b", 46), false)):      {"request.after[0]"},
	} {
		wantInvalid(t, e.Do("PUT", "/schedules/a", body), fields...)
	}
	for _, name := range []string{"Nightly", "-a", "a%20b", "%00", "cron", strings.Repeat("a", 64)} {
		wantInvalid(t, e.Do("PUT", "/schedules/"+name, scheduled(rarely, `{}`)), "scheduleName")
		e.Expect(404, "GET", "/schedules/"+name, nil)
	}
	wantRefusal(t, e.Do("PUT", "/schedules/a?strict", scheduled(rarely, `{"comand": []}`)), 422, "request.comand")
	wantInvalid(t, e.Do("PUT", "/schedules/a"+ownedBy("token ci"), scheduled(rarely, `{}`)), "owner")

	large := `{"payload": "` + strings.Repeat("x", 900_000) + `"}`
	tooLarge := `{"jobScheduleDescriptions": [` + strings.Repeat(large+",", 2) + large + `]}`
	wantRefusal(t, e.Do("PUT", "/schedules/a", scheduled(rarely, tooLarge)), 413, "2 MiB")
	wantSame(t, "schedules after the refusals", string(e.Get("/schedules").Body), "[]")
}

func TestSchedulesAreLimitedForAnOwnerAndAComponent(t *testing.T) {
	t.Parallel()
	e := harness.New(t, guardedConfig())
	e.Token = "admin"
	fill := func(owner string, count int) {
		askDatabase(e, fmt.Sprintf(`
			INSERT INTO schedules (component, name, owner, concurrency)
			SELECT 'compute', 'filler-' || i, %s, 'Allow' FROM generate_series(1, %d) i RETURNING 1`, owner, count))
	}
	body := scheduled(rarely, heldJob)

	fill(`'token admin'`, 99)
	putSchedule(e.Client, "last", body)
	wantRefusal(t, e.Do("PUT", "/schedules/more", body), 409, "limit for one owner")
	putSchedule(e.Client, "last", body)

	fill(`'token ' || i`, 899)
	submitter := withToken(e.Client, "submitter")
	putSchedule(submitter, "last", body)
	wantRefusal(t, submitter.Do("PUT", "/schedules/more", body), 409, "has 1000 schedules")
	wantSame(t, "the list", len(harness.Decode[[]json.RawMessage](t, e.Get("/schedules"))), 1000)
}

func TestScheduleSaysWhyATickSubmittedNothing(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	upstream := e.SubmitBatch(heldBatch(1)).Name
	request := `{"suspend": true, "after": ["` + upstream + `"], "count": 2, "jobScheduleDescriptions": [
		{"command": ["true"], "resources": {"requests": {"cpu": "2"}}}]}`
	putSchedule(e.Client, "a", scheduled(rarely, request, `"concurrency": "Forbid"`))
	tickAndWant := func(reason, words string) api.Schedule {
		t.Helper()
		tickNow(e, "a")
		schedule := readSchedule(e.Client, "a")
		wantReason(t, schedule, reason, words)
		return schedule
	}
	reload := func(lines ...string) {
		t.Helper()
		wantSame(t, "the reload", e.Reload(harness.Config(lines...)), nil)
	}

	e.Post("/pause", nil)
	tickAndWant("Paused", "paused")
	e.Post("/unpause", nil)
	reload("    maxQueued: 2")
	tickAndWant("QueueFull", "maxQueued is 2")
	wantRefusal(t, e.Do("POST", "/schedules/a/run", nil), 429, "maxQueued")
	tooMany := harness.Decode[api.Schedule](t, e.Expect(200, "PUT", "/schedules/a?dryRun", scheduled(rarely, heldBatch(3))))
	wantSame(t, "warnings of a run that can never fit", len(tooMany.Warnings), 1)
	reload("    forbidOverrides: [command]")
	tickAndWant("RequestInvalid", "request.jobScheduleDescriptions[0].command")
	wantInvalid(t, e.Do("POST", "/schedules/a/run", nil), "request.jobScheduleDescriptions[0].command")
	reload(`    budget: {cpu: "1"}`)
	tickAndWant("RequestInvalid", "could never start")

	reload()
	ticked := tickAndWant("", "")
	wantSame(t, "the skip that is remembered", ticked.LastSkip.Reason, "RequestInvalid")
	wantSame(t, "runs", len(ticked.RecentRuns), 1)
	tickAndWant("EarlierRunUnfinished", ticked.LastRun.Name)

	e.Expect(200, "DELETE", "/batches/"+ticked.LastRun.Name, nil)
	e.Expect(200, "DELETE", "/batches/"+upstream, nil)
	tickAndWant("RequestInvalid", "request.after[0]")
	wantSame(t, "the reason once the request is put right", putSchedule(e.Client, "a", scheduled(rarely, heldJob)).Reason, "")
}

func TestScheduleJudgesOnlyItsOwnRuns(t *testing.T) {
	t.Parallel()
	e := harness.New(t, guardedConfig("    cron: {schedules: ['@every 24h', '@every 48h'], concurrency: Replace}"))
	e.Token = "admin"
	submitter := withToken(e.Client, "submitter")
	e.Post("/pause", nil) // so that the runs stay unfinished
	body := scheduled(rarely, heldBatch(2), `"concurrency": "Replace"`)
	putSchedule(e.Client, "a", body)
	putSchedule(e.Client, "b", body)
	putSchedule(submitter, "a", body)

	runAll := func() []api.ScheduleRun {
		return []api.ScheduleRun{
			runSchedule(e.Client, "a"), runSchedule(e.Client, "b"), runSchedule(submitter, "a"), runSchedule(submitter, "cron"),
		}
	}
	lastRuns := func() (runs []string) {
		for _, schedule := range harness.Decode[[]api.Schedule](t, e.Get("/schedules")) {
			runs = append(runs, fmt.Sprintln(schedule.Name, schedule.Owner, schedule.LastRun.Condition))
		}
		return runs
	}
	allWaiting := []string{"a token admin Waiting\n", "a token submitter Waiting\n", "b token admin Waiting\n", "cron configuration Waiting\n"}
	first := runAll()
	wantSame(t, "after one run of each", lastRuns(), allWaiting)
	runAll()
	wantSame(t, "after two", lastRuns(), allWaiting)
	wantSame(t, "the stopped jobs of a replaced batch", e.Batch(first[0].Name).Counts.Stopped, 2)
	e.AwaitEnd(first[3].Name, api.StateStopped, "StopRequested", "replaced")

	configured := readSchedule(e.Client, "cron"+ownedBy("configuration"))
	wantSame(t, "the component's cron",
		fmt.Sprintln(configured.Configured, configured.Cron, configured.SubmittedBy, len(configured.RecentRuns)),
		"true @every 24h; @every 48h cron 2\n")
	wantSame(t, "hours to its next run", time.Until(configured.NextRun).Round(time.Hour), 24*time.Hour)
	wantRefusal(t, e.Do("DELETE", "/schedules/cron", nil), 409, "only the configuration")
	wantRefusal(t, e.Do("POST", "/schedules/cron/suspend", nil), 409, "only the configuration")
}

func TestScheduleKeepsItsFilesUntilItIsReplacedOrDeleted(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	kept := e.Upload("kept", []byte("kept"))
	dropped := e.Upload("dropped", []byte("dropped"))
	putSchedule(e.Client, "a", scheduled(rarely, harness.JSON(heldWith(kept, dropped))))

	// The uploads' day passes, and a run comes and goes.
	askDatabase(e, `UPDATE inputs SET review_at = now() RETURNING 1`)
	e.Expect(200, "DELETE", "/jobs/"+runSchedule(e.Client, "a").Name, nil)
	e.AwaitReaped()
	unreviewed := func() int { return askDatabase(e, `SELECT count(*) FROM inputs WHERE review_at IS NOT NULL`) }
	harness.Await(t, "the review of the files", unreviewed, func(count int) bool { return count == 0 })
	awaitBlobs(e, 2)

	putSchedule(e.Client, "a", scheduled(rarely, harness.JSON(heldWith(kept))))
	awaitBlobs(e, 1)
	e.Expect(200, "DELETE", "/schedules/a", nil)
	awaitBlobs(e, 0)
}

func TestSchedulesGoWithTheirComponent(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("  - {name: old, image: localhost/old}"))
	putSchedule(e.Component("old"), "a", scheduled(rarely, heldJob))
	putSchedule(e.Client, "a", scheduled(rarely, heldJob))

	if err := e.Reload(harness.Config()); err == nil {
		t.Error("a component with a schedule was dropped without removeComponents")
	}
	wantSame(t, "the reload", e.Reload(harness.Config("removeComponents: [old]")), nil)
	count := func() int { return askDatabase(e, `SELECT count(*) FROM schedules`) }
	harness.Await(t, "one schedule to go", count, func(count int) bool { return count == 1 })
	readSchedule(e.Client, "a")
}
