package store

import (
	"strconv"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/internal/localstack/pgtest"
	"github.com/batchyard/batchyard/internal/plan"
	"github.com/batchyard/batchyard/test/history"
)

// The rows and index entries that Postgres visits stand in for time and memory: they do not vary with load.
func TestListsDoBoundedWorkAmongAMillionFinishedJobs(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	url := pgtest.NewDatabase(t)
	component := config.Dev().Components[0]
	call := Call{Component: component.Name}
	view := View{Component: component.Name}
	s, err := Open(ctx, Options{URL: url})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	submit := func(request api.BatchScheduleDescription, jobs int) string {
		for i := range jobs {
			job := api.JobScheduleDescription{JobID: "job" + strconv.Itoa(i)}
			request.JobScheduleDescriptions = append(request.JobScheduleDescriptions, job)
		}
		submission, problems := plan.Batch(component.Revision, request)
		if problems != nil {
			t.Fatal(problems)
		}
		draft := NewDraft(submission, component.Revision, component.RevisionName, "")
		if err := s.Submit(ctx, call, draft, 0); err != nil {
			t.Fatal(err)
		}
		return draft.Batch.Name
	}
	oldest := submit(api.BatchScheduleDescription{BatchID: "oldest", Labels: api.Labels{"team": "rare"}}, 3)
	original := submit(api.BatchScheduleDescription{Count: new(int32(200))}, 10)
	if err := s.StopBatch(ctx, call, original); err != nil {
		t.Fatal(err)
	}
	if err := history.Multiply(ctx, url, original, 5000); err != nil {
		t.Fatal(err)
	}
	newest := submit(api.BatchScheduleDescription{}, 2)

	const limit, mostVisits = 100, 20_000
	deep := batch.JobKey{Batch: 10, Seq: 150}
	for name, c := range map[string]struct {
		filter        Filter
		after         batch.JobKey
		jobs, batches int
	}{
		"first page":    {Filter{}, listStart, limit, limit},
		"deep page":     {Filter{}, deep, limit, 9},
		"rare phase":    {Filter{Phases: []api.Phase{api.PhaseWaiting}}, listStart, 5, 2},
		"common phase":  {Filter{Phases: []api.Phase{api.PhaseStopped}}, listStart, limit, limit},
		"absent status": {Filter{Statuses: []api.State{api.StateFailed}}, listStart, 0, 0},
		"absent reason": {Filter{Reasons: []string{batch.ReasonOOMKilled}}, listStart, 0, 0},
		"common reason": {Filter{Reasons: []string{batch.ReasonStopRequested}}, listStart, limit, 0},
		"condition":     {Filter{Conditions: []api.Condition{api.ConditionWaiting}}, listStart, 5, 2},
		"outcome":       {Filter{Outcomes: []api.Outcome{api.OutcomeFailed}}, listStart, 0, 0},
		"job id":        {Filter{JobID: "job3-77"}, listStart, 20, 1},
		"batch id":      {Filter{BatchID: "oldest"}, listStart, 3, 1},
		"label":         {Filter{Selector: labels.SelectorFromSet(labels.Set{"team": "rare"})}, listStart, 3, 1},
		"rare prefix":   {Filter{Prefix: oldest}, listStart, 3, 1},
		"common prefix": {Filter{Prefix: "batch-"}, listStart, limit, limit},
		"common ids":    {Filter{Prefix: "job"}, listStart, limit, 0},
		"rare search":   {Filter{Search: "JOB3-770"}, listStart, 20, 0},
		"common search": {Filter{Search: "Job"}, listStart, limit, 0},
		"absent search": {Filter{Search: "no such thing"}, listStart, 0, 0},
		"short name":    {Filter{Search: oldest[len(oldest)-8:]}, listStart, 3, 1},
		"suspended":     {Filter{Suspended: new(true)}, listStart, 0, 0},
		"since":         {Filter{Since: time.Now().Add(-time.Hour), Phases: []api.Phase{api.PhaseWaiting}}, listStart, 5, 2},
		"members":       {Filter{BatchName: newest, Phases: []api.Phase{api.PhaseWaiting}}, listStart, 2, -1},
	} {
		err := s.read(ctx, func(tx *tx) error {
			tx.queue(`SET LOCAL plan_cache_mode = force_custom_plan`)
			const visits = `SELECT sum(pg_stat_get_xact_tuples_returned(oid))::bigint FROM pg_class WHERE relnamespace = current_schema()::regnamespace`
			before, err := column[int](tx, visits)
			if err != nil {
				return err
			}
			jobs, err := s.listJobs(tx, view, c.filter, c.after, limit)
			if err != nil {
				return err
			}
			if len(jobs) != c.jobs {
				t.Errorf("%s: got %d jobs, want %d", name, len(jobs), c.jobs)
			}
			if c.batches >= 0 {
				if batches, err := listBatches(tx, view, c.filter, c.after, limit); err != nil || len(batches) != c.batches {
					t.Errorf("%s: got %d batches (%v), want %d", name, len(batches), err, c.batches)
				}
			}
			after, err := column[int](tx, visits)
			if err == nil && after[0]-before[0] > mostVisits {
				t.Errorf("%s: Postgres visited %d rows", name, after[0]-before[0])
			}
			return err
		})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
