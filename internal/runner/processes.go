//go:build unix

package runner

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// leftoverPollInterval is for killed processes that are not our children, whose end no signal announces.
const leftoverPollInterval = 5 * time.Millisecond

// processes starts, signals and reaps the runner's children.
//
// Only the loop's goroutine uses it. So a process is never reaped between a look at it and
// a signal to it, and its id cannot have gone to another.
type processes struct {
	// isInit means that the runner is process 1, and so that every other process in sight is a job's.
	isInit bool
	// childEnded receives when there may be something to reap.
	childEnded chan os.Signal
	devNull    *os.File
}

// A program is a job's main process, which leads its own session and process group.
type program struct {
	pid     int
	started time.Time

	// These are set when it is reaped.
	exited  bool
	elapsed time.Duration
	status  syscall.WaitStatus
	usage   syscall.Rusage
}

func newProcesses() (*processes, error) {
	devNull, err := os.Open(os.DevNull)
	if err != nil {
		return nil, fmt.Errorf("has no standard input for its jobs: %w", err)
	}
	p := &processes{isInit: os.Getpid() == 1, childEnded: make(chan os.Signal, 1), devNull: devNull}
	signal.Notify(p.childEnded, syscall.SIGCHLD)
	adoptOrphans()
	relaxTimers()
	return p, nil
}

// start runs the command with no input, and with both its outputs on one file descriptor.
func (p *processes) start(c command, output int) (*program, error) {
	return startProgram(c, []uintptr{p.devNull.Fd(), uintptr(output), uintptr(output)})
}

// startProgram runs the command with these as its standard input, output and error.
func startProgram(c command, streams []uintptr) (*program, error) {
	started := time.Now()
	pid, err := forkExec(c, streams)
	if err != nil {
		return nil, fmt.Errorf("exec: %q: %w", c.argv[0], c.explain(err))
	}
	return &program{pid: pid, started: started}, nil
}

// reap collects every child that has ended, orphans included, and notes the end of main if it is one of them.
func (p *processes) reap(main *program) (childrenRemain bool) {
	for {
		var status syscall.WaitStatus
		var usage syscall.Rusage
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, &usage)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return false
		case pid == 0:
			return true
		case pid == main.pid && !main.exited:
			main.exited = true
			main.elapsed = time.Since(main.started)
			main.status = status
			main.usage = usage
		}
	}
}

// killAll sends SIGKILL to all of a job's processes, and reports whether there were any.
//
// Process 1 reaches even a daemon that has left the job's process group. Any other runner
// shares its view with processes that are none of its business, and keeps to the group.
func (p *processes) killAll(main *program) (found bool) {
	target := -main.pid
	if p.isInit {
		target = -1
	}
	err := syscall.Kill(target, syscall.SIGKILL)
	return err == nil
}

// clearLeftovers kills and reaps what a job has left running. It reports false if some of that outlasts the timeout.
func (p *processes) clearLeftovers(main *program, timeout time.Duration) (cleared bool) {
	deadline := time.Now().Add(timeout)
	for {
		childrenRemain := p.reap(main)
		if p.isInit && !childrenRemain {
			// Process 1 inherits every orphan, so nothing of the job is left. This spares a `kubectl exec` too.
			return true
		}
		found := p.killAll(main)
		if !found && !p.isInit {
			return true
		}
		if time.Now().After(deadline) {
			return false
		}
		select {
		case <-p.childEnded:
		case <-time.After(leftoverPollInterval):
		}
	}
}

// exitCode is the program's, as a container runtime gives it.
func (p *program) exitCode() int32 {
	if p.status.Signaled() {
		return 128 + int32(p.status.Signal())
	}
	return int32(p.status.ExitStatus())
}

// cpuTime includes that of the children that the program waited for.
func (p *program) cpuTime() time.Duration {
	return time.Duration(p.usage.Utime.Nano() + p.usage.Stime.Nano())
}

// peakMemoryBytes is that of the largest single process among the program and the children that it waited for.
func (p *program) peakMemoryBytes() int64 {
	return int64(p.usage.Maxrss) * maxRSSUnit //nolint:unconvert // it has 32 bits on some platforms
}
