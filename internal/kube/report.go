package kube

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/decode"
	"github.com/batchyard/batchyard/internal/plan"
)

// The kubelet cuts a termination message twice. First it keeps the last maxMessageBytes of the file.
// Of that it keeps the start, up to the container's equal share of maxPodMessagesBytes.
const (
	maxMessageBytes     = 4 << 10
	maxPodMessagesBytes = 12 << 10
)

const byteOrderMark = "\uFEFF"

// stringOrNonFinite matches the words that Python, awk and printf write for numbers that JSON lacks, such as NaN.
// It also matches whole JSON strings, so that such a word inside a string is not matched by itself.
var stringOrNonFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[-+]?\b(?i:nan|infinity|inf)\b`)

// readTerminationMessage reads what a program left in its report file. report holds all that is valid,
// problem says what was not, and shown is the text to show for the pod. Plain text is not a report and
// not a problem: it is only shown.
func readTerminationMessage(message string, limit int) (report *api.Report, problem, shown string) {
	report, problem = findReport(message, limit)
	switch {
	case report != nil:
		shown = report.Message
	case problem != "":
		shown = "The report was not stored: " + problem + " " + message
	default:
		shown = message
	}
	return report, batch.CleanText(problem), shown
}

// messageLimit gives the number of bytes that the kubelet keeps of each termination message in the pod.
func messageLimit(pod *corev1.PodSpec) int {
	containers := len(pod.Containers) + len(pod.InitContainers) + len(pod.EphemeralContainers)
	return min(maxMessageBytes, maxPodMessagesBytes/max(containers, 1))
}

// findReport decides whether a termination message was meant as a report, and reads it if so.
func findReport(message string, limit int) (report *api.Report, problem string) {
	text := strings.TrimSpace(strings.TrimPrefix(message, byteOrderMark))

	// The kubelet may have kept either end of a report that was too long.
	looksLikeReport := strings.HasPrefix(text, "{") || strings.HasSuffix(text, "}")
	wasCut := len(message) >= limit && !json.Valid([]byte(text))
	switch {
	case looksLikeReport && wasCut:
		const tooLong = "The report file is longer than the %d bytes that Kubernetes keeps. Make it shorter, or send it over HTTP."
		return nil, fmt.Sprintf(tooLong, limit)
	case strings.HasPrefix(text, "{"):
		return readReport(text)
	case strings.HasPrefix(text, "[") && json.Valid([]byte(text)):
		return nil, "The report must be a JSON object, not a list."
	default:
		return nil, ""
	}
}

// readReport gives the valid fields of a report, and says what is wrong with the others.
// The report is nil if there is a problem and no field is valid.
func readReport(text string) (_ *api.Report, problem string) {
	text, nonFinite := quoteNonFinite(text)
	var written api.Report
	findings, err := decode.Request([]byte(text), &written)
	if err != nil {
		return nil, err.Error() + "."
	}
	report, invalid := plan.ValidPartOf(written)

	var problems []string
	fieldProblems := append(batch.Problems(findings.Problems), invalid...)
	if len(fieldProblems) > 0 {
		problems = append(problems, fieldProblems.Error())
	}
	for _, word := range nonFinite {
		if bytes.Contains(report.Result, []byte(`"`+word+`"`)) {
			problems = append(problems, "result: JSON has no "+word+", so it is stored as text")
			break
		}
	}
	problems = append(problems, findings.Warnings...)
	if len(problems) == 0 {
		return &report, ""
	}

	problem = strings.Join(problems, "; ")
	if !strings.HasSuffix(problem, "?") {
		problem += "."
	}
	if len(findings.Warnings) > 0 {
		problem += ` A report has "progress", "message", "metrics" and "result"; named numbers go in "metrics".`
	}
	nothingValid := report.Progress == nil && report.Message == "" && report.Metrics == nil && report.Result == nil
	if nothingValid {
		return nil, problem
	}
	return &report, problem
}

// quoteNonFinite puts quotes around each bare NaN or Infinity, and lists the words that it quoted.
// Left bare, one such word would make the whole report invalid JSON. As a string it spoils only its own field.
func quoteNonFinite(text string) (quoted string, words []string) {
	quoted = stringOrNonFinite.ReplaceAllStringFunc(text, func(match string) string {
		if strings.HasPrefix(match, `"`) {
			return match
		}
		words = append(words, match)
		return `"` + match + `"`
	})
	return quoted, words
}
