package localstack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/batchyard/batchyard/internal/localstack/child"
)

const (
	// A start takes seconds; this leaves room for a machine that is badly overloaded.
	startTimeout = 3 * time.Minute
	stopPatience = 30 * time.Second
	pollInterval = 50 * time.Millisecond
	probeTimeout = 5 * time.Second
	// Enough to outlast a predecessor that is still shutting down after its parent was killed.
	startAttempts = 20
	retryInterval = 250 * time.Millisecond
)

// errTaken means that another process held a port or a lock that the program needs.
var errTaken = errors.New("a port or lock is taken")

// service is a long-running program that can be stopped and started again on the same port.
type service struct {
	name      string
	workspace *workspace
	orphaning child.Orphaning
	command   func(port int) *exec.Cmd
	// ready must authenticate, so that a stranger on the port does not pass for our
	// program. It is nil for a program that listens on no port.
	ready func(ctx context.Context, port int) error

	mu      sync.Mutex
	port    int
	process *child.Process // nil while stopped on purpose
}

func (s *service) start(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.process != nil && !s.process.Exited() {
		return fmt.Errorf("%s is already running", s.name)
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for attempt := 1; ; attempt++ {
		err := s.startOnce(ctx)
		if !errors.Is(err, errTaken) || attempt == startAttempts {
			return err
		}
		time.Sleep(retryInterval)
	}
}

func (s *service) startOnce(ctx context.Context) error {
	port := s.port
	if port == 0 && s.ready != nil {
		listener, err := listenOnFreePort()
		if err != nil {
			return err
		}
		port = portOf(listener)
		_ = listener.Close()
	}
	log, err := s.workspace.openLog(s.name)
	if err != nil {
		return err
	}
	defer log.Close()
	logStart, _ := log.Seek(0, io.SeekEnd)
	cmd := s.command(port)
	cmd.Stdout, cmd.Stderr, cmd.Dir = log, log, "/"
	cmd.Env = append(cleanEnvironment(), cmd.Env...)
	process, err := child.Start(cmd, s.orphaning)
	if err != nil {
		return fmt.Errorf("start %s: %w", s.name, err)
	}
	if err := s.awaitReady(ctx, process, port); err != nil {
		process.Stop(s.orphaning.Signal, stopPatience)
		tail := logTail(log.Name(), logStart)
		if lower := strings.ToLower(tail); strings.Contains(lower, "already in use") || strings.Contains(lower, "still in use") || strings.Contains(lower, "lock file") {
			err = errTaken
		}
		return fmt.Errorf("%s did not start: %w; %s ends:\n%s", s.name, err, log.Name(), tail)
	}
	s.port, s.process = port, process
	go s.reportDeath(process, log.Name(), logStart)
	return nil
}

func (s *service) awaitReady(ctx context.Context, process *child.Process, port int) error {
	if s.ready == nil {
		return nil
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		select {
		case <-process.Done():
			cancel(fmt.Errorf("it exited with code %d", process.Wait()))
		case <-ctx.Done():
		}
	}()
	return poll(ctx, func(ctx context.Context) error { return s.ready(ctx, port) })
}

func (s *service) reportDeath(process *child.Process, logPath string, logStart int64) {
	code := process.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.process == process {
		s.workspace.fail(fmt.Errorf("%s exited with code %d; %s ends:\n%s", s.name, code, logPath, logTail(logPath, logStart)))
	}
}

func (s *service) stop(signal syscall.Signal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.process != nil {
		s.process.Stop(signal, stopPatience)
		s.process = nil
	}
}

// pid returns 0 when the program is not running.
func (s *service) pid() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.process == nil || s.process.Exited() {
		return 0
	}
	return s.process.PID()
}

// poll calls probe until it succeeds or ctx ends.
func poll(ctx context.Context, probe func(context.Context) error) error {
	for {
		probeCtx, cancel := context.WithTimeout(ctx, probeTimeout)
		err := probe(probeCtx)
		cancel()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w (last check: %w)", context.Cause(ctx), err)
		case <-time.After(pollInterval):
		}
	}
}

// cleanEnvironment keeps the user's PG*, ETCD_* and proxy settings from the programs.
func cleanEnvironment() []string {
	env := []string{"LC_ALL=C"}
	for _, name := range []string{"PATH", "HOME", "TMPDIR", "LD_LIBRARY_PATH"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// listenOnFreePort stays below the kernel's ephemeral range, where an outgoing
// connection could take the port while its program is stopped.
func listenOnFreePort() (listener net.Listener, err error) {
	for range 100 {
		if listener, err = net.Listen("tcp", loopback(12000+rand.IntN(20000))); err == nil {
			return listener, nil
		}
	}
	return nil, fmt.Errorf("find a free loopback port: %w", err)
}

func loopback(port int) string         { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }
func portOf(listener net.Listener) int { return listener.Addr().(*net.TCPAddr).Port }

// logTail returns the last lines that were written after offset from.
func logTail(path string, from int64) string {
	const maxBytes, maxLines = 4096, 12
	file, err := os.Open(path)
	if err != nil {
		return err.Error()
	}
	defer file.Close()
	size, _ := file.Seek(0, io.SeekEnd)
	text, _ := io.ReadAll(io.NewSectionReader(file, max(from, size-maxBytes), maxBytes))
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return strings.Join(lines[max(0, len(lines)-maxLines):], "\n")
}
