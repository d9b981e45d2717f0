// Package node is a Kubernetes node inside this process. The process node runs
// containers' commands on this machine; the instant node runs nothing.
package node

import (
	"context"
	"fmt"
	"log/slog"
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
	hostIP = "127.0.0.1"
	// The controller-manager gives up on a node after 50 seconds of silence.
	heartbeatInterval = 10 * time.Second
	retryInterval     = 500 * time.Millisecond
)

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
	if _, err := n.client.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{}); err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("register the node: %w", err)
	}
	readySince := metav1.Now()
	for err := n.heartbeat(ctx, readySince, logPort); err != nil; err = n.heartbeat(ctx, readySince, logPort) {
		if !apierrors.IsConflict(err) {
			return fmt.Errorf("report the node's status: %w", err)
		}
	}
	n.tasks.Go(func() {
		for timing.Sleep(n.ctx, heartbeatInterval) {
			n.retry(n.ctx, "report the node's status", func() error { return n.heartbeat(n.ctx, readySince, logPort) })
		}
	})
	return nil
}

func (n *Node) heartbeat(ctx context.Context, readySince metav1.Time, logPort int) error {
	node, err := n.client.CoreV1().Nodes().Get(ctx, Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Status = corev1.NodeStatus{
		Capacity:    capacity(),
		Allocatable: capacity(),
		Conditions: []corev1.NodeCondition{{
			Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady",
			LastHeartbeatTime: metav1.Now(), LastTransitionTime: readySince,
		}},
		Addresses:       []corev1.NodeAddress{{Type: corev1.NodeHostName, Address: Name}, {Type: corev1.NodeInternalIP, Address: hostIP}},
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
	}
}

// watchPods returns once the handler has seen all the node's pods that match the extra field selector.
func (n *Node) watchPods(ctx context.Context, selector string, handler cache.ResourceEventHandler) error {
	source := cache.NewFilteredListWatchFromClient(n.client.CoreV1().RESTClient(), "pods", metav1.NamespaceAll, func(options *metav1.ListOptions) {
		options.FieldSelector = "spec.nodeName=" + Name + selector
	})
	informer := cache.NewSharedInformer(source, &corev1.Pod{}, 0)
	if err := informer.SetWatchErrorHandler(func(_ *cache.Reflector, err error) { n.log.Warn("watch pods", "error", err) }); err != nil {
		return err
	}
	registration, err := informer.AddEventHandler(handler)
	if err != nil {
		return err
	}
	n.tasks.Go(func() { informer.RunWithContext(n.ctx) })
	if !cache.WaitForCacheSync(ctx.Done(), registration.HasSynced) {
		return fmt.Errorf("list the node's pods: %w", ctx.Err())
	}
	return nil
}

// confirmDeletion tells the API server that nothing of the pod is running.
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
		if apierrors.IsInvalid(err) || !timing.Sleep(ctx, retryInterval) {
			return
		}
	}
}

func finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}
