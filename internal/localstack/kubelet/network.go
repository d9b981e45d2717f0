package kubelet

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"sync"
)

// network is the namespace of the node and the bridge to its pods. It has no route out.
type network struct{ namespace *os.File }

// newNetwork makes the namespace and its addresses. ip is the path of the program of that name.
func newNetwork(ip string) (*network, error) {
	namespace, err := newNamespace()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(ip, "-batch", "-")
	// The local route lets a relay listen on any Service's address.
	cmd.Stdin = strings.NewReader("link set lo up\n" +
		"address add " + nodeIP + "/32 dev lo\n" +
		"route add local " + ServiceRange + " dev lo\n")
	err = inNamespace(namespace, func() error {
		output, err := cmd.CombinedOutput()
		if err != nil {
			return fmt.Errorf("set up the node's network: %w: %s", err, output)
		}
		return nil
	})
	if err != nil {
		_ = namespace.Close()
		return nil, err
	}
	return &network{namespace: namespace}, nil
}

// listen listens on a TCP address inside the node.
func (n *network) listen(address string) (net.Listener, error) {
	var listener net.Listener
	err := inNamespace(n.namespace, func() (err error) {
		listener, err = net.Listen("tcp4", address)
		return err
	})
	return listener, err
}

// listenUDP listens on a UDP address inside the node.
func (n *network) listenUDP(address string) (net.PacketConn, error) {
	var conn net.PacketConn
	err := inNamespace(n.namespace, func() (err error) {
		conn, err = net.ListenPacket("udp4", address)
		return err
	})
	return conn, err
}

// Dial connects to the IP address and port of a pod or a Service.
func (n *Node) Dial(ctx context.Context, address string) (net.Conn, error) {
	// A name would be resolved, and perhaps dialled, on a thread outside the namespace.
	if _, err := netip.ParseAddrPort(address); err != nil {
		return nil, fmt.Errorf("dial %q: an IP address and a port are needed: %w", address, err)
	}
	var conn net.Conn
	err := inNamespace(n.network.namespace, func() (err error) {
		conn, err = new(net.Dialer).DialContext(ctx, "tcp4", address)
		return err
	})
	return conn, err
}

// Forward returns the address at which pods reach an address of the host. The port stays the same.
func (n *Node) Forward(hostAddress string) (string, error) {
	_, port, err := net.SplitHostPort(hostAddress)
	if err != nil {
		return "", err
	}
	n.forwardedMu.Lock()
	defer n.forwardedMu.Unlock()
	if address, ok := n.forwarded[hostAddress]; ok {
		return address, nil
	}
	address := net.JoinHostPort(nodeIP, port)
	if err := n.exposeHost(address, hostAddress); err != nil {
		return "", fmt.Errorf("forward %s to pods: %w", hostAddress, err)
	}
	n.forwarded[hostAddress] = address
	return address, nil
}

// exposeHost relays connections from an address inside the node to one of the host.
func (n *Node) exposeHost(address, hostAddress string) error {
	listener, err := n.network.listen(address)
	if err != nil {
		return err
	}
	n.relay(listener, func(ctx context.Context) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", hostAddress)
	})
	return nil
}

// A dialFunc connects to the far end of a relay.
type dialFunc func(context.Context) (net.Conn, error)

// relay joins each connection that it accepts to one from dial, until the node stops or the listener is closed.
func (n *Node) relay(listener net.Listener, dial dialFunc) {
	n.tasks.Go(func() {
		stopWatching := context.AfterFunc(n.ctx, func() { _ = listener.Close() })
		defer stopWatching()
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			n.tasks.Go(func() { n.relayConnection(client, dial) })
		}
	})
}

func (n *Node) relayConnection(client net.Conn, dial dialFunc) {
	defer client.Close()
	server, err := dial(n.ctx)
	if err != nil {
		return
	}
	join(n.ctx, client.(*net.TCPConn), server.(*net.TCPConn))
}

// join copies in both directions until both have ended, one has failed, or ctx ends.
// When one side has finished sending, the other is told so and may still answer.
func join(ctx context.Context, a, b *net.TCPConn) {
	closeBoth := func() {
		_ = a.Close()
		_ = b.Close()
	}
	defer closeBoth()
	stopWatching := context.AfterFunc(ctx, closeBoth)
	defer stopWatching()

	pass := func(to, from *net.TCPConn) {
		if _, err := io.Copy(to, from); err != nil {
			closeBoth()
		}
		_ = to.CloseWrite()
	}
	var otherDirection sync.WaitGroup
	otherDirection.Go(func() { pass(a, b) })
	pass(b, a)
	otherDirection.Wait()
}
