// Package child runs programs that end when this process does, even if it is killed.
package child

import (
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

// Process is a running program. It leads a process group of its own, so that a terminal's
// Ctrl-C does not reach it, and the parent can choose the order of shutdown.
type Process struct {
	cmd  *exec.Cmd
	done chan struct{}
}

// Orphaning says what becomes of a program whose parent dies without stopping it.
type Orphaning struct {
	// Signal is sent to the program. With none, the program must notice by itself.
	Signal syscall.Signal
	// Group extends the signal to the program's process group, which then also
	// gets it when the program exits.
	Group bool
}

// Kill suits a program that starts no others and has nothing to clean up.
var Kill = Orphaning{Signal: syscall.SIGKILL}

// Start starts cmd and waits for it in the background.
func Start(cmd *exec.Cmd, orphaning Orphaning) (*Process, error) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	p := &Process{cmd: cmd, done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux sends the parent-death signal when the starting thread ends, so
		// that thread must be kept for as long as the program runs.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		cleanUp, err := startTied(cmd, orphaning)
		started <- err
		if err != nil {
			return
		}
		_ = cmd.Wait() // The outcome is in cmd.ProcessState.
		cleanUp()
		close(p.done)
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// PID returns the program's process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Done is closed when the program has exited.
func (p *Process) Done() <-chan struct{} { return p.done }

// Exited reports whether the program has exited.
func (p *Process) Exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Wait returns the exit code as a shell gives it: 128 plus the signal for a killed program.
func (p *Process) Wait() int {
	<-p.done
	if status, ok := p.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return p.cmd.ProcessState.ExitCode()
}

// Signal signals the program, unless it has exited.
func (p *Process) Signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) }

// Stop signals the program and waits for it to exit. If that takes longer than timeout, it kills the program.
func (p *Process) Stop(signal syscall.Signal, timeout time.Duration) {
	p.Signal(signal)
	select {
	case <-p.done:
	case <-time.After(timeout):
		p.Signal(syscall.SIGKILL)
		<-p.done
	}
}
