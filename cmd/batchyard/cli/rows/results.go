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
	var columns []string
	known, metrics := map[string]bool{}, map[string]bool{}
	inputs := make([]map[string]string, len(results))
	for i, result := range results {
		var keys []string
		keys, inputs[i] = input(result)
		for _, key := range keys {
			if !known[key] {
				known[key], columns = true, append(columns, key)
			}
		}
		for name := range result.Metrics {
			metrics[name] = true
		}
	}
	metricNames := slices.Sorted(maps.Keys(metrics))
	own := []string{"jobId", "phase", "reason", "exitCode"}
	for _, name := range metricNames {
		own = append(own, "metrics."+name)
	}
	header := slices.Clone(columns)
	own = append(own, "result", "jobName")
	// The column comes last and only when needed, so that the others keep their places.
	anyReportError := slices.ContainsFunc(results, func(result api.JobResult) bool { return result.ReportError != "" })
	if anyReportError {
		own = append(own, "reportError")
	}
	for _, name := range own {
		for known[name] {
			name = "job." + name
		}
		header = append(header, name)
	}

	out := csv.NewWriter(w)
	writeInert(out, header)
	for i, result := range results {
		var cells []string
		for _, column := range columns {
			cells = append(cells, inputs[i][column])
		}
		cells = append(cells, outcome(result, metricNames)...)
		if anyReportError {
			cells = append(cells, result.ReportError)
		}
		writeInert(out, cells)
	}
	out.Flush()
	return out.Error()
}

func input(result api.JobResult) (keys []string, cells map[string]string) {
	keys, cells, err := readObject([]byte(result.Payload))
	switch {
	case err != nil && result.Payload != "":
		return []string{"payload"}, map[string]string{"payload": result.Payload}
	case len(result.PayloadBase64) > 0:
		return []string{"payloadBase64"}, map[string]string{"payloadBase64": base64.StdEncoding.EncodeToString(result.PayloadBase64)}
	}
	return keys, cells
}

func outcome(result api.JobResult, metrics []string) []string {
	cells := []string{result.JobID, string(result.Phase), result.Reason, ""}
	if result.ExitCode != nil {
		cells[3] = strconv.Itoa(int(*result.ExitCode))
	}
	for _, name := range metrics {
		cell := ""
		if value, ok := result.Metrics[name]; ok {
			cell = Number(value)
		}
		cells = append(cells, cell)
	}
	return append(cells, cellText(result.Result), result.Name)
}

// Number writes a metric with an exponent only where it would otherwise be very long.
func Number(value float64) string {
	if plain := strconv.FormatFloat(value, 'f', -1, 64); len(plain) <= 24 {
		return plain
	}
	return strconv.FormatFloat(value, 'g', -1, 64)
}

const formulaSigns = "-=+@＝＋－＠"

// innerFormula finds one that begins a cell for a spreadsheet that splits at semicolons or tabs, and so misses our quotes.
var innerFormula = regexp.MustCompile(`([;\t\r\n][\pZ\p{Cc}"]*)([` + formulaSigns + `])`)

// writeInert puts an apostrophe before all that a spreadsheet would run as a formula.
func writeInert(out *csv.Writer, cells []string) {
	for i, cell := range cells {
		start := strings.TrimLeftFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
		if strings.IndexAny(start, formulaSigns) == 0 && !plainNumber.MatchString(start) {
			cell = "'" + cell
		}
		cells[i] = innerFormula.ReplaceAllString(cell, "$1'$2")
	}
	_ = out.Write(cells) // Error reports it after Flush
}
