package client

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
)

func pauseCommand() *cobra.Command {
	var body api.PauseRequest
	cmd := &cobra.Command{
		Use:   "pause",
		Short: "Keep all of a component's jobs from starting",
		Long: `Keep all of a component's jobs from starting until "batchyard unpause". It needs the role admin.

Running jobs carry on, and new ones can still be submitted. Schedules skip their runs. To hold back only one batch or
job, use "batchyard suspend".`,
		Example: `  batchyard pause --component gpu --reason "New drivers until 14:00"`,
		Args:    arguments(0, 0),
	}
	cmd.Flags().StringVar(&body.Reason, "reason", "", "one line of `text` that tells users why their jobs wait")
	return changeCommand(cmd, func(ctx context.Context, c *client, _ []string) error {
		return c.changePause(ctx, cmd, "Pause the component?", func() (*http.Response, error) {
			return c.api.Pause(ctx, body)
		})
	})
}

func unpauseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "unpause",
		Short:   "Let a paused component's jobs start again",
		Long:    "Let a paused component's jobs start again. It needs the role admin. Suspended jobs stay suspended.",
		Example: "  batchyard unpause --component gpu",
		Args:    arguments(0, 0),
	}
	return changeCommand(cmd, func(ctx context.Context, c *client, _ []string) error {
		return c.changePause(ctx, cmd, "Unpause the component?", func() (*http.Response, error) {
			return c.api.Unpause(ctx)
		})
	})
}

func (c *client) changePause(ctx context.Context, cmd *cobra.Command, question string, send request) error {
	if err := checkDestination(cmd.Flags()); err != nil {
		return err
	}
	if err := c.confirm(ctx, question); err != nil {
		return err
	}
	err := c.sendChange(ctx, repeatable, "", send)
	if unknownRoute(err) {
		return tooOldFor(cmd.Name())
	}
	return err
}
