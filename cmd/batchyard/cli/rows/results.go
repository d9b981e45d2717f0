package rows

import (
	"encoding/base64"
	"encoding/csv"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/batchyard/batchyard/api"
)

// WriteResults writes CSV: each job's row as it was submitted, and then what came of it.
// A payload that is no JSON object goes into a column of its own.
func WriteResults(w io.Writer, results []api.JobResult) error {
	header, lines := resultCells(results)
	out := csv.NewWriter(w)
	writeEscaped(out, header)
	for _, cells := range lines {
		writeEscaped(out, cells)
	}
	out.Flush()
	return out.Error()
}

// resultCells gives the columns' names, and a line of cells for each result.
func resultCells(results []api.JobResult) (header []string, lines [][]string) {
	var columns []string
	known := map[string]bool{}
	metrics := map[string]bool{}
	inputs := make([]map[string]string, len(results))
	for i, result := range results {
		keys, cells := inputCells(result)
		inputs[i] = cells
		columns = appendNew(columns, known, keys)
		for name := range result.Metrics {
			metrics[name] = true
		}
	}
	outcome := outcomeLayout{
		metrics:         slices.Sorted(maps.Keys(metrics)),
		withReportError: slices.ContainsFunc(results, func(result api.JobResult) bool { return result.ReportError != "" }),
		withOutputError: slices.ContainsFunc(results, func(result api.JobResult) bool { return result.OutputError != "" }),
	}

	header = slices.Clone(columns)
	for _, name := range outcome.columns() {
		// The input's columns keep their names.
		for known[name] {
			name = "job." + name
		}
		header = append(header, name)
	}

	for i, result := range results {
		var cells []string
		for _, column := range columns {
			cells = append(cells, inputs[i][column])
		}
		lines = append(lines, append(cells, outcome.cells(result)...))
	}
	return header, lines
}

// Parameters gives a payload that is a JSON object as NAME=VALUE texts, in its own order.
func Parameters(payload string) []string {
	keys, cells, err := readObject([]byte(payload))
	if err != nil {
		return nil
	}
	parameters := make([]string, len(keys))
	for i, key := range keys {
		parameters[i] = key + "=" + cells[key]
	}
	return parameters
}

// inputCells turns a job's payload back into cells.
func inputCells(result api.JobResult) (keys []string, cells map[string]string) {
	keys, cells, err := readObject([]byte(result.Payload))
	switch {
	case err != nil && result.Payload != "":
		return []string{"payload"}, map[string]string{"payload": result.Payload}
	case len(result.PayloadBase64) > 0:
		encoded := base64.StdEncoding.EncodeToString(result.PayloadBase64)
		return []string{"payloadBase64"}, map[string]string{"payloadBase64": encoded}
	}
	return keys, cells
}

// An outcomeLayout says which columns follow the input's.
type outcomeLayout struct {
	metrics         []string
	withReportError bool
	withOutputError bool
}

func (l outcomeLayout) columns() []string {
	columns := []string{"jobId", "phase", "reason", "exitCode"}
	for _, name := range l.metrics {
		columns = append(columns, "metrics."+name)
	}
	columns = append(columns, "result", "jobName")
	// Programs may read columns by position, so new ones go at the end, even behind this one that comes and goes.
	if l.withReportError {
		columns = append(columns, "reportError")
	}
	columns = append(columns, "usage.seconds", "usage.cpuSeconds", "usage.peakMemoryBytes")
	if l.withOutputError {
		columns = append(columns, "outputError")
	}
	return columns
}

func (l outcomeLayout) cells(result api.JobResult) []string {
	exitCode := ""
	if result.ExitCode != nil {
		exitCode = strconv.Itoa(int(*result.ExitCode))
	}
	cells := []string{result.JobID, string(result.Phase), result.Reason, exitCode}
	for _, name := range l.metrics {
		cell := ""
		if value, ok := result.Metrics[name]; ok {
			cell = Number(value)
		}
		cells = append(cells, cell)
	}
	cells = append(cells, cellText(result.Result), result.Name)
	if l.withReportError {
		cells = append(cells, result.ReportError)
	}
	cells = append(cells, usageCells(result.Usage)...)
	if l.withOutputError {
		cells = append(cells, result.OutputError)
	}
	return cells
}

// usageCells leaves empty what was not measured.
func usageCells(usage *api.Usage) []string {
	if usage == nil {
		return []string{"", "", ""}
	}
	cpuSeconds := ""
	if usage.CPUSeconds != nil {
		cpuSeconds = Number(*usage.CPUSeconds)
	}
	peakMemoryBytes := ""
	if usage.PeakMemoryBytes != nil {
		peakMemoryBytes = strconv.FormatInt(*usage.PeakMemoryBytes, 10)
	}
	return []string{Number(usage.Seconds), cpuSeconds, peakMemoryBytes}
}

// Number writes a metric with an exponent only where it would otherwise be very long.
func Number(value float64) string {
	if plain := strconv.FormatFloat(value, 'f', -1, 64); len(plain) <= 24 {
		return plain
	}
	return strconv.FormatFloat(value, 'g', -1, 64)
}

// formulaSigns are the characters that make a spreadsheet run a cell that starts with one.
const formulaSigns = "-=+@＝＋－＠"

// innerFormula finds a formula that begins a cell for a spreadsheet that splits at semicolons or tabs,
// and so misses our quotes.
var innerFormula = regexp.MustCompile(`([;\t\r\n][\pZ\p{Cc}"]*)([` + formulaSigns + `])`)

// writeEscaped puts an apostrophe before all that a spreadsheet would run as a formula.
func writeEscaped(out *csv.Writer, cells []string) {
	for i, cell := range cells {
		start := strings.TrimLeftFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
		if strings.IndexAny(start, formulaSigns) == 0 && !plainNumber.MatchString(start) {
			cell = "'" + cell
		}
		cells[i] = innerFormula.ReplaceAllString(cell, "$1'$2")
	}
	_ = out.Write(cells) // Error reports it after Flush
}
