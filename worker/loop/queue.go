package loop

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/util/workqueue"

	"github.com/batchyard/batchyard/store"
)

// maxGroup is how many attempts are handed out together, and so share a transaction.
const maxGroup = 200

// A Queue holds the attempts that need another look, each once.
//
// Each component has a line and a goroutine of its own, so that one which is busy or stuck
// delays no other. Within a line, batches take turns.
//
// An attempt that has been taken is not handed out again until Done is called for it,
// however often it is added meanwhile. So no two goroutines work on one attempt.
type Queue struct {
	ctx        context.Context
	supervisor *Supervisor
	activity   func(component string) float64

	mu     sync.Mutex
	lines  map[string]*line // by component
	handle func(context.Context, []store.AttemptRef)
}

// NewQueue makes a queue that shuts down when ctx ends. activity is an Activity for each component.
func NewQueue(ctx context.Context, supervisor *Supervisor, activity func(component string) float64) *Queue {
	return &Queue{ctx: ctx, supervisor: supervisor, activity: activity, lines: map[string]*line{}}
}

// Add queues the attempt, unless it is queued already.
func (q *Queue) Add(ref store.AttemptRef) { q.lineOf(ref).Add(ref) }

// AddAfter is Add after a wait. Of several waits for one attempt, the shortest counts.
func (q *Queue) AddAfter(ref store.AttemptRef, wait time.Duration) { q.lineOf(ref).AddAfter(ref, wait) }

// Done ends the work on an attempt that was handed out.
func (q *Queue) Done(ref store.AttemptRef) { q.lineOf(ref).Done(ref) }

// AddLeftovers queues the attempts that a task has left, each after the wait that it needs.
func (q *Queue) AddLeftovers(left Leftovers[store.AttemptRef]) {
	for _, ref := range left.Locked {
		q.supervisor.WantBatch(ref.Job.Batch)
		q.lineOf(ref).hurry.Store(true)
		q.AddAfter(ref, LockedWait)
	}
	for _, ref := range left.Failed {
		q.AddAfter(ref, RetryWait)
	}
}

// Serve hands out groups in the background until the queue shuts down. Each group is of one component, and
// handle is called for several components at once. It must see to it that Done is called for each attempt.
func (q *Queue) Serve(handle func(context.Context, []store.AttemptRef)) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.handle = handle
	for _, l := range q.lines {
		q.serve(l)
	}
}

// serve starts a line's goroutine. The caller holds the mutex.
func (q *Queue) serve(l *line) {
	handle := q.handle
	if handle == nil || q.ctx.Err() != nil {
		return
	}
	q.supervisor.Go(func() {
		for {
			group := l.takeGroup(q.ctx)
			if group == nil {
				return
			}
			handle(q.ctx, group)
		}
	})
}

func (q *Queue) lineOf(ref store.AttemptRef) *line {
	q.mu.Lock()
	defer q.mu.Unlock()
	l := q.lines[ref.Component]
	if l == nil {
		l = q.newLine(ref.Component)
		q.lines[ref.Component] = l
		q.serve(l)
	}
	return l
}

// AttemptRow is the Row of an attempt.
func AttemptRow(ref store.AttemptRef) Row {
	return Row{Batch: ref.Job.Batch, Part: ref.Name()}
}

// A line is one component's part of a Queue.
type line struct {
	workqueue.TypedDelayingInterface[store.AttemptRef]
	pace *pace
	// hurry makes the next group skip the pause. A batch that was locked may be free only for a moment.
	hurry atomic.Bool
}

func (q *Queue) newLine(component string) *line {
	clock := q.supervisor.Clock
	attempts := workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[store.AttemptRef]{
		Clock: clock.WithTickerAndDelayedExecution,
		Queue: workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[store.AttemptRef]{Queue: new(batchOrder)}),
	})
	context.AfterFunc(q.ctx, attempts.ShutDown)
	activity := func() float64 { return q.activity(component) }
	return &line{TypedDelayingInterface: attempts, pace: newPace(clock, activity)}
}

// takeGroup waits for an attempt, and takes it with those that have gathered behind it. It returns nil once ctx has ended.
func (l *line) takeGroup(ctx context.Context) []store.AttemptRef {
	l.pace.adjust()
	first, shutDown := l.Get()
	if shutDown {
		return nil
	}
	// A full group has nothing to gain by waiting.
	hurried := l.hurry.Swap(false)
	if l.Len() < maxGroup && !hurried {
		l.pace.wait(ctx)
	}

	group := []store.AttemptRef{first}
	for len(group) < maxGroup && l.Len() > 0 {
		ref, shutDown := l.Get()
		if shutDown {
			return nil
		}
		group = append(group, ref)
	}
	if ctx.Err() != nil {
		return nil
	}
	return group
}

// batchOrder is the order of a work queue in which batches take turns.
type batchOrder struct {
	attempts rotation[int64, store.AttemptRef]
}

func (o *batchOrder) Push(ref store.AttemptRef) { o.attempts.push(ref.Job.Batch, ref) }
func (o *batchOrder) Pop() store.AttemptRef     { return o.attempts.pop() }
func (o *batchOrder) Len() int                  { return o.attempts.count }

// Touch leaves an attempt that is added again in its place.
func (o *batchOrder) Touch(store.AttemptRef) {}
