package localstack_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"

	"github.com/batchyard/batchyard/internal/localstack"
	"github.com/batchyard/batchyard/internal/localstack/runnerbuild"
)

// shared runs the process node, or the kubelet under the e2e tag: the same tests hold for both.
var shared *localstack.Stack

// runnerProgram is the path of batchyard-runner.
var runnerProgram string

func TestMain(m *testing.M) {
	if dir := os.Getenv(ownerDirVariable); dir != "" {
		ownStackUntilKilled(dir)
	}
	os.Exit(runWithSharedStack(m))
}

func runWithSharedStack(m *testing.M) int {
	dir, err := os.MkdirTemp("", "batchyard-localstack-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(dir)
	runnerProgram, err = runnerbuild.Build(context.Background(), dir)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	options := localstack.Options{Dir: dir, Node: nodeUnderTest, Progress: os.Stderr, NoFsync: true, BusyHost: true, Runner: runnerProgram}
	shared, err = localstack.Start(context.Background(), options)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer shared.Stop()
	return m.Run()
}

func startStack(t *testing.T, options localstack.Options) *localstack.Stack {
	t.Helper()
	options.NoFsync = true
	options.BusyHost = true
	stack, err := localstack.Start(t.Context(), options)
	check(t, err)
	t.Cleanup(stack.Stop)
	return stack
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one with %q", err, text)
	}
}

// eventually waits until probe has nothing to complain of.
func eventually(t *testing.T, probe func() error) {
	t.Helper()
	var last error
	err := wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, 3*time.Minute, true, func(context.Context) (bool, error) {
		last = probe()
		return last == nil, nil
	})
	if err != nil {
		t.Fatal(last)
	}
}

func uniqueName() string { return "t" + strings.ToLower(rand.Text()[:10]) }

func shell(name, script string) corev1.Container {
	return corev1.Container{Name: name, Image: localstack.BusyboxImage, Command: []string{"sh", "-c", script}}
}

func script(text string) corev1.PodSpec {
	return corev1.PodSpec{Containers: []corev1.Container{shell("main", text)}}
}

// untilTerminated says "ready" once its handler is in place.
func untilTerminated(handler string) string {
	return "trap '" + handler + "' TERM; echo ready; while :; do sleep 0.1; done"
}

// testPod is a pod in a stack's default namespace.
type testPod struct {
	t     *testing.T
	stack *localstack.Stack
	name  string
}

// createPod adds a finalizer, as the Job controller does, so that a deleted pod's last status can be read.
func createPod(t *testing.T, stack *localstack.Stack, spec corev1.PodSpec) testPod {
	t.Helper()
	if spec.RestartPolicy == "" {
		spec.RestartPolicy = corev1.RestartPolicyNever
	}
	meta := metav1.ObjectMeta{Name: uniqueName(), Finalizers: []string{"batchyard.io/test"}}
	meta.Labels = map[string]string{"name": meta.Name}
	pod := &corev1.Pod{ObjectMeta: meta, Spec: spec}
	_, err := stack.Client.CoreV1().Pods(stack.Namespace).Create(t.Context(), pod, metav1.CreateOptions{})
	check(t, err)
	return testPod{t: t, stack: stack, name: meta.Name}
}

func (p testPod) await(what string, holds func(*corev1.Pod) bool) (pod *corev1.Pod) {
	p.t.Helper()
	eventually(p.t, func() (err error) {
		pod, err = p.stack.Client.CoreV1().Pods(p.stack.Namespace).Get(p.t.Context(), p.name, metav1.GetOptions{})
		if err == nil && !holds(pod) {
			err = fmt.Errorf("pod %s is not %s: %s", p.name, what, &pod.Status)
		}
		return err
	})
	return pod
}

// awaitEnd returns the final status, and the first container's end.
func (p testPod) awaitEnd(want corev1.PodPhase) (corev1.PodStatus, corev1.ContainerStateTerminated) {
	p.t.Helper()
	status := p.await("finished", func(pod *corev1.Pod) bool {
		return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
	}).Status
	if status.Phase != want {
		log, _ := p.readLog(corev1.PodLogOptions{Container: "main"})
		p.t.Fatalf("the pod is %s, want %s: %s\n%s", status.Phase, want, &status, log)
	}
	return status, ptr.Deref(status.ContainerStatuses[0].State.Terminated, corev1.ContainerStateTerminated{})
}

func (p testPod) awaitWaiting(reason string) (message string) {
	p.t.Helper()
	return p.await("waiting with "+reason, func(pod *corev1.Pod) bool {
		statuses := pod.Status.ContainerStatuses
		return len(statuses) > 0 && statuses[0].State.Waiting != nil && statuses[0].State.Waiting.Reason == reason
	}).Status.ContainerStatuses[0].State.Waiting.Message
}

func (p testPod) awaitReady() *corev1.Pod {
	p.t.Helper()
	eventually(p.t, func() error {
		log, err := p.readLog(corev1.PodLogOptions{Container: "main"})
		if err == nil && !strings.Contains(log, "ready\n") {
			err = fmt.Errorf("the log is %q", log)
		}
		return err
	})
	return p.await("Ready", func(pod *corev1.Pod) bool {
		for _, c := range pod.Status.Conditions {
			if c.Type == corev1.PodReady {
				return c.Status == corev1.ConditionTrue && c.Reason == "" && pod.Status.Phase == corev1.PodRunning
			}
		}
		return false
	})
}

func (p testPod) awaitDeletionConfirmed() {
	p.t.Helper()
	p.await("confirmed as deleted", func(pod *corev1.Pod) bool { return ptr.Deref(pod.DeletionGracePeriodSeconds, -1) == 0 })
}

func (p testPod) delete() {
	p.t.Helper()
	err := p.stack.Client.CoreV1().Pods(p.stack.Namespace).Delete(p.t.Context(), p.name, metav1.DeleteOptions{})
	if !apierrors.IsNotFound(err) {
		check(p.t, err)
	}
}

func (p testPod) streamLog(options corev1.PodLogOptions) (io.ReadCloser, error) {
	return p.stack.Client.CoreV1().Pods(p.stack.Namespace).GetLogs(p.name, &options).Stream(p.t.Context())
}

func (p testPod) readLog(options corev1.PodLogOptions) (string, error) {
	stream, err := p.streamLog(options)
	if err != nil {
		return "", err
	}
	defer stream.Close()
	log, err := io.ReadAll(stream)
	return string(log), err
}

func (p testPod) wantLog(options corev1.PodLogOptions, want string) {
	p.t.Helper()
	log, err := p.readLog(options)
	check(p.t, err)
	if log != want {
		p.t.Errorf("the log is %q, want %q", log, want)
	}
}

func (p testPod) wantOutput(want string) {
	p.t.Helper()
	p.awaitEnd(corev1.PodSucceeded)
	p.wantLog(corev1.PodLogOptions{Container: "main"}, want)
}

func createSecret(t *testing.T, stack *localstack.Stack, name string, data map[string]string) {
	t.Helper()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, StringData: data}
	_, err := stack.Client.CoreV1().Secrets(stack.Namespace).Create(t.Context(), secret, metav1.CreateOptions{})
	check(t, err)
}

func mountVolume(spec *corev1.PodSpec, path string, source corev1.VolumeSource) {
	name := uniqueName()
	spec.Volumes = append(spec.Volumes, corev1.Volume{Name: name, VolumeSource: source})
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			containers[i].VolumeMounts = append(containers[i].VolumeMounts, corev1.VolumeMount{Name: name, MountPath: path})
		}
	}
}
