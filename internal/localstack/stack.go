package localstack

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/internal/localstack/kubelet"
)

// NodeKind says what runs the pods.
type NodeKind string

const (
	// NodeProcess runs each container's command on this machine and ignores its image.
	NodeProcess NodeKind = "process"
	// NodeKubelet is a real kubelet with containerd. It needs Linux and root.
	NodeKubelet NodeKind = "kubelet"
	// NodeInstant runs nothing: every pod succeeds at once.
	NodeInstant NodeKind = "instant"
)

// Options describe a stack. Only Dir is required.
type Options struct {
	// Dir holds all state and logs. It serves one stack at a time and can be used again.
	Dir string
	// Node defaults to NodeProcess.
	Node NodeKind
	// Kubeconfig names an existing cluster to use. Only Postgres is then started.
	Kubeconfig string
	// Progress receives a line for each step of the start, and warnings.
	Progress io.Writer
	// DefaultControllerRates keeps the low request rates that most clusters give
	// the controller-manager and the scheduler.
	DefaultControllerRates bool
	// NoFsync makes Postgres and etcd faster, and unsafe if the machine crashes.
	NoFsync bool
	// BusyHost suits a machine whose every core is busy, as under the tests. The control plane collects its
	// garbage less often, which takes more memory, and the kubelet node gets a larger share of the CPU.
	BusyHost bool
	// PlainProcesses makes the process node do without bubblewrap, as it must where that cannot run.
	PlainProcesses bool
	// Runner is the absolute path of batchyard-runner. With it, the node can run pods that use RunnerImage.
	Runner string
}

// Stack is a running local stack.
type Stack struct {
	// DatabaseURL connects as a superuser.
	DatabaseURL string
	// Kubeconfig is the path of an administrator's kubeconfig, or of the one in Options.
	Kubeconfig string
	// Namespace is the kubeconfig's own.
	Namespace string
	// RESTConfig is the kubeconfig's, with no client-side rate limit. Copy it before changing it.
	RESTConfig *rest.Config
	// Client is made from RESTConfig.
	Client *kube.Client

	workspace    *workspace
	postgres     *Postgres
	controlPlane *controlPlane // nil with an existing cluster
	kubelet      *kubelet.Node // nil with any other node
	cleanups     []func()      // Stop runs them in reverse order
	stopOnce     sync.Once
}

// Start returns once pods can run. ctx bounds only the start.
func Start(ctx context.Context, options Options) (*Stack, error) {
	options.Node = cmp.Or(options.Node, NodeProcess)
	if !slices.Contains([]NodeKind{NodeProcess, NodeKubelet, NodeInstant}, options.Node) {
		return nil, fmt.Errorf("unknown node %q: use process, kubelet or instant", options.Node)
	}
	w, err := openWorkspace(options.Dir, options.Progress)
	if err != nil {
		return nil, err
	}
	s := &Stack{workspace: w, cleanups: []func(){w.close}}
	if err := s.start(ctx, options); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

func (s *Stack) start(ctx context.Context, options Options) error {
	if options.Kubeconfig != "" {
		if err := s.connect(options.Kubeconfig); err != nil {
			return err
		}
		return s.addPostgres(ctx, options)
	}
	return s.startWithOwnCluster(ctx, options)
}

func (s *Stack) startWithOwnCluster(ctx context.Context, options Options) error {
	// Look for the node's and the control plane's programs before starting
	// anything, so that a machine that cannot run them fails at once.
	var kubeletPrograms kubelet.Programs
	var err error
	if options.Node == NodeKubelet {
		kubeletPrograms, err = kubelet.FindPrograms(ctx, s.workspace.progress)
		if err != nil {
			return err
		}
	}
	s.controlPlane, err = newControlPlane(ctx, s.workspace, options)
	if err != nil {
		return err
	}

	if err := s.addPostgres(ctx, options); err != nil {
		return err
	}
	s.onStop(s.controlPlane.stop)
	if err := s.controlPlane.start(ctx); err != nil {
		return err
	}
	if err := s.connect(s.controlPlane.kubeconfig); err != nil {
		return err
	}

	s.workspace.say("Starting the %s node", options.Node)
	if options.Node == NodeKubelet {
		err = s.startKubelet(ctx, kubeletPrograms, options)
	} else {
		err = s.startInProcessNode(ctx, options)
	}
	if err != nil {
		return err
	}
	return s.awaitServiceAccount(ctx, s.Namespace)
}

// addPostgres starts the stack's Postgres for the first time.
func (s *Stack) addPostgres(ctx context.Context, options Options) error {
	postgres, err := startPostgres(ctx, s.workspace, options.NoFsync)
	if err != nil {
		return err
	}
	s.postgres = postgres
	s.DatabaseURL = postgres.URL
	s.onStop(func() { s.StopPostgres(Graceful) })
	return nil
}

// connect sets the stack's Kubeconfig, RESTConfig, Namespace and Client. It does not contact the cluster.
func (s *Stack) connect(kubeconfig string) error {
	var err error
	s.Kubeconfig, err = filepath.Abs(kubeconfig)
	if err != nil {
		return err
	}
	s.RESTConfig, s.Namespace, err = readKubeconfig(s.Kubeconfig)
	if err != nil {
		return fmt.Errorf("read the kubeconfig %s: %w", kubeconfig, err)
	}
	s.RESTConfig.QPS = -1 // no client-side rate limit

	config := rest.CopyConfig(s.RESTConfig)
	config.ContentType = runtime.ContentTypeProtobuf
	config.UserAgent = "localstack"
	s.Client, err = kube.NewClient(config)
	return err
}

func readKubeconfig(path string) (config *rest.Config, namespace string, err error) {
	rules := &clientcmd.ClientConfigLoadingRules{ExplicitPath: path}
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{})
	config, err = loader.ClientConfig()
	if err != nil {
		return nil, "", err
	}
	namespace, _, err = loader.Namespace()
	return config, namespace, err
}

// onStop adds a step to Stop.
func (s *Stack) onStop(cleanup func()) { s.cleanups = append(s.cleanups, cleanup) }

// Stop ends every program and pod, waits for them, and releases the directory.
// It may be called more than once.
func (s *Stack) Stop() {
	s.stopOnce.Do(func() {
		for _, cleanup := range slices.Backward(s.cleanups) {
			cleanup()
		}
	})
}

// Died is closed when one of the stack's programs exits without being asked to.
// The others keep running until Stop.
func (s *Stack) Died() <-chan struct{} { return s.workspace.health.Done() }

// Err says which program died and how its log ends. It is nil until Died is closed.
func (s *Stack) Err() error { return context.Cause(s.workspace.health) }

// PIDs returns the running programs by name. Postgres works in child processes
// of the one given. The node is left out: the process and instant nodes are part of this process.
func (s *Stack) PIDs() map[string]int {
	services := []*service{s.postgres.service}
	if c := s.controlPlane; c != nil {
		services = append(services, c.etcd, c.apiServer, c.controllers, c.scheduler)
	}
	pids := map[string]int{}
	for _, service := range services {
		if pid := service.pid(); pid != 0 {
			pids[service.name] = pid
		}
	}
	return pids
}

// await polls until probe succeeds, and gives up early if a program dies.
func (s *Stack) await(ctx context.Context, what string, probe func(context.Context) error) error {
	ctx, cancelTimeout := context.WithTimeout(ctx, startTimeout)
	defer cancelTimeout()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stopWatching := context.AfterFunc(s.workspace.health, func() { cancel(s.Err()) })
	defer stopWatching()
	if err := poll(ctx, probe); err != nil {
		return fmt.Errorf("wait for %s (logs are in %s): %w", what, s.workspace.path("logs"), err)
	}
	return nil
}
