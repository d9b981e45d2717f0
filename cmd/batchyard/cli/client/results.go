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
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/rows"
)

// longestParameters is the most characters of a payload that a table shows.
const longestParameters = 200

type resultsFlags struct {
	sort       string
	descending bool
	noPayload  bool
}

func resultsCommand() *cobra.Command {
	var f resultsFlags
	cmd := &cobra.Command{
		Use:   "results NAME",
		Short: "Print a table of what each job reported",
		Long: `Print a row for each job: its parameters, how it ended, the metrics and the result that it reported, and what it used.
A job reports by writing JSON such as {"metrics": {"loss": 0.2}} to $BATCHYARD_REPORT_FILE.

-o csv has every column, for a spreadsheet or pandas. It puts an apostrophe before text that a spreadsheet would run
as a formula. --sort takes any of those columns, and puts jobs with no value last.

` + namesHelp,
		Example: `  batchyard results @mine
  batchyard results grid --sort metrics.loss
  batchyard results grid --sort metrics.accuracy --descending
  batchyard results nightly -o csv > results.csv`,
		Args: arguments(1, 1),
	}
	flags := cmd.Flags()
	flags.StringVar(&f.sort, "sort", "", "order the jobs by this `column`, as in metrics.loss, smallest first")
	flags.BoolVar(&f.descending, "descending", false, "with --sort, put the largest first")
	flags.BoolVar(&f.noPayload, "no-payload", false, "leave out each job's parameters, which are its payload")
	return readCommand(cmd, append(slices.Clone(usualFormats), "jsonl", "csv"), f.run)
}

func (f *resultsFlags) run(ctx context.Context, c *client, args []string) error {
	if f.descending && f.sort == "" {
		return errors.New("--descending needs --sort, with the column to sort by")
	}
	t, err := c.find(ctx, args[0], forReading)
	if err != nil {
		return err
	}
	results, err := c.results(ctx, t)
	if err != nil {
		return err
	}
	if f.sort != "" {
		if err := rows.SortResults(results, f.sort, f.descending); err != nil {
			return err
		}
	}
	if f.noPayload {
		for i := range results {
			results[i].Payload = ""
			results[i].PayloadBase64 = nil
		}
	}
	err = c.printResults(results, f.sort)
	// The warnings come last, so that a long table does not push them off the screen.
	c.sayUnstored(results)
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

func (c *client) printResults(results []api.JobResult, sortedBy string) error {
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
	return c.print(results, func() {
		if c.out.IsTerminal() {
			c.resultTableForTerminal(results, sortedBy)
		} else {
			c.resultTable(results)
		}
	})
}

// A resultColumn is one column of the table of results.
type resultColumn struct {
	heading  string
	cell     func(api.JobResult) string
	optional bool // left out if no job has a value
}

var resultColumns = []resultColumn{
	{heading: "INDEX", cell: func(r api.JobResult) string { return fmt.Sprint(r.Index) }},
	{heading: "ID", cell: func(r api.JobResult) string { return r.JobID }},
	{heading: "PHASE", cell: func(r api.JobResult) string { return string(r.Phase) }},
	{heading: "REASON", cell: func(r api.JobResult) string { return r.Reason }},
	{heading: "METRICS", cell: func(r api.JobResult) string { return metricPairs(r.Metrics) }},
	{heading: "RESULT", cell: func(r api.JobResult) string { return string(r.Result) }},
	// Scripts may read the columns above by position, so those that come and go follow them.
	{heading: "PARAMETERS", cell: parametersText, optional: true},
	{heading: "REPORT ERROR", cell: func(r api.JobResult) string { return r.ReportError }, optional: true},
	{heading: "OUTPUT ERROR", cell: func(r api.JobResult) string { return r.OutputError }, optional: true},
}

func (c *client) resultTable(results []api.JobResult) {
	var columns []resultColumn
	var headings []string
	for _, column := range resultColumns {
		hasValue := func(r api.JobResult) bool { return column.cell(r) != "" }
		if !column.optional || slices.ContainsFunc(results, hasValue) {
			columns = append(columns, column)
			headings = append(headings, column.heading)
		}
	}
	printTable(c, append(headings, usageHeadings...), results, func(r api.JobResult) []string {
		var cells []string
		for _, column := range columns {
			cells = append(cells, column.cell(r))
		}
		return append(cells, usageCells(r.Usage)...)
	})
}

// parametersText gives a job's row, unless its id already spells that out, as in a matrix.
func parametersText(r api.JobResult) string {
	parameters := rows.Parameters(r.Payload)
	if strings.Join(parameters, ",") == r.JobID {
		return ""
	}
	return runewidth.Truncate(strings.Join(parameters, " "), longestParameters, "…")
}

// sayUnstored names the first few jobs whose report or outputs were not stored whole, and counts the rest.
func (c *client) sayUnstored(results []api.JobResult) {
	var reports, outputs []string
	for _, result := range results {
		job := cmp.Or(result.JobID, result.Name)
		if result.ReportError != "" {
			reports = append(reports, fmt.Sprintf("the report of job %s: %s", job, result.ReportError))
		}
		if result.OutputError != "" {
			outputs = append(outputs, fmt.Sprintf("the outputs of job %s: %s", job, result.OutputError))
		}
	}
	c.sayFirstFew(reports, "have a report error; `batchyard results` has them all")
	c.sayFirstFew(outputs, "have an output error; `batchyard results` has them all")
}
