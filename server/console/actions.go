package console

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"

	"github.com/batchyard/batchyard/api"
)

// An action is a button on a batch or a job.
type action struct {
	Name, Label string
	// Question and Effect make it ask first.
	Question, Effect string
	LosesWork        bool
	TakesSettings    bool
}

func holdAction(suspended bool) action {
	if suspended {
		return action{Name: "resume", Label: "Resume"}
	}
	return action{Name: "suspend", Label: "Suspend"}
}

func batchActions(b api.BatchStatus) (actions []action) {
	unfinished := b.Condition != api.ConditionCompleted
	if b.Counts.Failed > 0 {
		actions = append(actions, action{Name: "restart-failed", Label: "Restart failed", TakesSettings: true,
			Question: fmt.Sprintf("Restart %s?", quantity(b.Counts.Failed, "failed job")), Effect: "Each gets a new attempt. Earlier attempts stay as history."})
	}
	if b.Counts.Stopped > 0 {
		actions = append(actions, action{Name: "restart-stopped", Label: "Restart stopped", TakesSettings: true,
			Question: fmt.Sprintf("Restart %s?", quantity(b.Counts.Stopped, "stopped job")),
			Effect:   "Each gets a new attempt, unless it depends on a job that stays failed. Earlier attempts stay as history."})
	}
	if unfinished || b.Suspended {
		actions = append(actions, holdAction(b.Suspended))
	}
	if unfinished {
		actions = append(actions, action{Name: "stop", Label: "Stop", LosesWork: true, Question: "Stop this batch?",
			Effect: fmt.Sprintf("This ends %s. Work in progress is lost.", quantity(b.Counts.Waiting+b.Counts.Active, "unfinished job"))})
	}
	return append(actions, action{Name: "delete", Label: "Delete", LosesWork: true, Question: "Delete this batch?",
		Effect: fmt.Sprintf("This shuts down and removes %s, with all results and logs. It cannot be undone.", quantity(b.Counts.Total, "job"))})
}

const reasonDependencyFailed = "DependencyFailed"

func restartEffect(job api.JobStatus) string {
	switch {
	case job.Phase == api.PhaseActive:
		return "The live attempt is shut down first, and its work in progress is lost."
	case job.Phase == api.PhaseWaiting:
		return "If it is still queued, it keeps its attempt and skips any backoff. If it is starting, it gets a new attempt."
	case job.Reason == reasonDependencyFailed:
		return "It stays stopped until what it depends on is restarted. Restarting that queues this job too."
	default:
		return "It gets a new attempt. Earlier attempts stay as history."
	}
}

func jobActions(job api.JobStatus) []action {
	actions := []action{{
		Name:          "restart",
		Label:         "Restart",
		Question:      "Restart this job?",
		Effect:        restartEffect(job),
		LosesWork:     job.Phase == api.PhaseActive,
		TakesSettings: true,
	}}
	if job.Phase == api.PhaseWaiting || job.Suspended {
		actions = append(actions, holdAction(job.Suspended))
	}
	if job.Ended == nil {
		actions = append(actions, action{Name: "stop", Label: "Stop", LosesWork: true, Question: "Stop this job?", Effect: "Its work in progress is lost."})
	}
	if job.BatchName == "" {
		actions = append(actions, action{Name: "delete", Label: "Delete", LosesWork: true, Question: "Delete this job?",
			Effect: "This shuts it down and removes it, with its results and logs. It cannot be undone."})
	}
	return actions
}

// The API reads any body as JSON or YAML, whichever it is.
const bodyType = "application/yaml"

var errNoSuchAction = refuse(http.StatusNotFound, "The console has no such action.")

// actOnBatch, like actOnJob, restarts strictly: a misspelt setting would otherwise run the jobs again unchanged.
func actOnBatch(v *visit) error {
	return v.act("batch", "/batches", func(name string, key *string, settings *strings.Reader) (*http.Response, error) {
		switch client := v.api(); name {
		case "restart-failed", "restart-stopped":
			params := &api.RestartBatchParams{Phase: new(strings.TrimPrefix(name, "restart-")), IdempotencyKey: key, Strict: new(true)}
			return client.RestartBatchWithBody(v.ctx, v.name, params, bodyType, settings)
		case "suspend":
			return client.SuspendBatch(v.ctx, v.name)
		case "resume":
			return client.ResumeBatch(v.ctx, v.name)
		case "stop":
			return client.StopBatch(v.ctx, v.name)
		case "delete":
			return client.DeleteBatch(v.ctx, v.name)
		}
		return nil, errNoSuchAction
	})
}

func actOnJob(v *visit) error {
	return v.act("job", "/jobs", func(name string, key *string, settings *strings.Reader) (*http.Response, error) {
		switch client := v.api(); name {
		case "restart":
			return client.RestartJobWithBody(v.ctx, v.name, &api.RestartJobParams{IdempotencyKey: key, Strict: new(true)}, bodyType, settings)
		case "suspend":
			return client.SuspendJob(v.ctx, v.name)
		case "resume":
			return client.ResumeJob(v.ctx, v.name)
		case "stop":
			return client.StopJob(v.ctx, v.name)
		case "delete":
			return client.DeleteJob(v.ctx, v.name)
		}
		return nil, errNoSuchAction
	})
}

// act sends the form's request, and returns to the page, or to its list once it is gone.
func (v *visit) act(noun, list string, send func(name string, key *string, settings *strings.Reader) (*http.Response, error)) error {
	if err := v.parseChange(maxActionBytes); err != nil {
		return err
	}
	name, form := chi.URLParam(v.request, "action"), v.request.PostForm
	done, err := read[api.Status](send(name, optional(form.Get("key")), strings.NewReader(form.Get("settings"))))
	if err != nil {
		return explainRefusedAction(err, form.Get("settings"))
	}
	address := v.Base() + list
	if name != "delete" {
		address += "/" + v.name
	}
	return v.redirect(address, append([]string{confirmation(name, noun, v.name)}, done.Warnings...)...)
}

// explainRefusedAction adds to a refusal of a restart's settings. The likeliest slip is a variable on its own.
func explainRefusedAction(err error, settings string) error {
	refused := *asRefusal(explainSpentKey(err))
	if refused.Code == http.StatusUnprocessableEntity && settings != "" {
		refused.Advice = "Nothing was restarted. Settings are the fields of a job's request, such as command, resources and variables: {NAME: value}."
	}
	return &refused
}

// confirmation says what was asked for. The API's "is stopping" may be untrue by the time that the next page shows.
func confirmation(action, noun, name string) string {
	switch action {
	case "suspend":
		return fmt.Sprintf("You suspended this %s.", noun)
	case "resume":
		return fmt.Sprintf("You resumed this %s.", noun)
	case "delete":
		return fmt.Sprintf("You deleted %s %s.", noun, name)
	case "restart-failed", "restart-stopped":
		return fmt.Sprintf("You asked to restart the %s jobs.", strings.TrimPrefix(action, "restart-"))
	default:
		return fmt.Sprintf("You asked to %s this %s.", action, noun)
	}
}
