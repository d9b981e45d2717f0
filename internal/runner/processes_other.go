//go:build unix && !linux

package runner

import "syscall"

// maxRSSUnit is how many bytes macOS counts as one in a process's peak memory.
const maxRSSUnit = 1

// adoptOrphans has nothing to ask of macOS, where launchd reaps them.
func adoptOrphans() {}

// relaxTimers is a saving that only Linux offers.
func relaxTimers() {}

// forkExec starts a program in its own session.
func forkExec(c command, files []uintptr) (pid int, err error) {
	return syscall.ForkExec(c.path, c.argv, &syscall.ProcAttr{
		Dir:   c.dir,
		Env:   c.env,
		Files: files,
		Sys:   &syscall.SysProcAttr{Setsid: true},
	})
}
