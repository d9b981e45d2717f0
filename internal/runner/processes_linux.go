package runner

import (
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// maxRSSUnit is how many bytes the kernel counts as one in a process's peak memory.
const maxRSSUnit = 1024

// adoptOrphans makes a runner that is not process 1 the parent of its jobs' orphans all the same.
// If that fails, the real process 1 reaps them.
func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// relaxedTimerSlack is how late the kernel may wake the runner's threads from a timed sleep.
const relaxedTimerSlack = 2 * time.Millisecond

// originalTimerSlack is what jobs get, in nanoseconds. It is 0 unless relaxTimers has changed the runner's.
var originalTimerSlack int

// relaxTimers saves about a sixth of the runner's CPU time on short jobs.
//
// Whenever a Go program is busy, the runtime's monitor thread wakes every 20 microseconds. Go has no
// setting for that, but the kernel can be told that the thread's sleeps need not end on time.
func relaxTimers() {
	original, err := unix.PrctlRetInt(unix.PR_GET_TIMERSLACK, 0, 0, 0, 0)
	if err != nil {
		return
	}
	_, _, errno := syscall.AllThreadsSyscall(syscall.SYS_PRCTL, unix.PR_SET_TIMERSLACK, uintptr(relaxedTimerSlack), 0)
	if errno == 0 {
		originalTimerSlack = original
	}
}

// forkExec starts a program in its own session. It dies with the runner, which outside a container it would outlive.
func forkExec(c command, files []uintptr) (pid int, err error) {
	if originalTimerSlack != 0 {
		// A process inherits the slack of the thread that starts it, and a job's timers must be on time.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(originalTimerSlack), 0, 0, 0) // it worked in relaxTimers
	}
	return syscall.ForkExec(c.path, c.argv, &syscall.ProcAttr{
		Dir:   c.dir,
		Env:   c.env,
		Files: files,
		Sys:   &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL},
	})
}
