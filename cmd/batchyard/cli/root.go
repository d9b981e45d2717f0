// Package cli is the batchyard command: the server and the operator's tools
// here, and the commands that call the API in package client.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/cmd/batchyard/cli/client"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/help"
)

// Main runs the command and returns its exit code.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// After the first signal we stop catching them, so that a second one ends the process at once.
	context.AfterFunc(ctx, stop)

	root := newRoot()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if err.Error() != "" {
		message := "batchyard: " + display.SafeLines(strings.TrimSpace(err.Error()))
		fmt.Fprintln(os.Stderr, display.NewScreen(os.Stderr).Wrap(message))
	}
	if exit, ok := errors.AsType[*client.Exit](err); ok {
		return exit.Code
	}
	// An error with no exit code comes from cobra, and is about the command's usage.
	fmt.Fprintf(os.Stderr, "See `%s --help`.\n", cmd.CommandPath())
	return client.ExitRefused
}

// addExitCodes makes cmd and the commands below it return their own errors as a client.Exit.
// That is how Main tells them from cobra's errors, after which it points to the help.
func addExitCodes(cmd *cobra.Command) {
	for _, child := range cmd.Commands() {
		addExitCodes(child)
	}
	run := cmd.RunE
	if run == nil {
		if cmd.HasParent() && cmd.HasSubCommands() {
			// Left alone, cobra answers a mistyped subcommand with the help and exit code 0.
			cmd.Args = cobra.NoArgs
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
		return
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		err := run(cmd, args)
		_, hasCode := errors.AsType[*client.Exit](err)
		if err == nil || hasCode {
			return err
		}
		return &client.Exit{Code: client.ExitFailed, Cause: err}
	}
}

func newRoot() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "batchyard",
		Short: "Batchyard runs your commands as jobs on Kubernetes: one, or 100,000 at a time.",
		Example: `  # Start everything on this machine, and leave it running
  batchyard dev

  # Run a command, and see its output
  batchyard run -- echo hello

  # Send a script, and run it once for each value
  batchyard run --file sim.py --matrix rate=0.1,0.01 -- \
    python3 sim.py '${row.rate}'

  # See how the last thing that you submitted is doing
  batchyard get @mine`,
		Version:       currentVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetVersionTemplate(versionLine())
	root.SetHelpFunc(help.Print)
	client.AddCommands(root)
	root.AddGroup(&cobra.Group{ID: "server", Title: "Run a server"})
	serverCommands := []*cobra.Command{devCommand(), serveCommand(), migrateCommand(), configCommand(), tokenCommand()}
	for _, command := range serverCommands {
		command.GroupID = "server"
		root.AddCommand(command)
	}
	root.AddCommand(versionCommand())
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"}) // cannot fail, since the line above added it
	completion.Short = "Print a script that lets your shell complete commands and names"
	completion.Example = "  source <(batchyard completion bash)"
	addExitCodes(root)
	return root
}
