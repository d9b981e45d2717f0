// Package scenarios_test runs whole jobs. The same tests run on the process
// node and, with the build tag e2e, on a real kubelet.
package scenarios_test

import (
	"os"
	"testing"

	"github.com/batchyard/batchyard/test/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
