package batch

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/batchyard/batchyard/api"
)

// MaxWebhookBytes bounds the jobs in one body, and is well under the 1 MiB at which
// proxies commonly refuse one. A job that is larger by itself gets a body of its own.
const MaxWebhookBytes = 256 << 10

// A Webhook is the body of one delivery: a batch's status, and those of its jobs that have changed.
type Webhook struct {
	api.BatchStatus
	Jobs  []json.RawMessage `json:"jobStatuses,omitempty"`
	Event api.WebhookEvent  `json:"event"`

	Component string `json:"-"`
	Stored    int64  `json:"-"` // the key of the stored delivery that this body extends, or 0 for a new one

	bytes  int                  // the size of Jobs
	listed map[string]listedJob // by the job's name
}

// A listedJob is a job that is already in a body.
type listedJob struct {
	index int  // in Jobs
	ended bool // its status there is final for the attempt
}

// tryAdd adds a job's status to the body, and reports whether the body could take it.
//
// A body lists a job once, so a second state of the job normally needs a new body.
// But a stored body is waiting because its receiver is behind. There, a newer state
// replaces one that is not final, so that the backlog stays small.
func (w *Webhook) tryAdd(name string, phase api.Phase, text []byte) bool {
	earlier, alreadyListed := w.listed[name]
	bytes := w.bytes + sizeInList(text)
	if alreadyListed {
		replaceable := w.Stored != 0 && !earlier.ended
		if !replaceable {
			return false
		}
		bytes -= sizeInList(w.Jobs[earlier.index])
	}
	if w.bytes > 0 && bytes > MaxWebhookBytes {
		return false
	}

	index := earlier.index
	if alreadyListed {
		w.Jobs[index] = text
	} else {
		index = len(w.Jobs)
		w.Jobs = append(w.Jobs, text)
	}
	w.bytes = bytes
	w.listed[name] = listedJob{index: index, ended: Ended(phase)}
	return true
}

// Encode gives the same bytes as json.Marshal, which would parse each job's text again.
func (w *Webhook) Encode() []byte {
	status, _ := json.Marshal(&w.BatchStatus) // a status always has a JSON form
	text := slices.Grow(status[:len(status)-len("}")], w.bytes)
	if len(w.Jobs) > 0 {
		text = append(text, `,"jobStatuses":[`...)
		for _, job := range w.Jobs {
			text = append(text, job...)
			text = append(text, ',')
		}
		text[len(text)-1] = ']' // in place of the last comma
	}
	return fmt.Appendf(text, `,"event":%q}`, w.Event)
}

func sizeInList(text []byte) int { return len(text) + len(",") }

// Webhooks gathers changes, given in order, into bodies that keep each batch's order.
type Webhooks struct {
	Bodies []*Webhook
	last   map[string]*Webhook // each batch's latest body, which is the only one that may grow
}

// Resume lets later changes join a batch's last stored body. The caller must be sure that nobody has sent it.
func (w *Webhooks) Resume(key int64, stored []byte) error {
	body := &Webhook{Stored: key, listed: map[string]listedJob{}}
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
		body.bytes += sizeInList(text)
		body.listed[job.Name] = listedJob{index: i, ended: Ended(job.Phase)}
	}
	w.push(body.Name, body)
	return nil
}

// push makes body the batch's latest.
func (w *Webhooks) push(batchName string, body *Webhook) {
	if w.last == nil {
		w.last = map[string]*Webhook{}
	}
	w.Bodies = append(w.Bodies, body)
	w.last[batchName] = body
}

func (w *Webhooks) newBody(batchName, component string, event api.WebhookEvent) *Webhook {
	body := &Webhook{Component: component, Event: event, listed: map[string]listedJob{}}
	w.push(batchName, body)
	return body
}

// Add takes one change: the batch's status after it, and the jobs to list.
func (w *Webhooks) Add(
	component string, event api.WebhookEvent, at time.Time, status api.BatchStatus, jobs []api.JobStatus,
) {
	// As in Radix, a webhook has the time of the change and no deployment name.
	status.Updated = &at
	status.DeploymentName = ""

	// Nothing joins a body that reports a completion, so that a restart cannot hide it.
	body := w.last[status.Name]
	if body == nil || body.Event != event || body.Condition == api.ConditionCompleted {
		body = w.newBody(status.Name, component, event)
	}

	// A large change is spread over several bodies. Only the last may report a completion.
	partial := status
	if event == api.WebhookEventUpdate {
		partial = withoutCompletion(status)
	}
	for _, job := range jobs {
		job.Updated = &at
		text, _ := json.Marshal(&job) // a status always has a JSON form
		added := body.tryAdd(job.Name, job.Phase, text)
		if !added {
			body = w.newBody(status.Name, component, event)
			body.tryAdd(job.Name, job.Phase, text) // an empty body takes any job
		}
		body.BatchStatus = partial
	}
	body.BatchStatus = status
}

// withoutCompletion shows a completed batch as still active, so that a
// receiver does not learn of the completion before it has all the jobs.
func withoutCompletion(status api.BatchStatus) api.BatchStatus {
	if status.Condition == api.ConditionCompleted {
		status.Condition = api.ConditionActive
		status.Status = api.StateActive
		status.Outcome = ""
		status.Ended = nil
		status.Reason = ""
		status.Message = ""
	}
	return status
}

// WebhookPatience is how long a delivery is tried before it is abandoned.
const WebhookPatience = 24 * time.Hour

// WebhookBackoff is the wait after a number of failed tries. It doubles from a second
// to a minute. The ceiling is low so that a receiver that comes back catches up soon.
func WebhookBackoff(tries int) time.Duration {
	doublings := min(max(tries-1, 0), 6) // six already pass the ceiling
	return min(time.Second<<doublings, time.Minute)
}
