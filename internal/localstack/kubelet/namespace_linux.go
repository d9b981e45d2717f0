package kubelet

import (
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// threadNetwork is the network namespace of the thread that opens it.
const threadNetwork = "/proc/thread-self/ns/net"

// newNamespace makes a network namespace that lasts while the file, or anything in the namespace, is open.
func newNamespace() (*os.File, error) {
	var namespace *os.File
	enterNew := func() error { return unix.Unshare(unix.CLONE_NEWNET) }
	err := onOwnThread(enterNew, func() (err error) {
		namespace, err = os.Open(threadNetwork)
		return err
	})
	return namespace, err
}

// inNamespace runs do in a network namespace. Sockets and processes that it makes stay there.
func inNamespace(namespace *os.File, do func() error) error {
	enter := func() error { return switchNamespace(namespace) }
	return onOwnThread(enter, do)
}

// switchNamespace moves the calling thread into a network namespace.
func switchNamespace(namespace *os.File) error {
	return unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET)
}

// onOwnThread calls enter to change the network namespace, calls do, and changes back.
//
// A namespace belongs to a thread, and Go moves goroutines between threads. So all this happens on a
// locked thread, where no other goroutine can run. If the thread cannot change back, it is left
// locked, which makes Go end it together with the goroutine.
func onOwnThread(enter, do func() error) error {
	result := make(chan error)
	go func() {
		runtime.LockOSThread()
		stuck, err := enterAndReturn(enter, do)
		if !stuck {
			runtime.UnlockOSThread()
		}
		result <- err
	}()
	return <-result
}

// enterAndReturn reports stuck if the thread could not return to the namespace in which it began.
func enterAndReturn(enter, do func() error) (stuck bool, err error) {
	original, err := os.Open(threadNetwork)
	if err != nil {
		return false, err
	}
	defer original.Close()
	if err := enter(); err != nil {
		return false, fmt.Errorf("enter the node's network namespace: %w", err)
	}
	err = do()
	returnErr := switchNamespace(original)
	return returnErr != nil, err
}
