package server

import (
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/store"
)

// limitPriority holds a submission to the caller's maxPriority. copyOf is the batch that it is copied from, if any.
//
// A priority of 0 is one that was left out. Under a negative limit it is lowered and
// not refused, or a client that knows nothing of priorities could submit nothing at all.
func (c *call) limitPriority(submission *batch.Submission, copyOf string) error {
	limit := c.limits().MaxPriority
	switch {
	case limit == nil || submission.Priority <= *limit:
		return nil
	case submission.Priority == 0:
		submission.Priority = *limit
		return nil
	case copyOf != "":
		return invalid("priority", "a copy keeps the priority of batch %s, %d, which is above the maxPriority of %d that %s has",
			copyOf, submission.Priority, *limit, c.caller.Name)
	default:
		return c.priorityTooHigh(submission.Priority, *limit)
	}
}

// checkNewPriority refuses to change a batch's priority to one above the caller's maxPriority. priority may be nil.
func (c *call) checkNewPriority(batchName string, priority *int32) error {
	if priority == nil {
		return nil
	}
	if limit := c.limits().MaxPriority; limit != nil && *priority > *limit {
		return c.priorityTooHigh(*priority, *limit)
	}

	limit := c.maxPriorityOverOthers()
	if limit == nil || *priority <= *limit {
		return nil
	}
	onlyOwn := store.WithScope(c.ctx, store.Scope{Owner: c.owner(), SeesOthers: true})
	_, err := c.server.store.Batch(onlyOwn, c.view(), batchName)
	if forbidden(err) {
		return invalid("priority", "%d is above the maxPriority of %d that %s has for other owners' batches",
			*priority, *limit, c.caller.Name)
	}
	return err
}

// maxPriorityOverOthers leaves out the grants with scope own, which do not count for another owner's batch.
func (c *call) maxPriorityOverOthers() *int32 {
	return c.caller.OverOthers().LimitsIn(c.component.Name).MaxPriority
}

func (c *call) priorityTooHigh(priority, limit int32) error {
	return invalid("priority", "%d is above the maxPriority of %d that %s has", priority, limit, c.caller.Name)
}
