// Batchyard is a batch scheduler for Kubernetes: the server, its tools and its client.
package main

import (
	"os"

	"github.com/batchyard/batchyard/cmd/batchyard/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
