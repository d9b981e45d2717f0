package scenarios_test

import (
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func awaitSchedule(c harness.Client, what string, passes func(api.Schedule) bool) api.Schedule {
	c.T.Helper()
	read := func() api.Schedule { return harness.Decode[api.Schedule](c.T, c.Get("/schedules/report")) }
	return harness.Await(c.T, what, read, passes)
}

// awaitSkipAfter waits until a tick after the time has been skipped.
func awaitSkipAfter(c harness.Client, since time.Time) api.Schedule {
	c.T.Helper()
	return awaitSchedule(c, "a skipped tick", func(s api.Schedule) bool { return s.LastSkip != nil && s.LastSkip.Time.After(since) })
}

func TestAScheduledBatchRunsWithItsFilesAndIsJudgedWholeAcrossAChangeOfLeader(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	e := harness.New(t, share.Config())
	quick := harness.Shell(`sh report.sh`)
	quick.Files = []api.InputFile{e.Upload("report.sh", []byte(`echo done >$BATCHYARD_OUTPUT_DIR/report`))}
	quick.Outputs = new(true)
	request := harness.Jobs(quick, harness.Gated("exit 0"))
	set := func(cron string, concurrency api.Concurrency) {
		t.Helper()
		description := api.ScheduleDescription{Cron: cron, Concurrency: concurrency, Request: []byte(harness.JSON(request))}
		e.Expect(200, "PUT", "/schedules/report", description)
	}

	// One job of the first run ends, and the other keeps Forbid from starting a second, under both leaders.
	set("@every 1s", api.ConcurrencyForbid)
	first := e.Batch(awaitSchedule(e.Client, "a run", func(s api.Schedule) bool { return s.LastRun != nil }).LastRun.Name)
	e.AwaitStatus(first.JobStatuses[0].Name, api.StateSucceeded)
	mustEqual(t, "the output", e.Outputs(first.JobStatuses[0].Name)["report"], "done\n")
	share.AwaitRuns(1)
	successor := e.Replica()
	successor.Start()
	e.Stop()
	e = successor
	forbidden := awaitSkipAfter(e.Client, time.Now())
	mustEqual(t, "the reason", forbidden.Reason, "EarlierRunUnfinished")
	mustEqual(t, "runs under Forbid", len(forbidden.RecentRuns), 1)

	// Exactly one tick comes under Replace, since the time through which the schedule has run is moved back.
	set("@every 24h", api.ConcurrencyReplace)
	const missATick = `UPDATE schedules SET through = through - interval '24 hours', next_tick = now()`
	harness.Must(newCronClock(t, e).db.Exec(t.Context(), missATick))(t)
	set("@every 24h", api.ConcurrencyReplace) // a repeat only wakes the leader
	e.AwaitEnd(first.JobStatuses[1].Name, api.StateStopped, "StopRequested", "replaced")

	// The second run needs no new upload, even with the first one gone.
	e.Expect(200, "DELETE", "/batches/"+first.Name, nil)
	share.Finish()
	last := awaitSchedule(e.Client, "the second run to end", func(s api.Schedule) bool { return s.LastRun.Outcome != "" })
	mustEqual(t, "its outcome", last.LastRun.Outcome, api.OutcomeSucceeded)
	mustEqual(t, "the reason", last.Reason, "")
	mustEqual(t, "its output", e.Outputs(e.Batch(last.LastRun.Name).JobStatuses[0].Name)["report"], "done\n")
	share.WantRuns(2)
}

func TestEachTickOfAScheduleSubmitsOneRunOnTwoReplicas(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	db := newCronClock(t, e).db
	other := e.Replica()
	other.Start()
	other.Expect(200, "PUT", "/schedules/report", `{"cron": "@every 1s", "request": {"suspend": true}}`)
	// A tick commits with its run, so one query sees both or neither.
	awaitRuns := func(want int) (runs int) {
		return harness.Await(t, "more runs", func() (runs int) {
			var ticks float64
			const both = `SELECT (SELECT count(*) FROM batches), extract(epoch FROM through - created)::float FROM schedules`
			mustEqual(t, "reading the runs", db.QueryRow(t.Context(), both).Scan(&runs, &ticks), nil)
			// A slow machine may miss ticks, which then count as one.
			if float64(runs) > ticks || (runs == 0 && ticks > 0) {
				t.Fatalf("%v ticks gave %d runs", ticks, runs)
			}
			return runs
		}, func(runs int) bool { return runs >= want })
	}

	awaitRuns(1)
	e.Stop()
	awaitRuns(awaitRuns(0) + 2)
}
