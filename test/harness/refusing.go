package harness

import (
	"fmt"
	"syscall"
	"testing"
)

// RefusingURL gives an address that refuses connections until the test ends.
// Its socket is bound but does not listen. A port that was only freed could go to another test's server.
func RefusingURL(t testing.TB) string {
	t.Helper()
	socket := Must(syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0))(t)
	t.Cleanup(func() { _ = syscall.Close(socket) })
	err := syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}})
	if err != nil {
		t.Fatal(err)
	}
	address := Must(syscall.Getsockname(socket))(t)
	return fmt.Sprintf("http://127.0.0.1:%d", address.(*syscall.SockaddrInet4).Port)
}
