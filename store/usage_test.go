package store

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// usage reads all time, unless the query has a period.
func (s ledStore) usage(query UsageQuery) []api.UsageRow {
	s.t.Helper()
	query.Component = "compute"
	if query.Last.IsZero() {
		query.Last = batch.DayOf(Now().AddDate(1, 0, 0))
	}
	rows, err := s.Usage(s.t.Context(), query)
	noError(s.t, err)
	return rows
}

// wantUsage checks each row's key, attempts and run time.
func (s ledStore) wantUsage(what string, query UsageQuery, want ...string) {
	s.t.Helper()
	var got []string
	for _, row := range s.usage(query) {
		got = append(got, fmt.Sprintf("%s: %d in %v s", row.Key, row.Jobs, row.ResourceSeconds[batch.ResourceJobs]))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		s.t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// runSince submits a job, and has it run from start until end. It still runs if end is zero.
func (s ledStore) runSince(owner, name string, labels api.Labels, start, end time.Time) AttemptRef {
	s.t.Helper()
	draft := draftOf(s.t, api.BatchScheduleDescription{Labels: labels, JobScheduleDescriptions: []api.JobScheduleDescription{{}}})
	draft.Batch.SubmittedBy = name
	noError(s.t, s.Submit(s.t.Context(), Call{Component: "compute", Owner: owner}, draft, 0))
	ref := s.claim()[0]
	s.observeRun(ref, start, end)
	return ref
}

func (s ledStore) observeRun(ref AttemptRef, start, end time.Time) {
	s.t.Helper()
	job := &batch.ClusterJob{UID: "uid", HadPod: true, Created: start, Started: start, Ended: end}
	pod := batch.Pod{Name: "pod", Node: "node", State: api.PodStateRunning, Created: start, Started: start, Ended: end}
	if !end.IsZero() {
		job.Verdict = api.PhaseSucceeded
		pod.State = api.PodStateSucceeded
		pod.ExitCode = new(int32(0))
		pod.Done = true
	}
	seen := batch.Observation{Confirmed: true, Job: job, Pods: []batch.Pod{pod}}
	_, err := s.leader.Observe(s.t.Context(), []batch.JobKey{ref.Job}, func(b *batch.Batch, j *batch.Job) {
		batch.Decide(b, j, seen, batch.Moment{Now: Now(), Epoch: s.leader.Epoch})
	})
	noError(s.t, err)
}

func TestUsageReadsTheSameWhileLiveOnceEndedAndOnceSummed(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{Suspend: true})
	first := batch.DayOf(Now()).Add(-5 * batch.Day)
	start := first.Add(23 * time.Hour)
	end := first.Add(3 * batch.Day)
	days := UsageQuery{First: first, Last: first.Add(2 * batch.Day), Daily: true}
	want := []string{"geo: 1 in 3600 s", "geo: 0 in 86400 s", "geo: 0 in 86400 s"}

	ref := s.runSince("token geo", "geo", nil, start, time.Time{})
	s.wantUsage("while it runs", days, want...)
	s.observeRun(ref, start, end)
	s.wantUsage("once it has ended", days, want...)
	s.drain(s.leader.SumUsage)
	s.observeRun(ref, start, end)
	noError(t, s.leader.Release(t.Context(), []AttemptRef{ref}, 1000))
	s.wantUsage("once it is summed", days, want...)
	s.wantUsage("in all", UsageQuery{}, "geo: 1 in 176400 s")
	if day := s.usage(days)[0].Day; day != first.Format(time.DateOnly) {
		t.Errorf("the first day is %s, want %s", day, first)
	}
}

func TestEveryBreakdownOfUsageAddsUpToTheSameTotal(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{Suspend: true})
	start := Now().Add(-time.Hour)
	end := start.Add(10 * time.Second)
	rocks := api.Labels{"team": "rocks"}
	s.runSince("oidc 1", "old name", rocks, start, end)
	s.usageLabelsNow = func() []string { return []string{"team"} }
	s.runSince("oidc 1", "geo", rocks, start, end)
	s.runSince("oidc 2", "geo", nil, start, end)
	s.runSince("", "cron", rocks, start, end)
	s.runSince("", "vision", nil, start, end)

	for _, when := range []string{"before summing", "after summing"} {
		s.wantUsage("by owner, "+when, UsageQuery{}, "cron: 1 in 10 s", "geo: 2 in 20 s", "geo: 1 in 10 s", "vision: 1 in 10 s")
		s.wantUsage("by label, "+when, UsageQuery{Label: "team"}, ": 3 in 30 s", "rocks: 2 in 20 s")
		s.wantUsage("one owner's, "+when, UsageQuery{Label: "team", Owner: "oidc 1"}, ": 1 in 10 s", "rocks: 1 in 10 s")
		s.drain(s.leader.SumUsage)
	}
}

func TestALabelWithAValueForEachJobKeepsSumsRepliesAndCountersBounded(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{Suspend: true})
	const days = 6
	const jobsADay = 500
	record := func(owner string, day int, values ...string) {
		var entries []*usageEntry
		for _, value := range values {
			entries = append(entries, &usageEntry{
				Component:   "compute",
				Owner:       owner,
				OwnerName:   owner,
				Day:         batch.DayOf(Now()).AddDate(0, 0, -day),
				Labels:      api.Labels{"run": value},
				Consumption: batch.Consumption{Attempts: 1, Seconds: map[string]float64{batch.ResourceJobs: 1}},
			})
		}
		noError(t, s.write(t.Context(), func(t *tx) error {
			usageEntryTable.insert(t, entries)
			return nil
		}))
		s.drain(s.leader.SumUsage)
	}
	for day := range days {
		var values []string
		for i := range jobsADay {
			values = append(values, fmt.Sprint(day, "-", i))
		}
		for some := range slices.Chunk(values, 150) {
			record("geo", day, some...)
		}
	}
	record("vision", 0, "nightly")

	// Deleted entries stay in their index, and count as visited, for as long as any test has an older transaction open.
	noError(t, s.run(`TRUNCATE usage_entries`))
	var rows []api.UsageRow
	visited := s.rowsVisited(func() { rows = s.usage(UsageQuery{Label: "run"}) })
	var jobs int64
	for _, row := range rows {
		jobs += row.Jobs
	}
	if len(rows) != maxValuesInReply+1 || jobs != days*jobsADay+1 || visited > days*(maxValuesADay+10) {
		t.Errorf("the reply has %d rows with %d jobs, and %d rows were visited for it", len(rows), jobs, visited)
	}
	s.wantUsage("another owner's values", UsageQuery{Label: "run", Owner: "vision"}, "nightly: 1 in 1 s")

	countersOfRuns := func() map[string]int64 {
		counters, err := s.UsageCounters(t.Context(), []string{"compute"}, []string{"run"})
		noError(t, err)
		attempts := map[string]int64{}
		for _, counter := range counters {
			if counter.Label == "run" {
				attempts[counter.Value] = counter.Attempts
			}
		}
		return attempts
	}
	counters := countersOfRuns()
	if len(counters) != maxCounterValues+1 || counters[OtherUsage] != jobs-maxCounterValues {
		t.Errorf("there are %d counters, and %d jobs under %s", len(counters), counters[OtherUsage], OtherUsage)
	}
	noError(t, s.run(`UPDATE usage_counters SET updated = now() - '91 days'::interval`))
	record("vision", 0, "nightly")
	if diff := cmp.Diff(map[string]int64{"nightly": 1}, countersOfRuns()); diff != "" {
		t.Errorf("once the old counters have given up their places (-want +got):\n%s", diff)
	}
}
