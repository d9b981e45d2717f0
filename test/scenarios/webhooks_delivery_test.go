//go:build !e2e

package scenarios_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/test/harness"
)

type webhook struct {
	api.BatchEvent
	header http.Header
	body   []byte
}

// A receiver keeps the webhooks that it accepts.
type receiver struct {
	*httptest.Server
	t      *testing.T
	answer atomic.Int32 // 0 is to hang
	asked  atomic.Int32

	mu       sync.Mutex
	accepted []webhook
}

func newReceiver(t *testing.T, answer int32) *receiver {
	r := &receiver{t: t}
	r.answer.Store(answer)
	r.Server = httptest.NewServer(r)
	t.Cleanup(r.Close)
	return r
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	answer := int(r.answer.Load())
	r.asked.Add(1)
	switch {
	case err != nil: // the sender was killed
	case answer == 0:
		<-request.Context().Done()
	case answer != http.StatusOK && request.URL.Path != "/elsewhere":
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(answer)
	default:
		got := webhook{header: request.Header, body: body}
		if err := json.Unmarshal(body, &got.BatchEvent); err != nil {
			r.t.Errorf("%v in %s", err, body)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.accepted = append(r.accepted, got)
	}
}

func (r *receiver) config() string { return "    notifications: {webhook: '" + r.URL + "'}" }

func (r *receiver) all() []webhook {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.accepted)
}

func (r *receiver) await(what string, wanted func(webhook) bool) []webhook {
	r.t.Helper()
	return harness.Await(r.t, what, r.all, func(all []webhook) bool { return slices.ContainsFunc(all, wanted) })
}

func reportsCompletion(w webhook) bool { return w.Condition == api.ConditionCompleted }

// stateFromWebhooks rebuilds the batch from its webhooks as a receiver would, without the times at which they were updated.
func stateFromWebhooks(t *testing.T, webhooks []webhook) (rebuilt api.BatchStatus) {
	jobs := map[int32]api.JobStatus{}
	for i, w := range webhooks {
		if i > 0 && w.Updated.Before(*webhooks[i-1].Updated) {
			t.Errorf("webhook %d is older than the one before it: %s", i, w.body)
		}
		for _, job := range w.JobStatuses {
			jobs[*job.Index] = job
		}
	}
	rebuilt = harness.Decode[api.BatchStatus](t, harness.Reply{Body: webhooks[len(webhooks)-1].body})
	rebuilt.JobStatuses = nil
	for _, index := range slices.Sorted(maps.Keys(jobs)) {
		rebuilt.JobStatuses = append(rebuilt.JobStatuses, jobs[index])
	}
	return withoutUpdated(rebuilt)
}

func withoutUpdated(b api.BatchStatus) api.BatchStatus {
	b.Updated = nil
	for i := range b.JobStatuses {
		b.JobStatuses[i].Updated = nil
	}
	return b
}

func TestReceiverDownThroughABatchAndAKillGetsEveryFinalState(t *testing.T) {
	t.Parallel()
	r := newReceiver(t, http.StatusServiceUnavailable)
	e := harness.Prepare(t, harness.Config(
		r.config(),
		`    batchStatusRules: [{condition: Any, operator: In, jobStatuses: [Failed], batchStatus: Failed}]`,
	))
	first := e.StartProcess()
	b := first.SubmitBatch(api.BatchScheduleDescription{JobScheduleDescriptions: []api.JobScheduleDescription{
		harness.Shell("true"), harness.Shell("exit 3"), harness.Shell(harness.UntilStopped),
	}})
	first.AwaitStatus(b.JobStatuses[2].Name, api.StateRunning)
	first.Post("/jobs/"+b.JobStatuses[2].Name+"/stop", nil)
	first.AwaitCompleted(b.Name)
	first.Kill()
	conn := connectToDatabase(t, e)
	harness.Must(conn.Exec(t.Context(), `UPDATE lease SET expires = now()`))(t) // so as not to wait for the lease to expire

	r.answer.Store(http.StatusOK)
	e.Start()
	e.Post("/webhooks/failed/retry", nil) // so as not to wait for the backoff

	webhooks := r.await("the completion", reportsCompletion)
	rebuilt := harness.JSON(stateFromWebhooks(t, webhooks))
	listed := harness.Decode[[]api.BatchStatus](t, e.Get("/batches"))
	for _, read := range []api.BatchStatus{e.Batch(b.Name), listed[0]} {
		read.DeploymentName = "" // as in Radix's webhooks
		if want := harness.JSON(withoutUpdated(read)); rebuilt != want {
			t.Errorf("the webhooks give\n%s\nbut the API has\n%s", rebuilt, want)
		}
	}
	if last := webhooks[len(webhooks)-1]; webhooks[0].Event != api.WebhookEventCreate || last.Status != api.StateFailed {
		t.Errorf("the first is %s, and the last %s", webhooks[0].body, last.body)
	}
}

func TestWebhooksHaveRadixsShapeAndAreSigned(t *testing.T) {
	t.Parallel()
	const secret = "whsec_c2lnbmluZy1rZXktZm9yLWEtdGVzdA=="
	r := newReceiver(t, http.StatusOK)
	e := harness.New(t, harness.Config("    notifications: {webhook: '"+r.URL+"', secret: "+secret+"}"))
	job := e.SubmitJob(`{"jobId": "j1", "suspend": true}`)
	e.Post("/jobs/"+job.Name+"/stop", nil)
	e.Expect(http.StatusOK, http.MethodDelete, "/jobs/"+job.Name, nil)

	webhooks := r.await("the deletion", func(w webhook) bool { return w.Event == api.WebhookEventDelete })

	var got []string
	for _, w := range webhooks {
		err := harness.Must(standardwebhooks.NewWebhook(secret))(t).Verify(w.body, w.header)
		if err != nil || w.header.Get("Content-Type") != "application/json" {
			t.Errorf("%v with %v", err, w.header)
		}
		fields := harness.Decode[map[string]json.RawMessage](t, harness.Reply{Body: w.body})
		delete(fields, "event")
		err = harness.CheckSchema("BatchStatus", []byte(harness.JSON(fields)))
		if err != nil || w.Name != job.Name[:batch.NameLength] || w.Updated == nil {
			t.Errorf("%v in %s", err, w.body)
		}
		line := fmt.Sprintf("%s %s %s listed=%t", w.Event, w.BatchType, w.Status, fields["jobStatuses"] != nil)
		for _, listed := range w.JobStatuses {
			line += fmt.Sprintf(" %s %s %t", listed.JobID, listed.Status, listed.Name == job.Name && listed.BatchName == "")
		}
		got = append(got, line)
	}
	want := []string{
		"Create job Waiting listed=false",
		"Update job Stopped listed=true j1 Stopped true",
		"Delete job Stopped listed=true j1 Stopped true",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLargeBatchIsDeliveredInBoundedBodiesThatOutliveIt(t *testing.T) {
	t.Parallel()
	const jobs = 1100
	r := newReceiver(t, http.StatusServiceUnavailable)
	e := harness.New(t, harness.Config(r.config()))
	b := e.SubmitBatch(`{"labels": {"note": "` + strings.Repeat("n", 60) + `"}, ` + heldBatch(jobs)[1:])
	conn := connectToDatabase(t, e)
	e.Post("/batches/"+b.Name+"/stop", nil)
	e.AwaitCompleted(b.Name)
	e.Expect(http.StatusOK, http.MethodDelete, "/batches/"+b.Name, nil)
	harness.Await(t, "the reaper",
		func() int { return countInDatabase(t, conn, `SELECT count(*) FROM batches`) },
		func(n int) bool { return n == 0 },
	)

	r.answer.Store(http.StatusOK)
	e.Post("/webhooks/failed/retry", nil)

	harness.Await(t, "the deliveries",
		func() int { return countInDatabase(t, conn, `SELECT count(*) FROM deliveries`) },
		func(n int) bool { return n == 0 },
	)
	listed := map[api.WebhookEvent]int{}
	for _, w := range r.all() {
		listed[w.Event] += len(w.JobStatuses)
		if len(w.body) > batch.MaxWebhookBytes+2<<10 || reportsCompletion(w) && listed[api.WebhookEventUpdate] != jobs {
			t.Errorf("a body of %d bytes says %s after %v", len(w.body), w.Condition, listed)
		}
	}
	if listed[api.WebhookEventUpdate] != jobs || listed[api.WebhookEventDelete] != jobs {
		t.Errorf("the jobs listed are %v", listed)
	}
}

func TestManyBatchesAreEachDeliveredOnceAndInOrder(t *testing.T) {
	t.Parallel()
	const batches = 150 // more than one round of deliveries
	r := newReceiver(t, http.StatusOK)
	e := harness.New(t, harness.Config(r.config()))
	for range batches {
		e.SubmitBatch(heldBatch(1))
	}
	e.Post("/batches/stop", nil)

	conn := connectToDatabase(t, e)
	harness.Await(t, "every webhook", func() int { return len(r.all()) }, func(n int) bool { return n >= 2*batches })
	harness.Await(t, "their recording",
		func() int { return countInDatabase(t, conn, `SELECT count(*) FROM deliveries`) },
		func(n int) bool { return n == 0 },
	)
	received := map[string][]api.WebhookEvent{}
	for _, w := range r.all() {
		received[w.Name] = append(received[w.Name], w.Event)
	}
	for name, events := range received {
		if !slices.Equal(events, []api.WebhookEvent{api.WebhookEventCreate, api.WebhookEventUpdate}) {
			t.Errorf("batch %s was delivered as %v", name, events)
		}
	}
}

func TestHangingReceiverDelaysNoJobAndNoOtherComponent(t *testing.T) {
	t.Parallel()
	hanging := newReceiver(t, 0)
	sound := newReceiver(t, http.StatusOK)
	e := harness.New(t, harness.Config(
		hanging.config(),
		"  - name: other",
		"    image: localhost/other",
		"    command: ['true']",
		sound.config(),
		"  - {name: silent, image: localhost/other, command: ['true']}",
	))
	job := e.SubmitJob(nil)
	harness.Await(t, "a try", hanging.asked.Load, func(n int32) bool { return n > 0 })

	e.Component("silent").SubmitBatch(heldBatch(1))
	b := e.Component("other").SubmitBatch(heldBatch(1))

	if got := sound.await("the other component's webhook", func(webhook) bool { return true }); len(got) != 1 || got[0].Name != b.Name {
		t.Errorf("got %s", harness.JSON(got))
	}
	e.AwaitStatus(job.Name, api.StateSucceeded)
	if n := countInDatabase(t, connectToDatabase(t, e), `SELECT count(*) FROM deliveries WHERE component = 'silent'`); n != 0 {
		t.Errorf("a component with no webhook has %d deliveries", n)
	}
}

func TestFailedDeliveriesAreListedSentAgainAndTrimmed(t *testing.T) {
	t.Parallel()
	r := newReceiver(t, http.StatusTemporaryRedirect)
	e := harness.New(t, harness.Config(r.config(), "cluster: {resync: 1s}"))
	again := e.SubmitBatch(heldBatch(1))
	forgotten := e.SubmitBatch(heldBatch(1))
	conn := connectToDatabase(t, e)
	awaitFailed := func(what string, passes func([]api.Delivery) bool) []api.Delivery {
		return harness.Await(t, what, func() []api.Delivery { return harness.Decode[[]api.Delivery](t, e.Get("/webhooks/failed")) }, passes)
	}
	failed := awaitFailed("second tries", func(all []api.Delivery) bool { return len(all) == 2 && all[0].Tries > 1 })
	d := failed[0]
	if d.BatchName != again.Name || d.Event != "Create" || d.NextTry.IsZero() ||
		!strings.Contains(d.LastError, "redirects are not followed") || len(r.all()) > 0 {
		t.Errorf("got %s", harness.JSON(d))
	}
	last := e.Get("/webhooks/failed?limit=1&cursor=" + e.Get("/webhooks/failed?limit=1").Header.Get("X-Next-Cursor"))
	if page := harness.Decode[[]api.Delivery](t, last); len(page) != 1 || page[0].ID != failed[1].ID || last.Header.Get("Link") != "" {
		t.Errorf("the second page is %s", last.Body)
	}
	e.Expect(http.StatusUnprocessableEntity, http.MethodGet, "/webhooks/failed?cursor=x", nil)
	harness.Must(conn.Exec(t.Context(), `UPDATE deliveries SET give_up = give_up - interval '1 day'`))(t)
	awaitFailed("the day's last tries", func(all []api.Delivery) bool { return all[0].NextTry.IsZero() && all[1].NextTry.IsZero() })

	r.answer.Store(http.StatusOK)
	e.Post("/batches/"+forgotten.Name+"/stop", nil)
	r.await("what follows an abandoned delivery", reportsCompletion)
	e.Post("/webhooks/failed/retry?batch="+again.Name, nil)

	r.await("the same delivery", func(w webhook) bool { return w.header.Get("webhook-id") == failed[0].ID })
	awaitFailed("one to be left", func(all []api.Delivery) bool { return len(all) == 1 && all[0].BatchName == forgotten.Name })
	harness.Must(conn.Exec(t.Context(), `UPDATE deliveries SET give_up = give_up - interval '7 days'`))(t)
	awaitFailed("the trim", func(all []api.Delivery) bool { return len(all) == 0 })
}
