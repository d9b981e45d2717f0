package client

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/batchyard/batchyard/api"
)

type listFlags struct {
	submitterFlags
	batch      string
	status     string
	phase      string
	reason     string
	outcome    string
	selector   string
	search     string
	since      string
	cluster    string
	unfinished bool
	strict     bool
	limit      int

	flags    *pflag.FlagSet
	recorded recordedFlags
}

func listCommand() *cobra.Command {
	var f listFlags
	cmd := &cobra.Command{
		Use:     "list [batches|jobs|schedules|components|budgets|clusters]",
		Aliases: []string{"ls"},
		Short:   "List what has been submitted, the newest first",
		Long: `List the batches and single jobs, the newest first. "list jobs" lists every job, including those in batches.

A terminal shows short names, which every command accepts. A script gets full names, and from a plain "list" only
batches. -o wide adds who submitted each, and where jobs ran.

"list components" shows the queues, "list budgets" how much of each budget is in use, and "list clusters" each
cluster's health and load.`,
		Example: `  batchyard list
  batchyard list --unfinished
  batchyard list jobs --phase Failed --since 2h
  batchyard list --batch @mine --reason OOMKilled
  batchyard list -l team=geo -o name
  batchyard list jobs --user vision -o wide
  batchyard list jobs --cluster east --unfinished
  batchyard list budgets
  batchyard list clusters`,
		Args:      arguments(0, 1),
		ValidArgs: []string{"batches", "jobs", "schedules", "components", "budgets", "clusters"},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.batch, "batch", "", "list the jobs of the batch with this `name`")
	flags.BoolVar(&f.unfinished, "unfinished", false, "only what has not ended")
	flags.StringVar(&f.phase, "phase", "",
		"only jobs in these `phases`, or batches with such a job: Waiting, Active, Succeeded, Failed, Stopped")
	flags.StringVar(&f.outcome, "outcome", "", "only what has ended with these `outcomes`: Succeeded, Failed, Stopped")
	flags.StringVar(&f.status, "status", "", "only these `statuses`, such as Running")
	flags.StringVar(&f.reason, "reason", "", "only these `reasons`, such as OOMKilled")
	flags.StringVarP(&f.selector, "selector", "l", "", "only what matches a label `selector`, such as team=geo")
	f.register(cmd)
	flags.StringVarP(&f.search, "search", "q", "", "only what has this short name, or a name or id that starts with this `text`")
	flags.StringVar(&f.since, "since", "", "only what was submitted after a `time`, or within 90m, 2h or 7d")
	flags.StringVar(&f.cluster, "cluster", "", "only jobs whose latest attempt went to the cluster with this `name`")
	flags.IntVarP(&f.limit, "limit", "n", 50, "list at most this `number`; 0 lists all")
	flags.BoolVar(&f.strict, "strict", false, "list nothing if a flag is empty or given twice")
	cmd.MarkFlagsMutuallyExclusive("unfinished", "phase")
	readCommand(cmd, append(slices.Clone(usualFormats), "wide", "name"), f.run)
	f.flags = flags
	f.recorded = recordFlags(flags)
	return cmd
}

func (f *listFlags) run(ctx context.Context, c *client, args []string) error {
	// Names are often handed on to a command such as delete. If a filter's shell variable was unset,
	// that command would get every name, so a blank flag gets a warning here as it does in a change.
	if c.format == "name" || f.strict {
		c.strict = f.strict
		c.warn(f.recorded.warnings()...)
	}
	if err := c.refuseIfStrict(); err != nil {
		return err
	}
	if err := checkFilter(f.flags, "user"); err != nil {
		return err
	}
	if f.limit < 0 {
		return errors.New("--limit cannot be negative")
	}

	prefix, err := c.searchPrefix(ctx, f.search)
	if err != nil {
		return err
	}
	f.search = prefix

	kind := "batches"
	if len(args) > 0 {
		kind = args[0]
	} else if f.batch != "" || f.cluster != "" {
		kind = "jobs"
	}
	switch {
	case kind == "jobs" || kind == "job":
		return f.listJobs(ctx, c)
	case f.batch != "":
		return errors.New("--batch lists the jobs of one batch; write: batchyard list --batch NAME")
	case f.cluster != "":
		return fmt.Errorf("--cluster filters only jobs, and not %s", kind)
	case len(args) == 0 && c.showsTable() && c.usesShortNames(c.out):
		return f.listSubmissions(ctx, c)
	case kind == "batches" || kind == "batch":
		return f.listBatches(ctx, c)
	case kind == "schedules" || kind == "schedule":
		return f.listSchedules(ctx, c)
	case f.given():
		return fmt.Errorf("--user and --mine filter only batches, jobs and schedules, and not %s", kind)
	case kind == "components" || kind == "component":
		return c.listComponents(ctx)
	case kind == "budgets" || kind == "budget":
		return c.listBudgets(ctx)
	case kind == "clusters" || kind == "cluster":
		return c.listClusters(ctx)
	}
	return fmt.Errorf("cannot list %q: list batches, jobs, schedules, components, budgets or clusters, "+
		"or a batch's jobs with --batch", kind)
}

// fetchLimit asks for one entry more than is shown, to know whether the list was cut.
func (f *listFlags) fetchLimit() int {
	if f.limit == 0 {
		return 0
	}
	return f.limit + 1
}

func (f *listFlags) batchFilter() api.GetBatchesParams {
	filter := api.GetBatchesParams{
		Status:      optional(f.status),
		Phase:       optional(f.phase),
		Reason:      optional(f.reason),
		Outcome:     optional(f.outcome),
		Selector:    optional(f.selector),
		Q:           optional(f.search),
		Since:       optional(f.since),
		SubmittedBy: optional(f.user),
		Mine:        optional(f.mine),
	}
	if f.unfinished {
		filter.Condition = new("Waiting,Active")
	}
	return filter
}

// listSchedules refuses the filters that it cannot apply, since its names may be handed on to "schedule delete".
func (f *listFlags) listSchedules(ctx context.Context, c *client) error {
	for _, name := range []string{"unfinished", "phase", "outcome", "status", "reason", "selector", "search", "since"} {
		if f.flags.Changed(name) {
			return fmt.Errorf("--%s filters only batches and jobs; schedules take --user and --mine", name)
		}
	}
	return c.listSchedules(ctx, f.submitterFlags)
}

func (f *listFlags) listSubmissions(ctx context.Context, c *client) error {
	all, err := c.batchesAndSingleJobs(ctx, f.batchFilter(), f.jobFilter(), f.fetchLimit())
	if err != nil {
		return err
	}
	return printList(c, all, listLayout[target]{limit: f.limit, none: "No batches or single jobs.", table: c.submissionTable})
}

func (f *listFlags) listBatches(ctx context.Context, c *client) error {
	batches, err := c.batches(ctx, f.batchFilter(), f.fetchLimit())
	if err != nil {
		return err
	}
	return printList(c, batches, listLayout[api.BatchStatus]{
		limit: f.limit,
		none:  "No batches. `batchyard list jobs` shows single jobs too.",
		name:  func(b api.BatchStatus) string { return b.Name },
		table: c.batchTable,
	})
}

func (f *listFlags) jobFilter() api.GetJobsParams {
	filter := api.GetJobsParams{
		Status:      optional(f.status),
		Phase:       optional(f.phase),
		Reason:      optional(f.reason),
		Outcome:     optional(f.outcome),
		Selector:    optional(f.selector),
		Q:           optional(f.search),
		Since:       optional(f.since),
		SubmittedBy: optional(f.user),
		Mine:        optional(f.mine),
		Cluster:     optional(f.cluster),
	}
	if f.unfinished {
		filter.Phase = new("Waiting,Active")
	}
	return filter
}

func (f *listFlags) listJobs(ctx context.Context, c *client) error {
	if f.cluster != "" {
		// An older server would ignore the filter, and list every job.
		if err := c.requireNewServer(ctx, "--cluster"); err != nil {
			return err
		}
	}
	batchName := ""
	table := c.jobTable
	if f.batch != "" {
		batch, err := c.findBatch(ctx, f.batch, forReading)
		if err != nil {
			return err
		}
		batchName = batch.Name
		table = c.memberTable
	}
	jobs, err := c.jobs(ctx, batchName, f.jobFilter(), f.fetchLimit())
	if err != nil {
		return err
	}
	return printList(c, jobs, listLayout[api.JobStatus]{
		limit: f.limit,
		none:  "No jobs.",
		name:  func(j api.JobStatus) string { return j.Name },
		table: table,
	})
}
