package node

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/batchyard/batchyard/internal/timing"
)

const (
	maxTerminationMessage = 4096
	// For terminationMessagePolicy FallbackToLogsOnError.
	fallbackLogLines, fallbackLogBytes = 80, 2048

	firstRestartDelay, maxRestartDelay = time.Second, time.Minute
)

// container runs one of a pod's containers, as often as its restart policy says.
type container struct {
	pod           *podRun
	spec          corev1.Container
	init, sidecar bool

	stopping latch
	started  latch
	finished chan struct{} // supervise has returned

	status corev1.ContainerStatus // guarded by pod.mu
}

func newContainer(p *podRun, spec corev1.Container, known []corev1.ContainerStatus, init bool) *container {
	c := &container{
		pod: p, spec: spec, init: init, sidecar: init && ptr.Deref(spec.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways,
		stopping: p.stopping, started: newLatch(p.killing), finished: make(chan struct{}),
		status: corev1.ContainerStatus{Name: spec.Name, Image: spec.Image, State: waiting("ContainerCreating", "")},
	}
	if c.sidecar {
		c.stopping = newLatch(p.killing) // It outlasts the main containers.
	}
	if len(p.pod.Spec.InitContainers) > 0 {
		c.status.State = waiting("PodInitializing", "")
	}
	if i := slices.IndexFunc(known, func(s corev1.ContainerStatus) bool { return s.Name == spec.Name }); i >= 0 {
		c.status = known[i]
	}
	return c
}

func waiting(reason, message string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
}

func (c *container) snapshot() corev1.ContainerStatus {
	c.pod.mu.Lock()
	defer c.pod.mu.Unlock()
	return c.status
}

func (c *container) setState(state corev1.ContainerState) {
	c.pod.update(func() { c.status.State = state })
}

// holdsUpPod reports whether the containers after this init container must wait. It needs pod.mu.
func (c *container) holdsUpPod() bool {
	if c.sidecar {
		return c.status.State.Waiting != nil && c.status.LastTerminationState.Terminated == nil
	}
	return !succeeded(c.status)
}

func (c *container) logPath() string { return filepath.Join(c.pod.dir, "logs", c.spec.Name) }

func (c *container) supervise() {
	defer close(c.finished)
	for delay := firstRestartDelay; ; delay = min(2*delay, maxRestartDelay) {
		command, ok := c.awaitCommand()
		if !ok {
			return
		}
		ended := corev1.ContainerState{Terminated: c.runOnce(command)}
		if c.stopping.fired() || !c.restartsAfter(ended.Terminated.ExitCode) {
			c.setState(ended)
			return
		}
		c.pod.update(func() {
			c.status.State, c.status.LastTerminationState = waiting("CrashLoopBackOff", "back-off "+delay.String()+" restarting the container"), ended
		})
		if !timing.Sleep(c.stopping, delay) {
			c.setState(ended)
			return
		}
		c.pod.update(func() { c.status.RestartCount++ })
	}
}

func (c *container) restartsAfter(exitCode int32) bool {
	policy := c.pod.pod.Spec.RestartPolicy
	return c.sidecar || policy == corev1.RestartPolicyAlways && !c.init || policy != corev1.RestartPolicyNever && exitCode != 0
}

// awaitCommand waits until all that the container refers to exists, and reports false if it was stopped first.
func (c *container) awaitCommand() (command, bool) {
	var reported string
	for !c.stopping.fired() {
		if _, err := reference.ParseNormalizedNamed(c.spec.Image); err != nil {
			message := fmt.Sprintf("Failed to apply default image tag %[1]q: couldn't parse image name %[1]q: %[2]v", c.spec.Image, err)
			c.setState(waiting("InvalidImageName", message))
			c.pod.warn("InspectFailed", message)
			<-c.stopping.Done()
			break
		}
		command, err := c.command()
		if c.stopping.fired() {
			break
		}
		if err == nil {
			return command, true
		}
		if err.Error() != reported {
			reported = err.Error()
			c.setState(waiting("CreateContainerConfigError", reported))
			c.pod.warn("Failed", "Error: "+reported)
		}
		timing.Sleep(c.stopping, retryInterval)
	}
	return command{}, false
}

func (c *container) runOnce(command command) *corev1.ContainerStateTerminated {
	startedAt := metav1.Now()
	exitCode, err := c.execute(command, func() {
		c.setState(corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: startedAt}})
		c.started.fire()
	})
	if err != nil {
		// containerd gives a container that never ran the start of the epoch as its start time.
		return &corev1.ContainerStateTerminated{ExitCode: 128, Reason: "StartError", Message: err.Error(), StartedAt: metav1.Unix(0, 0), FinishedAt: metav1.Now()}
	}
	c.started.fire()
	ended := &corev1.ContainerStateTerminated{
		ExitCode: int32(exitCode), Reason: "Completed", Message: readEnd(c.terminationFile(), maxTerminationMessage),
		StartedAt: startedAt, FinishedAt: metav1.Now(),
	}
	if exitCode != 0 {
		ended.Reason = "Error"
		if ended.Message == "" && c.spec.TerminationMessagePolicy == corev1.TerminationMessageFallbackToLogsOnError {
			ended.Message = lastOutput(c.logPath(), fallbackLogLines, fallbackLogBytes)
		}
	}
	return ended
}

// execute runs the program to its end. An error means that it never started.
func (c *container) execute(command command, onStart func()) (exitCode int, err error) {
	output, closeOutput, err := openLog(c.logPath())
	if err != nil {
		return 0, err
	}
	if len(command.argv) == 0 {
		closeOutput()
		return 0, errors.New("no command specified: the process node ignores images, so the container needs a command")
	}
	start := startPlain
	if c.pod.node.config.Bubblewrap != "" {
		start = sandbox(c.pod.node.config.Bubblewrap).start
	}
	program, err := start(command, output)
	if err != nil {
		closeOutput()
		return 0, err
	}
	running, stopping, killing := program.running, c.stopping.Done(), c.pod.killing.Done()
	// SIGTERM waits for the program itself: the sandbox would swallow it.
	var terminate <-chan struct{}
	for !program.process.Exited() {
		select {
		case <-running:
			running, terminate = nil, stopping
			onStart()
		case <-terminate:
			terminate = nil
			program.signal(syscall.SIGTERM)
		case <-killing:
			killing = nil
			program.signal(syscall.SIGKILL)
		case <-program.process.Done():
		}
	}
	closeOutput()
	if !program.ran() {
		return 0, fmt.Errorf("cannot run %q: %s", command.argv[0], lastOutput(c.logPath(), 1, fallbackLogBytes))
	}
	return program.process.Wait(), nil
}

func (c *container) terminationFile() string {
	return filepath.Join(c.pod.dir, "termination", c.spec.Name)
}

// readEnd returns the last bytes of a file, or nothing if it cannot be read.
func readEnd(path string, limit int64) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	size, _ := file.Seek(0, io.SeekEnd)
	text, _ := io.ReadAll(io.NewSectionReader(file, max(0, size-limit), limit))
	return string(text)
}
