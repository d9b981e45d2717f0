// Package client holds the commands that call the API. They use only what it offers to anyone.
package client

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/cmd/batchyard/cli/help"
)

// AddCommands adds the client's commands to the root.
func AddCommands(root *cobra.Command) {
	addGroup(root, "submit", "Run jobs", runCommand(), submitCommand(), closeCommand(), scheduleCommand(), copyCommand())
	addGroup(root, "follow", "See how they are doing", listCommand(), getCommand(), logsCommand(), waitCommand(), eventsCommand())
	addGroup(root, "collect", "Collect what they made", resultsCommand(), downloadCommand())
	addGroup(root, "change", "Change them",
		stopCommand(), restartCommand(), suspendCommand(), resumeCommand(), updateCommand(), deleteCommand())
	addGroup(root, "share", "Look after a component, which is a queue with its own image and limits",
		usageCommand(), pauseCommand(), unpauseCommand(), webhooksCommand())
}

func addGroup(root *cobra.Command, id, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: id, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = id
		root.AddCommand(cmd)
	}
}

// usualFormats are the values of --output that most commands take.
var usualFormats = []string{"table", "json", "yaml"}

// An action is the body of a command. It runs once c is ready to call the server.
type action func(ctx context.Context, c *client, args []string) error

// readCommand completes a command that only reads. It adds the shared flags after cmd's own, and makes run its body.
func readCommand(cmd *cobra.Command, formats []string, run action) *cobra.Command {
	c := new(client)
	c.addSharedFlags(cmd, formats)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c.openStreams(cmd)
		return c.execute(cmd, args, formats, run)
	}
	return cmd
}

// changeCommand is readCommand for a command that starts or changes work. It also adds --strict and --yes, and
// warns of flags that look like mistakes. run must call confirm before it sends the change.
func changeCommand(cmd *cobra.Command, run action) *cobra.Command {
	c := new(client)
	flags := cmd.Flags()
	flags.BoolVar(&c.strict, "strict", false, "do nothing if there is a warning")
	flags.BoolVarP(&c.yes, "yes", "y", false, "do not ask before going on after a warning")
	help.Put(flags, help.Safety, "strict", "yes")
	c.addSharedFlags(cmd, usualFormats)
	given := recordFlags(flags)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c.openStreams(cmd)
		c.warn(given.warnings()...)
		if err := c.refuseIfStrict(); err != nil {
			return exitWith(ExitRefused, err)
		}
		return c.execute(cmd, args, usualFormats, run)
	}
	return cmd
}

// addSharedFlags defines the flags that every client command has, and the shell's completions.
func (c *client) addSharedFlags(cmd *cobra.Command, formats []string) {
	c.format = "table"
	flags := cmd.Flags()
	flags.SortFlags = false
	if len(formats) > 0 {
		flags.StringVarP(&c.format, "output", "o", "table", "print in this `format`: "+strings.Join(formats, ", "))
		completeFlag(cmd, "output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	}
	flags.StringVar(&c.server, "server", "", "the server's `URL` (default $BATCHYARD_URL, else "+defaultServer+")")
	flags.StringVar(&c.token, "token", "", "bearer `token` (default $BATCHYARD_TOKEN)")
	flags.StringVarP(&c.component, "component", "c", "",
		"use the component (queue) with this `name` (default $BATCHYARD_COMPONENT, else the server's default)")
	flags.StringVar(&c.caFile, "ca-file", "", "trust the certificates in this `file` (default $BATCHYARD_CA_FILE)")
	flags.DurationVar(&c.retryFor, "retry-for", time.Minute, "keep trying for this long while the server is down or busy")
	help.Put(flags, help.Connection, "server", "token", "component", "ca-file", "retry-for")

	completeFlag(cmd, "component", c.completion(completeComponents))
	switch {
	case cmd.Annotations[namesSchedule] != "":
		cmd.ValidArgsFunction = c.completeScheduleArguments
	case strings.Contains(cmd.Use, "NAME"):
		cmd.ValidArgsFunction = c.completion(completeNames)
	}
	if flags.Lookup("into") != nil {
		completeFlag(cmd, "into", c.completion(completeNames))
	}
	// The --after of the command events takes a cursor.
	if flags.Lookup("after") != nil && cmd.Name() != "events" {
		completeFlag(cmd, "after", c.completion(completeNames))
	}
	if flags.Lookup("batch") != nil {
		completeFlag(cmd, "batch", c.completion(completeNames))
	}
	if flags.Lookup("cluster") != nil {
		completeFlag(cmd, "cluster", c.completion(completeClusters))
	}
}

// execute connects, runs the command's body, and gives its error an exit code.
func (c *client) execute(cmd *cobra.Command, args, formats []string, run action) error {
	if c.format != "table" && !slices.Contains(formats, c.format) {
		return exitWith(ExitRefused, fmt.Errorf("unknown output format %q: use %s", c.format, strings.Join(formats, ", ")))
	}
	ctx := cmd.Context()
	if err := c.connect(cmd); err != nil {
		return withExitCode(ctx, err)
	}
	err := run(ctx, c, args)
	c.progress.Clear()
	return withExitCode(ctx, err)
}

// unlimited is the most arguments of a command that takes any number.
const unlimited = -1

// arguments checks the number of arguments, and shows the usage line if it is wrong.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("an argument is missing: %s %s", cmd.Parent().CommandPath(), cmd.Use)
		case most != unlimited && len(args) > most:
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
