// Package worker runs the stored jobs in Kubernetes and writes back what
// happens to them. It is part of the program and not a library.
//
// Every replica asks for a lease in Postgres, and the one that holds it does the
// work. This package has only the lease and the wiring (leadership.go, and
// site.go for each cluster). The work
// is in the packages below it:
//
//	launch       shares out free slots and claims attempts
//	kubejob      creates, observes, stops and releases attempts as Kubernetes Jobs
//	podlog       copies pods' logs to the store
//	cluster      one namespace of one cluster: client, watches, cache and health
//	webhook      numbers the changes, and sends them to components' webhooks
//	maintenance  cron, and the chores that need only Postgres
//	loop         repeats and paces the steps of all of these
package worker

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/internal/metrics"
	"github.com/batchyard/batchyard/internal/timing"
	"github.com/batchyard/batchyard/store"
	"github.com/batchyard/batchyard/worker/cluster"
	"github.com/batchyard/batchyard/worker/loop"
)

const (
	// campaignEvery is how soon a follower notices that the lease has run out.
	campaignEvery = 500 * time.Millisecond
	// holderGrace lets a renewal that an outage caught time out and be tried again.
	holderGrace = renewTimeout + 2*loop.RetryWait
	// startCheckTimeout is how long a cluster that does not answer can delay a replica's start.
	startCheckTimeout = 5 * time.Second
)

// Options are what a worker needs.
type Options struct {
	Store       *store.Store
	Connections *kube.Connections
	Replica     string // names this process in the lease
	Config      func() *config.Config
	JobURL      func(component, cluster string) string // where a component's jobs in a cluster reach it
	Runner      func() kube.RunnerLaunch               // what a runner's pod needs
	Logger      *slog.Logger
	Metrics     *metrics.Metrics // optional

	// RunnerObstacle says why a component's jobs cannot have runners, or is empty. Optional.
	RunnerObstacle func(component string) string
}

// A Worker is one replica's candidate for the lease.
type Worker struct {
	Options
	clock  timing.Clock
	client *cluster.Client // of the default cluster
}

// New makes a worker. It does not contact the cluster.
func New(options Options) (*Worker, error) {
	options.Metrics = cmp.Or(options.Metrics, metrics.New())
	own := options.Connections.Own
	client, err := cluster.NewClient(own.Config, own.Namespace, options.Store.Installation(), options.Metrics)
	if err != nil {
		return nil, err
	}
	return &Worker{Options: options, clock: timing.RealClock(), client: client}, nil
}

// Run works whenever it can get the lease, until ctx ends. It fails only if the
// database belongs to another cluster.
func (w *Worker) Run(ctx context.Context) error {
	resigned, unsubscribe := w.Store.Subscribe(store.TopicLease)
	defer unsubscribe()
	for ctx.Err() == nil {
		leader, err := w.Store.Acquire(ctx, w.Replica)
		if err != nil {
			w.Logger.Debug("could not ask for the lease", "error", err)
		}
		if store.Unavailable(err) {
			w.yieldToHolder(ctx)
		}
		if leader != nil {
			cause := w.lead(ctx, leader)
			var wrongCluster *store.WrongCluster
			if errors.As(cause, &wrongCluster) {
				return cause
			}
		}
		select {
		case <-ctx.Done():
		case <-resigned:
		case <-w.clock.After(campaignEvery):
		}
	}
	return nil
}

// yieldToHolder waits until Postgres has answered for a while, which gives the
// last leader the first chance to renew. Its lease may have run out during the
// outage, but only its cache holds the results of Jobs that were deleted meanwhile.
func (w *Worker) yieldToHolder(ctx context.Context) {
	lastFailure := w.clock.Now()
	for ctx.Err() == nil && w.clock.Since(lastFailure) < holderGrace {
		w.clock.Sleep(ctx, campaignEvery)
		if err := w.Store.Ping(ctx); err != nil {
			lastFailure = w.clock.Now()
		}
	}
}
