// Package client holds the commands that call the API. They use only what it offers to anyone.
package client

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
)

// AddCommands adds the client's commands to the root.
func AddCommands(root *cobra.Command) {
	for _, group := range []struct {
		id, title string
		commands  []*cobra.Command
	}{
		{"submit", "Submit:", []*cobra.Command{submitCommand(), runCommand(), copyCommand()}},
		{"follow", "Follow:", []*cobra.Command{listCommand(), getCommand(), waitCommand(), logsCommand(), eventsCommand(), resultsCommand()}},
		{"change", "Change:", []*cobra.Command{stopCommand(), restartCommand(), suspendCommand(), resumeCommand(), updateCommand(), deleteCommand(), webhooksCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.id, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.id
			root.AddCommand(cmd)
		}
	}
}

// A client is one command's connection to the server and to the user.
type client struct {
	server, token, component, caFile string
	retryFor                         time.Duration
	format                           string
	strict, yes                      bool

	api       *api.Client
	patient   bool // whether a server that refuses connections is waited for
	openInput func() io.Reader
	out, err  display.Screen // results; and progress, warnings and summaries
	progress  *display.Progress

	keyboard    io.Reader
	interactive bool     // a person is at the keyboard
	warnings    []string // those given so far
}

var usualFormats = []string{"table", "json", "yaml"}

// connected gives cmd the flags that all client commands share, after its own, and makes run its action.
func connected(cmd *cobra.Command, formats []string, run func(ctx context.Context, c *client, args []string) error) *cobra.Command {
	new(client).bind(cmd, formats, run, func() error { return nil })
	return cmd
}

// bind makes c the command's client. checkFlags runs before the flags are used.
func (c *client) bind(cmd *cobra.Command, formats []string, run func(ctx context.Context, c *client, args []string) error, checkFlags func() error) {
	c.format = "table"
	flags := cmd.Flags()
	flags.SortFlags = false
	if len(formats) > 0 {
		flags.StringVarP(&c.format, "output", "o", "table", "`format`: "+strings.Join(formats, ", "))
		completeFlag(cmd, "output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	}
	flags.StringVar(&c.server, "server", "", "the server's `URL` (default $BATCHYARD_URL, else "+defaultServer+")")
	flags.StringVar(&c.token, "token", "", "bearer `token` (default $BATCHYARD_TOKEN)")
	flags.StringVarP(&c.component, "component", "c", "", "the component's `name` (default $BATCHYARD_COMPONENT, else the server's default)")
	flags.StringVar(&c.caFile, "ca-file", "", "trust the certificates in this `file` (default $BATCHYARD_CA_FILE)")
	flags.DurationVar(&c.retryFor, "retry-for", time.Minute, "how long to keep trying while the server is away or busy")
	completeFlag(cmd, "component", c.completion(completeComponents))
	if strings.Contains(cmd.Use, "NAME") {
		cmd.ValidArgsFunction = c.completion(completeNames)
	}
	if flags.Lookup("batch") != nil {
		completeFlag(cmd, "batch", c.completion(completeNames))
	}

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c.openStreams(cmd)
		if err := checkFlags(); err != nil {
			return exitWith(ExitRefused, err)
		}
		if c.format != "table" && !slices.Contains(formats, c.format) {
			return exitWith(ExitRefused, fmt.Errorf("unknown output format %q: use %s", c.format, strings.Join(formats, ", ")))
		}
		err := c.connect(cmd)
		if err == nil {
			err = run(cmd.Context(), c, args)
			c.progress.Clear()
		}
		return classify(cmd.Context(), err)
	}
}

func completeFlag(cmd *cobra.Command, flag string, complete cobra.CompletionFunc) {
	_ = cmd.RegisterFlagCompletionFunc(flag, complete) // fails only for an unknown flag
}

// say tells the user something, above the progress bar.
func (c *client) say(format string, args ...any) {
	c.progress.Clear()
	c.err.Line(format, args...)
}

// hint suggests a next step to a person at a terminal, and spares scripts.
func (c *client) hint(format string, args ...any) {
	if c.err.Width != nil {
		c.say(format, args...)
	}
}

// arguments checks the number of arguments, and names what is missing. With a negative most there is no limit.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("an argument is missing: %s %s", cmd.Parent().CommandPath(), cmd.Use)
		case most >= 0 && len(args) > most:
			return fmt.Errorf("%q is one argument too many: %s %s", args[most], cmd.Parent().CommandPath(), cmd.Use)
		}
		return nil
	}
}

// optional makes a parameter that is left out when it is zero.
func optional[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func flagOrVariable(flag, variable string) string { return cmp.Or(flag, os.Getenv(variable)) }
