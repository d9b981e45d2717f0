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
		Short: "Start no more of a component's jobs",
		Long: "Start no more of the component's jobs until `batchyard unpause`. Submits are still taken, " +
			"jobs that have started go on,\nand cron ticks are skipped. It needs the role admin. " +
			"To hold one batch or job, use `batchyard suspend`.",
		Example: `  batchyard pause --component gpu --reason "New drivers until 14:00"`,
		Args:    arguments(0, 0),
	}
	cmd.Flags().StringVar(&body.Reason, "reason", "", "one line of `text`, which each waiting job shows")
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
		Long:    "Let a paused component's jobs start again. It needs the role admin. What is suspended stays so.",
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
