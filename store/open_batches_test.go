package store

import (
	"context"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/plan"
)

func addJobs(ctx context.Context, s *Store, name string, jobs ...api.JobScheduleDescription) error {
	open, err := s.OpenBatch(ctx, testCall.Component, name, len(jobs))
	if err != nil {
		return err
	}
	addition, problems := plan.Addition(testRevision, open, api.BatchAddition{JobScheduleDescriptions: jobs})
	if problems != nil {
		return problems
	}
	return s.AddJobs(ctx, testCall, NewAddedJobs(open, addition), 0)
}

// openWith describes an open batch whose jobs have their positions as ids.
func openWith(jobs int) api.BatchScheduleDescription {
	request := layers(jobs)
	request.Open = true
	return request
}

func TestAddingJobsVisitsNoMoreRowsInALargeBatch(t *testing.T) {
	t.Parallel()
	visited := map[int]int{}
	for _, size := range []int{100, 20_000} {
		s := newLedStore(t, api.JobScheduleDescription{})
		name := s.submit(openWith(size))
		noError(t, s.StopJob(t.Context(), testCall, batch.JobName(name, 7)))
		visited[size] = s.rowsVisited(func() {
			job := api.JobScheduleDescription{JobID: "last", DependsOn: []string{"7", strconv.Itoa(size - 1)}}
			noError(t, addJobs(t.Context(), s.Store, name, job))
			s.drain(s.leader.JobDependenciesRound)
		})
		if stopped := s.status(name).Counts.Stopped; stopped != 2 {
			t.Errorf("%d jobs are stopped, want the one that was asked to and its new dependant", stopped)
		}
	}
	if visited[20_000] > visited[100]+20 {
		t.Errorf("the rows visited, by the batch's size: %v", visited)
	}
}

func TestAnAddedJobCanDependOnMoreJobsThanOneEditLoads(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	request := openWith(3 * chunk)
	name := s.submit(request)
	noError(t, s.run(`
		UPDATE jobs SET phase = 'Succeeded', ended = now(), queued = false
		WHERE batch = (SELECT key FROM batches WHERE open)`))

	var gather api.JobScheduleDescription
	for _, job := range request.JobScheduleDescriptions {
		gather.DependsOn = append(gather.DependsOn, job.JobID)
	}
	noError(t, addJobs(t.Context(), s.Store, name, gather))
	s.drain(s.leader.JobDependenciesRound)

	job, err := s.Job(t.Context(), testView, batch.JobName(name, 3*chunk))
	noError(t, err)
	if job.Reason != batch.ReasonQueued {
		t.Errorf("all that it needs has succeeded, and it says: %s", job.Message)
	}
}

func TestAdditionsThatRaceWithACloseAreWholeOrRefused(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	name := s.submit(openWith(0))
	const callers, jobsEach = 16, 3
	results := make([]error, callers)
	var running sync.WaitGroup
	for i := range callers {
		running.Go(func() {
			results[i] = addJobs(t.Context(), s.Store, name, make([]api.JobScheduleDescription, jobsEach)...)
		})
		if i == callers/2 {
			noError(t, s.CloseBatch(t.Context(), testCall, name))
		}
	}
	running.Wait()

	var accepted int
	for _, err := range results {
		switch {
		case err == nil:
			accepted += jobsEach
		case !isRefusal(err, Conflict):
			t.Error(err)
		}
	}
	status := s.status(name)
	var stored int
	noError(t, s.Members(t.Context(), testView, status, func(api.JobStatus) error {
		stored++
		return nil
	}))
	if status.Counts.Total != accepted || stored != accepted {
		t.Errorf("%d jobs were accepted, %d are counted and %d are stored", accepted, status.Counts.Total, stored)
	}
}

func TestAnOpenBatchHoldsNoMoreJobsThanAnyOther(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	name := s.submit(openWith(1))
	noError(t, s.run(`UPDATE batches SET count = 99999 WHERE open`))
	if err := addJobs(t.Context(), s.Store, name, make([]api.JobScheduleDescription, 2)...); !isRefusal(err, Conflict) {
		t.Errorf("got %v, want a conflict", err)
	}
}

func TestAdditionsOfManyShapesShareABoundedNumberOfLanes(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	name := s.submit(openWith(0))
	for addition := range 10 {
		jobs := make([]api.JobScheduleDescription, 20)
		for i := range jobs {
			jobs[i] = api.JobScheduleDescription{Suspend: true, ImageTagName: strconv.Itoa(100*addition + i)}
		}
		noError(t, addJobs(t.Context(), s.Store, name, jobs...))
	}
	var shapes int
	noError(t, s.requestPool.QueryRow(t.Context(), `SELECT count(DISTINCT shape) FROM jobs WHERE held`).Scan(&shapes))
	if shapes > 64 {
		t.Errorf("200 jobs would need %d lanes", shapes)
	}
}

func TestAnAddedJobIsSubmittedWhenItIsAdded(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	name := s.submit(openWith(1))
	noError(t, s.run(`UPDATE batches SET created = created - interval '1 hour'`))
	noError(t, addJobs(t.Context(), s.Store, name, api.JobScheduleDescription{}))

	first, err := s.Job(t.Context(), testView, batch.JobName(name, 0))
	noError(t, err)
	added, err := s.Job(t.Context(), testView, batch.JobName(name, 1))
	noError(t, err)
	if added.Submitted.Sub(first.Submitted) < time.Hour {
		t.Errorf("the first job was submitted at %s, and the added one at %s", first.Submitted, added.Submitted)
	}
}
