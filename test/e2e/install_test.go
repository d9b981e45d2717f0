//go:build e2e

package e2e_test

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/cert"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/localstack"
	"github.com/batchyard/batchyard/test/harness"
)

// reportBack calls $BATCHYARD_URL with the job's token. Busybox's wget has no PUT, and the sleep keeps nc from hanging up early.
const reportBack = `
address=${BATCHYARD_URL#http://}; host=${address%%/*}
body="{\"message\": \"$(cat $BATCHYARD_PAYLOAD_FILE)\"}"
{ printf 'PUT /%s/api/v1/jobs/%s/report HTTP/1.0\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s' \
	"${address#*/}" $BATCHYARD_JOB_NAME "$(cat $BATCHYARD_TOKEN_FILE)" ${#body} "$body"; sleep 600 & } | nc ${host%:*} ${host#*:} | grep '200 OK'`

// A gate counts each job's runs, and holds the jobs that ask until it opens.
type gate struct {
	address string
	open    func()
	mu      sync.Mutex
	runs    map[string]int
}

func newGate(t *testing.T) *gate {
	opened := make(chan struct{})
	g := &gate{runs: map[string]int{}, open: sync.OnceFunc(func() { close(opened) })}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		g.mu.Lock()
		g.runs[r.FormValue("job")]++
		g.mu.Unlock()
		if r.URL.Path == "/hold" {
			<-opened
		}
	}))
	t.Cleanup(server.Close)
	t.Cleanup(g.open)
	g.address = harness.Must(harness.Stack.ForwardFromPods(server.Listener.Addr().String()))(t)
	return g
}

func (g *gate) runsOf(job string) int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.runs[job]
}

func TestChartRunsEachJobOnceThroughARollingRestart(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	gate := newGate(t)
	harness.EnforceRestricted(t, s.namespace)
	// On a busy machine, Kubernetes can take longer than the default to stop sending requests to an old replica.
	s.install(configWith(""), "--set", "networkPolicy.enabled=true", "--set", "preStopSeconds=15")
	s.awaitRollout()
	main := s.client("batchyard", nil)
	s.client("compute", nil)

	// The first job runs from before the restart until after it, the last starts after it, and the rest keep the worker busy.
	request := api.BatchScheduleDescription{MaxParallel: 2}
	for i, action := range []string{"hold", "pass", "pass", "pass", "pass", "pass"} {
		job := harness.Shell(fmt.Sprintf(`wget -qO- "http://%s/%s?job=$BATCHYARD_JOB_NAME" || exit; %s`, gate.address, action, reportBack))
		job.JobID = fmt.Sprint(i)
		job.Payload = fmt.Sprint("payload ", i)
		request.JobScheduleDescriptions = append(request.JobScheduleDescriptions, job)
	}
	request.JobScheduleDescriptions[5].DependsOn = []string{"0"}
	post := "cat >/tmp/body <<'END'\n" + harness.JSON(request) +
		"\nEND\nwget -qO- --post-file /tmp/body http://compute:8000/api/v1/batches"
	reply := s.inPod(post)
	submitted := harness.Decode[api.BatchStatus](t, harness.Reply{Body: []byte(reply)})
	main.AwaitStatus(submitted.JobStatuses[0].Name, api.StateRunning)

	old := s.replicas()
	s.requireNothingForbidden()
	harness.Must(s.deployments().Patch(t.Context(), "batchyard", types.MergePatchType,
		[]byte(`{"spec": {"template": {"metadata": {"annotations": {"restarted": "now"}}}}}`), metav1.PatchOptions{}))(t)
	harness.Await(t, "the restart, with every request answered", func() bool {
		for range 5 {
			main.Batch(submitted.Name)
		}
		return s.rolledOut()
	}, func(done bool) bool { return done })
	for _, pod := range s.replicas() {
		if len(old) != 2 || pod.UID == old[0].UID || pod.UID == old[1].UID {
			t.Fatalf("replica %s was not replaced, or there were not two", pod.Name)
		}
	}
	gate.open()

	done := main.AwaitCompleted(submitted.Name)
	if done.Counts.Succeeded != 6 {
		t.Fatalf("got %s", harness.JSON(done))
	}
	for i, job := range done.JobStatuses {
		runs := gate.runsOf(job.Name)
		if runs != 1 || job.Attempt != 1 || job.Report == nil || job.Report.Message != fmt.Sprint("payload ", i) {
			t.Errorf("a job ran %d times and is %s", runs, harness.JSON(job))
		}
	}

	stopped := main.SubmitJob(harness.Shell("echo started; " + harness.UntilStopped))
	main.AwaitStatus(stopped.Name, api.StateRunning)
	harness.Await(t, "the live log", func() string { return string(main.Get("/jobs/" + stopped.Name + "/logs").Body) },
		func(log string) bool { return log == "started\n" })
	main.Post("/jobs/"+stopped.Name+"/stop", nil)
	main.AwaitStatus(stopped.Name, api.StateStopped)
	(&harness.Env{Client: main, Kube: harness.Stack.Client, Namespace: s.namespace}).AwaitClean()
	s.requireNothingForbidden()
}

// requireNothingForbidden catches a gap in the Role that the worker only logs.
func (s site) requireNothingForbidden() {
	s.Helper()
	for _, pod := range s.replicas() {
		for line := range strings.Lines(s.log(pod.Name, "batchyard")) {
			if strings.Contains(line, "is forbidden") {
				s.Errorf("the Role is too narrow: %s", line)
			}
		}
	}
}

// createCertificate makes a Secret with a certificate for the main Service, and gives a client's trust in it.
func (s site) createCertificate(secret string) *tls.Config {
	host := "batchyard." + s.namespace + ".svc"
	certificate, key, err := cert.GenerateSelfSignedCertKey(host, nil, nil)
	check(s.T, err)
	s.createSecret(secret, map[string]string{corev1.TLSCertKey: string(certificate), corev1.TLSPrivateKeyKey: string(key)})
	trust := &tls.Config{ServerName: host, RootCAs: x509.NewCertPool()}
	trust.RootCAs.AppendCertsFromPEM(certificate)
	return trust
}

func TestChartServesTLSAndReloadsWithoutARestart(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	host := "batchyard." + s.namespace + ".svc"
	trust := s.createCertificate("certificate")
	settings := []string{"--set", "tls.secretName=certificate,replicas=1,database.schema=yard"}
	s.install(configWith(""), settings...)
	s.awaitRollout()
	main := s.client("batchyard", trust)
	before := s.replicas()[0]
	main.Component("render").Expect(http.StatusNotFound, http.MethodGet, "/jobs", nil)

	s.install(configWith("  - {name: render, image: "+localstack.BusyboxImage+", schedulerPort: 8000, listenPort: 8001}"), settings...)
	s.awaitNewFiles(before, "the reload", func() bool {
		return main.Component("render").Do(http.MethodGet, "/jobs", nil).Code == http.StatusOK
	})

	job := s.client("render", nil).SubmitJob(harness.Shell("test $BATCHYARD_URL = https://" + host + ":8080/components/render"))
	main.Component("render").AwaitStatus(job.Name, api.StateSucceeded)
	s.requireNotRestarted(before)
}

// Busybox has no certificate authorities, so the runner can trust only what the server hands it.
func TestChartReusesPodsAndMovesFilesOverTLSWithNoMoreSetUp(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	harness.EnforceRestricted(t, s.namespace)
	trust := s.createCertificate("certificate")
	const component = "  - {name: short, image: " + localstack.BusyboxImage + ", podSecurity: restricted, runAsUser: 1000}"
	s.install(configWith(component), "--set", "tls.secretName=certificate,replicas=1")
	s.awaitRollout()
	main := s.client("batchyard", trust).Component("short")

	// This job has a pod of its own, and runs beside the batch.
	const script = `echo "from a file" > $BATCHYARD_OUTPUT_DIR/note.txt`
	uploaded := harness.Decode[api.UploadedFile](t, main.Post("/files", script))
	withFiles := main.SubmitJob(api.JobScheduleDescription{
		Command: []string{"sh", "write.sh"},
		Files:   []api.InputFile{{Path: "write.sh", ID: uploaded.ID}},
		Outputs: new(true),
	})

	request := api.BatchScheduleDescription{ReusePods: new(true), MaxParallel: 1}
	for range 3 {
		request.JobScheduleDescriptions = append(request.JobScheduleDescriptions, harness.Shell("hostname"))
	}
	done := main.AwaitCompleted(main.SubmitBatch(request).Name)
	pods := map[string]bool{}
	for _, job := range done.JobStatuses {
		pods[string(main.Get("/jobs/"+job.Name+"/logs").Body)] = true
	}
	if done.Counts.Succeeded != 3 || len(pods) != 1 {
		t.Errorf("the jobs ran in %v: %s", pods, harness.JSON(done))
	}
	main.AwaitStatus(withFiles.Name, api.StateSucceeded)
	if note := main.Get("/jobs/" + withFiles.Name + "/file?path=note.txt").Body; string(note) != "from a file\n" {
		t.Errorf("the output is %q", note)
	}
	s.requireNothingForbidden()
}

func TestSidecarRunsItsApplicationsJob(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const application = `test -e /var/run/secrets/kubernetes.io && echo has a token;
		wget -qO- --post-data '{"command": ["true"]}' $BATCHYARD_URL/api/v1/jobs >/dev/null;
		until wget -qO- $BATCHYARD_URL/api/v1/jobs | grep -q Succeeded; do sleep 1; done; echo done; ` + harness.UntilStopped
	manifests := strings.NewReplacer(
		"registry.example/batchyard:1.1.0", image, "registry.example/compute:1.4", localstack.BusyboxImage,
		"registry.example/app:1", localstack.BusyboxImage+"\n          command: "+harness.JSON([]string{"sh", "-c", application}),
	).Replace(string(harness.Must(os.ReadFile(repository + "/deploy/sidecar.yaml"))(t)))
	// Wrapped in a chart, they need no kubectl.
	wrapper := t.TempDir()
	writeFile(t, filepath.Join(wrapper, "Chart.yaml"), "{apiVersion: v2, name: app, version: 1.0.0}")
	writeFile(t, filepath.Join(wrapper, "templates/sidecar.yaml"), manifests)
	harness.Must(run(t, helm, "install", "app", wrapper, "--namespace", s.namespace))(t)

	pod := harness.Await(t, "the pod",
		func() []corev1.Pod { return s.pods("app=app") },
		func(pods []corev1.Pod) bool { return len(pods) == 1 },
	)[0]
	harness.Await(t, "the application to see its job succeed",
		func() string { return s.log(pod.Name, "app") },
		func(log string) bool { return log == "done\n" },
	)
}
