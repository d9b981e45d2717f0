package scenarios_test

import (
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestReportKeepsItsValidFieldsAndSaysWhatWasLost(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	cases := []struct{ report, stored, lost string }{
		{`{"progress": 1, "metrics": {"loss": NaN, "steps": 7, "done": true}}`, `{"metrics":{"steps":7},"progress":1}`, "metrics.loss"},
		{`{"loss": 0.1}`, `null`, `"metrics"`},
		{`{"message": "` + strings.Repeat("x", 5000) + `"}`, `null`, "4096 bytes"},
	}
	var names []string
	for _, c := range cases {
		names = append(names, e.SubmitJob(harness.Shell(`echo '`+c.report+`' >$BATCHYARD_REPORT_FILE`)).Name)
	}

	for i, c := range cases {
		job := e.AwaitStatus(names[i], api.StateSucceeded)
		want(t, "report", harness.JSON(job.Report), c.stored)
		if !strings.Contains(job.ReportError, c.lost) {
			t.Errorf("want %q in reportError, got %q", c.lost, job.ReportError)
		}
		want(t, "the attempt's reportError", e.Attempts(names[i])[0].ReportError, job.ReportError)
	}
}
