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

// ElasticResources are those of which a container with no limit may use all that its node has.
var ElasticResources = []string{"cpu", "memory", "ephemeral-storage"}

const (
	// maxAmountBytes is ample for any real quantity.
	maxAmountBytes = 32
	// maxAmount and maxRaisedMemory keep amounts well inside an int64.
	maxAmount       = 1 << 62
	maxRaisedMemory = 1 << 60
)

// ParseAmount reads a quantity that is not negative. It bounds the text first,
// because Kubernetes' parser would work out 1e-999999999 digit by digit.
func ParseAmount(text string) (resource.Quantity, bool) {
	if len(text) > maxAmountBytes || !strings.ContainsAny(text, "0123456789") {
		return resource.Quantity{}, false
	}
	if exponent := strings.IndexAny(text, "eE"); exponent >= 0 && len(text)-exponent > len("e+18") {
		return resource.Quantity{}, false
	}
	amount, err := resource.ParseQuantity(text)
	return amount, err == nil && amount.Sign() >= 0 && amount.CmpInt64(maxAmount) <= 0
}

// AmountExceeds reports whether quantity a is above b. It is false if either is absent or malformed.
func AmountExceeds(a, b string) bool {
	left, okLeft := ParseAmount(a)
	right, okRight := ParseAmount(b)
	return okLeft && okRight && left.Cmp(right) > 0
}

// mergeResources lays one set of requests and limits over another, name by name. The result has maps of its own.
func mergeResources(over, under *api.Resources) *api.Resources {
	if over == nil && under == nil {
		return nil
	}
	var none api.Resources
	over = cmp.Or(over, &none)
	under = cmp.Or(under, &none)
	return &api.Resources{
		Limits:   mergeMaps(over.Limits, under.Limits),
		Requests: mergeMaps(over.Requests, under.Requests),
	}
}

// resolveResources gives the resources that a job's container gets.
func (r *Revision) resolveResources(requested *api.Resources) *api.Resources {
	if requested == nil && r.Settings.Resources == nil && len(r.MaxResources) == 0 {
		return nil
	}

	// 1. Requested resources replace the component's as a whole.
	component := cmp.Or(r.Settings.Resources, &api.Resources{})
	chosen := cmp.Or(requested, component)
	requests := statedAmounts(chosen.Requests)
	limits := statedAmounts(chosen.Limits)

	// 2. A request for more memory than the component's limit is its own limit, unless one is given.
	if limits["memory"] == "" && AmountExceeds(requests["memory"], component.Limits["memory"]) {
		limits["memory"] = requests["memory"]
	}

	// 3. Where there is no limit, the component's maxResources is the limit. Otherwise
	// a job could exceed that ceiling by stating nothing. To a kubelet, 0 is no limit.
	for _, name := range ElasticResources {
		ceiling := r.MaxResources[name]
		if ceiling == "" || AmountExceeds(limits[name], "0") {
			continue
		}
		limits[name] = ceiling
		// Left out, the request would default to the limit and reserve the whole ceiling.
		requests[name] = cmp.Or(requests[name], component.Requests[name], "0")
	}

	// Merging with nothing turns an empty list into nil.
	return &api.Resources{Requests: mergeMaps(requests, nil), Limits: mergeMaps(limits, nil)}
}

// statedAmounts copies a list without its empty amounts, by which a job removes its batch's default.
func statedAmounts(list api.ResourceList) api.ResourceList {
	stated := make(api.ResourceList, len(list))
	maps.Copy(stated, list)
	maps.DeleteFunc(stated, func(_, amount string) bool { return amount == "" })
	return stated
}

// GPUCount is how many GPUs the node setting asks for: one if it names only types.
// A runtime's nodeType takes the place of the node setting, and then the count is 0.
func GPUCount(s Settings) int64 {
	hasNodeType := s.Runtime != nil && s.Runtime.NodeType != ""
	if s.Node == nil || hasNodeType {
		return 0
	}
	if s.Node.GpuCount == "" && strings.Trim(s.Node.Gpu, ", ") != "" {
		return 1
	}
	count, _ := strconv.ParseInt(s.Node.GpuCount, 10, 32) // empty is none
	return count
}

// GPUTypes splits a node's gpu setting into the types wanted and those excluded, which have a leading "-".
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
	raises := factor > 1 // false for NaN too
	if resources == nil || !raises {
		return nil
	}
	raised := mergeResources(resources, nil) // a copy
	grew := false
	for _, list := range []api.ResourceList{raised.Requests, raised.Limits} {
		before, ok := ParseAmount(list["memory"])
		if !ok || before.IsZero() {
			continue
		}
		bytes := min(math.Round(before.AsApproximateFloat64()*factor), maxRaisedMemory)
		after := resource.NewQuantity(int64(bytes), before.Format).String()
		if AmountExceeds(after, ceiling["memory"]) {
			after = ceiling["memory"]
		}
		if AmountExceeds(after, list["memory"]) {
			list["memory"] = after
			grew = true
		}
	}
	if !grew {
		return nil
	}
	return raised
}
