// Package maintenance runs the leader's loops that need only Postgres, and so go
// on while the cluster is away. They bring changes to queued jobs, delete old
// rows, and start cron runs.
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
// A method that returns a bool does a bounded piece of work, and reports whether there may be more.
type Store interface {
	ApplyRequests(ctx context.Context) (bool, error)
	FollowJobDependencies(ctx context.Context) (bool, error)
	FollowBatchDependencies(ctx context.Context) (bool, error)
	EndBackoffs(ctx context.Context) (next time.Time, err error)

	Reap(ctx context.Context) (bool, error)
	Expire(ctx context.Context, keep time.Duration) (bool, error)
	Trim(ctx context.Context, keep time.Duration) (bool, error)

	KeepCronOf(ctx context.Context, components []string) error
	RunCron(ctx context.Context, table store.CronTable) (store.CronResult, error)
}

// Options are what the Service needs.
type Options struct {
	Store  Store
	Config func() *config.Config
	Loops  *loop.Supervisor
	Clock  timing.Clock
	Logger *slog.Logger
}

// A Service is the maintenance loops of one leadership.
type Service struct {
	Options

	// Only the cron loop uses these.
	cronConfig *config.Config       // the one that cronDueAt is for
	cronDueAt  map[string]time.Time // by component: when to ask the store again
}

// New makes a Service. It does nothing until Start.
func New(options Options) *Service {
	return &Service{Options: options, cronDueAt: map[string]time.Time{}}
}

// Start runs the loops until ctx ends.
func (s *Service) Start(ctx context.Context) {
	loops := []loop.Loop{
		// The backlog: changes that concern more jobs than one transaction reaches, or that come with time.
		{Name: "apply batch-wide requests", Topics: store.TopicBacklog, Step: loop.Drain(s.Store.ApplyRequests)},
		{Name: "follow job dependencies", Topics: store.TopicBacklog, Step: loop.Drain(s.Store.FollowJobDependencies)},
		{Name: "follow batch dependencies", Topics: store.TopicBacklog, Step: loop.Drain(s.Store.FollowBatchDependencies)},
		{Name: "end restart backoffs", Topics: store.TopicBacklog, Step: s.endBackoffs},

		// Retention.
		{Name: "reap removed rows", Topics: store.TopicRemoved, Step: loop.Drain(s.Store.Reap)},
		{Name: "expire finished batches", Step: loop.Drain(s.expireBatches)},
		{Name: "trim changes and keys", Step: loop.Drain(s.trimChanges)},

		{Name: "start cron runs", Step: s.startCronRuns},
	}
	for _, l := range loops {
		s.Loops.Repeat(ctx, l)
	}
}

// endBackoffs queues the jobs whose wait before a restart is over, and sleeps until the next one's is.
func (s *Service) endBackoffs(ctx context.Context) (time.Duration, error) {
	next, err := s.Store.EndBackoffs(ctx)
	if next.IsZero() {
		return loop.IdleWait, err
	}
	return min(loop.IdleWait, s.Clock.Until(next)), err
}

func (s *Service) expireBatches(ctx context.Context) (bool, error) {
	return s.Store.Expire(ctx, s.Config().Retention.FinishedFor)
}

func (s *Service) trimChanges(ctx context.Context) (bool, error) {
	return s.Store.Trim(ctx, s.Config().Retention.EventsFor)
}
