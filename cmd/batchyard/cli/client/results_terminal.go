package client

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/rows"
)

// mostMetricColumns is more than any terminal has room for.
const mostMetricColumns = 40

// resultTableForTerminal gives each metric a column, so that none is cut and they can be compared.
// It leaves out the metrics that do not fit, and says so.
func (c *client) resultTableForTerminal(results []api.JobResult, sortedBy string) {
	metrics := metricNames(results, strings.TrimPrefix(sortedBy, "metrics."))
	shown := min(len(metrics), mostMetricColumns)
	headings, table := resultCells(results, metrics[:shown])
	for shown > 1 && !c.out.Fits(headings, table) {
		shown--
		headings, table = resultCells(results, metrics[:shown])
	}
	c.out.Table(headings, table)
	if shown < len(metrics) {
		c.say("note: there is no room for %s; -o csv has every column", firstFew(metrics[shown:], shownFailures))
	}
}

// metricNames lists the metrics in order, but with the given one first.
func metricNames(results []api.JobResult, first string) []string {
	seen := map[string]bool{}
	for _, result := range results {
		for name := range result.Metrics {
			seen[name] = true
		}
	}
	var names []string
	if seen[first] {
		names = append(names, first)
		delete(seen, first)
	}
	return append(names, slices.Sorted(maps.Keys(seen))...)
}

func resultCells(results []api.JobResult, metrics []string) (headings []string, table [][]string) {
	headings = slices.Concat([]string{"INDEX", "ID", "PARAMETERS", "PHASE", "REASON"}, metrics, []string{"RESULT"}, usageHeadings)
	allHaveIDs := !slices.ContainsFunc(results, func(r api.JobResult) bool { return r.JobID == "" })
	for _, r := range results {
		index := fmt.Sprint(r.Index)
		if allHaveIDs {
			index = "" // the empty column is left out
		}
		cells := []string{index, r.JobID, parametersText(r), string(r.Phase), r.Reason}
		for _, name := range metrics {
			cells = append(cells, metricCell(r.Metrics, name))
		}
		cells = append(cells, string(r.Result))
		table = append(table, append(cells, usageCells(r.Usage)...))
	}
	return headings, table
}

// metricCell keeps a whole number whole, and rounds a fraction to six digits.
func metricCell(metrics api.Metrics, name string) string {
	value, reported := metrics[name]
	switch {
	case !reported:
		return ""
	case value == math.Trunc(value):
		return rows.Number(value)
	}
	return strconv.FormatFloat(value, 'g', 6, 64)
}
