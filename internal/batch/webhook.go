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
	Stored    int64  `json:"-"` // the key of the delivery that it goes on from, if any
	bytes     int
	listed    map[string]listing
}

type listing struct {
	at    int // in Jobs
	final bool
}

// list adds a job if the body can take it. In a stored body, which waits because
// its receiver is behind, a job's newer state replaces one that is not final.
func (w *Webhook) list(name string, phase api.Phase, text []byte) bool {
	earlier, again := w.listed[name]
	bytes := w.bytes + len(text) + len(",")
	if again {
		bytes -= len(w.Jobs[earlier.at]) + len(",")
	}
	if again && (earlier.final || w.Stored == 0) || w.bytes > 0 && bytes > MaxWebhookBytes {
		return false
	}
	if !again {
		earlier.at, w.Jobs = len(w.Jobs), append(w.Jobs, nil)
	}
	w.Jobs[earlier.at], w.bytes, w.listed[name] = text, bytes, listing{earlier.at, Ended(phase)}
	return true
}

// Webhooks gathers changes, given in order, into bodies that keep each batch's order.
type Webhooks struct {
	Bodies []*Webhook
	last   map[string]*Webhook // by batch
}

// Resume lets later changes join a batch's last stored body, which nobody may have sent.
func (w *Webhooks) Resume(key int64, stored []byte) error {
	body := &Webhook{Stored: key, listed: map[string]listing{}}
	if err := json.Unmarshal(stored, body); err != nil {
		return err
	}
	for i, text := range body.Jobs {
		var job struct {
			Name  string    `json:"name"`
			Phase api.Phase `json:"phase"`
		}
		if err := json.Unmarshal(text, &job); err != nil {
			return err
		}
		body.bytes, body.listed[job.Name] = body.bytes+len(text)+len(","), listing{i, Ended(job.Phase)}
	}
	w.open(body.Name, body)
	return nil
}

func (w *Webhooks) open(batchName string, body *Webhook) *Webhook {
	if w.last == nil {
		w.last = map[string]*Webhook{}
	}
	w.Bodies, w.last[batchName] = append(w.Bodies, body), body
	return body
}

// Add takes one change: the batch as it left it, and the jobs to list.
func (w *Webhooks) Add(component string, event api.WebhookEvent, at time.Time, status api.BatchStatus, jobs []api.JobStatus) {
	status.Updated, status.DeploymentName = &at, "" // as in Radix
	begin := func() *Webhook {
		return w.open(status.Name, &Webhook{Component: component, Event: event, listed: map[string]listing{}})
	}
	// A completion keeps its body, so that a restart cannot hide it.
	body := w.last[status.Name]
	if body == nil || body.Event != event || body.Condition == api.ConditionCompleted {
		body = begin()
	}
	for _, job := range jobs {
		job.Updated = &at
		text, _ := json.Marshal(job) // a status always has a JSON form
		for !body.list(job.Name, job.Phase, text) {
			body = begin()
		}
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
