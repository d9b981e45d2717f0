package test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
	"github.com/batchyard/batchyard/test/history"
)

func attemptNumbers(t *testing.T, reply harness.Reply) []int32 {
	t.Helper()
	numbers := []int32{}
	for _, attempt := range harness.Decode[[]api.Attempt](t, reply) {
		numbers = append(numbers, attempt.Attempt)
	}
	return numbers
}

// keptAttempts are the earlier attempts of the job that jobWithGaps submits.
var keptAttempts = []history.Range{{First: 3, Last: 5}, {First: 49001, Last: 49999}}

// jobWithGaps starts an installation with a job that is held at attempt 50,000.
func jobWithGaps(t *testing.T) (e *harness.Env, name string) {
	t.Helper()
	e = harness.New(t, harness.Config())
	name = e.SubmitJob(heldJob).Name
	if err := history.Advance(t.Context(), e.DatabaseURL, name, 50000, keptAttempts...); err != nil {
		t.Fatal(err)
	}
	return e, name
}

func TestAttemptsAreWholeUnlessAPageIsAskedFor(t *testing.T) {
	t.Parallel()
	e, name := jobWithGaps(t)
	all := append(history.Numbers(keptAttempts...), 50000)
	attempts := "/jobs/" + name + "/attempts"

	whole := e.Get(attempts)
	wantSame(t, "the whole list", attemptNumbers(t, whole), all)
	wantSame(t, "its cursor", whole.Header.Get("X-Next-Cursor"), "")

	first := e.Get(attempts + "?limit=1000")
	wantSame(t, "the first page", attemptNumbers(t, first), all[:1000])
	next := attempts + "?cursor=" + first.Header.Get("X-Next-Cursor") + "&limit=1000"
	wantSame(t, "its link", first.Header.Get("Link"), "</api/v1"+next+`>; rel="next"`)
	last := e.Get(next)
	wantSame(t, "the last page", attemptNumbers(t, last), all[1000:])
	wantSame(t, "its link", last.Header.Get("Link"), "")

	wantSame(t, "a page that begins in the gap", attemptNumbers(t, e.Get(attempts+"?cursor=77")), all[3:103])
	wantSame(t, "a page past the end", attemptNumbers(t, e.Get(attempts+"?cursor=50000")), []int32{})

	// A bad page is refused in the same words as on the other lists.
	for _, query := range []string{
		"limit=0", "limit=1001", "limit=many", "limit=", "limit=1&limit=2",
		"cursor=!", "cursor=-1", "cursor=99999999999", "cursor=1&cursor=2",
	} {
		want := e.Expect(http.StatusUnprocessableEntity, "GET", "/jobs?"+query, nil)
		got := e.Do("GET", attempts+"?"+query, nil)
		wantSame(t, query, string(got.Body), string(want.Body))
	}
}

func TestLogOfADeletedAttemptNamesTheRetention(t *testing.T) {
	t.Parallel()
	e, name := jobWithGaps(t)
	logs := "/jobs/" + name + "/logs?attempt="
	for _, query := range []string{"1", "6", "49000&follow"} {
		wantRefusal(t, e.Do("GET", logs+query, nil), http.StatusNotFound, "retention.attempts")
	}
	e.Get(logs + "5")

	// A reply that has begun cannot become a 404, so it ends with a notice.
	followed := e.SubmitJob(heldJob).Name
	client := http.Client{Timeout: harness.Patience}
	reply := harness.Must(client.Get(e.URL + "/api/v1/jobs/" + followed + "/logs?follow"))(t)
	defer reply.Body.Close()
	if err := history.Advance(t.Context(), e.DatabaseURL, followed, 2); err != nil {
		t.Fatal(err)
	}
	e.Post("/jobs/"+followed+"/stop", nil) // wakes the follower
	log := string(harness.Must(io.ReadAll(reply.Body))(t))
	wantSame(t, "the log", log, "[batchyard: the log may be cut: its attempt is no longer kept (retention.attempts)]\n")
}

func TestConsoleShowsPartOfALongHistory(t *testing.T) {
	t.Parallel()
	e, name := jobWithGaps(t)
	u := newConsoleUser(t, e)
	job := "/console/compute/jobs/" + name
	newest := u.open(job)
	wantSame(t, "rows", strings.Count(newest.text, `<tr id="attempt-`), 50)
	newest.shows("Attempt 49951", "Older attempts are not shown", "?attempt=3", "Attempts 1 to 2 are no longer kept")
	newest.hides("Newer attempts")
	u.open(job+"?attempt=4").shows("Log of attempt 4", "Attempts 6 to 49000 are no longer kept", "Newer attempts are not shown")
	u.send(http.StatusNotFound, "GET", job+"?attempt=6", nil).shows("retention.attempts")
}
