package podlog

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

const (
	concurrentReads = 32
	// readsPerNode keeps one node that does not answer from taking all the slots.
	readsPerNode = 8
)

// readSlots bounds how many ended pods' logs are read at once, in all and from each node.
type readSlots struct {
	total *semaphore.Weighted

	mu     sync.Mutex
	byNode map[string]*nodeSlots // only nodes that have users, since nodes come and go
}

type nodeSlots struct {
	slots *semaphore.Weighted
	users int // reads that hold one or wait for one
}

func newReadSlots() *readSlots {
	return &readSlots{total: semaphore.NewWeighted(concurrentReads), byNode: map[string]*nodeSlots{}}
}

// acquire waits until a log may be read from the node. Call free when the read is over.
func (r *readSlots) acquire(ctx context.Context, nodeName string) (free func(), err error) {
	node := r.join(nodeName)
	// The node's slot comes first, so that reads queued for a slow node hold none of the shared ones.
	if err := node.slots.Acquire(ctx, 1); err != nil {
		r.leave(nodeName)
		return nil, err
	}
	if err := r.total.Acquire(ctx, 1); err != nil {
		node.slots.Release(1)
		r.leave(nodeName)
		return nil, err
	}
	return func() {
		r.total.Release(1)
		node.slots.Release(1)
		r.leave(nodeName)
	}, nil
}

func (r *readSlots) join(nodeName string) *nodeSlots {
	r.mu.Lock()
	defer r.mu.Unlock()
	node := r.byNode[nodeName]
	if node == nil {
		node = &nodeSlots{slots: semaphore.NewWeighted(readsPerNode)}
		r.byNode[nodeName] = node
	}
	node.users++
	return node
}

func (r *readSlots) leave(nodeName string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	node := r.byNode[nodeName]
	node.users--
	if node.users == 0 {
		delete(r.byNode, nodeName)
	}
}
