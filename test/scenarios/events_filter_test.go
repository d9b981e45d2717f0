//go:build !e2e

package scenarios_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestEventsAreFilteredByJobAndBySelector(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	e.SubmitBatch(`{"batchId": "stranger", "suspend": true, "jobScheduleDescriptions": [{}]}`)
	b := e.SubmitBatch(`{"batchId": "ours", "labels": {"team": "geo"}, "suspend": true, "jobScheduleDescriptions": [
		{"jobId": "a", "labels": {"tier": "1"}}, {"jobId": "b", "labels": {"tier": "2"}}]}`)
	jobB := b.JobStatuses[1].Name
	live := streamEvents(t, e, "?job="+jobB)
	e.Post("/batches/stop", nil)
	e.Expect(http.StatusOK, http.MethodDelete, "/batches/"+b.Name, nil)
	// Every selector below matches this batch, so its event shows that no more will come.
	e.SubmitBatch(`{"batchId": "last", "labels": {"team": "geo", "tier": "1"}, "suspend": true, "jobScheduleDescriptions": [{}]}`)

	isLast := func(event api.Event) bool { return event.Batch.BatchID == "last" }
	isRemoval := func(event api.Event) bool { return event.Type == api.EventTypeBatchRemoved }
	for _, c := range []struct {
		query string
		last  func(api.Event) bool
		want  string
	}{
		{"job=" + strings.ToUpper(jobB), isRemoval, "ours:BatchCreated ours:Requested b:JobChanged ours:BatchChanged ours:BatchRemoved"},
		{"job=&batch=&selector=tier=1", isLast, "a:JobChanged last:BatchCreated"},
		{"selector=tier=1", isLast, "a:JobChanged last:BatchCreated"},
		{
			"selector=team=geo,tier!=2",
			isLast,
			"ours:BatchCreated ours:Requested a:JobChanged ours:BatchChanged ours:BatchRemoved last:BatchCreated",
		},
	} {
		var got []string
		for _, event := range streamEvents(t, e, "?after=0&"+c.query).until(c.last) {
			id := event.Batch.BatchID
			if event.Job != nil {
				id = event.Job.JobID
			}
			got = append(got, id+":"+string(event.Type))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %s", c.query, got, c.want)
		}
	}
	for _, event := range live.until(isRemoval) {
		if event.Batch.Name != b.Name || event.Job != nil && event.Job.Name != jobB {
			t.Fatalf("the live stream of job b had %s", harness.JSON(event))
		}
	}

	for query, code := range map[string]int{
		"job=" + jobB: 404, "job=nope&after=0": 404, "selector=a=(": 422,
	} {
		e.Expect(code, http.MethodGet, "/events?"+query, nil)
	}
}
