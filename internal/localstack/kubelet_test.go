//go:build e2e

package localstack_test

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/batchyard/batchyard/internal/localstack"
	"github.com/batchyard/batchyard/internal/localstack/kubelet"
)

const nodeUnderTest = localstack.NodeKubelet

// settingsAtStart is read before any node has run.
var settingsAtStart = hostSettings()

func hostSettings() (settings string) {
	names := []string{
		"vm/overcommit_memory", "vm/panic_on_oom", "kernel/panic", "kernel/panic_on_oops",
		"kernel/keys/root_maxkeys", "kernel/keys/root_maxbytes", "net/ipv4/ip_forward",
	}
	for _, name := range names {
		value, _ := os.ReadFile("/proc/sys/" + name)
		settings += name + "=" + string(value)
	}
	return settings
}

func hostIsClean(dir string) error {
	cgroups, err := kubelet.Cgroups(filepath.Join(dir, "kubelet"))
	if err != nil {
		return err
	}
	for _, cgroup := range cgroups {
		if _, err := os.Stat(cgroup); err == nil {
			return fmt.Errorf("%s is left", cgroup)
		}
	}
	if mounts, err := os.ReadFile("/proc/mounts"); err != nil || bytes.Contains(mounts, []byte(dir)) {
		return fmt.Errorf("the host's mounts are %s (%w)", mounts, err)
	}
	if _, err := net.InterfaceByName("pods0"); err == nil {
		return fmt.Errorf("the pods' bridge is on the host")
	}
	if settings := hostSettings(); settings != settingsAtStart {
		return fmt.Errorf("the host's settings were\n%sand are\n%s", settingsAtStart, settings)
	}
	return nil
}

func TestNodeOnABusyHostHasMoreThanTheDefaultCPUWeight(t *testing.T) {
	t.Parallel()
	cgroups, err := kubelet.Cgroups(filepath.Join(filepath.Dir(shared.Kubeconfig), "kubelet"))
	check(t, err)
	var weights []string
	for _, cgroup := range cgroups {
		// A host has one of these files, in one of its hierarchies.
		for _, name := range []string{"cpu.shares", "cpu.weight"} {
			value, err := os.ReadFile(filepath.Join(cgroup, name))
			if err == nil {
				weights = append(weights, name+"="+strings.TrimSpace(string(value)))
			}
		}
	}

	if got := strings.Join(weights, " "); got != "cpu.shares=3072" && got != "cpu.weight=300" {
		t.Errorf("the node's weight is %q", got)
	}
}

func TestMemoryLimitKills(t *testing.T) {
	t.Parallel()
	// containerd starts to watch for the kill only after the container has started.
	spec := script("sleep 3; exec tail /dev/zero")
	spec.Containers[0].Resources.Limits = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("32Mi")}
	_, end := createPod(t, shared, spec).awaitEnd(corev1.PodFailed)
	if end.Reason != "OOMKilled" || end.ExitCode != 137 {
		t.Errorf("the container ended as %s", &end)
	}
}

func TestMissingImageCannotBePulled(t *testing.T) {
	t.Parallel()
	spec := script("true")
	spec.Containers[0].Image = "localhost/missing:1"
	createPod(t, shared, spec).await("failing to pull", func(pod *corev1.Pod) bool {
		status := pod.Status.String()
		return strings.Contains(status, "ErrImagePull") || strings.Contains(status, "ImagePullBackOff")
	})
}

func TestPodsReachTheHostAndTheAPIServer(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "host") }))
	defer server.Close()
	address, err := shared.ForwardFromPods(server.Listener.Addr().String())
	check(t, err)
	// Busybox cannot speak the API server's TLS, but its answer to plain HTTP shows who it is.
	createPod(t, shared, script("wget -qO- http://"+address+`
		wget -qO- http://$KUBERNETES_SERVICE_HOST:$KUBERNETES_SERVICE_PORT 2>&1 | grep -o '400 Bad Request'`)).wantOutput("host\n400 Bad Request\n")
}

func TestPodsAreReachedByAddressAndByServiceName(t *testing.T) {
	t.Parallel()
	server := createPod(t, shared, script("echo pod >/tmp/index.html; httpd -p 9000 -h /tmp; echo ready; sleep 600"))
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: server.name}, Spec: corev1.ServiceSpec{
		Selector: map[string]string{"name": server.name},
		Ports:    []corev1.ServicePort{{Name: "http", Port: 8000, TargetPort: intstr.FromInt32(9000)}},
	}}
	_, err := shared.Client.CoreV1().Services(shared.Namespace).Create(t.Context(), service, metav1.CreateOptions{})
	check(t, err)

	client := http.Client{Transport: &http.Transport{DialContext: shared.DialPod}}
	response, err := client.Get("http://" + server.awaitReady().Status.PodIP + ":9000")
	check(t, err)
	defer response.Body.Close()
	if body, err := io.ReadAll(response.Body); string(body) != "pod\n" {
		t.Errorf("the pod answered %q, %v", body, err)
	}
	createPod(t, shared, script("until wget -qO- http://"+server.name+":8000 2>/dev/null; do sleep 0.2; done")).wantOutput("pod\n")
}

func TestImportedImageRuns(t *testing.T) {
	t.Parallel()
	archive := func(files map[string]string) string {
		var buffer strings.Builder
		writer := tar.NewWriter(&buffer)
		for name, contents := range files {
			check(t, writer.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(contents))}))
			_, err := io.WriteString(writer, contents)
			check(t, err)
		}
		check(t, writer.Close())
		return buffer.String()
	}
	path, err := exec.LookPath("busybox")
	check(t, err)
	busybox, err := os.ReadFile(path)
	check(t, err)
	layer := archive(map[string]string{"echo": string(busybox)})
	tarPath := filepath.Join(t.TempDir(), "image.tar")
	check(t, os.WriteFile(tarPath, []byte("not an image"), 0o600))
	wantError(t, shared.ImportImage(t.Context(), tarPath), tarPath)
	check(t, os.WriteFile(tarPath, []byte(archive(map[string]string{
		"layer.tar":     layer,
		"manifest.json": `[{"Config":"config.json","RepoTags":["localhost/imported:1"],"Layers":["layer.tar"]}]`,
		"config.json": fmt.Sprintf(`{"os":"linux","architecture":%q,"config":{"Cmd":["/echo","imported"]},"rootfs":{"type":"layers","diff_ids":["sha256:%x"]}}`,
			runtime.GOARCH, sha256.Sum256([]byte(layer))),
	})), 0o600))
	check(t, shared.ImportImage(t.Context(), tarPath))
	imported := corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "localhost/imported:1"}}}
	createPod(t, shared, imported).wantOutput("imported\n")
}
