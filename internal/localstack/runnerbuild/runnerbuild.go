// Package runnerbuild builds batchyard-runner for tests and benchmarks, which give it to their local stack.
package runnerbuild

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// Package is the runner's main package.
const Package = "github.com/batchyard/batchyard/cmd/batchyard-runner"

// Build builds the runner into dir, and returns its absolute path. The working directory must be inside the module.
func Build(ctx context.Context, dir string) (string, error) {
	path, err := filepath.Abs(filepath.Join(dir, protocol.ProgramName))
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path, Package)
	// It must be static to run in any image, even when the tests themselves need cgo for the race detector.
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	output, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("build %s: %w\n%s", protocol.ProgramName, err, output)
	}
	return path, nil
}
