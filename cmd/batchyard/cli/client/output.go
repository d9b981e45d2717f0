package client

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/rows"
)

// print writes value in the chosen format, which for people is whatever table writes.
func (c *client) print(value any, table func()) error {
	c.progress.Clear()
	switch c.format {
	case "json", "jsonl":
		encoder := json.NewEncoder(c.out)
		encoder.SetEscapeHTML(false)
		if c.format == "json" {
			encoder.SetIndent("", "  ")
		}
		return encoder.Encode(value)
	case "yaml":
		text, err := yaml.Marshal(value)
		if err == nil {
			_, err = c.out.Write(text)
		}
		return err
	}
	table()
	return nil
}

func tableRows[T any](entries []T, cells func(T) []string) [][]string {
	table := make([][]string, len(entries))
	for i, entry := range entries {
		table[i] = cells(entry)
	}
	return table
}

// batchState is the most telling of a batch's outcome, hold and condition.
func batchState(b api.BatchStatus) string {
	if b.Suspended && b.Outcome == "" {
		return "Suspended"
	}
	return cmp.Or(string(b.Outcome), string(b.Condition))
}

func jobEnded(job api.JobStatus) bool {
	return job.Phase != api.PhaseWaiting && job.Phase != api.PhaseActive
}

func age(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return display.Duration(time.Since(t))
}

func moment(t time.Time) string {
	switch {
	case t.IsZero():
		return ""
	case time.Until(t) > time.Second:
		return fmt.Sprintf("%s (in %s)", t.Local().Format(time.DateTime), display.Duration(time.Until(t)))
	}
	return fmt.Sprintf("%s (%s ago)", t.Local().Format(time.DateTime), age(t))
}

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

func joinFilled(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

func (c *client) batchTable(batches []api.BatchStatus) {
	c.out.Table([]string{"NAME", "ID", "STATUS", "DONE", "FAILED", "AGE", "TOOK"}, tableRows(batches, func(b api.BatchStatus) []string {
		return []string{
			b.Name, b.BatchID, batchState(b), fmt.Sprintf("%d/%d", b.Counts.Total-b.Counts.Waiting-b.Counts.Active, b.Counts.Total),
			number(optional(b.Counts.Failed)), age(timeOf(b.Created)), runTime(timeOf(b.Started), timeOf(b.Ended)),
		}
	}))
}

func (c *client) jobTable(jobs []api.JobStatus) {
	c.out.Table([]string{"NAME", "ID", "STATUS", "REASON", "AGE", "TOOK"}, tableRows(jobs, func(j api.JobStatus) []string {
		return []string{j.Name, j.JobID, string(j.Status), j.Reason, age(j.Submitted), runTime(timeOf(j.Started), timeOf(j.Ended))}
	}))
}

// memberTable shortens each name to the part that follows the batch's.
func (c *client) memberTable(jobs []api.JobStatus) {
	c.out.Table([]string{"JOB", "ID", "STATUS", "REASON", "ATTEMPT", "TOOK", "MESSAGE"}, tableRows(jobs, func(j api.JobStatus) []string {
		return []string{
			suffix(j.Name), j.JobID, string(j.Status), j.Reason, number(&j.Attempt), runTime(timeOf(j.Started), timeOf(j.Ended)),
			joinFilled(" ", cmp.Or(j.Message, reportText(j.Report)), reportErrorText(j.ReportError)),
		}
	}))
}

func reportErrorText(reportError string) string {
	if reportError == "" {
		return ""
	}
	return "Report error: " + reportError
}

func reportText(report *api.Report) string {
	switch {
	case report == nil:
		return ""
	case report.Progress == nil:
		return report.Message
	}
	return joinFilled(" ", fmt.Sprintf("%d%%", percent(*report.Progress)), report.Message)
}

// percent rounds to the nearest, but keeps 100 for what is complete.
func percent(progress float64) int {
	if progress >= 1 {
		return 100
	}
	return min(99, int(math.Round(100*progress)))
}
