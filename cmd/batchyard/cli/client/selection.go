package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/batchyard/batchyard/api"
)

const selectionHelp = `To change many at once, give --selector, --user or --mine in place of names. Add --dry-run to see
what that would change. It is not an error if nothing matches.`

// submitterFlags are --user and --mine.
type submitterFlags struct {
	user string
	mine bool
}

func (f *submitterFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.user, "user", "", "only what the user with this `name` submitted")
	cmd.Flags().BoolVar(&f.mine, "mine", false, "only what you submitted")
	cmd.MarkFlagsMutuallyExclusive("user", "mine")
}

func (f *submitterFlags) given() bool { return f.user != "" || f.mine }

// selectionFlags choose what a change applies to, in place of names.
type selectionFlags struct {
	submitterFlags
	flags    *pflag.FlagSet
	selector string
	dryRun   bool
}

func (f *selectionFlags) register(cmd *cobra.Command) {
	f.flags = cmd.Flags()
	f.flags.StringVarP(&f.selector, "selector", "l", "", "choose everything that matches this label `selector`, such as team=geo")
	f.submitterFlags.register(cmd)
	f.flags.BoolVar(&f.dryRun, "dry-run", false, "show what --selector, --user or --mine would change, and change nothing")
}

func (f *selectionFlags) given() bool { return f.selector != "" || f.submitterFlags.given() }

// check refuses flags that would change more than was meant. Only a selection has a dry run,
// so check must come before any other way of choosing is acted on.
func (f *selectionFlags) check() error {
	for _, name := range []string{"selector", "user"} {
		if err := checkFilter(f.flags, name); err != nil {
			return err
		}
	}
	if f.dryRun && !f.given() {
		return errors.New("--dry-run needs --selector, --user or --mine, so nothing was done")
	}
	return nil
}

// checkFilter refuses a filter that is blank or has two values. Other flags only get a warning for that,
// but a filter that is dropped chooses more than was meant.
func checkFilter(flags *pflag.FlagSet, name string) error {
	values := givenValues(flags, name)
	if slices.ContainsFunc(values, isBlank) {
		return fmt.Errorf("--%s is empty, so nothing was done", name)
	}
	if len(slices.Compact(values)) > 1 {
		return fmt.Errorf("--%s is given more than once, so nothing was done", name)
	}
	return nil
}

// checkDestination is for a command that acts on a whole component. An unset shell variable would send it to the default
// server or component. Other commands only warn of that, because their name is unlikely to match there.
func checkDestination(flags *pflag.FlagSet) error {
	for _, name := range []string{"server", "component"} {
		if givenBlank(flags, name) {
			return fmt.Errorf("--%s is empty, so nothing was done; give it a value or leave it out", name)
		}
	}
	return nil
}

// describe puts the selection into words, as in "all that matches team=geo and that you submitted".
func (f *selectionFlags) describe() string {
	labels := ""
	if f.selector != "" {
		labels = "that matches " + f.selector
	}
	submitter := ""
	switch {
	case f.mine:
		submitter = "that you submitted"
	case f.user != "":
		submitter = "that " + f.user + " submitted"
	}
	return "all " + joinNonEmpty(" and ", labels, submitter)
}

// selectionParams are the parameters of every route that changes a selection. The generated client has a type for each.
type selectionParams = api.StopSelectedParams

// A selectionRoute changes all that matches.
type selectionRoute func(context.Context, *api.Client, selectionParams) (*http.Response, error)

func stopSelected(ctx context.Context, server *api.Client, params selectionParams) (*http.Response, error) {
	return server.StopSelected(ctx, &params)
}

func suspendSelected(ctx context.Context, server *api.Client, params selectionParams) (*http.Response, error) {
	return server.SuspendSelected(ctx, new(api.SuspendSelectedParams(params)))
}

func resumeSelected(ctx context.Context, server *api.Client, params selectionParams) (*http.Response, error) {
	return server.ResumeSelected(ctx, new(api.ResumeSelectedParams(params)))
}

func deleteSelected(ctx context.Context, server *api.Client, params selectionParams) (*http.Response, error) {
	return server.DeleteSelected(ctx, new(api.DeleteSelectedParams(params)))
}

// changeSelected makes the change to all that the flags choose, and prints what it reached.
func (s simpleChange) changeSelected(ctx context.Context, c *client, f *selectionFlags) error {
	if err := checkDestination(f.flags); err != nil {
		return err
	}
	// Only the server can tell what is doubtful about a selection, and a dry run gets its warnings in time.
	if c.heedsWarnings() && !f.dryRun {
		if _, err := s.sendSelection(ctx, c, f, true); err != nil {
			return err
		}
		if err := c.confirm(ctx, s.verb+" "+f.describe()+"?"); err != nil {
			return err
		}
	}
	selection, err := s.sendSelection(ctx, c, f, f.dryRun)
	if err != nil {
		return err
	}
	if err := c.print(selection, func() { c.showSelection(selection) }); err != nil {
		return err
	}
	if f.dryRun {
		return c.refuseIfStrict() // as the change itself would be refused
	}
	return nil
}

func (s simpleChange) sendSelection(ctx context.Context, c *client, f *selectionFlags, dryRun bool) (api.Selection, error) {
	params := selectionParams{
		Selector:    optional(f.selector),
		SubmittedBy: optional(f.user),
		Mine:        optional(f.mine),
		DryRun:      optional(dryRun),
	}
	repeat := s.repeat
	if dryRun {
		repeat = repeatable
	}
	selection, err := call[api.Selection](ctx, c, repeat, func() (*http.Response, error) {
		return s.onSelection(ctx, c.api, params)
	})
	if unknownRoute(err) {
		return selection, fmt.Errorf("%w, so nothing was done", tooOldFor("--selector, --user and --mine"))
	}
	c.warn(selection.Warnings...)
	return selection, err
}

// showSelection gives each owner a table, so that it is plain whose work a change reaches.
func (c *client) showSelection(selection api.Selection) {
	rowsByOwner := map[string][][]string{}
	for _, item := range selection.Items {
		rowsByOwner[item.OwnerName] = append(rowsByOwner[item.OwnerName], []string{c.nameOn(c.out, item.Name), item.ID})
	}
	for _, owner := range slices.Sorted(maps.Keys(rowsByOwner)) {
		c.out.Line("Owner: %s", cmp.Or(owner, "(none)"))
		c.out.Table([]string{"NAME", "ID"}, rowsByOwner[owner])
		c.out.Line("")
	}
	if more := selection.Batches + selection.Jobs - len(selection.Items); more > 0 {
		c.out.Line("and %d more", more)
	}
	c.out.Line("%s", selection.Message)
}
