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

// The kubelet allows this long between SIGTERM and SIGKILL, whatever was asked for.
const minimumGrace = 2 * time.Second

// latch is something that happens once, as a context so that it can cut a request short.
type latch struct {
	context.Context
	fire context.CancelFunc
}

func newLatch(parent context.Context) latch {
	ctx, cancel := context.WithCancel(parent)
	return latch{ctx, cancel}
}

func (l latch) fired() bool { return l.Err() != nil }

// podRun takes one pod from its arrival on the node to its removal from the cluster.
type podRun struct {
	node      *processNode
	pod       *corev1.Pod // as first seen
	dir       string
	startTime metav1.Time
	inits     []*container
	mains     []*container
	volumes   map[string]volume

	// All of these also fire when the node stops.
	stopping latch // nothing more may start, and containers get SIGTERM
	killing  latch // containers get SIGKILL
	deleting latch // the API server waits for our confirmation, or the pod is removed
	removed  latch // the pod has left the API server

	changed chan struct{} // the status needs publishing

	mu               sync.Mutex // also guards each container's status
	deadline         *time.Timer
	deadlineExceeded bool
	ended            bool
}

func newPodRun(n *processNode, pod *corev1.Pod) *podRun {
	p := &podRun{
		node: n, pod: pod, dir: filepath.Join(n.config.Dir, string(pod.UID)),
		startTime: ptr.Deref(pod.Status.StartTime, metav1.Now()),
		stopping:  newLatch(n.ctx), killing: newLatch(n.ctx), deleting: newLatch(n.ctx), removed: newLatch(n.ctx),
		changed: make(chan struct{}, 1), ended: finished(pod),
	}
	for _, spec := range pod.Spec.InitContainers {
		p.inits = append(p.inits, newContainer(p, spec, pod.Status.InitContainerStatuses, true))
	}
	for _, spec := range pod.Spec.Containers {
		p.mains = append(p.mains, newContainer(p, spec, pod.Status.ContainerStatuses, false))
	}
	return p
}

// observe takes in the two things that can change on a bound pod: deletion and deadline.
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
	p.deadline = time.AfterFunc(time.Until(p.startTime.Add(seconds(pod.Spec.ActiveDeadlineSeconds))), func() {
		p.mu.Lock()
		p.deadlineExceeded = p.deadlineExceeded || !p.ended && !p.stopping.fired()
		p.mu.Unlock()
		p.terminate(seconds(pod.Spec.TerminationGracePeriodSeconds))
	})
}

func (p *podRun) observeRemoval() {
	p.terminate(0)
	p.removed.fire()
	p.deleting.fire()
}

// terminate may be called again with a shorter grace period: the earliest end counts.
func (p *podRun) terminate(grace time.Duration) {
	p.stopping.fire()
	time.AfterFunc(max(grace, minimumGrace), p.killing.fire)
}

func (p *podRun) run() {
	if !finished(p.pod) {
		published := make(chan struct{})
		go func() {
			defer close(published)
			p.publishChanges()
		}()
		if !p.interrupted() {
			p.runContainers()
		}
		p.end()
		<-published
	}
	p.node.removeFiles(filepath.Join(p.dir, "volumes"))
	<-p.deleting.Done()
	p.node.retry(p.removed, "confirm the deletion of pod "+p.pod.Name, func() error {
		if p.removed.fired() {
			return nil
		}
		if err := p.node.confirmDeletion(p.pod); !apierrors.IsConflict(err) {
			return err
		}
		return nil // The name now belongs to another pod.
	})
	<-p.removed.Done()
	if p.node.ctx.Err() == nil {
		p.node.removeFiles(p.dir)
	}
}

// interrupted reports whether an earlier run of the node started this pod, which
// must then not run again. A log file is proof even if no status was written.
func (p *podRun) interrupted() bool {
	logs, _ := os.ReadDir(filepath.Join(p.dir, "logs"))
	if p.pod.Spec.RestartPolicy != corev1.RestartPolicyNever || len(logs) == 0 && p.pod.Status.Phase != corev1.PodRunning {
		return false
	}
	p.update(func() {
		for _, c := range slices.Concat(p.inits, p.mains) {
			if c.status.State.Terminated == nil {
				c.status.State = corev1.ContainerState{Terminated: lostWithNode(c.status.State)}
			}
		}
	})
	return true
}

func (p *podRun) runContainers() {
	if !p.mountVolumes() {
		return
	}
	var sidecars []*container
	defer func() {
		p.terminate(seconds(p.pod.Spec.TerminationGracePeriodSeconds))
		for _, c := range slices.Backward(sidecars) {
			c.stopping.fire()
			<-c.finished
		}
	}()
	for _, c := range p.inits {
		if !c.sidecar {
			if c.supervise(); !succeeded(c.snapshot()) {
				return
			}
			continue
		}
		sidecars = append(sidecars, c)
		go c.supervise()
		select {
		case <-c.started.Done():
		case <-p.stopping.Done():
			return
		}
	}
	var mains sync.WaitGroup
	for _, c := range p.mains {
		mains.Go(c.supervise)
	}
	mains.Wait()
}

// mountVolumes waits until every volume is there, and reports false if the pod was stopped first.
func (p *podRun) mountVolumes() bool {
	var reported string
	for !p.stopping.fired() {
		var err error
		if p.volumes, err = p.prepareVolumes(); err == nil {
			return true
		}
		if err.Error() != reported && !p.stopping.fired() {
			reported = err.Error()
			p.update(func() {})
			p.warn("FailedMount", reported)
		}
		timing.Sleep(p.stopping, retryInterval)
	}
	return false
}

// end settles the final status. Nothing of the pod is running.
func (p *podRun) end() {
	p.update(func() {
		p.ended = true
		if p.deadline != nil {
			p.deadline.Stop()
		}
		initialized := !slices.ContainsFunc(p.inits, (*container).holdsUpPod)
		for _, c := range p.mains {
			if initialized && c.status.State.Terminated == nil {
				c.status.State = corev1.ContainerState{Terminated: cmp.Or(c.status.LastTerminationState.Terminated, neverStarted())}
			}
		}
	})
	close(p.changed)
	p.killing.fire()
}

func seconds(count *int64) time.Duration { return time.Duration(ptr.Deref(count, 0)) * time.Second }
