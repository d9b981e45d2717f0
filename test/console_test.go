package test

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

// A consoleUser keeps cookies and follows redirects, as a browser does.
type consoleUser struct {
	t      *testing.T
	site   string
	client *http.Client
}

type consolePage struct {
	*http.Response
	t    *testing.T
	text string
}

func newConsoleUser(t *testing.T, e *harness.Env) consoleUser {
	jar := harness.Must(cookiejar.New(nil))(t)
	return consoleUser{t, e.URL, &http.Client{Transport: harness.Transport, Jar: jar, Timeout: harness.Patience}}
}

func (u consoleUser) send(code int, method, path string, form url.Values, headers ...string) consolePage {
	u.t.Helper()
	request := harness.Must(http.NewRequest(method, u.site+path, strings.NewReader(form.Encode())))(u.t)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response := harness.Must(u.client.Do(request))(u.t)
	defer response.Body.Close()
	page := consolePage{response, u.t, string(harness.Must(io.ReadAll(response.Body))(u.t))}
	if page.StatusCode != code {
		u.t.Fatalf("%s %s: got %d, want %d: %.4000s", method, path, page.StatusCode, code, page.text)
	}
	return page
}

func (u consoleUser) open(path string) consolePage {
	u.t.Helper()
	return u.send(200, "GET", path, nil)
}

func (u consoleUser) post(path string, form url.Values) consolePage {
	u.t.Helper()
	return u.send(200, "POST", path, form)
}

func (p consolePage) shows(texts ...string) consolePage {
	p.t.Helper()
	for _, text := range texts {
		if !strings.Contains(html.UnescapeString(p.text), text) {
			p.t.Errorf("%s lacks %q: %.8000s", p.Request.URL, text, p.text)
		}
	}
	return p
}

func (p consolePage) hides(texts ...string) consolePage {
	p.t.Helper()
	for _, text := range texts {
		if strings.Contains(p.text, text) {
			p.t.Errorf("%s has %q", p.Request.URL, text)
		}
	}
	return p
}

func TestConsoleSignsInWithATokenAndOutAgain(t *testing.T) {
	t.Parallel()
	e := harness.New(t, guardedConfig())
	u := newConsoleUser(t, e)
	const wanted = "/console/compute/batches?q=a"
	wantSame(t, "where a stranger is sent", u.open(wanted).Request.URL.RequestURI(), "/sign-in?next="+url.QueryEscape(wanted))
	u.open("/docs").shows("API reference")
	u.send(401, "POST", "/sign-in", url.Values{"token": {"mistyped"}}).shows("not known").hides("mistyped")
	u.send(422, "POST", "/sign-in", url.Values{"token": {strings.Repeat("x", 16_000)}}).shows("longer than")

	page := u.post("/sign-in", url.Values{"token": {" viewer\n"}, "next": {wanted}}).shows("viewer", "Sign out")

	wantSame(t, "where signing in leads", page.Request.URL.RequestURI(), wanted)
	if cookie := page.Request.Response.Cookies()[0]; !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode {
		t.Errorf("got the cookie %s", cookie)
	}
	u.send(401, "GET", "/api/v1/batches", nil) // the API takes no cookies
	u.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	for _, next := range []string{
		"//elsewhere.example",
		"https://elsewhere.example",
		`/\elsewhere.example`,
		`/console/../\elsewhere.example`,
	} {
		page := u.send(303, "POST", "/sign-in", url.Values{"token": {"viewer"}, "next": {next}}, "X-Forwarded-Proto", "https")
		wantSame(t, "where "+next+" leads", page.Header.Get("Location"), "/")
		wantSame(t, "a secure cookie behind HTTPS", page.Cookies()[0].Secure, true)
	}
	u.send(303, "POST", "/sign-out", nil)
	u.send(303, "GET", "/", nil)
	u.send(303, "POST", "/console/compute/submit", url.Values{"request": {heldBatch(1)}})
	u.open("/sign-in").shows("nothing was done")
	u.send(401, "GET", "/docs/api/v1/batches", nil, "X-Console-Script", "1")
	u.send(200, "GET", "/", nil, "Authorization", "Bearer admin").shows("admin")
}

func TestConsoleFollowsTheAPIsRoles(t *testing.T) {
	t.Parallel()
	e := harness.New(t, guardedConfig())
	e.Token = "admin"
	b := e.SubmitBatch(`{"suspend": true, "jobScheduleDescriptions": [{"payload": "confidential"}]}`)
	batch := "/console/compute/batches/" + b.Name
	job := "/console/compute/jobs/" + b.JobStatuses[0].Name
	u := newConsoleUser(t, e)

	u.post("/sign-in", url.Values{"token": {"viewer"}}).shows("component-compute").hides("component-other", "/submit")
	u.open(batch).hides(`id="actions"`)
	u.open(job).shows("Why it waits: Suspended").hides("confidential", `id="actions"`)
	for _, path := range []string{
		batch + "/stop",
		batch + "/delete",
		batch + "/resume",
		batch + "/restart-failed",
		job + "/restart",
		"/console/compute/submit",
	} {
		u.send(403, "POST", path, nil).shows("needs the role submitter")
		u.send(403, "POST", path+"?unreadable=%zz", nil) // 400 if the form were parsed first
	}
	for _, path := range []string{job + "/payload", job + "/log", batch + "/results", "/console/other/batches"} {
		u.send(403, "GET", path, nil)
	}
	u.send(200, "GET", "/docs/components/compute/api/v1/batches", nil, "X-Console-Script", "1").shows(b.Name)
	u.send(200, "GET", "//docs/api/v1/batches", nil, "X-Console-Script", "1").shows(b.Name)
	u.send(403, "POST", "/docs/api/v1/batches/stop", nil, "X-Console-Script", "1").shows("needs the role submitter")
	u.post("/sign-in", url.Values{"token": {"outsider"}}).shows("component-other").hides("component-compute", b.Name)
	u.send(403, "GET", batch, nil)
	u.send(404, "GET", "/console/other/batches/"+b.Name, nil)
	wantSame(t, "the batch after all that", e.Batch(b.Name).Counts, b.Counts)

	u.post("/sign-in", url.Values{"token": {"submitter"}})
	u.open(job).shows("confidential", `id="actions"`)
	u.send(200, "GET", job, nil, "X-Console-Refresh", "1").hides("None was sent") // as the refresh of a page that a viewer opened
	u.open(batch + "/results").shows(`"payload":"confidential"`)
	submitted := u.post("/console/compute/submit", url.Values{"request": {heldBatch(1)}})
	submitted.shows("by submitter")
}

func TestConsoleRefusesFormsFromOtherSites(t *testing.T) {
	t.Parallel()
	// CORS opens the API to an origin, but never the console.
	e := harness.New(t, harness.Config("cors: {allowedOrigins: ['https://app.example']}"))
	b := e.SubmitBatch(heldBatch(1))
	u := newConsoleUser(t, e)
	for _, path := range []string{"/console/compute/batches/" + b.Name + "/delete", "/console/compute/submit", "/sign-in", "/sign-out"} {
		for _, header := range [][]string{
			{"Sec-Fetch-Site", "cross-site"},
			{"Sec-Fetch-Site", "same-site"},
			{"Origin", "https://app.example"},
			{"Origin", "null"},
		} {
			u.send(403, "POST", path, url.Values{"request": {heldBatch(1)}}, header...).shows("another site")
		}
	}
	u.send(404, "GET", "/console/compute/batches/"+b.Name+"/delete", nil)
	u.send(403, "POST", "/docs/api/v1/batches/stop", nil, "X-Console-Script", "1", "Sec-Fetch-Site", "cross-site").shows("another site")
	u.send(403, "GET", "/docs/api/v1/batches", nil).hides(b.Name)
	wantSame(t, "the batches", listedNames(t, e.Get("/batches")), []string{b.Name})
}

func TestConsolePagesKeepMarkupAsTextUnderAStrictPolicy(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	const markup = `"'></textarea></title><i id=injected>`
	b := e.SubmitBatch(api.BatchScheduleDescription{
		BatchID:                 markup,
		Suspend:                 true,
		JobScheduleDescriptions: []api.JobScheduleDescription{{JobID: markup, Payload: markup}},
	})
	u := newConsoleUser(t, e)
	job := "/console/compute/jobs/" + b.JobStatuses[0].Name
	pages := []consolePage{u.send(422, "POST", "/console/compute/submit", url.Values{"request": {markup}})}
	for _, path := range []string{
		"/", "/console/compute/batches", "/console/compute/batches/" + b.Name, "/console/compute/jobs", job,
		"/console/compute/jobs?selector=" + url.QueryEscape(markup), "/sign-in?next=" + url.QueryEscape(markup),
	} {
		pages = append(pages, u.open(path))
	}
	for _, page := range pages {
		page.shows(markup).hides("<i id")
	}
	inlineOrRemote := regexp.MustCompile(`<style|<script[^>]*>[^<]| style=| on[a-z]+=|(src|href)="(https?:)?//`)
	for _, page := range append(pages, u.open("/docs")) {
		policy := page.Header.Get("Content-Security-Policy")
		if !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") || inlineOrRemote.MatchString(page.text) {
			t.Errorf("%s has the policy %q and %q", page.Request.URL, policy, inlineOrRemote.FindString(page.text))
		}
	}
	payload := u.open(job + "/payload")
	wantSame(t, "the payload", []string{payload.text, payload.Header.Get("Content-Type")}, []string{markup, "application/octet-stream"})
}

func TestConsoleSubmitsAndActsOnBatchesAndJobs(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	u := newConsoleUser(t, e)
	const submit = "/console/compute/submit"
	u.open("/").shows("No batches yet").hides("Sign out")
	u.send(422, "POST", submit, url.Values{"request": {"count: lots"}}).shows("whole number", "count: lots")
	u.send(413, "POST", submit, url.Values{"request": {strings.Repeat("x", 4<<20)}}).shows("at most")
	u.post(submit, url.Values{"request": {heldBatch(1)}, "switch": {"job"}}).shows(`name="kind" value="job"`)
	u.post(submit, url.Values{"request": {heldBatch(3)}, "check": {"true"}}).shows("would make 3 jobs")
	wantSame(t, "batches after a check", len(listedNames(t, e.Get("/batches"))), 0)

	form := url.Values{"key": {"once"}, "request": {"suspend: true\r\nmaxParalel: 1\r\njobScheduleDescriptions: [{}]"}}
	batch := u.post(submit, form).shows("Submitted 1 job", "did you mean maxParallel").Request.URL.Path
	wantSame(t, "where the same form leads again", u.post(submit, form).Request.URL.Path, batch)
	u.open(batch).hides("Submitted 1 job")
	u.send(409, "POST", submit, url.Values{"key": {"once"}, "request": {heldBatch(2)}}).
		shows("already been carried out").
		hides("Idempotency")
	name := strings.TrimPrefix(batch, "/console/compute/batches/")
	u.post(batch+"/stop", nil)
	wantSame(t, "the outcome after a stop", e.AwaitCompleted(name).Outcome, api.OutcomeStopped)
	u.send(400, "POST", batch+"/stop", nil)
	u.send(413, "POST", batch+"/restart-stopped", url.Values{"settings": {strings.Repeat("x", 64<<10)}}).shows("64 KiB")
	u.post(batch+"/restart-stopped", url.Values{"settings": {"command: ['false']"}})
	u.post(batch+"/resume", nil)
	wantSame(t, "the outcome with the new command", e.AwaitCompleted(name).Outcome, api.OutcomeFailed)
	u.open(batch).shows("Failures by reason", "NonZeroExitCode", "Restart failed")
	u.open("/console/compute/batches?outcome=Succeeded").shows("No batches match")
	u.post(batch+"/delete", nil).shows("No batches yet")
	u.send(404, "GET", batch, nil)

	job := u.post(submit, url.Values{"kind": {"job"}, "request": {heldJob}}).Request.URL.Path
	name = strings.TrimPrefix(job, "/console/compute/jobs/")
	u.post(job+"/stop", nil)
	e.AwaitStatus(name, api.StateStopped)
	u.post(job+"/restart", nil)
	u.post(job+"/resume", nil)
	e.AwaitStatus(name, api.StateSucceeded)
	u.open(job+"?attempt=1").shows("Log of attempt 1", "Attempt 2")
	u.send(404, "GET", job+"?attempt=3", nil)
	u.post(job+"/delete", nil).shows("No jobs yet")
}

func TestConsoleOffersExamplesThatRun(t *testing.T) {
	t.Parallel()
	e := harness.New(t, strings.Replace(harness.Config(), `command: ["true"]`, "", 1)) // as under batchyard dev
	u := newConsoleUser(t, e)
	for _, kind := range []string{"batch", "job"} {
		form := u.open("/console/compute/submit?kind=" + kind)
		example := regexp.MustCompile(`(?s)<textarea[^>]*>(.*)</textarea>`).FindStringSubmatch(form.text)[1]
		u.post("/console/compute/submit", url.Values{"kind": {kind}, "request": {html.UnescapeString(example)}}).hides("unknown field")
	}
	jobs := listedNames(t, e.Get("/jobs"))
	wantSame(t, "jobs", len(jobs), 3)
	for _, name := range jobs {
		e.AwaitStatus(name, api.StateSucceeded)
		u.open("/console/compute/jobs/" + name + "/log").shows("Hello from the")
	}
}

func TestConsolePagesThroughALargeBatch(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	b := e.SubmitBatch(heldBatch(120))
	u := newConsoleUser(t, e)
	nextLink := regexp.MustCompile(`rel="next" href="([^"]+)"`)
	var rows []int
	for next := []string{"", "/console/compute/batches/" + b.Name + "?phase=Waiting"}; next != nil; {
		page := u.open(html.UnescapeString(next[1])).shows(b.JobStatuses[50*len(rows)].Name)
		rows = append(rows, strings.Count(page.text, `<tr id="row-`))
		next = nextLink.FindStringSubmatch(page.text)
	}
	wantSame(t, "rows on each page", rows, []int{50, 50, 20})
}

func TestReferenceHasEveryRouteAndSchema(t *testing.T) {
	t.Parallel()
	page := newConsoleUser(t, harness.New(t, harness.Config())).open("/docs")
	for _, route := range contractRoutes() {
		page.shows(`id="`+route.id+`"`, `data-method="`+route.method+`" data-path="`+route.pattern+`"`)
	}
	for name := range harness.Contract().Components.Schemas {
		page.shows(`id="` + name + `"`)
	}
	for _, link := range regexp.MustCompile(`href="#([^"]*)"`).FindAllStringSubmatch(page.text, -1) {
		page.shows(`id="` + link[1] + `"`)
	}
}

func TestConsoleSaysWhatRunsHoweverItsDependenciesEnd(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	first := e.SubmitBatch(heldBatch(1))
	second := e.SubmitBatch(api.BatchScheduleDescription{
		After:                   []string{first.Name},
		DependencyRule:          "Ended",
		JobScheduleDescriptions: []api.JobScheduleDescription{{JobID: "a"}, {DependsOn: []string{"a"}}},
	})
	u := newConsoleUser(t, e)
	u.open("/console/compute/batches/" + first.Name).hides("dependencyRule")
	u.open("/console/compute/jobs/" + first.JobStatuses[0].Name).hides("dependencyRule")
	u.open("/console/compute/batches/" + second.Name).shows("dependencyRule: Ended")
	u.open("/console/compute/jobs/" + second.JobStatuses[1].Name).shows("dependencyRule: Ended")
}
