package plan

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

const (
	maxReportBytes     = 16 << 10
	maxReportMetrics   = 64
	maxMetricNameBytes = 128
	maxMetricValue     = 1e300 // so that the sum over a whole batch is finite too
)

var (
	// In valid JSON these match, in turn: a surrogate pair, any other \u escape, any other escape.
	jsonEscape = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|\\u....|\\.`)
	// A string, which is skipped, or a number's exponent.
	jsonExponent = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\d[eE][-+]?(\d+)`)
)

// CheckReport checks what a job says of itself.
func CheckReport(report api.Report) batch.Problems {
	var c checker
	if p := report.Progress; p != nil && !(*p >= 0 && *p <= 1) {
		c.add("progress", "must be from 0 to 1, not %v", *p)
	}
	c.text("message", report.Message, maxReportBytes)
	c.metrics(report.Metrics)
	if fault := resultFault(report.Result); fault != "" {
		c.add("result", "%s", fault)
	}
	if c.problems != nil {
		return c.problems
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(report); err != nil {
		c.add("result", "has no JSON form: %v", err)
	} else if size := text.Len() - len("\n"); size > maxReportBytes {
		field := "result"
		if len(report.Message) > len(report.Result) {
			field = "message"
		}
		c.add(field, "makes the report %d bytes; the limit is 16 KiB", size)
	}
	return c.problems
}

func (c *checker) metrics(metrics api.Metrics) {
	if len(metrics) > maxReportMetrics {
		c.add("metrics", "has %d metrics; the limit is %d", len(metrics), maxReportMetrics)
		return
	}
	start := len(c.problems)
	for name, value := range metrics {
		if name == "" || batch.TextFault(name, maxMetricNameBytes) != "" {
			c.add(keyPath("metrics", name), "is not a metric name: use 1 to %d bytes of UTF-8 without NUL", maxMetricNameBytes)
		} else if !(math.Abs(value) <= maxMetricValue) {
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
	case len(result) > 16*maxReportBytes: // white space is not stored, so it gets some room
		return "is " + strconv.Itoa(len(result)) + " bytes; the limit for a report is 16 KiB"
	case !utf8.Valid(result) || !json.Valid(result):
		return "must be JSON in valid UTF-8"
	}
	for _, escape := range jsonEscape.FindAll(result, -1) {
		if len(escape) != len(`\u0000`) {
			continue
		}
		if code, _ := strconv.ParseUint(string(escape[2:]), 16, 16); code == 0 || !utf8.ValidRune(rune(code)) {
			return "must not contain " + string(escape) + ", which is NUL or half a surrogate pair"
		}
	}
	for _, match := range jsonExponent.FindAllSubmatch(result, -1) {
		if exponent, _ := strconv.Atoi(string(match[1])); exponent > 324 { // Atoi saturates
			return "holds a number that is out of range"
		}
	}
	return ""
}

// ValidPartOf gives a report without the fields and metrics that CheckReport would refuse, and says why they are left out.
func ValidPartOf(report api.Report) (api.Report, batch.Problems) {
	var valid api.Report
	var problems batch.Problems
	passes := func(part api.Report) bool {
		found := CheckReport(part)
		problems = append(problems, found...)
		return found == nil
	}
	if passes(api.Report{Progress: report.Progress}) {
		valid.Progress = report.Progress
	}
	if passes(api.Report{Message: report.Message}) {
		valid.Message = report.Message
	}
	if passes(api.Report{Result: report.Result}) {
		valid.Result = report.Result
	}
	for _, name := range slices.Sorted(maps.Keys(report.Metrics)) {
		if len(valid.Metrics) == maxReportMetrics {
			message := fmt.Sprintf("has more than %d metrics; those from %s on in alphabetical order are left out", maxReportMetrics, batch.Excerpt(name))
			problems = append(problems, api.FieldError{Field: "metrics", Message: message})
			break
		}
		if !passes(api.Report{Metrics: api.Metrics{name: report.Metrics[name]}}) {
			continue
		}
		if valid.Metrics == nil {
			valid.Metrics = api.Metrics{}
		}
		valid.Metrics[name] = report.Metrics[name]
	}
	return valid, problems
}
