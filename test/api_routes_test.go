package test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard"
	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestAPIRepliesKeepRadixsShape(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	for _, path := range []string{"/jobs", "/jobs/", "//batches", "/batches/", "/jobs?limit=5"} {
		wantSame(t, path, string(e.Get(path).Body), "[]")
	}
	reply := e.Post("/jobs/", `{"jobId": "first", "suspend": true}`)
	wantSame(t, "content type", reply.Header.Get("Content-Type"), "application/json; charset=utf-8")
	fields := harness.Decode[map[string]json.RawMessage](t, reply)
	for name, want := range map[string]string{
		"jobId":          `"first"`,
		"status":         `"Waiting"`,
		"created":        "null",
		"started":        "null",
		"ended":          "null",
		"DeploymentName": `""`,
	} {
		wantSame(t, name, string(fields[name]), want)
	}
	single := harness.Decode[api.JobStatus](t, reply)
	if !regexp.MustCompile(`^batch-compute[a-z0-9]{9}-\d{14}-[a-z0-9]{8}-[a-z0-9]{8}$`).MatchString(single.Name) {
		t.Errorf("the name %s is not in Radix's format", single.Name)
	}
	wantSame(t, "the job as read", e.Job(single.Name), single)
	wrapper := e.Batch(single.Name[:46])
	wantSame(t, "the wrapper's type and job", fmt.Sprint(wrapper.BatchType, " ", wrapper.JobStatuses[0].Name), "job "+single.Name)

	b := e.SubmitBatch(heldBatch(2))
	wantSame(t, "the batch as read", e.Batch(b.Name), b)
	wantSame(t, "the batches, without the wrapper", harness.Decode[[]api.BatchStatus](t, e.Get("/batches")), []api.BatchStatus{b})
	member := b.JobStatuses[1]
	if member.BatchName != b.Name || member.Updated == nil {
		t.Errorf("a member lacks batchName or updated: %s", harness.JSON(member))
	}
	for _, name := range []string{member.Name, suffixOf(member.Name), strings.ToUpper(member.Name)} {
		wantSame(t, name, harness.Decode[api.JobStatus](t, e.Get("/batches/"+b.Name+"/jobs/"+name)), member)
	}
	if bytes.Contains(e.Get("/batches/"+b.Name+"?jobs=false").Body, []byte("jobStatuses")) {
		t.Error("jobs=false left jobStatuses in")
	}
	e.Expect(404, "GET", "/batches/"+b.Name+"/jobs/"+single.Name, nil)
	e.Expect(404, "POST", "/batches/"+b.Name+"/jobs/"+single.Name+"/stop", nil)
}

func TestAPIStopsAndDeletesOnlyWhatIsNamed(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	one := e.SubmitJob(heldJob)
	two := e.SubmitJob(heldJob)
	b := e.SubmitBatch(heldBatch(4))
	other := e.SubmitBatch(heldBatch(1))
	members := b.JobStatuses
	e.Post("/batches/"+b.Name+"/jobs/"+members[0].Name+"/stop", nil)
	e.Post("/batches/"+b.Name+"/jobs/"+suffixOf(members[1].Name)+"/stop", nil)
	e.Post("/jobs/"+members[2].Name+"/stop", nil)
	wantRefusal(t, e.Do("POST", "/jobs/"+members[2].Name+"/stop", nil), 400, "already ended")
	e.Post("/jobs/"+one.Name+"/stop", nil)
	wantSame(t, "the other single job", e.Job(two.Name).Status, api.StateWaiting)

	wantInvalid(t, e.Do("POST", "/jobs/stop?selector=team=geo", nil), "selector")
	e.Post("/jobs/stop", nil)
	e.AwaitStatus(two.Name, api.StateStopped)
	wantSame(t, "counts after stopping all single jobs", e.Batch(b.Name).Counts, api.Counts{Total: 4, Waiting: 1, Stopped: 3})
	e.Post("/batches/"+b.Name+"/stop", nil)
	wantSame(t, "outcome", e.AwaitCompleted(b.Name).Outcome, api.OutcomeStopped)
	wantRefusal(t, e.Do("POST", "/batches/"+b.Name+"/stop", nil), 400, "Completed")
	e.Expect(404, "POST", "/batches/"+one.Name[:46]+"/stop", nil)
	wantSame(t, "the other batch", e.Batch(other.Name).Condition, api.ConditionWaiting)
	e.Post("/batches/stop", nil)
	e.AwaitCompleted(other.Name)

	wantRefusal(t, e.Do("DELETE", "/jobs/"+members[0].Name, nil), 422, "member of a batch")
	for _, path := range []string{"/jobs/" + one.Name, "/batches/" + b.Name} {
		wantInvalid(t, e.Do("DELETE", path+"?dryRun=true", nil), "dryRun")
		e.Expect(200, "DELETE", path, nil)
		e.Expect(404, "GET", path, nil)
		e.Expect(404, "DELETE", path, nil)
	}
	wantSame(t, "the jobs left", listedNames(t, e.Get("/jobs")), []string{other.JobStatuses[0].Name, two.Name})
}

func TestAPIAnswersUnknownNamesRoutesAndMethodsInJSON(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	gone := e.SubmitJob(heldJob).Name
	e.Expect(200, "DELETE", "/jobs/"+gone, nil)
	for _, r := range contractRoutes() {
		if !r.namesBatch() {
			continue
		}
		for _, name := range []string{"nope", "%00", "%25zz", "%ff", strings.Repeat("x", 5000)} {
			code := 404
			if r.method == "DELETE" && r.pattern == "/jobs/{jobName}" {
				code = 422
			}
			wantRefusal(t, e.Do(r.method, r.path(name, name), r.body()), code, "")
		}
		wantRefusal(t, e.Do(r.method, r.path(gone[:46], gone), r.body()), 404, "not found")
	}
	for _, r := range contractRoutes() {
		if !r.namesSchedule() || r.id == "putSchedule" {
			continue
		}
		for _, name := range []string{"nope", "%00", "%25zz", "%ff", strings.Repeat("x", 5000)} {
			wantRefusal(t, e.Do(r.method, strings.Replace(r.pattern, "{scheduleName}", name, 1), nil), 404, "not found")
		}
	}
	wantRefusal(t, e.Do("GET", "/nope", nil), 404, "no route")
	wantRefusal(t, e.Component("nope").Do("GET", "/jobs", nil), 404, "no component")
	reply := e.Do("PUT", "/jobs", "{}")
	wantRefusal(t, reply, 405, "not PUT")
	wantSame(t, "Allow", reply.Header.Get("Allow"), "GET, POST")

	site := e.Client
	site.Base = "/"
	wantRefusal(t, site.Do("POST", "/api/v2/jobs", nil), 404, "no route")
	site.Expect(200, "HEAD", "/healthz", nil)
	site.Get("/readyz")
	wantSame(t, "openapi.yaml", site.Get("/openapi.yaml").Body, batchyard.OpenAPI)
}

func TestAPIRestartsCopiesAndCollectsResults(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	b := e.SubmitBatch(`
batchId: pair
defaultRadixJobComponentConfig:
  command: [sh, -c, 'echo "{\"metrics\": {\"loss\": 0.5}, \"result\": [1]}" > $BATCHYARD_REPORT_FILE; exit $CODE']
jobScheduleDescriptions:
  - {jobId: good, payload: text, variables: {CODE: 0}}
  - {jobId: bad, payloadBase64: AP8=, variables: {CODE: 3}}`)
	good := b.JobStatuses[0].Name
	bad := b.JobStatuses[1].Name
	wantSame(t, "outcome", e.AwaitCompleted(b.Name).Outcome, api.OutcomeFailed)
	var results []api.JobResult
	for line := range bytes.Lines(e.Get("/batches/" + b.Name + "/results").Body) {
		result := harness.Decode[api.JobResult](t, harness.Reply{Body: line})
		if result.Usage == nil {
			t.Errorf("%s has no usage", result.JobID)
		}
		result.Usage = nil // its figures vary
		results = append(results, result)
	}
	loss := api.Metrics{"loss": 0.5}
	result := api.Result("[1]")
	wantSame(t, "results", results, []api.JobResult{
		{Name: good, JobID: "good", Payload: "text", Phase: api.PhaseSucceeded, ExitCode: new(int32(0)), Metrics: loss, Result: result},
		{
			Name:          bad,
			Index:         1,
			JobID:         "bad",
			PayloadBase64: []byte{0, 0xff},
			Phase:         api.PhaseFailed,
			Reason:        e.Job(bad).Reason,
			ExitCode:      new(int32(3)),
			Metrics:       loss,
			Result:        result,
		},
	})

	const fix = `{"variables": {"CODE": 0}}`
	copied := harness.Decode[api.BatchStatus](t, e.Post("/batches/"+b.Name+"/copy?phase=failed", fix))
	single := harness.Decode[api.JobStatus](t, e.Post("/jobs/"+bad+"/copy", fix))
	wantInvalid(t, e.Do("POST", "/batches/"+b.Name+"/restart?phase=", nil), "phase")
	wantInvalid(t, e.Do("POST", "/batches/"+b.Name+"/restart?phase=Broken", nil), "phase")
	overrides := `{"image": "registry.example/other", "backoffLimit": "x"}`
	wantInvalid(t, e.Do("POST", "/jobs/"+bad+"/restart", overrides), "image", "backoffLimit")
	restarted := harness.Decode[api.Status](t, e.Post("/batches/"+b.Name+"/restart?phase=Failed,Stopped", fix))

	wantSame(t, "the acknowledgement", restarted.Message, "the failed and stopped jobs of batch "+b.Name+" are restarting")
	wantSame(t, "outcome after the restart", e.AwaitCompleted(b.Name).Outcome, api.OutcomeSucceeded)
	wantSame(t, "attempts", []int{len(e.Attempts(good)), len(e.Attempts(bad))}, []int{1, 2})
	wantSame(t, "the copy's counts", e.AwaitCompleted(copied.Name).Counts, api.Counts{Total: 1, Succeeded: 1})
	wantSame(t, "the copies' ids", []string{copied.BatchID, copied.JobStatuses[0].JobID, single.JobID}, []string{"pair", "bad", "bad"})
	wantSame(t, "the copied payload", e.Get("/jobs/"+single.Name+"/payload").Body, []byte{0, 0xff})
	e.AwaitStatus(single.Name, api.StateSucceeded)
}

func TestAPIHoldsAndUpdatesABatch(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config(
		"    maxQueued: 5",
		"    batchStatusRules: [{condition: All, operator: In, jobStatuses: [Succeeded], batchStatus: Succeeded}]",
	))
	b := e.SubmitBatch(heldBatch(3))
	path := "/batches/" + b.Name
	held := b.JobStatuses[0].Name
	wantSame(t, "a new batch under an All rule", b.Status, api.StateWaiting)
	wantInvalid(t, e.Do("PATCH", path, `{"count": 0, "maxParallel": -1}`), "count", "maxParallel")
	wantInvalid(t, e.Do("PATCH", path, `{"cuont": 2}`), "body")
	for _, reply := range []harness.Reply{e.Do("PATCH", path, `{"count": 6}`), e.Do("POST", "/batches", heldBatch(3))} {
		wantRefusal(t, reply, 429, "maxQueued of 5")
		if reply.Header.Get("Retry-After") == "" {
			t.Error("a full queue gives no Retry-After")
		}
	}
	e.Expect(200, "PATCH", path, "count: 2\npriority: 7\nmaxParallel: 1")
	b = e.Batch(b.Name)
	wantSame(t, "jobs, priority and maxParallel", []int{len(b.JobStatuses), int(b.Priority), int(b.MaxParallel)}, []int{2, 7, 1})
	wantSame(t, "the component's counts",
		harness.Decode[[]api.Component](t, e.Get("/components"))[0].Counts,
		api.Counts{Total: 2, Waiting: 2},
	)

	e.Post("/jobs/"+held+"/suspend", nil)
	e.Post(path+"/resume", nil)
	e.AwaitStatus(b.JobStatuses[1].Name, api.StateSucceeded)
	e.Post(path+"/suspend", nil)
	e.Post("/jobs/"+held+"/resume", nil)
	wantSame(t, "the held job's reason", e.Job(held).Reason, "Suspended")
	e.Post(path+"/resume", nil)
	wantSame(t, "status under the rule", e.AwaitCompleted(b.Name).Status, api.StateSucceeded)
}

func TestAPIAnswers503UntilPostgresIsBack(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	job := e.SubmitJob(heldJob)
	site := e.Client
	site.Base = "/"
	admin := harness.Must(pgx.Connect(t.Context(), harness.Stack.DatabaseURL))(t)
	defer admin.Close(t.Context())
	database := harness.Must(pgx.ParseConfig(e.DatabaseURL))(t).Database
	harness.Must(admin.Exec(t.Context(), "ALTER DATABASE "+database+" ALLOW_CONNECTIONS false"))(t)
	harness.Await(t, "every connection to end", func() int64 {
		const terminate = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = $1"
		return harness.Must(admin.Exec(t.Context(), terminate, database))(t).RowsAffected()
	}, func(left int64) bool { return left == 0 })

	for _, reply := range []harness.Reply{
		e.Do("POST", "/jobs", heldJob), e.Do("GET", "/jobs", nil), e.Do("GET", "/wait?job="+job.Name, nil), site.Do("GET", "/readyz", nil),
	} {
		wantRefusal(t, reply, 503, "database")
		if reply.Header.Get("Retry-After") == "" {
			t.Error("a 503 has no Retry-After")
		}
	}
	site.Get("/healthz")
	harness.Must(admin.Exec(t.Context(), "ALTER DATABASE "+database+" ALLOW_CONNECTIONS true"))(t)
	harness.Await(t, "readiness", func() int { return site.Do("GET", "/readyz", nil).Code }, func(code int) bool { return code == 200 })
	wantSame(t, "the jobs", listedNames(t, e.Get("/jobs")), []string{job.Name})
}
