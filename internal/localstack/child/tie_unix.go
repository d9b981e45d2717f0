//go:build unix

package child

import (
	"fmt"
	"os/exec"
	"strconv"
	"syscall"
)

// startTied starts cmd so that it gets orphaning's signal when this process dies. Linux can send that
// signal itself, but not to a process group; for a group, and on other systems, a watchdog sends it.
// The caller must call cleanUp once cmd has exited.
func startTied(cmd *exec.Cmd, orphaning Orphaning) (cleanUp func(), err error) {
	cmd.SysProcAttr.Setpgid = true
	kernelSignals := setParentDeathSignal(cmd.SysProcAttr, orphaning.Signal)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	kernelIsEnough := kernelSignals && !orphaning.Group
	if orphaning.Signal == 0 || kernelIsEnough {
		return func() {}, nil
	}
	cleanUp, err = watchGroup(cmd.Process.Pid, orphaning.Signal)
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return nil, fmt.Errorf("start the watchdog of %s: %w", cmd.Path, err)
	}
	return cleanUp, nil
}

// watchGroup starts the watchdog: a shell that signals the group when its standard input closes.
// cleanUp closes that input, and so does the kernel when this process ends, even by SIGKILL.
func watchGroup(group int, signal syscall.Signal) (cleanUp func(), err error) {
	const script = `read -r _; kill "-$0" "-$1"`
	watchdog := exec.Command("/bin/sh", "-c", script, strconv.Itoa(int(signal)), strconv.Itoa(group))
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := watchdog.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := watchdog.Start(); err != nil {
		return nil, err
	}
	return func() {
		_ = input.Close()
		_ = watchdog.Wait() // It fails when the group is already empty.
	}, nil
}
