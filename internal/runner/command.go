//go:build unix

package runner

import (
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/batchyard/batchyard/internal/runner/expand"
	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// An environment maps the names of variables to their values.
type environment map[string]string

// inheritedEnvironment is the runner's own environment, less the variables that configure it.
func inheritedEnvironment(entries []string) environment {
	inherited := environment{}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(name, protocol.VariablePrefix) {
			inherited[name] = value
		}
	}
	return inherited
}

// A command is a job's program, ready to be started.
type command struct {
	path string
	argv []string
	env  []string
}

// resolveCommand does for a job what the kubelet and the container runtime do for a container.
func resolveCommand(job *protocol.Job, inherited environment) (command, error) {
	if len(job.Command) == 0 {
		return command{}, errors.New("the job has no command")
	}
	variables := jobVariables(job, inherited)

	var c command
	for _, word := range job.Command {
		c.argv = append(c.argv, expand.References(word, variables))
	}
	c.env = make([]string, 0, len(inherited)+len(variables))
	for name, value := range inherited {
		if _, replaced := variables[name]; !replaced {
			c.env = append(c.env, name+"="+value)
		}
	}
	for name, value := range variables {
		c.env = append(c.env, name+"="+value)
	}

	searchPath, isSet := variables["PATH"]
	if !isSet {
		searchPath = inherited["PATH"]
	}
	var err error
	c.path, err = findProgram(c.argv[0], searchPath)
	return c, err
}

// jobVariables gives the variables that $(NAME) can refer to. As in a container, the image's are not among them.
func jobVariables(job *protocol.Job, inherited environment) environment {
	variables := make(environment, len(job.Variables))
	if job.ExpandInherited {
		maps.Copy(variables, inherited)
	}
	for _, variable := range job.Variables {
		if !variable.Inherited {
			variables[variable.Name] = expand.References(variable.Value, variables)
			continue
		}
		// One from an optional Secret may be missing.
		if value, found := inherited[variable.Name]; found {
			variables[variable.Name] = value
		}
	}
	return variables
}

// findProgram is exec.LookPath for the job's PATH instead of the runner's.
func findProgram(name, searchPath string) (string, error) {
	if strings.Contains(name, "/") {
		return name, nil
	}
	for _, dir := range filepath.SplitList(searchPath) {
		path := filepath.Join(dir, name)
		if isExecutableFile(path) {
			return path, nil
		}
	}
	return "", fmt.Errorf("exec: %q: %w", name, exec.ErrNotFound)
}

func isExecutableFile(path string) bool {
	if unix.Access(path, unix.X_OK) != nil {
		return false
	}
	var status unix.Stat_t
	err := unix.Stat(path, &status)
	return err == nil && status.Mode&unix.S_IFMT == unix.S_IFREG
}
