package worker

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"

	"github.com/batchyard/batchyard/store"
)

const (
	renewEvery    = 2 * time.Second
	resignTimeout = 3 * time.Second
)

// A term is one spell of holding the lease. It outlasts an outage of Postgres,
// unless another replica takes over, so that what the watches saw meanwhile is kept.
type term struct {
	*Worker
	leader *store.Leader
	end    context.CancelCauseFunc
	loops  sync.WaitGroup

	leaseUntil atomic.Pointer[time.Time] // by this process's clock
	outage     atomic.Pointer[string]    // why the cluster cannot be used; empty if it can

	watchRefused atomic.Bool // since the watches were last started

	sightings *sightings
	captures  *captures
	secrets   secretMaker
	observing workqueue.TypedDelayingInterface[store.AttemptRef]
	releasing workqueue.TypedDelayingInterface[store.AttemptRef]

	uncollected map[types.UID]time.Time // since when the sweep has seen each leftover pod; only it uses this

	renewDue, probeDue, launchDue, sweepDue signal
}

func (w *Worker) lead(parent context.Context, leader *store.Leader) error {
	ctx, end := context.WithCancelCause(parent)
	t := &term{
		Worker: w, leader: leader, end: end, captures: newCaptures(),
		observing: workqueue.NewTypedDelayingQueue[store.AttemptRef](), releasing: workqueue.NewTypedDelayingQueue[store.AttemptRef](),
		renewDue: newSignal(), probeDue: newSignal(), launchDue: newSignal(), sweepDue: newSignal(),
	}
	t.sightings = newSightings(t.observing.Add)
	t.leaseUntil.Store(new(time.Time))
	t.outage.Store(new(""))
	w.Logger.Info("took the lease", "epoch", leader.Epoch)
	w.Metrics.Leader.Set(1)
	defer w.Metrics.Leader.Set(0)

	t.repeat(ctx, loop{name: "renew the lease", due: t.renewDue, step: t.renew})
	t.repeat(ctx, loop{name: "sequence changes", topics: store.TopicOutbox, step: t.sequencer()})
	t.notify(ctx)
	t.carryBacklog(ctx)
	t.reap(ctx)
	t.repeat(ctx, loop{name: "start cron runs", step: t.scheduler()})
	t.loops.Go(func() { t.followCluster(ctx) })

	<-ctx.Done()
	t.observing.ShutDown()
	t.releasing.ShutDown()
	t.loops.Wait()

	resigning, cancel := context.WithTimeout(context.WithoutCancel(ctx), resignTimeout)
	defer cancel()
	if err := leader.Resign(resigning); err != nil {
		w.Logger.Debug("could not hand the lease on", "error", err)
	}
	w.Logger.Info("gave up the lease", "epoch", leader.Epoch, "cause", context.Cause(ctx))
	return context.Cause(ctx)
}

// work starts the loops that need the cluster, once its objects are known.
func (t *term) work(ctx context.Context) {
	t.loops.Go(func() { t.observe(ctx) })
	t.loops.Go(func() { t.release(ctx) })
	t.repeat(ctx, loop{name: "launch jobs", topics: store.TopicQueue, due: t.launchDue, step: t.launcher()})
	t.repeat(ctx, loop{name: "store logs", due: t.captures.saveDue, step: t.saveLogs, gathers: t.captures.unhurried})
	t.repeat(ctx, loop{name: "pass on wishes", topics: store.TopicWishes, step: t.passOnWishes})
	t.repeat(ctx, loop{name: "delete spent Secrets", step: t.deleteSpentSecrets})
	t.repeat(ctx, loop{name: "sweep Jobs and pods", due: t.sweepDue, step: t.sweep})
	t.repeat(ctx, loop{name: "sweep Secrets and Services", step: t.sweepSideObjects})
}

func (t *term) renew(ctx context.Context) (time.Duration, error) {
	until := time.Now().Add(store.LeaseDuration)
	ctx, cancel := context.WithTimeout(ctx, store.LeaseDuration/2)
	defer cancel()
	if err := t.leader.Renew(ctx, *t.outage.Load()); err != nil {
		return 0, err
	}
	t.leaseUntil.Store(&until)
	return renewEvery, nil
}

// failed logs an error, and ends the term if it says that the lease is lost.
func (t *term) failed(ctx context.Context, what string, err error, attributes ...any) {
	if errors.Is(err, store.ErrDeposed) {
		t.end(err)
	} else if ctx.Err() == nil {
		t.Logger.Warn("could not "+what, append(attributes, "error", err)...)
	}
}
