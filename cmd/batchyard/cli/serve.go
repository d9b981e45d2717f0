package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/batchyard/batchyard/cmd/batchyard/app"
)

const defaultListen = "127.0.0.1:8080"

type serveFlags struct {
	config, kubeconfig, namespace string
	listen, profileListen         string
	certFile, keyFile             string
	database                      databaseFlags
	log                           logFlags
}

const heapBallast = 16 << 20

func serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve --config FILE",
		Short: "Serve the API and run jobs on a cluster",
		Long: `Migrate the database, then serve the API and run jobs. Any number of replicas may share a database.

Every flag also reads BATCHYARD_<FLAG>, as in BATCHYARD_LOG_LEVEL. The configuration is read again when its file
changes and on SIGHUP; a bad one is logged and the old one stays. SIGTERM lets requests in flight finish.`,
		Example: `  batchyard serve --config batchyard.yaml --database-url postgres://db.example/batchyard
  DATABASE_URL=postgres://db.example/jobs batchyard serve --config batchyard.yaml --listen :8080 --namespace jobs`,
		Args:    cobra.NoArgs,
		PreRunE: flagsFromEnvironment,
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.config, "config", "", "configuration `file`")
	f.database.register(flags)
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "kubeconfig `file` (default $KUBECONFIG, else the pod's own credentials)")
	flags.StringVar(&f.namespace, "namespace", "", "`namespace` for the Jobs (default the kubeconfig's or the pod's own)")
	flags.StringVar(&f.listen, "listen", defaultListen, "`address` to serve on; any but loopback needs auth in the configuration")
	flags.StringVar(&f.certFile, "tls-cert-file", "", "serve HTTPS with this certificate `file`")
	flags.StringVar(&f.keyFile, "tls-key-file", "", "the certificate's key `file`")
	f.log.register(flags, "info", "json")
	flags.StringVar(&f.profileListen, "profile-listen", "", "serve Go's profiles at /debug/pprof/ on this `address`, with no authentication")
	return cmd
}

func (f *serveFlags) run(cmd *cobra.Command) error {
	// Early, since a hangup that nobody listens for ends the process.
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
	options := app.Options{Listen: f.listen, TLSCertFile: f.certFile, TLSKeyFile: f.keyFile, Logger: log}
	if options.Config, err = file.load(); err != nil {
		return err
	}
	database, err := f.database.options()
	if err != nil {
		return err
	}
	options.DatabaseURL, options.DatabaseSchema = database.URL, database.Schema
	options.DatabasePasswordFile = database.PasswordFile
	if options.Cluster, options.Namespace, err = findCluster(f.kubeconfig, f.namespace); err != nil {
		return err
	}
	if f.profileListen != "" {
		stop, err := serveProfiles(f.profileListen, log)
		if err != nil {
			return err
		}
		defer stop()
	}

	// A server's live heap is a few MiB, which a flood of submits would collect every few milliseconds.
	// These pages are never touched, and a larger GOGC would also multiply a large heap.
	defer runtime.KeepAlive(make([]byte, heapBallast))

	log.Info("starting", "version", currentVersion())
	replica, err := app.Start(cmd.Context(), options)
	if err != nil {
		return unlessInterrupted(cmd.Context(), err)
	}
	defer replica.Stop()
	defer log.Info("stopping")
	return file.follow(cmd.Context(), replica, hangups)
}

// unlessInterrupted drops the error of a start that was cut short on request.
func unlessInterrupted(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// findCluster never falls back on ~/.kube/config, whose current context may be any cluster at all.
func findCluster(kubeconfig, namespace string) (*rest.Config, string, error) {
	rules := &clientcmd.ClientConfigLoadingRules{ExplicitPath: kubeconfig}
	if os.Getenv(clientcmd.RecommendedConfigPathEnvVar) != "" {
		rules.Precedence = clientcmd.NewDefaultClientConfigLoadingRules().Precedence
	}
	overrides := &clientcmd.ConfigOverrides{}
	overrides.Context.Namespace = namespace
	// With no file, the loader turns to the pod's own credentials and namespace.
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides)
	cluster, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, "", errors.New("no cluster: give --kubeconfig, set KUBECONFIG to a file that exists, or run in a pod with a service-account token")
	}
	if err == nil && namespace == "" {
		namespace, _, err = loader.Namespace()
	}
	if err != nil {
		return nil, "", fmt.Errorf("read the kubeconfig: %w", err)
	}
	return cluster, namespace, nil
}

func serveProfiles(address string, log *slog.Logger) (stop func(), err error) {
	socket, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--profile-listen: %w", err)
	}
	// pprof.Cmdline is left out, since the command line may hold the database's password.
	routes := http.NewServeMux()
	routes.HandleFunc("/debug/pprof/", pprof.Index)
	routes.HandleFunc("/debug/pprof/profile", pprof.Profile)
	routes.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
	routes.HandleFunc("/debug/pprof/trace", pprof.Trace)
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	go func() {
		if err := server.Serve(socket); !errors.Is(err, http.ErrServerClosed) {
			log.Error("stopped serving profiles", "error", err)
		}
	}()
	log.Info("serving profiles", "url", "http://"+socket.Addr().String()+"/debug/pprof/")
	return func() { server.Close() }, nil
}
