//go:build unix

package runner

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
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
	dir  string // empty for the runner's own
}

// folders are what staging adds to a job's command. A job with no staging has the zero value.
type folders struct {
	work      string // where the program starts
	variables environment
}

// resolveCommand does for a job what the kubelet and the container runtime do for a container.
func resolveCommand(job *protocol.Job, inherited environment, staged folders) (command, error) {
	variables := jobVariables(job, inherited, staged.variables)
	var argv []string
	for _, word := range job.Command {
		argv = append(argv, expand.References(word, variables))
	}
	return newCommand(argv, inherited, variables, staged.work)
}

// newCommand finds the program, and lays the variables over the inherited ones. It may add to the variables.
func newCommand(argv []string, inherited, variables environment, dir string) (command, error) {
	if len(argv) == 0 {
		return command{}, errors.New("the job has no command")
	}
	if dir != "" {
		variables["PWD"] = dir
	}
	c := command{argv: argv, dir: dir, env: make([]string, 0, len(inherited)+len(variables))}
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
	c.path, err = c.findProgram(searchPath)
	return c, err
}

// jobVariables gives the variables that $(NAME) can refer to. As in a container, the image's are not among them.
func jobVariables(job *protocol.Job, inherited, staged environment) environment {
	variables := make(environment, len(job.Variables))
	if job.ExpandInherited {
		maps.Copy(variables, inherited)
	}
	maps.Copy(variables, staged)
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

// findProgram is exec.LookPath for the job's PATH and directory instead of the runner's.
func (c command) findProgram(searchPath string) (string, error) {
	name := c.argv[0]
	if strings.Contains(name, "/") {
		return name, nil
	}
	for _, dir := range filepath.SplitList(searchPath) {
		path := filepath.Join(dir, name)
		if isExecutableFile(c.locate(path)) {
			return path, nil
		}
	}
	return "", fmt.Errorf("exec: %q: %w", name, exec.ErrNotFound)
}

// locate gives the path at which the runner finds what the program would find at this one.
func (c command) locate(path string) string {
	if c.dir == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.dir, path)
}

// explain adds what the kernel's error does not say about a script that cannot be started.
func (c command) explain(err error) error {
	const lineBytes = 256 // as much as Linux reads
	if !isExecutableFile(c.locate(c.path)) {
		return err
	}
	file, openErr := os.Open(c.locate(c.path))
	if openErr != nil {
		return err
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, lineBytes))
	firstLine, _, _ := strings.Cut(string(start), "\n")
	interpreter, hasLine := strings.CutPrefix(firstLine, "#!")
	isText := !bytes.Contains(start, []byte{0})

	switch {
	case errors.Is(err, unix.ENOEXEC) && isText && !hasLine:
		return fmt.Errorf("%w: the script lacks a #! line, such as #!/bin/sh", err)
	case errors.Is(err, unix.ENOENT) && hasLine:
		return fmt.Errorf("%w: the script's #! line names %q", err, strings.Trim(interpreter, " \t"))
	}
	return err
}

func isExecutableFile(path string) bool {
	if unix.Access(path, unix.X_OK) != nil {
		return false
	}
	var status unix.Stat_t
	err := unix.Stat(path, &status)
	return err == nil && status.Mode&unix.S_IFMT == unix.S_IFREG
}
