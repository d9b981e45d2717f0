package console

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/batchyard/batchyard/api"
)

// bodyType is sent with every body. The API ignores it, and reads the text as JSON or YAML, whichever it is.
const bodyType = "application/yaml"

var errNoSuchAction = refuse(http.StatusNotFound, "The console has no such action.")

// An actionForm is what one of the buttons in buttons.go posts.
// A restart is sent with ?strict, since a misspelt setting would otherwise run the jobs again unchanged.
type actionForm struct {
	action   string
	key      *string // a restart's Idempotency-Key
	settings string  // a restart's overrides
}

func actOnBatch(v *visit) error { return v.act("batch", "/batches", v.sendBatchAction) }

func actOnJob(v *visit) error { return v.act("job", "/jobs", v.sendJobAction) }

// act sends the form's request to the API. It then returns to the page, or to the list if the page has been deleted.
func (v *visit) act(noun, list string, send func(actionForm) (*http.Response, error)) error {
	if err := v.parseChange(maxActionBytes); err != nil {
		return err
	}
	form := actionForm{
		action:   chi.URLParam(v.request, "action"),
		key:      optional(v.request.PostForm.Get("key")),
		settings: v.request.PostForm.Get("settings"),
	}
	// Most routes reply with a Status, and one with the batch.
	done, err := read[struct{ Warnings []string }](send(form))
	if err != nil {
		return explainRefusedAction(err, form)
	}
	address := v.Base() + list
	if form.action != "delete" {
		address += "/" + v.name
	}
	notices := append([]string{confirmation(form.action, noun, v.name)}, done.Warnings...)
	return v.redirect(address, notices...)
}

func (v *visit) sendBatchAction(form actionForm) (*http.Response, error) {
	client := v.api()
	switch form.action {
	case "restart-failed", "restart-stopped":
		phase := strings.TrimPrefix(form.action, "restart-")
		params := &api.RestartBatchParams{Phase: &phase, IdempotencyKey: form.key, Strict: new(true)}
		return client.RestartBatchWithBody(v.ctx, v.name, params, bodyType, strings.NewReader(form.settings))
	case "start":
		return v.startBatchNow(v.name)
	case "close":
		return client.CloseBatch(v.ctx, v.name)
	case "suspend":
		return client.SuspendBatch(v.ctx, v.name)
	case "resume":
		return client.ResumeBatch(v.ctx, v.name)
	case "stop":
		return client.StopBatch(v.ctx, v.name)
	case "delete":
		return client.DeleteBatch(v.ctx, v.name)
	default:
		return nil, errNoSuchAction
	}
}

func (v *visit) sendJobAction(form actionForm) (*http.Response, error) {
	client := v.api()
	switch form.action {
	case "restart":
		params := &api.RestartJobParams{IdempotencyKey: form.key, Strict: new(true)}
		return client.RestartJobWithBody(v.ctx, v.name, params, bodyType, strings.NewReader(form.settings))
	case "start":
		return v.startJobNow()
	case "suspend":
		return client.SuspendJob(v.ctx, v.name)
	case "resume":
		return client.ResumeJob(v.ctx, v.name)
	case "stop":
		return client.StopJob(v.ctx, v.name)
	case "delete":
		return client.DeleteJob(v.ctx, v.name)
	default:
		return nil, errNoSuchAction
	}
}

func (v *visit) startBatchNow(name string) (*http.Response, error) {
	return v.api().UpdateBatch(v.ctx, name, api.BatchUpdate{StartAt: v.Now.Truncate(time.Second)})
}

// startJobNow changes the batch that wraps a single job, whose name is the job's without the suffix.
func (v *visit) startJobNow() (*http.Response, error) {
	job, err := read[api.JobStatus](v.api().GetJob(v.ctx, v.name))
	if err != nil {
		return nil, err
	}
	if job.BatchName != "" {
		return nil, refuse(http.StatusBadRequest, "This job is one of a batch, and cannot be started alone. Start the batch.")
	}
	return v.startBatchNow(strings.TrimSuffix(job.Name, "-"+suffix(job.Name)))
}

// explainRefusedAction adds advice when the API refuses a restart's settings.
// The likeliest mistake is a variable that is not written under `variables`.
func explainRefusedAction(err error, form actionForm) error {
	if form.key != nil {
		err = explainSpentKey(err)
	}
	problem := *asErrorReply(err) // a copy, since errNoSuchAction is shared
	if problem.Code == http.StatusUnprocessableEntity && form.settings != "" {
		problem.Advice = "Nothing was restarted. " +
			"Settings are the fields of a job's request, such as command, resources and variables: {NAME: value}."
	}
	return &problem
}

// confirmation says what was asked for. The API's "is stopping" may be untrue by the time that the next page shows.
func confirmation(action, noun, name string) string {
	switch action {
	case "suspend":
		return fmt.Sprintf("You suspended this %s.", noun)
	case "resume":
		return fmt.Sprintf("You resumed this %s.", noun)
	case "close":
		return fmt.Sprintf("You closed this %s.", noun)
	case "start":
		return fmt.Sprintf("This %s no longer waits for its start time.", noun)
	case "delete":
		return fmt.Sprintf("You deleted %s %s.", noun, name)
	case "restart-failed", "restart-stopped":
		return fmt.Sprintf("You asked to restart the %s jobs.", strings.TrimPrefix(action, "restart-"))
	default:
		return fmt.Sprintf("You asked to %s this %s.", action, noun)
	}
}
