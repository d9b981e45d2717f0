// Package cli is the batchyard command: the server and the operator's tools
// here, and the commands that call the API in package client.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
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
	if err := root.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "batchyard:", err)
		return 1
	}
	return 0
}

func newRoot() *cobra.Command {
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
	root.AddGroup(&cobra.Group{ID: "server", Title: "Run a server:"})
	for _, command := range []*cobra.Command{devCommand(), serveCommand(), migrateCommand(), configCommand(), tokenCommand()} {
		command.GroupID = "server"
		root.AddCommand(command)
	}
	root.AddCommand(&cobra.Command{
		Use: "version", Short: "Print the version", Example: "  batchyard version", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) { fmt.Fprint(cmd.OutOrStdout(), versionLine()) },
	})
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
