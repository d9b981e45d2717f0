package kubejob

import (
	"context"
	"time"

	"github.com/batchyard/batchyard/worker/loop"
)

// Kubernetes' Job controller and its scheduler each work through one queue, and are much slower than the API server
// that fills it. Two hundred Jobs that are created at once keep the next one waiting for many seconds, whoever it
// belongs to. So a Job has a place in a small window from its create until its pod has a node, or Kubernetes has said
// why not. The control plane then always has a few Jobs to work on. The rest wait here, where batches take turns.

// narrowLimits are the window's size where there are several components. They allow a batch three Jobs for each
// round trip through the control plane, so a component that has nobody to make room for gets callLimits instead.
var narrowLimits = loop.SlotLimits{PerBatch: 3, PerComponent: 4, Total: 16}

const (
	// slowCreate is how long a create may take before it leaves the window. It is then
	// held up by something else, such as an admission webhook, and is in neither queue.
	slowCreate = 500 * time.Millisecond
	// takeUpTimeout is the longest that a Job which has been created stays in the window.
	// The sign that it waits for may never come, since watches can lag and events can be lost.
	takeUpTimeout = 5 * time.Second
)

// startCreate has the attempt's Job created in the background, once it is the attempt's turn.
func (c *Controller) startCreate(ctx context.Context, d decision) {
	place := c.createLine.join(ctx, d.ref)
	c.Loops.Go(func() { c.createInTurn(ctx, d, place) })
}

func (c *Controller) createInTurn(ctx context.Context, d decision, place *placeInLine) {
	defer c.observing.Done(d.ref)
	releaseSlot, leaveWindow, err := c.awaitTurn(d, place)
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

// awaitTurn waits for the batch's earlier creates, then for a slot for the call, and then for room
// in the window. It fails if the leadership ends, or if the attempt is called out of the line.
func (c *Controller) awaitTurn(d decision, place *placeInLine) (releaseSlot, leaveWindow func(), err error) {
	defer c.createLine.leave(d.ref, place)
	ctx := place.ctx
	select {
	case <-place.ahead:
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}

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
