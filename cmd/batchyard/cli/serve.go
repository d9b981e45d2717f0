package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/batchyard/batchyard/cmd/batchyard/app"
	"github.com/batchyard/batchyard/internal/bucket"
	"github.com/batchyard/batchyard/store"
)

const defaultListen = "127.0.0.1:8080"

type serveFlags struct {
	config        string
	kubeconfig    string
	namespace     string
	listen        string
	profileListen string
	certFile      string
	keyFile       string
	runnerImage   string
	database      databaseFlags
	log           logFlags
}

// heapBallast is the size of an allocation that is never used and only makes garbage collection rarer.
// A server's live heap is a few MiB, so a flood of submits would start a collection every few milliseconds.
// The pages are never touched, so they take no memory. A larger GOGC would also multiply a heap that is large.
const heapBallast = 16 << 20

func serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve --config FILE",
		Short: "Serve the API and run jobs on a cluster",
		Long: `Migrate the database, then serve the API and run jobs. Any number of replicas may share a database.

Every flag also reads BATCHYARD_<FLAG>, as in BATCHYARD_LOG_LEVEL. The configuration is read again when its file
changes, and on SIGHUP. If the new one has errors, they are logged and the old one stays in use. SIGTERM lets requests in flight finish.`,
		Example: `  batchyard serve --config batchyard.yaml \
    --database-url postgres://db.example/batchyard
  DATABASE_URL=postgres://db.example/jobs \
    batchyard serve --config batchyard.yaml --listen :8080 --namespace jobs`,
		Args:    cobra.NoArgs,
		PreRunE: flagsFromEnvironment,
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.config, "config", "", "configuration `file`")
	f.database.register(flags)
	flags.StringVar(&f.kubeconfig, "kubeconfig", "",
		"kubeconfig `file` (default $KUBECONFIG, else the pod's own credentials)")
	flags.StringVar(&f.namespace, "namespace", "",
		"`namespace` for the Jobs (default the kubeconfig's or the pod's own)")
	flags.StringVar(&f.listen, "listen", defaultListen,
		"`address` to serve on; any but loopback needs auth in the configuration")
	flags.StringVar(&f.certFile, "tls-cert-file", "", "serve HTTPS with this certificate `file`")
	flags.StringVar(&f.keyFile, "tls-key-file", "", "the certificate's key `file`")
	flags.StringVar(&f.runnerImage, "runner-image", "",
		"Batchyard's own `image`, which reusePods needs; runner.image in the configuration wins over it")
	f.log.register(flags, "info", "json")
	flags.StringVar(&f.profileListen, "profile-listen", "",
		"serve Go's profiles at /debug/pprof/ on this `address`, with no authentication")
	return cmd
}

func (f *serveFlags) run(cmd *cobra.Command) error {
	// This comes first, because a SIGHUP that nobody listens for ends the process.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)

	log, err := f.log.install(cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	warnOfBlankFlags(cmd, log)
	if f.config == "" {
		return errors.New("no configuration: give --config or set BATCHYARD_CONFIG (`batchyard dev` needs none)")
	}
	file := &configFile{path: f.config, log: log}
	options, err := f.appOptions(file, log)
	if err != nil {
		return err
	}
	if f.profileListen != "" {
		stop, err := serveProfiles(f.profileListen, log)
		if err != nil {
			return err
		}
		defer stop()
	}

	ballast := make([]byte, heapBallast)
	defer runtime.KeepAlive(ballast)

	log.Info("starting", "version", currentVersion())
	replica, err := app.Start(cmd.Context(), options)
	if err != nil {
		return unlessInterrupted(cmd.Context(), err)
	}
	defer replica.Stop()
	defer log.Info("stopping")
	return file.follow(cmd.Context(), replica, hangups)
}

// appOptions loads the configuration, and finds the database and the cluster.
func (f *serveFlags) appOptions(file *configFile, log *slog.Logger) (app.Options, error) {
	settings, err := file.load()
	if err != nil {
		return app.Options{}, err
	}
	database, err := f.database.options()
	if err != nil {
		return app.Options{}, err
	}
	cluster, namespace, err := findCluster(f.kubeconfig, f.namespace)
	if err != nil {
		return app.Options{}, err
	}
	return app.Options{
		OpenBucket:           openBucket,
		Config:               settings,
		DatabaseURL:          database.URL,
		DatabaseSchema:       database.Schema,
		DatabasePasswordFile: database.PasswordFile,
		Cluster:              cluster,
		Namespace:            namespace,
		Listen:               f.listen,
		TLSCertFile:          f.certFile,
		TLSKeyFile:           f.keyFile,
		RunnerImage:          f.runnerImage,
		Logger:               log,
	}, nil
}

// unlessInterrupted drops the error of a start that a signal cut short.
func unlessInterrupted(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// findCluster returns the cluster and the namespace to run jobs in.
// It never falls back on ~/.kube/config, whose current context may be any cluster at all.
func findCluster(kubeconfig, namespace string) (*rest.Config, string, error) {
	rules := &clientcmd.ClientConfigLoadingRules{ExplicitPath: kubeconfig}
	if os.Getenv(clientcmd.RecommendedConfigPathEnvVar) != "" {
		rules.Precedence = clientcmd.NewDefaultClientConfigLoadingRules().Precedence
	}
	overrides := &clientcmd.ConfigOverrides{}
	overrides.Context.Namespace = namespace
	// With no file, the loader uses the pod's own credentials and namespace.
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides)
	cluster, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, "", errors.New(
			"no cluster: give --kubeconfig, set KUBECONFIG to a file that exists, or run in a pod with a service-account token")
	}
	if err != nil {
		return nil, "", fmt.Errorf("read the kubeconfig: %w", err)
	}
	if namespace != "" {
		return cluster, namespace, nil
	}
	namespace, _, err = loader.Namespace()
	if err != nil {
		return nil, "", fmt.Errorf("read the kubeconfig: %w", err)
	}
	return cluster, namespace, nil
}

func openBucket(ctx context.Context, url string) (store.Bucket, error) { return bucket.Open(ctx, url) }
