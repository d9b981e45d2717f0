package localstack_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

func TestContainerEndIsReported(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		command         []string
		phase           corev1.PodPhase
		exitCode        int32
		reason, message string
	}{
		"success": {[]string{"sh", "-c", "printf done >/dev/termination-log"}, corev1.PodSucceeded, 0, "Completed", "done"},
		"failure": {[]string{"sh", "-c", "exit 3"}, corev1.PodFailed, 3, "Error", ""},
		"long message": {
			[]string{"sh", "-c", "printf a%04096d 7 >/dev/termination-log"},
			corev1.PodSucceeded,
			0,
			"Completed",
			fmt.Sprintf("%04096d", 7),
		},
		"missing program": {[]string{"no-such-program"}, corev1.PodFailed, 128, "StartError", "no-such-program"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			spec := script("")
			spec.Containers[0].Command = test.command
			_, end := createPod(t, shared, spec).awaitEnd(test.phase)
			if end.ExitCode != test.exitCode ||
				end.Reason != test.reason ||
				!strings.Contains(end.Message, test.message) ||
				len(end.Message) > 4096 {
				t.Errorf("the container ended as %s", &end)
			}
		})
	}
}

func TestVariablesAreResolvedAndExpanded(t *testing.T) {
	t.Parallel()
	secret := corev1.LocalObjectReference{Name: uniqueName()}
	createSecret(t, shared, secret.Name, map[string]string{"KEY": "$(A)"})
	spec := script(`printf '%s\n' "$B" "$ALL_KEY" "$ONE" "${NONE-unset}" "$LABEL" "$MEMORY" "$0" "$PWD"; id -u; hostname`)
	c := &spec.Containers[0]
	c.Args = []string{"$(A) $$(A) $(UNKNOWN)"}
	c.WorkingDir = "/no/such/dir"
	c.SecurityContext = &corev1.SecurityContext{RunAsUser: ptr.To[int64](1234)}
	c.Resources.Limits = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("64Mi")}
	c.EnvFrom = []corev1.EnvFromSource{{Prefix: "ALL_", SecretRef: &corev1.SecretEnvSource{LocalObjectReference: secret}}}
	c.Env = []corev1.EnvVar{
		{Name: "A", Value: "a"},
		{Name: "B", Value: "$(A) $$(A) $$ $A $(ONE) $("},
		{Name: "ONE", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: secret, Key: "KEY"}}},
		{Name: "NONE", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{
			LocalObjectReference: secret,
			Key:                  "other",
			Optional:             ptr.To(true),
		}}},
		{Name: "LABEL", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.labels['name']"}}},
		{Name: "MEMORY", ValueFrom: &corev1.EnvVarSource{ResourceFieldRef: &corev1.ResourceFieldSelector{
			Resource: "limits.memory",
			Divisor:  resource.MustParse("1Mi"),
		}}},
	}
	pod := createPod(t, shared, spec)
	pod.wantOutput("a $(A) $ $A $(ONE) $(\n$(A)\n$(A)\nunset\n" + pod.name + "\n64\na $(A) $(UNKNOWN)\n/no/such/dir\n1234\n" + pod.name + "\n")
}

func TestVolumesAppearAtTheirMountPaths(t *testing.T) {
	t.Parallel()
	name := uniqueName()
	hostDir := t.TempDir()
	createSecret(t, shared, name, map[string]string{"mine": "payload\n", "theirs": "hidden"})
	configMap := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string]string{"setting": "on\n"}}
	_, err := shared.Client.CoreV1().ConfigMaps(shared.Namespace).Create(t.Context(), configMap, metav1.CreateOptions{})
	check(t, err)
	spec := script(`ls /batchyard/input; cat /batchyard/input/payload /etc/batchyard-test/setting /var/run/secrets/kubernetes.io/serviceaccount/namespace
		touch /batchyard/input/x 2>/dev/null || echo ' read-only'; echo out >/scratch/f; cp /scratch/f /host/f`)
	mountVolume(&spec, "/batchyard/input", corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{
		SecretName: name,
		Items:      []corev1.KeyToPath{{Key: "mine", Path: "payload"}},
	}})
	mountVolume(&spec, "/etc/batchyard-test", corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{
		LocalObjectReference: corev1.LocalObjectReference{Name: name},
	}})
	mountVolume(&spec, "/scratch", corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	mountVolume(&spec, "/host", corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: hostDir}})
	createPod(t, shared, spec).wantOutput("payload\npayload\non\ndefault read-only\n")
	if written, err := os.ReadFile(filepath.Join(hostDir, "f")); string(written) != "out\n" {
		t.Errorf("the host has %q, %v", written, err)
	}
	if _, err := os.Stat("/etc/batchyard-test"); err == nil {
		t.Error("a mount point was made on the host")
	}
}

func TestPodWaitsForItsSecret(t *testing.T) {
	t.Parallel()
	name := uniqueName()
	missing := fmt.Sprintf("secret %q not found", name)
	byVariable := script("echo $KEY")
	byVolume := script("cat /secret/KEY")
	byVariable.Containers[0].EnvFrom = []corev1.EnvFromSource{
		{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}}},
	}
	mountVolume(&byVolume, "/secret", corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: name}})
	variablePod := createPod(t, shared, byVariable)
	volumePod := createPod(t, shared, byVolume)

	message := variablePod.awaitWaiting("CreateContainerConfigError")
	if message != missing {
		t.Errorf("the message is %q, want %q", message, missing)
	}
	volumePod.awaitWaiting("ContainerCreating")
	eventually(t, func() error {
		selector := "type=Warning,reason=FailedMount,involvedObject.name=" + volumePod.name
		events, err := shared.Client.CoreV1().Events(shared.Namespace).List(t.Context(), metav1.ListOptions{FieldSelector: selector})
		if err == nil && !strings.Contains(fmt.Sprint(events.Items), missing) {
			err = fmt.Errorf("no FailedMount event says %s: %v", missing, events.Items)
		}
		return err
	})
	_, err := volumePod.readLog(corev1.PodLogOptions{})
	wantError(t, err, "is waiting to start: ContainerCreating")

	createSecret(t, shared, name, map[string]string{"KEY": "value"})
	variablePod.wantOutput("value\n")
	volumePod.wantOutput("value")
}

func TestInvalidImageWaitsUntilDeleted(t *testing.T) {
	t.Parallel()
	spec := script("true")
	spec.Containers[0].Image = "localhost/Not Valid"
	pod := createPod(t, shared, spec)
	pod.awaitWaiting("InvalidImageName")
	pod.delete()
	_, end := pod.awaitEnd(corev1.PodFailed)
	if end.Reason != "ContainerStatusUnknown" || end.ExitCode != 137 || !end.StartedAt.IsZero() {
		t.Errorf("the container ended as %s", &end)
	}
	pod.awaitDeletionConfirmed()
}

func TestDeletionTerminatesThenKills(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		script   string
		grace    int64
		phase    corev1.PodPhase
		exitCode int32
	}{
		"exits cleanly":  {untilTerminated("exit 0"), 600, corev1.PodSucceeded, 0},
		"exits in error": {untilTerminated("exit 5"), 600, corev1.PodFailed, 5},
		// Process 1 gets only the signals that it has a handler for.
		"has no handler": {"echo ready; exec sleep 600", 1, corev1.PodFailed, 137},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			spec := script(test.script)
			spec.TerminationGracePeriodSeconds = &test.grace
			pod := createPod(t, shared, spec)
			pod.awaitReady()
			pod.delete()
			pod.awaitDeletionConfirmed()
			_, end := pod.awaitEnd(test.phase)
			if end.ExitCode != test.exitCode {
				t.Errorf("the container ended as %s", &end)
			}
		})
	}
}

func TestDeadlineFailsAPodThatExitsCleanly(t *testing.T) {
	t.Parallel()
	pod := createPod(t, shared, script(untilTerminated("exit 0")))
	// The deadline is set once the pod is ready, so that a slow start cannot use it up.
	pod.awaitReady()
	patch := []byte(`{"spec":{"activeDeadlineSeconds":1}}`)
	pods := shared.Client.CoreV1().Pods(shared.Namespace)
	_, err := pods.Patch(t.Context(), pod.name, "application/merge-patch+json", patch, metav1.PatchOptions{})
	check(t, err)
	// The kubelet may report the phase before the container's end.
	pod.await("terminated", func(pod *corev1.Pod) bool { return pod.Status.ContainerStatuses[0].State.Terminated != nil })
	status, end := pod.awaitEnd(corev1.PodFailed)
	if status.Reason != "DeadlineExceeded" || end.Reason != "Completed" {
		t.Errorf("the pod ended as %s", &status)
	}
}

func TestInitContainersRunFirstAndSidecarsEndLast(t *testing.T) {
	t.Parallel()
	spec := script("until [ -e /work/sidecar ]; do sleep 0.1; done; cat /work/init")
	spec.InitContainers = []corev1.Container{
		shell("init", "echo first >/work/init"),
		shell("sidecar", "trap 'exit 9' TERM; touch /work/sidecar; while :; do sleep 0.1; done"),
	}
	spec.InitContainers[1].RestartPolicy = ptr.To(corev1.ContainerRestartPolicyAlways)
	mountVolume(&spec, "/work", corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	pod := createPod(t, shared, spec)
	pod.wantOutput("first\n")
	status, _ := pod.awaitEnd(corev1.PodSucceeded)
	if end := status.InitContainerStatuses[1].State.Terminated; end == nil || end.ExitCode != 9 {
		t.Errorf("the sidecar ended as %s", end)
	}
}

func TestFailedInitContainerFailsThePod(t *testing.T) {
	t.Parallel()
	spec := script("true")
	spec.InitContainers = []corev1.Container{shell("init", "exit 4")}
	pod := createPod(t, shared, spec)
	status, _ := pod.awaitEnd(corev1.PodFailed)
	if status.InitContainerStatuses[0].State.Terminated.ExitCode != 4 {
		t.Errorf("the pod ended as %s", &status)
	}
	pod.awaitWaiting("PodInitializing")
}

func TestOnFailureRestartsTheContainer(t *testing.T) {
	t.Parallel()
	spec := script("[ -e /work/tried ] || { touch /work/tried; exit 1; }")
	spec.RestartPolicy = corev1.RestartPolicyOnFailure
	mountVolume(&spec, "/work", corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	status, _ := createPod(t, shared, spec).awaitEnd(corev1.PodSucceeded)
	if status.ContainerStatuses[0].RestartCount != 1 {
		t.Errorf("the pod ended as %s", &status)
	}
}

func TestLogsCanBeCutAndStamped(t *testing.T) {
	t.Parallel()
	pod := createPod(t, shared, script("echo one; echo two; echo three"))
	pod.wantOutput("one\ntwo\nthree\n")
	pod.wantLog(corev1.PodLogOptions{TailLines: ptr.To[int64](2)}, "two\nthree\n")
	pod.wantLog(corev1.PodLogOptions{TailLines: ptr.To[int64](0)}, "")
	pod.wantLog(corev1.PodLogOptions{TailLines: ptr.To[int64](2), LimitBytes: ptr.To[int64](6)}, "two\nth")
	pod.wantLog(corev1.PodLogOptions{SinceTime: &metav1.Time{Time: time.Now().Add(time.Hour)}}, "")
	stamped, err := pod.readLog(corev1.PodLogOptions{Timestamps: true})
	check(t, err)
	stamp, rest, _ := strings.Cut(stamped, " ")
	if _, err := time.Parse(time.RFC3339Nano, stamp); err != nil || !strings.HasPrefix(rest, "one\n") {
		t.Errorf("the stamped log is %q", stamped)
	}
}

func TestFollowedLogEndsWithTheContainer(t *testing.T) {
	t.Parallel()
	pod := createPod(t, shared, script(untilTerminated("echo bye >&2; exit 0")))
	pod.awaitReady()
	stream, err := pod.streamLog(corev1.PodLogOptions{Follow: true})
	check(t, err)
	defer stream.Close()
	reader := bufio.NewReader(stream)
	first, err := reader.ReadString('\n')
	check(t, err)
	pod.delete()
	rest, err := io.ReadAll(reader)
	check(t, err)
	if log := first + string(rest); log != "ready\nbye\n" {
		t.Errorf("the log is %q", log)
	}
}

func TestPodOnALostNodeNeverConfirmsItsDeletion(t *testing.T) {
	t.Parallel()
	spec := script("true")
	spec.NodeName = uniqueName()
	check(t, shared.AddLostNode(t.Context(), spec.NodeName))
	lost := createPod(t, shared, spec)
	lost.delete()
	// A later pod's whole life shows that the real node has had its chance to interfere.
	createPod(t, shared, script("echo ran")).wantOutput("ran\n")
	lost.await("stuck", func(pod *corev1.Pod) bool {
		return pod.Status.Phase == corev1.PodPending && ptr.Deref(pod.DeletionGracePeriodSeconds, 0) > 0
	})
}
