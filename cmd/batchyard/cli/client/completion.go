package client

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
)

const (
	// completionTimeout keeps a server that is away from freezing the shell.
	completionTimeout = 3 * time.Second
	mostCompletions   = 30
)

// A completer asks the server what the word that has been typed so far could be.
type completer func(ctx context.Context, c *client, typed string) []cobra.Completion

// completion offers what the server knows, and nothing if it cannot be asked.
func (c *client) completion(complete completer) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		c.retryFor = 0
		if err := c.connect(cmd); err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(ctx, c, typed), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

func completeNames(ctx context.Context, c *client, typed string) []cobra.Completion {
	var offers []cobra.Completion
	if strings.HasPrefix(mine, typed) {
		offers = append(offers, cobra.CompletionWithDesc(mine, "your newest batch or single job"))
	}
	if strings.HasPrefix(latest, typed) {
		offers = append(offers, cobra.CompletionWithDesc(latest, "anyone's newest batch or single job"))
	}
	// Only a name or an id that begins with what has been typed can complete it.
	offered := map[string]bool{}
	offer := func(t target) {
		for _, name := range []string{shortName(t.name()), t.name(), t.id()} {
			findable := name != shortName(t.name()) || !c.serverIsFirstRelease()
			if strings.HasPrefix(name, typed) && findable && name == display.Safe(name) && !offered[name] {
				offered[name] = true
				offers = append(offers, cobra.CompletionWithDesc(name, t.summary()))
				return
			}
		}
	}
	// The server finds a short name only from its fourth character on, so the newest are offered as well.
	newest, _ := c.batchesAndSingleJobs(ctx, api.GetBatchesParams{}, api.GetJobsParams{}, mostCompletions)
	for _, t := range newest {
		offer(t)
	}
	if typed == "" {
		return offers
	}
	batchFilter := api.GetBatchesParams{Search: &typed}
	jobFilter := api.GetJobsParams{Search: &typed}
	if c.serverIsFirstRelease() {
		batchFilter = api.GetBatchesParams{Q: &typed}
		jobFilter = api.GetJobsParams{Q: &typed}
	}
	batches, _ := c.batches(ctx, batchFilter, mostCompletions)
	for _, batch := range batches {
		offer(target{batch: &batch})
	}
	jobs, _ := c.jobs(ctx, "", jobFilter, mostCompletions)
	for _, job := range jobs {
		// A batch's jobs are offered only once more than the batch's name has been typed.
		if job.BatchName == "" || !strings.HasPrefix(job.BatchName, typed) {
			offer(target{job: &job})
		}
	}
	return offers
}

// completeScheduleArguments offers schedules for the first argument, and leaves any other to the shell.
func (c *client) completeScheduleArguments(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return c.completion(completeSchedules)(cmd, args, typed)
}

func completeSchedules(ctx context.Context, c *client, typed string) []cobra.Completion {
	var offers []cobra.Completion
	schedules, _ := c.schedules(ctx, api.GetSchedulesParams{})
	for _, s := range schedules {
		if strings.HasPrefix(s.Name, typed) {
			offers = append(offers, cobra.CompletionWithDesc(s.Name, display.Safe(s.Cron+" by "+s.SubmittedBy)))
		}
	}
	return offers
}

func completeComponents(ctx context.Context, c *client, _ string) []cobra.Completion {
	var offers []cobra.Completion
	components, _ := c.components(ctx)
	for _, component := range components {
		offers = append(offers, component.Name)
	}
	return offers
}

// completeClusters offers those that a job of the component may pick.
func completeClusters(ctx context.Context, c *client, _ string) []cobra.Completion {
	component, _ := c.ownComponent(ctx)
	if component == nil {
		return nil
	}
	return component.Clusters
}

func completeFlag(cmd *cobra.Command, flag string, complete cobra.CompletionFunc) {
	_ = cmd.RegisterFlagCompletionFunc(flag, complete) // fails only for an unknown flag
}
