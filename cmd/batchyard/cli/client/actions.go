package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/batchyard/batchyard/api"
)

// A namedRoute is a route of the generated client that takes only a name.
type namedRoute func(*api.Client, context.Context, string, ...api.RequestEditorFn) (*http.Response, error)

// sendChange sends a change and prints the reply. The reply has only the target's name, so idNote adds the user's id.
func (c *client) sendChange(ctx context.Context, repeat repeatRule, idNote string, send request) error {
	status, err := call[api.Status](ctx, c, repeat, send)
	if err != nil {
		return err
	}
	c.warn(status.Warnings...)
	return c.print(status, func() { c.out.Line("%s%s", status.Message, idNote) })
}

// A simpleChange is a change that needs only its target's name, such as a stop.
type simpleChange struct {
	verb    string // for the question to the user
	repeat  repeatRule
	onBatch namedRoute
	onJob   namedRoute
}

// run makes the change to each target. Like rm, it goes on after an error and reports them all at the end.
func (s simpleChange) run(ctx context.Context, c *client, references []string) error {
	targets, err := c.findAll(ctx, references, forChanging)
	if err != nil {
		return err
	}
	subject := targets[0].label()
	if len(targets) > 1 {
		subject = fmt.Sprintf("all %d", len(targets))
	}
	if err := c.confirm(ctx, s.verb+" "+subject+"?"); err != nil {
		return err
	}

	var failures []error
	for _, t := range targets {
		route := s.onBatch
		if t.job != nil {
			route = s.onJob
		}
		err := c.sendChange(ctx, s.repeat, t.idNote(), func() (*http.Response, error) {
			return route(c.api, ctx, t.name())
		})
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

func stopCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:     "stop NAME...",
		Aliases: []string{"cancel"},
		Short:   "Stop batches or jobs",
		Long: "Stop the unfinished jobs. Each is Stopping until its program has ended, and can be restarted later.\n\n" +
			namesHelp,
		Example: `  batchyard stop @mine
  batchyard stop nightly/north
  batchyard stop --all --component compute`,
	}
	cmd.Flags().BoolVar(&all, "all", false, "stop every unfinished batch and single job of the component")
	stop := simpleChange{
		verb:    "Stop",
		repeat:  onlyOnce,
		onBatch: (*api.Client).StopBatch,
		onJob:   (*api.Client).StopJob,
	}
	return changeCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		hasNames := len(args) > 0
		if all == hasNames {
			return errors.New("give either a name, such as @mine, or --all")
		}
		if all {
			return c.stopAll(ctx, cmd.Flags())
		}
		return stop.run(ctx, c, args)
	})
}

func (c *client) stopAll(ctx context.Context, flags *pflag.FlagSet) error {
	// An unset shell variable here would stop every job of the default server or component.
	// Other commands only warn of it, because their name is unlikely to match there.
	for _, flag := range []string{"server", "component"} {
		if givenBlank(flags, flag) {
			return fmt.Errorf("--%s is empty; with --all, give it a value or leave it out", flag)
		}
	}
	if err := c.confirm(ctx, "Stop every batch and single job?"); err != nil {
		return err
	}
	err := c.sendChange(ctx, onlyOnce, "", func() (*http.Response, error) { return c.api.StopAllBatches(ctx) })
	if err != nil {
		return err
	}
	return c.sendChange(ctx, onlyOnce, "", func() (*http.Response, error) { return c.api.StopAllJobs(ctx) })
}

func suspendCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "suspend NAME...",
		Short:   "Hold the jobs that have not started",
		Long:    "Hold the jobs that have not started. Those that run go on.\n\n" + namesHelp,
		Example: "  batchyard suspend nightly",
		Args:    arguments(1, unlimited),
	}
	suspend := simpleChange{
		verb:    "Suspend",
		repeat:  repeatable,
		onBatch: (*api.Client).SuspendBatch,
		onJob:   (*api.Client).SuspendJob,
	}
	return changeCommand(cmd, suspend.run)
}

func resumeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resume NAME...",
		Short: "Release a hold",
		Long: "Release the hold on batches or jobs. A job with a hold of its own stays held when its batch is resumed.\n\n" +
			namesHelp,
		Example: "  batchyard resume nightly",
		Args:    arguments(1, unlimited),
	}
	resume := simpleChange{
		verb:    "Resume",
		repeat:  repeatable,
		onBatch: (*api.Client).ResumeBatch,
		onJob:   (*api.Client).ResumeJob,
	}
	return changeCommand(cmd, resume.run)
}

func deleteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "delete NAME...",
		Aliases: []string{"rm"},
		Short:   "Delete batches or single jobs, with their results and logs",
		Long:    "Delete batches or single jobs, with their results and logs. What runs is shut down.\n\n" + namesHelp,
		Example: `  batchyard delete nightly
  batchyard delete $(batchyard list -l team=geo --outcome Succeeded --strict -o name)`,
		Args: arguments(1, unlimited),
	}
	deletion := simpleChange{
		verb:    "Delete",
		repeat:  onlyOnce,
		onBatch: (*api.Client).DeleteBatch,
		onJob:   (*api.Client).DeleteJob,
	}
	return changeCommand(cmd, deletion.run)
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
	return changeCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		batch, err := c.findBatch(ctx, args[0], forChanging)
		if err != nil {
			return err
		}
		update := api.BatchUpdate{
			MaxParallel: ifGiven("max-parallel", maxParallel),
			Priority:    ifGiven("priority", priority),
			Count:       ifGiven("count", count),
		}
		t := target{batch: &batch}
		if err := c.confirm(ctx, "Update "+t.label()+"?"); err != nil {
			return err
		}
		return c.sendChange(ctx, repeatable, t.idNote(), func() (*http.Response, error) {
			return c.api.UpdateBatch(ctx, batch.Name, update)
		})
	})
}
