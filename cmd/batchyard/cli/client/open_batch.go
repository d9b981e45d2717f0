package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/help"
)

const openBatchHelp = `--open makes a batch that takes more jobs until "batchyard close", and --into adds jobs to it. The files and
settings that you give with --open are the defaults for the jobs that follow. With either flag, waiting covers only the
jobs that this command submits.`

// openBatchFlags open a batch, or add jobs to one that is open.
type openBatchFlags struct {
	open      bool
	into      string
	dependsOn []string
}

func (f *openBatchFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.open, "open", false, "make a batch that takes more jobs until it is closed; it may start empty")
	flags.StringVar(&f.into, "into", "", "add the jobs to the open batch with this `name`")
	flags.StringArrayVar(&f.dependsOn, "depends-on", nil,
		"with --into, start when the batch's job with this `id` has succeeded; may be repeated")
	cmd.MarkFlagsMutuallyExclusive("open", "into")
	help.Put(flags, help.OpenBatch, "open", "into", "depends-on")
}

func (f *openBatchFlags) given() bool { return f.open || f.into != "" }

// wholeBatchFlags set what all of a batch's jobs share, so --into cannot take them. Each has what to do instead.
var wholeBatchFlags = []struct{ name, advice string }{
	{name: "after", advice: "to wait for a job of the same batch, use --depends-on"},
	{name: "count", advice: "to add several jobs, use --matrix, --each or --each-file"},
	{name: "max-parallel", advice: "change it with: batchyard update NAME --max-parallel N"},
	{name: "priority", advice: "change it with: batchyard update NAME --priority N"},
	{name: "reuse-pods", advice: "give it with --open"},
}

// check finds flags that are wrong whatever the request is.
func (f *openBatchFlags) check(cmd *cobra.Command) error {
	flags := cmd.Flags()
	switch {
	case givenBlank(flags, "into"):
		// Taken as left out, it would make a batch of its own.
		return errors.New("--into is empty; give it the name of an open batch, or leave it out")
	case slices.ContainsFunc(f.dependsOn, isBlank):
		return errors.New("--depends-on is empty; give it a job's id, or leave it out")
	case len(f.dependsOn) > 0 && f.into == "":
		return errors.New("--depends-on names a job of the same batch, so it needs --into; to wait for another batch or job, use --after")
	case f.open && flags.Changed("count"):
		return errors.New("--count fixes the size of a batch, so it cannot go with --open; use --matrix, --each or --each-file")
	}
	for _, flag := range wholeBatchFlags {
		if f.into != "" && flags.Changed(flag.name) {
			return fmt.Errorf("--%s applies to a whole batch, so it cannot go with --into; %s", flag.name, flag.advice)
		}
	}
	return nil
}

// apply makes the draft an open batch, or an addition to one.
func (f *openBatchFlags) apply(ctx context.Context, c *client, d *draft, s *submission) error {
	d.isBatch = d.isBatch || f.given()
	d.Open = d.Open || f.open
	if f.into == "" {
		return nil
	}
	if fields := wholeBatchFields(*d); len(fields) > 0 {
		return inFile(s.source, fmt.Errorf("--into adds jobs and cannot change the batch itself; leave out %s", firstFew(fields, len(fields))))
	}
	b, err := c.findBatch(ctx, f.into, forAdding)
	if err != nil {
		return fmt.Errorf("--into: %w", err)
	}
	// The server is left to refuse a closed batch, since the request may be a repeat from before the close.
	s.into = &b
	var dependsOn []string
	for _, reference := range f.dependsOn {
		id, err := c.dependencyID(ctx, b, reference)
		if err != nil {
			return fmt.Errorf("--depends-on: %w", err)
		}
		dependsOn = append(dependsOn, id)
	}
	for i := range d.JobScheduleDescriptions {
		job := &d.JobScheduleDescriptions[i]
		job.DependsOn = slices.Concat(job.DependsOn, dependsOn)
	}
	return nil
}

// dependencyID turns a job's name, short name or BATCH/JOB into its id, which is all that the server takes.
// It leaves any other reference for the server to judge, since it may be the id of a job in the same request.
func (c *client) dependencyID(ctx context.Context, b api.BatchStatus, reference string) (string, error) {
	name := reference
	switch {
	case shortNameForm.MatchString(reference):
		name = b.Name + "/" + reference
	case !strings.Contains(reference, "/") && !strings.HasPrefix(reference, "batch-"):
		return reference, nil
	}
	withID, err := c.jobs(ctx, b.Name, api.GetJobsParams{JobID: &reference}, 1)
	if err != nil || len(withID) > 0 {
		return reference, err
	}
	t, err := c.find(ctx, name, forAdding)
	switch {
	case errors.Is(err, errNoMatch):
		return reference, nil
	case err != nil:
		return "", err
	case t.job == nil || t.job.BatchName != b.Name:
		return "", fmt.Errorf("%s is not a job of the batch that --into names", reference)
	case t.id() == "":
		return "", fmt.Errorf("the job %s has no id, and only a job with an --id can be depended on", reference)
	}
	withID, err = c.jobs(ctx, b.Name, api.GetJobsParams{JobID: new(t.id())}, 2)
	if len(withID) > 1 {
		return "", fmt.Errorf("several jobs have the id %q, and only a job with an --id of its own can be depended on", t.id())
	}
	return t.id(), err
}

// wholeBatchFields names the fields of a request that an addition cannot have.
func wholeBatchFields(d draft) []string {
	isSet := map[string]bool{
		"after":            len(d.After) > 0,
		"batchId":          d.BatchID != "",
		"count":            d.Count != nil,
		"maxParallel":      d.MaxParallel != 0,
		"open":             d.Open,
		"priority":         d.Priority != 0,
		"reusePods":        d.ReusePods != nil,
		"tolerateFailures": d.TolerateFailures != "",
		"until":            d.Until != "",
	}
	maps.DeleteFunc(isSet, func(_ string, set bool) bool { return !set })
	return slices.Sorted(maps.Keys(isSet))
}

// encodeAddition gives the body that adds the draft's jobs to a batch. What the draft says of them all goes to each.
func (d draft) encodeAddition() ([]byte, error) {
	jobs := slices.Clone(d.JobScheduleDescriptions)
	for i := range jobs {
		job := &jobs[i]
		job.Labels = merged(maps.Clone(d.Labels), job.Labels)
		job.Suspend = job.Suspend || d.Suspend
		job.DependencyRule = cmp.Or(job.DependencyRule, d.DependencyRule)
		if d.StartAt.After(job.StartAt) {
			job.StartAt = d.StartAt
		}
	}
	return json.Marshal(api.BatchAddition{JobScheduleDescriptions: jobs, DefaultRadixJobComponentConfig: d.DefaultRadixJobComponentConfig})
}

// addJobs returns the batch, with only the new jobs.
func (c *client) addJobs(ctx context.Context, s submission, f startFlags, dryRun bool) (target, error) {
	b, err := startWork[api.BatchStatus](ctx, c, f, func(key *string) (*http.Response, error) {
		params := &api.AddBatchJobsParams{DryRun: optional(dryRun), Jobs: new(true), IdempotencyKey: key, Strict: optional(c.strict)}
		return c.api.AddBatchJobsWithBody(ctx, s.into.Name, params, "application/json", bytes.NewReader(s.body))
	})
	c.warn(b.Warnings...)
	return target{batch: &b}, err
}

// afterJoining is afterStart for jobs of an open batch, which are in b. It waits for those jobs alone,
// since the batch ends only once somebody closes it.
func (c *client) afterJoining(ctx context.Context, s submission, b api.BatchStatus, f startFlags) error {
	c.printJoined(s, b)
	if f.waits() && len(b.JobStatuses) > 0 {
		defer c.sayHowToGoOn(s, b)
		return c.awaitJobs(ctx, f.timeout, b)
	}
	c.sayIfPaused(ctx, target{batch: &b})
	c.sayStartTime(firstStart(b))
	if c.err.IsTerminal() {
		c.sayHowToGoOn(s, b)
	}
	return c.print(b, func() {})
}

// printJoined prints the name of a new open batch, or the name of each added job, for a script to keep.
func (c *client) printJoined(s submission, b api.BatchStatus) {
	switch {
	case c.format != "table":
	case s.into == nil:
		c.out.Line("%s", b.Name)
	case c.out.IsTerminal() && len(b.JobStatuses) > shownFailures:
		c.out.Line("Added %d jobs.", len(b.JobStatuses))
	default:
		for _, job := range b.JobStatuses {
			c.out.Line("%s", job.Name)
		}
	}
}

// firstStart gives the start time of the first job in a reply, or the batch's if the reply has none.
func firstStart(b api.BatchStatus) time.Time {
	if len(b.JobStatuses) == 0 {
		return b.StartAt
	}
	return b.JobStatuses[0].StartAt
}

func (c *client) sayHowToGoOn(s submission, b api.BatchStatus) {
	c.sayIsOpen(b)
	if s.open {
		c.hint("To add a job: batchyard run --into %s -- COMMAND", c.nameOn(c.err, b.Name))
	}
}

// sayIsOpen says nothing of a batch that is closed.
func (c *client) sayIsOpen(b api.BatchStatus) {
	if b.Open {
		c.say("The batch is open, and ends only once it is closed: batchyard close %s", c.nameOn(c.err, b.Name))
	}
}

func closeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "close NAME...",
		Short: "Say that an open batch gets no more jobs",
		Long: "Close batches that were made with --open. Their jobs carry on, and each batch ends when its jobs have. " +
			"A batch cannot be opened again.\n\n" + namesHelp,
		Example: `  batchyard run --id inbox --open
  batchyard run --into inbox -- echo hello
  batchyard close inbox`,
		Args: arguments(1, unlimited),
	}
	closing := simpleChange{verb: "Close", repeat: repeatable, onBatch: (*api.Client).CloseBatch, onOpenBatches: true}
	return changeCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		if err := c.requireNewServer(ctx, "open batches"); err != nil {
			return err
		}
		return closing.changeNamed(ctx, c, args)
	})
}
