package batch

import (
	"cmp"
	"math"

	"github.com/batchyard/batchyard/api"
)

// usage adds up what the program used in those of the attempt's runs that have ended. It is nil if none has.
func (a *Attempt) usage() *api.Usage {
	var usage *api.Usage
	for _, pod := range a.Pods {
		if pod.Started.IsZero() || pod.Ended.IsZero() {
			continue
		}
		if usage == nil {
			usage = &api.Usage{}
		}

		measured := pod.Shared
		if measured.PeakMemoryBytes == 0 {
			usage.Seconds += cmp.Or(measured.Seconds, max(0, pod.Ended.Sub(pod.Started).Seconds()))
			continue
		}
		usage.Seconds += measured.Seconds
		if usage.CPUSeconds == nil {
			usage.CPUSeconds = new(float64)
			usage.PeakMemoryBytes = new(int64)
		}
		*usage.CPUSeconds = toMicroseconds(*usage.CPUSeconds + measured.CPUSeconds)
		*usage.PeakMemoryBytes = max(*usage.PeakMemoryBytes, measured.PeakMemoryBytes)
	}
	if usage != nil {
		usage.Seconds = toMicroseconds(usage.Seconds)
	}
	return usage
}

// toMicroseconds drops the digits that adding floating-point numbers leaves behind.
func toMicroseconds(seconds float64) float64 { return math.Round(seconds*1e6) / 1e6 }
