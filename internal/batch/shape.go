package batch

import (
	"fmt"
	"hash/fnv"
	"maps"
	"math"
	"slices"

	"github.com/batchyard/batchyard/api"
)

// ShapeOf is equal for jobs that are likely to start, or be stuck, together.
// Amounts are rounded up in steps of 9%, or a sweep over memory sizes would
// give each job a bound on starting Jobs to itself.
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
	fmt.Fprintf(hash, "%s\n%s\n%s\n%s\n%s", resolved.Image, node.Gpu, node.GpuCount, runtime.Architecture, runtime.NodeType)
	for side, list := range []api.ResourceList{resources.Requests, resources.Limits} {
		for _, name := range slices.Sorted(maps.Keys(list)) {
			if amount, ok := ParseAmount(list[name]); ok && !amount.IsZero() {
				fmt.Fprintf(hash, "\n%d %s %d", side, name, int(math.Ceil(8*math.Log2(amount.AsApproximateFloat64()))))
			}
		}
	}
	return int64(hash.Sum64())
}
