package store

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/allocate"
	"github.com/batchyard/batchyard/internal/batch"
)

// These tests count the rows that Postgres visits, which stand in for time and do not vary with load.
// Their databases are new and have no statistics, which is when Postgres chooses its worst plans.

var testView = View{Component: "compute"}

// rowsVisited counts the rows and index entries that Postgres reads in this database during work.
func (s ledStore) rowsVisited(work func()) int {
	s.t.Helper()
	total := func() (rows int) {
		s.reportVisits()
		const sql = `
			SELECT sum(pg_stat_get_tuples_returned(oid))::bigint FROM pg_class
			WHERE relnamespace = current_schema()::regnamespace`
		noError(s.t, s.requestPool.QueryRow(s.t.Context(), sql).Scan(&rows))
		return rows
	}
	before := total()
	work()
	return total() - before
}

// reportVisits has each of the store's sessions report the rows that it has read, which it would keep to itself for a while.
func (s ledStore) reportVisits() {
	s.t.Helper()
	for _, pool := range []*pgxpool.Pool{s.requestPool, s.workerPool} {
		// A session may be busy sending a signal, after the commit that asked for it has returned.
		var conns []*pgxpool.Conn
		for len(conns) < int(pool.Stat().TotalConns()) {
			conns = append(conns, pool.AcquireAllIdle(s.t.Context())...)
			time.Sleep(time.Millisecond)
		}
		for _, conn := range conns {
			_, err := conn.Exec(s.t.Context(), `SELECT pg_stat_force_next_flush()`)
			conn.Release()
			noError(s.t, err)
		}
	}
}

func (s ledStore) submit(request api.BatchScheduleDescription) string {
	s.t.Helper()
	draft := draftOf(s.t, request)
	noError(s.t, s.Submit(s.t.Context(), testCall, draft, 0))
	return draft.Batch.Name
}

// drain repeats a step until it finds no work, and counts the steps that found some.
func (s ledStore) drain(step func(context.Context) (bool, error)) (steps int) {
	s.t.Helper()
	for {
		found, err := step(s.t.Context())
		noError(s.t, err)
		if !found {
			return steps
		}
		steps++
	}
}

func (s ledStore) status(name string) api.BatchStatus {
	s.t.Helper()
	status, err := s.Batch(s.t.Context(), testView, name)
	noError(s.t, err)
	return status
}

func arrayOf(jobs int32) api.BatchScheduleDescription {
	return api.BatchScheduleDescription{Count: &jobs, JobScheduleDescriptions: make([]api.JobScheduleDescription, 1)}
}

// layers makes a batch in which each job depends on all the jobs of the layer before.
func layers(widths ...int) api.BatchScheduleDescription {
	var request api.BatchScheduleDescription
	var before []string
	for _, width := range widths {
		var ids []string
		for range width {
			id := strconv.Itoa(len(request.JobScheduleDescriptions))
			job := api.JobScheduleDescription{JobID: id, DependsOn: before}
			request.JobScheduleDescriptions = append(request.JobScheduleDescriptions, job)
			ids = append(ids, id)
		}
		before = ids
	}
	return request
}

func chain(length int) api.BatchScheduleDescription {
	widths := make([]int, length)
	for i := range widths {
		widths[i] = 1
	}
	return layers(widths...)
}

func TestGraphsCostAFewRowsForEachJobAndDependency(t *testing.T) {
	t.Parallel()
	for name, graph := range map[string]struct {
		request   api.BatchScheduleDescription
		rows      int // jobs and dependencies
		mostSteps int
	}{
		"chain":   {chain(2000), 4000, 10},
		"fan-in":  {layers(2000, 1), 4000, 10},
		"fan-out": {layers(1, 2000), 4000, 10},
		"dense":   {layers(150, 150), 22_800, 10},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newLedStore(t, api.JobScheduleDescription{})
			name := s.submit(graph.request)

			read := s.rowsVisited(func() {
				noError(t, s.Members(t.Context(), testView, s.status(name), func(api.JobStatus) error { return nil }))
			})
			var steps int
			stop := s.rowsVisited(func() {
				noError(t, s.StopBatch(t.Context(), testCall, name))
				s.drain(s.leader.RequestsRound)
				steps = s.drain(s.leader.JobDependenciesRound)
			})

			if read > 5*graph.rows || stop > 20*graph.rows || steps > graph.mostSteps {
				t.Errorf("for %d rows, the read visited %d, and the stop %d in %d steps", graph.rows, read, stop, steps)
			}
			if outcome := s.status(name).Outcome; outcome != api.OutcomeStopped {
				t.Errorf("the outcome is %q", outcome)
			}
		})
	}
}

func TestARepeatedRequestReachesEveryJob(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	ctx := t.Context()
	const chunks = 6
	name := s.submit(arrayOf(chunks * chunk))

	for stops := 0; s.status(name).Condition != api.ConditionCompleted; stops++ {
		if stops == chunks {
			t.Fatalf("after %d stops: %s", stops, s.status(name).Message)
		}
		noError(t, s.StopBatch(ctx, testCall, name))
	}

	for range chunks {
		noError(t, s.RestartBatch(ctx, testCall, name, nil, nil))
	}
	if status := s.status(name); status.Counts.Waiting != chunks*chunk {
		t.Errorf("after %d restarts: %s", chunks, status.Message)
	}
}

func TestASecondStopReachesAJobThatWasRestartedAfterTheFirst(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	ctx := t.Context()
	name := s.submit(arrayOf(3 * chunk))
	noError(t, s.StopBatch(ctx, testCall, name))
	noError(t, s.RestartJob(ctx, testCall, batch.JobName(name, 0), nil))
	noError(t, s.StopBatch(ctx, testCall, name))
	s.drain(s.leader.RequestsRound)
	if status := s.status(name); status.Counts.Stopped != 3*chunk || status.Outcome != api.OutcomeStopped {
		t.Errorf("got %s", status.Message)
	}
}

// listAll reads every page of a list of the batch's jobs.
func (s ledStore) listAll(view View, f Filter) (jobs []api.JobStatus) {
	s.t.Helper()
	var cursor string
	for {
		page, next, err := s.Jobs(s.t.Context(), view, f, cursor, 1000)
		noError(s.t, err)
		jobs = append(jobs, page...)
		if next == "" {
			return jobs
		}
		cursor = next
	}
}

// wantListsToAgree checks each filter on phase, status and reason against the list that has no filter.
func (s ledStore) wantListsToAgree(when string, view View) map[string]int {
	s.t.Helper()
	s.queueCache.loaded = Now().AddDate(-1, 0, 0)
	counts := map[string]int{}
	filters := map[string]Filter{
		"phase Waiting": {Phases: []api.Phase{api.PhaseWaiting}},
		"phase Stopped": {Phases: []api.Phase{api.PhaseStopped}},
		"suspended":     {Suspended: new(true)},
	}
	for _, job := range s.listAll(view, Filter{}) {
		counts["phase "+string(job.Phase)]++
		counts["status "+string(job.Status)]++
		counts[job.Reason]++
		filters["status "+string(job.Status)] = Filter{Statuses: []api.State{job.Status}}
		filters[job.Reason] = Filter{Reasons: []string{job.Reason}}
		if job.Suspended && !batch.Ended(job.Phase) {
			counts["suspended"]++
		}
	}
	for name, f := range filters {
		if got := len(s.listAll(view, f)); got != counts[name] {
			s.t.Errorf("%s, the list of %s has %d jobs, want %d", when, name, got, counts[name])
		}
	}
	return counts
}

func TestListsShowRequestsThatHaveNotReachedTheRows(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	ctx := t.Context()
	request := arrayOf(2*chunk + 50)
	request.Suspend = true
	name := s.submit(request)
	request.After = []string{s.name}
	s.submit(request)

	noError(t, s.StopBatch(ctx, testCall, name))
	s.wantListsToAgree("after a stop", testView)
	s.drain(s.leader.RequestsRound)
	noError(t, s.RestartBatch(ctx, testCall, name, []api.Phase{api.PhaseStopped}, nil))
	s.wantListsToAgree("after a restart", testView)
	noError(t, s.StopBatch(ctx, testCall, s.name))
	s.drain(s.leader.BatchDependenciesRound)
	s.wantListsToAgree("after the upstream batch was stopped", testView)
}

func TestListsFindEachReasonOfAQueuedJob(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	full := arrayOf(3)
	full.MaxParallel = 1
	s.submit(full)
	s.claim()
	s.submit(arrayOf(2))
	s.submit(api.BatchScheduleDescription{JobScheduleDescriptions: []api.JobScheduleDescription{
		{JobID: "other shape", ImageTagName: "other"}, {DependsOn: []string{"other shape"}}, {Suspend: true}, {JobID: "backs off"},
	}})
	later := arrayOf(2)
	later.After = []string{s.name}
	s.submit(later)
	tomorrow := Now().AddDate(0, 0, 1)
	s.submit(api.BatchScheduleDescription{StartAt: tomorrow, JobScheduleDescriptions: []api.JobScheduleDescription{{}, {Suspend: true}}})
	s.submit(api.BatchScheduleDescription{JobScheduleDescriptions: []api.JobScheduleDescription{{StartAt: tomorrow}}})
	noError(t, s.run(`UPDATE jobs SET not_before = now() + '1 hour', queued = false WHERE job_id = 'backs off'`))

	seen := map[string]int{}
	check := func(when string, limits allocate.Limits) {
		for reason, jobs := range s.wantListsToAgree(when, View{Component: "compute", Limits: limits}) {
			seen[reason] += jobs
		}
	}
	check("at maxStarting", allocate.Limits{MaxStarting: 2})
	check("at the overall limit", allocate.Limits{MaxParallel: 2})
	check("at the component's limit", allocate.Limits{Components: map[string]allocate.ComponentLimits{"compute": {MaxParallel: 2}}})
	noError(t, s.run(`UPDATE lease SET cluster_outage = 'away'`))
	check("with no cluster", allocate.Limits{})
	noError(t, s.run(`UPDATE lease SET expires = '-infinity'`))
	check("with no worker", allocate.Limits{})

	const reasons = "Queued Suspended WaitingForDependency Scheduled RestartBackoff BatchMaxParallel " +
		"ComponentMaxParallel GlobalMaxParallel MaxStarting ClusterUnavailable NoWorker"
	for reason := range strings.FieldsSeq(reasons) {
		if seen[reason] == 0 {
			t.Errorf("no job had the reason %s", reason)
		}
	}
}

func TestAnEmptyPageOfAReasonDoesNotWalkTheQueue(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	const queued = 5000
	s.submit(arrayOf(queued))
	noError(t, s.run(`ANALYZE`))
	var found []api.JobStatus
	visited := s.rowsVisited(func() { found = s.listAll(testView, Filter{Reasons: []string{batch.ReasonMaxStarting}}) })
	if len(found) > 0 || visited > queued/10 {
		t.Errorf("found %d jobs, and visited %d rows", len(found), visited)
	}
}

// awaitBlockedBy returns once another session waits for a lock that the transaction holds.
func awaitBlockedBy(t *testing.T, holder *tx) {
	const sql = `SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid)))`
	for blocked := false; !blocked; {
		noError(t, holder.scanRow(sql, nil, &blocked))
	}
}

func TestARaisedMaxParallelMakesInstancesAChunkAtATime(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{Suspend: true})
	request := arrayOf(batch.MaxJobs)
	request.Until = "succeeded > 5"
	name := s.submit(request)
	noError(t, s.UpdateBatch(t.Context(), testCall, name, api.BatchUpdate{MaxParallel: new(int32(chunk + 100))}, 0))
	afterRequest := s.status(name).Counts.Total
	s.claim()
	if afterClaim := s.status(name).Counts.Total; afterRequest != chunk+1 || afterClaim != chunk+100 {
		t.Errorf("there were %d jobs after the request, and %d after a claim", afterRequest, afterClaim)
	}
}

func TestALargeSubmitLeavesItsUpstreamFreeWhileItCopies(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	ctx := t.Context()
	noError(t, s.run(`
		CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql AS
			'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
		CREATE TRIGGER pause AFTER INSERT ON jobs FOR EACH STATEMENT EXECUTE FUNCTION pause()`))
	request := arrayOf(minCopyRows)
	request.After = []string{s.name}
	draft := draftOf(t, request)

	submitted := make(chan error, 1)
	noError(t, s.write(ctx, func(pausing *tx) error {
		_, err := pausing.exec(`SELECT pg_advisory_xact_lock(1)`)
		noError(t, err)
		go func() { submitted <- s.Submit(ctx, testCall, draft, 0) }()
		awaitBlockedBy(t, pausing)
		noError(t, s.run(fmt.Sprintf(`SELECT FROM batches WHERE name = '%s' FOR NO KEY UPDATE NOWAIT`, s.name)))
		return s.StopBatch(ctx, testCall, s.name)
	}))

	noError(t, <-submitted)
	if reason := s.status(draft.Batch.Name).Reason; reason != batch.ReasonDependencyFailed {
		t.Errorf("the upstream batch was stopped during the submit, and the new batch's reason is %q", reason)
	}
}

func TestARequestOfAnUnknownKindIsLeftForALaterVersion(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	ctx := t.Context()
	const pending = `[{"number": 1, "kind": "Rewind", "to": 3}]`
	noError(t, s.run(`UPDATE batches SET last_request = 1, pending = '`+pending+`'`))
	other := s.submit(arrayOf(1))

	_, workerErr := s.leader.RequestsRound(ctx)
	jobErr := s.StopJob(ctx, testCall, batch.JobName(s.name, 0))
	allErr := s.StopAll(ctx, testCall, api.BatchTypeBatch)
	for _, err := range []error{workerErr, jobErr, allErr} {
		if err == nil || !strings.Contains(err.Error(), `"Rewind"`) {
			t.Errorf("got %v, want an error that names the kind", err)
		}
	}
	var untouched bool
	const sql = `SELECT coalesce(pending::text = $1, false) AND applied = 0 FROM batches JOIN jobs ON batch = key WHERE name = $2`
	noError(t, s.requestPool.QueryRow(ctx, sql, pending, s.name).Scan(&untouched))
	if !untouched {
		t.Error("the request was marked as applied")
	}
	if outcome := s.status(other).Outcome; outcome != api.OutcomeStopped {
		t.Errorf("the stop of all batches left another batch as %q", outcome)
	}
	noError(t, errOf(s.Job(ctx, testView, batch.JobName(s.name, 0))))
	noError(t, s.DeleteBatch(ctx, testCall, s.name))
}
