//go:build !e2e

package harness

import "github.com/batchyard/batchyard/internal/localstack"

// Node runs the tests' pods. The build tag e2e makes it a real kubelet.
const Node = localstack.NodeProcess
