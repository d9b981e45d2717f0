package store

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

func TestReaperAndTrimWaitForTheNotifier(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	ctx := t.Context()
	must := func(_ bool, err error) {
		t.Helper()
		noError(t, err)
	}
	expectAfterCleanUp := func(want string) {
		t.Helper()
		must(s.leader.ReapRound(ctx))
		must(s.leader.Trim(ctx, -batch.WebhookPatience))
		var got string
		noError(t, s.requestPool.QueryRow(ctx, `SELECT format('%s jobs, %s changes, %s deliveries',
			(SELECT count(*) FROM jobs), (SELECT count(*) FROM changes), (SELECT count(*) FROM deliveries))`).Scan(&got))
		if got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	noError(t, s.leader.SetNotified(ctx, []string{testCall.Component}))
	noError(t, s.DeleteBatch(ctx, testCall, s.name))
	expectAfterCleanUp("1 jobs, 0 changes, 0 deliveries")

	must(s.leader.Sequence(ctx))
	expectAfterCleanUp("1 jobs, 2 changes, 0 deliveries")

	must(s.leader.Notify(ctx, func(string) []batch.StatusRule { return nil }))
	expectAfterCleanUp("0 jobs, 0 changes, 2 deliveries")
}

func TestChangesJoinADeliveryThatWaitsBehindAnother(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, make([]api.JobScheduleDescription, 3)...)
	ctx := t.Context()
	noError(t, s.leader.SetNotified(ctx, []string{testCall.Component}))
	notify := func(err error) {
		t.Helper()
		noError(t, err)
		_, err = s.leader.Sequence(ctx)
		noError(t, err)
		_, err = s.leader.Notify(ctx, func(string) []batch.StatusRule { return nil })
		noError(t, err)
	}
	var got []string
	deliver := func(meanwhile func()) bool {
		due, _, err := s.leader.DueDeliveries(ctx, testCall.Component, 1)
		noError(t, err)
		meanwhile()
		for _, d := range due {
			var sent api.BatchEvent
			noError(t, json.Unmarshal(d.Body, &sent))
			line := fmt.Sprint(sent.Event, " ", sent.Condition, sent.DeploymentName)
			for _, job := range sent.JobStatuses {
				line += fmt.Sprint(" ", *job.Index, ":", job.Phase)
			}
			got = append(got, line)
		}
		noError(t, s.leader.RecordTries(ctx, due))
		return len(due) > 0
	}
	job := func(seq int32) string { return batch.JobName(s.name, seq) }

	notify(s.SuspendJob(ctx, testCall, job(0), true))
	notify(s.StopJob(ctx, testCall, job(1)))
	notify(s.StopJob(ctx, testCall, job(0)))
	notify(s.RestartJob(ctx, testCall, job(1), nil))
	deliver(func() {})
	deliver(func() {})
	deliver(func() {
		noError(t, s.run(`UPDATE deliveries SET next_try = NULL`)) // as when an earlier one is sent again
		notify(s.StopJob(ctx, testCall, job(2)))
	})
	notify(s.StopJob(ctx, testCall, job(1)))
	for deliver(func() {}) {
	}

	want := []string{
		"Create Waiting",
		"Update Active 0:Stopped 1:Stopped",
		"Update Active 1:Waiting",
		"Update Active 2:Stopped",
		"Update Completed 1:Stopped",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
