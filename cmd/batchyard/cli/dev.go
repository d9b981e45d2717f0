//go:build !nolocalstack

package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gofrs/flock"
	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/cmd/batchyard/app"
	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/internal/localstack"
)

type devFlags struct {
	dir        string
	config     string
	listen     string
	node       string
	clusters   int
	kubeconfig string
	noServer   bool
	log        logFlags

	runner string // the path of batchyard-runner, if the node has it
}

func devCommand() *cobra.Command {
	var f devFlags
	cmd := &cobra.Command{
		Use:   "dev",
		Short: "Run Postgres, Kubernetes and the server on this machine",
		Long: `Start Postgres, a real Kubernetes control plane, one node and the server, and run them until Ctrl-C. Only this machine can reach them.

Programs that are not on PATH are installed into your cache with micromamba, mamba or conda.

The default node, "process", ignores images: it runs each job's command on this machine, with your rights.

State stays in the directory from one run to the next. While everything is up, the file "env" there holds DATABASE_URL,
KUBECONFIG and BATCHYARD_URL.

With --clusters, the further control planes join the configuration's clusters as cluster-2, cluster-3 and so on.`,
		Example: `  batchyard dev
  batchyard dev --config batchyard.yaml
  batchyard dev --clusters 2                                # two control planes
  batchyard dev --dir /tmp/second --listen 127.0.0.1:8081   # beside the first
  sudo batchyard dev --node kubelet                         # real containers`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return unlessInterrupted(cmd.Context(), f.run(cmd)) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.dir, "dir", "", "`directory` for all state (default batchyard/dev in your cache directory)")
	flags.StringVar(&f.config, "config", "", "configuration `file` (default one component that runs any command)")
	flags.StringVar(&f.listen, "listen", defaultListen, "loopback `address` to serve on; port 0 picks a free one")
	flags.StringVar(&f.node, "node", string(localstack.NodeProcess),
		"`kind` of node: process, kubelet (Linux, root) or instant (runs nothing)")
	flags.IntVar(&f.clusters, "clusters", 1, "`number` of control planes, each with a node of its own")
	flags.StringVar(&f.kubeconfig, "kubeconfig", "",
		"run jobs on the existing cluster in this `file`; $KUBECONFIG is never read")
	flags.BoolVar(&f.noServer, "no-server", false, "start everything except the server")
	f.log.register(flags, "warn", "text")
	cmd.MarkFlagsMutuallyExclusive("node", "kubeconfig")
	nodeKinds := cobra.FixedCompletions([]string{"process", "kubelet", "instant"}, cobra.ShellCompDirectiveNoFileComp)
	// These two fail only for an unknown flag.
	_ = cmd.MarkFlagDirname("dir")
	_ = cmd.RegisterFlagCompletionFunc("node", nodeKinds)
	return cmd
}

func (f *devFlags) run(cmd *cobra.Command) error {
	log, err := f.log.install(cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	warnOfBlankFlags(cmd, log)
	if err := f.checkClusters(); err != nil {
		return err
	}
	if err := f.chooseDir(); err != nil {
		return err
	}
	local, err := f.localClusters()
	if err != nil {
		return err
	}
	file := &configFile{path: f.config, log: log, local: local}
	settings, err := file.load()
	if err != nil {
		return err
	}
	if !f.noServer {
		if err := checkDevAddresses(f.listen, settings); err != nil {
			return err
		}
	}
	unlock, err := f.lockDir()
	if err != nil {
		return err
	}
	defer unlock()

	f.runner = f.chooseRunner(cmd.ErrOrStderr(), settings.Runner.Image)
	stack, err := localstack.Start(cmd.Context(), localstack.Options{
		Dir:        f.dir,
		Node:       localstack.NodeKind(f.node),
		Clusters:   f.clusters,
		Kubeconfig: f.kubeconfig,
		Progress:   cmd.ErrOrStderr(),
		Runner:     f.runner,
	})
	if err != nil {
		return err
	}
	defer stack.Stop()
	return f.runOnStack(cmd, stack, file, settings)
}

// runOnStack runs the server, unless --no-server was given, until Ctrl-C or until a program of the stack dies.
// The stack's error is reported before the server's, since it is likely the cause of the other.
func (f *devFlags) runOnStack(cmd *cobra.Command, stack *localstack.Stack, file *configFile, settings *config.Config) error {
	ctx, cancel := context.WithCancel(cmd.Context())
	defer cancel()
	go func() {
		select {
		case <-stack.Died():
			cancel()
		case <-ctx.Done():
		}
	}()

	var replica *app.App
	var err error
	if !f.noServer {
		replica, err = app.Start(ctx, app.Options{
			OpenBucket:  openBucket,
			Config:      settings,
			DatabaseURL: stack.DatabaseURL,
			Cluster:     stack.RESTConfig,
			Namespace:   stack.Namespace,
			Listen:      f.listen,
			JobAddress:  stack.ForwardFromPods,
			RunnerImage: f.runnerImage(),
			Logger:      file.log,
		})
		if err != nil {
			return cmp.Or(stack.Err(), err)
		}
		defer replica.Stop()
	}
	f.announce(cmd.OutOrStdout(), stack, replica, settings)
	if err := f.writeEnv(stack, replica); err != nil {
		return err
	}
	if replica != nil {
		err = file.follow(ctx, replica, nil)
	} else {
		<-ctx.Done()
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "Stopping")
	return cmp.Or(stack.Err(), err)
}

// checkDevAddresses finds a bad or busy address before the slow start.
func checkDevAddresses(listen string, settings *config.Config) error {
	host, _, err := net.SplitHostPort(listen)
	if err != nil {
		return fmt.Errorf("--listen must be host:port, such as %s: %w", defaultListen, err)
	}
	if host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return fmt.Errorf("dev runs commands on this machine, so it listens on loopback only, not on %s: "+
			"use `batchyard serve` for that", listen)
	}
	if err := checkFree(listen); err != nil {
		return fmt.Errorf("%w: choose another address with --listen (a second dev needs its own --dir too)", err)
	}
	for _, component := range settings.Components {
		if component.ListenPort == 0 {
			continue
		}
		if err := checkFree(net.JoinHostPort(host, strconv.Itoa(component.ListenPort))); err != nil {
			return fmt.Errorf("the schedulerPort of component %s: %w", component.Name, err)
		}
	}
	return nil
}

func checkFree(address string) error {
	socket, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	return socket.Close()
}

func (f *devFlags) envFile() string { return filepath.Join(f.dir, "env") }

// chooseDir gives --dir its default.
func (f *devFlags) chooseDir() error {
	if f.dir != "" {
		return nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return fmt.Errorf("give --dir: %w", err)
	}
	f.dir = filepath.Join(cache, "batchyard", "dev")
	return nil
}

// lockDir keeps a second dev out of the state directory. It also removes an env file that
// a killed run left behind, because scripts take that file to mean that everything is up.
func (f *devFlags) lockDir() (unlock func(), err error) {
	if err := os.MkdirAll(f.dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the state directory: %w", err)
	}
	lock := flock.New(f.envFile() + ".lock")
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", f.dir, err)
	}
	if !locked {
		return nil, fmt.Errorf("%s is in use by another `batchyard dev`: stop that one, or choose another --dir", f.dir)
	}
	os.Remove(f.envFile())
	return func() {
		os.Remove(f.envFile())
		lock.Close()
	}, nil
}

// writeEnv writes the env file under another name first, so that a script never reads half of it.
func (f *devFlags) writeEnv(stack *localstack.Stack, replica *app.App) error {
	text := "DATABASE_URL=" + stack.DatabaseURL + "\n" + kubeconfigLines(stack)
	if replica != nil {
		text += "BATCHYARD_URL=" + replica.URL() + "\n"
	}
	if err := os.WriteFile(f.envFile()+".new", []byte(text), 0o600); err != nil {
		return err
	}
	return os.Rename(f.envFile()+".new", f.envFile())
}

// announce says what is up and where jobs run. replica is nil with --no-server.
func (f *devFlags) announce(w io.Writer, stack *localstack.Stack, replica *app.App, settings *config.Config) {
	if replica == nil {
		fmt.Fprintf(w, "\nPostgres and Kubernetes are up. Their addresses are in %s\n", f.envFile())
	} else {
		f.announceServer(w, replica, settings)
	}
	announceClusters(w, stack)
	switch {
	case f.kubeconfig != "":
		fmt.Fprintf(w, "\nJobs run in namespace %s of the cluster at %s.\n", stack.Namespace, stack.RESTConfig.Host)
	case f.node == string(localstack.NodeInstant):
		fmt.Fprintln(w, "\nThe instant node runs nothing: every job succeeds at once.")
	case f.node == string(localstack.NodeKubelet):
		fmt.Fprintf(w, "\nThe kubelet node runs real containers but pulls no images.\nIt has %s.\n", localstack.BusyboxImage)
	default:
		fmt.Fprintln(w, "\nThe process node ignores images.\nIt runs commands on this machine, with your rights.")
	}
	fmt.Fprintln(w, "Press Ctrl-C to stop.")
}

// announceServer prints the server's addresses, and commands that submit a first job to it.
func (f *devFlags) announceServer(w io.Writer, replica *app.App, settings *config.Config) {
	url := replica.URL()
	fmt.Fprintf(w, "\nBatchyard is up.\n\n  Console   %s/\n  API docs  %s/docs\n  State     %s\n", url, url, f.dir)

	var curlToken, serverFlag string
	if replica.Address() != defaultListen {
		serverFlag = " --server " + url
	}
	if settings.Auth != nil && !settings.Auth.Disabled {
		curlToken = ` \
    -H "Authorization: Bearer $BATCHYARD_TOKEN"`
	}
	fmt.Fprintf(w, `
Submit a job from another terminal:

  curl %s/api/v1/jobs%s \
    -d '{"command": ["echo", "hello"]}'
  batchyard run%s -- echo hello
`, url, curlToken, serverFlag)
}
