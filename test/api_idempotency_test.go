package test

import (
	"sync"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestAPIConcurrentSubmitsWithOneKeyMakeOneBatch(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	other := e.Replica()
	other.Start()
	// The longer reply is stored zipped.
	for key, size := range map[string]int{"short": 2, "long": 300} {
		replies := make([]harness.Reply, 20)
		var submits sync.WaitGroup
		for i := range replies {
			submits.Go(func() {
				replies[i] = []*harness.Env{e, other}[i%2].Do("POST", "/batches", heldBatch(size), "Idempotency-Key", key)
			})
		}
		submits.Wait()
		for _, reply := range replies {
			wantSame(t, "a reply", string(reply.Body), string(replies[0].Body))
		}
		b := harness.Decode[api.BatchStatus](t, replies[0])
		wantSame(t, "the batch as read", e.Batch(b.Name), b)
	}
	wantSame(t, "batches", len(listedNames(t, e.Get("/batches?jobs=false"))), 2)
}

func TestAPIKeyBelongsToOneRequestRouteAndComponent(t *testing.T) {
	t.Parallel()
	const second = "  - {name: other, image: localhost/other}"
	e := harness.New(t, harness.Config("    maxQueued: 2", second))
	key := []string{"Idempotency-Key", "k"}
	const body = `{"suspend": true, "args": ["a"]}`
	e.Expect(422, "POST", "/jobs", `{"backoffLimit": -1}`, key...)
	e.Expect(200, "POST", "/jobs?dryRun", heldJob, key...)
	first := e.Expect(200, "POST", "/jobs", body, key...)
	job := harness.Decode[api.JobStatus](t, first)
	wantRefusal(t, e.Do("POST", "/jobs", heldJob, key...), 409, "Idempotency-Key")
	wantInvalid(t, e.Do("POST", "/jobs", heldJob, "Idempotency-Key", ""), "Idempotency-Key")
	e.Expect(200, "POST", "/batches", heldBatch(1), key...)
	e.Component("other").Job(harness.Decode[api.JobStatus](t, e.Component("other").Expect(200, "POST", "/jobs", body, key...)).Name)

	repeat := func(when string) {
		t.Helper()
		wantSame(t, "the reply "+when, string(e.Expect(200, "POST", "/jobs", body, key...).Body), string(first.Body))
	}
	repeat("with the queue full")
	e.Expect(200, "DELETE", "/jobs/"+job.Name, nil)
	repeat("after a delete")
	if err := e.App.Reload(t.Context(), harness.Parse(t, harness.Config("    forbidOverrides: [args]", second))); err != nil {
		t.Fatal(err)
	}
	e.Expect(422, "POST", "/jobs", body)
	repeat("once the request is no longer valid")
	wantSame(t, "jobs", len(listedNames(t, e.Get("/jobs"))), 1)
}

func TestAPIRestartAndCopyHappenOnceForAKey(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	b := e.SubmitBatch(heldBatch(2))
	job := b.JobStatuses[0].Name
	for _, path := range []string{"/jobs/" + job + "/restart", "/batches/" + b.Name + "/restart"} {
		e.Post("/jobs/"+job+"/stop", nil)
		attempt := e.Job(job).Attempt
		e.Expect(200, "POST", path, nil, "Idempotency-Key", "k")
		e.Post("/jobs/"+job+"/stop", nil)
		e.Expect(200, "POST", path, nil, "Idempotency-Key", "k")
		wantSame(t, path+": attempt", e.Job(job).Attempt, attempt+1)
		e.Post("/jobs/"+job+"/restart", nil)
	}
	e.Expect(409, "POST", "/jobs/"+b.JobStatuses[1].Name+"/restart", nil, "Idempotency-Key", "k")
	e.Expect(409, "POST", "/batches/"+b.Name+"/restart?phase=Failed", nil, "Idempotency-Key", "k")

	copies := map[string]string{}
	for _, path := range []string{"/jobs/" + job + "/copy", "/batches/" + b.Name + "/copy"} {
		copies[path] = string(e.Expect(200, "POST", path, nil, "Idempotency-Key", "k").Body)
	}
	e.Expect(200, "DELETE", "/batches/"+b.Name, nil)
	for path, first := range copies {
		wantSame(t, path+" after its source is gone", string(e.Expect(200, "POST", path, nil, "Idempotency-Key", "k").Body), first)
	}
	wantSame(t, "jobs", len(listedNames(t, e.Get("/jobs"))), 3)
}
