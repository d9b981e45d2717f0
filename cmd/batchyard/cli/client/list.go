package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
)

type listFlags struct {
	batch, status, phase, reason, outcome, selector, search, since string
	unfinished, strict                                             bool
	limit                                                          int
}

func listCommand() *cobra.Command {
	var f listFlags
	cmd := &cobra.Command{
		Use:     "list [batches|jobs|components]",
		Aliases: []string{"ls"},
		Short:   "List batches, jobs or components",
		Long:    "List batches, or jobs, or components. The newest come first. Jobs are the single ones and the members of batches.",
		Example: `  batchyard list --unfinished
  batchyard list jobs --phase Failed --since 2h
  batchyard list --batch @mine --reason OOMKilled
  batchyard list -l team=geo -o name`,
		Args:      arguments(0, 1),
		ValidArgs: []string{"batches", "jobs", "components"},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.batch, "batch", "", "list the jobs of the batch with this `name`")
	flags.BoolVar(&f.unfinished, "unfinished", false, "only what has not ended")
	flags.StringVar(&f.phase, "phase", "", "only jobs in these `phases`, or batches that hold one: Waiting,Active,Succeeded,Failed,Stopped")
	flags.StringVar(&f.outcome, "outcome", "", "only batches with these `outcomes`: Succeeded,Failed,Stopped")
	flags.StringVar(&f.status, "status", "", "only these `statuses`, as the API gives them")
	flags.StringVar(&f.reason, "reason", "", "only these `reasons`, such as OOMKilled")
	flags.StringVarP(&f.selector, "selector", "l", "", "only what matches a label `selector`, such as team=geo")
	flags.StringVarP(&f.search, "search", "q", "", "only names and ids with this `prefix`")
	flags.StringVar(&f.since, "since", "", "only what was submitted after a `time`, or within 90m, 2h or 7d")
	flags.IntVarP(&f.limit, "limit", "n", 50, "the most entries; 0 is all")
	flags.BoolVar(&f.strict, "strict", false, "list nothing if a flag is empty or given twice")
	cmd.MarkFlagsMutuallyExclusive("unfinished", "phase")
	var filters recordedFlags
	connected(cmd, append(slices.Clone(usualFormats), "name"), func(ctx context.Context, c *client, args []string) error {
		// Names are listed to be handed to a command such as delete, which gets them all if a filter's variable was unset.
		if c.format == "name" || f.strict {
			c.strict = f.strict
			c.warn(filters.warnings())
		}
		if err := c.refuseIfStrict(); err != nil {
			return err
		}
		if f.limit < 0 {
			return errors.New("--limit cannot be negative")
		}
		kind := "batches"
		if len(args) > 0 {
			kind = args[0]
		} else if f.batch != "" {
			kind = "jobs"
		}
		switch {
		case kind == "jobs" || kind == "job":
			return c.listJobs(ctx, f)
		case f.batch != "":
			return errors.New("--batch lists a batch's jobs, and goes with nothing else")
		case kind == "batches" || kind == "batch":
			return c.listBatches(ctx, f)
		case kind == "components" || kind == "component":
			return c.listComponents(ctx)
		}
		return fmt.Errorf("cannot list %q: list batches, jobs or components, or a batch's jobs with --batch", kind)
	})
	filters = recordFlags(flags)
	return cmd
}

// lookahead asks for one entry more, to know whether the list was cut.
func (f listFlags) lookahead() int {
	if f.limit == 0 {
		return 0
	}
	return f.limit + 1
}

func (c *client) listBatches(ctx context.Context, f listFlags) error {
	filter := api.GetBatchesParams{
		Status: optional(f.status), Phase: optional(f.phase), Reason: optional(f.reason), Outcome: optional(f.outcome),
		Selector: optional(f.selector), Q: optional(f.search), Since: optional(f.since),
	}
	if f.unfinished {
		filter.Condition = new("Waiting,Active")
	}
	batches, err := c.batches(ctx, filter, f.lookahead())
	if err != nil {
		return err
	}
	return printList(c, batches, f.limit, "No batches. `batchyard list jobs` shows single jobs too.", func(b api.BatchStatus) string { return b.Name }, c.batchTable)
}

func (c *client) listJobs(ctx context.Context, f listFlags) error {
	filter := api.GetJobsParams{
		Status: optional(f.status), Phase: optional(f.phase), Reason: optional(f.reason), Outcome: optional(f.outcome),
		Selector: optional(f.selector), Q: optional(f.search), Since: optional(f.since),
	}
	if f.unfinished {
		filter.Phase = new("Waiting,Active")
	}
	batchName, table := "", c.jobTable
	if f.batch != "" {
		batch, err := c.findBatch(ctx, f.batch, firstPage)
		if err != nil {
			return err
		}
		batchName, table = batch.Name, c.memberTable
	}
	jobs, err := c.jobs(ctx, batchName, filter, f.lookahead())
	if err != nil {
		return err
	}
	return printList(c, jobs, f.limit, "No jobs.", func(j api.JobStatus) string { return j.Name }, table)
}

func (c *client) listComponents(ctx context.Context) error {
	components, err := c.components(ctx)
	if err != nil {
		return err
	}
	return printList(c, components, 0, "No components.", func(k api.Component) string { return k.Name }, func(components []api.Component) {
		c.out.Table([]string{"NAME", "DEFAULT", "WAITING", "ACTIVE", "LIMIT", "ENDED/MIN", "IMAGE"}, tableRows(components, func(k api.Component) []string {
			return []string{
				k.Name, yes(k.Default), strconv.Itoa(k.Counts.Waiting), strconv.Itoa(k.Counts.Active),
				number(optional(k.MaxParallel)), fmt.Sprintf("%.1f", k.FinishedPerMinute), k.Image,
			}
		}))
	})
}

func yes(set bool) string {
	if set {
		return "yes"
	}
	return ""
}

func printList[T any](c *client, entries []T, limit int, none string, name func(T) string, table func([]T)) error {
	if limit > 0 && len(entries) > limit {
		entries = entries[:limit]
		defer c.say("These are the first %d. --limit 0 shows all.", limit)
	}
	return c.print(entries, func() {
		switch {
		case c.format == "name":
			for _, entry := range entries {
				c.out.Line("%s", name(entry))
			}
		case len(entries) == 0:
			c.say("%s", none)
		default:
			table(entries)
		}
	})
}
