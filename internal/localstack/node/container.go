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
	// maxTerminationMessage is how many bytes the kubelet keeps from the end of a termination message.
	maxTerminationMessage = 4096
	// The policy FallbackToLogsOnError takes at most this much from the end of the log.
	fallbackLogLines = 80
	fallbackLogBytes = 2048

	// The pause before a container's restart doubles from firstRestartDelay up to maxRestartDelay.
	firstRestartDelay = time.Second
	maxRestartDelay   = time.Minute
)

// container runs one of a pod's containers, as often as its restart policy says.
type container struct {
	run     *podRun
	spec    corev1.Container
	init    bool
	sidecar bool // an init container that goes on running beside the ordinary ones

	stopping latch         // it gets SIGTERM, and does not start again
	started  latch         // its program has begun to run
	finished chan struct{} // closed when supervise has returned

	status corev1.ContainerStatus // guarded by run.mu
}

// newContainer takes the container's status from known, if an earlier run of the node reported one.
func newContainer(p *podRun, spec corev1.Container, known []corev1.ContainerStatus, init bool) *container {
	c := &container{
		run:      p,
		spec:     spec,
		init:     init,
		sidecar:  init && ptr.Deref(spec.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways,
		stopping: p.stopping,
		started:  newLatch(p.killing),
		finished: make(chan struct{}),
		status:   corev1.ContainerStatus{Name: spec.Name, Image: spec.Image, State: waiting("ContainerCreating", "")},
	}
	if c.sidecar {
		// A sidecar does not stop with the pod, but only after the ordinary containers have ended.
		c.stopping = newLatch(p.killing)
	}
	if len(p.pod.Spec.InitContainers) > 0 {
		c.status.State = waiting("PodInitializing", "")
	}
	i := slices.IndexFunc(known, func(s corev1.ContainerStatus) bool { return s.Name == spec.Name })
	if i >= 0 {
		c.status = known[i]
	}
	return c
}

func waiting(reason, message string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
}

// snapshot gives a copy of the status.
func (c *container) snapshot() corev1.ContainerStatus {
	c.run.mu.Lock()
	defer c.run.mu.Unlock()
	return c.status
}

func (c *container) setState(state corev1.ContainerState) {
	c.run.update(func() { c.status.State = state })
}

// holdsUpPod reports whether the containers after this init container must wait. The caller holds run.mu.
func (c *container) holdsUpPod() bool {
	if c.sidecar {
		return awaitsFirstStart(c.status)
	}
	return !succeeded(c.status)
}

func (c *container) logPath() string { return filepath.Join(c.run.dir, "logs", c.spec.Name) }

// supervise runs the container, and restarts it for as long as its policy says and it is not stopped.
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
		c.run.update(func() {
			c.status.State = waiting("CrashLoopBackOff", "back-off "+delay.String()+" restarting the container")
			c.status.LastTerminationState = ended
		})
		if !timing.Sleep(c.stopping, delay) {
			c.setState(ended)
			return
		}
		c.run.update(func() { c.status.RestartCount++ })
	}
}

func (c *container) restartsAfter(exitCode int32) bool {
	policy := c.run.pod.Spec.RestartPolicy
	switch {
	case c.sidecar:
		return true
	case exitCode != 0:
		return policy != corev1.RestartPolicyNever
	default:
		return policy == corev1.RestartPolicyAlways && !c.init
	}
}

// awaitCommand waits until all that the container refers to exists, and reports false if it was stopped first.
func (c *container) awaitCommand() (command, bool) {
	var reported string
	for !c.stopping.fired() {
		if _, err := reference.ParseNormalizedNamed(c.spec.Image); err != nil {
			c.reportInvalidImage(err)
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
			c.run.warn("Failed", "Error: "+reported)
		}
		timing.Sleep(c.stopping, retryInterval)
	}
	return command{}, false
}

// reportInvalidImage says what the kubelet says of an image name that cannot be parsed.
func (c *container) reportInvalidImage(err error) {
	const format = "Failed to apply default image tag %[1]q: couldn't parse image name %[1]q: %[2]v"
	message := fmt.Sprintf(format, c.spec.Image, err)
	c.setState(waiting("InvalidImageName", message))
	c.run.warn("InspectFailed", message)
}

// runOnce runs the command to its end, and describes that end as the kubelet would.
func (c *container) runOnce(command command) *corev1.ContainerStateTerminated {
	startedAt := metav1.Now()
	exitCode, err := c.execute(command, func() {
		c.setState(corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: startedAt}})
		c.started.fire()
	})
	if err != nil {
		return &corev1.ContainerStateTerminated{
			ExitCode:   128,
			Reason:     "StartError",
			Message:    err.Error(),
			StartedAt:  metav1.Unix(0, 0), // as containerd gives it for a container that never ran
			FinishedAt: metav1.Now(),
		}
	}
	// A program that ends very soon may never have been seen running.
	c.started.fire()

	ended := &corev1.ContainerStateTerminated{
		ExitCode:   int32(exitCode),
		Reason:     "Completed",
		Message:    readFileEnd(c.terminationFile(), maxTerminationMessage),
		StartedAt:  startedAt,
		FinishedAt: metav1.Now(),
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
	program, err := c.startProgram(command, output)
	if err != nil {
		closeOutput()
		return 0, err
	}
	c.awaitExit(program, onStart)
	closeOutput()

	ran := program.finish()
	if !ran {
		// The last line of the log is the sandbox's own error.
		return 0, fmt.Errorf("cannot run %q: %s", command.argv[0], lastOutput(c.logPath(), 1, fallbackLogBytes))
	}
	return program.process.Wait(), nil
}

func (c *container) startProgram(command command, output *os.File) (*program, error) {
	if len(command.argv) == 0 {
		return nil, errors.New("no command specified: the process node ignores images, so the container needs a command")
	}
	bubblewrap := c.run.node.config.Bubblewrap
	if bubblewrap == "" {
		return startPlain(command, output)
	}
	return sandbox(bubblewrap).start(command, output)
}

// awaitExit waits for the program to exit, and signals it when the container is stopped or killed.
// Each of these things happens once, so its channel is then set to nil, which takes it out of the select.
func (c *container) awaitExit(program *program, onStart func()) {
	running := program.running
	killing := c.run.killing.Done()
	// SIGTERM is held back until the command itself runs. Sent earlier, it would be lost in the sandbox.
	var stopping <-chan struct{}
	for !program.process.Exited() {
		select {
		case <-running:
			running = nil
			stopping = c.stopping.Done()
			onStart()
		case <-stopping:
			stopping = nil
			program.signal(syscall.SIGTERM)
		case <-killing:
			killing = nil
			program.signal(syscall.SIGKILL)
		case <-program.process.Done():
		}
	}
}

// terminationFile is the file on this machine that the container sees at its terminationMessagePath.
func (c *container) terminationFile() string {
	return filepath.Join(c.run.dir, "termination", c.spec.Name)
}

// readFileEnd returns the last bytes of a file, or nothing if it cannot be read.
func readFileEnd(path string, limit int64) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	size, _ := file.Seek(0, io.SeekEnd)
	text, _ := io.ReadAll(io.NewSectionReader(file, max(0, size-limit), limit))
	return string(text)
}
