// Package usagetext writes what a job's program used for people to read, in the CLI and the console.
package usagetext

import (
	"fmt"
	"time"

	"github.com/batchyard/batchyard/api"
)

// A Text is a usage in words. What was not measured is empty.
type Text struct {
	Time       string
	CPU        string
	PeakMemory string
}

// Of describes a usage, which may be nil.
func Of(usage *api.Usage) Text {
	if usage == nil {
		return Text{}
	}
	text := Text{Time: duration(usage.Seconds)}
	if usage.CPUSeconds != nil {
		text.CPU = duration(*usage.CPUSeconds)
	}
	if usage.PeakMemoryBytes != nil {
		text.PeakMemory = size(*usage.PeakMemoryBytes)
	}
	return text
}

// duration keeps the fractions of a second where they matter: "12ms", "1.25s", "2m5s".
func duration(seconds float64) string {
	d := time.Duration(seconds * float64(time.Second))
	switch {
	case d > 0 && d < time.Millisecond:
		return "<1ms"
	case d < time.Second:
		return d.Round(time.Millisecond).String()
	case d < time.Minute:
		return d.Round(10 * time.Millisecond).String()
	}
	return d.Round(time.Second).String()
}

// size uses Kubernetes' units, so that it can be compared with a memory limit: "512Ki", "1.5Mi".
func size(bytes int64) string {
	switch {
	case bytes < 1<<20:
		return fmt.Sprintf("%.0fKi", float64(bytes)/(1<<10))
	case bytes < 1<<30:
		return fmt.Sprintf("%.1fMi", float64(bytes)/(1<<20))
	}
	return fmt.Sprintf("%.2fGi", float64(bytes)/(1<<30))
}
