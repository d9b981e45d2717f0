// Package maintenance runs the leader's loops that need no cluster, and so go
// on while it is away. They bring changes to queued jobs, delete old
// rows and files, sum up usage, and submit the runs of schedules.
package maintenance

import (
	"context"
	"log/slog"
	"time"

	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/internal/timing"
	"github.com/batchyard/batchyard/store"
	"github.com/batchyard/batchyard/worker/loop"
)

// Store is the part of the store that the Service uses.
// A method that takes batches does a bounded piece of each one's work, and returns those that were locked.
type Store interface {
	NextTurns(ctx context.Context, backlog store.Backlog, from store.Cursors) ([]store.Turn, error)
	ApplyRequests(ctx context.Context, batches []int64) ([]int64, error)
	FollowJobDependencies(ctx context.Context, batches []int64) ([]int64, error)
	FollowBatchDependencies(ctx context.Context, batches []int64) ([]int64, error)
	NextJobWait(ctx context.Context, now time.Time) (due bool, next time.Time, err error)
	EndJobWaits(ctx context.Context, batches []int64) ([]int64, error)
	NextStartTime(ctx context.Context, now time.Time) (due bool, next time.Time, err error)
	EndWaitsForStartTime(ctx context.Context, batches []int64) ([]int64, error)

	ReapJobs(ctx context.Context, batches []int64) ([]int64, error)
	ReapBatches(ctx context.Context, batches []int64) ([]int64, error)
	NextTurnsToExpire(ctx context.Context, cutoff time.Time, from store.Cursors) ([]store.Turn, error)
	Expire(ctx context.Context, batches []int64, cutoff time.Time) ([]int64, error)
	Trim(ctx context.Context, keep time.Duration) (more bool, err error)
	ReviewInputs(ctx context.Context) (more bool, err error)
	FreeChunks(ctx context.Context) (more bool, err error)
	FreeObjects(ctx context.Context) (more bool, err error)

	SumUsage(ctx context.Context) (more bool, err error)

	ScheduleStore
}

// Options are what the Service needs.
type Options struct {
	Store  Store
	Config func() *config.Config
	Loops  *loop.Supervisor
	Clock  timing.Clock
	Logger *slog.Logger

	// RunnerObstacle says why a component's jobs cannot have runners, or is empty. Optional.
	RunnerObstacle func(component string) string
}

// A Service is the maintenance loops of one leadership.
type Service struct {
	Options
}

// New makes a Service. It does nothing until Start.
func New(options Options) *Service {
	return &Service{Options: options}
}

// Start runs the loops until ctx ends.
func (s *Service) Start(ctx context.Context) {
	// The backlog: changes that concern more jobs than one transaction reaches, or that come with time.
	s.workOff(ctx, "apply batch-wide requests", store.TopicBacklog, store.PendingRequests, s.Store.ApplyRequests)
	s.workOff(ctx, "follow job dependencies", store.TopicBacklog, store.StaleJobDependencies, s.Store.FollowJobDependencies)
	s.workOff(ctx, "follow batch dependencies", store.TopicBacklog, store.StaleBatchDependencies, s.Store.FollowBatchDependencies)
	s.Loops.Repeat(ctx, s.jobWaitLoop())
	s.Loops.Repeat(ctx, s.timedLoop("end the wait for startAt", s.Store.NextStartTime, store.DueStartTimes, s.Store.EndWaitsForStartTime))

	// Retention.
	s.workOff(ctx, "delete removed jobs", store.TopicRemoved, store.RemovedJobs, s.Store.ReapJobs)
	s.workOff(ctx, "delete the stored rows", store.TopicRemoved, store.RemovedBatches, s.Store.ReapBatches)
	s.Loops.Repeat(ctx, s.expiryLoop())
	s.Loops.Repeat(ctx, loop.Loop{Name: "trim changes and keys", Step: loop.Drain(s.trimChanges)})

	// Files. The bucket has a loop of its own, so that its outage delays nothing else.
	s.Loops.Repeat(ctx, loop.Loop{Name: "drop unused uploads", Step: loop.Drain(s.Store.ReviewInputs)})
	s.Loops.Repeat(ctx, loop.Loop{Name: "delete files from Postgres", Step: loop.Drain(s.Store.FreeChunks)})
	s.Loops.Repeat(ctx, loop.Loop{Name: "delete files from the bucket", Step: loop.Drain(s.Store.FreeObjects)})

	s.Loops.Repeat(ctx, loop.Loop{Name: "sum up usage", Step: loop.Drain(s.Store.SumUsage)})
	newTicker(s.Options).start(ctx)
}

// workOff starts the loop that gives turns to the batches in a backlog.
func (s *Service) workOff(
	ctx context.Context,
	action string,
	topics store.Topic,
	backlog store.Backlog,
	do func(context.Context, []int64) (locked []int64, err error),
) {
	find := func(ctx context.Context, from store.Cursors) ([]store.Turn, error) {
		return s.Store.NextTurns(ctx, backlog, from)
	}
	turns := loop.Turns{Action: action, Find: find, Do: do}
	s.Loops.Repeat(ctx, loop.Loop{Name: action, Topics: topics, Step: turns.Step(s.Loops)})
}

// jobWaitLoop queues the jobs whose wait before a restart, or for their own start time, is over.
func (s *Service) jobWaitLoop() loop.Loop {
	return s.timedLoop("queue the jobs that are due", s.Store.NextJobWait, store.DueJobWaits, s.Store.EndJobWaits)
}

// timedLoop gives turns to the batches in which a wait is over, and sleeps until the next one is.
func (s *Service) timedLoop(
	action string,
	readNext func(ctx context.Context, now time.Time) (due bool, next time.Time, err error),
	backlog func(now time.Time) store.Backlog,
	do func(context.Context, []int64) (locked []int64, err error),
) loop.Loop {
	var next time.Time
	find := func(ctx context.Context, from store.Cursors) ([]store.Turn, error) {
		now := store.AsStored(s.Clock.Now())
		var due bool
		var err error
		due, next, err = readNext(ctx, now)
		if err != nil || !due {
			return nil, err
		}
		return s.Store.NextTurns(ctx, backlog(now), from)
	}
	turns := loop.Turns{Action: action, Find: find, Do: do}
	giveTurns := turns.Step(s.Loops)
	step := func(ctx context.Context) (time.Duration, error) {
		wait, err := giveTurns(ctx)
		if next.IsZero() {
			return wait, err
		}
		return min(wait, s.Clock.Until(next)), err
	}
	return loop.Loop{Name: turns.Action, Topics: store.TopicBacklog, Step: step}
}

// expiryLoop removes the batches that ended longer ago than retention.finishedFor.
func (s *Service) expiryLoop() loop.Loop {
	cutoff := func() time.Time { return s.Clock.Now().Add(-s.Config().Retention.FinishedFor) }
	turns := loop.Turns{
		Action: "remove what has expired",
		Find: func(ctx context.Context, from store.Cursors) ([]store.Turn, error) {
			return s.Store.NextTurnsToExpire(ctx, cutoff(), from)
		},
		Do: func(ctx context.Context, batches []int64) ([]int64, error) {
			return s.Store.Expire(ctx, batches, cutoff())
		},
	}
	return loop.Loop{Name: turns.Action, Step: turns.Step(s.Loops)}
}

func (s *Service) trimChanges(ctx context.Context) (bool, error) {
	return s.Store.Trim(ctx, s.Config().Retention.EventsFor)
}
