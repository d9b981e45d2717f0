package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/rows"
)

func resultsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "results NAME",
		Short: "Print every job's phase, metrics, result and usage",
		Long: `Print each job's phase, reason, metrics, result and usage, in the order of the request.

-o csv gives the rows of "submit --each" back with those beside them. Text that a spreadsheet would run as a formula
gets an apostrophe in front.

` + namesHelp,
		Example: `  batchyard results @mine
  batchyard results nightly -o csv > results.csv`,
		Args: arguments(1, 1),
	}
	return readCommand(cmd, append(slices.Clone(usualFormats), "jsonl", "csv"), runResults)
}

func runResults(ctx context.Context, c *client, args []string) error {
	t, err := c.find(ctx, args[0], firstPage)
	if err != nil {
		return err
	}
	results, err := c.results(ctx, t)
	if err != nil {
		return err
	}
	err = c.printResults(results)
	// The warnings come last, so that a long table does not push them off the screen.
	c.sayReportErrors(results)
	if t.batch != nil && unfinished(t.batch.Counts) > 0 {
		c.say("warning: the batch has not ended: %s", display.Counts(t.batch.Counts))
	}
	return err
}

// results reads all before any is printed, so that a broken connection never leaves half a file.
func (c *client) results(ctx context.Context, t target) ([]api.JobResult, error) {
	var results []api.JobResult
	send := func() (*http.Response, error) { return c.api.GetBatchResults(ctx, t.batchName()) }
	err := c.sendWithRetries(ctx, repeatable, send, func(reply *http.Response) error {
		defer reply.Body.Close()
		results = []api.JobResult{} // a retry starts again from the first
		lines := json.NewDecoder(reply.Body)
		for {
			var result api.JobResult
			err := lines.Decode(&result)
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err != nil {
				return c.connectionError(err)
			}
			if t.job == nil || t.job.Name == result.Name {
				results = append(results, result)
			}
		}
	})
	return results, err
}

func (c *client) printResults(results []api.JobResult) error {
	switch c.format {
	case "csv":
		return rows.WriteResults(c.out, results)
	case "jsonl":
		for _, result := range results {
			if err := c.print(result, nil); err != nil {
				return err
			}
		}
		return nil
	}
	return c.print(results, func() { c.resultTable(results) })
}

func (c *client) resultTable(results []api.JobResult) {
	headings := []string{"INDEX", "ID", "PHASE", "REASON", "METRICS", "RESULT"}
	anyReportError := slices.ContainsFunc(results, func(r api.JobResult) bool { return r.ReportError != "" })
	if anyReportError {
		headings = append(headings, "REPORT ERROR")
	}
	headings = append(headings, usageHeadings...)
	printTable(c, headings, results, func(r api.JobResult) []string {
		cells := []string{fmt.Sprint(r.Index), r.JobID, string(r.Phase), r.Reason, metricPairs(r.Metrics), string(r.Result)}
		if anyReportError {
			cells = append(cells, r.ReportError)
		}
		return append(cells, usageCells(r.Usage)...)
	})
}

// sayReportErrors names the first few jobs whose report was not stored whole, and counts the rest.
func (c *client) sayReportErrors(results []api.JobResult) {
	count := 0
	for _, result := range results {
		if result.ReportError == "" {
			continue
		}
		count++
		if count <= shownFailures {
			c.say("warning: the report of job %s: %s", cmp.Or(result.JobID, result.Name), result.ReportError)
		}
	}
	if count > shownFailures {
		c.say("warning: at least %d more have a report error; `batchyard results` has them all", count-shownFailures)
	}
}
