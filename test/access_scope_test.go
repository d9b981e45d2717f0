package test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/internal/auth/authtest"
	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/test/harness"
)

// tokenLine adds a token to a guardedConfig. The token is its own name.
func tokenLine(name, grant string) string {
	return fmt.Sprintf("    - {name: %s, sha256: %q, %s}\n", name, auth.Digest(name), grant)
}

// ownersConfig adds the tokens geo and vision, which are admins of their own batches, and an issuer. Its group
// staff may view everything, users may submit their own, and operators may submit and change anything.
func ownersConfig(issuer *authtest.Issuer, lines ...string) string {
	return guardedConfig(lines...) +
		tokenLine("geo", "role: admin, scope: own") +
		tokenLine("vision", "role: admin, scope: own, maxPriority: 5") +
		tokenLine("background", "role: submitter, maxPriority: -3") +
		fmt.Sprintf(`  oidc:
    - issuer: %s
      audience: batchyard
      caFile: %s
      tokenFile: %s
      nameClaim: email
      roles:
        - {claim: groups, value: staff, role: viewer}
        - {claim: groups, value: users, role: submitter, scope: own, maxPriority: 10}
        - {claim: groups, value: operators, role: submitter, maxPriority: 2}`, issuer.URL, issuer.CAFile, issuer.TokenFile)
}

// signedIn gives a client of the issuer. All of them share one name, so only the subject tells them apart.
func signedIn(e *harness.Env, issuer *authtest.Issuer, subject string, groups ...string) harness.Client {
	return withToken(e.Client, issuer.Token(map[string]any{"sub": subject, "email": "maps@example.org", "groups": groups}))
}

const labelledBatch = `{"suspend": true, "batchId": "a", "labels": {"run": "one"}, "jobScheduleDescriptions": [{"jobId": "j"}]}`

func runsAfter(name string, upstream bool) string {
	return fmt.Sprintf(`{"suspend": true, "after": [%q], "jobScheduleDescriptions": [{"upstream": %t}]}`, name, upstream)
}

// A probe is a request, and what to call it.
type probe struct {
	id, method, path string
	body             any
}

// probesOf gives a request to each route of the contract, and the other ways to name a batch or its job.
func probesOf(b api.BatchStatus) []probe {
	job := b.JobStatuses[0].Name
	var probes []probe
	for _, r := range contractRoutes() {
		probes = append(probes, probe{r.id, r.method, r.path(b.Name, job), r.body()})
	}
	for _, path := range []string{
		"/wait?timeout=0&batch=" + b.Name, "/wait?timeout=0&required=false&job=" + job, "/wait?timeout=0&selector=run=one",
		"/jobs?q=" + job, "/jobs?search=" + suffixOf(job), "/jobs?jobId=j", "/jobs?submittedBy=geo", "/jobs?includeRemoving",
		"/batches?search=" + b.Name, "/batches?batchId=a", "/batches?selector=run=one", "/batches?submittedBy=geo",
		"/batches/" + b.Name + "/jobs?includeRemoving", "/batches/" + strings.ToUpper(b.Name),
	} {
		probes = append(probes, probe{"query", "GET", path, nil})
	}
	for _, verb := range []string{"stop", "resume", "delete"} {
		probes = append(probes, probe{"selection", "POST", "/" + verb + "?selector=run=one", nil})
	}
	return probes
}

func TestAccessEveryRouteHidesAnotherOwnersBatch(t *testing.T) {
	t.Parallel()
	issuer := authtest.NewIssuer(t)
	e := harness.New(t, ownersConfig(issuer))
	geo := withToken(e.Client, "geo")
	b := geo.SubmitBatch(labelledBatch)
	single := geo.SubmitJob(heldJob)
	before := string(geo.Get("/jobs").Body) + string(geo.Get("/batches").Body)

	probes := append(probesOf(b),
		probe{"events", "GET", "/events?batch=" + b.Name, nil},
		probe{"events", "GET", "/events?job=" + b.JobStatuses[0].Name, nil},
		probe{"after", "POST", "/batches", runsAfter(b.Name, false)},
		probe{"after", "POST", "/batches", runsAfter(b.Name, true)},
		probe{"after", "POST", "/batches?dryRun", runsAfter(b.Name, false)},
	)
	namesIt := func(p probe) bool { return strings.Contains(strings.ToLower(fmt.Sprint(p.path, p.body)), b.Name) }
	strangers := []harness.Client{withToken(e.Client, "vision"), signedIn(e, issuer, "one", "users")}
	repliesThatNameIt := func() (replies []string) {
		for _, stranger := range strangers {
			for _, p := range probes {
				reply := stranger.Do(p.method, p.path, p.body)
				text := fmt.Sprintf("%s %s: %d %s", p.method, p.path, reply.Code, reply.Body)
				showsGeo := strings.Contains(string(reply.Body), b.Name) || strings.Contains(string(reply.Body), `"geo"`)
				if namesIt(p) {
					replies = append(replies, text)
				} else if reply.Code >= 500 || showsGeo {
					t.Errorf("fails, or shows another owner: %s", text)
				}
			}
		}
		return replies
	}

	hidden := repliesThatNameIt()
	wantSame(t, "geo's work afterwards", string(geo.Get("/jobs").Body)+string(geo.Get("/batches").Body), before)
	wantSame(t, "what another waits for",
		harness.Decode[api.WaitResult](t, strangers[0].Get("/wait?timeout=0&required=false&selector=run=one")).Counts.Total, 0)
	wantRefusal(t, geo.Do("POST", "/pause", nil), 403, "without scope: own")
	wantRefusal(t, geo.Do("POST", "/unpause", nil), 403, "without scope: own")

	geo.Expect(200, "DELETE", "/batches/"+b.Name, nil)
	geo.Expect(200, "DELETE", "/jobs/"+single.Name, nil)
	geo.AwaitReaped()
	wantSame(t, "the replies once the batch does not exist", repliesThatNameIt(), hidden)
	for _, id := range []string{"a", "j"} {
		wantSame(t, "its owner's deleted", len(harness.Decode[[]api.Deleted](t, geo.Get("/deleted?id="+id))), 1)
		wantSame(t, "another's deleted", string(strangers[0].Get("/deleted?id="+id).Body), "[]")
	}

	// On its own batches, a scope takes nothing away.
	for _, r := range contractRoutes() {
		if !r.namesBatch() {
			continue
		}
		codes := map[string]int{}
		for _, token := range []string{"geo", "admin"} {
			own := geo.SubmitBatch(heldBatch(1))
			codes[token] = withToken(e.Client, token).Do(r.method, r.path(own.Name, own.JobStatuses[0].Name), r.body()).Code
		}
		wantSame(t, r.id+" by its owner", codes["geo"], codes["admin"])
	}
}

func TestAccessScopeIsJudgedForEachGrant(t *testing.T) {
	t.Parallel()
	issuer := authtest.NewIssuer(t)
	e := harness.New(t, ownersConfig(issuer))
	geo := withToken(e.Client, "geo")
	staff := signedIn(e, issuer, "one", "staff", "users")
	b := geo.SubmitBatch(labelledBatch)
	before := string(geo.Get("/batches").Body)

	wantSame(t, "limits", harness.Decode[api.Caller](t, staff.Get("/me")).Limits["compute"],
		api.CallerLimits{OwnOnly: true, RoleOverOthers: api.RoleViewer, MaxPriority: new(int32(10))})
	for _, r := range contractRoutes() {
		if !r.namesBatch() {
			continue
		}
		code := http.StatusForbidden
		if r.leastRole() == api.RoleViewer {
			code = http.StatusOK
		}
		staff.Expect(code, r.method, r.path(b.Name, b.JobStatuses[0].Name), r.body())
	}
	if reply := string(staff.Post("/batches/stop", nil).Body); !strings.Contains(reply, "batch of yours") {
		t.Errorf("a stop of all batches says %s", reply)
	}
	staff.Post("/stop?submittedBy=geo", nil)
	wantSame(t, "geo's batch afterwards", string(geo.Get("/batches").Body), before)

	// To wait for a batch is to view it, but upstream reads its payloads and outputs.
	wantRefusal(t, staff.Do("POST", "/batches", runsAfter(b.Name, true)), 403, "scope: own")
	wantRefusal(t, staff.Do("POST", "/batches?dryRun", runsAfter(b.Name, true)), 403, "scope: own")
	own := staff.SubmitBatch(runsAfter(b.Name, false))
	for _, path := range []string{
		"/batches/" + own.Name + "/copy", "/batches/" + own.Name + "/restart", "/jobs/" + own.JobStatuses[0].Name + "/restart",
	} {
		wantRefusal(t, staff.Do("POST", path, `{"upstream": true}`), 403, b.Name)
	}

	namesake := signedIn(e, issuer, "two", "users").SubmitBatch(heldBatch(1))
	wantSame(t, "all", listedNames(t, staff.Get("/batches")), []string{namesake.Name, own.Name, b.Name})
	wantSame(t, "mine", listedNames(t, staff.Get("/batches?mine")), []string{own.Name})
	wantSame(t, "by name", listedNames(t, staff.Get("/batches?submittedBy=maps@example.org")), []string{namesake.Name, own.Name})
	wantSame(t, "mine that wait", listedNames(t, staff.Get("/jobs?mine&reason=Suspended,Queued")), []string{own.JobStatuses[0].Name})
	wantSame(t, "found by name", listedNames(t, staff.Get("/batches?submittedBy=geo&search=A&jobId=j&phase=Waiting")), []string{b.Name})
	wantSame(t, "mine of another's", listedNames(t, staff.Get("/batches/"+b.Name+"/jobs?mine")), nil)

	ran := geo.AwaitStatus(geo.SubmitJob(`{}`).Name, api.StateSucceeded)
	wantSame(t, "submittedBy", ran.SubmittedBy, "geo")
	wantSame(t, "the command that its owner sees", geo.Attempts(ran.Name)[0].Command, []string{"true"})
	wantSame(t, "the command that a viewer sees", staff.Attempts(ran.Name)[0].Command, nil)
}

func TestAccessMaxPriorityBindsSubmitsUpdatesAndCopies(t *testing.T) {
	t.Parallel()
	issuer := authtest.NewIssuer(t)
	e := harness.New(t, ownersConfig(issuer))
	e.Token = "admin"
	vision := withToken(e.Client, "vision")
	at := func(priority int) string {
		return fmt.Sprintf(`{"suspend": true, "priority": %d, "jobScheduleDescriptions": [{}]}`, priority)
	}

	const tooHigh = "above the maxPriority of 5"
	wantRefusal(t, vision.Do("POST", "/jobs", `{"priority": 6}`), 422, tooHigh)
	wantRefusal(t, vision.Do("POST", "/batches?dryRun", at(6)), 422, tooHigh)
	b := vision.SubmitBatch(at(5))
	path := "/batches/" + b.Name
	wantRefusal(t, vision.Do("PATCH", path, `{"priority": 6}`), 422, tooHigh)
	e.Expect(200, "PATCH", path, `{"priority": 6}`)
	vision.Expect(200, "PATCH", path, `{"maxParallel": 1}`)
	wantRefusal(t, vision.Do("PATCH", path, `{"count": 500}`), 422, tooHigh)
	wantSame(t, "jobs after a refused scale-up", e.Batch(b.Name).Counts.Total, 1)
	wantRefusal(t, vision.Do("POST", path+"/copy", nil), 422, tooHigh)
	wantRefusal(t, vision.Do("POST", "/jobs/"+b.JobStatuses[0].Name+"/copy", nil), 422, tooHigh)

	background := withToken(e.Client, "background")
	wantSame(t, "a priority that is left out", background.Batch(background.SubmitBatch(heldBatch(1)).Name).Priority, -3)
	wantRefusal(t, background.Do("POST", "/batches", at(-2)), 422, "maxPriority of -3")

	both := signedIn(e, issuer, "one", "users", "operators")
	both.Expect(200, "PATCH", "/batches/"+both.SubmitBatch(at(10)).Name, `{"priority": 9}`)
	wantRefusal(t, both.Do("PATCH", path, `{"priority": 9}`), 422, "maxPriority of 2")
	wantRefusal(t, both.Do("PATCH", path, `{"count": 2}`), 422, "maxPriority of 2")
	both.Expect(200, "PATCH", path, `{"priority": 2, "count": 2}`)
}

func TestAccessAJobHasItsSubmittersLimitsAndLabel(t *testing.T) {
	t.Parallel()
	issuer := authtest.NewIssuer(t)
	e := harness.New(t, ownersConfig(issuer, "    allowChildJobs: true"))
	others := withToken(e.Client, "geo").SubmitBatch(labelledBatch)
	e.Client = signedIn(e, issuer, "one", "users")
	parent, token := runningJobAndToken(e)
	job := withToken(e.Client, token)

	job.Expect(404, "GET", "/batches/"+others.Name, nil)
	wantRefusal(t, job.Do("POST", "/batches", runsAfter(others.Name, false)), 422, "not found")
	wantRefusal(t, job.Do("POST", "/jobs", `{"priority": 11}`), 422, "maxPriority of 10")

	// The limits pass on to a child's own token.
	child := job.SubmitJob(harness.Shell(harness.UntilStopped)).Name
	pod := e.AwaitPod(child)
	for _, secret := range harness.Must(e.Kube.CoreV1().Secrets(e.Namespace).List(t.Context(), metav1.ListOptions{}))(t).Items {
		if childToken := secret.Data[kube.TokenKey(child)]; childToken != nil {
			job.Token = string(childToken)
		}
	}
	wantRefusal(t, job.Do("POST", "/jobs", `{"priority": 11}`), 422, "maxPriority of 10 that job "+child)

	for _, object := range []metav1.ObjectMeta{pod.ObjectMeta, e.KubeJobs(child)[0].ObjectMeta} {
		wantSame(t, "label", object.Labels[kube.LabelSubmitter], kube.SubmitterLabel("maps@example.org"))
		wantSame(t, "annotation", object.Annotations[kube.AnnotationSubmitter], "maps@example.org")
	}
	for _, path := range []string{
		"/jobs", "/jobs?mine", "/jobs?submittedBy=maps@example.org", "/jobs?q=batch-", "/jobs?status=Waiting,Active,Running",
	} {
		wantSame(t, path, listedNames(t, e.Get(path)), []string{child, parent})
	}
}

// openEvents opens a stream of all the events that are kept.
func openEvents(t *testing.T, c harness.Client) io.Reader {
	request := harness.Must(http.NewRequest(http.MethodGet, c.URL+"/api/v1/events?after=0", nil))(t)
	request.Header.Set("Authorization", "Bearer "+c.Token)
	stream := harness.Must((&http.Client{Timeout: harness.Patience}).Do(request))(t)
	t.Cleanup(func() { _ = stream.Body.Close() })
	return stream.Body
}

func TestAccessScopeHoldsForEventsAndWebhooks(t *testing.T) {
	t.Parallel()
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "token geo") {
			t.Errorf("a webhook shows an owner's key: %s", body)
		}
		w.WriteHeader(http.StatusInternalServerError)
	}))
	t.Cleanup(receiver.Close)
	settings := ownersConfig(authtest.NewIssuer(t), "    notifications: {webhook: "+receiver.URL+"}")
	e := harness.New(t, settings)
	e.Token = "admin"
	geo := withToken(e.Client, "geo")
	vision := withToken(e.Client, "vision")
	others := vision.SubmitBatch(heldBatch(1))
	own := geo.SubmitBatch(heldBatch(1))

	failed := func(c harness.Client) []api.Delivery {
		return harness.Decode[[]api.Delivery](t, c.Get("/webhooks/failed"))
	}
	harness.Await(t, "both to fail", func() int { return len(failed(e.Client)) }, func(count int) bool { return count == 2 })
	if seen := failed(geo); len(seen) != 1 || seen[0].BatchName != own.Name {
		t.Errorf("geo sees %s", harness.JSON(seen))
	}
	for query, want := range map[string]string{"": "again: 1", "?batch=" + others.Name: "again: 0"} {
		if reply := geo.Post("/webhooks/failed/retry"+query, nil); !strings.Contains(string(reply.Body), want) {
			t.Errorf("retry%s: got %s", query, reply.Body)
		}
	}

	lines := bufio.NewScanner(openEvents(t, geo))
	vision.Expect(200, "DELETE", "/batches/"+others.Name, nil)
	geo.Expect(200, "DELETE", "/batches/"+own.Name, nil)
	var got []string
	for len(got) < 2 && lines.Scan() {
		if data, found := strings.CutPrefix(lines.Text(), "data: "); found {
			event := harness.Decode[api.Event](t, harness.Reply{Body: []byte(data)})
			got = append(got, string(event.Type)+" "+event.Batch.Name)
		}
	}
	wantSame(t, "events", got, []string{"BatchCreated " + own.Name, "BatchRemoved " + own.Name})

	everyones := openEvents(t, withToken(e.Client, "viewer"))
	narrowed := strings.Replace(settings, "role: viewer,", "role: viewer, scope: own,", 1)
	if err := e.App.Reload(t.Context(), harness.Parse(t, narrowed)); err != nil {
		t.Fatal(err)
	}
	if _, err := io.ReadAll(everyones); err != nil {
		t.Errorf("the stream did not end when its scope was narrowed: %v", err)
	}
}
