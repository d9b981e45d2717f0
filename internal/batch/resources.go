package batch

import (
	"cmp"
	"maps"
	"math"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/batchyard/batchyard/api"
)

// A container with no limit on one of these may use all that its node has.
var ElasticResources = []string{"cpu", "memory", "ephemeral-storage"}

// ParseAmount reads a quantity that is not negative. It bounds the text first,
// because Kubernetes' parser would work out 1e-999999999 digit by digit.
func ParseAmount(text string) (resource.Quantity, bool) {
	if len(text) > 32 || !strings.ContainsAny(text, "0123456789") {
		return resource.Quantity{}, false
	}
	if at := strings.IndexAny(text, "eE"); at >= 0 && len(text)-at > len("e+18") {
		return resource.Quantity{}, false
	}
	amount, err := resource.ParseQuantity(text)
	return amount, err == nil && amount.Sign() >= 0 && amount.CmpInt64(1<<62) <= 0
}

// AmountExceeds compares two quantities. It is false if either is absent or malformed.
func AmountExceeds(a, b string) bool {
	left, okLeft := ParseAmount(a)
	right, okRight := ParseAmount(b)
	return okLeft && okRight && left.Cmp(right) > 0
}

func mergeResources(over, under *api.Resources) *api.Resources {
	if over == nil && under == nil {
		return nil
	}
	var none api.Resources
	over, under = cmp.Or(over, &none), cmp.Or(under, &none)
	return &api.Resources{Limits: keysOver(over.Limits, under.Limits), Requests: keysOver(over.Requests, under.Requests)}
}

func (r *Revision) resolveResources(requested *api.Resources) *api.Resources {
	if requested == nil && r.Settings.Resources == nil && len(r.MaxResources) == 0 {
		return nil
	}
	own := cmp.Or(r.Settings.Resources, &api.Resources{})
	chosen := cmp.Or(requested, own)
	requests, limits := statedAmounts(chosen.Requests), statedAmounts(chosen.Limits)
	if limits["memory"] == "" && AmountExceeds(requests["memory"], own.Limits["memory"]) {
		limits["memory"] = requests["memory"]
	}
	for _, name := range ElasticResources {
		ceiling := r.MaxResources[name]
		if ceiling == "" || AmountExceeds(limits[name], "0") { // to a kubelet, 0 is no limit
			continue
		}
		limits[name] = ceiling
		// Left out, the request would default to the limit and reserve the whole ceiling.
		requests[name] = cmp.Or(requests[name], own.Requests[name], "0")
	}
	return &api.Resources{Requests: keysOver(requests, nil), Limits: keysOver(limits, nil)}
}

func statedAmounts(list api.ResourceList) api.ResourceList {
	stated := make(api.ResourceList, len(list))
	maps.Copy(stated, list)
	maps.DeleteFunc(stated, func(_, amount string) bool { return amount == "" })
	return stated
}

// GPUCount is how many GPUs the node setting asks for: one if it names only types.
func GPUCount(s Settings) int64 {
	if s.Node == nil || s.Runtime != nil && s.Runtime.NodeType != "" {
		return 0
	}
	if s.Node.GpuCount == "" && strings.Trim(s.Node.Gpu, ", ") != "" {
		return 1
	}
	count, _ := strconv.ParseInt(s.Node.GpuCount, 10, 32) // empty is none
	return count
}

// GPUTypes splits a node's gpu setting into the types wanted and those excluded.
func GPUTypes(list string) (wanted, excluded []string) {
	for name := range strings.SplitSeq(list, ",") {
		name = strings.TrimSpace(name)
		if rest, found := strings.CutPrefix(name, "-"); found {
			excluded = append(excluded, rest)
		} else if name != "" {
			wanted = append(wanted, name)
		}
	}
	return wanted, excluded
}

// RaiseMemory multiplies the memory request and limit, up to the ceiling. It
// returns nil if neither grows.
func RaiseMemory(resources *api.Resources, factor float64, ceiling api.ResourceList) *api.Resources {
	if resources == nil || !(factor > 1) {
		return nil
	}
	raised, grew := mergeResources(resources, nil), false
	for _, list := range []api.ResourceList{raised.Requests, raised.Limits} {
		before, ok := ParseAmount(list["memory"])
		if !ok || before.IsZero() {
			continue
		}
		bytes := min(math.Round(before.AsApproximateFloat64()*factor), 1<<60)
		after := resource.NewQuantity(int64(bytes), before.Format).String()
		if AmountExceeds(after, ceiling["memory"]) {
			after = ceiling["memory"]
		}
		if AmountExceeds(after, list["memory"]) {
			list["memory"], grew = after, true
		}
	}
	if !grew {
		return nil
	}
	return raised
}
