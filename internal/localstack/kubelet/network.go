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
)

// network is the namespace of the node and the bridge to its pods. It has no route out.
type network struct{ namespace *os.File }

func newNetwork(ip string) (*network, error) {
	namespace, err := newNamespace()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(ip, "-batch", "-")
	// The local route lets a relay listen on any Service's address.
	cmd.Stdin = strings.NewReader("link set lo up\naddress add " + nodeIP + "/32 dev lo\nroute add local " + ServiceRange + " dev lo\n")
	err = inNamespace(namespace, func() error {
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("set up the node's network: %w: %s", err, output)
		}
		return nil
	})
	if err != nil {
		_ = namespace.Close()
		return nil, err
	}
	return &network{namespace}, nil
}

func (n *network) listen(address string) (listener net.Listener, err error) {
	err = inNamespace(n.namespace, func() (err error) {
		listener, err = net.Listen("tcp4", address)
		return err
	})
	return listener, err
}

// Dial connects to the IP address and port of a pod or a Service.
func (n *Node) Dial(ctx context.Context, address string) (conn net.Conn, err error) {
	// A name would be resolved, and perhaps dialled, on a thread outside the namespace.
	if _, err := netip.ParseAddrPort(address); err != nil {
		return nil, fmt.Errorf("dial %q: an IP address and a port are needed: %w", address, err)
	}
	err = inNamespace(n.network.namespace, func() (err error) {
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
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.forwarded[hostAddress] == "" {
		address := net.JoinHostPort(nodeIP, port)
		if err := n.exposeHost(address, hostAddress); err != nil {
			return "", fmt.Errorf("forward %s to pods: %w", hostAddress, err)
		}
		n.forwarded[hostAddress] = address
	}
	return n.forwarded[hostAddress], nil
}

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

// relay joins each connection that it accepts to one from dial, until the node stops or the listener is closed.
func (n *Node) relay(listener net.Listener, dial func(context.Context) (net.Conn, error)) {
	n.tasks.Go(func() {
		defer context.AfterFunc(n.ctx, func() { _ = listener.Close() })()
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			n.tasks.Go(func() {
				defer client.Close()
				if server, err := dial(n.ctx); err == nil {
					join(n.ctx, client.(*net.TCPConn), server.(*net.TCPConn))
				}
			})
		}
	})
}

func join(ctx context.Context, a, b *net.TCPConn) {
	closeBoth := func() { _, _ = a.Close(), b.Close() }
	defer closeBoth()
	defer context.AfterFunc(ctx, closeBoth)()
	pass := func(to, from *net.TCPConn) {
		if _, err := io.Copy(to, from); err != nil {
			closeBoth()
		}
		_ = to.CloseWrite()
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		pass(a, b)
	}()
	pass(b, a)
	<-done
}
