package loop

import (
	"context"
	"sync"

	"github.com/batchyard/batchyard/internal/slots"
)

// SlotLimits say how many tasks may run at once.
type SlotLimits struct {
	PerBatch     int
	PerComponent int
	Total        int
}

// Slots bound the tasks that run at once. Components take turns for them, and so do the batches of a component.
//
// A task takes a slot of its batch, then one of its component, and then a shared one. So however
// many tasks a batch has, only a few stand in its component's line, and only a few of a
// component's stand in the shared line. If each limit is below the next, a batch or a component
// whose tasks all hang still leaves slots for the others.
type Slots struct {
	ofBatch     *slots.Keyed[int64]
	ofComponent *slots.Shared[string]
}

// NewSlots makes slots that are all free.
func NewSlots(limits SlotLimits) *Slots {
	return &Slots{
		ofBatch:     slots.NewKeyed[int64](limits.PerBatch),
		ofComponent: slots.NewShared[string](limits.PerComponent, limits.Total),
	}
}

// Acquire waits for a slot, or until ctx ends. Call release when the task no longer needs it.
// Only the first call of release counts, so a task can defer it and still release early.
func (s *Slots) Acquire(ctx context.Context, component string, batchKey int64) (release func(), err error) {
	releaseBatch, err := s.ofBatch.Acquire(ctx, batchKey)
	if err != nil {
		return nil, err
	}
	releaseComponent, err := s.ofComponent.Acquire(ctx, component)
	if err != nil {
		releaseBatch()
		return nil, err
	}
	return sync.OnceFunc(func() {
		releaseComponent()
		releaseBatch()
	}), nil
}
