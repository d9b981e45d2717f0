package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
)

// rerunFlags are those that restart and copy share.
type rerunFlags struct {
	startFlags
	overrides overrideFlags
	failed    bool
	phases    string
}

func (f *rerunFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.failed, "failed", false, "only the jobs that failed")
	cmd.Flags().StringVar(&f.phases, "phase", "", "only a batch's jobs in these `phases`, as in Failed,Stopped")
	cmd.MarkFlagsMutuallyExclusive("failed", "phase")
	f.overrides.register(cmd.Flags())
	f.startFlags.register(cmd)
}

func (f *rerunFlags) prepare(ctx context.Context, c *client, verb, reference string) (t target, settings api.RadixJobComponentConfig, err error) {
	if givenBlank(f.overrides.flags, "phase") {
		return t, settings, errors.New("--phase is empty; leave it out to choose every job")
	}
	if settings, err = f.overrides.settings(c); err != nil {
		return t, settings, err
	}
	switch t, err = c.find(ctx, reference, exhaustive); {
	case err != nil:
	case t.job != nil && f.phases != "":
		err = fmt.Errorf("--phase chooses among a batch's jobs, and %s is one job", t.name())
	case t.job != nil && f.failed && t.job.Phase != api.PhaseFailed:
		err = fmt.Errorf("job %s is %s, not Failed", t.name(), t.job.Status)
	case f.failed:
		f.phases = string(api.PhaseFailed)
	}
	if err != nil {
		return t, settings, err
	}
	return t, settings, c.confirm(ctx, verb+" "+t.label()+"?")
}

func restartCommand() *cobra.Command {
	var f rerunFlags
	cmd := &cobra.Command{
		Use:     "restart NAME",
		Aliases: []string{"retry"},
		Short:   "Run a batch's jobs again, or only the failed ones",
		Long: `Run jobs again as new attempts, under the same names. A job that runs is shut down first, and earlier attempts stay
as history. Settings given here hold from the new attempt on.

` + namesHelp,
		Example: `  batchyard restart nightly --failed --image-tag 1.4.1 --wait
  batchyard restart nightly/north --memory 4Gi`,
		Args: arguments(1, 1),
	}
	f.register(cmd)
	return changing(cmd, func(ctx context.Context, c *client, args []string) error {
		t, settings, err := f.prepare(ctx, c, "Restart", args[0])
		if err != nil {
			return err
		}
		status, err := start[api.Status](ctx, c, f.startFlags, func(key *string) (*http.Response, error) {
			if t.job != nil {
				return c.api.RestartJob(ctx, t.name(), &api.RestartJobParams{IdempotencyKey: key, Strict: optional(c.strict)}, settings)
			}
			return c.api.RestartBatch(ctx, t.name(), &api.RestartBatchParams{Phase: optional(f.phases), IdempotencyKey: key, Strict: optional(c.strict)}, settings)
		})
		if err != nil {
			return err
		}
		if c.warn(status.Warnings); f.waits() {
			c.say("%s%s", status.Message, t.idNote())
			return c.await(ctx, f.timeout, c.watchTarget(t))
		}
		return c.print(status, func() { c.out.Line("%s%s", status.Message, t.idNote()) })
	})
}

func copyCommand() *cobra.Command {
	var f rerunFlags
	cmd := &cobra.Command{
		Use:     "copy NAME",
		Aliases: []string{"resubmit"},
		Short:   "Submit a batch or a job again, under a new name",
		Long:    "Submit the same request again, under the component's current configuration, and print the new name.\n\n" + namesHelp,
		Example: `  batchyard copy nightly --wait
  batchyard copy nightly --failed -e LOG_LEVEL=debug`,
		Args: arguments(1, 1),
	}
	f.register(cmd)
	return changing(cmd, func(ctx context.Context, c *client, args []string) error {
		t, settings, err := f.prepare(ctx, c, "Copy", args[0])
		if err != nil {
			return err
		}
		if name := t.name(); t.job != nil {
			*t.job, err = start[api.JobStatus](ctx, c, f.startFlags, func(key *string) (*http.Response, error) {
				return c.api.CopyJob(ctx, name, &api.CopyJobParams{IdempotencyKey: key, Strict: optional(c.strict)}, settings)
			})
			c.warn(t.job.Warnings)
		} else {
			*t.batch, err = start[api.BatchStatus](ctx, c, f.startFlags, func(key *string) (*http.Response, error) {
				return c.api.CopyBatch(ctx, name, &api.CopyBatchParams{Phase: optional(f.phases), Jobs: new(false), IdempotencyKey: key, Strict: optional(c.strict)}, settings)
			})
			c.warn(t.batch.Warnings)
		}
		if err != nil {
			return err
		}
		return c.started(ctx, t, f.startFlags)
	})
}
