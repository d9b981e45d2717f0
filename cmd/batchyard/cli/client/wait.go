package client

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
)

const exitCodesHelp = `The exit code is 0 if the work succeeded, 1 if it failed or was stopped, 2 if the request was refused,
3 if --timeout passed, and 4 if the server could not be reached.`

type waitFlags struct {
	timeout      time.Duration
	selector     string
	minSucceeded string
}

func waitCommand() *cobra.Command {
	var f waitFlags
	cmd := &cobra.Command{
		Use:     "wait NAME...",
		Aliases: []string{"watch"},
		Short:   "Show progress until batches or jobs have ended",
		Long: "Show progress until batches or jobs have ended. Then show why any jobs failed.\n\n" +
			namesHelp + "\n\n" + exitCodesHelp,
		Example: `  batchyard wait @mine
  batchyard wait nightly --timeout 2h
  batchyard wait --selector team=geo --min-succeeded 80%`,
	}
	timeoutFlag(cmd, &f.timeout)
	cmd.Flags().StringVarP(&f.selector, "selector", "l", "",
		"wait for the jobs that match a label `selector`, in place of a name")
	cmd.Flags().StringVar(&f.minSucceeded, "min-succeeded", "",
		"stop waiting once this `count` or percentage of the jobs has succeeded, or too many have failed to reach it")
	return readCommand(cmd, usualFormats, f.run)
}

func timeoutFlag(cmd *cobra.Command, timeout *time.Duration) {
	cmd.Flags().DurationVar(timeout, "timeout", 0, "stop waiting after this long, as in 90s or 2h; the jobs keep running")
}

func (f *waitFlags) run(ctx context.Context, c *client, args []string) error {
	hasNames := len(args) > 0
	hasSelector := f.selector != ""
	if hasNames == hasSelector {
		return errors.New("give either a name, such as @mine, or --selector")
	}
	if hasSelector {
		goal := api.WaitParams{Selector: &f.selector, MinSucceeded: optional(f.minSucceeded)}
		return c.await(ctx, f.timeout, c.watchGoal(goal))
	}

	targets, err := c.findAll(ctx, args, forReading)
	if err != nil {
		return err
	}
	var watches []watch
	for _, t := range targets {
		watches = append(watches, f.watchFor(c, t))
	}
	return c.await(ctx, f.timeout, watches...)
}

func (f *waitFlags) watchFor(c *client, t target) watch {
	if f.minSucceeded == "" || t.batch == nil {
		return c.watchTarget(t)
	}
	w := c.watchGoal(api.WaitParams{Batch: &t.batch.Name, MinSucceeded: &f.minSucceeded})
	w.batch = t.batch
	w.growing = mayGrow(*t.batch)
	return w
}
