// Package kubelet runs a real kubelet and containerd in namespaces and cgroups of
// their own. Their network has no link to the host's: this process relays between the two.
//
// The node is a tree of processes. This process starts files/supervise.sh, which makes the cgroups and
// namespaces. Inside them files/init.sh is process 1, and runs containerd and the kubelet. Both scripts
// share one standard input, which is a pipe from this process. When it closes, because of Stop or because
// this process was killed, init.sh ends everything in the node, and supervise.sh removes the cgroups.
package kubelet

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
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
	// Name is the name of the Node object.
	Name string
	// Dir is the node's disk.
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
	// CPUWeight is the weight of the node's cgroup when the CPU is contended, as a multiple of the kernel's default.
	CPUWeight int

	NodeLog, ContainerdLog, KubeletLog *os.File
}

// Node is a running kubelet with its containerd.
type Node struct {
	config  Config
	network *network

	supervisorMu    sync.Mutex     // guards the next two fields, which Restart replaces
	supervisor      *child.Process // supervise.sh
	supervisorInput io.Closer      // closing it shuts the node down

	ctx    context.Context // ends with Stop
	cancel context.CancelFunc
	tasks  sync.WaitGroup

	forwardedMu sync.Mutex
	forwarded   map[string]string // maps an address of the host to the one at which pods reach it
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

func (n *Node) start() error {
	port := n.config.Listener.Addr().(*net.TCPAddr).Port
	if err := n.writeFiles(port); err != nil {
		return err
	}
	network, err := newNetwork(n.config.Programs.paths["ip"])
	if err != nil {
		return err
	}
	n.network = network

	// The API server reaches the kubelet at the same port on the host.
	n.relay(n.config.Listener, func(ctx context.Context) (net.Conn, error) {
		return n.Dial(ctx, net.JoinHostPort(nodeIP, strconv.Itoa(port)))
	})
	// The kubelet and the pods reach the API server at its usual Service address.
	if err := n.exposeHost(net.JoinHostPort(APIServiceIP, "443"), n.config.APIServer); err != nil {
		return err
	}
	if err := n.serveDNS(); err != nil {
		return err
	}
	if err := n.relayServices(); err != nil {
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
	cmd.Dir = n.config.Dir
	cmd.Stdout = n.config.NodeLog
	cmd.Stderr = n.config.NodeLog
	// The scripts know these as file descriptors 3, 4 and 5.
	cmd.ExtraFiles = []*os.File{n.network.namespace, n.config.ContainerdLog, n.config.KubeletLog}
	cmd.Env = []string{
		"PATH=" + ownDir + "/bin:" + searchPath(),
		"LC_ALL=C",
		"NODE_NAME=" + n.config.Name,
		"NODE_IP=" + nodeIP,
		"CPU_WEIGHT=" + strconv.Itoa(n.config.CPUWeight),
	}
	n.supervisorInput, err = cmd.StdinPipe()
	if err != nil {
		return err
	}
	// The supervisor gets no signal if this process dies, because it has to clean up. It sees its input close instead.
	supervisor, err := child.Start(cmd, child.Orphaning{})
	if err != nil {
		return err
	}
	n.supervisor = supervisor
	return nil
}

// powerOff kills containerd, the kubelet and every container.
// The caller holds supervisorMu.
func (n *Node) powerOff() {
	if n.supervisor != nil {
		_ = n.supervisorInput.Close()
		n.supervisor.Wait()
	}
}

// Restart is a power cut: every process of the node is killed, and the node starts again on the same disk.
func (n *Node) Restart() error {
	n.supervisorMu.Lock()
	defer n.supervisorMu.Unlock()
	n.powerOff()
	return n.boot()
}

func (n *Node) currentSupervisor() *child.Process {
	n.supervisorMu.Lock()
	defer n.supervisorMu.Unlock()
	return n.supervisor
}

// AwaitExit returns when the node has ended for good, and reports whether Stop ended it.
func (n *Node) AwaitExit() (stopped bool) {
	for {
		supervisor := n.currentSupervisor()
		supervisor.Wait()
		restarted := n.currentSupervisor() != supervisor
		if !restarted {
			return n.ctx.Err() != nil
		}
	}
}

// Stop kills every container and waits until the host is as it was.
func (n *Node) Stop() {
	n.cancel()
	n.supervisorMu.Lock()
	n.powerOff()
	n.supervisorMu.Unlock()
	n.tasks.Wait()
	if n.network != nil {
		_ = n.network.namespace.Close()
	}
}
