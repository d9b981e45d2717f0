// Package cli is the batchyard command: the server and the operator's tools
// here, and the commands that call the API in package client.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/cmd/batchyard/cli/client"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
)

// version is set by the linker.
var version string

// Main runs the command and returns its exit code.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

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
	fmt.Fprintf(os.Stderr, "See `%s --help`.\n", cmd.CommandPath())
	return client.ExitRefused
}

// markFailures tells a command's own errors from cobra's, which are about its usage.
func markFailures(cmd *cobra.Command) {
	for _, child := range cmd.Commands() {
		markFailures(child)
	}
	run := cmd.RunE
	if run == nil {
		if cmd.HasParent() && cmd.HasSubCommands() {
			// Left alone, cobra answers a mistyped subcommand with the help and exit code 0.
			cmd.Args, cmd.RunE = cobra.NoArgs, func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
		return
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		err := run(cmd, args)
		if _, marked := errors.AsType[*client.Exit](err); err != nil && !marked {
			return &client.Exit{Code: client.ExitFailed, Cause: err}
		}
		return err
	}
}

func newRoot() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "batchyard",
		Short: "Batchyard queues batches of jobs in Postgres and runs them on Kubernetes.",
		Example: `  batchyard dev                                  # everything, on this machine
  batchyard run -- echo hello                    # one job, with its output
  batchyard submit job.yaml --each rows.csv -w   # one job for each row`,
		Version:       currentVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetVersionTemplate(versionLine())
	client.AddCommands(root)
	root.AddGroup(&cobra.Group{ID: "server", Title: "Run a server:"})
	for _, command := range []*cobra.Command{devCommand(), serveCommand(), migrateCommand(), configCommand(), tokenCommand()} {
		command.GroupID = "server"
		root.AddCommand(command)
	}
	root.AddCommand(&cobra.Command{
		Use: "version", Short: "Print the version", Example: "  batchyard version", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) { fmt.Fprint(cmd.OutOrStdout(), versionLine()) },
	})
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"}) // just added
	completion.Example = "  source <(batchyard completion bash)"
	markFailures(root)
	return root
}

func currentVersion() string {
	if version != "" {
		return version
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}

func versionLine() string {
	return fmt.Sprintf("batchyard %s (%s, %s/%s)\n", currentVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
