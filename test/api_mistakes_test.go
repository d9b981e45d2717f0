package test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func (r contractRoute) operation() *openapi3.Operation {
	return harness.Contract().Paths.Value(r.pattern).GetOperation(r.method)
}

func (r contractRoute) takes(parameter string) bool {
	return r.operation().Parameters.GetByInAndName(openapi3.ParameterInQuery, parameter) != nil
}

// isSelection reports whether the route changes all that its filters match.
func (r contractRoute) isSelection() bool { return r.method == http.MethodPost && r.takes("selector") }

// affectsManyJobs reports whether the route destroys or starts many jobs at once.
func (r contractRoute) affectsManyJobs() bool {
	if r.isSelection() {
		return true
	}
	if strings.Contains(r.pattern, "{jobName}") || r.takes("dryRun") {
		return false
	}
	return r.method != http.MethodPatch && !strings.HasSuffix(r.pattern, "/suspend")
}

// bodyWith gives a valid body for the route, with more fields in front.
func (r contractRoute) bodyWith(fields string) string {
	valid, _ := r.body().(string)
	if valid == "" || valid == "{}" {
		return "{" + fields + "}"
	}
	return "{" + fields + ", " + valid[1:]
}

// A badRequest has one mistake in it.
type badRequest struct{ path, body string }

// blankNames leaves out each name in the route's path in turn, and then all.
func (r contractRoute) blankNames(batchName, jobName string) (requests []badRequest) {
	valid, _ := r.body().(string)
	for _, blank := range []string{"", "%20", "%09", "/", "%2F"} {
		for _, path := range []string{r.path(blank, jobName), r.path(batchName, blank), r.path(blank, blank)} {
			if path != r.path(batchName, jobName) {
				requests = append(requests, badRequest{path, valid}, badRequest{path + "/", valid})
			}
		}
	}
	return requests
}

// badParameters blanks, repeats and misspells the route's own parameters, and adds those of other routes.
func (r contractRoute) badParameters(t *testing.T, path string) (requests []badRequest) {
	var queries []string
	for _, ref := range r.operation().Parameters {
		parameter := ref.Value
		if parameter.In != openapi3.ParameterInQuery {
			continue
		}
		name := parameter.Name
		queries = append(queries, name+"=", name+"=%20")
		value := "true"
		switch {
		case name == "jobs": // it only shortens the reply
			continue
		case parameter.Schema.Value.Type.Is("boolean"):
			queries = append(queries, name+"=true&"+name+"=false", name+"=ture")
		case name == "phase":
			value = "Failed"
			queries = append(queries, "phase", "phase=,", "phase=&phase=", "phase=Faild")
		case name == "batch":
			value = "a"
			queries = append(queries, "batch=a&batch=b")
		case name == "owner":
			value = "a"
			queries = append(queries, "owner", "owner=a&owner=b", "user=a")
		case name == "selector":
			value = "a"
			queries = append(queries, "selector", "selector=,", "selector=!a&selector=", "selector=a!=", "selector=a+notin+()")
		case name == "submittedBy":
			value = "a"
			queries = append(queries, "submittedBy", "submittedBy=a&submittedBy=")
		default:
			t.Errorf("%s: say here how a mistake in the parameter %s looks", r.id, name)
		}
		swapped := name[:1] + name[2:3] + name[1:2] + name[3:]
		queries = append(queries, name+"s="+value, name[:len(name)-1]+"="+value, swapped+"="+value)
	}

	queries = append(queries, "dry-rnu=true")
	if !strings.Contains(r.pattern, "{") {
		queries = append(queries, "component=other")
	}
	if !r.takes("dryRun") {
		queries = append(queries, "dryRun", "selector=a", "slector=a")
	}
	if r.affectsManyJobs() {
		queries = append(queries, "label=a", "name=a", "jobName=a", "batchName=a", "stauts=Failed", "id=a", "search=a")
	}
	onWholeComponent := r.affectsManyJobs() && !strings.Contains(r.pattern, "{")
	if onWholeComponent {
		queries = append(queries, "user=a")
	}
	if onWholeComponent && !r.isSelection() {
		queries = append(queries, "submittedBy=a", "mine", "mine=true")
	}
	if r.isSelection() {
		queries = append(queries, "phase=Failed", "team=geo", "l=a", "dry", "preview=true")
		// Each slip is also sent beside a filter that matches everything, so that it is not refused for lack of one.
		for _, query := range slices.Clone(queries) {
			queries = append(queries, "selector=!absent&"+query)
		}
		queries = append(queries, "", "dryRun=false", "mine=false")
	}
	valid, _ := r.body().(string)
	for _, query := range queries {
		requests = append(requests, badRequest{path + "?" + query, valid})
	}
	return requests
}

// badBodies puts parameters into the body, and misspells and repeats its fields.
func (r contractRoute) badBodies(path string) []badRequest {
	if r.isSelection() {
		path += "?selector=!absent"
	}
	requests := []badRequest{{path, r.bodyWith(`"dryRun": true`)}, {path, r.bodyWith(`"dry_run": true`)}}
	if r.affectsManyJobs() {
		requests = append(requests, badRequest{path, r.bodyWith(`"phase": "Failed"`)}, badRequest{path, r.bodyWith(`"selector": "a"`)})
	}
	if r.operation().RequestBody == nil && !strings.Contains(r.pattern, "{") {
		requests = append(requests,
			badRequest{path, `{"names": ["a"]}`},
			badRequest{path, `{"jobName": ""}`},
			badRequest{path, `{"user": "a"}`},
			badRequest{path, `{"mine": true}`},
			badRequest{path, `[]`},
			badRequest{path, `name=a`},
		)
	}
	if r.takes("strict") {
		requests = append(requests, badRequest{path + "?strict", r.bodyWith(`"retries": 3`)})
		repeated := `"backoffLimit": 1, "backoffLimit": 2`
		if r.id == "createBatch" {
			repeated = `"maxParallel": 1, "maxParallel": 0`
		}
		requests = append(requests, badRequest{path + "?strict=true", r.bodyWith(repeated)})
	}
	return requests
}

// everything reads all that a change could alter.
func everything(c harness.Client) string {
	c.T.Helper()
	return string(c.Get("/batches").Body) + string(c.Get("/jobs").Body)
}

func TestNoRouteChangesAnythingOnASlip(t *testing.T) {
	t.Parallel()
	// The webhook is the replica's own absent route, so that retrying deliveries is possible.
	e := harness.New(t, harness.Config())
	webhook := "    notifications: {webhook: '" + e.URL + "/nowhere'}"
	if err := e.App.Reload(t.Context(), harness.Parse(t, harness.Config(webhook))); err != nil {
		t.Fatal(err)
	}
	b := e.SubmitBatch(heldBatch(2))
	single := e.SubmitJob(heldJob)
	before := everything(e.Client)

	for _, r := range contractRoutes() {
		// An upload changes no batch or job, and any bytes are a file.
		if r.method == http.MethodGet || strings.HasPrefix(r.pattern, "/files") {
			continue
		}
		jobName := single.Name
		if strings.HasPrefix(r.pattern, "/batches") {
			jobName = b.JobStatuses[0].Name
		}
		path := r.path(b.Name, jobName)
		requests := slices.Concat(r.blankNames(b.Name, jobName), r.badParameters(t, path), r.badBodies(path))
		for _, request := range requests {
			reply := e.Do(r.method, request.path, request.body)
			if !slices.Contains([]int{404, 405, 409, 422}, reply.Code) {
				t.Errorf("%s %s %s: got %d: %.100s", r.method, request.path, request.body, reply.Code, reply.Body)
			}
		}
	}
	wantSame(t, "the batches and jobs", everything(e.Client), before)
}

func TestExtrasThatCanDoNoHarmAreIgnoredWithAWarning(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	job := "/jobs/" + e.SubmitJob(heldJob).Name
	for _, request := range []struct{ path, body, warning string }{
		{"/jobs?component=compute", heldJob, "parameter component"},
		{"/jobs?component=", heldJob, "parameter component"},
		{"/jobs?script=a.py&nonce=1", heldJob, ""},
		{"/jobs", `{"suspend": true, "dryRun": "false"}`, "field dryRun"},
		{job + "/suspend?component=other&name=a", "", "parameter name"},
		{job + "/restart", `{"phase": "Failed"}`, "field phase"},
		{job + "/stop?strict=true", `{"phase": "Waiting"}`, "parameter strict"},
		{"/jobs/stop?nonce=1&date=2&note=3", "null", ""},
		{"/jobs/stop", `{"reason": "a deployment", "selector": null}`, "the body is ignored"},
		{"/batches/stop?component=compute", "{ }", "parameter component"},
	} {
		reply := e.Expect(200, "POST", request.path, request.body)
		warnings := strings.Join(harness.Decode[struct{ Warnings []string }](t, reply).Warnings, "; ")
		if !strings.Contains(warnings, request.warning) || request.warning == "" && warnings != "" {
			t.Errorf("%s %s: got the warnings %q, want %q", request.path, request.body, warnings, request.warning)
		}
	}
	wantRefusal(t, e.Do("POST", "/jobs?strict&component=compute", heldJob), 422, "unknown parameter component (refused")
}

func TestABlankNameIsNamedAndOtherExtraSlashesWork(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	b := e.SubmitBatch(heldBatch(2))
	single := e.SubmitJob(heldJob)

	wantInvalid(t, e.Do("POST", "/jobs//stop", nil), "jobName")
	wantInvalid(t, e.Component("compute").Do("POST", "//batches///stop/", nil), "batchName")
	wantInvalid(t, e.Do("POST", "/batches/"+b.Name+"/jobs//stop", nil), "jobName")
	wantInvalid(t, e.Do("GET", "/batches//results", nil), "batchName")
	wantRefusal(t, e.Component("").Do("POST", "/jobs/stop", nil), 404, "")

	e.Post("//jobs//"+single.Name+"//suspend//", nil)
	e.Post("/batches//"+b.Name+"//jobs//"+suffixOf(b.JobStatuses[0].Name)+"//stop", nil)
	e.Post("/jobs/"+single.Name+"/suspend?api-version=2", `{"comment": "ignored"}`)
	e.Post("//jobs/stop/", "{}")
	e.AwaitStatus(single.Name, api.StateStopped)
	wantSame(t, "counts", e.Batch(b.Name).Counts, api.Counts{Total: 2, Waiting: 1, Stopped: 1})
}

func TestStrictRefusesWhatIsOtherwiseAWarning(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	b := e.SubmitBatch(`{"open": true, "suspend": true, "jobScheduleDescriptions": [{}]}`)
	for _, r := range contractRoutes() {
		takesKey := r.operation().Parameters.GetByInAndName(openapi3.ParameterInHeader, "Idempotency-Key") != nil
		if !takesKey || r.operation().RequestBody == nil {
			continue
		}
		path := r.path(b.Name, b.JobStatuses[0].Name)
		odd := r.bodyWith(`"retries": 3`)
		wantRefusal(t, e.Do(r.method, path+"?strict=true", odd), 422, "unknown field retries")
		e.Post(path+"?strict=true", r.body())

		lenient := e.Expect(200, r.method, path+"?strict=false", odd, "Idempotency-Key", "k")
		warnings := harness.Decode[struct{ Warnings []string }](t, lenient).Warnings
		wantSame(t, r.id+": warnings", warnings, []string{"unknown field retries is ignored"})
		repeated := e.Expect(200, r.method, path+"?strict=true", odd, "Idempotency-Key", "k")
		wantSame(t, r.id+": the reply to what is done already", string(repeated.Body), string(lenient.Body))
	}
	wantInvalid(t, e.Do("POST", "/jobs?strict&dryRun", `{"retries": 3, "backoffLimit": -1}`), "body", "backoffLimit")
}

// Generators fill a list or map that is not nullable with an empty one. So wherever
// an empty one means something else than an absent one, the contract must say nullable.
func TestEveryListAndMapIsNullableOrMeansTheSameWhenEmpty(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("    args: [a]", "    variables: {A: b}", "    resources: {requests: {cpu: 1}}"))
	resolved := func(job map[string]any) string {
		job["suspend"] = true
		status := harness.Decode[api.JobStatus](t, e.Post("/jobs?dryRun", job))
		return harness.JSON([]any{status.Resolved, status.Labels})
	}
	unset := resolved(map[string]any{})
	for _, part := range harness.Contract().Components.Schemas["JobScheduleDescription"].Value.AllOf {
		for name, property := range part.Value.Properties {
			schema := property.Value
			var sent json.RawMessage
			switch {
			case schema.Nullable:
				sent = json.RawMessage("null")
			case schema.Type.Is("array"):
				sent = json.RawMessage("[]")
			case schema.AdditionalProperties.Schema != nil:
				sent = json.RawMessage("{}")
			default:
				continue
			}
			wantSame(t, name+" as "+string(sent), resolved(map[string]any{name: sent}), unset)
		}
	}
}

func TestASentReportsUnknownFieldsAreNamedAndEraseNothing(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	name := e.AwaitStatus(e.SubmitJob(harness.Shell(harness.UntilStopped)).Name, api.StateRunning).Name
	path := "/jobs/" + url.PathEscape(name) + "/report"
	e.Expect(200, "PUT", path, `{"metrics": {"loss": 0.5}}`)

	e.Expect(200, "PUT", path, `{"loss": 0.1}`)
	if got := e.Job(name).ReportError; !strings.Contains(got, "unknown field loss") {
		t.Errorf("the report error is %q", got)
	}
	wantRefusal(t, e.Do("PUT", path, `{"metrics": {"loss": 0.1, "done": true}}`), 422, "metrics.done")
	wantRefusal(t, e.Do("PUT", path, `{"metrics": {"loss": NaN}}`), 422, "")
	wantSame(t, "the report", e.Job(name).Report, &api.Report{Metrics: api.Metrics{"loss": 0.5}})

	e.Expect(200, "PUT", path, `{"message": "half", "accuracy": 0.9}`)
	mixed := e.Job(name)
	wantSame(t, "the mixed report", mixed.Report, &api.Report{Message: "half"})
	wantSame(t, "its error", mixed.ReportError, "unknown field accuracy is ignored")

	e.Expect(200, "PUT", path, `{}`)
	cleared := e.Job(name)
	wantSame(t, "the cleared report", cleared.Report, &api.Report{})
	wantSame(t, "its error", cleared.ReportError, "")
}
