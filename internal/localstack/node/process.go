package node

import (
	"context"
	"os"
	"path/filepath"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
)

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
		Node:   newNode(config.Client, config.Log),
		config: config,
		runs:   map[types.UID]*podRun{},
		byName: map[cache.ObjectName]*podRun{},
	}
	if err := n.start(ctx); err != nil {
		n.Stop()
		return nil, err
	}
	return n.Node, nil
}

func (n *processNode) start(ctx context.Context) error {
	n.serveLogs(n.config, n.handleLogs)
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
	if err != nil {
		return err
	}
	n.removeLeftovers()
	return n.register(ctx, n.config.logPort())
}

// observe passes a version of a pod to its podRun, and starts one if the pod is new.
func (n *processNode) observe(object any) {
	pod := object.(*corev1.Pod)
	n.mu.Lock()
	defer n.mu.Unlock()
	if run, known := n.runs[pod.UID]; known {
		run.observe(pod)
		return
	}
	run := newPodRun(n, pod)
	n.runs[pod.UID] = run
	n.byName[cache.MetaObjectToName(pod)] = run
	// This comes first, so that a pod that arrives already deleted starts nothing.
	run.observe(pod)
	n.tasks.Go(run.run)
}

// forget handles a pod that has left the API server.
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
