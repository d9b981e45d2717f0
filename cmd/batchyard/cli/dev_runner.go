//go:build !nolocalstack

package cli

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/batchyard/batchyard/internal/localstack"
	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// chooseRunner gives the path of the runner for dev's own node. If there is none to use, it
// gives "", and says so unless the configuration names an image that the cluster can pull.
func (f *devFlags) chooseRunner(w io.Writer, configuredImage string) string {
	if f.kubeconfig != "" {
		if configuredImage == "" && !f.noServer {
			fmt.Fprintln(w, "reusePods is off: on an existing cluster it needs runner.image in the configuration.")
		}
		return ""
	}
	self, _ := os.Executable() // without it there is still PATH
	path := findRunner(self)
	if path == "" {
		fmt.Fprintf(w, "reusePods is off: %s is neither beside this program nor on PATH. `make install` installs both.\n",
			protocol.ProgramName)
	}
	return path
}

// runnerImage is the name under which dev's node has the runner, or "" if it has none.
func (f *devFlags) runnerImage() string {
	if f.runner == "" {
		return ""
	}
	return localstack.RunnerImage
}

// findRunner prefers the runner beside the given program, since that one is of the same release.
func findRunner(program string) string {
	candidates := []string{protocol.ProgramName}
	if program != "" {
		candidates = []string{filepath.Join(filepath.Dir(program), protocol.ProgramName), protocol.ProgramName}
	}
	for _, candidate := range candidates {
		path, err := exec.LookPath(candidate)
		if err == nil {
			return path
		}
	}
	return ""
}
