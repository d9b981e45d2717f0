package client

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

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
	case s.job != nil && w.logShown:
		c.showFailedRank(ctx, s.job.Name, s.job.Attempt, s.job.FailedRank)
	case s.job == nil && s.counts.Failed > 0:
		c.showFailures(ctx, w, s)
	}
	ended := c.sampleEnded(ctx, w, s)
	c.showUnstored(ended)
	c.err.StatusLine(string(s.outcome), "%s: %s", s.outcome, w.subject)
	c.say("  %s", s.explanation)
	if s.counts.Failed > 0 && w.batchName != "" {
		c.hint("Run the failed jobs again: batchyard restart --failed %s", c.nameOn(c.err, w.batchName))
	}
	name := w.batchName
	if s.job != nil {
		name = s.job.Name
	}
	c.suggestDownload(ctx, name, ended)
	return c.print(s.status, func() {})
}

// sampleEnded reads one page of the jobs that have ended. No filter finds those with outputs or with a report
// that was not stored, but what holds for one of a program's jobs most likely holds for all.
// If the page cannot be read it gives none, since the wait's outcome does not depend on it.
func (c *client) sampleEnded(ctx context.Context, w watch, s watchState) []api.JobStatus {
	if s.job != nil {
		return []api.JobStatus{*s.job}
	}
	if s.jobs != nil {
		return s.jobs
	}
	filter := api.GetJobsParams{Phase: new("Succeeded,Failed,Stopped"), Selector: w.selector}
	if s.counts.Succeeded+s.counts.Failed > 0 && s.counts.Total > largestPage {
		// Most stopped jobs have never run, and would crowd out those that have.
		filter.Phase = new("Succeeded,Failed")
	}
	jobs, _ := c.jobs(ctx, w.batchName, filter, largestPage)
	return jobs
}

// showUnstored warns of jobs whose report or outputs were not stored whole.
func (c *client) showUnstored(jobs []api.JobStatus) {
	results := make([]api.JobResult, len(jobs))
	for i, job := range jobs {
		results[i] = api.JobResult{Name: job.Name, JobID: job.JobID, ReportError: job.ReportError, OutputError: job.OutputError}
	}
	c.sayUnstored(results)
}

// showFailures describes the first few failed jobs, and counts the rest.
// If they cannot be read it only warns, since the wait's outcome does not depend on it.
func (c *client) showFailures(ctx context.Context, w watch, s watchState) {
	counts := s.counts
	jobs, err := c.firstFailed(ctx, w, s)
	if err != nil {
		c.say("warning: cannot list the failed jobs: %v", err)
	}
	for _, job := range jobs {
		c.err.StatusLine(string(job.Phase), "Job %s failed", cmp.Or(job.JobID, shortName(job.Name)))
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

func (c *client) firstFailed(ctx context.Context, w watch, s watchState) ([]api.JobStatus, error) {
	if s.jobs == nil {
		return c.jobs(ctx, w.batchName, api.GetJobsParams{Phase: new("Failed"), Selector: w.selector}, shownFailures)
	}
	failed := slices.DeleteFunc(slices.Clone(s.jobs), func(job api.JobStatus) bool { return job.Phase != api.PhaseFailed })
	return failed[:min(len(failed), shownFailures)], nil
}

// showLastLines shows nothing of a job that never ran, or to a caller who may not read logs.
func (c *client) showLastLines(ctx context.Context, jobName string) {
	c.quoteLog(c.lastLines(ctx, jobName))
}

func (c *client) quoteLog(log string) {
	for line := range strings.Lines(log) {
		line = strings.TrimRight(line, "\r\n")
		line = line[strings.LastIndexByte(line, '\r')+1:] // what a terminal would have left of a progress bar
		const margin = "  | "
		text := fmt.Sprintf("%.*s", longestLine, display.SafeLines(line))
		if c.err.IsTerminal() {
			text = runewidth.Wrap(text, max(1, c.err.Width()-len(margin)))
		}
		for part := range strings.SplitSeq(text, "\n") {
			c.say("%s%s", margin, part)
		}
	}
}

// lastLines gives the end of a job's log. Of a gang, the server picks the rank that failed.
func (c *client) lastLines(ctx context.Context, jobName string) string {
	return c.logIfAny(ctx, jobName, api.GetJobLogsParams{Tail: new(shownLogLines)})
}

// logIfAny is empty if the log cannot be read.
func (c *client) logIfAny(ctx context.Context, jobName string, params api.GetJobLogsParams) string {
	log, err := c.open(ctx, func() (*http.Response, error) { return c.api.GetJobLogs(ctx, jobName, &params) })
	if err != nil {
		return ""
	}
	defer log.Close()
	text, _ := io.ReadAll(io.LimitReader(log, maxLogTail))
	return string(text)
}
