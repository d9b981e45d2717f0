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
	failed := &cobra.Command{
		Use:     "failed",
		Short:   "List the deliveries whose last try failed",
		Example: "  batchyard webhooks failed",
		Args:    arguments(0, 0),
	}
	retry := &cobra.Command{
		Use:     "retry [NAME]",
		Short:   "Send the failed deliveries again, or those of one batch",
		Example: "  batchyard webhooks retry nightly",
		Args:    arguments(0, 1),
	}
	cmd := &cobra.Command{
		Use:     "webhooks",
		Short:   "List and retry webhook deliveries that failed",
		Example: failed.Example + "\n" + retry.Example,
	}
	cmd.AddCommand(readCommand(failed, usualFormats, listFailedDeliveries), changeCommand(retry, retryDeliveries))
	return cmd
}

func retryDeliveries(ctx context.Context, c *client, args []string) error {
	var params api.RetryFailedDeliveriesParams
	if len(args) > 0 {
		name, err := c.batchNameForDeliveries(ctx, args[0])
		if err != nil {
			return err
		}
		params.Batch = &name
	}
	if err := c.confirm(ctx, "Send the deliveries again?"); err != nil {
		return err
	}
	return c.sendChange(ctx, repeatable, "", func() (*http.Response, error) {
		return c.api.RetryFailedDeliveries(ctx, &params)
	})
}

// batchNameForDeliveries names the batch that a reference stands for. Deliveries outlive their batch, so a
// reference that is deleted or matches nothing is no error.
func (c *client) batchNameForDeliveries(ctx context.Context, reference string) (string, error) {
	t, err := c.find(ctx, reference, forChanging)
	if deleted, ok := errors.AsType[*deletedError](err); ok {
		// The name may be a job's, which begins with its batch's.
		return deleted.Name[:min(len(deleted.Name), batch.NameLength)], nil
	}
	switch {
	case errors.Is(err, errNoMatch):
		if name := c.failedDeliveryOf(ctx, reference); name != "" {
			return name, nil
		}
		if !batch.ValidName(strings.ToLower(reference)) {
			c.warn(err.Error())
		}
		return reference, nil
	case err != nil:
		return "", err
	}
	return t.batchName(), nil
}

// failedDeliveryOf gives the full name of a deleted batch whose short name the list of failed deliveries shows.
// It is empty if there is none, or if the list cannot be read.
func (c *client) failedDeliveryOf(ctx context.Context, short string) string {
	if !shortNameForm.MatchString(short) {
		return ""
	}
	deliveries, _ := c.failedDeliveries(ctx)
	for _, delivery := range deliveries {
		if strings.EqualFold(shortName(delivery.BatchName), short) {
			return delivery.BatchName
		}
	}
	return ""
}

func (c *client) failedDeliveries(ctx context.Context) ([]api.Delivery, error) {
	all := pages[api.Delivery](ctx, c, false, func(cursor *string) (*http.Response, error) {
		return c.api.GetFailedDeliveries(ctx, &api.GetFailedDeliveriesParams{Limit: new(largestPage), Cursor: cursor})
	})
	return take(all, 0)
}

func listFailedDeliveries(ctx context.Context, c *client, _ []string) error {
	deliveries, err := c.failedDeliveries(ctx)
	if err != nil {
		return err
	}
	return printList(c, deliveries, listLayout[api.Delivery]{none: "No delivery has failed.", table: c.deliveryTable})
}

func (c *client) deliveryTable(deliveries []api.Delivery) {
	headings := []string{"BATCH", "EVENT", "AGE", "TRIES", "NEXT", "ERROR"}
	printTable(c, headings, deliveries, func(d api.Delivery) []string {
		next := "never"
		if !d.NextTry.IsZero() {
			next = display.Duration(time.Until(d.NextTry))
		}
		return []string{c.nameOn(c.out, d.BatchName), d.Event, age(d.Created), strconv.Itoa(d.Tries), next, d.LastError}
	})
}
