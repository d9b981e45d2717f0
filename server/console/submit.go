package console

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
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

// A requestEditor is the part of a form that holds a request's text.
type requestEditor struct {
	Single  bool // whether the request is for a single job, and not a batch
	Request string
}

func requestEditorOf(form url.Values) requestEditor {
	request := strings.ReplaceAll(form.Get("request"), "\r\n", "\n") // a form's line breaks may arrive as CRLF
	return requestEditor{Single: form.Get("kind") == "job", Request: request}
}

// ExampleBatch is what the editor offers until something else is typed.
func (requestEditor) ExampleBatch() string { return exampleBatch }

// ExampleJob takes its place for a single job.
func (requestEditor) ExampleJob() string { return exampleJob }

type submitPage struct {
	requestEditor
	Key      string // makes a form that is sent twice submit once
	Problem  *errorReply
	Checked  string // how many jobs a dry run would make
	Warnings []string
}

func showSubmit(v *visit) error {
	page := submitPage{requestEditor: requestEditor{Request: exampleBatch}, Key: rand.Text()}
	if v.Query.Get("kind") == "job" {
		page.requestEditor = requestEditor{Single: true, Request: exampleJob}
	}
	v.notePause()
	return v.render(http.StatusOK, "submit", page)
}

func submit(v *visit) error {
	if err := v.parseChange(maxSubmitBytes); err != nil {
		return err
	}
	form := v.request.PostForm
	if form.Has("switch") {
		// On a page that release 1.0.0 served, a click on a tab posts the form. That must not submit the request.
		return v.redirect(v.Base() + "/submit?kind=" + url.QueryEscape(form.Get("switch")))
	}
	page := submitPage{requestEditor: requestEditorOf(form), Key: form.Get("key")}
	dryRun := form.Has("check")
	made, err := v.sendSubmit(page, dryRun)
	switch {
	case err != nil:
		page.Problem = asErrorReply(explainSpentKey(err))
		page.Warnings = page.Problem.Warnings
		return v.render(page.Problem.Code, "submit", page)
	case dryRun:
		page.Checked = made.size
		page.Warnings = made.warnings
		return v.render(http.StatusOK, "submit", page)
	}
	notices := append([]string{"Submitted " + made.size + "."}, made.warnings...)
	return v.redirect(made.address, notices...)
}

// A submission is what a request made, or in a dry run would make.
type submission struct {
	address  string
	size     string
	warnings []string
}

// sendSubmit passes the form's text to the API as it is. The API is the only one to decode it.
func (v *visit) sendSubmit(page submitPage, dryRun bool) (submission, error) {
	body := strings.NewReader(page.Request)
	key := optional(page.Key)
	if page.Single {
		params := &api.CreateJobParams{DryRun: &dryRun, IdempotencyKey: key}
		job, err := read[api.JobStatus](v.api().CreateJobWithBody(v.ctx, params, bodyType, body))
		return submission{address: v.Base() + "/jobs/" + job.Name, size: quantity(1, "job"), warnings: job.Warnings}, err
	}
	params := &api.CreateBatchParams{DryRun: &dryRun, IdempotencyKey: key, Jobs: new(false)}
	b, err := read[api.BatchStatus](v.api().CreateBatchWithBody(v.ctx, params, bodyType, body))
	return submission{address: v.Base() + "/batches/" + b.Name, size: batchSize(b), warnings: b.Warnings}, err
}

// batchSize says if a batch may grow, since the jobs that it starts with then say little of its size.
func batchSize(b api.BatchStatus) string {
	if b.Open {
		return "an open batch with " + quantity(b.Counts.Total, "job")
	}
	if openEnded(b) {
		return fmt.Sprintf("up to %s, until %s", quantity(int(b.Count), "job"), b.Until)
	}
	return quantity(b.Counts.Total, "job")
}

// explainSpentKey rewords the API's refusal of an Idempotency-Key, which a person who fills in a form never saw.
func explainSpentKey(err error) error {
	if asErrorReply(err).Code != http.StatusConflict {
		return err
	}
	return refuse(http.StatusConflict, "This form has already been carried out, as it stood before you changed it. "+
		"Nothing more was done. Send it again to carry out the changed one as well.")
}
