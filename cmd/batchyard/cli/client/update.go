package client

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
)

type updateFlags struct {
	cmd         *cobra.Command
	maxParallel int32
	priority    int32
	count       int32
	startTime   startTimeFlags
}

func updateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "update NAME",
		Short: "Change a batch's parallelism, priority, size or start time",
		Long: "Change a batch's parallelism, priority, size or start time. Of a single job, you can change the priority " +
			"and the start time.\n\n" + namesHelp,
		Example: `  batchyard update nightly --max-parallel 50
  batchyard update @mine --priority 10 --count 2000

  # Move the start, or stop waiting for it
  batchyard update nightly --at 23:30
  batchyard update nightly --at now`,
		Args: arguments(1, 1),
	}
	f := updateFlags{cmd: cmd}
	flags := cmd.Flags()
	flags.Int32Var(&f.maxParallel, "max-parallel", 0, "run at most this `number` of jobs at once; 0 is no limit")
	flags.Int32Var(&f.priority, "priority", 0, "a higher `number` starts first")
	flags.Int32Var(&f.count, "count", 0, "grow or shrink the batch to this `number` of jobs; the extra ones are stopped and deleted")
	f.startTime.register(cmd)
	cmd.MarkFlagsOneRequired("max-parallel", "priority", "count", "at", "in")
	return changeCommand(cmd, f.run)
}

func (f *updateFlags) run(ctx context.Context, c *client, args []string) error {
	if err := f.startTime.check(f.cmd); err != nil {
		return err
	}
	t, err := c.find(ctx, args[0], forChanging)
	if err != nil {
		return err
	}
	update := api.BatchUpdate{
		MaxParallel: f.ifGiven("max-parallel", f.maxParallel),
		Priority:    f.ifGiven("priority", f.priority),
		Count:       f.ifGiven("count", f.count),
	}
	if t.isMember() {
		return fmt.Errorf("%s is one job of a batch; only the whole batch can be updated: %s", t.name(), t.batchName())
	}
	if t.job != nil && (update.MaxParallel != nil || update.Count != nil) {
		return fmt.Errorf("%s is a single job, so only its --priority and its start time can change", t.name())
	}
	var start time.Time
	if f.startTime.given() {
		if err := c.requireNewServer(ctx, "--at and --in"); err != nil {
			return err
		}
		start, err = f.startTime.resolve(c)
		if err != nil {
			return err
		}
		// For "now" it takes a time that has surely passed on the server, whose clock may be behind this machine's.
		update.StartAt = cmp.Or(start, t.submitted())
	}
	if err := c.confirm(ctx, "Update "+t.label()+"?"); err != nil {
		return err
	}
	status, err := call[api.Status](ctx, c, repeatable, func() (*http.Response, error) {
		return c.api.UpdateBatch(ctx, t.batchName(), update)
	})
	if err != nil {
		return err
	}
	c.warn(status.Warnings...)
	message := status.Message
	if t.job != nil && f.startTime.given() {
		// The server names the batch that wraps a single job, which the user has never seen.
		message = "job " + t.name() + " is updated"
	}
	defer c.sayStartTime(start)
	return c.print(status, func() { c.out.Line("%s%s", message, t.idNote()) })
}

func (f *updateFlags) ifGiven(flag string, value int32) *int32 {
	if f.cmd.Flags().Changed(flag) {
		return &value
	}
	return nil
}
