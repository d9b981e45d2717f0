package localstack_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/batchyard/batchyard/internal/localstack"
	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// runnerPod installs the runner from its image and runs it in busybox, with as few rights as a pod can have.
func runnerPod(url string) corev1.PodSpec {
	const installed = "/batchyard-runner/bin"
	security := &corev1.SecurityContext{
		RunAsUser:              ptr.To[int64](1234),
		ReadOnlyRootFilesystem: ptr.To(true),
		Capabilities:           &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
	}
	spec := corev1.PodSpec{
		InitContainers: []corev1.Container{{
			Name:            "install",
			Image:           localstack.RunnerImage,
			Command:         []string{protocol.ImageProgram, protocol.CommandInstall, installed},
			SecurityContext: security,
		}},
		Containers: []corev1.Container{{
			Name:            "main",
			Image:           localstack.BusyboxImage,
			Command:         []string{installed + "/" + protocol.ProgramName, protocol.CommandRun},
			SecurityContext: security,
			Resources:       corev1.ResourceRequirements{Limits: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("64Mi")}},
			Env: []corev1.EnvVar{
				{Name: protocol.VariableURL, Value: url},
				{Name: protocol.VariableTokenFile, Value: "/dev/null"},
				{Name: protocol.VariableJobPayloadFile, Value: "/files/payload"},
				{Name: protocol.VariableJobTokenFile, Value: "/files/token"},
				{Name: protocol.VariableReportFile, Value: corev1.TerminationMessagePathDefault},
				{Name: "PAYLOAD", Value: "/files/payload"},
				{Name: "REPORT", Value: corev1.TerminationMessagePathDefault},
			},
		}},
	}
	mountVolume(&spec, installed, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	mountVolume(&spec, "/files", corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory}})
	return spec
}

// runInRunnerPod runs one script in a runner's pod, and returns the last word in the container's status.
func runInRunnerPod(t *testing.T, stack *localstack.Stack, script string) protocol.Result {
	t.Helper()
	job := &protocol.Job{Command: []string{"sh", "-c", script}, Payload: []byte("the payload")}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var exchange protocol.Exchange
		switch {
		case r.URL.Path == protocol.WatchPath:
			<-r.Context().Done()
		case json.Unmarshal(body, &exchange) == nil && exchange.Number == 1:
			_ = json.NewEncoder(w).Encode(protocol.Reply{Job: job})
		default:
			_ = json.NewEncoder(w).Encode(protocol.Reply{Exit: true})
		}
	}))
	defer server.Close()
	address, err := stack.ForwardFromPods(server.Listener.Addr().String())
	check(t, err)

	_, end := createPod(t, stack, runnerPod("http://"+address)).awaitEnd(corev1.PodSucceeded)
	var word protocol.LastWord
	err = json.Unmarshal([]byte(end.Message), &word)
	if err != nil || word.Result == nil {
		t.Fatalf("the termination message is %q", end.Message)
	}
	return *word.Result
}

func TestRunnerIsInstalledFromItsImageAndRunsAsProcess1(t *testing.T) {
	t.Parallel()
	result := runInRunnerPod(t, shared, `echo "$PPID $(cat $PAYLOAD)" >$REPORT`)
	if result.Ending != protocol.Exited || string(result.Report) != "1 the payload\n" {
		t.Errorf("got %+v", result)
	}
}
