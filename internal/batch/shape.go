package batch

import (
	"fmt"
	"hash/fnv"
	"maps"
	"math"
	"slices"

	"github.com/batchyard/batchyard/api"
)

// ShapeOf hashes the settings that decide whether a pod can start: its image,
// placement and resources. Jobs of one shape are likely to start, or be stuck,
// together, so the allocator slows each shape by itself and lets the others pass.
func ShapeOf(resolved Settings) int64 {
	var node api.Node
	var runtime api.Runtime
	var resources api.Resources
	if resolved.Node != nil {
		node = *resolved.Node
	}
	if resolved.Runtime != nil {
		runtime = *resolved.Runtime
	}
	if resolved.Resources != nil {
		resources = *resolved.Resources
	}
	hash := fnv.New64a()
	fmt.Fprintf(hash, "%s\n%s\n%s\n%s\n%s",
		resolved.Image, node.Gpu, node.GpuCount, runtime.Architecture, runtime.NodeType)
	for side, list := range []api.ResourceList{resources.Requests, resources.Limits} {
		for _, name := range slices.Sorted(maps.Keys(list)) {
			if amount, ok := ParseAmount(list[name]); ok && !amount.IsZero() {
				fmt.Fprintf(hash, "\n%d %s %d", side, name, sizeClass(amount.AsApproximateFloat64()))
			}
		}
	}
	return int64(hash.Sum64())
}

// sizeClass rounds an amount up, in steps of 9%. Without it, a batch that tries many
// memory sizes would have a shape for each job, and maxStarting would hold none back.
func sizeClass(amount float64) int {
	const stepsPerDoubling = 8
	return int(math.Ceil(stepsPerDoubling * math.Log2(amount)))
}
