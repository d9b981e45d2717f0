package node

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"

	"github.com/batchyard/batchyard/internal/kube"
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
	// APIServerPort is on loopback.
	APIServerPort int
}

func (c Config) logPort() int { return c.Listener.Addr().(*net.TCPAddr).Port }

// processNode hands each of the node's pods to a podRun.
type processNode struct {
	*Node
	config Config

	mu   sync.Mutex
	runs map[types.UID]*podRun
	// byName serves logs, which are asked for by name.
	byName map[cache.ObjectName]*podRun
}

// StartProcess starts a node that runs each container's command on this machine.
func StartProcess(ctx context.Context, config Config) (*Node, error) {
	n := &processNode{
		Node: newNode(config.Client, config.Log), config: config,
		runs: map[types.UID]*podRun{}, byName: map[cache.ObjectName]*podRun{},
	}
	n.serveLogs(config, n.handleLogs)
	err := n.watchPods(ctx, "", cache.ResourceEventHandlerFuncs{
		AddFunc: n.observe,
		UpdateFunc: func(old, current any) {
			// After a gap in the watch, a new pod with the old one's name comes as an update.
			if old.(*corev1.Pod).UID != current.(*corev1.Pod).UID {
				n.forget(old)
			}
			n.observe(current)
		},
		DeleteFunc: n.forget,
	})
	if err == nil {
		n.removeLeftovers()
		err = n.register(ctx, config.logPort())
	}
	if err != nil {
		n.Stop()
		return nil, err
	}
	return n.Node, nil
}

func (n *processNode) observe(object any) {
	pod := object.(*corev1.Pod)
	n.mu.Lock()
	defer n.mu.Unlock()
	run, known := n.runs[pod.UID]
	if !known {
		run = newPodRun(n, pod)
		n.runs[pod.UID], n.byName[cache.MetaObjectToName(pod)] = run, run
	}
	run.observe(pod)
	if !known {
		n.tasks.Go(run.run)
	}
}

func (n *processNode) forget(object any) {
	if tombstone, ok := object.(cache.DeletedFinalStateUnknown); ok {
		object = tombstone.Obj
	}
	pod := object.(*corev1.Pod)
	n.mu.Lock()
	defer n.mu.Unlock()
	if run, known := n.runs[pod.UID]; known {
		delete(n.runs, pod.UID)
		delete(n.byName, cache.MetaObjectToName(pod))
		run.observeRemoval()
	}
}

// removeLeftovers removes the files of pods that were deleted while the node was down.
func (n *processNode) removeLeftovers() {
	entries, _ := os.ReadDir(n.config.Dir)
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, entry := range entries {
		if _, known := n.runs[types.UID(entry.Name())]; !known {
			n.removeFiles(filepath.Join(n.config.Dir, entry.Name()))
		}
	}
}

func (n *processNode) removeFiles(dir string) {
	if err := os.RemoveAll(dir); err != nil {
		n.log.Warn("remove a pod's files", "error", err)
	}
}
