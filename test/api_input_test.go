package test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"unicode/utf16"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func gzipBody(text string) []byte {
	var body bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&body, gzip.BestSpeed)
	_, _ = io.WriteString(writer, text)
	writer.Close()
	return body.Bytes()
}

func powerShellBody(text string) (body []byte) {
	for _, unit := range utf16.Encode([]rune("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"))) {
		body = binary.LittleEndian.AppendUint16(body, unit)
	}
	return body
}

func TestAPIReadsEveryFormOfInputAlike(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	const (
		clean = `{"jobId": "blå", "suspend": true, "payload": "{\"a\":1}", "variables": {"V": "1.10"}, "resources": {"requests": {"cpu": "1"}}}`
		loose = `{"JOBID": "blå", "Suspend": true, "payload": {"a": 1}, "Variables": {"V": 1.10}, "resources": {"requests": {"cpu": 1}}, "node": null}`
		yaml  = "jobId: blå\nsuspend: true\npayload: |\n  {\"a\":1}\nvariables: {V: 1.10}\nresources:\n  requests: {cpu: 1}\n"
	)
	resolve := func(body any, headers ...string) *api.RadixJobComponentConfig {
		return harness.Decode[api.JobStatus](t, e.Expect(200, "POST", "/jobs?dryRun", body, headers...)).Resolved
	}
	want := resolve(clean)
	wantSame(t, "the variable and time limit", fmt.Sprint(want.Variables, *want.TimeLimitSeconds), "map[V:1.10] 43200")
	wantSame(t, "the jobs after a dry run", string(e.Get("/jobs").Body), "[]")
	for name, form := range map[string]struct {
		body    any
		headers []string
	}{
		"loose JSON":       {body: loose},
		"curl's default":   {clean, []string{"Content-Type", "application/x-www-form-urlencoded"}},
		"byte-order mark":  {body: "\ufeff" + clean},
		"YAML":             {body: yaml},
		"PowerShell JSON":  {body: powerShellBody(clean)},
		"PowerShell YAML":  {body: powerShellBody(yaml)},
		"gzip":             {gzipBody(clean), []string{"Content-Encoding", "gzip"}},
		"gzip, undeclared": {body: gzipBody(yaml)},
	} {
		wantSame(t, name, resolve(form.body, form.headers...), want)
		job := harness.Decode[api.JobStatus](t, e.Expect(200, "POST", "/jobs", form.body, form.headers...))
		wantSame(t, name, fmt.Sprint(job.JobID, job.Warnings, string(e.Get("/jobs/"+job.Name+"/payload").Body)), `blå[]{"a":1}`)
	}
	for _, empty := range []string{"", "null", "{}"} {
		wantSame(t, "the default command", resolve(empty).Command, []string{"true"})
		wantInvalid(t, e.Do("POST", "/batches", empty), "jobScheduleDescriptions")
	}
	misspelled := e.SubmitJob(`{"suspend": true, "paylod": "x"}`)
	wantSame(t, "warnings", misspelled.Warnings, []string{"unknown field paylod is ignored; did you mean payload?"})
}

func TestAPIDryRunResolvesEachJobAlone(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("    variables: {FROM: component}"))
	reply := e.Post("/batches?dry_run=true", `
defaultRadixJobComponentConfig: {backoffLimit: 2, variables: {SHARED: batch}}
jobScheduleDescriptions: [{backoffLimit: 0, variables: {OWN: $(FROM)}}, {variables: {SHARED: job}}]`)
	var got []string
	for _, job := range harness.Decode[api.BatchStatus](t, reply).JobStatuses {
		got = append(got, fmt.Sprint(*job.Resolved.BackoffLimit, job.Resolved.Variables))
	}
	wantSame(t, "resolved", got, []string{"0 map[FROM:component OWN:$(FROM) SHARED:batch]", "2 map[FROM:component SHARED:job]"})
	unknown := harness.Decode[api.BatchStatus](t, reply).Name
	wantInvalid(t, e.Do("POST", "/batches?dryRun", `{"after": ["`+unknown+`"], "jobScheduleDescriptions": [{}]}`), "after[0]")
	wantInvalid(t, e.Do("POST", "/jobs?dryRun=maybe", nil), "dryRun")
	wantInvalid(t, e.Do("POST", "/jobs?dryRun=", nil), "dryRun")
	wantInvalid(t, e.Do("POST", "/jobs?dryRn=true", nil), "dryRn")
	wantSame(t, "the jobs", string(e.Get("/jobs").Body), "[]")
}

func TestAPINamesEveryBadFieldAndStoresNothing(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	wantInvalid(t, e.Do("POST", "/batches", `{"maxParallel": "3", "until": "succeeded >", "jobScheduleDescriptions": [
		{},
		{"resources": {"requests": {"memory": "2Gi"}, "limits": {"memory": "1Gi"}}},
		{"resources": {"requests": {"cpu": "lots"}}, "backoffLimit": 1.5},
		{"failurePolicy": {"rules": [{"action": "Ignore", "onExitCodes": {"operator": "In", "values": [0]}}]}},
		{"image": "registry.example/other:1"},
		{"jobId": "a\u0000b"}, {"jobId": "a`+"\xff"+`b"}, {"jobId": "\ud800"},
		{"failurePolicy": {"rules": [{"action": "Ignore", "onExitCodes": {"operator": "In", "values": "1"}}]}}]}`),
		"maxParallel", "until",
		"jobScheduleDescriptions[1].resources.requests.memory",
		"jobScheduleDescriptions[2].resources.requests.cpu", "jobScheduleDescriptions[2].backoffLimit",
		"jobScheduleDescriptions[3].failurePolicy.rules[0].onExitCodes.values[0]",
		"jobScheduleDescriptions[4].image",
		"jobScheduleDescriptions[5].jobId", "jobScheduleDescriptions[6].jobId", "jobScheduleDescriptions[7].jobId",
		"jobScheduleDescriptions[8].failurePolicy.rules[0].onExitCodes.values")
	for body, want := range map[string]string{
		`{"payload":`: "line 1", "{}\n{}": "line 2, column 1", " ": "white space", `[{}]`: "not a list", `payload=x`: "object",
	} {
		wantRefusal(t, e.Do("POST", "/jobs", body), 422, want)
	}
	wantRefusal(t, e.Do("POST", "/jobs", "{}", "Content-Encoding", "br"), 415, "gzip")
	wantSame(t, "the jobs", string(e.Get("/jobs").Body), "[]")
}

func TestAPIKeepsOddTextIntact(t *testing.T) {
	t.Parallel()
	longest := strings.Repeat("a-", 24) + "zz"
	e := harness.New(t, harness.Config("  - {name: "+longest+", image: localhost/other}"))
	c := e.Component(longest)
	for _, id := range []string{"a b/c@æ-", `'; DROP TABLE jobs; -- $1 %_ \`, "<script>\r\n\x1b[2J"} {
		job := c.SubmitJob(api.JobScheduleDescription{JobID: id, Suspend: true})
		wantSame(t, "jobId", c.Job(job.Name).JobID, id)
		wantSame(t, "the name's length", len(job.Name), 55)
		wantSame(t, "the jobs with that id", listedNames(t, c.Get("/jobs?jobId="+url.QueryEscape(id))), []string{job.Name})
	}
	job := c.SubmitJob("{\"suspend\": true, \"payload\": \" \\n a\\u0000\xff\xfe<b> \"}")
	reply := c.Get("/jobs/" + job.Name + "/payload")
	wantSame(t, "the payload", string(reply.Body), "a\x00\xff\xfe<b>")
	wantSame(t, "its type",
		reply.Header.Get("Content-Type")+" "+reply.Header.Get("X-Content-Type-Options"),
		"application/octet-stream nosniff",
	)
}

func TestAPILimitsAreNamed(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	largest := strings.Repeat("x", 1_000_000)
	for position := range 3 {
		request := api.BatchScheduleDescription{Suspend: true, JobScheduleDescriptions: make([]api.JobScheduleDescription, 3)}
		request.JobScheduleDescriptions[position].Payload = largest + "x"
		reply := e.Do("POST", "/batches", request)
		wantInvalid(t, reply, fmt.Sprintf("jobScheduleDescriptions[%d].payload", position))
		wantRefusal(t, reply, 422, "1000000")
		request.JobScheduleDescriptions[position].Payload = largest
		if stored := e.Get("/jobs/" + e.SubmitBatch(request).JobStatuses[position].Name + "/payload").Body; string(stored) != largest {
			t.Errorf("the largest payload came back as %d bytes", len(stored))
		}
	}
	longValues := api.JobScheduleDescription{Variables: api.EnvVars{"BIG": largest[:129<<10]}, Args: []string{largest[:129<<10]}}
	wantInvalid(t, e.Do("POST", "/jobs", longValues), "variables.BIG", "args[0]")
	wantInvalid(t, e.Do("POST", "/batches", heldBatch(100_001)), "count")
	wantRefusal(t, e.Do("POST", "/batches", `{"jobScheduleDescriptions": [`+strings.Repeat("{},", 100_000)+`{}]}`), 413, "100000")
	wantRefusal(t, e.Do("POST", "/jobs", `{"payload": `+strings.Repeat("[", 100)+strings.Repeat("]", 100)+`}`), 422, "100 deep")
	wantRefusal(t, e.Do("POST", "/jobs", strings.Repeat("[", 1<<20)), 422, "100 deep")
	wantRefusal(t, e.Do("POST", "/jobs", gzipBody(strings.Repeat(" ", 64<<20+1))), 413, "64 MiB")

	// A body that declares its length is refused unread. One that does not is refused at the first byte past the limit.
	for length, most := range map[int64]int64{1 << 30: 0, -1: 64<<20 + 1} {
		body := new(endlessBody)
		request := harness.Must(http.NewRequest(http.MethodPost, e.URL+"/api/v1/jobs", io.LimitReader(body, 64<<20+1)))(t)
		request.ContentLength = length
		request.Header.Set("Expect", "100-continue")
		client := http.Client{Transport: &http.Transport{ExpectContinueTimeout: harness.Patience, DisableKeepAlives: true}}
		reply := harness.Must(client.Do(request))(t)
		reply.Body.Close()
		if reply.StatusCode != http.StatusRequestEntityTooLarge || body.sent.Load() > most {
			t.Errorf("a body of length %d: got %s after %d bytes", length, reply.Status, body.sent.Load())
		}
	}
	wantSame(t, "batches stored", len(listedNames(t, e.Get("/batches"))), 3)
}

type endlessBody struct{ sent atomic.Int64 }

func (b *endlessBody) Read(p []byte) (int, error) {
	b.sent.Add(int64(len(p)))
	return copy(p, bytes.Repeat([]byte(" "), len(p))), nil
}
