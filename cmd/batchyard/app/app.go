// Package app puts one replica together: store, server, worker and listeners.
package app

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"sync"
	"sync/atomic"

	"k8s.io/client-go/rest"

	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/internal/metrics"
	"github.com/batchyard/batchyard/server"
	"github.com/batchyard/batchyard/store"
	"github.com/batchyard/batchyard/worker"
)

// Options describe a replica.
type Options struct {
	Config         *config.Config
	DatabaseURL    string
	DatabaseSchema string
	// DatabasePasswordFile, if set, is read for each new connection.
	DatabasePasswordFile string
	Cluster              *rest.Config
	Namespace            string
	Listen               string
	// TLSCertFile and TLSKeyFile make the main address HTTPS. They are read again when they change.
	TLSCertFile, TLSKeyFile string
	// JobAddress maps the address listened on to the host:port that jobs use, when the configuration has no url.
	JobAddress func(listening string) (string, error)
	// RunnerImage is the image that holds the runner, when the configuration has no runner.image. It may be empty.
	RunnerImage string
	// OpenBucket makes the client for a files.url. The caller supplies it, since the cloud
	// libraries are slow to build and most tests of a replica need none.
	OpenBucket func(ctx context.Context, url string) (store.Bucket, error)
	Logger     *slog.Logger
}

// An App is a running replica.
type App struct {
	options     Options
	log         *slog.Logger
	config      atomic.Pointer[config.Config]
	bucket      atomic.Pointer[openedBucket]
	metrics     *metrics.Metrics
	store       *store.Store
	server      *server.Server
	worker      *worker.Worker
	connections *kube.Connections
	logReaders  sync.Map // of logReader, by cluster name
	jobBase     string   // where jobs reach this replica, if the configuration has no url

	mu    sync.Mutex // guards ports, and lets one reload run at a time
	main  *listener
	ports map[int]*listener // those of components that have their own

	stopWorker context.CancelFunc
	working    sync.WaitGroup // the worker, and listeners that are draining
	failed     chan error
	stopOnce   sync.Once
}

// Start migrates the database, and returns once the replica is listening. ctx bounds only the start.
func Start(ctx context.Context, options Options) (*App, error) {
	a := &App{
		options: options,
		log:     cmp.Or(options.Logger, slog.Default()),
		metrics: metrics.New(),
		ports:   map[int]*listener{},
		failed:  make(chan error, 1),

		connections: &kube.Connections{Own: kube.Connection{Config: options.Cluster, Namespace: options.Namespace}},
	}
	a.config.Store(options.Config)
	a.bucket.Store(&openedBucket{})
	if err := a.checkExposure(options.Config); err != nil {
		return nil, err
	}
	if err := a.checkCronRunners(options.Config); err != nil {
		return nil, err
	}
	secure, err := tlsConfig(options.TLSCertFile, options.TLSKeyFile)
	if err != nil {
		return nil, err
	}
	a.store, err = store.Open(ctx, store.Options{
		URL:          options.DatabaseURL,
		PasswordFile: options.DatabasePasswordFile,
		Schema:       options.DatabaseSchema,
		Logger:       a.log,
		Metrics:      a.metrics,
		Bucket:       a.currentBucket,
		UsageLabels:  func() []string { return a.config.Load().UsageLabels },
	})
	if err != nil {
		return nil, err
	}
	if err := a.startOnStore(ctx, secure); err != nil {
		a.Stop()
		return nil, err
	}
	a.log.Info("serving", "url", a.URL(), "namespace", options.Namespace)
	return a, nil
}

// startOnStore starts the server and the worker. If it fails, Stop closes what it has opened.
func (a *App) startOnStore(ctx context.Context, secure *tls.Config) error {
	var err error
	a.worker, err = a.newWorker()
	if err != nil {
		return err
	}
	if err := a.worker.CheckDefaultCluster(ctx); err != nil {
		return err
	}
	a.server = server.New(server.Options{
		Store:          a.store,
		Config:         a.config.Load,
		Logger:         a.log,
		Logs:           a.podLogs,
		JobURL:         a.jobURL,
		RunnerObstacle: a.runnerObstacle,
		Metrics:        a.metrics,
	})

	a.main, err = listen(a.options.Listen, a.server.Handler(), secure, a.log)
	if err != nil {
		return err
	}
	jobAddress, err := a.jobAddress()
	if err != nil {
		return err
	}
	a.jobBase = a.main.scheme() + jobAddress
	// The first configuration passes the same checks as a later one, and opens the components' ports.
	if err := a.Reload(ctx, a.options.Config); err != nil {
		return err
	}
	a.main.serve(a.fail)

	working, stop := context.WithCancel(context.WithoutCancel(ctx))
	a.stopWorker = stop
	a.working.Go(func() { a.fail(a.worker.Run(working)) })
	return nil
}

func (a *App) newWorker() (*worker.Worker, error) {
	host, _ := os.Hostname() // only names the lease's holder
	return worker.New(worker.Options{
		Store:       a.store,
		Connections: a.connections,
		Replica:     fmt.Sprintf("%s/%d", host, os.Getpid()),
		Config:      a.config.Load,
		JobURL:      a.jobURL,
		Runner:      a.runnerLaunch,
		Logger:      a.log,
		Metrics:     a.metrics,

		RunnerObstacle: a.runnerObstacle,
	})
}

// Address is the host:port of the main listener.
func (a *App) Address() string { return a.main.socket.Addr().String() }

// URL is the main listener's base address.
func (a *App) URL() string { return a.main.scheme() + a.Address() }

// Failed yields an error after which the replica cannot go on. Stop it then.
func (a *App) Failed() <-chan error { return a.failed }

// fail keeps the first error for Failed. A listener that we closed ourselves is no failure.
func (a *App) fail(err error) {
	if err == nil || errors.Is(err, http.ErrServerClosed) {
		return
	}
	select {
	case a.failed <- err:
	default:
	}
}

// Stop hands the lease on at once, and lets the requests in flight finish.
func (a *App) Stop() {
	a.stopOnce.Do(func() {
		if a.stopWorker != nil {
			a.stopWorker()
		}
		if a.server != nil {
			a.server.Drain()
		}
		a.mu.Lock()
		defer a.mu.Unlock()
		for _, l := range a.ports {
			a.working.Go(l.drain)
		}
		if a.main != nil {
			a.main.drain()
		}
		a.working.Wait()
		a.store.Close()
	})
}
