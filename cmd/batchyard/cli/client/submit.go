package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/localfiles"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/rows"
	"github.com/batchyard/batchyard/internal/decode"
)

type submitFlags struct{ requestFlags }

func submitCommand() *cobra.Command {
	var f submitFlags
	cmd := &cobra.Command{
		Use:   "submit FILE",
		Short: "Submit the job or batch that a YAML or JSON file describes",
		Long: `Submit the job or batch that a YAML or JSON file describes, and print its name. "-" reads standard input.
Use this for what the flags of "batchyard run" cannot say, such as jobs with different commands.

A file for one job looks like this. Add "count: 10" to make it a batch of ten.

  command: [python3, sim.py]
  resources: {requests: {cpu: 2}}

` + sweepHelp + `

` + exitCodesHelp,
		Example: `  batchyard submit batch.yaml --wait
  echo '{"command": ["date"]}' | batchyard submit -

  # Use the file as a template, for each value or for each row of a table
  batchyard submit job.yaml --file sim.py --outputs --matrix rate=0.1,0.01
  batchyard submit job.yaml --each rows.csv --id-column site --dry-run

  # Many short jobs, in four shared pods
  batchyard submit job.yaml --each rows.csv --reuse-pods --max-parallel 4`,
		Args: oneArgument,
	}
	f.register(cmd)
	f.registerShared(cmd)
	cmd.MarkFlagsMutuallyExclusive("dry-run", "wait")
	return changeCommand(cmd, f.run)
}

func (f *submitFlags) run(ctx context.Context, c *client, args []string) error {
	path := args[0]
	if err := f.batch.check(path); err != nil {
		return err
	}
	body, err := c.readFile(path)
	if err != nil {
		return err
	}
	s := submission{source: fileName(path), body: body}
	found, err := inspectRequest(body)
	if err != nil {
		return inFile(s.source, err)
	}
	// The server would give these too, but only once it had accepted the request.
	c.warn(found.warnings...)
	if !f.batch.sweep.given() {
		if stray := rows.PlaceholderIn(found.BatchScheduleDescription); stray != "" {
			c.caution(stray + staysUnfilled)
		}
	}
	switch {
	case !f.mustRewrite(found.draft):
		err = f.passOn(ctx, c, found.draft, &s)
	case len(found.problems) > 0:
		err = inFile(s.source, errors.New(listProblems(found.problems)))
	default:
		err = f.complete(ctx, c, found.draft, &s)
	}
	if err != nil {
		return found.explainLocalFiles(err)
	}

	t, err := c.submit(ctx, s, f.startFlags, f.dryRun)
	if err != nil {
		return found.explainLocalFiles(s.explain(err))
	}
	if f.dryRun {
		return c.showDryRun(s, t)
	}
	return c.afterStart(ctx, t, f.startFlags)
}

// mustRewrite reports whether the file cannot be sent as it is. That is better where it can
// be done, since it keeps the fields that only a newer server knows.
func (f *submitFlags) mustRewrite(d draft) bool {
	afterByID := slices.ContainsFunc(d.After, func(reference string) bool { return !isBatchName(reference) })
	byFlags := f.batch.makeBatch() || f.batch.rule() != "" || f.staging.given() || f.placement.given()
	return byFlags || afterByID || (d.isBatch && d.wrapped)
}

// passOn readies the file's own bytes to be sent, with --reuse-pods, --priority and --max-parallel in place of its fields.
func (f *submitFlags) passOn(ctx context.Context, c *client, d draft, s *submission) error {
	s.isBatch = d.isBatch
	c.expectOutputs = d.allKeepOutputs()
	if err := f.reusePods.apply(s); err != nil {
		return inFile(s.source, err)
	}
	if err := f.priority.apply(s); err != nil {
		return inFile(s.source, err)
	}
	if f.batch.flags.Changed("max-parallel") {
		if !s.isBatch {
			return inFile(s.source, errMaxParallelOnAJob)
		}
		if err := s.setField(maxParallelField, fmt.Sprint(f.batch.maxParallel)); err != nil {
			return inFile(s.source, err)
		}
	}
	if err := c.checkPlacement(ctx, placesAnyJob(d.BatchScheduleDescription)); err != nil {
		return err
	}
	if err := c.checkFiles(ctx, localfiles.Selection{}, needsFileSupport(d.BatchScheduleDescription)); err != nil {
		return err
	}
	return f.confirm(ctx, c)
}

// A submission is a request on its way to the server.
type submission struct {
	source   string // what messages call the file; empty if the request came from flags
	body     []byte
	isBatch  bool
	wrapped  bool   // as in a draft
	sweep    *sweep // nil unless rows made the jobs
	files    []*localfiles.File
	upstream bool // whether the batch's defaults ask for it

	unlistedFiles int // how many shared files a dry run has left out of the body
}

// setField replaces a field at the top of the body, and keeps all else.
func (s *submission) setField(name, value string) error {
	var kind any = new(api.JobScheduleDescription)
	if s.isBatch {
		kind = new(api.BatchScheduleDescription)
	}
	body, err := decode.SetField(s.body, kind, name, value)
	if err != nil {
		return err
	}
	s.body = body
	return nil
}

// submit sends the request. The user must have agreed to any warnings.
func (c *client) submit(ctx context.Context, s submission, f startFlags, dryRun bool) (target, error) {
	// This also does for YAML, because the server tells the format from the bytes.
	const contentType = "application/json"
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
	for i, problem := range reply.Details {
		reply.Details[i].Field = s.locate(problem.Field)
	}
	return inFile(s.source, err)
}

// jobPath matches the start of a field's path in a batch's request, and captures the job's index.
var jobPath = regexp.MustCompile(`^` + jobListField + `\[(\d+)\]\.?`)

// locate names a field in the user's terms, where they never saw the batch that was sent.
func (s submission) locate(field string) string {
	if s.wrapped {
		field = strings.TrimPrefix(field, defaultsField+".")
	}
	match := jobPath.FindStringSubmatch(field)
	if match == nil {
		return field
	}
	fieldInJob := strings.TrimPrefix(field, match[0])
	index, err := strconv.Atoi(match[1])
	switch {
	case s.sweep != nil && err == nil:
		return joinNonEmpty(": ", s.sweep.describeJob(index), fieldInJob)
	case s.wrapped:
		return fieldInJob
	}
	return field
}
