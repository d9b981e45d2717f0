package child

import "syscall"

func setParentDeathSignal(attr *syscall.SysProcAttr, signal syscall.Signal) (supported bool) {
	attr.Pdeathsig = signal
	return true
}
