package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/localfiles"
)

// rerunFlags are those that restart and copy share.
type rerunFlags struct {
	startFlags
	overrides overrideFlags
	staging   stagingFlags
	placement placementFlags
	failed    bool
	phases    string
}

func (f *rerunFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.failed, "failed", false, "only the jobs that failed")
	cmd.Flags().StringVar(&f.phases, "phase", "", "only a batch's jobs in these `phases`, as in Failed,Stopped")
	cmd.MarkFlagsMutuallyExclusive("failed", "phase")
	f.staging.register(cmd.Flags())
	f.placement.register(cmd.Flags())
	f.overrides.register(cmd.Flags())
	f.startFlags.register(cmd)
}

const copyVerb = "Copy"

// A rerun is what restart or copy is about to do.
type rerun struct {
	target   target
	settings api.RadixJobComponentConfig
	phases   string // which of a batch's jobs to run again; empty is all
}

// prepare finds the target, checks the flags against it, asks the user about any warnings, and uploads any files.
func (f *rerunFlags) prepare(ctx context.Context, c *client, verb, reference string) (rerun, error) {
	if givenBlank(f.overrides.flags, "phase") {
		return rerun{}, errors.New("--phase is empty; leave it out to choose every job")
	}
	settings, err := f.overrides.settings(c)
	if err != nil {
		return rerun{}, err
	}
	if err := f.placement.apply(&settings); err != nil {
		return rerun{}, err
	}
	t, err := c.find(ctx, reference, forChanging)
	if err != nil {
		return rerun{}, err
	}
	if t.job != nil && f.phases != "" {
		return rerun{}, fmt.Errorf("--phase chooses among a batch's jobs, and %s is one job", t.name())
	}
	if t.job != nil && f.failed && t.job.Phase != api.PhaseFailed {
		return rerun{}, fmt.Errorf("job %s is %s, not Failed", t.name(), t.job.Status)
	}
	if err := c.checkPlacement(ctx, isPlaced(settings)); err != nil {
		return rerun{}, err
	}
	files, err := f.staging.apply(ctx, c, &settings)
	if err != nil {
		return rerun{}, err
	}
	if err := c.checkFiles(ctx, localfiles.Selection{Shared: files}, isStaged(settings)); err != nil {
		return rerun{}, err
	}
	phases := f.phases
	if f.failed {
		phases = string(api.PhaseFailed)
	}
	if len(files) > 0 {
		c.sayFileChanges(ctx, t, phases, files, verb == copyVerb)
	}
	if err := c.confirm(ctx, verb+" "+t.label()+"?"); err != nil {
		return rerun{}, err
	}
	if err := c.upload(ctx, files, false); err != nil {
		return rerun{}, err
	}
	settings.Files = mergeFiles(settings.Files, inputFiles(files))

	c.expectOutputs = isOn(settings.Outputs)
	return rerun{target: t, settings: settings, phases: phases}, nil
}

func restartCommand() *cobra.Command {
	var f rerunFlags
	cmd := &cobra.Command{
		Use:     "restart NAME",
		Aliases: []string{"retry"},
		Short:   "Run a batch's jobs again, or only the failed ones",
		Long: `Run jobs again under the same names, each as a new attempt. A job that is running is stopped first. The logs and
outputs of earlier attempts are kept.

Flags such as --memory and --file change the restarted jobs from now on, and no others. A --file replaces the file with
the same path. So if you fix a script for the failed jobs and later restart the rest, give --file again.

` + namesHelp,
		Example: `  batchyard restart nightly --failed --image-tag 1.4.1 --wait
  batchyard restart grid --failed --file sim.py --wait
  batchyard restart nightly/north --memory 4Gi`,
		Args: oneArgument,
	}
	f.register(cmd)
	return changeCommand(cmd, f.restart)
}

func (f *rerunFlags) restart(ctx context.Context, c *client, args []string) error {
	r, err := f.prepare(ctx, c, "Restart", args[0])
	if err != nil {
		return err
	}
	t := r.target
	status, err := startWork[api.Status](ctx, c, f.startFlags, func(key *string) (*http.Response, error) {
		if t.job != nil {
			params := &api.RestartJobParams{IdempotencyKey: key, Strict: optional(c.strict)}
			return c.api.RestartJob(ctx, t.name(), params, r.settings)
		}
		params := &api.RestartBatchParams{Phase: optional(r.phases), IdempotencyKey: key, Strict: optional(c.strict)}
		return c.api.RestartBatch(ctx, t.name(), params, r.settings)
	})
	if err != nil {
		return err
	}
	c.warn(status.Warnings...)
	if len(r.settings.Files) > 0 && c.leavesJobsOut(ctx, r) {
		c.say("note: only the restarted jobs get these files; give --file again when you restart the others or copy the batch")
	}
	if f.waits() {
		c.say("%s%s", status.Message, t.idNote())
		return c.await(ctx, f.timeout, c.watchTarget(t))
	}
	c.sayIfPaused(ctx, t)
	return c.print(status, func() { c.out.Line("%s%s", status.Message, t.idNote()) })
}

func copyCommand() *cobra.Command {
	var f rerunFlags
	cmd := &cobra.Command{
		Use:     "copy NAME",
		Aliases: []string{"resubmit"},
		Short:   "Submit a batch or a job again, under a new name",
		Long: "Submit a batch or a job again as a new one, and print the new name.\n\n" +
			"The copy starts from the original request and the component's current configuration. It does not get what " +
			"a restart changed, so if you fixed a script with restart --file, give --file again.\n\n" +
			namesHelp,
		Example: `  batchyard copy nightly --wait
  batchyard copy nightly --failed -e LOG_LEVEL=debug`,
		Args: oneArgument,
	}
	f.register(cmd)
	return changeCommand(cmd, f.copy)
}

func (f *rerunFlags) copy(ctx context.Context, c *client, args []string) error {
	r, err := f.prepare(ctx, c, copyVerb, args[0])
	if err != nil {
		return err
	}
	copied, err := f.sendCopy(ctx, c, r)
	if err != nil {
		return err
	}
	return c.afterStart(ctx, copied, f.startFlags)
}

// sendCopy returns the new job or batch.
func (f *rerunFlags) sendCopy(ctx context.Context, c *client, r rerun) (target, error) {
	name := r.target.name()
	if r.target.job != nil {
		job, err := startWork[api.JobStatus](ctx, c, f.startFlags, func(key *string) (*http.Response, error) {
			params := &api.CopyJobParams{IdempotencyKey: key, Strict: optional(c.strict)}
			return c.api.CopyJob(ctx, name, params, r.settings)
		})
		c.warn(job.Warnings...)
		return target{job: &job}, err
	}
	batch, err := startWork[api.BatchStatus](ctx, c, f.startFlags, func(key *string) (*http.Response, error) {
		params := &api.CopyBatchParams{
			Phase:          optional(r.phases),
			Jobs:           new(false),
			IdempotencyKey: key,
			Strict:         optional(c.strict),
		}
		return c.api.CopyBatch(ctx, name, params, r.settings)
	})
	c.warn(batch.Warnings...)
	return target{batch: &batch}, err
}
