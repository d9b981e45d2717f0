package kube

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestAReportKeepsAllThatIsValid(t *testing.T) {
	long := `{"message": "` + strings.Repeat("x", 5000) + `"}`
	for _, c := range []struct {
		name, file string
		containers int
		stored     string
		problem    string
	}{
		{"a whole report", `{"progress": 1, "metrics": {"loss": 0.1}}` + "\n", 1, `{"metrics":{"loss":0.1},"progress":1}`, ""},
		{"one saved on Windows", "\uFEFF{\r\n\"progress\": 1\r\n}\r\n", 1, `{"progress":1}`, ""},
		{"plain text", "disk full", 1, `null`, ""},
		{"a long traceback", strings.Repeat("x", 4096), 1, `null`, ""},
		{"the word NaN in text", `{"message": "loss is NaN"}`, 1, `{"message":"loss is NaN"}`, ""},

		{
			"Python's NaN",
			`{"metrics": {"loss": NaN, "steps": 7}}`,
			1,
			`{"metrics":{"steps":7}}`,
			`metrics.loss: must be a number, not the text "NaN"`,
		},
		{"Python's infinity", `{"metrics": {"low": -Infinity, "steps": 7}}`, 1, `{"metrics":{"steps":7}}`, "metrics.low"},
		{"awk's nan", `{"progress": -nan, "message": "hi"}`, 1, `{"message":"hi"}`, "progress"},
		{"a NaN in the result", `{"result": [NaN, 1]}`, 1, `{"result":["NaN",1]}`, "stored as text"},
		{"a boolean metric", `{"metrics": {"done": true, "steps": 7}}`, 1, `{"metrics":{"steps":7}}`, "metrics.done"},
		{"a huge metric", `{"metrics": {"big": 1e305, "steps": 7}}`, 1, `{"metrics":{"steps":7}}`, "metrics.big"},
		{"progress in percent", `{"progress": 50, "message": "half"}`, 1, `{"message":"half"}`, "from 0 to 1"},
		{"a NUL in the result", `{"result": "\u0000", "progress": 1}`, 1, `{"progress":1}`, "result"},
		{"a flat report", `{"loss": 0.1}`, 1, `null`, `named numbers go in "metrics"`},
		{"a misspelt field", `{"metric": {"loss": 1}, "progress": 1}`, 1, `{"progress":1}`, "did you mean metrics?"},
		{"a list", `[1, 2]`, 1, `null`, "JSON object"},
		{"broken JSON", `{"progress": `, 1, `null`, "JSON"},
		{"the end of a long report", long[len(long)-4096:], 1, `null`, "4096 bytes"},
		{"the start of a report in a crowded pod", long[:2048], 6, `null`, "2048 bytes"},
	} {
		pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: make([]corev1.Container, c.containers)}}
		report, problem, _ := readTerminationMessage(c.file, messageLimit(&pod.Spec))
		stored, _ := json.Marshal(report)
		if string(stored) != c.stored || !strings.Contains(problem, c.problem) || (problem == "") != (c.problem == "") {
			t.Errorf("%s: kept %s and said %q; want %s and %q", c.name, stored, problem, c.stored, c.problem)
		}
	}
}

func TestAReportWithTooManyMetricsKeepsTheFirst(t *testing.T) {
	var metrics []string
	for i := range 70 {
		metrics = append(metrics, fmt.Sprintf(`"m%02d": 1`, i))
	}

	report, problem := readReport(`{"metrics": {` + strings.Join(metrics, ",") + `}}`)

	if len(report.Metrics) != 64 || !strings.Contains(problem, `"m64"`) {
		t.Errorf("kept %d metrics, and said %q", len(report.Metrics), problem)
	}
}
