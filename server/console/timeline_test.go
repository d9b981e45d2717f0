package console

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/batchyard/batchyard/api"
)

func describe(spans []span) (described []string) {
	for _, s := range spans {
		described = append(described, fmt.Sprintf("%s at %s for %s", s.Title, s.X, s.Width))
	}
	return described
}

func TestProgressKeepsEveryKindOfEndInSight(t *testing.T) {
	for name, test := range map[string]struct {
		counts api.Counts
		want   []string
	}{
		"no jobs": {api.Counts{}, nil},
		"half way": {api.Counts{Total: 4, Succeeded: 1, Active: 1, Waiting: 2},
			[]string{"1 Succeeded at 0.00% for 25.00%", "1 Active at 25.00% for 25.00%"}},
		"one of 100,000 waits": {api.Counts{Total: 100_000, Succeeded: 99_999, Waiting: 1},
			[]string{"99,999 Succeeded at 0.00% for 99.40%"}},
		"two in 100,000": {api.Counts{Total: 100_000, Succeeded: 99_998, Failed: 1, Stopped: 1},
			[]string{"99,998 Succeeded at 0.00% for 98.81%", "1 Failed at 98.81% for 0.59%", "1 Stopped at 99.41% for 0.59%"}},
	} {
		if diff := cmp.Diff(test.want, describe(progress(test.counts))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestTimelineDrawsTheStagesThatAJobReached(t *testing.T) {
	at := func(seconds int64) time.Time { return time.Unix(1_800_000_000+seconds, 0) }
	for name, test := range map[string]struct {
		job  api.JobStatus
		want []string
	}{
		"queued": {api.JobStatus{}, []string{"Queued 1m 40s at 0.00% for 100.00%"}},
		"never started": {api.JobStatus{Created: new(at(10)), Ended: new(at(50)), PodStatuses: []api.PodStatus{{}}},
			[]string{"Queued 10s at 0.00% for 20.00%", "Starting 40s at 20.00% for 80.00%"}},
		"running its second pod": {
			api.JobStatus{Created: new(at(10)), PodStatuses: []api.PodStatus{{StartTime: at(30)}, {StartTime: at(60)}}},
			[]string{"Queued 10s at 0.00% for 10.00%", "Starting 20s at 10.00% for 20.00%", "Running 1m 10s at 30.00% for 70.00%"},
		},
		"in a shared pod": {api.JobStatus{Created: new(at(10)), PodStatuses: []api.PodStatus{{StartTime: at(10)}}},
			[]string{"Queued 10s at 0.00% for 10.00%", "Running 1m 30s at 10.00% for 90.00%"}},
		"after a long wait": {api.JobStatus{Created: new(at(96))},
			[]string{"Queued 1m 36s at 0.00% for 20.00%", "Starting 4s at 20.00% for 80.00%"}},
		"restarted":       {api.JobStatus{Restart: at(80).Format(time.RFC3339)}, []string{"Queued 20s at 0.00% for 100.00%"}},
		"stopped at once": {api.JobStatus{Ended: new(at(0))}, []string{"Queued 0s at 0.00% for 0.60%"}},
	} {
		test.job.Submitted = at(0)
		if diff := cmp.Diff(test.want, describe(newTimeline([]api.JobStatus{test.job}, at(100)).Spans(test.job))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
