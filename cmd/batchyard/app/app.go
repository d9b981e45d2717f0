// Package app puts one replica together: store, server, worker and listeners.
package app

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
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
	Logger     *slog.Logger
}

// An App is a running replica.
type App struct {
	options Options
	log     *slog.Logger
	config  atomic.Pointer[config.Config]
	store   *store.Store
	server  *server.Server
	jobBase string

	mu    sync.Mutex // guards ports, and makes reloads take turns
	main  *listener
	ports map[int]*listener

	stopWorker context.CancelFunc
	working    sync.WaitGroup
	failed     chan error
	stopOnce   sync.Once
}

// Start migrates the database, and returns once the replica is listening. ctx bounds only the start.
func Start(ctx context.Context, options Options) (_ *App, err error) {
	a := &App{options: options, log: cmp.Or(options.Logger, slog.Default()), ports: map[int]*listener{}, failed: make(chan error, 1)}
	a.config.Store(options.Config)
	if err := a.checkExposure(options.Config); err != nil {
		return nil, err
	}
	secure, err := tlsConfig(options.TLSCertFile, options.TLSKeyFile)
	if err != nil {
		return nil, err
	}
	counted := metrics.New()
	a.store, err = store.Open(ctx, store.Options{
		URL: options.DatabaseURL, PasswordFile: options.DatabasePasswordFile, Schema: options.DatabaseSchema, Logger: a.log, Metrics: counted,
	})
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			a.Stop()
		}
	}()

	host, _ := os.Hostname() // only names the lease's holder
	pool, err := worker.New(worker.Options{
		Store: a.store, Cluster: options.Cluster, Namespace: options.Namespace, Replica: fmt.Sprintf("%s/%d", host, os.Getpid()),
		Config: a.config.Load, JobURL: a.jobURL, Logger: a.log, Metrics: counted,
	})
	if err != nil {
		return nil, err
	}
	if err := pool.CheckCluster(ctx); err != nil {
		return nil, err
	}
	logs, err := newPodLogs(options.Cluster, options.Namespace)
	if err != nil {
		return nil, err
	}
	a.server = server.New(server.Options{Store: a.store, Config: a.config.Load, Logger: a.log, Logs: logs, Metrics: counted})
	if err := a.listenMain(secure); err != nil {
		return nil, err
	}
	if err := a.Reload(ctx, options.Config); err != nil {
		return nil, err
	}
	a.main.serve(a.fail)

	working, stop := context.WithCancel(context.WithoutCancel(ctx))
	a.stopWorker = stop
	a.working.Go(func() { a.fail(pool.Run(working)) })
	a.log.Info("serving", "url", a.URL(), "namespace", options.Namespace)
	return a, nil
}

func (a *App) listenMain(secure *tls.Config) (err error) {
	if a.main, err = listen(a.options.Listen, a.server.Handler(), secure, a.log); err != nil {
		return err
	}
	address := a.Address()
	if a.options.JobAddress != nil {
		address, err = a.options.JobAddress(address)
	} else if tcp := a.main.socket.Addr().(*net.TCPAddr); tcp.IP.IsUnspecified() {
		address = net.JoinHostPort(ownIP(), fmt.Sprint(tcp.Port))
	}
	a.jobBase = a.main.scheme() + address
	return err
}

// ownIP gives an address of this host that others may reach, which in a pod is the pod's.
func ownIP() string {
	addresses, _ := net.InterfaceAddrs() // with none, loopback is all there is
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && network.IP.IsGlobalUnicast() {
			return network.IP.String()
		}
	}
	return "127.0.0.1"
}

func (a *App) jobURL(component string) string {
	current := a.config.Load()
	if c := current.Component(component); c != nil && c.URL != "" {
		return c.URL
	}
	return cmp.Or(current.URL, a.jobBase) + "/components/" + component
}

// Address is the host:port of the main listener.
func (a *App) Address() string { return a.main.socket.Addr().String() }

// URL is the main listener's base address.
func (a *App) URL() string { return a.main.scheme() + a.Address() }

// Failed yields an error after which the replica cannot go on. Stop it then.
func (a *App) Failed() <-chan error { return a.failed }

func (a *App) fail(err error) {
	if err != nil && !errors.Is(err, http.ErrServerClosed) {
		select {
		case a.failed <- err:
		default:
		}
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

func newPodLogs(cluster *rest.Config, namespace string) (kube.PodLogs, error) {
	cluster = rest.CopyConfig(cluster)
	cluster.UserAgent, cluster.QPS, cluster.Burst = "batchyard", 50, 100
	client, err := kube.NewClient(cluster)
	if err != nil {
		return kube.PodLogs{}, err
	}
	return kube.PodLogs{Pods: client.CoreV1().Pods(namespace)}, nil
}
