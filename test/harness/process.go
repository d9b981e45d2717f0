package harness

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"k8s.io/client-go/rest"

	"github.com/batchyard/batchyard/cmd/batchyard/app"
	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/internal/localstack/child"
)

// replicaVariable holds a replicaSpec, and makes the test binary a replica.
const replicaVariable = "BATCHYARD_TEST_REPLICA"

type replicaSpec struct {
	Config, DatabaseURL, DatabaseSchema, Namespace, Listen string

	Host, Token string
	TLS         rest.TLSClientConfig
}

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

// Configure sets the configuration of the replicas that start from now on.
func (e *Env) Configure(configYAML string) {
	e.T.Helper()
	e.Options.Config, e.configYAML = Parse(e.T, configYAML), configYAML
}

// TryProcess is StartProcess for a start that may fail.
func (e *Env) TryProcess() (*Process, error) {
	o := e.Options
	spec, err := json.Marshal(replicaSpec{
		Config: e.configYAML, DatabaseURL: o.DatabaseURL, DatabaseSchema: o.DatabaseSchema, Namespace: o.Namespace, Listen: o.Listen,
		Host: o.Cluster.Host, Token: o.Cluster.BearerToken, TLS: o.Cluster.TLSClientConfig,
	})
	if err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	announced, announce, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer announced.Close()

	p, cmd := &Process{Client: Client{T: e.T, Token: e.Token}}, exec.Command(self)
	cmd.Env = append(os.Environ(), replicaVariable+"="+string(spec))
	cmd.Stdout, cmd.Stderr = announce, io.MultiWriter(&p.log, &e.log)
	p.process, err = child.Start(cmd, child.Kill)
	announce.Close()
	if err != nil {
		return nil, err
	}
	e.T.Cleanup(p.inspect)
	url, err := bufio.NewReader(announced).ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("the replica exited with code %d before it served:\n%s", p.Wait(), p.log.tail(10))
	}
	p.URL = strings.TrimSpace(url)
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
	p.Thaw()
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

// PID is the process id, with which the lease's holder ends: "host/PID".
func (p *Process) PID() int { return p.process.PID() }

// Log is what this process has logged. Env.Log has it too.
func (p *Process) Log() string {
	p.log.mu.Lock()
	defer p.log.mu.Unlock()
	return p.log.text.String()
}

func (p *Process) inspect() {
	p.Kill()
	log := "\n" + p.Log()
	for _, alarm := range []string{"\nWARNING: DATA RACE", "\npanic: ", "\nfatal error: "} {
		if at := strings.Index(log, alarm); at >= 0 {
			p.T.Errorf("replica %d:%.8000s", p.PID(), log[at:])
		}
	}
}

// serveIfReplica never returns in a process that TryProcess started.
func serveIfReplica() {
	text, isReplica := os.LookupEnv(replicaVariable)
	if !isReplica {
		return
	}
	if err := serve(text); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(specJSON string) error {
	var spec replicaSpec
	if err := json.Unmarshal([]byte(specJSON), &spec); err != nil {
		return err
	}
	parsed, err := config.Parse([]byte(spec.Config))
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	replica, err := app.Start(ctx, app.Options{
		Config: parsed, DatabaseURL: spec.DatabaseURL, DatabaseSchema: spec.DatabaseSchema, Namespace: spec.Namespace, Listen: spec.Listen,
		Cluster: &rest.Config{Host: spec.Host, BearerToken: spec.Token, TLSClientConfig: spec.TLS},
		Logger:  slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelDebug})).With("pid", os.Getpid()),
	})
	if err != nil {
		return err
	}
	defer replica.Stop()
	fmt.Println(replica.URL())
	select {
	case <-ctx.Done():
		return nil
	case err := <-replica.Failed():
		return err
	}
}
