//go:build unix && !linux

package runner

import "syscall"

// maxRSSUnit is how many bytes macOS counts as one in a process's peak memory.
const maxRSSUnit = 1

// adoptOrphans has nothing to ask of macOS, where launchd reaps them.
func adoptOrphans() {}

func programAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
