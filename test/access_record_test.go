package test

import (
	"bufio"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestAccessRecordsWhoRestartedAQueuedJob(t *testing.T) {
	t.Parallel()
	e := harness.New(t, guardedConfig())
	e.Token = "admin"
	b := e.SubmitBatch(heldBatch(2))
	name := b.JobStatuses[1].Name
	withToken(e.Client, "submitter").Post("/jobs/"+name+"/restart", `{"args": ["a"]}`)
	e.Expect(200, "DELETE", "/batches/"+b.Name, nil)

	request := harness.Must(http.NewRequest(http.MethodGet, e.URL+"/api/v1/events?after=0", nil))(t)
	request.Header.Set("Authorization", "Bearer viewer")
	stream := harness.Must((&http.Client{Timeout: harness.Patience}).Do(request))(t)
	defer stream.Body.Close()
	var got []string
	for lines := bufio.NewScanner(stream.Body); lines.Scan(); {
		data, found := strings.CutPrefix(lines.Text(), "data: ")
		if !found {
			continue
		}
		event := harness.Decode[api.Event](t, harness.Reply{Body: []byte(data)})
		got = append(got, string(event.Type)+" by "+event.Actor)
		if event.Type == api.EventTypeBatchRemoved {
			break
		}
		if event.Job != nil {
			wantSame(t, "the job", event.Job.Name, name)
		}
	}
	wantSame(t, "events", got, []string{"BatchCreated by admin", "JobChanged by submitter", "BatchRemoved by admin"})
}

func TestAccessLogsChangesAtInfoWithTheCaller(t *testing.T) {
	t.Parallel()
	e := harness.New(t, guardedConfig())
	e.Token = "submitter"
	job := e.SubmitJob(heldJob)
	e.Post("/jobs?dryRun", heldJob)
	e.Job(job.Name)
	e.Expect(200, "DELETE", "/jobs/"+job.Name, nil)
	e.Stop()

	var got []string
	for _, line := range regexp.MustCompile(`level=INFO msg=request .* method=(\S+) .* caller=(\S+)`).FindAllStringSubmatch(e.Log(), -1) {
		got = append(got, line[1]+" by "+line[2])
	}
	wantSame(t, "requests logged at info", got, []string{"POST by submitter", "DELETE by submitter"})
}
