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
		fmt.Fprintln(os.Stderr, "batchyard:", display.SafeLines(strings.TrimSpace(err.Error())))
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
		Short: "Batchyard queues batches of jobs in Postgres and runs them on Kubernetes.",
		Example: `  batchyard dev                                  # everything, on this machine
  batchyard run -- echo hello                    # one job, with its output
  batchyard run --file sim.sh -- sh sim.sh       # with a script from this machine
  batchyard submit job.yaml --each rows.csv -w   # one job for each row`,
		Version:       currentVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetVersionTemplate(versionLine())
	client.AddCommands(root)
	root.AddGroup(&cobra.Group{ID: "server", Title: "Run a server:"})
	serverCommands := []*cobra.Command{devCommand(), serveCommand(), migrateCommand(), configCommand(), tokenCommand()}
	for _, command := range serverCommands {
		command.GroupID = "server"
		root.AddCommand(command)
	}
	root.AddCommand(versionCommand())
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"}) // cannot fail, since the line above added it
	completion.Example = "  source <(batchyard completion bash)"
	addExitCodes(root)
	return root
}
