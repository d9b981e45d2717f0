package localstack

import (
	"context"
	"fmt"
	"net"
	"os"

	"github.com/batchyard/batchyard/internal/localstack/kubelet"
)

// BusyboxImage holds a shell and the usual small tools. The kubelet node has it
// loaded; the other nodes accept it as they do any image.
const BusyboxImage = kubelet.BusyboxImage

// ForwardFromPods returns the host:port at which pods reach a TCP address of this
// machine. Nothing need be listening yet. Only on the kubelet node do the two differ.
func (s *Stack) ForwardFromPods(hostAddress string) (string, error) {
	if s.kubelet == nil {
		return hostAddress, nil
	}
	return s.kubelet.Forward(hostAddress)
}

// DialPod connects to a pod's IP:port, or on the kubelet node also to a Service's.
// It fits http.Transport.DialContext; the network must be "tcp".
func (s *Stack) DialPod(ctx context.Context, network, address string) (net.Conn, error) {
	if network != "tcp" {
		return nil, net.UnknownNetworkError(network)
	}
	if s.kubelet == nil {
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	return s.kubelet.Dial(ctx, address)
}

// ImportImage loads an OCI or `docker save` archive into the kubelet node.
func (s *Stack) ImportImage(ctx context.Context, tarPath string) error {
	if s.kubelet == nil {
		return fmt.Errorf("import %s: only the kubelet node has images", tarPath)
	}
	archive, err := os.Open(tarPath)
	if err != nil {
		return err
	}
	defer archive.Close()
	if err := s.kubelet.ImportImage(ctx, archive); err != nil {
		return fmt.Errorf("import %s: %w", tarPath, err)
	}
	return nil
}
