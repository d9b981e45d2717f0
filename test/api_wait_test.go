package test

import (
	"io"
	"net/http"
	"net/http/httptrace"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

// openWait returns once a wait has been sent. Its reply comes on the channel.
func openWait(t *testing.T, c harness.Client, query string) <-chan harness.Reply {
	sent := make(chan struct{})
	replies := make(chan harness.Reply, 1)
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { close(sent) }})
	request := harness.Must(http.NewRequestWithContext(ctx, http.MethodGet, c.URL+"/api/v1/wait?timeout=2m&"+query, nil))(t)
	go func() {
		defer close(replies)
		if response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request); err == nil {
			defer response.Body.Close()
			body, _ := io.ReadAll(response.Body)
			replies <- harness.Reply{Code: response.StatusCode, Header: response.Header, Body: body}
		}
	}()
	<-sent
	return replies
}

func TestAPIWaitAnswersAsSoonAsItKnows(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	b := e.SubmitBatch(`
suspend: true
labels: {run: one}
jobScheduleDescriptions: [{}, {command: ["false"]}, {suspend: true}]`)
	look := func(query string) api.WaitResult { return harness.Decode[api.WaitResult](t, e.Get("/wait?"+query)) }
	early := look("batch=" + b.Name + "&timeout=0.05")
	wantSame(t, "before anything runs", early.Result, api.WaitVerdictTimedOut)
	wantSame(t, "pending", len(early.Pending), 3)

	wanted := map[string]api.WaitVerdict{
		"job=" + b.JobStatuses[0].Name:          api.WaitVerdictSatisfied,
		"job=" + b.JobStatuses[1].Name:          api.WaitVerdictFailed,
		"batch=" + b.Name:                       api.WaitVerdictFailed,
		"batch=" + b.Name + "&minSucceeded=1":   api.WaitVerdictSatisfied,
		"selector=run=one&minSucceeded=33%":     api.WaitVerdictSatisfied,
		"selector=run%3Done&minSucceeded=67%25": api.WaitVerdictFailed,
		"selector=run=two":                      api.WaitVerdictFailed,
		"selector=run=two&required=false":       api.WaitVerdictSatisfied,
		"batch=gone&required=false":             api.WaitVerdictSatisfied,
	}
	waits := map[string]<-chan harness.Reply{}
	for query := range wanted {
		waits[query] = openWait(t, e.Client, query)
	}
	e.Post("/batches/"+b.Name+"/resume", nil)
	for query, want := range wanted {
		wantSame(t, query, harness.Decode[api.WaitResult](t, <-waits[query]).Result, want)
	}

	e.Expect(404, "GET", "/wait?batch=gone", nil)
	wantInvalid(t, e.Do("GET", "/wait?minSucceeded=most&timeout=2h", nil), "batch", "minSucceeded", "timeout")
	wantInvalid(t, e.Do("GET", "/wait?job=a&selector=b", nil), "batch")
}

func TestAPIWaitsHoldNoConnectionAndEndOnShutdown(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	job := e.SubmitJob(heldJob)
	var waits []<-chan harness.Reply
	for range 100 { // ten times the size of the connection pool
		waits = append(waits, openWait(t, e.Client, "job="+job.Name))
	}
	ran := harness.Decode[api.WaitResult](t, e.Get("/wait?timeout=200&job="+e.SubmitJob(nil).Name))
	wantSame(t, "another job meanwhile", ran.Result, api.WaitVerdictSatisfied)
	e.Stop()
	for _, wait := range waits {
		wantRefusal(t, <-wait, 503, "shutting down")
	}
}
