package rows

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/batchyard/batchyard/api"
)

// SortResults orders results by a column that WriteResults would write, or by "index".
// Numbers come before text and empty cells come last, in either direction. Equal cells keep their order.
func SortResults(results []api.JobResult, column string, descending bool) error {
	header, lines := resultCells(results)
	if !slices.Contains(header, "index") {
		header = append(header, "index")
		for i, result := range results {
			lines[i] = append(lines[i], fmt.Sprint(result.Index))
		}
	}
	at := slices.Index(header, column)
	if at < 0 {
		at = slices.Index(header, "metrics."+column) // a table shows a metric by its name alone
	}
	if at < 0 {
		return fmt.Errorf("there is no column %q to sort by; the columns are %.2000s", column, strings.Join(header, ", "))
	}

	keys := make([]sortKey, len(results))
	for i, result := range results {
		keys[i] = newSortKey(lines[i][at], result)
	}
	slices.SortStableFunc(keys, func(a, b sortKey) int {
		order := cmp.Or(cmp.Compare(a.number, b.number), strings.Compare(a.text, b.text))
		if descending {
			order = -order
		}
		return cmp.Or(cmp.Compare(a.kind, b.kind), order)
	})
	for i, key := range keys {
		results[i] = key.result
	}
	return nil
}

// The kinds of cell, in the order in which they are sorted.
const (
	numberCell = iota
	textCell
	emptyCell
)

type sortKey struct {
	kind   int
	number float64
	text   string
	result api.JobResult
}

func newSortKey(cell string, result api.JobResult) sortKey {
	number, err := strconv.ParseFloat(strings.TrimSpace(cell), 64)
	switch {
	case blank(cell):
		return sortKey{kind: emptyCell, result: result}
	case err == nil && !math.IsNaN(number):
		return sortKey{kind: numberCell, number: number, result: result}
	}
	return sortKey{kind: textCell, text: cell, result: result}
}
