//go:build unix

package child

import (
	"fmt"
	"os/exec"
	"strconv"
	"syscall"
)

// startTied starts cmd and returns what to call once it has exited.
func startTied(cmd *exec.Cmd, orphaning Orphaning) (release func(), err error) {
	cmd.SysProcAttr.Setpgid = true
	byKernel := setParentDeathSignal(cmd.SysProcAttr, orphaning.Signal)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	if orphaning.Signal == 0 || byKernel && !orphaning.Group {
		return func() {}, nil
	}
	release, err = watchGroup(cmd.Process.Pid, orphaning.Signal)
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return nil, fmt.Errorf("start the watchdog of %s: %w", cmd.Path, err)
	}
	return release, nil
}

// watchGroup starts a shell that signals the group when its input closes, which
// happens on release and however this process ends.
func watchGroup(group int, signal syscall.Signal) (release func(), err error) {
	watchdog := exec.Command("/bin/sh", "-c", `read -r _; kill "-$0" "-$1"`, strconv.Itoa(int(signal)), strconv.Itoa(group))
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := watchdog.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := watchdog.Start(); err != nil {
		return nil, err
	}
	return func() {
		_ = lifeline.Close()
		_ = watchdog.Wait() // It fails when the group is already empty.
	}, nil
}
