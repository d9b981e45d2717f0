package worker

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/client-go/util/workqueue"

	"github.com/batchyard/batchyard/store"
)

const (
	renewEvery    = 2 * time.Second
	resignTimeout = 3 * time.Second
	// idle is how long a loop waits for a signal before it looks anyway.
	idle = 2 * time.Second
	// retryAfter spaces the tries of a step that failed.
	retryAfter = time.Second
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
	t.repeat(ctx, loop{name: "store logs", due: t.captures.saveDue, step: t.saveLogs})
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

type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// A step does a bounded piece of work, and says how long to wait for a signal before the next.
type step func(context.Context) (time.Duration, error)

// drain repeats do at once for as long as it reports more work.
func drain(do func(context.Context) (bool, error)) step {
	return func(ctx context.Context) (time.Duration, error) {
		if more, err := do(ctx); more || err != nil {
			return 0, err
		}
		return idle, nil
	}
}

type loop struct {
	name   string
	topics store.Topic
	due    signal
	step   step
}

// newPace lets a quiet loop answer a signal at once, and makes a busy one gather its work.
func newPace() *rate.Limiter { return rate.NewLimiter(rate.Every(50*time.Millisecond), 8) }

func (t *term) repeat(ctx context.Context, l loop) {
	raised, stop := t.Store.Subscribe(l.topics)
	t.loops.Go(func() {
		defer stop()
		pace, failing := newPace(), false
		for ctx.Err() == nil {
			wait, err := l.step(ctx)
			if err != nil && (!failing || !store.Unavailable(err)) { // an outage is logged once
				t.failed(ctx, l.name, err)
			}
			if failing = err != nil; failing {
				sleep(ctx, retryAfter)
			} else if wait > 0 {
				select {
				case <-ctx.Done():
				case <-raised:
				case <-l.due:
				case <-time.After(wait):
				}
				_ = pace.Wait(ctx) // fails only when ctx ends
			}
		}
	})
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// maxGroup is how many attempts share a transaction.
const maxGroup = 200

// takeGroup waits for a key and takes those queued with it. It returns none once the term is over.
func takeGroup(ctx context.Context, queue workqueue.TypedDelayingInterface[store.AttemptRef], pace *rate.Limiter) (group []store.AttemptRef) {
	for len(group) == 0 || len(group) < maxGroup && queue.Len() > 0 {
		ref, over := queue.Get()
		if over || len(group) == 0 && queue.Len() < maxGroup && pace.Wait(ctx) != nil || ctx.Err() != nil {
			return nil
		}
		group = append(group, ref)
	}
	return group
}
