package harness

import (
	"io"
	"net"
	"slices"
	"sync"
	"testing"
)

// A front is the one address at which an installation's pods reach its replicas, as a Service would be.
// A runner keeps the address that it was started with, and each replica listens on a new port.
type front struct {
	address string // as pods see it

	mu       sync.Mutex
	replicas []string
	accepted int
}

// newFront listens until the test ends.
func newFront(t testing.TB) *front {
	t.Helper()
	listener := Must(net.Listen("tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { listener.Close() })
	f := &front{address: Must(Stack.ForwardFromPods(listener.Addr().String()))(t)}
	go f.serve(listener)
	return f
}

// fixedAddress is an app.Options.JobAddress that is the same whatever the replica listens on.
func fixedAddress(address string) func(string) (string, error) {
	return func(string) (string, error) { return address, nil }
}

// add sends connections to a replica, until remove.
func (f *front) add(replica string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.replicas = append(f.replicas, replica)
}

// remove must be called when a replica ends, since another test's may get its port.
func (f *front) remove(replica string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.replicas = slices.DeleteFunc(f.replicas, func(other string) bool { return other == replica })
}

// nextReplica takes the replicas in turn, so that a caller who tries again gets past one that is frozen.
func (f *front) nextReplica() (replica string, found bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.replicas) == 0 {
		return "", false
	}
	f.accepted++
	return f.replicas[f.accepted%len(f.replicas)], true
}

// serve relays each connection, until the listener is closed.
func (f *front) serve(listener net.Listener) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go f.relay(client)
	}
}

// relay joins a client to a replica, until the replica hangs up. With no replica, it hangs up at once.
func (f *front) relay(client net.Conn) {
	defer client.Close()
	replica, found := f.nextReplica()
	if !found {
		return
	}
	server, err := net.Dial("tcp", replica)
	if err != nil {
		return
	}
	defer server.Close()

	// Either side sees a failed copy as a broken connection.
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.(*net.TCPConn).CloseWrite()
	}()
	_, _ = io.Copy(client, server)
}
