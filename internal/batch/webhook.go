package batch

import (
	"encoding/json"
	"time"

	"github.com/batchyard/batchyard/api"
)

// MaxWebhookBytes bounds the jobs in one body, and is well under the 1 MiB at which
// proxies commonly refuse one. A job that is larger by itself gets a body of its own.
const MaxWebhookBytes = 256 << 10

// A Webhook is one body.
type Webhook struct {
	api.BatchStatus
	Jobs  []json.RawMessage `json:"jobStatuses,omitempty"`
	Event api.WebhookEvent  `json:"event"`

	Component string `json:"-"`
	bytes     int
	listed    map[string]bool
}

// Webhooks gathers changes, given in order, into bodies that keep each batch's order.
type Webhooks struct {
	Bodies []*Webhook
	last   map[string]*Webhook // by batch
}

// Add takes one change: the batch as it left it, and the jobs to list.
func (w *Webhooks) Add(component string, event api.WebhookEvent, at time.Time, status api.BatchStatus, jobs []api.JobStatus) {
	status.Updated = &at
	begin := func() *Webhook {
		body := &Webhook{Component: component, Event: event, listed: map[string]bool{}}
		if w.last == nil {
			w.last = map[string]*Webhook{}
		}
		w.Bodies, w.last[status.Name] = append(w.Bodies, body), body
		return body
	}
	// A later state never hides an earlier: a completion keeps its body, and a job is listed once.
	body := w.last[status.Name]
	if body == nil || body.Event != event || body.Condition == api.ConditionCompleted {
		body = begin()
	}
	for _, job := range jobs {
		job.Updated = &at
		text, _ := json.Marshal(job) // a status always has a JSON form
		if body.listed[job.Name] || body.bytes > 0 && body.bytes+len(text) > MaxWebhookBytes {
			body = begin()
		}
		body.Jobs, body.bytes, body.listed[job.Name] = append(body.Jobs, text), body.bytes+len(text)+len(","), true
		if body.BatchStatus = status; event == api.WebhookEventUpdate {
			body.BatchStatus = withMoreToCome(status)
		}
	}
	body.BatchStatus = status
}

// withMoreToCome keeps a receiver from hearing that a batch is complete before it has heard of all its jobs.
func withMoreToCome(status api.BatchStatus) api.BatchStatus {
	if status.Condition == api.ConditionCompleted {
		status.Condition, status.Status, status.Outcome, status.Ended = api.ConditionActive, api.StateActive, "", nil
		status.Reason, status.Message = "", ""
	}
	return status
}

// WebhookPatience is how long a delivery is tried.
const WebhookPatience = 24 * time.Hour

// WebhookBackoff is the wait after a number of failed tries. Its low ceiling gets a receiver that is back its news soon.
func WebhookBackoff(tries int) time.Duration {
	return min(time.Second<<min(max(tries-1, 0), 6), time.Minute)
}
