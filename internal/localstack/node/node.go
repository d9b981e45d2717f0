// Package node is a Kubernetes node inside this process. The process node runs
// containers' commands on this machine; the instant node runs nothing.
//
// node.go has what the two share. The process node (process.go) makes a podRun for each pod (pod.go),
// which has a container for each of the pod's (container.go) and reports their status (status.go).
// A container is resolved into a command (command.go, environment.go, volumes.go) and started as a
// program (program.go), in a sandbox if the machine allows it (sandbox.go). Where Batchyard can see
// the difference, the process node copies the kubelet's states and messages.
package node

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"runtime"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/internal/timing"
)

// Name is also the address at which the API server asks the node for logs.
const Name = "localhost"

const (
	// hostIP is the address of the node and of all its pods.
	hostIP = "127.0.0.1"
	// The controller-manager gives up on a node after 50 seconds of silence.
	heartbeatInterval = 10 * time.Second
	// retryInterval is the pause before a failed request, or a look for something missing, is repeated.
	retryInterval = 500 * time.Millisecond
)

// Config is what a node needs. The instant node uses only the first four fields.
type Config struct {
	Client *kube.Client
	Log    *slog.Logger
	// The API server asks for logs on Listener, which the node takes over.
	Listener net.Listener
	TLS      *tls.Config

	// Dir holds each pod's volumes and logs.
	Dir string
	// Bubblewrap is the path of bwrap. Without it containers are plain processes.
	Bubblewrap string
	// Runner is the path of batchyard-runner, which is run in place of the one in Batchyard's image. It may be empty.
	Runner string
	// APIServerPort is on loopback.
	APIServerPort int
}

func (c Config) logPort() int { return c.Listener.Addr().(*net.TCPAddr).Port }

// Node is a running node.
type Node struct {
	client *kube.Client
	log    *slog.Logger
	ctx    context.Context // ends with Stop
	cancel context.CancelFunc
	tasks  sync.WaitGroup
}

func newNode(client *kube.Client, log *slog.Logger) *Node {
	n := &Node{client: client, log: log}
	n.ctx, n.cancel = context.WithCancel(context.Background())
	return n
}

// Stop kills whatever is running and waits for it. The next start reports those pods as failed.
func (n *Node) Stop() {
	n.cancel()
	n.tasks.Wait()
}

// register announces the node, and keeps it Ready from then on.
func (n *Node) register(ctx context.Context, logPort int) error {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: Name, Labels: map[string]string{
		corev1.LabelHostname: Name,
		// Jobs ask for Linux, and get this machine whatever it is.
		corev1.LabelOSStable:   "linux",
		corev1.LabelArchStable: runtime.GOARCH,
	}}}
	_, err := n.client.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("register the node: %w", err)
	}

	// The controller-manager also writes to the Node, so the first report may conflict and must be repeated.
	readySince := metav1.Now()
	err = n.heartbeat(ctx, readySince, logPort)
	for apierrors.IsConflict(err) {
		err = n.heartbeat(ctx, readySince, logPort)
	}
	if err != nil {
		return fmt.Errorf("report the node's status: %w", err)
	}

	n.tasks.Go(func() {
		for timing.Sleep(n.ctx, heartbeatInterval) {
			n.retry(n.ctx, "report the node's status", func() error { return n.heartbeat(n.ctx, readySince, logPort) })
		}
	})
	return nil
}

// heartbeat reports the node as Ready, and tells the API server where to ask for logs.
func (n *Node) heartbeat(ctx context.Context, readySince metav1.Time, logPort int) error {
	node, err := n.client.CoreV1().Nodes().Get(ctx, Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Status = corev1.NodeStatus{
		Capacity:    capacity(),
		Allocatable: capacity(),
		Conditions: []corev1.NodeCondition{{
			Type:               corev1.NodeReady,
			Status:             corev1.ConditionTrue,
			Reason:             "KubeletReady",
			LastHeartbeatTime:  metav1.Now(),
			LastTransitionTime: readySince,
		}},
		Addresses: []corev1.NodeAddress{
			{Type: corev1.NodeHostName, Address: Name},
			{Type: corev1.NodeInternalIP, Address: hostIP},
		},
		DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: int32(logPort)}},
		NodeInfo:        corev1.NodeSystemInfo{OperatingSystem: "linux", Architecture: runtime.GOARCH},
	}
	_, err = n.client.CoreV1().Nodes().UpdateStatus(ctx, node, metav1.UpdateOptions{})
	return err
}

// capacity is large enough for any sensible request, and finite so that a test can exceed it.
func capacity() corev1.ResourceList {
	return corev1.ResourceList{
		corev1.ResourceCPU:              resource.MustParse("64"),
		corev1.ResourceMemory:           resource.MustParse("256Gi"),
		corev1.ResourceEphemeralStorage: resource.MustParse("1Ti"),
		corev1.ResourcePods:             resource.MustParse("10000"),

		// These are only counted, so that budgets for GPUs can be tried on any machine.
		"nvidia.com/gpu": resource.MustParse("8"),
	}
}

// watchPods starts a watch on the node's pods, and returns once the handler has seen all that exist.
// extraSelector is empty, or a comma followed by more conditions for the field selector.
func (n *Node) watchPods(ctx context.Context, extraSelector string, handler cache.ResourceEventHandler) error {
	onThisNode := func(options *metav1.ListOptions) {
		options.FieldSelector = "spec.nodeName=" + Name + extraSelector
	}
	source := cache.NewFilteredListWatchFromClient(n.client.CoreV1().RESTClient(), "pods", metav1.NamespaceAll, onThisNode)
	informer := cache.NewSharedInformer(source, &corev1.Pod{}, 0)
	logError := func(_ *cache.Reflector, err error) { n.log.Warn("watch pods", "error", err) }
	if err := informer.SetWatchErrorHandler(logError); err != nil {
		return err
	}
	registration, err := informer.AddEventHandler(handler)
	if err != nil {
		return err
	}
	n.tasks.Go(func() { informer.RunWithContext(n.ctx) })
	synced := cache.WaitForCacheSync(ctx.Done(), registration.HasSynced)
	if !synced {
		return fmt.Errorf("list the node's pods: %w", ctx.Err())
	}
	return nil
}

// awaitsConfirmation reports whether a pod has been deleted, and the API server keeps it until the node confirms that.
func awaitsConfirmation(pod *corev1.Pod) bool {
	return pod.DeletionGracePeriodSeconds != nil && *pod.DeletionGracePeriodSeconds > 0
}

// confirmDeletion tells the API server that nothing of the pod is running. Like
// the kubelet, it does so by deleting the pod again with no grace period.
func (n *Node) confirmDeletion(pod *corev1.Pod) error {
	return n.client.CoreV1().Pods(pod.Namespace).Delete(n.ctx, pod.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64),
		Preconditions:      metav1.NewUIDPreconditions(string(pod.UID)),
	})
}

// retry repeats a request until it succeeds, can never succeed, or ctx ends.
func (n *Node) retry(ctx context.Context, what string, request func() error) {
	for {
		err := request()
		if err == nil || apierrors.IsNotFound(err) || ctx.Err() != nil {
			return
		}
		n.log.Warn(what, "error", err)
		if apierrors.IsInvalid(err) {
			return
		}
		if !timing.Sleep(ctx, retryInterval) {
			return
		}
	}
}

func finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}
