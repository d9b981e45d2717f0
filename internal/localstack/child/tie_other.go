//go:build unix && !linux

package child

import "syscall"

func setParentDeathSignal(*syscall.SysProcAttr, syscall.Signal) (supported bool) { return false }
