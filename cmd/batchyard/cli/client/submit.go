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

func submitCommand() *cobra.Command {
	var f requestFlags
	cmd := &cobra.Command{
		Use:   "submit FILE",
		Short: "Submit the job or batch that a YAML or JSON file describes",
		Long: `Submit the job or batch that a YAML or JSON file describes, and print its name. "-" reads standard input.
Use this for what the flags of "batchyard run" cannot say, such as jobs with different commands.

A file for one job looks like this. Add "count: 10" to make it a batch of ten.

  command: [python3, sim.py]
  resources: {requests: {cpu: 2}}

` + sweepHelp + `

` + openBatchHelp + ` The file {"open": true} makes an empty one.

` + exitCodesHelp,
		Example: `  batchyard submit batch.yaml --wait
  echo '{"command": ["date"]}' | batchyard submit -

  # Use the file as a template, for each value or for each row of a table
  batchyard submit job.yaml --file sim.py --outputs --matrix rate=0.1,0.01
  batchyard submit job.yaml --each rows.csv --id-column site --dry-run

  # Many short jobs, in four shared pods
  batchyard submit job.yaml --each rows.csv --reuse-pods --max-parallel 4

  # Start tonight, or add to a batch that is open
  batchyard submit batch.yaml --at 22:00
  batchyard submit job.yaml --each new-rows.csv --into inbox`,
		Args: oneArgument,
	}
	f.register(cmd)
	f.registerLater(cmd)
	f.registerShared(cmd)
	cmd.MarkFlagsMutuallyExclusive("dry-run", "wait")
	return changeCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		if err := f.checkLater(cmd); err != nil {
			return err
		}
		return f.submitFile(ctx, c, args[0])
	})
}

func (f *requestFlags) submitFile(ctx context.Context, c *client, path string) error {
	s, found, err := f.prepareFile(ctx, c, path, false)
	if err != nil {
		return err
	}
	t, err := c.submit(ctx, s, f.startFlags, f.dryRun)
	switch {
	case err != nil:
		return found.explainLocalFiles(s.explain(err))
	case f.dryRun:
		return c.showDryRun(s, t)
	case s.joinsOpenBatch():
		return c.afterJoining(ctx, s, *t.batch, f.startFlags)
	}
	return c.afterStart(ctx, t, f.startFlags)
}

// prepareFile reads a request, and lays the flags over it. With needsJSON, it does not leave YAML as it is.
func (f *requestFlags) prepareFile(ctx context.Context, c *client, path string, needsJSON bool) (submission, inspection, error) {
	if err := f.batch.check(path); err != nil {
		return submission{}, inspection{}, err
	}
	body, err := c.readFile(path)
	if err != nil {
		return submission{}, inspection{}, err
	}
	s := submission{source: fileName(path), body: body}
	found, err := inspectRequest(body)
	if err != nil {
		return s, found, inFile(s.source, err)
	}
	// The server would give these too, but only once it had accepted the request.
	c.warn(found.warnings...)
	if !f.batch.sweep.given() {
		if stray := rows.PlaceholderIn(found.BatchScheduleDescription); stray != "" {
			c.caution(stray + staysUnfilled)
		}
	}
	if slices.ContainsFunc(found.problems, isAboutStartTime) {
		// A server of release 1.0.0 would not refuse the time, but ignore it and start the job at once.
		return s, found, inFile(s.source, errors.New(listProblems(found.problems)))
	}
	switch {
	case !needsJSON && !f.mustRewrite(found.draft):
		err = f.passOn(ctx, c, found.draft, &s)
	case len(found.problems) > 0:
		err = inFile(s.source, errors.New(listProblems(found.problems)))
	default:
		err = f.complete(ctx, c, found.draft, &s)
	}
	if err != nil {
		err = found.explainLocalFiles(err)
	}
	return s, found, err
}

func isAboutStartTime(problem api.FieldError) bool {
	return jobPath.ReplaceAllString(problem.Field, "") == "startAt"
}

// mustRewrite reports whether the file cannot be sent as it is. That is better where it can
// be done, since it keeps the fields that only a newer server knows.
func (f *requestFlags) mustRewrite(d draft) bool {
	afterByID := slices.ContainsFunc(d.After, func(reference string) bool { return !isBatchName(reference) })
	byFlags := f.batch.makeBatch() || f.batch.rule() != "" || f.staging.given() || f.placement.given()
	later := f.startTime.given() || f.openBatch.given()
	return byFlags || later || afterByID || (d.isBatch && d.wrapped)
}

// passOn readies the file's own bytes to be sent, with --reuse-pods, --priority and --max-parallel in place of its fields.
func (f *requestFlags) passOn(ctx context.Context, c *client, d draft, s *submission) error {
	if err := f.applyLater(ctx, c, &d, s); err != nil {
		return err
	}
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
	upstream bool             // whether the batch's defaults ask for it
	open     bool             // whether it makes an open batch
	into     *api.BatchStatus // the open batch that it adds its jobs to, if any

	unlistedFiles int // how many shared files a dry run has left out of the body
}

func (s submission) joinsOpenBatch() bool { return s.open || s.into != nil }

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
	if s.into != nil {
		return c.addJobs(ctx, s, f, dryRun)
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
			Jobs:           new(dryRun || s.open), // those are shown, or waited for by name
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
