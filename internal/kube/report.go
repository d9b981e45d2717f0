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

// The kubelet keeps the end of a termination message up to the first of these,
// and then its start up to the container's equal share of the second.
const (
	maxMessageBytes     = 4 << 10
	maxPodMessagesBytes = 12 << 10
)

// nonFinite matches a JSON string, which is skipped, or the words that Python, awk and printf write for a number that JSON lacks.
var nonFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[-+]?\b(?i:nan|infinity|inf)\b`)

// readTerminationMessage reads what a program left in its report file. Plain text is no
// report, and is only shown. Of a report, all that is valid is kept, and problem says what was not.
func readTerminationMessage(pod *corev1.Pod, message string) (report *api.Report, problem, shown string) {
	text := strings.TrimSpace(strings.TrimPrefix(message, "\uFEFF"))
	switch {
	case strings.HasPrefix(text, "{"):
		report, problem = readReport(text)
	case strings.HasPrefix(text, "[") && json.Valid([]byte(text)):
		problem = "The report must be a JSON object, not a list."
	}

	limit := messageLimit(pod)
	wasCut := len(message) >= limit && !json.Valid([]byte(text))
	if wasCut && (strings.HasPrefix(text, "{") || strings.HasSuffix(text, "}")) {
		report = nil
		problem = fmt.Sprintf("The report file is longer than the %d bytes that Kubernetes keeps. Make it shorter, or send it with PUT.", limit)
	}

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

func messageLimit(pod *corev1.Pod) int {
	containers := len(pod.Spec.Containers) + len(pod.Spec.InitContainers) + len(pod.Spec.EphemeralContainers)
	return min(maxMessageBytes, maxPodMessagesBytes/max(containers, 1))
}

// readReport gives a nil report if nothing of it could be kept.
func readReport(text string) (_ *api.Report, problem string) {
	// As text, a NaN spoils only its own field.
	var quoted []string
	text = nonFinite.ReplaceAllStringFunc(text, func(match string) string {
		if strings.HasPrefix(match, `"`) {
			return match
		}
		quoted = append(quoted, match)
		return `"` + match + `"`
	})

	var written api.Report
	findings, err := decode.Request([]byte(text), &written)
	if err != nil {
		return nil, err.Error() + "."
	}
	report, invalid := plan.ValidPartOf(written)

	var problems []string
	all := append(batch.Problems(findings.Problems), invalid...)
	if len(all) > 0 {
		problems = append(problems, all.Error())
	}
	for _, word := range quoted {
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
	if report.Progress == nil && report.Message == "" && report.Metrics == nil && report.Result == nil {
		return nil, problem
	}
	return &report, problem
}
