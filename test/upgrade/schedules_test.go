//go:build upgrade

package upgrade_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestAUsersScheduleAndAnOldReplicaExcludeEachOther(t *testing.T) {
	t.Parallel()
	in := newInstallation(t, "")
	old := in.serve(*oldBinary)
	in.awaitLeader(old)
	in.Start()
	put := func() int {
		return in.Do(http.MethodPut, "/schedules/a", `{"cron": "@every 24h", "request": {"suspend": true}}`).Code
	}
	if code := put(); code != http.StatusServiceUnavailable {
		t.Errorf("got %d beside 1.0.0", code)
	}

	old.terminate()
	harness.Await(t, "the old sessions to end", put, func(code int) bool { return code == http.StatusOK })
	if in.oldReplicaCouldLead() {
		t.Error("1.0.0 could take the lease beside a schedule")
	}
	run := harness.Decode[api.ScheduleRun](t, in.Post("/schedules/a/run", nil))
	in.Expect(http.StatusOK, http.MethodDelete, "/schedules/a", nil)
	if in.oldReplicaCouldLead() {
		t.Error("1.0.0 could take the lease beside a run that it would take for its own cron's")
	}
	in.Expect(http.StatusOK, http.MethodDelete, "/jobs/"+run.Name, nil)
	harness.Await(t, "1.0.0 to be able to lead again", in.oldReplicaCouldLead, func(could bool) bool { return could })
}

func TestAComponentsCronKeepsItsTicksAndRunsAsTheLeasePassesBetweenVersions(t *testing.T) {
	t.Parallel()
	in := newInstallation(t, "")
	config := in.share.Config("    cron: {schedules: ['@every 1s'], concurrency: Forbid}")
	in.configFile = writeFile(t, strings.Replace(config, `["true"]`, harness.JSON(harness.Gated("exit 0").Command), 1))
	firstOld := in.serve(*oldBinary)
	in.awaitLeader(firstOld)
	lastOld := in.serve(*oldBinary)
	firstNew := in.serve(*newBinary)
	db := harness.Must(pgx.Connect(t.Context(), in.DatabaseURL))(t)
	defer db.Close(t.Context())
	readThrough := func() (through time.Time) {
		if err := db.QueryRow(t.Context(), `SELECT through FROM cron_schedules`).Scan(&through); err != nil {
			t.Fatal(err)
		}
		return through
	}
	awaitCron := func(what string, passes func(api.Schedule) bool) api.Schedule {
		return harness.Await(t, what, func() api.Schedule { return harness.Decode[api.Schedule](t, firstNew.Get("/schedules/cron")) }, passes)
	}

	t.Log("the new version shows the old leader's run, and then skips its ticks for it")
	first := awaitCron("the old leader's run", func(s api.Schedule) bool { return s.LastRun != nil }).LastRun.Name
	began := readThrough()
	in.handOver(firstOld, firstNew, lastOld)
	skipped := awaitCron("a skipped tick", func(s api.Schedule) bool { return s.Reason == "EarlierRunUnfinished" })
	if len(skipped.RecentRuns) != 1 {
		t.Errorf("got %s", harness.JSON(skipped))
	}

	t.Log("an old leader skips its ticks for the new one's run")
	firstNew.Post("/jobs/"+first+"/stop", nil)
	awaitCron("the new leader's run", func(s api.Schedule) bool { return s.LastRun.Name != first })
	in.handOver(firstNew, lastOld)
	handedOver := readThrough()
	through := harness.Await(t, "a tick", readThrough, func(through time.Time) bool { return through.After(handedOver) })
	if jobs := harness.Decode[[]api.JobStatus](t, lastOld.Get("/jobs")); len(jobs) != 2 {
		t.Errorf("got %s", harness.JSON(jobs))
	}
	// A leader that began the schedule afresh would have moved its ticks within the second.
	if through.Sub(began)%time.Second != 0 {
		t.Errorf("the ticks went from %v to %v", began, through)
	}
}
