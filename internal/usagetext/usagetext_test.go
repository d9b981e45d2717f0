package usagetext

import (
	"testing"

	"github.com/batchyard/batchyard/api"
)

func TestUsageIsWrittenInUnitsThatSuitItsSize(t *testing.T) {
	measured := func(seconds, cpuSeconds float64, bytes int64) *api.Usage {
		return &api.Usage{Seconds: seconds, CPUSeconds: &cpuSeconds, PeakMemoryBytes: &bytes}
	}
	for name, test := range map[string]struct {
		usage *api.Usage
		want  Text
	}{
		"none":             {nil, Text{}},
		"a pod of its own": {&api.Usage{}, Text{Time: "0s"}},
		"tiny":             {measured(0.0123, 0.0004, 512<<10), Text{"12ms", "<1ms", "512Ki"}},
		"short":            {measured(1.2549, 0, 3<<19), Text{"1.25s", "0s", "1.5Mi"}},
		"long":             {measured(125.4, 7300, 5<<29), Text{"2m5s", "2h1m40s", "2.50Gi"}},
	} {
		if got := Of(test.usage); got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}
