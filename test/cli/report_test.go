package cli_test

import "testing"

func TestAReportThatWasNotStoredWholeIsShown(t *testing.T) {
	c := user(t, "reports")
	const script = `echo "$REPORT" >"$BATCHYARD_REPORT_FILE"`
	c.ok("run", "-e", `REPORT={"metrics": {"loss": 0.5, "converged": true}}`, "--", "sh", "-c", script).
		says("warning: the report of job batch-", "converged")
	c.ok("get", "@mine").prints("Metrics: loss=0.5", "Report error:", "converged")

	c.reading(`
defaultRadixJobComponentConfig: {command: [sh, -c, '`+script+`']}
jobScheduleDescriptions:
  - {jobId: whole, variables: {REPORT: '{"metrics": {"loss": 0.5}}'}}
  - {jobId: flat, variables: {REPORT: '{"accuracy": 0.1}'}}
`).ok("submit", "-", "--wait").says("warning: the report of job flat:", "accuracy")
	c.ok("get", "@mine").prints("Report error:", "accuracy")
	c.ok("results", "@mine").prints("REPORT ERROR", "accuracy")
	c.ok("results", "@mine", "-o", "csv").prints("jobName,reportError", "accuracy")
	c.ok("results", "@mine", "-o", "jsonl").prints(`"reportError":`, "accuracy")
}
