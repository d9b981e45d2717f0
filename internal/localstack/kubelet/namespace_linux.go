package kubelet

import (
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

const threadNetwork = "/proc/thread-self/ns/net"

// newNamespace makes a network namespace that lasts while the file, or anything in it, is open.
func newNamespace() (namespace *os.File, err error) {
	err = visit(func() error { return unix.Unshare(unix.CLONE_NEWNET) }, func() (err error) {
		namespace, err = os.Open(threadNetwork)
		return err
	})
	return namespace, err
}

// inNamespace runs do in a network namespace. Sockets and processes that it makes stay there.
func inNamespace(namespace *os.File, do func() error) error {
	return visit(func() error { return unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET) }, do)
}

func visit(enter, do func() error) error {
	result := make(chan error)
	go func() {
		runtime.LockOSThread()
		back := true
		defer func() {
			// A thread that cannot get back stays locked, and so ends with this goroutine.
			if back {
				runtime.UnlockOSThread()
			}
		}()
		home, err := os.Open(threadNetwork)
		if err != nil {
			result <- err
			return
		}
		defer home.Close()
		if err := enter(); err != nil {
			result <- fmt.Errorf("enter the node's network namespace: %w", err)
			return
		}
		err = do()
		back = unix.Setns(int(home.Fd()), unix.CLONE_NEWNET) == nil
		result <- err
	}()
	return <-result
}
