// Package kubelet runs a real kubelet and containerd in namespaces and cgroups of
// their own. Their network has no link to the host's: this process relays between the two.
package kubelet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/internal/localstack/child"
)

// The node's network. None of these addresses exists on the host.
const (
	ServiceRange = "10.96.0.0/16"
	APIServiceIP = "10.96.0.1"
	dnsIP        = "10.96.0.10"
	nodeIP       = "10.97.0.1"
	podRange     = "10.98.0.0/16"
)

// Config is what the node needs.
type Config struct {
	Name     string
	Dir      string
	Programs Programs
	Client   *kube.Client
	// APIServer is the API server's address on the host.
	APIServer string
	// Kubeconfig must name APIServiceIP as its server.
	Kubeconfig []byte
	// The kubelet serves with this certificate, and only to clients that have it.
	Cert, Key []byte
	// The API server reaches the kubelet through Listener, which the node takes over.
	Listener net.Listener

	NodeLog, ContainerdLog, KubeletLog *os.File
}

// Node is a running kubelet with its containerd.
type Node struct {
	config  Config
	network *network

	// power guards supervisor and lifeline, which Restart replaces.
	power      sync.Mutex
	supervisor *child.Process
	lifeline   io.Closer

	ctx    context.Context // ends with Stop
	cancel context.CancelFunc
	tasks  sync.WaitGroup

	mu        sync.Mutex
	forwarded map[string]string // from the host's address to the pods'
}

// Start starts the node. It becomes Ready some time later, and needs LoadBaseImages to run a pod.
func Start(config Config) (*Node, error) {
	n := &Node{config: config, forwarded: map[string]string{}}
	n.ctx, n.cancel = context.WithCancel(context.Background())
	if err := n.start(); err != nil {
		_ = config.Listener.Close()
		n.Stop()
		return nil, fmt.Errorf("start the kubelet node: %w", err)
	}
	return n, nil
}

func (n *Node) start() (err error) {
	port := n.config.Listener.Addr().(*net.TCPAddr).Port
	if err := n.writeFiles(port); err != nil {
		return err
	}
	if n.network, err = newNetwork(n.config.Programs.paths["ip"]); err != nil {
		return err
	}
	n.relay(n.config.Listener, func(ctx context.Context) (net.Conn, error) {
		return n.Dial(ctx, net.JoinHostPort(nodeIP, strconv.Itoa(port)))
	})
	if err := errors.Join(n.exposeHost(net.JoinHostPort(APIServiceIP, "443"), n.config.APIServer), n.serveDNS(), n.relayServices()); err != nil {
		return err
	}
	return n.boot()
}

// boot starts containerd and the kubelet.
func (n *Node) boot() error {
	cgroups, err := Cgroups(n.config.Dir)
	if err != nil {
		return err
	}
	cmd := exec.Command("/bin/sh", append([]string{n.ownPath("supervise.sh")}, cgroups...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = n.config.Dir, n.config.NodeLog, n.config.NodeLog
	cmd.ExtraFiles = []*os.File{n.network.namespace, n.config.ContainerdLog, n.config.KubeletLog}
	cmd.Env = []string{"PATH=" + ownDir + "/bin:" + searchPath(), "LC_ALL=C", "NODE_NAME=" + n.config.Name, "NODE_IP=" + nodeIP}
	if n.lifeline, err = cmd.StdinPipe(); err != nil {
		return err
	}
	// No signal on our death: the supervisor sees its input close, and has cleaning up to do.
	supervisor, err := child.Start(cmd, child.Orphaning{})
	if err != nil {
		return err
	}
	n.supervisor = supervisor
	return nil
}

// powerOff kills containerd, the kubelet and every container.
func (n *Node) powerOff() {
	if n.supervisor != nil {
		_ = n.lifeline.Close()
		n.supervisor.Wait()
	}
}

// Restart is a power cut: every process of the node is killed, and the node starts again on the same disk.
func (n *Node) Restart() error {
	n.power.Lock()
	defer n.power.Unlock()
	n.powerOff()
	return n.boot()
}

func (n *Node) currentSupervisor() *child.Process {
	n.power.Lock()
	defer n.power.Unlock()
	return n.supervisor
}

// ownPath is where the host sees a file of ownDir.
func (n *Node) ownPath(name string) string { return filepath.Join(n.config.Dir, ownDir, name) }

// AwaitExit returns when the node has ended for good, and reports whether Stop ended it.
func (n *Node) AwaitExit() (stopped bool) {
	for {
		supervisor := n.currentSupervisor()
		supervisor.Wait()
		if n.currentSupervisor() == supervisor {
			return n.ctx.Err() != nil
		}
	}
}

// Stop kills every container and waits until the host is as it was.
func (n *Node) Stop() {
	n.cancel()
	n.power.Lock()
	n.powerOff()
	n.power.Unlock()
	n.tasks.Wait()
	if n.network != nil {
		_ = n.network.namespace.Close()
	}
}
