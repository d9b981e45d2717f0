package localstack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"runtime"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/batchyard/batchyard/internal/localstack/kubelet"
	"github.com/batchyard/batchyard/internal/localstack/node"
	"github.com/batchyard/batchyard/internal/localstack/programs"
)

// NodeName is the name of the stack's node, of whichever kind.
const NodeName = node.Name

// startLightNode starts the process node or the instant node.
func (s *Stack) startLightNode(ctx context.Context, options Options) error {
	w := s.workspace
	log, err := s.openLog("node")
	if err != nil {
		return err
	}
	config := node.Config{
		Client: s.Client, Log: slog.New(slog.NewTextHandler(log, nil)), TLS: s.controlPlane.credentials.tls,
		Dir: w.path("pods"), APIServerPort: s.controlPlane.apiServer.port,
	}
	start := node.StartInstant
	if options.Node == NodeProcess {
		start = node.StartProcess
		if config.Bubblewrap, err = findBubblewrap(ctx, w, options); err != nil {
			w.say("Jobs run as plain processes: %v\nTheir volumes are not at the mount paths, but variables such as BATCHYARD_PAYLOAD_FILE lead to the files.", err)
		}
	}
	if config.Listener, err = listenOnFreePort(); err != nil {
		return err
	}
	began := metav1.Now()
	running, err := start(ctx, config)
	if err != nil {
		return err
	}
	s.onStop(running.Stop)
	return s.awaitNode(ctx, began)
}

func (s *Stack) startKubelet(ctx context.Context, found kubelet.Programs) (err error) {
	credentials := s.controlPlane.credentials
	config := kubelet.Config{
		Name: NodeName, Dir: s.workspace.path("kubelet"), Programs: found, Client: s.Client,
		APIServer: loopback(s.controlPlane.apiServer.port), Cert: credentials.cert, Key: credentials.key,
	}
	if config.Kubeconfig, err = credentials.kubeconfig(kubelet.APIServiceIP); err != nil {
		return err
	}
	for name, log := range map[string]**os.File{"node": &config.NodeLog, "containerd": &config.ContainerdLog, "kubelet": &config.KubeletLog} {
		if *log, err = s.openLog(name); err != nil {
			return err
		}
	}
	logStart, _ := config.NodeLog.Seek(0, io.SeekEnd)
	if config.Listener, err = listenOnFreePort(); err != nil {
		return err
	}
	began := metav1.Now()
	if s.kubelet, err = kubelet.Start(config); err != nil {
		return err
	}
	s.onStop(s.kubelet.Stop)
	go func() {
		if stopped := s.kubelet.AwaitExit(); !stopped {
			log := config.NodeLog.Name()
			s.workspace.fail(fmt.Errorf("the kubelet node exited; %s ends:\n%s", log, logTail(log, logStart)))
		}
	}()
	if err := s.awaitNode(ctx, began); err != nil {
		return err
	}
	return s.kubelet.LoadBaseImages(ctx)
}

// openLog opens a log that is closed when the stack stops.
func (s *Stack) openLog(name string) (*os.File, error) {
	log, err := s.workspace.openLog(name)
	if err == nil {
		s.onStop(func() { _ = log.Close() })
	}
	return log, err
}

func findBubblewrap(ctx context.Context, w *workspace, options Options) (string, error) {
	if options.PlainProcesses {
		return "", errors.New("the sandbox is turned off")
	}
	if runtime.GOOS != "linux" {
		return "", errors.New("bubblewrap needs Linux")
	}
	paths, err := programs.Bubblewrap.Find(ctx, w.progress)
	if err != nil {
		return "", err
	}
	if err := node.ProbeBubblewrap(ctx, paths["bwrap"]); err != nil {
		return "", fmt.Errorf("bubblewrap needs user namespaces and does not work here (%w)", err)
	}
	return paths["bwrap"], nil
}

// awaitNode waits for a Ready report newer than since, and for the controller-manager to act on it.
func (s *Stack) awaitNode(ctx context.Context, since metav1.Time) error {
	since = since.Rfc3339Copy()
	return s.await(ctx, "the node", func(ctx context.Context) error {
		n, err := s.Client.CoreV1().Nodes().Get(ctx, NodeName, metav1.GetOptions{})
		if err != nil {
			return err
		}
		for _, taint := range n.Spec.Taints {
			if taint.Key == corev1.TaintNodeNotReady || taint.Key == corev1.TaintNodeUnreachable {
				return fmt.Errorf("it has the taint %s", taint.Key)
			}
		}
		for _, c := range n.Status.Conditions {
			if c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue && !c.LastHeartbeatTime.Before(&since) {
				return nil
			}
		}
		return errors.New("it is not ready")
	})
}
