package console

import (
	"crypto/rand"
	"net/http"
	"strings"

	"github.com/batchyard/batchyard/api"
)

const (
	exampleBatch = `batchId: hello
maxParallel: 10
defaultRadixJobComponentConfig:
  command: [sh, -c, 'cat "$BATCHYARD_PAYLOAD_FILE"']
jobScheduleDescriptions:
  - jobId: north
    payload: Hello from the north
  - jobId: south
    payload: Hello from the south
`
	exampleJob = `jobId: hello
command: [sh, -c, 'cat "$BATCHYARD_PAYLOAD_FILE"']
payload: Hello from the north
`
)

type submitPage struct {
	Single   bool
	Request  string
	Key      string // makes a form that is sent twice submit once
	Problem  *refusal
	Checked  int // how many jobs a dry run would make
	Warnings []string
}

func showSubmit(v *visit) error {
	return v.render(http.StatusOK, "submit", newSubmitPage(v.Query.Get("kind"), ""))
}

// newSubmitPage keeps what was typed, and otherwise shows the kind's example.
func newSubmitPage(kind, typed string) submitPage {
	page := submitPage{Single: kind == "job", Request: typed, Key: rand.Text()}
	switch {
	case typed != "" && typed != exampleBatch && typed != exampleJob:
	case page.Single:
		page.Request = exampleJob
	default:
		page.Request = exampleBatch
	}
	return page
}

func submit(v *visit) error {
	if err := v.parseChange(maxSubmitBytes); err != nil {
		return err
	}
	form := v.request.PostForm
	page := submitPage{Single: form.Get("kind") == "job", Key: form.Get("key")}
	page.Request = strings.ReplaceAll(form.Get("request"), "\r\n", "\n") // browsers send every line break as CRLF
	if form.Has("switch") {
		return v.render(http.StatusOK, "submit", newSubmitPage(form.Get("switch"), page.Request))
	}
	dryRun := form.Has("check")
	address, jobs, warnings, err := v.send(page, dryRun)
	switch {
	case err != nil:
		page.Problem = asRefusal(err)
		if page.Problem.Code == http.StatusConflict { // the key was spent on another request
			page.Key = rand.Text()
		}
		page.Warnings = page.Problem.Warnings
		return v.render(page.Problem.Code, "submit", page)
	case dryRun:
		page.Checked, page.Warnings = jobs, warnings
		return v.render(http.StatusOK, "submit", page)
	}
	return v.redirect(address, append([]string{"Submitted " + quantity(jobs, "job") + "."}, warnings...)...)
}

func (v *visit) send(page submitPage, dryRun bool) (address string, jobs int, warnings []string, err error) {
	body, key := strings.NewReader(page.Request), optional(page.Key)
	if page.Single {
		job, err := read[api.JobStatus](v.api().CreateJobWithBody(v.ctx, &api.CreateJobParams{DryRun: &dryRun, IdempotencyKey: key}, bodyType, body))
		return v.Base() + "/jobs/" + job.Name, 1, job.Warnings, err
	}
	params := &api.CreateBatchParams{DryRun: &dryRun, IdempotencyKey: key, Jobs: new(false)}
	b, err := read[api.BatchStatus](v.api().CreateBatchWithBody(v.ctx, params, bodyType, body))
	return v.Base() + "/batches/" + b.Name, b.Counts.Total, b.Warnings, err
}
