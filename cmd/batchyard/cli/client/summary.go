package client

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
)

// These keep the summary of a wait to about a screenful.
const (
	shownFailures = 5
	shownLogLines = 5
	longestLine   = 300
	// maxLogTail is the most bytes that are read of a log's last lines, since one line can be of any length.
	maxLogTail = 1 << 20
)

// printSummary says how a wait ended, after the failed jobs' reasons and the last lines of their logs.
func (c *client) printSummary(ctx context.Context, w watch, s watchState) error {
	switch {
	case s.job != nil && s.outcome == api.OutcomeFailed && !w.logShown:
		c.showLastLines(ctx, s.job.Name)
	case s.job == nil && s.counts.Failed > 0:
		c.showFailures(ctx, w, s.counts)
	}
	c.showReportErrors(ctx, w, s)
	c.err.StatusLine(string(s.outcome), "%s: %s", s.outcome, w.subject)
	c.say("  %s", s.explanation)
	if s.counts.Failed > 0 && w.batchName != "" {
		c.hint("Run the failed jobs again: batchyard restart --failed %s", w.batchName)
	}
	return c.print(s.status, func() {})
}

// showReportErrors warns of jobs whose report was not stored whole. No filter finds these jobs, so it looks at one
// page of those that have ended: a mistake in a program's report is most likely in all its jobs.
// If the page cannot be read it shows nothing, since the wait's outcome does not depend on it.
func (c *client) showReportErrors(ctx context.Context, w watch, s watchState) {
	var jobs []api.JobStatus
	if s.job != nil {
		jobs = append(jobs, *s.job)
	} else {
		filter := api.GetJobsParams{Phase: new("Succeeded,Failed"), Selector: w.selector}
		jobs, _ = c.jobs(ctx, w.batchName, filter, largestPage)
	}
	results := make([]api.JobResult, len(jobs))
	for i, job := range jobs {
		results[i] = api.JobResult{Name: job.Name, JobID: job.JobID, ReportError: job.ReportError}
	}
	c.sayReportErrors(results)
}

// showFailures describes the first few failed jobs, and counts the rest.
// If they cannot be read it only warns, since the wait's outcome does not depend on it.
func (c *client) showFailures(ctx context.Context, w watch, counts api.Counts) {
	jobs, err := c.jobs(ctx, w.batchName, api.GetJobsParams{Phase: new("Failed"), Selector: w.selector}, shownFailures)
	if err != nil {
		c.say("warning: cannot list the failed jobs: %v", err)
	}
	for _, job := range jobs {
		c.err.StatusLine(string(job.Phase), "Job %s failed", cmp.Or(job.JobID, suffix(job.Name)))
		c.say("  %s", job.Name)
		c.say("  %s", reasonText(job))
		c.showLastLines(ctx, job.Name)
		c.say("")
	}
	if more := counts.Failed - len(jobs); more > 0 {
		c.say("and %d more; all failures by reason: %s", more, pairs(counts.FailedByReason, strconv.Itoa))
		c.say("")
	}
}

// showLastLines shows nothing of a job that never ran, or to a caller who may not read logs.
func (c *client) showLastLines(ctx context.Context, jobName string) {
	log, err := c.open(ctx, func() (*http.Response, error) {
		return c.api.GetJobLogs(ctx, jobName, &api.GetJobLogsParams{Tail: new(shownLogLines)})
	})
	if err != nil {
		return
	}
	defer log.Close()
	text, _ := io.ReadAll(io.LimitReader(log, maxLogTail))
	for line := range strings.Lines(string(text)) {
		line = strings.TrimRight(line, "\r\n")
		line = line[strings.LastIndexByte(line, '\r')+1:] // what a terminal would have left of a progress bar
		c.say("  | %.*s", longestLine, display.SafeLines(line))
	}
}
