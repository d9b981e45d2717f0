package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
)

// A namedRoute is a route of the generated client that takes only a name.
type namedRoute func(*api.Client, context.Context, string, ...api.RequestEditorFn) (*http.Response, error)

// acknowledge sends a change and prints the reply. The server knows its subject by name, so idNote adds the user's own id.
func (c *client) acknowledge(ctx context.Context, repeat bool, idNote string, send request) error {
	status, err := call[api.Status](ctx, c, repeat, send)
	if err != nil {
		return err
	}
	c.warn(status.Warnings)
	return c.print(status, func() { c.out.Line("%s%s", status.Message, idNote) })
}

// actOnEach goes on past a refusal, as rm does, and reports them all.
func (c *client) actOnEach(ctx context.Context, verb string, references []string, repeat bool, onBatch, onJob namedRoute) error {
	targets, err := c.findAll(ctx, references, exhaustive)
	if err != nil {
		return err
	}
	subject := targets[0].label()
	if len(targets) > 1 {
		subject = fmt.Sprintf("all %d", len(targets))
	}
	if err := c.confirm(ctx, verb+" "+subject+"?"); err != nil {
		return err
	}
	for _, t := range targets {
		route := onBatch
		if t.job != nil {
			route = onJob
		}
		err = errors.Join(err, c.acknowledge(ctx, repeat, t.idNote(), func() (*http.Response, error) { return route(c.api, ctx, t.name()) }))
	}
	return err
}

func stopCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:     "stop NAME...",
		Aliases: []string{"cancel"},
		Short:   "Stop batches or jobs",
		Long:    "Stop the unfinished jobs. Each is Stopping until its pods are gone, and can be restarted later.\n\n" + namesHelp,
		Example: `  batchyard stop @mine
  batchyard stop nightly/north
  batchyard stop --all --component compute`,
	}
	cmd.Flags().BoolVar(&all, "all", false, "stop every unfinished batch and single job of the component")
	return changing(cmd, func(ctx context.Context, c *client, args []string) error {
		if all == (len(args) > 0) {
			return errors.New("give either a name, such as @mine, or --all")
		}
		if !all {
			return c.actOnEach(ctx, "Stop", args, onlyOnce, (*api.Client).StopBatch, (*api.Client).StopJob)
		}
		// With no name to miss, the default server or component would lose all its jobs.
		for _, flag := range []string{"server", "component"} {
			if givenBlank(cmd.Flags(), flag) {
				return fmt.Errorf("--%s is empty; with --all, give it a value or leave it out", flag)
			}
		}
		if err := c.confirm(ctx, "Stop every batch and single job?"); err != nil {
			return err
		}
		if err := c.acknowledge(ctx, onlyOnce, "", func() (*http.Response, error) { return c.api.StopAllBatches(ctx) }); err != nil {
			return err
		}
		return c.acknowledge(ctx, onlyOnce, "", func() (*http.Response, error) { return c.api.StopAllJobs(ctx) })
	})
}

func suspendCommand() *cobra.Command {
	return changing(&cobra.Command{
		Use:     "suspend NAME...",
		Short:   "Hold the jobs that have not started",
		Long:    "Hold the jobs that have not started. Those that run go on.\n\n" + namesHelp,
		Example: "  batchyard suspend nightly",
		Args:    arguments(1, -1),
	}, func(ctx context.Context, c *client, args []string) error {
		return c.actOnEach(ctx, "Suspend", args, repeatable, (*api.Client).SuspendBatch, (*api.Client).SuspendJob)
	})
}

func resumeCommand() *cobra.Command {
	return changing(&cobra.Command{
		Use:     "resume NAME...",
		Short:   "Release a hold",
		Long:    "Release the hold on batches or jobs. A job with a hold of its own stays held when its batch is resumed.\n\n" + namesHelp,
		Example: "  batchyard resume nightly",
		Args:    arguments(1, -1),
	}, func(ctx context.Context, c *client, args []string) error {
		return c.actOnEach(ctx, "Resume", args, repeatable, (*api.Client).ResumeBatch, (*api.Client).ResumeJob)
	})
}

func deleteCommand() *cobra.Command {
	return changing(&cobra.Command{
		Use:     "delete NAME...",
		Aliases: []string{"rm"},
		Short:   "Delete batches or single jobs, with their results and logs",
		Long:    "Delete batches or single jobs, with their results and logs. What runs is shut down.\n\n" + namesHelp,
		Example: `  batchyard delete nightly
  batchyard delete $(batchyard list -l team=geo --outcome Succeeded --strict -o name)`,
		Args: arguments(1, -1),
	}, func(ctx context.Context, c *client, args []string) error {
		return c.actOnEach(ctx, "Delete", args, onlyOnce, (*api.Client).DeleteBatch, (*api.Client).DeleteJob)
	})
}

func updateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "update NAME",
		Short: "Change a batch's parallelism, priority or size",
		Long:  "Change a batch's parallelism, priority or size while it runs.\n\n" + namesHelp,
		Example: `  batchyard update nightly --max-parallel 50
  batchyard update @mine --priority 10 --count 2000`,
		Args: arguments(1, 1),
	}
	flags := cmd.Flags()
	maxParallel := flags.Int32("max-parallel", 0, "the most `jobs` at once; 0 is no limit")
	priority := flags.Int32("priority", 0, "a higher `number` starts first")
	count := flags.Int32("count", 0, "how many `jobs` to have; those past it are shut down and leave no history")
	cmd.MarkFlagsOneRequired("max-parallel", "priority", "count")
	ifGiven := func(flag string, value *int32) *int32 {
		if flags.Changed(flag) {
			return value
		}
		return nil
	}
	return changing(cmd, func(ctx context.Context, c *client, args []string) error {
		batch, err := c.findBatch(ctx, args[0], exhaustive)
		if err != nil {
			return err
		}
		update := api.BatchUpdate{MaxParallel: ifGiven("max-parallel", maxParallel), Priority: ifGiven("priority", priority), Count: ifGiven("count", count)}
		t := target{batch: &batch}
		if err := c.confirm(ctx, "Update "+t.label()+"?"); err != nil {
			return err
		}
		return c.acknowledge(ctx, repeatable, t.idNote(), func() (*http.Response, error) { return c.api.UpdateBatch(ctx, batch.Name, update) })
	})
}
