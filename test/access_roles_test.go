package test

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/internal/auth/authtest"
	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/test/harness"
)

type contractRoute struct{ method, pattern, id string }

func contractRoutes() (all []contractRoute) {
	for pattern, item := range harness.Contract().Paths.Map() {
		for method, operation := range item.Operations() {
			all = append(all, contractRoute{method, pattern, operation.OperationID})
		}
	}
	return all
}

// path gives a request to the route that is answered at once.
func (r contractRoute) path(batchName, jobName string) string {
	query := map[string]string{
		"wait": "?timeout=0&job=" + jobName, "getEvents": "?after=not-a-cursor", "getDeleted": "?id=a", "getJobFile": "?path=a",
	}[r.id]
	return strings.NewReplacer("{batchName}", batchName, "{jobName}", jobName, "{scheduleName}", "a").Replace(r.pattern) + query
}

// namesBatch reports whether the route's path names a batch or one of its jobs.
func (r contractRoute) namesBatch() bool {
	return strings.Contains(r.pattern, "{") && !r.namesSchedule()
}

func (r contractRoute) namesSchedule() bool { return strings.Contains(r.pattern, "{scheduleName}") }

func (r contractRoute) body() any {
	return map[string]any{
		"createJob":    heldJob,
		"createBatch":  heldBatch(1),
		"addBatchJobs": `{"jobScheduleDescriptions": [{}]}`,
		"updateBatch":  `{"priority": 1}`,
		"putJobReport": `{}`,
		"putSchedule":  scheduled(rarely, heldJob),
	}[r.id]
}

// privateReads show what jobs are given or have made.
var privateReads = []string{"getJobPayload", "getJobLogs", "getBatchResults", "getJobFiles", "getJobFile"}

// leastRole is written apart from the server's table, so that a mistake in either shows.
func (r contractRoute) leastRole() api.Role {
	switch {
	case slices.Contains([]string{"getMe", "getComponents", "getClusters"}, r.id):
		return ""
	case slices.Contains([]string{"putJobReport", "pause", "unpause"}, r.id) || strings.HasPrefix(r.pattern, "/webhooks"):
		return api.RoleAdmin
	case r.method != http.MethodGet || slices.Contains(privateReads, r.id):
		return api.RoleSubmitter
	}
	return api.RoleViewer
}

// guardedConfig has the components compute and other. Each token is its own name.
func guardedConfig(lines ...string) string {
	lines = append(lines, "  - {name: other, image: localhost/other}", "auth:", "  tokens:")
	for _, token := range [][3]string{
		{"viewer", "viewer", "compute"},
		{"submitter", "submitter", "compute"},
		{"admin", "admin", "compute"},
		{"outsider", "admin", "other"},
	} {
		line := fmt.Sprintf("    - {name: %s, sha256: %q, role: %s, components: [%s]}",
			token[0], auth.Digest(token[0]), token[1], token[2])
		lines = append(lines, line)
	}
	return harness.Config(lines...)
}

func withToken(c harness.Client, token string) harness.Client {
	c.Token = token
	return c
}

// runningJobAndToken starts a job, and reads its token from the Secret that its pod mounts.
func runningJobAndToken(e *harness.Env) (name, token string) {
	e.T.Helper()
	name = e.AwaitStatus(e.SubmitJob(harness.Shell(harness.UntilStopped)).Name, api.StateRunning).Name
	for _, secret := range harness.Must(e.Kube.CoreV1().Secrets(e.Namespace).List(e.T.Context(), metav1.ListOptions{}))(e.T).Items {
		token += string(secret.Data[kube.TokenKey(name)])
	}
	return name, token
}

func TestAccessEveryRouteChecksTokenRoleAndComponent(t *testing.T) {
	t.Parallel()
	e := harness.New(t, guardedConfig())
	e.Token = "admin"
	_, jobToken := runningJobAndToken(e)
	b := e.SubmitBatch(heldBatch(1))
	before := string(e.Get("/batches").Body)
	for _, r := range contractRoutes() {
		path := r.path(b.Name, b.JobStatuses[0].Name)
		for _, token := range []string{"", "wrong", auth.Digest("admin"), jobToken + "0"} {
			reply := withToken(e.Client, token).Expect(401, r.method, path, r.body())
			wantSame(t, "WWW-Authenticate", reply.Header.Get("WWW-Authenticate"), "Bearer")
		}
		for _, token := range []string{"viewer", "submitter", "outsider", jobToken} {
			if r.leastRole() != "" && !auth.Covers(api.Role(token), r.leastRole()) {
				withToken(e.Client, token).Expect(403, r.method, path, r.body())
			}
		}
		if r.namesBatch() {
			withToken(e.Component("other"), "outsider").Expect(404, r.method, path, r.body())
		}
	}
	wantSame(t, "the batches after all the refusals", string(e.Get("/batches").Body), before)

	for _, r := range contractRoutes() {
		b := e.SubmitBatch(heldBatch(1))
		token := string(cmp.Or(r.leastRole(), api.RoleViewer))
		reply := withToken(e.Client, token).Do(r.method, r.path(b.Name, b.JobStatuses[0].Name), r.body())
		if reply.Code == 401 || reply.Code == 403 || reply.Code >= 500 {
			t.Errorf("%s as %s: got %d: %s", r.id, token, reply.Code, reply.Body)
		}
	}
}

func TestAccessShowsAndRecordsWhoAsked(t *testing.T) {
	t.Parallel()
	token, digest := auth.NewToken()
	e := harness.New(t, guardedConfig()+fmt.Sprintf("    - {name: ci, sha256: %q, role: submitter}\n", digest))
	outsider := withToken(e.Client, "outsider")
	wantSame(t, "me",
		harness.Decode[api.Caller](t, outsider.Get("/me")),
		api.Caller{Name: "outsider", Roles: map[string]api.Role{"other": api.RoleAdmin}},
	)
	wantSame(t, "components", listedNames(t, outsider.Get("/components")), []string{"other"})

	e.Token = token
	request := `{"suspend": true, "jobScheduleDescriptions": [{"payload": "confidential"}]}`
	reply := e.Expect(200, "POST", "/batches", request, "X-Request-Id", "trace-17")
	wantSame(t, "submittedBy", e.Batch(harness.Decode[api.BatchStatus](t, reply).Name).SubmittedBy, "ci")
	wantSame(t, "X-Request-Id", reply.Header.Get("X-Request-Id"), "trace-17")
	wantSame(t, "the other component's jobs", string(e.Component("other").Get("/jobs").Body), "[]")
	e.Expect(422, "POST", "/jobs", `{"payloadBase64": "confidential!"}`)

	if err := e.App.Reload(t.Context(), harness.Parse(t, guardedConfig())); err != nil {
		t.Fatal(err)
	}
	e.Expect(401, "GET", "/jobs", nil)
	e.Stop()
	log := e.Log()
	if !strings.Contains(log, "request=trace-17") || strings.Contains(log, token) || strings.Contains(log, "confidential") {
		t.Errorf("the log lacks the request id, or shows a token or payload:\n%s", log)
	}
}

func TestAccessJobTokenReachesOnlyItselfAndItsChildren(t *testing.T) {
	t.Parallel()
	for mode, settings := range map[string]string{
		"with auth": guardedConfig("    allowChildJobs: true"),
		"without":   harness.Config("    allowChildJobs: true", "  - {name: other, image: localhost/other}"),
	} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			e := harness.New(t, settings)
			e.Token = "admin"
			parent, token := runningJobAndToken(e)
			job := withToken(e.Client, token)
			stranger := e.SubmitBatch(`{"suspend": true, "labels": {"run": "one"}, "jobScheduleDescriptions": [{}]}`)

			job.Expect(200, "PUT", "/jobs/"+parent+"/report", `{"progress": 0.5, "result": {"a": 1}}`)
			wantInvalid(t, job.Do("PUT", "/jobs/"+parent+"/report", `{"progress": 2, "metrics": {"loss": "low"}}`), "progress", "metrics.loss")
			padded := `{}` + strings.Repeat(" ", 64<<10)
			aliased := "message: &a " + strings.Repeat("x", 1000) + "\nresult: [" + strings.Repeat("*a,", 100) + "]"
			for _, body := range []any{padded, gzipBody(padded), aliased} {
				wantRefusal(t, job.Do("PUT", "/jobs/"+parent+"/report", body), 413, "too large")
			}
			wantSame(t, "report", e.Job(parent).Report, &api.Report{Progress: new(0.5), Result: api.Result(`{"a":1}`)})
			job.Component("other").Expect(403, "POST", "/jobs", heldJob)
			for _, r := range contractRoutes() {
				if strings.Contains(r.pattern, "{") || strings.HasSuffix(r.pattern, "/stop") || r.id == "wait" {
					job.Expect(403, r.method, r.path(stranger.Name, stranger.JobStatuses[0].Name), r.body())
				}
			}

			child := job.SubmitJob(`{"suspend": true, "labels": {"run": "one"}}`)
			children := job.SubmitBatch(heldBatch(1))
			wantSame(t, "origin and parent", fmt.Sprint(job.Job(child.Name).Origin, " ", job.Batch(children.Name).Parent), "Job "+parent)
			wantSame(t, "its jobs", listedNames(t, job.Get("/jobs")), []string{children.JobStatuses[0].Name, child.Name})
			wantSame(t, "its batches", listedNames(t, job.Get("/batches?limit=5")), []string{children.Name})
			job.Expect(404, "POST", "/batches/"+children.Name+"/jobs/"+stranger.JobStatuses[0].Name+"/stop", nil)
			const wait = "/wait?timeout=0&selector=run=one"
			wantSame(t, "what it waits for", harness.Decode[api.WaitResult](t, job.Get(wait)).Pending, []string{child.Name})
			wantSame(t, "what others do not",
				harness.Decode[api.WaitResult](t, e.Get(wait)).Excluded,
				[]api.Exclusion{{Name: child.Name, Reason: "ChildJob"}},
			)
			wantSame(t, "with includeGenerated", harness.Decode[api.WaitResult](t, e.Get(wait+"&includeGenerated")).Counts.Total, 2)
			open := job.SubmitBatch(`{"suspend": true, "open": true}`)
			job.Post("/batches/"+open.Name+"/jobs", `{"jobScheduleDescriptions": [{}]}`)
			job.Post("/batches/"+open.Name+"/close", nil)
			job.Post("/jobs/"+child.Name+"/stop", nil)
			job.Expect(403, "DELETE", "/jobs/"+child.Name, nil)

			e.Post("/jobs/"+parent+"/stop", nil)
			e.AwaitStatus(parent, api.StateStopped)
			wantRefusal(t, job.Do("PUT", "/jobs/"+parent+"/report", `{}`), 401, "attempt has ended")
			e.Expect(409, "PUT", "/jobs/"+parent+"/report", `{}`)
		})
	}
}

func TestAccessThroughOIDC(t *testing.T) {
	t.Parallel()
	issuer := authtest.NewIssuer(t)
	issuer.Down.Store(true)
	e := harness.New(t, guardedConfig()+fmt.Sprintf(`  oidc:
    - issuer: %s
      audience: batchyard
      caFile: %s
      tokenFile: %s
      roles:
        - {claim: sub, value: "system:serviceaccount:apps:web", role: submitter, components: [compute]}
        - {claim: groups, value: staff, role: viewer}`, issuer.URL, issuer.CAFile, issuer.TokenFile))
	as := func(claims map[string]any) harness.Client { return withToken(e.Client, issuer.Token(claims)) }
	web := as(map[string]any{"sub": "system:serviceaccount:apps:web"})
	wantRefusal(t, web.Do("GET", "/jobs", nil), 503, "issuer")
	withToken(e.Client, "viewer").Get("/jobs")

	issuer.Down.Store(false)
	harness.Await(t, "the issuer", func() int { return web.Do("GET", "/me", nil).Code }, func(code int) bool { return code == 200 })
	wantSame(t, "submittedBy", web.SubmitBatch(heldBatch(1)).SubmittedBy, "system:serviceaccount:apps:web")
	web.Component("other").Expect(403, "GET", "/jobs", nil)
	staff := as(map[string]any{"groups": []string{"staff"}})
	staff.Component("other").Get("/jobs")
	staff.Expect(403, "POST", "/jobs", heldJob)
	as(nil).Expect(403, "GET", "/jobs", nil)
	wantRefusal(t, as(map[string]any{"groups": "staff", "exp": 1}).Do("GET", "/jobs", nil), 401, "expired")
	wantRefusal(t, as(map[string]any{"groups": "staff", "aud": "else"}).Do("GET", "/jobs", nil), 401, "audience")
}
