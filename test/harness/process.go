package harness

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/batchyard/batchyard/internal/localstack/child"
)

// A Process is a replica in a process of its own, which can be killed and frozen.
// It dies with the test binary. To start a replica again, start another Process.
type Process struct {
	Client
	process *child.Process
	log     logBuffer
}

// StartProcess starts a replica with the configuration given to Prepare, and with
// the addresses in Options. A data race or a panic in it fails the test.
func (e *Env) StartProcess() *Process {
	e.T.Helper()
	return Must(e.TryProcess())(e.T)
}

// TryProcess is StartProcess for a start that may fail.
func (e *Env) TryProcess() (*Process, error) {
	options := e.Options
	spec, err := json.Marshal(replicaSpec{
		Config:         e.configYAML,
		ReusePods:      SharedPods(e.T),
		DatabaseURL:    options.DatabaseURL,
		DatabaseSchema: options.DatabaseSchema,
		Namespace:      options.Namespace,
		Listen:         options.Listen,
		JobAddress:     e.front.address,
		RunnerImage:    options.RunnerImage,
		Host:           options.Cluster.Host,
		Token:          options.Cluster.BearerToken,
		TLS:            options.Cluster.TLSClientConfig,
	})
	if err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	stdoutReader, stdoutWriter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdoutReader.Close()

	p := &Process{Client: Client{T: e.T, Token: e.Token}}
	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(), replicaVariable+"="+string(spec))
	cmd.Stdout = stdoutWriter
	cmd.Stderr = io.MultiWriter(&p.log, &e.log)
	p.process, err = child.Start(cmd, child.Kill)
	stdoutWriter.Close() // so that the read below ends if the replica exits
	if err != nil {
		return nil, err
	}
	e.T.Cleanup(p.killAndReportCrashes)

	// The replica prints its address once it serves.
	url, err := bufio.NewReader(stdoutReader).ReadString('\n')
	if err != nil {
		exitCode := p.Wait()
		return nil, fmt.Errorf("the replica exited with code %d before it served:\n%s", exitCode, p.log.tail(10))
	}
	p.URL = strings.TrimSpace(url)

	address := strings.TrimPrefix(p.URL, "http://")
	e.front.add(address)
	go func() {
		p.Wait()
		e.front.remove(address)
	}()
	return p, nil
}

// Kill sends SIGKILL and waits for the process to be gone.
func (p *Process) Kill() {
	p.process.Signal(syscall.SIGKILL)
	p.Wait()
}

// Terminate sends SIGTERM and returns the exit code.
func (p *Process) Terminate() int {
	p.process.Signal(syscall.SIGTERM)
	p.Thaw() // a frozen process cannot act on the signal
	return p.Wait()
}

// Freeze halts the process with its connections open, as a paused machine would be.
func (p *Process) Freeze() { p.process.Signal(syscall.SIGSTOP) }

// Thaw lets a frozen process go on.
func (p *Process) Thaw() { p.process.Signal(syscall.SIGCONT) }

// Wait waits for the process to exit, and returns its exit code.
func (p *Process) Wait() int { return p.process.Wait() }

// Exited reports whether the process is gone.
func (p *Process) Exited() bool { return p.process.Exited() }

// PID is the process id. When this replica leads, the lease names its holder "host/PID".
func (p *Process) PID() int { return p.process.PID() }

// Log is what this process has logged. Env.Log has it too.
func (p *Process) Log() string { return p.log.String() }

// killAndReportCrashes fails the test if the process logged a data race, a panic or a fatal error.
func (p *Process) killAndReportCrashes() {
	p.Kill()
	log := "\n" + p.Log()
	for _, alarm := range []string{"\nWARNING: DATA RACE", "\npanic: ", "\nfatal error: "} {
		if at := strings.Index(log, alarm); at >= 0 {
			p.T.Errorf("replica %d:%.8000s", p.PID(), log[at:])
		}
	}
}
