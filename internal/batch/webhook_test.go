package batch_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

func TestChangesAreGatheredIntoWebhooks(t *testing.T) {
	// A change is "EVENT BATCH CONDITION JOB...". A job in capitals fills over half a body.
	for name, test := range map[string]struct{ changes, want []string }{
		"a batch's updates share a body": {
			[]string{"Create b Waiting", "Update b Active x", "Update c Active x", "Update b Completed y", "Delete b Completed x y"},
			[]string{"Create b Waiting", "Update b Completed x y", "Update c Active x", "Delete b Completed x y"},
		},
		"no state of a job is hidden": {
			[]string{"Update b Waiting x", "Update b Active x y"}, []string{"Update b Waiting x", "Update b Active x y"},
		},
		"a restart hides no completion": {
			[]string{"Update b Completed x", "Update b Active y"}, []string{"Update b Completed x", "Update b Active y"},
		},
		"only the last part of a large change completes the batch": {
			[]string{"Update b Completed X y Z"}, []string{"Update b Active X y", "Update b Completed Z"},
		},
		"every part of a deletion shows the batch as it was": {
			[]string{"Delete b Completed X Y"}, []string{"Delete b Completed X", "Delete b Completed Y"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var webhooks batch.Webhooks
			for _, change := range test.changes {
				words := strings.Fields(change)
				var jobs []api.JobStatus
				for _, name := range words[3:] {
					job := api.JobStatus{Name: name}
					if name == strings.ToUpper(name) {
						job.Message = strings.Repeat("m", batch.MaxWebhookBytes/2)
					}
					jobs = append(jobs, job)
				}
				status := api.BatchStatus{Name: words[1], Condition: api.Condition(words[2])}
				webhooks.Add("compute", api.WebhookEvent(words[0]), time.Unix(0, 0), status, jobs)
			}

			var got []string
			for _, body := range webhooks.Bodies {
				var sent api.BatchEvent
				if text, err := json.Marshal(body); err != nil || json.Unmarshal(text, &sent) != nil {
					t.Fatalf("%v in %.200s", err, text)
				}
				line := fmt.Sprintf("%s %s %s", sent.Event, sent.Name, sent.Condition)
				for _, job := range sent.JobStatuses {
					line += " " + job.Name
				}
				got = append(got, line)
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestWebhookBackoffDoublesUpToAMinute(t *testing.T) {
	for tries, want := range map[int]time.Duration{
		1:    time.Second,
		2:    2 * time.Second,
		6:    32 * time.Second,
		7:    time.Minute,
		1500: time.Minute,
	} {
		if got := batch.WebhookBackoff(tries); got != want {
			t.Errorf("after %d tries: got %s, want %s", tries, got, want)
		}
	}
}

func TestAWebhookEncodesAsJSONMarshalDoes(t *testing.T) {
	jobs := []api.JobStatus{{Name: "a", Message: "<&>"}, {Name: "b"}}
	for count := range len(jobs) + 1 {
		var webhooks batch.Webhooks
		webhooks.Add("compute", api.WebhookEventUpdate, time.Unix(1, 0), api.BatchStatus{Name: "batch"}, jobs[:count])
		body := webhooks.Bodies[0]
		got := body.Encode()
		want, err := json.Marshal(body)
		if err != nil || string(got) != string(want) {
			t.Errorf("got %s, want %s (%v)", got, want, err)
		}
	}
}
