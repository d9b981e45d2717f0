package store

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// readerWithEarlyIndexSizes opens a second store with one connection. A session remembers how deep each
// index was when it first looked, until it next uses that index. So to this one, unused indexes go on looking cheap.
func (s ledStore) readerWithEarlyIndexSizes() ledStore {
	reader := s
	reader.Store = openStore(s.t, Options{URL: s.requestPool.Config().ConnString() + "&pool_max_conns=1"})
	noError(s.t, reader.run(`SELECT FROM batches WHERE key = 0`))
	return reader
}

func TestAnOwnersListsReadLittleOfOthersOrOfLaterPages(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	submit := func(owner string, jobs int32) string {
		draft := draftOf(t, arrayOf(jobs))
		draft.Batch.SubmittedBy = owner
		noError(t, s.Submit(t.Context(), Call{Component: "compute", Owner: "token " + owner}, draft, 0))
		return draft.Batch.Name
	}
	large := submit("geo", 5000)
	small := submit("geo", 15)
	reader := s.readerWithEarlyIndexSizes()
	submit("vision", 5000)
	for range 300 {
		submit("vision", 1)
	}
	var want []string
	for seq := range int32(15) {
		want = append(want, batch.JobName(small, seq))
	}
	for seq := range int32(15) {
		want = append(want, batch.JobName(large, seq))
	}

	for _, statistics := range []string{`SELECT`, `ANALYZE`} {
		noError(t, s.run(statistics))
		s.reportVisits()
		for name, f := range map[string]Filter{
			"owner": {Owner: "token geo"},
			"name":  {SubmittedBy: "geo"},
			"both":  {Owner: "token geo", SubmittedBy: "geo", Since: Now().Add(-time.Hour)},
			"phase": {Owner: "token geo", Phases: []api.Phase{api.PhaseWaiting}},
		} {
			var got []string
			var cursor string
			for range 3 {
				rows := reader.rowsVisited(func() {
					page, next, err := reader.Jobs(t.Context(), testView, f, cursor, 10)
					noError(t, err)
					cursor = next
					for _, job := range page {
						got = append(got, job.Name)
					}
					noError(t, errOfPage(reader.Batches(t.Context(), testView, f, "", 10)))
				})
				if rows > 250 {
					t.Errorf("by %s after %s: a page of jobs and one of batches visited %d rows", name, statistics, rows)
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("by %s: got %v, want %v", name, got, want)
			}
		}
	}
}

// cloneBatch copies a batch with its jobs, much sooner than they could be submitted and run.
func cloneBatch(s ledStore, name string, copies int) {
	noError(s.t, s.run(fmt.Sprintf(`
		WITH made AS (
			INSERT INTO batches
			SELECT clone.* FROM batches b,
				(SELECT nextval('batch_keys') AS key FROM generate_series(1, %[2]d)) k,
				json_populate_record(b, json_build_object('key', k.key, 'name', b.name || k.key)) clone
			WHERE b.name = '%[1]s'
			RETURNING key
		)
		INSERT INTO jobs
		SELECT clone.* FROM made, jobs j, json_populate_record(j, json_build_object('batch', made.key)) clone
		WHERE j.batch = (SELECT key FROM batches WHERE name = '%[1]s')`,
		name, copies)))
}

func TestAnOwnersHistoryAndOthersQueuesSlowNeitherListsNorSelections(t *testing.T) {
	t.Parallel()
	const many = 2000
	s := newLedStore(t, api.JobScheduleDescription{})
	submit := func(owner string) string {
		draft := draftOf(t, arrayOf(1))
		draft.Batch.SubmittedBy = owner
		draft.Batch.BatchID = "nightly"
		noError(t, s.Submit(t.Context(), Call{Component: "compute", Owner: "token " + owner}, draft, 0))
		return draft.Batch.Name
	}
	submit("geo")
	submit("small")
	ended := submit("geo")
	noError(t, s.StopBatch(t.Context(), testCall, ended))
	noError(t, s.run(`UPDATE batches SET ended = ended - interval '1 day' WHERE ended IS NOT NULL`))
	noError(t, s.run(`UPDATE jobs SET ended = ended - interval '1 day' WHERE ended IS NOT NULL`))
	reader := s.readerWithEarlyIndexSizes()
	cloneBatch(s, ended, many)
	cloneBatch(s, submit("vision"), many)
	notX, err := labels.Parse("team!=x")
	noError(t, err)

	for _, statistics := range []string{`SELECT`, `ANALYZE`} {
		noError(t, s.run(statistics))
		s.reportVisits()
		check := func(what any, want, maxRows int, find func() int) {
			t.Helper()
			var got int
			rows := reader.rowsVisited(func() { got = find() })
			if got != want || rows > maxRows {
				t.Errorf("%+v after %s: found %d in %d rows, want %d in at most %d", what, statistics, got, rows, want, maxRows)
			}
		}
		jobs := func(f Filter) {
			check(f, 1, 50, func() int {
				page, _, err := reader.Jobs(t.Context(), testView, f, "", 100)
				noError(t, err)
				return len(page)
			})
		}
		batches := func(f Filter) {
			check(f, 1, 50, func() int {
				page, _, err := reader.Batches(t.Context(), testView, f, "", 100)
				noError(t, err)
				return len(page)
			})
		}
		unfinished := []api.Phase{api.PhaseWaiting, api.PhaseActive}
		for _, f := range []Filter{
			{Owner: "token geo", Phases: unfinished},
			{Owner: "token small", Phases: unfinished},
			{SubmittedBy: "geo", Statuses: []api.State{api.StateWaiting}},
			{Owner: "token geo", Conditions: []api.Condition{api.ConditionWaiting, api.ConditionActive}},
			{Owner: "token geo", endedAfter: Now().Add(-recentFor)},
			{Owner: "token small"},
		} {
			jobs(f)
			batches(f)
		}
		check("a page of the history", 10, 100, func() int {
			page, _, err := reader.Jobs(t.Context(), testView, Filter{Owner: "token geo"}, "", 10)
			noError(t, err)
			return len(page)
		})

		// Each match here is a batch with no hold on any job, so a resume needs no second look at it.
		matches := func(selection Selection, want, maxRows int) {
			check(selection, want, maxRows, func() (found int) {
				noError(t, reader.read(t.Context(), func(t *tx) error {
					all, err := findMatches(t, "compute", selection, true)
					found = len(slices.DeleteFunc(all, func(m match) bool { return m.mayHaveHolds }))
					return err
				}))
				return found
			})
		}
		matches(Selection{Owner: "token small"}, 1, 10)
		matches(Selection{Owner: "token nobody", Selector: notX}, 0, 10)
		matches(Selection{SubmittedBy: "small", Selector: notX}, 1, 10)
		matches(Selection{Selector: notX}, 2*many+5, 5*many)

		requestOnAll := func(owner, where string, args ...any) {
			check(owner+" where "+where, 1, 50, func() (reached int) {
				ctx := WithScope(t.Context(), Scope{Owner: owner})
				noError(t, reader.onEach(ctx, testCall, func(*edit, *editedBatch) { reached++ }, where, args...))
				return reached
			})
		}
		requestOnAll("token small", `true`)
		requestOnAll("token geo", unfinishedOfType, string(api.BatchTypeBatch))

		// All the batches have this id. A list may pass over each once, but not once for every other.
		for f, want := range map[*Filter]int{{BatchID: "nightly"}: 100, {BatchID: "nightly", Owner: "token small"}: 1} {
			check(*f, want, 5*many, func() int {
				page, _, err := reader.Jobs(t.Context(), testView, *f, "", 100)
				noError(t, err)
				return len(page)
			})
		}
	}
}

func TestJobsOfBatchesWithOneIDAreListedInOrderAcrossPages(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	var want []string
	for _, id := range []string{"nightly", "other", "nightly", "nightly"} {
		request := arrayOf(3)
		request.BatchID = id
		name := s.submit(request)
		if id == "nightly" {
			want = slices.Insert(want, 0, batch.JobName(name, 0), batch.JobName(name, 1), batch.JobName(name, 2))
		}
	}

	var got []string
	for cursor, more := "", true; more; more = cursor != "" {
		page, next, err := s.Jobs(t.Context(), testView, Filter{BatchID: "nightly"}, cursor, 2)
		noError(t, err)
		for _, job := range page {
			got = append(got, job.Name)
		}
		cursor = next
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOnlyAnOwnersFiltersOnItsHistoryAreLongReads(t *testing.T) {
	failed := []api.Phase{api.PhaseFailed}
	for _, c := range []struct {
		filter Filter
		long   bool
	}{
		{Filter{Owner: "a", Phases: failed}, true},
		{Filter{SubmittedBy: "a", Reasons: []string{"OOMKilled"}}, true},
		{Filter{Owner: "a", Phases: []api.Phase{api.PhaseActive}}, false},
		{Filter{Owner: "a", Phases: failed, BatchName: "b"}, false},
		{Filter{Owner: "a"}, false},
		{Filter{Phases: failed}, false},
	} {
		if got := c.filter.mayScan(c.filter.onlyUnfinishedJobs()); got != c.long {
			t.Errorf("%+v: got %v", c.filter, got)
		}
	}
}

func errOfPage(_ any, _ string, err error) error { return err }
