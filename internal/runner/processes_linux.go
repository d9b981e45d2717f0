package runner

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// maxRSSUnit is how many bytes the kernel counts as one in a process's peak memory.
const maxRSSUnit = 1024

// adoptOrphans makes a runner that is not process 1 the parent of its jobs' orphans all the same.
// If that fails, the real process 1 reaps them.
func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// programAttributes also has the program die with the runner, which outside a container it would outlive.
func programAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}
