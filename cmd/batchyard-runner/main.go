//go:build unix

// Command batchyard-runner runs a batch's jobs one after another, inside their pod, and moves jobs' files.
// Batchyard puts it there. It is not meant to be started by hand.
package main

import (
	"fmt"
	"os"

	"github.com/batchyard/batchyard/internal/runner"
	"github.com/batchyard/batchyard/internal/runner/protocol"
)

const usage = `Batchyard starts this program in the pods of a batch that has reusePods, and of a job that has files, outputs or upstream.

  batchyard-runner install DIRECTORY        copy this program into the directory
  batchyard-runner run                      ask the server for jobs, and run them
  batchyard-runner wrap PROGRAM ARGUMENT…   fetch one job's inputs, run the program, and store its outputs
`

func main() {
	args := os.Args[1:]
	switch {
	case len(args) == 1 && args[0] == protocol.CommandRun:
		os.Exit(runner.Run())
	case len(args) >= 2 && args[0] == protocol.CommandWrap:
		os.Exit(runner.Wrap(args[1:]))
	case len(args) == 2 && args[0] == protocol.CommandInstall:
		if err := runner.Install(args[1]); err != nil {
			fmt.Fprintln(os.Stderr, "batchyard-runner:", err)
			os.Exit(1)
		}
	default:
		fmt.Fprint(os.Stderr, usage)
		os.Exit(2)
	}
}
