package client

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
)

// fewJobs is how many jobs are read one by one. For more, it is quicker to list their whole batch.
const fewJobs = 100

// A jobSet is some of a batch's jobs, kept up to date from the batch's events. No route counts just those.
type jobSet struct {
	position map[string]int // of each job in batch.JobStatuses

	mu    sync.Mutex
	batch api.BatchStatus // with only these jobs
	err   error           // why it is no longer kept up to date
}

// awaitJobs is await for the jobs in b.JobStatuses.
func (c *client) awaitJobs(ctx context.Context, timeout time.Duration, b api.BatchStatus) error {
	set := &jobSet{batch: b, position: map[string]int{}}
	for i, job := range b.JobStatuses {
		set.position[job.Name] = i
	}
	following, stop := context.WithCancel(ctx)
	var follower sync.WaitGroup
	defer follower.Wait()
	defer stop()
	follower.Go(func() {
		err := set.follow(following, c, b.Name)
		set.mu.Lock()
		defer set.mu.Unlock()
		set.err = err
	})
	return c.await(ctx, timeout, watch{
		subject:   fmt.Sprintf("%s of %s", display.Count(len(b.JobStatuses), "job"), b.Name),
		batchName: b.Name,
		poll:      func(context.Context) (watchState, error) { return set.state() },
	})
}

// follow reads the jobs again before it goes by events, because the reply to a repeated request is an old one.
func (s *jobSet) follow(ctx context.Context, c *client, batchName string) error {
	_, events, err := c.batchAndEvents(ctx, batchName)
	if err != nil {
		return err
	}
	if err := s.readJobs(ctx, c, batchName); err != nil {
		return err
	}
	return events.follow(ctx, c, func(event api.Event) error {
		if event.Type == api.EventTypeBatchRemoved {
			return &errorReply{Status: api.Status{Code: http.StatusNotFound, Message: batchName + " was deleted"}}
		}
		if event.Type == api.EventTypeJobRemoved {
			// A scale-down after the close has removed it, so it will have no other event.
			event.Job.Phase = api.PhaseStopped
		}
		s.update(&event.Batch, event.Job)
		return nil
	})
}

func (s *jobSet) readJobs(ctx context.Context, c *client, batchName string) error {
	if len(s.position) > fewJobs {
		for job, err := range c.eachJob(ctx, batchName, api.GetJobsParams{Limit: new(largestPage)}) {
			if err != nil {
				return err
			}
			s.update(nil, &job)
		}
		return nil
	}
	for name := range s.position {
		job, err := c.job(ctx, name)
		if err != nil {
			return err
		}
		s.update(nil, &job)
	}
	return nil
}

// update takes a newer state of the batch, of a job, or of both.
func (s *jobSet) update(b *api.BatchStatus, job *api.JobStatus) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if b != nil {
		b.JobStatuses = s.batch.JobStatuses
		s.batch = *b
	}
	if job == nil {
		return
	}
	if i, isOurs := s.position[job.Name]; isOurs {
		s.batch.JobStatuses[i] = *job
	}
}

func (s *jobSet) state() (watchState, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	counts := countJobs(s.batch.JobStatuses)
	state := watchState{counts: counts, explanation: display.Counts(counts), startAt: firstStart(s.batch)}
	if unfinished(counts) > 0 {
		return state, s.err
	}

	snapshot := s.batch
	snapshot.JobStatuses = slices.Clone(snapshot.JobStatuses)
	state.status = snapshot
	state.jobs = snapshot.JobStatuses
	switch {
	case counts.Failed > 0:
		state.outcome = api.OutcomeFailed
	case counts.Stopped > 0:
		state.outcome = api.OutcomeStopped
	default:
		state.outcome = api.OutcomeSucceeded
	}
	return state, nil
}

func countJobs(jobs []api.JobStatus) api.Counts {
	counts := api.Counts{Total: len(jobs), FailedByReason: map[string]int{}}
	for _, job := range jobs {
		switch job.Phase {
		case api.PhaseWaiting:
			counts.Waiting++
		case api.PhaseActive:
			counts.Active++
		case api.PhaseSucceeded:
			counts.Succeeded++
		case api.PhaseFailed:
			counts.Failed++
			counts.FailedByReason[job.Reason]++
		case api.PhaseStopped:
			counts.Stopped++
		}
		if job.Status == api.StateRunning {
			counts.Running++
		}
	}
	return counts
}
