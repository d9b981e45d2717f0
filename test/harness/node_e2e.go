//go:build e2e

package harness

import "github.com/batchyard/batchyard/internal/localstack"

// Node runs the tests' pods.
const Node = localstack.NodeKubelet
