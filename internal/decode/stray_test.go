package decode

import (
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
)

func TestACommaInsideBracesIsWarnedOfByTheKeyItMakes(t *testing.T) {
	for text, want := range map[string]string{
		"jobId: a\nresources: {requests: {cpu: 0,5}}":        `line 2: the comma after "0" makes "5" a key with no value`,
		"resources: { limits: { memory: 1,5Gi , cpu: 1 } }":  `"5Gi"`,
		"variables: {GREETING: hello, world}":                `"world"`,
		"labels: {\r\n  sites: north,south\r\n}":             `line 2: the comma after "north" makes "south"`,
		"payload: {site: {depth: 12,5}}":                     `"5"`,
		"timeLimitSeconds: 1\nnode: {gpu: v100,a100}":        "node.a100",
		"variables: {A: '1,5', B: null, C: ~, D: '', E: 2,}": "",
		"variables:\n  A: 0,5\n  B:\n":                       "",
		"args: [a,b]":                                        "",
	} {
		var job api.JobScheduleDescription
		findings, err := Request([]byte(text), &job)
		if err != nil {
			t.Errorf("%q: %v", text, err)
			continue
		}
		if want == "" && len(findings.Warnings) > 0 {
			t.Errorf("%q: unwanted warnings %q", text, findings.Warnings)
		}
		if want != "" && (len(findings.Warnings) != 1 || !strings.Contains(findings.Warnings[0], want)) {
			t.Errorf("%q: the warnings are %q, want one with %q", text, findings.Warnings, want)
		}
	}
}

func TestAStrayKeyThatEveryJobHasIsWarnedOfOnce(t *testing.T) {
	text := "jobScheduleDescriptions:\n" + strings.Repeat("- resources: {requests: {cpu: 0,5}}\n", 50)
	var batch api.BatchScheduleDescription
	findings, err := Request([]byte(text), &batch)
	if err != nil || len(findings.Warnings) != 1 {
		t.Errorf("got %q, %v", findings.Warnings, err)
	}
}
