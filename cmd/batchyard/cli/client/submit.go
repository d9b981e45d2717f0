package client

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
)

type submitFlags struct {
	startFlags
	each        eachFlags
	reusePods   reusePodsFlag
	maxParallel maxParallelFlag
	dryRun      bool
}

func submitCommand() *cobra.Command {
	var f submitFlags
	cmd := &cobra.Command{
		Use:   "submit FILE",
		Short: "Submit a job or a batch, or one job for each row of a table",
		Long: `Submit the job or batch in a JSON or YAML file, or with "-" on standard input, and print its name.

With --each, the file's one job is a template. Each row of a CSV, TSV, JSON Lines or .xlsx file becomes a job, with the
row as its JSON payload, and ${row.COLUMN} is filled in in the command, arguments, variables, resources and labels.
With --no-header the columns are ${row.1}, ${row.2} and so on. Each row runs once, unless the template gives a count.

` + exitCodesHelp,
		Example: `  batchyard submit batch.yaml --wait
  batchyard submit job.yaml --each rows.csv --id-column site --dry-run
  batchyard submit job.yaml --each files.txt --no-header --reuse-pods --max-parallel 4
  batchyard submit job.yaml --each sites.xlsx --sheet May
  echo '{"command": ["date"]}' | batchyard submit -`,
		Args: arguments(1, 1),
	}
	f.each.register(cmd.Flags())
	f.reusePods.register(cmd.Flags(), "run the jobs one after another in a few shared pods, which is much faster for short jobs")
	f.maxParallel.register(cmd.Flags())
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "check the request and show the jobs, but store nothing")
	f.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("dry-run", "wait")
	return changeCommand(cmd, f.run)
}

func (f *submitFlags) run(ctx context.Context, c *client, args []string) error {
	path := args[0]
	if err := f.each.check(path); err != nil {
		return err
	}
	body, err := c.readFile(path)
	if err != nil {
		return err
	}
	s := submission{source: fileName(path), body: body}
	isTemplate := f.each.file != ""
	s.inspection, err = inspectRequest(body, isTemplate)
	if err != nil {
		return fmt.Errorf("%s: %w", s.source, err)
	}
	// The server would give these too, but only once it had accepted the request.
	c.warn(s.warnings...)
	if err := f.reusePods.apply(&s); err != nil {
		return fmt.Errorf("%s: %w", s.source, err)
	}
	if err := f.maxParallel.apply(&s, isTemplate); err != nil {
		return fmt.Errorf("%s: %w", s.source, err)
	}
	if isTemplate {
		if err := f.each.expand(c, &s); err != nil {
			return err
		}
	}

	t, err := c.submit(ctx, s, f.startFlags, f.dryRun)
	if err != nil {
		return s.explain(err)
	}
	if f.dryRun {
		return c.showDryRun(s, t)
	}
	return c.afterStart(ctx, t, f.startFlags)
}

// A submission is a request on its way to the server.
type submission struct {
	inspection
	source string // what messages call the file
	body   []byte
	rows   *rowSource // nil without --each
}

// submit sends the request, once the user has agreed to any warnings.
func (c *client) submit(ctx context.Context, s submission, f startFlags, dryRun bool) (target, error) {
	// This also does for YAML, because the server tells the format from the bytes.
	const contentType = "application/json"
	if dryRun {
		c.yes = true // there is nothing to ask about
	}
	if err := c.confirm(ctx, "Submit it anyway?"); err != nil {
		return target{}, err
	}
	if !s.isBatch {
		job, err := startWork[api.JobStatus](ctx, c, f, func(key *string) (*http.Response, error) {
			params := &api.CreateJobParams{DryRun: optional(dryRun), IdempotencyKey: key, Strict: optional(c.strict)}
			return c.api.CreateJobWithBody(ctx, params, contentType, bytes.NewReader(s.body))
		})
		c.warn(job.Warnings...)
		return target{job: &job}, err
	}
	batch, err := startWork[api.BatchStatus](ctx, c, f, func(key *string) (*http.Response, error) {
		params := &api.CreateBatchParams{
			DryRun:         optional(dryRun),
			Jobs:           &dryRun, // only a dry run shows the jobs
			IdempotencyKey: key,
			Strict:         optional(c.strict),
		}
		return c.api.CreateBatchWithBody(ctx, params, contentType, bytes.NewReader(s.body))
	})
	c.warn(batch.Warnings...)
	return target{batch: &batch}, err
}

// explain says which file, and which of its rows, the server found fault with.
func (s submission) explain(err error) error {
	reply, ok := errors.AsType[*errorReply](err)
	if !ok || reply.Code != http.StatusUnprocessableEntity {
		return err
	}
	if s.rows != nil {
		s.rows.locate(reply.Details)
	}
	return fmt.Errorf("%s: %w", s.source, err)
}

// showDryRun prints the jobs that the request would make.
func (c *client) showDryRun(s submission, t target) error {
	var jobs []api.JobStatus
	if t.job != nil {
		jobs = append(jobs, *t.job)
	} else {
		jobs = t.batch.JobStatuses
	}
	count := display.Count(len(jobs), "job")
	size := "makes " + count
	mayGrow := t.batch != nil && t.batch.Until != "" && int(t.batch.Count) > len(jobs)
	if mayGrow {
		size = fmt.Sprintf("starts with %s. It makes more until its condition holds, up to %d in all", count, t.batch.Count)
	}
	err := c.print(t.status(), func() { c.dryRunTable(s, jobs) })
	c.say("The request is valid, and %s. Nothing was submitted.", size)
	return err
}

func (c *client) dryRunTable(s submission, jobs []api.JobStatus) {
	var table [][]string
	for i, job := range jobs {
		settings := cmp.Or(job.Resolved, new(api.RadixJobComponentConfig))
		command := strings.Join(slices.Concat(settings.Command, settings.Args), " ")
		payload := ""
		if s.rows != nil {
			// With a count in the template there can be more jobs than rows, and the rows then repeat.
			rows := s.rows.table.Rows
			payload = rows[i%len(rows)].Payload
		}
		cells := []string{fmt.Sprint(i), job.JobID, settings.Image, command, textPairs(settings.Variables), payload}
		table = append(table, cells)
	}
	c.out.Table([]string{"INDEX", "ID", "IMAGE", "COMMAND", "VARIABLES", "PAYLOAD"}, table)
}
