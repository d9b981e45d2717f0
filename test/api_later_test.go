package test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

const heldOpenBatch = `{"open": true, "suspend": true}`

func jobsToAdd(descriptions string) string {
	return `{"jobScheduleDescriptions": [` + descriptions + `]}`
}

func TestAStartTimeIsReadAsPeopleWriteIt(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	want := time.Date(2999, 3, 1, 21, 0, 0, 0, time.UTC)
	for _, body := range []string{
		`{"startAt": "2999-03-01T22:00:00+01:00"}`,
		`{"STARTAT": " 2999-03-01t21:00:00.250z "}`,
		`{"startAt": "2999-03-01 22:00:00+01:00"}`,
		`{"startAt": "2999-03-01T21:00Z"}`,
		`startAt: 2999-03-01T21:00:00Z`,
	} {
		job := e.Job(e.SubmitJob(body).Name)
		if !job.StartAt.Equal(want) || job.Reason != "Scheduled" || !job.NextAttempt.IsZero() {
			t.Errorf("%s gave %s", body, harness.JSON(job))
		}
	}
	for _, unset := range []string{`""`, `null`, `"0001-01-01T00:00:00Z"`} {
		wantSame(t, "startAt "+unset, e.SubmitJob(`{"suspend": true, "startAt": `+unset+`}`).StartAt, time.Time{})
	}
	for _, bad := range []string{`"2999-03-01T22:00:00"`, `"2999-03-01"`, `"tomorrow"`, `1893456000`, `{}`, `"2999-02-30T00:00:00Z"`} {
		wantRefusal(t, e.Do("POST", "/jobs", `{"startAt": `+bad+`}`), 422, "a time with its zone")
	}
	wantRefusal(t, e.Do("POST", "/jobs", `{"startAt": "9999-12-31T23:59:59-10:00"}`), 422, "no later than")
}

func TestAStartTimeOutlastsStopsAndRestartsButNotACopy(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	b := e.SubmitBatch(`{"count": 1, "jobScheduleDescriptions": [{"startAt": "2999-01-01T00:00:00Z"}]}`)
	job := b.JobStatuses[0].Name

	for _, request := range []string{"/jobs/" + job + "/restart", "/batches/" + b.Name + "/restart"} {
		e.Post(request, nil)
		wantSame(t, "after "+request, e.Job(job).Reason, "Scheduled")
		e.Post("/jobs/"+job+"/stop", nil)
		e.Post(request, nil)
		wantSame(t, "after a stop and "+request, e.Job(job).Reason, "Scheduled")
	}
	e.Expect(200, "PATCH", "/batches/"+b.Name, `{"count": 2}`)
	wantSame(t, "the scheduled jobs", len(listedNames(t, e.Get("/jobs?reason=Scheduled"))), 2)

	e.Post("/batches/"+b.Name+"/stop", nil)
	wantInvalid(t, e.Do("PATCH", "/batches/"+b.Name, `{"startAt": "2999-01-01T00:00:00Z"}`), "startAt")

	copied := harness.Decode[api.JobStatus](t, e.Post("/jobs/"+job+"/copy", nil))
	wantSame(t, "a copy's startAt", copied.StartAt, time.Time{})
}

func TestAddedJobsAreNamedInTheReplyAndAddedOnceForAKey(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	b := e.SubmitBatch(`{"open": true, "suspend": true, "labels": {"team": "geo"}, "jobScheduleDescriptions": [{"jobId": "a"}]}`)
	path := "/batches/" + b.Name + "/jobs"
	body := jobsToAdd(`{"jobId": "b", "payload": "two"}, {"jobId": "c", "dependsOn": ["b", "a"]}`)

	rehearsed := harness.Decode[api.BatchStatus](t, e.Post(path+"?dryRun", body))
	wantSame(t, "the total after a dry run", e.Batch(b.Name).Counts.Total, 1)
	first := e.Expect(200, "POST", path, body, "Idempotency-Key", "k")
	added := harness.Decode[api.BatchStatus](t, first)
	stored := e.Batch(b.Name).JobStatuses
	wantSame(t, "the total", added.Counts.Total, 3)
	wantSame(t, "the new jobs", added.JobStatuses, stored[1:])
	wantSame(t, "the dry run's first name", rehearsed.JobStatuses[0].Name, stored[1].Name)
	wantSame(t, "labels", stored[2].Labels, api.Labels{"team": "geo"})
	wantSame(t, "payload", string(e.Get("/jobs/"+stored[1].Name+"/payload").Body), "two")

	repeat := func() string { return string(e.Expect(200, "POST", path, body, "Idempotency-Key", "k").Body) }
	wantSame(t, "a repeat", repeat(), string(first.Body))
	wantRefusal(t, e.Do("POST", path, jobsToAdd(`{}`), "Idempotency-Key", "k"), 409, "another request")
	e.Post("/batches/"+b.Name+"/close", nil)
	wantSame(t, "a repeat after the close", repeat(), string(first.Body))
	wantRefusal(t, e.Do("POST", path, body), 409, "is not open")
	wantSame(t, "the total at the end", e.Batch(b.Name).Counts.Total, 3)
}

func TestABadAdditionIsRefusedWhole(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("    maxQueued: 5"))
	b := e.SubmitBatch(`{"open": true, "suspend": true, "jobScheduleDescriptions": [{"jobId": "a"}, {"jobId": "twin"}, {"jobId": "twin"}]}`)
	path := "/batches/" + b.Name + "/jobs"
	for descriptions, want := range map[string]string{
		``:                             "must hold 1 to",
		`{}, {"dependsOn": ["ghost"]}`: `[1].dependsOn[0]: no job in this batch has the jobId "ghost"`,
		`{"dependsOn": ["a\u0000"]}`:   "no job in this batch",
		`{"dependsOn": ["twin"]}`:      "several jobs in this batch",
		`{"priority": 1}`:              "set it on the batch",
		`{"image": "elsewhere/x"}`:     "allowedImages",

		`{"jobId": "x", "dependsOn": ["y"]}, {"jobId": "y", "dependsOn": ["x"]}`:                             "makes a cycle",
		`{"command": ["x"], "files": [{"path": "f", "id": "` + harness.Digest([]byte("never sent")) + `"}]}`: "not among your uploads",
	} {
		wantRefusal(t, e.Do("POST", path, jobsToAdd(descriptions)), http.StatusUnprocessableEntity, want)
	}
	wantRefusal(t, e.Do("POST", path, jobsToAdd(`{}, {}, {}`)), http.StatusTooManyRequests, "maxQueued")
	wantRefusal(t, e.Do("PATCH", "/batches/"+b.Name, `{"count": 4}`), 422, "an open batch cannot be scaled")
	wantSame(t, "the total", e.Batch(b.Name).Counts.Total, 3)

	wantInvalid(t, e.Do("POST", "/batches", `{"open": true, "count": 2, "jobScheduleDescriptions": [{}]}`), "open")
	wantInvalid(t, e.Do("POST", "/batches", `{"open": true, "until": "succeeded > 1", "jobScheduleDescriptions": [{}]}`), "open")
	wantInvalid(t, e.Do("POST", "/batches", `{}`), "jobScheduleDescriptions")
}

func TestAddedJobsRunUnderTheKeptRevisionAndTheCurrentLimits(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("    variables: {FROM: old}"))
	b := e.SubmitBatch(`{"open": true, "suspend": true, "defaultRadixJobComponentConfig": {"variables": {"A": "batch", "B": "batch"}}}`)
	path := "/batches/" + b.Name + "/jobs"
	if err := e.Reload(harness.Config("    variables: {FROM: new}", "    forbidOverrides: [args]")); err != nil {
		t.Fatal(err)
	}

	body := `{"defaultRadixJobComponentConfig": {"variables": {"B": "added", "C": "added"}},
		"jobScheduleDescriptions": [{"variables": {"C": "own"}}]}`
	job := harness.Decode[api.BatchStatus](t, e.Post(path+"?dryRun", body)).JobStatuses[0]
	wantSame(t, "variables", job.Resolved.Variables, api.EnvVars{"FROM": "old", "A": "batch", "B": "added", "C": "own"})
	wantInvalid(t, e.Do("POST", path, jobsToAdd(`{"args": ["x"]}`)), "jobScheduleDescriptions[0].args")

	large := fmt.Sprintf(`{"defaultRadixJobComponentConfig": {"variables": {"V": %q}}, "jobScheduleDescriptions": [%s{}]}`,
		strings.Repeat("v", 100_000), strings.Repeat("{},", 1000))
	wantRefusal(t, e.Do("POST", path, large), 422, "add fewer at a time")
}

func TestACopyKeepsDependenciesAmongJobsThatShareIDs(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	b := e.SubmitBatch(heldOpenBatch)
	wantRefusal(t, e.Do("POST", "/batches/"+b.Name+"/copy", nil), 422, "has no job to copy")
	for range 2 {
		e.Post("/batches/"+b.Name+"/jobs", jobsToAdd(`{"jobId": "fetch"}, {"jobId": "clean", "dependsOn": ["fetch"]}`))
	}
	e.Post("/pause", nil)

	copied := harness.Decode[api.BatchStatus](t, e.Post("/batches/"+b.Name+"/copy", nil))
	e.Post("/jobs/"+copied.JobStatuses[2].Name+"/stop", nil)

	e.AwaitReason(copied.JobStatuses[3].Name, "DependencyFailed")
	wantSame(t, "the other pair's dependant", e.Job(copied.JobStatuses[1].Name).Reason, "WaitingForDependency")
	wantSame(t, "open", copied.Open, false)
}

func TestAnEmptyBatchEndsByHowItIsClosed(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	verdict := func(name string) api.WaitVerdict {
		return harness.Decode[api.WaitResult](t, e.Get("/wait?timeout=0&batch="+name)).Result
	}
	for action, want := range map[string]struct {
		outcome api.Outcome
		verdict api.WaitVerdict
	}{
		"close": {api.OutcomeSucceeded, api.WaitVerdictSatisfied},
		"stop":  {api.OutcomeStopped, api.WaitVerdictFailed},
	} {
		b := e.SubmitBatch(`{"open": true}`)
		wantSame(t, "reason", b.Reason, "Open")
		wantSame(t, "the verdict while it is open", verdict(b.Name), api.WaitVerdictTimedOut)
		follower := e.SubmitBatch(`{"open": true, "after": ["` + b.Name + `"]}`)
		e.Post("/batches/"+follower.Name+"/close", nil)
		wantSame(t, "the follower's reason", e.Batch(follower.Name).Reason, "WaitingForDependency")

		e.Post("/batches/"+b.Name+"/"+action, nil)
		e.Post("/batches/"+b.Name+"/close", nil)

		wantSame(t, "the outcome after "+action, e.Batch(b.Name).Outcome, want.outcome)
		wantSame(t, "the verdict after "+action, verdict(b.Name), want.verdict)
		wantSame(t, "the follower's outcome after "+action, e.AwaitCompleted(follower.Name).Outcome, want.outcome)
		wantInvalid(t, e.Do("PATCH", "/batches/"+b.Name, `{"count": 1}`), "count")
	}
}
