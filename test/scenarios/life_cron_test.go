package scenarios_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

// A cronClock makes ticks come at once, by moving back the time through which the schedules have run.
type cronClock struct {
	t  *testing.T
	e  *harness.Env
	db *pgx.Conn
}

func newCronClock(t *testing.T, e *harness.Env) cronClock {
	db := harness.Must(pgx.Connect(t.Context(), e.DatabaseURL))(t)
	t.Cleanup(func() { db.Close(context.Background()) })
	return cronClock{t, e, db}
}

// load reloads, and waits until the leader knows exactly these schedules and has dealt with their ticks.
func (c cronClock) load(configYAML string, schedules ...string) {
	c.t.Helper()
	mustEqual(c.t, "the reload", c.e.App.Reload(c.t.Context(), harness.Parse(c.t, configYAML)), nil)
	harness.Await(c.t, "the schedules", func() (known []string) {
		row := c.db.QueryRow(c.t.Context(), `SELECT array_agg(schedule || CASE WHEN through < now() - interval '5 days' THEN ' (due)' ELSE '' END) FROM cron_schedules`)
		mustEqual(c.t, "reading the schedules", row.Scan(&known), nil)
		return slices.Sorted(slices.Values(known))
	}, func(known []string) bool { return slices.Equal(known, schedules) })
}

func (c cronClock) missTenDays() {
	harness.Must(c.db.Exec(c.t.Context(), `UPDATE cron_schedules SET through = through - interval '240 hours'`))(c.t)
}

// cronRuns lists the runs, oldest first.
func cronRuns(c harness.Client) []api.JobStatus {
	c.T.Helper()
	listed := harness.Decode[[]api.JobStatus](c.T, c.Get("/jobs"))
	runs := slices.DeleteFunc(listed, func(job api.JobStatus) bool { return job.Origin != api.OriginCron })
	slices.Reverse(runs)
	return runs
}

func cronReasons(c harness.Client) string {
	c.T.Helper()
	var reasons []string
	for _, run := range cronRuns(c) {
		if run.Ended == nil {
			run.Reason = string(run.Phase)
		}
		reasons = append(reasons, run.Reason)
	}
	return strings.Join(reasons, " ")
}

func TestCronConcurrencyCountsWaitingRuns(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("    maxParallel: 1"))
	clock := newCronClock(t, e)
	// This takes the only slot, so that the runs wait. It is not a cron run, so Forbid ignores it.
	obstacle, stuckReason := cannotStart(t)
	e.AwaitReason(e.SubmitJob(obstacle).Name, stuckReason)
	tick := func(concurrency, want string) {
		t.Helper()
		clock.missTenDays()
		config := harness.Config(
			"    maxParallel: 1",
			"    maxQueued: 3",
			"    cron: {schedules: ['@every 24h'], concurrency: "+concurrency+"}",
		)
		clock.load(config, "@every 24h in UTC")
		mustEqual(t, "the runs after a tick with "+concurrency, cronReasons(e.Client), want)
	}

	tick("Forbid", "") // a new schedule has missed nothing
	tick("Forbid", "Waiting")
	tick("Forbid", "Waiting")
	tick("Allow", "Waiting Waiting")
	tick("Allow", "Waiting Waiting")
	logged := harness.Await(t, "the log", e.Log, func(log string) bool { return strings.Contains(log, "QueueFull") })
	mustMention(t, logged, "EarlierRunUnfinished")
	tick("Replace", "StopRequested StopRequested Waiting")
	e.Post("/jobs/"+cronRuns(e.Client)[2].Name+"/stop", nil)
	tick("Forbid", "StopRequested StopRequested StopRequested Waiting")

	waited := waitOn(e.Client, "timeout=0&selector=!absent")
	if waited.Counts.Total != 1 || len(waited.Excluded) != 4 || waited.Excluded[0].Reason != "CronRun" {
		t.Errorf("got %s", harness.JSON(waited))
	}
}

func TestCronReplacesARunningJob(t *testing.T) {
	t.Parallel()
	configYAML := strings.Replace(harness.Config("    cron: {schedules: ['@every 24h'], concurrency: Replace}"),
		`["true"]`, harness.JSON(harness.Shell(harness.UntilStopped).Command), 1)
	e := harness.New(t, configYAML)
	clock := newCronClock(t, e)
	clock.load(configYAML, "@every 24h in UTC")
	for run := range 2 {
		clock.missTenDays()
		clock.load(configYAML, "@every 24h in UTC")
		e.AwaitStatus(cronRuns(e.Client)[run].Name, api.StateRunning)
	}

	mustMention(t, e.AwaitStatus(cronRuns(e.Client)[0].Name, api.StateStopped).Message, "replaced")
}

func TestDowntimeGivesOneRunAndAChangedScheduleNone(t *testing.T) {
	t.Parallel()
	// The time of day is hours away, so that no real tick comes during the test.
	daily := time.Now().UTC().Add(6 * time.Hour).Format("4 15 * * *")
	in := func(zone string) string {
		return harness.Config("    cron: {schedules: ['" + daily + "', '@every 24h'], timeZone: " + zone + ", concurrency: Allow}")
	}
	e := harness.New(t, in("UTC"))
	clock := newCronClock(t, e)
	clock.load(in("UTC"), daily+" in UTC", "@every 24h in UTC")

	e.Stop()
	clock.missTenDays()
	e.Start()
	clock.load(in("UTC"), daily+" in UTC", "@every 24h in UTC")
	e.Stop()
	e.Start()
	run := e.AwaitStatus(cronRuns(e.Client)[0].Name, api.StateSucceeded)
	if runs := cronRuns(e.Client); len(runs) != 1 || run.JobID != "" || run.BatchName != "" {
		t.Fatalf("got %s", harness.JSON(runs))
	}

	e.Stop()
	clock.missTenDays()
	e.Options.Config = harness.Parse(t, in("Europe/Oslo"))
	e.Start()
	clock.load(in("Europe/Oslo"), daily+" in Europe/Oslo", "@every 24h in Europe/Oslo")
	clock.load(harness.Config())
	mustEqual(t, "runs", len(cronRuns(e.Client)), 1)
}

func TestEachTickStartsOneRunOnTwoReplicas(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("    maxParallel: 1", "    cron: {schedules: ['@every 1s'], concurrency: Allow}"))
	db := newCronClock(t, e).db
	other := e.Replica()
	other.Start()
	// A tick commits with its run, so one query sees both or neither.
	type progress struct {
		Runs    int
		Through time.Time
	}
	after := func(runs int) progress {
		return harness.Await(t, "more runs", func() (p progress) {
			const both = `SELECT (SELECT count(*) FROM batches), (SELECT coalesce(max(through), now()) FROM cron_schedules)`
			mustEqual(t, "reading the runs", db.QueryRow(t.Context(), both).Scan(&p.Runs, &p.Through), nil)
			return p
		}, func(p progress) bool { return p.Runs >= runs })
	}

	first := after(1)
	after(first.Runs + 2)
	e.Stop()
	last := after(after(0).Runs + 2)

	// A slow machine may miss ticks, which then count as one.
	if elapsed := last.Through.Sub(first.Through); elapsed%time.Second != 0 || last.Runs-first.Runs > int(elapsed/time.Second) {
		t.Errorf("from %+v to %+v", first, last)
	}
}
