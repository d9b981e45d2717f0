package scenarios_test

import (
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestATokenReportsOnlyForItsOwnAttempt(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	p := newScriptedJobs(t, e)
	b := e.SubmitBatch(p.batch("jobScheduleDescriptions: [{jobId: a}, {suspend: true}]"))
	name := b.JobStatuses[0].Name
	report := "/jobs/" + name + "/report"
	first := p.as(name, 1)

	first.Expect(200, "PUT", report, "{\"progress\": 0.5, \"message\": \"half\"}")
	mustEqual(t, "the report", harness.JSON(e.Job(name).Report), `{"message":"half","progress":0.5}`)
	first.Expect(422, "PUT", report, "progress: 50")
	first.Expect(403, "PUT", "/jobs/"+b.JobStatuses[1].Name+"/report", "progress: 1")
	mustMention(t, string(first.Expect(403, "POST", "/jobs", nil).Body), "allowChildJobs")

	e.Post("/jobs/"+name+"/restart", nil)
	second := p.as(name, 2)
	first.Expect(401, "PUT", report, "progress: 1")
	second.Expect(200, "PUT", report, "metrics: {rows: 7, loss: 1}")
	p.run(name, 2, `echo '{"metrics": {"loss": 0.25}, "result": {"id": 12345678901234567890}}' >$BATCHYARD_REPORT_FILE`)
	e.AwaitStatus(name, api.StateSucceeded)

	second.Expect(401, "PUT", report, "progress: 1")
	result := resultsOf(e.Client, b.Name)[0]
	mustEqual(t, "the result",
		result.JobID+harness.JSON(result.Metrics)+string(result.Result),
		`a{"loss":0.25,"rows":7}{"id":12345678901234567890}`,
	)
	mustEqual(t, "the first attempt's report", e.Attempts(name)[0].Report.Message, "half")
}

func TestChildrenRecordTheirParentAndSelectorsLeaveThemOut(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("    allowChildJobs: true"))
	request := harness.Shell(`wget -qO- --header "Authorization: Bearer $(cat $BATCHYARD_TOKEN_FILE)" \
		--post-data '{"suspend": true, "labels": {"family": "one"}}' $BATCHYARD_URL/api/v1/jobs`)
	request.Labels = api.Labels{"family": "one"}
	parent := e.SubmitJob(request).Name

	without := waitOn(e.Client, "timeout=200&selector=family=one")

	if without.Result != api.WaitVerdictSatisfied ||
		without.Counts.Total != 1 ||
		len(without.Excluded) != 1 ||
		without.Excluded[0].Reason != "ChildJob" {
		t.Fatalf("got %s", harness.JSON(without))
	}
	child := e.Job(without.Excluded[0].Name)
	if child.Parent != parent || child.Origin != api.OriginJob {
		t.Errorf("got %s", harness.JSON(child))
	}
	with := waitOn(e.Client, "timeout=0&selector=family=one&includeGenerated=true")
	if with.Result != api.WaitVerdictTimedOut ||
		harness.JSON(with.Pending) != harness.JSON([]string{child.Name}) ||
		len(with.Excluded) != 0 {
		t.Errorf("got %s", harness.JSON(with))
	}
}

func TestAWaitCountsJobsAndAnswersEarly(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	b := e.SubmitBatch(`
labels: {run: one}
jobScheduleDescriptions: [{restartPolicy: {when: Always, maxRestarts: 1, backoffSeconds: 0}}, {command: ['false']}, {suspend: true}]`)
	for _, c := range []struct {
		query string
		want  api.WaitVerdict
	}{
		{"timeout=200&batch=" + b.Name, api.WaitVerdictFailed},
		{"timeout=200&minSucceeded=33%25&selector=run=one", api.WaitVerdictSatisfied},
		{"timeout=0&minSucceeded=34%25&selector=run=one", api.WaitVerdictTimedOut},
		{"timeout=0&minSucceeded=2&batch=" + b.Name, api.WaitVerdictTimedOut},
		{"timeout=200&minSucceeded=3&batch=" + b.Name, api.WaitVerdictFailed},
		{"timeout=200&selector=run=two", api.WaitVerdictFailed},
		{"timeout=200&selector=run=two&required=false", api.WaitVerdictSatisfied},
	} {
		mustEqual(t, c.query, waitOn(e.Client, c.query).Result, c.want)
	}
}

func TestWaitersHoldNoDatabaseConnection(t *testing.T) {
	t.Parallel()
	e := harness.Prepare(t, harness.Config())
	e.Options.DatabaseURL = withOneConnection(t, e.DatabaseURL)
	e.Start()
	name := e.SubmitJob("suspend: true").Name
	const waiters = 50
	var sent, answered sync.WaitGroup
	sent.Add(waiters)
	replies := make([][]byte, waiters)
	for i := range replies {
		ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{GetConn: func(string) { sent.Done() }})
		request := harness.Must(http.NewRequestWithContext(ctx, http.MethodGet, e.URL+"/api/v1/wait?timeout=200&job="+name, nil))(t)
		answered.Go(func() {
			if response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request); err == nil {
				defer response.Body.Close()
				replies[i], _ = io.ReadAll(response.Body)
			}
		})
	}
	sent.Wait()

	// These need the pool's only connection.
	e.AwaitStatus(e.SubmitJob(nil).Name, api.StateSucceeded)
	e.Post("/jobs/"+name+"/stop", nil)

	answered.Wait()
	for _, reply := range replies {
		mustMention(t, string(reply), `"result":"Failed"`)
	}
}

func withOneConnection(t *testing.T, databaseURL string) string {
	parsed := harness.Must(url.Parse(databaseURL))(t)
	query := parsed.Query()
	query.Set("pool_max_conns", "1")
	parsed.RawQuery = query.Encode()
	return parsed.String()
}
