package worker

import (
	"context"
	"time"

	"github.com/batchyard/batchyard/store"
	"github.com/batchyard/batchyard/worker/cluster"
	"github.com/batchyard/batchyard/worker/kubejob"
	"github.com/batchyard/batchyard/worker/launch"
	"github.com/batchyard/batchyard/worker/loop"
	"github.com/batchyard/batchyard/worker/maintenance"
	"github.com/batchyard/batchyard/worker/podlog"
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

	cluster     *cluster.Cluster
	logs        *podlog.Capturer
	jobs        *kubejob.Controller
	launcher    *launch.Launcher
	webhooks    *webhook.Notifier
	maintenance *maintenance.Service
}

// lead does the work until parent ends or the lease is lost, and returns why it stopped.
func (w *Worker) lead(parent context.Context, leader *store.Leader) error {
	ctx, end := context.WithCancelCause(parent)
	defer end(nil)
	l := w.newLeadership(ctx, end, leader)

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
func (w *Worker) newLeadership(ctx context.Context, end context.CancelCauseFunc, leader *store.Leader) *leadership {
	l := &leadership{
		lease:    &lease{leader: leader, clock: w.clock},
		renewDue: loop.NewSignal(),
		loops:    &loop.Supervisor{Clock: w.clock, Logger: w.Logger, Store: leader, Subscribe: w.Store.Subscribe, End: end},
	}
	l.cluster = cluster.New(cluster.Options{
		Client:           w.client,
		Store:            clusterStore{Leader: leader, Store: w.Store},
		Loops:            l.loops,
		Clock:            w.clock,
		Logger:           w.Logger,
		OnFirstSync:      l.startClusterWork,
		OnHealthChanged:  l.clusterHealthChanged,
		OnAttemptChanged: func(ref store.AttemptRef) { l.jobs.ObserveSoon(ref) },
		OnUnknownJob:     func() { l.jobs.SweepSoon() },
	})
	l.logs = podlog.New(podlog.Options{
		Cluster:       l.cluster,
		Store:         leader,
		Config:        w.Config,
		Loops:         l.loops,
		Clock:         w.clock,
		Logger:        w.Logger,
		Metrics:       w.Metrics,
		OnCaptureOver: func(ref store.AttemptRef) { l.jobs.ReleaseSoon(ref) },
	})
	l.jobs = kubejob.New(ctx, kubejob.Options{
		Cluster:    l.cluster,
		Logs:       l.logs,
		Store:      leader,
		Epoch:      leader.Epoch,
		LeaseLeft:  l.lease.timeLeft,
		Config:     w.Config,
		JobURL:     w.JobURL,
		Runner:     w.Runner,
		Loops:      l.loops,
		Clock:      w.clock,
		Logger:     w.Logger,
		Metrics:    w.Metrics,
		OnProgress: func() { l.launcher.Wake() },
	})
	l.launcher = launch.New(launch.Options{
		Store:       leader,
		Config:      w.Config,
		Loops:       l.loops,
		Clock:       w.clock,
		Metrics:     w.Metrics,
		ClusterDown: l.cluster.Down,
		OnClaimed:   l.jobs.AddClaimed,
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
	})
	return l
}

// clusterStore has BindCluster, which any replica may call, beside the leader's methods.
type clusterStore struct {
	*store.Leader
	*store.Store
}

// start begins the work that needs only Postgres, and the watching of the cluster.
func (l *leadership) start(ctx context.Context) {
	l.loops.Repeat(ctx, loop.Loop{Name: "renew the lease", Due: l.renewDue, Step: l.renewLease})
	l.loops.ShowSetAside(ctx)
	l.webhooks.Start(ctx)
	l.maintenance.Start(ctx)
	l.cluster.Start(ctx)
}

// startClusterWork begins the rest, once the cache holds what is in the cluster.
func (l *leadership) startClusterWork(ctx context.Context) {
	l.jobs.Start(ctx)
	l.launcher.Start(ctx)
	l.logs.Start(ctx)
}

func (l *leadership) renewLease(ctx context.Context) (time.Duration, error) {
	return renewEvery, l.lease.renew(ctx, l.cluster.Outage())
}

func (l *leadership) clusterHealthChanged(usable bool) {
	// The renewal stores the outage, which every replica gives as the reason why jobs wait.
	l.renewDue.Raise()
	if usable {
		l.launcher.Wake()
		l.jobs.SweepSoon()
	}
}
