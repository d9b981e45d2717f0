package client

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/batchyard/batchyard/api"
)

const (
	secondsPerHour = 3600
	bytesPerGiB    = 1 << 30
)

// An hoursColumn shows some resources' seconds as hours.
type hoursColumn struct {
	heading string
	unit    float64 // how much of the resource counts as one
	has     func(resource string) bool
}

var hoursColumns = []hoursColumn{
	{heading: "JOB-HOURS", unit: 1, has: func(resource string) bool { return resource == "jobs" }},
	{heading: "CPU-HOURS", unit: 1, has: func(resource string) bool { return resource == "cpu" }},
	{heading: "GIB-HOURS", unit: bytesPerGiB, has: func(resource string) bool { return resource == "memory" }},
	// Each maker has its own name, such as nvidia.com/gpu and amd.com/gpu.
	{heading: "GPU-HOURS", unit: 1, has: func(resource string) bool { return strings.HasSuffix(resource, "/gpu") }},
}

// text is empty for no use at all, so that a terminal leaves out a column that nobody has used.
func (column hoursColumn) text(resourceSeconds map[string]float64) string {
	var hours float64
	for resource, seconds := range resourceSeconds {
		if column.has(resource) {
			hours += seconds / column.unit / secondsPerHour
		}
	}
	switch {
	case hours == 0:
		return ""
	case hours < 0.00001:
		return "<0.00001"
	case hours < 0.995:
		// Two significant digits, so that a short trial shows too. The smallest figure is no wider than its heading.
		decimals := 1 - int(math.Floor(math.Log10(hours)))
		return fmt.Sprintf("%.*f", decimals, hours)
	}
	return fmt.Sprintf("%.1f", hours)
}

// usageTable lays out the rows, and their total below them.
func usageTable(usage []api.UsageRow, byLabel, daily bool) (headings []string, table [][]string) {
	headings = []string{"OWNER", "JOBS"}
	if byLabel {
		headings[0] = "LABEL"
	}
	for _, column := range hoursColumns {
		headings = append(headings, column.heading)
	}
	if daily {
		headings = slices.Insert(headings, 0, "DAY")
	}
	addRow := func(name string, row api.UsageRow) {
		cells := []string{name, strconv.FormatInt(row.Jobs, 10)}
		for _, column := range hoursColumns {
			cells = append(cells, column.text(row.ResourceSeconds))
		}
		if daily {
			cells = slices.Insert(cells, 0, row.Day)
		}
		table = append(table, cells)
	}

	shared := namesOfSeveralOwners(usage)
	total := api.UsageRow{ResourceSeconds: map[string]float64{}}
	for _, row := range usage {
		name := row.Key
		switch {
		case name == "":
			name = "(none)"
		case shared[name] && row.Owner != "":
			name += " (" + row.Owner + ")"
		}
		addRow(name, row)
		total.Jobs += row.Jobs
		for resource, seconds := range row.ResourceSeconds {
			total.ResourceSeconds[resource] += seconds
		}
	}
	addRow("(total)", total)
	return headings, table
}

// namesOfSeveralOwners finds the names that do not say which owner is meant.
func namesOfSeveralOwners(usage []api.UsageRow) map[string]bool {
	owners := map[string]string{}
	shared := map[string]bool{}
	for _, row := range usage {
		if earlier, seen := owners[row.Key]; seen && earlier != row.Owner {
			shared[row.Key] = true
		}
		owners[row.Key] = row.Owner
	}
	return shared
}

// resourcesWithoutColumn names what was used and is not in the table.
func resourcesWithoutColumn(usage []api.UsageRow) []string {
	others := map[string]bool{}
	for _, row := range usage {
		for resource := range row.ResourceSeconds {
			if !slices.ContainsFunc(hoursColumns, func(column hoursColumn) bool { return column.has(resource) }) {
				others[resource] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(others))
}
