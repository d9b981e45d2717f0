package server

import (
	"github.com/batchyard/batchyard/store"
)

// checkNewPriority refuses to change a batch's priority to one above the caller's maxPriority. priority may be nil.
func (c *call) checkNewPriority(batchName string, priority *int32) error {
	if priority == nil {
		return nil
	}
	if problems := c.submitter().CheckPriority(*priority); problems != nil {
		return problems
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
