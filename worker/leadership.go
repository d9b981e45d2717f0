package worker

import (
	"context"
	"time"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/store"
	"github.com/batchyard/batchyard/worker/launch"
	"github.com/batchyard/batchyard/worker/loop"
	"github.com/batchyard/batchyard/worker/maintenance"
	"github.com/batchyard/batchyard/worker/webhook"
)

// A leadership is one spell of holding the lease, with all that runs during it.
//
// It outlasts an outage of Postgres, unless another replica takes over, so that
// what the watches saw meanwhile is kept.
type leadership struct {
	lease    *lease
	renewDue loop.Signal
	loops    *loop.Supervisor

	sites       *sites
	launcher    *launch.Launcher
	webhooks    *webhook.Notifier
	maintenance *maintenance.Service
}

// lead does the work until parent ends or the lease is lost, and returns why it stopped.
func (w *Worker) lead(parent context.Context, leader *store.Leader) error {
	ctx, end := context.WithCancelCause(parent)
	defer end(nil)
	l := w.newLeadership(end, leader)

	w.Logger.Info("took the lease", "epoch", leader.Epoch)
	w.Metrics.Leader.Set(1)
	defer w.Metrics.Leader.Set(0)

	l.start(ctx)
	<-ctx.Done()
	l.loops.Wait()

	if err := l.lease.resign(ctx); err != nil {
		w.Logger.Debug("could not hand the lease on", "error", err)
	}
	w.Logger.Info("gave up the lease", "epoch", leader.Epoch, "cause", context.Cause(ctx))
	return context.Cause(ctx)
}

// newLeadership connects the parts. A part calls those below it directly, and
// reaches those above it through the On functions. Nothing runs until start.
func (w *Worker) newLeadership(end context.CancelCauseFunc, leader *store.Leader) *leadership {
	l := &leadership{
		lease:    &lease{leader: leader, clock: w.clock},
		renewDue: loop.NewSignal(),
		loops:    &loop.Supervisor{Clock: w.clock, Logger: w.Logger, Store: leader, Subscribe: w.Store.Subscribe, End: end},
	}
	l.sites = newSites(w, l, leader)
	l.launcher = launch.New(launch.Options{
		Store:     leader,
		Config:    w.Config,
		Loops:     l.loops,
		Clock:     w.clock,
		Metrics:   w.Metrics,
		Health:    l.sites.health,
		OnClaimed: l.sites.addClaimed,
	})
	l.webhooks = webhook.New(webhook.Options{
		Store:     leader,
		LeaseLeft: l.lease.timeLeft,
		Config:    w.Config,
		Loops:     l.loops,
		Clock:     w.clock,
		Metrics:   w.Metrics,
	})
	l.maintenance = maintenance.New(maintenance.Options{
		Store:  leader,
		Config: w.Config,
		Loops:  l.loops,
		Clock:  w.clock,
		Logger: w.Logger,

		RunnerObstacle: w.RunnerObstacle,
	})
	return l
}

// start begins all the work. That in each cluster begins once its cache holds what is there.
func (l *leadership) start(ctx context.Context) {
	l.loops.Repeat(ctx, loop.Loop{Name: "renew the lease", Due: l.renewDue, Step: l.renewLease})
	l.loops.ShowSetAside(ctx)
	l.webhooks.Start(ctx)
	l.maintenance.Start(ctx)
	l.sites.start(ctx)
	l.launcher.Start(ctx)
}

func (l *leadership) renewLease(ctx context.Context) (time.Duration, error) {
	return renewEvery, l.lease.renew(ctx, l.sites.outageOf(batch.DefaultCluster))
}
