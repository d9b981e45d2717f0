// Package scenarios_test runs whole jobs. The same tests run on the process
// node and, with the build tag e2e, on a real kubelet. Each runs twice: with a
// pod for each job, and in shared pods. modes_test.go lists the exceptions.
package scenarios_test

import (
	"flag"
	"os"
	"testing"

	"github.com/batchyard/batchyard/test/harness"
)

func TestMain(m *testing.M) {
	flag.Parse() // runsInBothModes goes by -short
	harness.RepeatInSharedPods(m, runsInBothModes)
	os.Exit(harness.Main(m))
}
