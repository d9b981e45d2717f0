package test

import (
	"fmt"
	"net"
	"os"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

// unusedPorts are free now. They are held together, so that they differ.
func unusedPorts(t *testing.T, count int) (ports []int) {
	for range count {
		listener := harness.Must(net.Listen("tcp", "127.0.0.1:0"))(t)
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

func TestAccessSchedulerPortReachesOneComponent(t *testing.T) {
	t.Parallel()
	e := harness.New(t, guardedConfig())
	var ports []int
	harness.Await(t, "two free ports", func() string {
		ports = unusedPorts(t, 2)
		return fmt.Sprint(e.App.Reload(t.Context(), harness.Parse(t, guardedConfig(
			fmt.Sprintf("    schedulerPort: %d", ports[0]),
			fmt.Sprintf("  - {name: legacy, image: localhost/legacy, schedulerPort: %d, openSchedulerPort: true}", ports[1])))))
	}, func(failure string) bool { return failure == "<nil>" })
	closed := harness.Client{T: t, URL: fmt.Sprintf("http://127.0.0.1:%d", ports[0])}
	open := harness.Client{T: t, URL: fmt.Sprintf("http://127.0.0.1:%d", ports[1])}

	closed.Expect(401, "GET", "/jobs", nil)
	closed.Token = "submitter"
	e.Token = "submitter"
	job := closed.SubmitJob(heldJob)
	for _, c := range []harness.Client{closed, closed.Component("compute"), e.Client, e.Component("compute")} {
		wantSame(t, "compute's jobs", listedNames(t, c.Get("/jobs")), []string{job.Name})
	}

	own := open.SubmitJob(heldJob)
	for _, token := range []string{"", "meant-for-a-gateway", "viewer"} {
		wantSame(t, "legacy's jobs", listedNames(t, withToken(open, token).Get("/jobs")), []string{own.Name})
	}
	wantSame(t, "roles", harness.Decode[api.Caller](t, open.Get("/me")).Roles, map[string]api.Role{"legacy": api.RoleSubmitter})
	wantSame(t, "components", listedNames(t, open.Get("/components")), []string{"legacy"})
	open.Expect(404, "GET", "/jobs/"+job.Name, nil)
	open.Component("compute").Expect(404, "GET", "/jobs", nil)
	open.Expect(403, "GET", "/webhooks/failed", nil)
	open.Expect(403, "POST", "/jobs", heldJob, "Origin", "https://page.example")
	withToken(e.Component("legacy"), "").Expect(401, "GET", "/jobs", nil)
	open.Post("/jobs/stop", nil)
	wantSame(t, "compute's job after legacy stopped all", e.Job(job.Name).Status, api.StateWaiting)
}

func TestAccessWithoutAuthRefusesForeignHostsAndOrigins(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("cors: {allowedOrigins: [https://app.example]}"))
	for _, headers := range [][]string{
		{"Host", "page.example"},
		{"Host", "localhost.page.example:8080", "Origin", "http://localhost.page.example:8080", "Sec-Fetch-Site", "same-origin"},
		{"Host", "page.example", "Authorization", "Bearer anything"},
		{"Origin", "https://page.example"},
		{"Origin", "http://127.0.0.1:1"},
		{"Origin", "null"},
		{"Sec-Fetch-Site", "cross-site"},
		{"Sec-Fetch-Site", "same-site", "Origin", "http://localhost:3000"},
	} {
		for _, method := range []string{"POST", "GET"} {
			if reply := e.Do(method, "/jobs", nil, headers...); reply.Code != 403 || reply.Header.Get("Access-Control-Allow-Origin") != "" {
				t.Errorf("%s with %v: got %d, %v", method, headers, reply.Code, reply.Header)
			}
		}
	}
	wantSame(t, "the jobs", string(e.Get("/jobs").Body), "[]")
	for _, headers := range [][]string{
		{"Host", "localhost:8080"}, {"Host", "[::1]:8080"}, {"Origin", e.URL}, {"Sec-Fetch-Site", "same-origin"},
		{"Origin", "https://app.example", "Sec-Fetch-Site", "cross-site"},
	} {
		e.Expect(200, "POST", "/jobs?dryRun", nil, headers...)
	}

	if err := e.App.Reload(t.Context(), harness.Parse(t, harness.Config("auth: {disabled: true}"))); err != nil {
		t.Fatal(err)
	}
	e.Expect(200, "GET", "/jobs", nil, "Host", "compute:8000")
	e.Expect(403, "POST", "/jobs", nil, "Origin", "https://app.example")
}

func TestAccessUnderComposeRefusesForeignHosts(t *testing.T) {
	t.Parallel()
	e := harness.New(t, string(harness.Must(os.ReadFile("../deploy/compose/batchyard.yaml"))(t)))
	e.Expect(200, "GET", "/jobs", nil, "Host", "localhost:8080")
	wantRefusal(t, e.Do("GET", "/jobs", nil, "Host", "page.example:8080"), 403, "only localhost")
}

func TestAccessCORSIsForListedOrigins(t *testing.T) {
	t.Parallel()
	e := harness.New(t, guardedConfig()+"cors: {allowedOrigins: [https://app.example]}")
	for origin, want := range map[string]string{"https://app.example": "https://app.example", "https://page.example": ""} {
		preflight := e.Do("OPTIONS", "/batches/b", nil,
			"Origin", origin,
			"Access-Control-Request-Method", "PATCH",
			"Access-Control-Request-Headers", "authorization",
		)
		wantSame(t, "a preflight from "+origin, preflight.Header.Get("Access-Control-Allow-Origin"), want)
		refusal := e.Expect(401, "GET", "/jobs", nil, "Origin", origin)
		wantSame(t, "a refusal to "+origin, refusal.Header.Get("Access-Control-Allow-Origin"), want)
	}
}

func TestAccessRateLimitIsForEachCaller(t *testing.T) {
	t.Parallel()
	e := harness.New(t, guardedConfig()+"rateLimit: {perSecond: 0.001, burst: 2}")
	e.Token = "submitter"
	e.Get("/jobs")
	e.Get("/me")
	reply := e.Do("POST", "/jobs", heldJob)
	wantRefusal(t, reply, 429, "rateLimit")
	if reply.Header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
	wantSame(t, "another caller's list", string(withToken(e.Client, "viewer").Get("/jobs").Body), "[]")
}
