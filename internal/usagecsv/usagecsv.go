// Package usagecsv writes rows of usage as CSV that is safe to open in a spreadsheet.
package usagecsv

import (
	"encoding/csv"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/batchyard/batchyard/api"
)

// Columns says which of the optional columns to write. They follow from the query, so a reply with no rows has them too.
type Columns struct {
	Day   bool // the rows are daily
	Owner bool // the rows are by owner
}

// Write writes a header and the rows. The columns are day, key, owner and jobs, and
// then one for each resource that any row has, such as cpu_seconds, in order of name.
func Write(w io.Writer, rows []api.UsageRow, columns Columns) error {
	resources := resourcesOf(rows)
	header := append(columns.texts("day", "key", "owner"), "jobs")
	for _, resource := range resources {
		header = append(header, asText(resource+"_seconds"))
	}

	records := [][]string{header}
	for _, row := range rows {
		record := append(columns.texts(row.Day, row.Key, row.Owner), strconv.FormatInt(row.Jobs, 10))
		for _, resource := range resources {
			record = append(record, strconv.FormatFloat(row.ResourceSeconds[resource], 'f', -1, 64))
		}
		records = append(records, record)
	}
	return csv.NewWriter(w).WriteAll(records)
}

// texts gives the first cells of a line.
func (c Columns) texts(day, key, owner string) []string {
	var cells []string
	if c.Day {
		cells = append(cells, asText(day))
	}
	cells = append(cells, asText(key))
	if c.Owner {
		cells = append(cells, asText(owner))
	}
	return cells
}

func resourcesOf(rows []api.UsageRow) []string {
	all := map[string]float64{}
	for _, row := range rows {
		maps.Copy(all, row.ResourceSeconds)
	}
	return slices.Sorted(maps.Keys(all))
}

// formulaSigns make a spreadsheet read a cell as a formula. Some also take the full-width forms.
const formulaSigns = "=+-@＝＋－＠"

// asText keeps a spreadsheet from running a name as a formula, by putting an apostrophe before the sign.
// It does so after a semicolon, a tab or a line break too, since some spreadsheets begin a new cell there.
func asText(cell string) string {
	var safe strings.Builder
	mayBeginCell := true
	for _, r := range cell {
		if mayBeginCell && strings.ContainsRune(formulaSigns, r) {
			safe.WriteByte('\'')
		}
		safe.WriteRune(r)
		if r != ' ' && r != '"' {
			mayBeginCell = strings.ContainsRune(";\t\r\n", r)
		}
	}
	return safe.String()
}
