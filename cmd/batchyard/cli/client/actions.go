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
	verb        string // for the question to the user
	repeat      repeatRule
	onBatch     namedRoute
	onJob       namedRoute
	onSelection selectionRoute
	// onOpenBatches means that the change is for open batches alone, and has only onBatch.
	onOpenBatches bool
	// afterNamed, if set, follows the change to each target that was named.
	afterNamed func(*client, target)
	// onAll is the body of --all. It is nil for a command without that flag.
	onAll func(*client, context.Context, *pflag.FlagSet) error
}

// command completes cmd, which takes exactly one of names, a selection and --all.
func (s simpleChange) command(cmd *cobra.Command) *cobra.Command {
	var all bool
	choices := "a name, such as @mine, or a selection with --selector, --user or --mine"
	if s.onAll != nil {
		cmd.Flags().BoolVar(&all, "all", false, "choose every unfinished batch and single job of the component that you may change")
		choices += ", or --all"
	}
	var selection selectionFlags
	selection.register(cmd)
	cmd.Long += "\n\n" + namesHelp + "\n\n" + selectionHelp

	return changeCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		if err := selection.check(); err != nil {
			return err
		}
		named := len(args) > 0
		selected := selection.given()
		switch {
		case named && !selected && !all:
			return s.changeNamed(ctx, c, args)
		case selected && !named && !all:
			return s.changeSelected(ctx, c, &selection)
		case all && !named && !selected:
			return s.onAll(c, ctx, cmd.Flags())
		}
		return errors.New("give either " + choices)
	})
}

// changeNamed makes the change to each target. Like rm, it goes on after an error and reports them all at the end.
func (s simpleChange) changeNamed(ctx context.Context, c *client, references []string) error {
	use := forChanging
	if s.onOpenBatches {
		use = forAdding
	}
	targets, err := c.findAll(ctx, references, use)
	if err != nil {
		return err
	}
	for _, t := range targets {
		if s.onOpenBatches && t.job != nil {
			return fmt.Errorf("%s is a job; give the name of an open batch", t.label())
		}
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
		if err == nil && s.afterNamed != nil {
			s.afterNamed(c, t)
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

func stopCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "stop NAME...",
		Aliases: []string{"cancel"},
		Short:   "Stop batches or jobs",
		Long:    "Stop the jobs that have not ended. A job shows Stopping until its program has exited. You can restart it later.",
		Example: `  batchyard stop @mine
  batchyard stop nightly/north
  batchyard stop -l team=geo --dry-run
  batchyard stop --all --component compute`,
	}
	stop := simpleChange{
		verb:        "Stop",
		repeat:      onlyOnce,
		onBatch:     (*api.Client).StopBatch,
		onJob:       (*api.Client).StopJob,
		onSelection: stopSelected,
		onAll:       (*client).stopAll,
	}
	return stop.command(cmd)
}

func (c *client) stopAll(ctx context.Context, flags *pflag.FlagSet) error {
	if err := checkDestination(flags); err != nil {
		return err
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
		Use:   "suspend NAME...",
		Short: "Keep jobs from starting until they are resumed",
		Long:  `Keep jobs from starting until "batchyard resume". Jobs that are already running carry on.`,
		Example: `  batchyard suspend nightly
  batchyard suspend --user vision`,
	}
	suspend := simpleChange{
		verb:        "Suspend",
		repeat:      repeatable,
		onBatch:     (*api.Client).SuspendBatch,
		onJob:       (*api.Client).SuspendJob,
		onSelection: suspendSelected,
	}
	return suspend.command(cmd)
}

func resumeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resume NAME...",
		Short: "Let suspended jobs start",
		Long: `Let suspended batches or jobs start.

If you suspended one job of a batch by its own name, resuming the batch by name leaves that job suspended.
--selector, --user and --mine resume such jobs too.`,
		Example: `  batchyard resume nightly
  batchyard resume --mine`,
	}
	resume := simpleChange{
		verb:        "Resume",
		repeat:      repeatable,
		onBatch:     (*api.Client).ResumeBatch,
		onJob:       (*api.Client).ResumeJob,
		onSelection: resumeSelected,
		afterNamed:  (*client).sayStillWaits,
	}
	return resume.command(cmd)
}

func deleteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "delete NAME...",
		Aliases: []string{"rm"},
		Short:   "Delete batches or single jobs, with their results and logs",
		Long:    "Delete batches or single jobs, with their results and logs. Running jobs are stopped.",
		Example: `  batchyard delete nightly
  batchyard delete --mine -l sweep=trial --dry-run
  batchyard delete $(batchyard list --outcome Succeeded --strict -o name)`,
	}
	deletion := simpleChange{
		verb:        "Delete",
		repeat:      onlyOnce,
		onBatch:     (*api.Client).DeleteBatch,
		onJob:       (*api.Client).DeleteJob,
		onSelection: deleteSelected,
	}
	return deletion.command(cmd)
}
