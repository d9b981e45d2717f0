package client

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/rows"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/usagetext"
)

// batchState describes a batch in one word: its outcome if it has one, else SetAside, Suspended or its condition.
func batchState(b api.BatchStatus) string {
	if b.Reason == batch.ReasonSetAside {
		return b.Reason
	}
	if b.Suspended && b.Outcome == "" {
		return "Suspended"
	}
	return cmp.Or(string(b.Outcome), string(b.Condition))
}

func jobEnded(job api.JobStatus) bool {
	return job.Phase != api.PhaseWaiting && job.Phase != api.PhaseActive
}

func unfinished(counts api.Counts) int { return counts.Waiting + counts.Active }

// reasonText says why a job is in its phase.
func reasonText(job api.JobStatus) string { return joinNonEmpty(": ", job.Reason, job.Message) }

func reportText(report *api.Report) string {
	switch {
	case report == nil:
		return ""
	case report.Progress == nil:
		return report.Message
	}
	return joinNonEmpty(" ", fmt.Sprintf("%d%%", percent(*report.Progress)), report.Message)
}

func reportErrorText(reportError string) string {
	if reportError == "" {
		return ""
	}
	return "Report error: " + reportError
}

func outputErrorText(outputError string) string {
	if outputError == "" {
		return ""
	}
	return "Output error: " + outputError
}

// usageHeadings name the cells that usageCells gives.
var usageHeadings = []string{"TIME", "CPU", "MEMORY"}

func usageCells(usage *api.Usage) []string {
	text := usagetext.Of(usage)
	return []string{text.Time, text.CPU, text.PeakMemory}
}

// percent rounds to the nearest, but keeps 100 for what is complete.
func percent(progress float64) int {
	if progress >= 1 {
		return 100
	}
	return min(99, int(math.Round(100*progress)))
}

// timeOf gives the zero time for one that is absent.
func timeOf(t *time.Time) time.Time {
	if t == nil {
		return time.Time{}
	}
	return *t
}

func age(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return display.Duration(time.Since(t))
}

// timeAndAge gives a local time and how far away it is, as in "2026-05-01 12:00:00 (5m00s ago)".
func timeAndAge(t time.Time) string {
	switch {
	case t.IsZero():
		return ""
	case time.Until(t) > time.Second:
		return fmt.Sprintf("%s (in %s)", t.Local().Format(time.DateTime), display.Duration(time.Until(t)))
	}
	return fmt.Sprintf("%s (%s ago)", t.Local().Format(time.DateTime), age(t))
}

// runTime is how long something ran, or has run so far. It is empty if it has not started.
func runTime(started, ended time.Time) string {
	if started.IsZero() || ended.IsZero() {
		return age(started)
	}
	return display.Duration(ended.Sub(started))
}

// number is empty for a value that is absent.
func number[N int | int32](n *N) string {
	if n == nil {
		return ""
	}
	return fmt.Sprint(*n)
}

func yesOrBlank(set bool) string {
	if set {
		return "yes"
	}
	return ""
}

// pairs writes a map as "a=1 b=2", sorted by key.
func pairs[V any](values map[string]V, text func(V) string) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		parts = append(parts, key+"="+text(values[key]))
	}
	return strings.Join(parts, " ")
}

func textPairs(values map[string]string) string {
	return pairs(values, func(value string) string { return value })
}

func metricPairs(metrics api.Metrics) string { return pairs(metrics, rows.Number) }

// firstFew lists up to limit names, and counts the rest.
func firstFew(names []string, limit int) string {
	if len(names) <= limit {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
}

func joinNonEmpty(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
