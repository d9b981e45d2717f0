package node

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/batchyard/batchyard/internal/timing"
)

// minimumGrace is the least time that the kubelet allows between SIGTERM and SIGKILL, whatever was asked for.
const minimumGrace = 2 * time.Second

// A latch marks something that happens once. It is a context, so that firing it also cancels
// the requests and sleeps that were given it. It fires by itself when its parent does.
type latch struct {
	context.Context
	fire context.CancelFunc
}

func newLatch(parent context.Context) latch {
	ctx, cancel := context.WithCancel(parent)
	return latch{Context: ctx, fire: cancel}
}

func (l latch) fired() bool { return l.Err() != nil }

// podRun takes one pod from its arrival on the node to its removal from the cluster.
type podRun struct {
	node      *processNode
	pod       *corev1.Pod // as first seen
	dir       string      // holds the pod's volumes, logs and termination messages
	startTime metav1.Time
	inits     []*container      // init containers, including sidecars
	mains     []*container      // ordinary containers
	volumes   map[string]volume // by name; set before any container starts

	// All of these also fire when the node stops.
	stopping latch // nothing more may start, and containers get SIGTERM
	killing  latch // containers get SIGKILL
	deleting latch // the API server waits for our confirmation, or the pod is removed
	removed  latch // the pod has left the API server

	changed chan struct{} // the status needs publishing

	mu               sync.Mutex  // also guards each container's status
	deadline         *time.Timer // runs out at activeDeadlineSeconds
	deadlineExceeded bool        // it was the deadline that stopped the pod
	ended            bool        // nothing of the pod runs, and its status is final
}

func newPodRun(n *processNode, pod *corev1.Pod) *podRun {
	p := &podRun{
		node:      n,
		pod:       pod,
		dir:       filepath.Join(n.config.Dir, string(pod.UID)),
		startTime: ptr.Deref(pod.Status.StartTime, metav1.Now()),
		stopping:  newLatch(n.ctx),
		killing:   newLatch(n.ctx),
		deleting:  newLatch(n.ctx),
		removed:   newLatch(n.ctx),
		changed:   make(chan struct{}, 1),
		ended:     finished(pod),
	}
	for _, spec := range pod.Spec.InitContainers {
		p.inits = append(p.inits, newContainer(p, spec, pod.Status.InitContainerStatuses, true))
	}
	for _, spec := range pod.Spec.Containers {
		p.mains = append(p.mains, newContainer(p, spec, pod.Status.ContainerStatuses, false))
	}
	return p
}

// containers lists the init containers and then the ordinary ones.
func (p *podRun) containers() []*container { return slices.Concat(p.inits, p.mains) }

// initialized reports whether the init containers have let the ordinary ones start. The caller holds mu.
func (p *podRun) initialized() bool {
	return !slices.ContainsFunc(p.inits, (*container).holdsUpPod)
}

// observe takes in the two things that can change once a pod has a node: its deletion and its deadline.
func (p *podRun) observe(pod *corev1.Pod) {
	if pod.DeletionTimestamp != nil {
		p.terminate(seconds(pod.DeletionGracePeriodSeconds))
		if awaitsConfirmation(pod) {
			p.deleting.fire()
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if pod.Spec.ActiveDeadlineSeconds == nil || p.ended {
		return
	}
	if p.deadline != nil {
		p.deadline.Stop()
	}
	deadline := p.startTime.Add(seconds(pod.Spec.ActiveDeadlineSeconds))
	grace := seconds(pod.Spec.TerminationGracePeriodSeconds)
	p.deadline = time.AfterFunc(time.Until(deadline), func() { p.reachDeadline(grace) })
}

// reachDeadline stops the pod. The deadline is given as the reason only if nothing else has stopped it before.
func (p *podRun) reachDeadline(grace time.Duration) {
	p.mu.Lock()
	if !p.ended && !p.stopping.fired() {
		p.deadlineExceeded = true
	}
	p.mu.Unlock()
	p.terminate(grace)
}

// observeRemoval takes in that the pod has left the API server.
func (p *podRun) observeRemoval() {
	p.terminate(0)
	p.removed.fire()
	p.deleting.fire()
}

// terminate has the containers sent SIGTERM, and SIGKILL after the grace period.
// It may be called again with a shorter grace period: the earliest end counts.
func (p *podRun) terminate(grace time.Duration) {
	p.stopping.fire()
	time.AfterFunc(max(grace, minimumGrace), p.killing.fire)
}

// run is the pod's whole life on the node.
func (p *podRun) run() {
	if !finished(p.pod) {
		p.runToEnd()
	}
	// The logs stay for as long as the pod exists.
	p.node.removeFiles(filepath.Join(p.dir, "volumes"))

	<-p.deleting.Done()
	p.node.retry(p.removed, "confirm the deletion of pod "+p.pod.Name, p.confirmDeletion)

	<-p.removed.Done()
	// removed also fires when the node stops. The pod then still exists, and the node's next run needs its files.
	if p.node.ctx.Err() == nil {
		p.node.removeFiles(p.dir)
	}
}

// runToEnd returns once nothing of the pod runs and its final status is published.
func (p *podRun) runToEnd() {
	var publisher sync.WaitGroup
	publisher.Go(p.publishChanges)
	if p.mustNotRunAgain() {
		p.markContainersLost()
	} else {
		p.runContainers()
	}
	p.end()
	publisher.Wait()
}

func (p *podRun) confirmDeletion() error {
	if p.removed.fired() {
		return nil
	}
	err := p.node.confirmDeletion(p.pod)
	if apierrors.IsConflict(err) {
		return nil // The name belongs to another pod.
	}
	return err
}

// mustNotRunAgain reports whether an earlier run of the node started this pod, and its restart
// policy forbids a second start. A log file proves a start even if no status was written.
func (p *podRun) mustNotRunAgain() bool {
	logs, _ := os.ReadDir(filepath.Join(p.dir, "logs"))
	startedBefore := len(logs) > 0 || p.pod.Status.Phase == corev1.PodRunning
	return startedBefore && p.pod.Spec.RestartPolicy == corev1.RestartPolicyNever
}

// markContainersLost ends the containers that an earlier run of the node left unfinished.
func (p *podRun) markContainersLost() {
	p.update(func() {
		for _, c := range p.containers() {
			if c.status.State.Terminated == nil {
				c.status.State = corev1.ContainerState{Terminated: lostWithNode(c.status.State)}
			}
		}
	})
}

// runContainers runs the init containers in order, then the ordinary containers together, and then stops the sidecars.
func (p *podRun) runContainers() {
	mounted := p.mountVolumes()
	if !mounted {
		return
	}
	sidecars, initialized := p.runInitContainers()
	if initialized {
		var mains sync.WaitGroup
		for _, c := range p.mains {
			mains.Go(c.supervise)
		}
		mains.Wait()
	}

	p.terminate(seconds(p.pod.Spec.TerminationGracePeriodSeconds))
	for _, c := range slices.Backward(sidecars) {
		c.stopping.fire()
		<-c.finished
	}
}

// runInitContainers waits for each init container to succeed, or to start if it is a sidecar. It returns
// the sidecars that it has set going. initialized is false if a container failed or the pod was stopped.
func (p *podRun) runInitContainers() (sidecars []*container, initialized bool) {
	for _, c := range p.inits {
		if !c.sidecar {
			c.supervise()
			if !succeeded(c.snapshot()) {
				return sidecars, false
			}
			continue
		}
		sidecars = append(sidecars, c)
		go c.supervise()
		select {
		case <-c.started.Done():
		case <-p.stopping.Done():
			return sidecars, false
		}
	}
	return sidecars, true
}

// mountVolumes waits until every volume is there, and reports false if the pod was stopped first.
func (p *podRun) mountVolumes() bool {
	var reported string
	for !p.stopping.fired() {
		volumes, err := p.prepareVolumes()
		if err == nil {
			p.volumes = volumes
			return true
		}
		if err.Error() != reported && !p.stopping.fired() {
			reported = err.Error()
			p.requestPublish() // so that the pod shows its containers as waiting
			p.warn("FailedMount", reported)
		}
		timing.Sleep(p.stopping, retryInterval)
	}
	return false
}

// end settles the final status, once nothing of the pod is running. If the pod
// never got past its init containers, the ordinary containers are left waiting.
func (p *podRun) end() {
	p.update(func() {
		p.ended = true
		if p.deadline != nil {
			p.deadline.Stop()
		}
		if !p.initialized() {
			return
		}
		for _, c := range p.mains {
			if c.status.State.Terminated == nil {
				ended := cmp.Or(c.status.LastTerminationState.Terminated, neverStarted())
				c.status.State = corev1.ContainerState{Terminated: ended}
			}
		}
	})
	close(p.changed)
	p.killing.fire()
}

// seconds gives 0 for nil.
func seconds(count *int64) time.Duration { return time.Duration(ptr.Deref(count, 0)) * time.Second }
