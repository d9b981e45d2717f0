// Package worker runs the stored jobs in Kubernetes and writes back what
// happens to them. It is part of the program and not a library.
//
// One replica at a time holds the lease and runs the loops, a file each. Every
// loop is level-triggered: a signal only says "look again", and a poll makes
// correctness independent of signals.
package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/internal/metrics"
	"github.com/batchyard/batchyard/internal/timing"
	"github.com/batchyard/batchyard/store"
)

const (
	// campaignEvery is how soon a follower notices that the lease has run out.
	campaignEvery = 500 * time.Millisecond
	// holderGrace lets a renewal that an outage caught time out and be tried again.
	holderGrace = store.LeaseDuration/2 + 2*retryAfter
)

// Options are what a worker needs.
type Options struct {
	Store     *store.Store
	Cluster   *rest.Config
	Namespace string
	Replica   string // names this process in the lease
	Config    func() *config.Config
	JobURL    func(component string) string // where a component's jobs reach it
	Logger    *slog.Logger
	Metrics   *metrics.Metrics // optional
}

// A Worker is one replica's candidate for the lease.
type Worker struct {
	Options
	client   *kube.Client
	metadata metadata.Interface
}

// New makes a worker. It does not contact the cluster.
func New(options Options) (*Worker, error) {
	options.Metrics = cmp.Or(options.Metrics, metrics.New())
	cluster := rest.CopyConfig(options.Cluster)
	cluster.Wrap(options.Metrics.CountKubernetesCalls)
	cluster.UserAgent = "batchyard"
	cluster.ContentType = runtime.ContentTypeProtobuf
	cluster.QPS = -1 // the loops bound their own concurrency, and back off when refused
	cluster.WarningHandler = rest.NoWarnings{}

	w := &Worker{Options: options}
	var err error
	if w.client, err = kube.NewClient(cluster); err == nil {
		w.metadata, err = metadata.NewForConfig(cluster)
	}
	if err != nil {
		return nil, fmt.Errorf("make a Kubernetes client: %w", err)
	}
	return w, nil
}

// Run works whenever it can get the lease, until ctx ends. It fails only if the
// database belongs to another cluster.
func (w *Worker) Run(ctx context.Context) error {
	resigned, stop := w.Store.Subscribe(store.TopicLease)
	defer stop()
	for ctx.Err() == nil {
		leader, err := w.Store.Acquire(ctx, w.Replica)
		if err != nil {
			w.Logger.Debug("could not ask for the lease", "error", err)
		}
		if store.Unavailable(err) {
			w.yieldToHolder(ctx)
		}
		if leader != nil {
			var wrong *store.WrongCluster
			if err := w.lead(ctx, leader); errors.As(err, &wrong) {
				return err
			}
		}
		select {
		case <-ctx.Done():
		case <-resigned:
		case <-time.After(campaignEvery):
		}
	}
	return nil
}

// yieldToHolder waits until Postgres has answered for a while. The lease may have run
// out in the outage, but only its holder has the verdicts that were seen meanwhile.
func (w *Worker) yieldToHolder(ctx context.Context) {
	for failed := time.Now(); ctx.Err() == nil && time.Since(failed) < holderGrace; {
		if timing.Sleep(ctx, campaignEvery); w.Store.Ping(ctx) != nil {
			failed = time.Now()
		}
	}
}
