package client

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
	"github.com/batchyard/batchyard/internal/batch"
)

func webhooksCommand() *cobra.Command {
	failed := connected(&cobra.Command{
		Use:     "failed",
		Short:   "List the deliveries whose last try failed",
		Example: "  batchyard webhooks failed",
		Args:    arguments(0, 0),
	}, usualFormats, func(ctx context.Context, c *client, _ []string) error { return c.listFailedDeliveries(ctx) })

	retry := changing(&cobra.Command{
		Use:     "retry [NAME]",
		Short:   "Send the failed deliveries again, or those of one batch",
		Example: "  batchyard webhooks retry nightly",
		Args:    arguments(0, 1),
	}, func(ctx context.Context, c *client, args []string) error {
		var params api.RetryFailedDeliveriesParams
		if len(args) > 0 {
			name, err := c.deliveriesOf(ctx, args[0])
			if err != nil {
				return err
			}
			params.Batch = &name
		}
		if err := c.confirm(ctx, "Send the deliveries again?"); err != nil {
			return err
		}
		return c.acknowledge(ctx, repeatable, "", func() (*http.Response, error) { return c.api.RetryFailedDeliveries(ctx, &params) })
	})

	cmd := &cobra.Command{Use: "webhooks", Short: "List and retry webhook deliveries that failed", Example: failed.Example + "\n" + retry.Example}
	cmd.AddCommand(failed, retry)
	return cmd
}

// deliveriesOf names the batch that a reference stands for. Deliveries outlive their batch, so it may be deleted.
func (c *client) deliveriesOf(ctx context.Context, reference string) (batchName string, err error) {
	t, err := c.find(ctx, reference, exhaustive)
	if deleted, ok := errors.AsType[*deletedError](err); ok {
		return deleted.Name[:min(len(deleted.Name), batch.NameLength)], nil
	}
	switch {
	case errors.Is(err, errNoMatch):
		if !batch.ValidName(strings.ToLower(reference)) {
			c.warn([]string{err.Error()})
		}
		return reference, nil
	case err != nil:
		return "", err
	}
	return t.batchName(), nil
}

func (c *client) listFailedDeliveries(ctx context.Context) error {
	deliveries, err := take(pages[api.Delivery](ctx, c, func(cursor *string) (*http.Response, error) {
		return c.api.GetFailedDeliveries(ctx, &api.GetFailedDeliveriesParams{Limit: new(largestPage), Cursor: cursor})
	}), 0)
	if err != nil {
		return err
	}
	return printList(c, deliveries, 0, "No delivery has failed.", nil, func(deliveries []api.Delivery) {
		c.out.Table([]string{"BATCH", "EVENT", "AGE", "TRIES", "NEXT", "ERROR"}, tableRows(deliveries, func(d api.Delivery) []string {
			next := "never"
			if !d.NextTry.IsZero() {
				next = display.Duration(time.Until(d.NextTry))
			}
			return []string{d.BatchName, d.Event, age(d.Created), strconv.Itoa(d.Tries), next, d.LastError}
		}))
	})
}
