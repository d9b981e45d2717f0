package console

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/batchyard/batchyard/api"
)

const (
	// maxTableBytes is roughly the most memory that a table takes. 100,000 jobs with about 25 values each fit.
	maxTableBytes = 64 << 20
	// A job has at most 64 metrics, but each job could give them other names.
	maxMetricColumns    = 64
	maxParameterColumns = 32
	// A payload longer than this is data, and not a row of a sweep.
	maxParameterBytes = 4 << 10
)

// A metricsTable holds a batch's parameters and metrics, with a row for each job.
type metricsTable struct {
	rows       []metricsRow
	metrics    map[string]int // the position of each name in a row's metrics
	parameters map[string]int // and in its parameters

	bytes          int  // an estimate of the rows' memory
	columnsLeftOut bool // whether there were more names than columns
}

// A metricsRow is one job. Its slices end with the columns that were known when it was added.
type metricsRow struct {
	Name  string
	JobID string
	Index int32
	Phase api.Phase

	metrics    []float64 // NaN where it has none, which JSON cannot carry
	parameters []string  // empty where it has none
}

func newMetricsTable() *metricsTable {
	return &metricsTable{metrics: map[string]int{}, parameters: map[string]int{}}
}

// full reports whether the table has used up its memory.
func (t *metricsTable) full() bool { return t.bytes >= maxTableBytes }

func (t *metricsTable) add(row metricsRow, metrics api.Metrics, payload string) {
	const rowBytes, numberBytes, stringBytes = 128, 8, 24
	parameters := parametersOf(payload)
	metricsFit := addColumns(t.metrics, metrics, maxMetricColumns)
	parametersFit := addColumns(t.parameters, parameters, maxParameterColumns)
	if !metricsFit || !parametersFit {
		t.columnsLeftOut = true
	}
	row.metrics = inColumns(t.metrics, metrics, math.NaN())
	row.parameters = inColumns(t.parameters, parameters, "")
	t.rows = append(t.rows, row)

	t.bytes += rowBytes + len(row.Name) + len(row.JobID) + numberBytes*len(row.metrics)
	for _, text := range row.parameters {
		t.bytes += stringBytes + len(text)
	}
}

// addColumns gives each new name a position, and reports whether all had room.
// It takes them in order, so that the same ones are left out each time.
func addColumns[V any](positions map[string]int, values map[string]V, limit int) bool {
	var added []string
	for name := range values {
		if _, known := positions[name]; !known {
			added = append(added, name)
		}
	}
	slices.Sort(added)
	for _, name := range added {
		if len(positions) == limit {
			return false
		}
		positions[name] = len(positions)
	}
	return true
}

func inColumns[V any](positions map[string]int, values map[string]V, missing V) []V {
	if len(values) == 0 {
		return nil
	}
	row := slices.Repeat([]V{missing}, len(positions))
	for name, value := range values {
		if position, known := positions[name]; known {
			row[position] = value
		}
	}
	return row
}

// parametersOf reads a payload that is a flat JSON object, as a row of a sweep is. Any other has no parameters.
func parametersOf(payload string) map[string]string {
	if payload == "" || len(payload) > maxParameterBytes {
		return nil
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal([]byte(payload), &fields); err != nil {
		return nil
	}
	parameters := make(map[string]string, len(fields))
	for name, value := range fields {
		var text string
		switch value[0] {
		case '{', '[':
			return nil
		case '"', 'n':
			_ = json.Unmarshal(value, &text) // it has been parsed once, and null leaves the text empty
		default:
			text = string(value) // a number keeps its digits
		}
		parameters[name] = text
	}
	return parameters
}

type columnKind int

const (
	indexColumn columnKind = iota
	parameterColumn
	metricColumn
)

// A column is something that jobs can be sorted or plotted by.
type column struct {
	Key  string // stands for it in an address: index, row.NAME or metrics.NAME
	Name string

	kind     columnKind
	position int
}

var byIndex = column{Key: "index", Name: "Index"}

func (t *metricsTable) parameterColumns() []column {
	return columnsOf(t.parameters, parameterColumn, "row.")
}

func (t *metricsTable) metricColumns() []column {
	return columnsOf(t.metrics, metricColumn, "metrics.")
}

func columnsOf(positions map[string]int, kind columnKind, prefix string) []column {
	var columns []column
	for _, name := range slices.Sorted(maps.Keys(positions)) {
		columns = append(columns, column{Key: prefix + name, Name: name, kind: kind, position: positions[name]})
	}
	return columns
}

// findColumn gives the column that has the key, or else the fallback. An address may come from another batch.
func findColumn(columns []column, key string, fallback column) column {
	for _, c := range columns {
		if c.Key == key {
			return c
		}
	}
	return fallback
}

// A cellKind is also the order in which a column is sorted, whichever way its values go.
type cellKind int

const (
	numberCell cellKind = iota
	textCell
	missingCell
)

// A cell is one job's value in one column.
type cell struct {
	kind   cellKind
	number float64
	text   string // of a parameter, as it was written
}

// Cell gives the row's value in a column. A parameter such as "0.1" is a number, since every cell of a CSV file is text.
func (r metricsRow) Cell(c column) cell {
	switch {
	case c.kind == indexColumn:
		return cell{number: float64(r.Index)}
	case c.kind == metricColumn && c.position < len(r.metrics) && !math.IsNaN(r.metrics[c.position]):
		return cell{number: r.metrics[c.position]}
	case c.kind == parameterColumn && c.position < len(r.parameters) && r.parameters[c.position] != "":
		text := r.parameters[c.position]
		number, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return cell{kind: textCell, text: text}
		}
		return cell{number: number, text: text}
	}
	return cell{kind: missingCell}
}

// Exact is the value with all its digits.
func (c cell) Exact() string {
	if c.kind != numberCell || c.text != "" {
		return c.text
	}
	text, _ := metric(c.number) // fails only for what is not finite
	return text
}

// String rounds a metric that is not whole to six digits, so that a column can be read down.
func (c cell) String() string {
	if c.kind == missingCell {
		return "–"
	}
	if c.number != math.Trunc(c.number) {
		c.number, _ = strconv.ParseFloat(strconv.FormatFloat(c.number, 'e', 5, 64), 64)
	}
	return c.Exact()
}

func compareCells(a, b cell, descending bool) int {
	if a.kind != b.kind {
		return cmp.Compare(a.kind, b.kind)
	}
	if descending {
		a, b = b, a
	}
	if a.kind == textCell {
		return strings.Compare(a.text, b.text)
	}
	return cmp.Compare(a.number, b.number)
}

// sorted gives the rows in the order of a column. Rows that tie keep the batch's order.
func (t *metricsTable) sorted(by column, descending bool) []*metricsRow {
	type keyedRow struct {
		key cell
		row *metricsRow
	}
	keyed := make([]keyedRow, len(t.rows))
	for i := range t.rows {
		keyed[i] = keyedRow{key: t.rows[i].Cell(by), row: &t.rows[i]}
	}
	slices.SortFunc(keyed, func(a, b keyedRow) int {
		return cmp.Or(compareCells(a.key, b.key, descending), cmp.Compare(a.row.Index, b.row.Index))
	})
	rows := make([]*metricsRow, len(keyed))
	for i := range keyed {
		rows[i] = keyed[i].row
	}
	return rows
}

// firstVarying gives the first of the columns in which jobs differ, or else the index.
func (t *metricsTable) firstVarying(columns []column) column {
	for _, c := range columns {
		first := t.rows[0].Cell(c)
		if slices.ContainsFunc(t.rows, func(row metricsRow) bool { return row.Cell(c) != first }) {
			return c
		}
	}
	return byIndex
}
