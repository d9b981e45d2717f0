package podlog

import "github.com/batchyard/batchyard/internal/slots"

const (
	concurrentReads = 32
	// readsPerNode keeps one node that does not answer from taking all the slots.
	readsPerNode = 8
)

// newReadSlots bounds how many ended pods' logs are read at once, in all and from each node.
func newReadSlots() *slots.Shared[string] {
	return slots.NewShared[string](readsPerNode, concurrentReads)
}
