package plan

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

const (
	maxReportBytes     = 16 << 10 // of the whole report, as compact JSON
	maxReportMetrics   = 64
	maxMetricNameBytes = 128
	maxMetricValue     = 1e300 // so that the sum over a whole batch is finite too

	// maxRawResultBytes bounds a result as it was sent. White space is not stored, so it gets some room.
	maxRawResultBytes = 16 * maxReportBytes
	// maxExponent is the largest that a float64 needs, for its smallest value of 5e-324.
	maxExponent = 324
)

var (
	// jsonEscape matches each escape in valid JSON: a surrogate pair, else any other \u escape, else any other escape.
	jsonEscape = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|\\u....|\\.`)
	// jsonExponent captures a number's exponent. It matches whole strings too, so as to skip what is inside them.
	jsonExponent = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\d[eE][-+]?(\d+)`)
)

// CheckReport checks the progress, message, metrics and result that a job reports.
func CheckReport(report api.Report) batch.Problems {
	var c checker
	if progress := report.Progress; progress != nil && !within(*progress, 0, 1) {
		c.add("progress", "must be from 0 to 1, not %v", *progress)
	}
	c.text("message", report.Message, maxReportBytes)
	c.metrics(report.Metrics)
	if fault := resultFault(report.Result); fault != "" {
		c.add("result", "%s", fault)
	}
	if c.problems != nil {
		return c.problems
	}
	c.reportSize(report)
	return c.problems
}

// within reports whether value is from low to high. NaN never is.
func within(value, low, high float64) bool { return value >= low && value <= high }

// reportSize checks the size of a report whose parts are valid, and blames the larger of its message and result.
func (c *checker) reportSize(report api.Report) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(report); err != nil {
		c.add("result", "has no JSON form: %v", err)
		return
	}
	size := text.Len() - len("\n")
	if size <= maxReportBytes {
		return
	}
	field := "result"
	if len(report.Message) > len(report.Result) {
		field = "message"
	}
	c.add(field, "makes the report %d bytes; the limit is 16 KiB", size)
}

func (c *checker) metrics(metrics api.Metrics) {
	if len(metrics) > maxReportMetrics {
		c.add("metrics", "has %d metrics; the limit is %d", len(metrics), maxReportMetrics)
		return
	}
	start := len(c.problems)
	for name, value := range metrics {
		switch {
		case name == "" || batch.TextFault(name, maxMetricNameBytes) != "":
			c.add(keyPath("metrics", name),
				"is not a metric name: use 1 to %d bytes of UTF-8 without NUL", maxMetricNameBytes)
		case !within(value, -maxMetricValue, maxMetricValue):
			c.add(keyPath("metrics", name), "must be a finite number within ±%v, not %v", maxMetricValue, value)
		}
	}
	c.sortSince(start)
}

// resultFault finds what JSON allows but Postgres cannot store as jsonb.
func resultFault(result []byte) string {
	switch {
	case len(result) == 0:
		return ""
	case len(result) > maxRawResultBytes:
		return "is " + strconv.Itoa(len(result)) + " bytes; the limit for a report is 16 KiB"
	case !utf8.Valid(result) || !json.Valid(result):
		return "must be JSON in valid UTF-8"
	}
	for _, escape := range jsonEscape.FindAll(result, -1) {
		if len(escape) != len(`\u0000`) {
			continue
		}
		code, _ := strconv.ParseUint(string(escape[2:]), 16, 16) // valid JSON has four hex digits here
		if code == 0 || !utf8.ValidRune(rune(code)) {
			return "must not contain " + string(escape) + ", which is NUL or half a surrogate pair"
		}
	}
	for _, match := range jsonExponent.FindAllSubmatch(result, -1) {
		exponent, _ := strconv.Atoi(string(match[1])) // 0 for a string, and the largest int if it overflows
		if exponent > maxExponent {
			return "holds a number that is out of range"
		}
	}
	return ""
}

// ValidPartOf gives a report without the fields and metrics that CheckReport
// would refuse, and says why they are left out.
func ValidPartOf(report api.Report) (api.Report, batch.Problems) {
	var valid api.Report
	progressProblems := CheckReport(api.Report{Progress: report.Progress})
	if progressProblems == nil {
		valid.Progress = report.Progress
	}
	messageProblems := CheckReport(api.Report{Message: report.Message})
	if messageProblems == nil {
		valid.Message = report.Message
	}
	resultProblems := CheckReport(api.Report{Result: report.Result})
	if resultProblems == nil {
		valid.Result = report.Result
	}
	metrics, metricProblems := validMetrics(report.Metrics)
	valid.Metrics = metrics
	return valid, slices.Concat(progressProblems, messageProblems, resultProblems, metricProblems)
}

// validMetrics gives the first maxReportMetrics valid metrics in alphabetical order, and the problems of those left out.
func validMetrics(metrics api.Metrics) (api.Metrics, batch.Problems) {
	var valid api.Metrics
	var problems batch.Problems
	for _, name := range slices.Sorted(maps.Keys(metrics)) {
		if len(valid) == maxReportMetrics {
			const format = "has more than %d metrics; those from %s on in alphabetical order are left out"
			message := fmt.Sprintf(format, maxReportMetrics, batch.Excerpt(name))
			problems = append(problems, api.FieldError{Field: "metrics", Message: message})
			break
		}
		found := CheckReport(api.Report{Metrics: api.Metrics{name: metrics[name]}})
		if found != nil {
			problems = append(problems, found...)
			continue
		}
		if valid == nil {
			valid = api.Metrics{}
		}
		valid[name] = metrics[name]
	}
	return valid, problems
}
