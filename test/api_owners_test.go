package test

import (
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestAnIdempotencyKeyBelongsToItsOwner(t *testing.T) {
	t.Parallel()
	e := harness.New(t, guardedConfig())
	alice := withToken(e.Client, "submitter")
	bob := withToken(e.Client, "admin")
	submit := func(c harness.Client, key, body string) string {
		t.Helper()
		return harness.Decode[api.JobStatus](t, c.Expect(200, "POST", "/jobs", body, "Idempotency-Key", key)).Name
	}

	hers := submit(alice, "k", heldJob)
	his := submit(bob, "k", heldJob)
	if his == hers {
		t.Fatal("Bob was given Alice's job")
	}
	wantSame(t, "Alice's retry", submit(alice, "k", heldJob), hers)
	wantSame(t, "Bob's retry", submit(bob, "k", heldJob), his)
	const another = `{"suspend": true, "jobId": "another"}`
	bob.Expect(409, "POST", "/jobs", another, "Idempotency-Key", "k")

	submit(alice, "l", heldJob)
	bob.Expect(422, "POST", "/jobs?strict", `{"retries": 1}`, "Idempotency-Key", "l")
	submit(bob, "l", another)
	wantSame(t, "jobs", len(listedNames(t, alice.Get("/jobs"))), 4)
}

func TestACallersLatestIsItsOwn(t *testing.T) {
	t.Parallel()
	e := harness.New(t, guardedConfig("    allowChildJobs: true"))
	e.Token = "admin"
	alice := withToken(e.Client, "submitter")
	latest := func(c harness.Client) string {
		t.Helper()
		return harness.Decode[api.BatchStatus](t, c.Get("/me/latest")).Name
	}
	wantRefusal(t, alice.Do("GET", "/me/latest", nil), 404, "submitter has no batch or single job")

	first := alice.SubmitBatch(heldBatch(1))
	second := alice.SubmitBatch(heldBatch(1))
	parent, token := runningJobAndToken(e)
	child := withToken(e.Client, token).SubmitBatch(heldBatch(1))
	wantSame(t, "Alice's", latest(alice), second.Name)
	wantSame(t, "the parent's submitter's", latest(e.Client), parent[:46])
	wantSame(t, "the parent's", latest(withToken(e.Client, token)), child.Name)

	alice.Expect(200, "DELETE", "/batches/"+second.Name, nil)
	wantSame(t, "Alice's after a delete", latest(alice), first.Name)
	copied := harness.Decode[api.BatchStatus](t, e.Post("/batches/"+first.Name+"/copy", nil))
	wantSame(t, "that of whoever copies", latest(e.Client), copied.Name)
}
