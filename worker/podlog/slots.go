package podlog

import (
	"context"

	"github.com/batchyard/batchyard/internal/slots"
)

const (
	concurrentReads = 32
	// readsPerNode keeps one node that does not answer from taking all the slots.
	readsPerNode = 8
)

// readSlots bounds how many ended pods' logs are read at once, in all and from each node.
// Only a few of a component's reads stand in a node's line, so components take turns there.
type readSlots struct {
	ofComponent *slots.Keyed[componentOnNode]
	ofNode      *slots.Shared[string]
}

type componentOnNode struct{ component, node string }

func newReadSlots() *readSlots {
	return &readSlots{
		ofComponent: slots.NewKeyed[componentOnNode](readsPerNode),
		ofNode:      slots.NewShared[string](readsPerNode, concurrentReads),
	}
}

// acquire waits until a log may be read from the node. Call free when the read is over.
func (r *readSlots) acquire(ctx context.Context, component, node string) (free func(), err error) {
	freeOwn, err := r.ofComponent.Acquire(ctx, componentOnNode{component: component, node: node})
	if err != nil {
		return nil, err
	}
	freeNode, err := r.ofNode.Acquire(ctx, node)
	if err != nil {
		freeOwn()
		return nil, err
	}
	return func() {
		freeNode()
		freeOwn()
	}, nil
}
