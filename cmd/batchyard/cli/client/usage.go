package client

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/usagecsv"
)

type usageFlags struct {
	since string
	until string
	by    string
	daily bool
}

func usageCommand() *cobra.Command {
	var f usageFlags
	cmd := &cobra.Command{
		Use:   "usage",
		Short: "Show who used how much of a component",
		Long: `Show the CPU, memory and GPU hours that each user's jobs took, or sum them by a label.

A job that requests 2 CPUs and runs for 3 hours counts as 6 CPU-hours, however busy it was. Days are in UTC.
Deleting a job does not remove it from the sums.`,
		Example: `  batchyard usage --since 7d
  batchyard usage --since 2026-05-01 --until 2026-05-31 --by label:team
  batchyard usage --daily -o csv`,
		Args: arguments(0, 0),
	}
	flags := cmd.Flags()
	flags.StringVar(&f.since, "since", "", "the first `day`: a date, a time, or a while ago such as 7d (default 30d)")
	flags.StringVar(&f.until, "until", "", "the last `day`, in the same forms (default today)")
	flags.StringVar(&f.by, "by", "", "the `key` to sum by: owner, or label:KEY for one of the server's usageLabels (default owner)")
	flags.BoolVar(&f.daily, "daily", false, "give a row for each day")
	return readCommand(cmd, append(slices.Clone(usualFormats), "csv"), f.run)
}

func (f *usageFlags) run(ctx context.Context, c *client, _ []string) error {
	params := api.GetUsageParams{
		Since: optional(f.since),
		Until: optional(f.until),
		By:    optional(f.by),
		Daily: optional(f.daily),
	}
	usage, err := call[[]api.UsageRow](ctx, c, repeatable, func() (*http.Response, error) {
		return c.api.GetUsage(ctx, &params)
	})
	if unknownRoute(err) {
		return tooOldFor("usage")
	}
	if err != nil {
		return err
	}
	if c.format == "csv" {
		return usagecsv.Write(c.out, usage, usagecsv.Columns{Day: f.daily, Owner: !f.byLabel()})
	}
	return printList(c, usage, listLayout[api.UsageRow]{
		none:  "No usage in this period.",
		table: func(usage []api.UsageRow) { c.showUsage(usage, f) },
	})
}

func (f *usageFlags) byLabel() bool { return strings.HasPrefix(f.by, "label:") }

func (c *client) showUsage(usage []api.UsageRow, f *usageFlags) {
	c.out.Table(usageTable(usage, f.byLabel(), f.daily))
	if others := resourcesWithoutColumn(usage); len(others) > 0 {
		c.say("note: -o csv and -o json also have %s", strings.Join(others, ", "))
	}
}
