package kubejob

import (
	"context"
	"time"

	"github.com/batchyard/batchyard/store"
	"github.com/batchyard/batchyard/worker/loop"
)

// Kubernetes' Job controller and its scheduler each work through one queue, and are much slower than the API server
// that fills it. Two hundred Jobs that are created at once keep the next one waiting for many seconds, whoever it
// belongs to. So a Job has a place in a small window from its create until its pod has a node, or Kubernetes has said
// why not. The control plane then always has a few Jobs to work on. The rest wait here, where batches take turns.

// narrowLimits are the window's size where there are several components. That costs a saturated control
// plane about a tenth of its throughput, so a component that has it to itself gets callLimits instead.
var narrowLimits = loop.SlotLimits{PerBatch: 3, PerComponent: 4, Total: 16}

const (
	// slowCreate is how long a create may take before it leaves the window. It is then
	// held up by something else, such as an admission webhook, and is in neither queue.
	slowCreate = 500 * time.Millisecond
	// takeUpTimeout is the longest that a Job which has been created stays in the window.
	// The sign that it waits for may never come, since watches can lag and events can be lost.
	takeUpTimeout = 5 * time.Second
)

// createInTurn waits for the attempt's turn, and then creates its Job.
func (c *Controller) createInTurn(ctx context.Context, d decision) {
	defer c.observing.Done(d.ref)
	releaseSlot, leaveWindow, err := c.awaitTurn(ctx, d)
	if err != nil {
		c.observing.Add(d.ref)
		return
	}
	defer releaseSlot()

	slow := c.Clock.AfterFunc(slowCreate, leaveWindow)
	c.actOrSetAside(ctx, d, releaseSlot)
	slow.Stop()

	timeout := c.Clock.AfterFunc(takeUpTimeout, leaveWindow)
	c.Cluster.Cache.WhenTakenUp(d.ref.Name(), func() {
		timeout.Stop()
		leaveWindow()
	})
}

// awaitTurn waits for a slot for the call, and then for a place in the window.
// It fails if the leadership ends, or if leaveCreateLine is called for the attempt.
func (c *Controller) awaitTurn(ctx context.Context, d decision) (releaseSlot, leaveWindow func(), err error) {
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	c.inCreateLine.Store(d.ref, leave)
	defer c.inCreateLine.Delete(d.ref)

	releaseSlot, err = c.createSlots.Acquire(ctx, d.batch.Component, d.batch.Key)
	if err != nil {
		return nil, nil, err
	}
	leaveWindow, err = c.window().Acquire(ctx, d.batch.Component, d.batch.Key)
	if err != nil {
		releaseSlot()
		return nil, nil, err
	}
	return releaseSlot, leaveWindow, nil
}

func (c *Controller) window() *loop.Slots {
	if len(c.Config().Components) > 1 {
		return c.narrowWindow
	}
	return c.wideWindow
}

// leaveCreateLine ends an attempt's wait for its turn, so that a stop or a hold need not wait with it.
func (c *Controller) leaveCreateLine(ref store.AttemptRef) {
	if leave, waiting := c.inCreateLine.Load(ref); waiting {
		leave.(context.CancelFunc)()
	}
}
