package server

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/metrics"
	"github.com/batchyard/batchyard/store"
)

const (
	// censusFreshness bounds what scrapes, which need no token, can cost the database.
	censusFreshness = 2 * time.Second
	// censusTimeout leaves a scrape time to tell of an outage.
	censusTimeout = 4 * time.Second
)

func (s *Server) metricsRoute() http.HandlerFunc {
	stored := prometheus.NewRegistry()
	stored.MustRegister(&censusCollector{server: s})
	scrape := promhttp.HandlerFor(prometheus.Gatherers{s.metrics.Registry, stored}, promhttp.HandlerOpts{DisableCompression: true})
	return func(w http.ResponseWriter, r *http.Request) {
		if c := callOf(r); c.portOf != "" { // a component's port shows nothing of the others
			c.fail(refuse(http.StatusNotFound, "metrics are served on the main address only"))
			return
		}
		scrape.ServeHTTP(w, r)
	}
}

// A censusCollector gives the gauges that come from Postgres, and so are the same on every replica.
type censusCollector struct {
	server *Server

	mu     sync.Mutex
	taken  time.Time
	census store.Stats
	err    error
}

func (c *censusCollector) take() (store.Stats, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.taken) > censusFreshness {
		var names []string
		for _, component := range c.server.config().Components {
			names = append(names, component.Name)
		}
		ctx, cancel := context.WithTimeout(context.Background(), censusTimeout)
		defer cancel()
		if c.census, c.err = c.server.store.Stats(ctx, names); c.err != nil {
			c.server.log.Warn("could not read the metrics from Postgres", "error", c.err)
		}
		c.taken = time.Now()
	}
	return c.census, c.err
}

// Describe sends nothing, which lets the gauges come and go with the database.
func (c *censusCollector) Describe(chan<- *prometheus.Desc) {}

func (c *censusCollector) Collect(out chan<- prometheus.Metric) {
	gauge := func(name, help string, value float64, labels prometheus.Labels) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, labels), prometheus.GaugeValue, value)
	}
	census, err := c.take()
	gauge("batchyard_postgres_up", "1 if this replica can read the database.", oneIf(err == nil), nil)
	if err != nil {
		return
	}
	gauge("batchyard_lease_held", "1 if some replica holds the worker's lease.", oneIf(census.Led), nil)
	gauge("batchyard_kubernetes_up", "1 if the worker could use Kubernetes when it last said.", oneIf(census.ClusterUsable), nil)
	gauge("batchyard_event_backlog", "Committed changes that are not yet in the event stream.", float64(census.Unsequenced), nil)

	for name, component := range census.Components {
		counts, own := component.Counts, prometheus.Labels{"component": name}
		for phase, n := range map[api.Phase]int{
			api.PhaseWaiting: counts.Waiting, api.PhaseActive: counts.Active,
			api.PhaseSucceeded: counts.Succeeded, api.PhaseFailed: counts.Failed, api.PhaseStopped: counts.Stopped,
		} {
			gauge("batchyard_jobs", "Jobs that the API shows.", float64(n), prometheus.Labels{"component": name, "phase": string(phase)})
		}
		queued, live := counts.Waiting, map[store.LiveAttempts]int{}
		for _, attempts := range component.Live {
			if live[store.LiveAttempts{Phase: attempts.Phase, Reason: metrics.Reason(attempts.Reason)}] += attempts.Count; attempts.Phase == api.PhaseWaiting {
				queued -= attempts.Count
			}
		}
		for kind, n := range live {
			gauge("batchyard_live_attempts", "Attempts that hold a slot. One that runs has no reason.", float64(n),
				prometheus.Labels{"component": name, "phase": string(kind.Phase), "reason": kind.Reason})
		}
		gauge("batchyard_queue_depth", "Waiting jobs that hold no slot.", float64(max(queued, 0)), own)
		gauge("batchyard_queue_oldest_wait_seconds", "How long the next job of the oldest batch that may launch has been queued.", age(component.OldestQueued), own)
		gauge("batchyard_webhooks_pending", "Webhooks that are yet to arrive.", float64(component.PendingDeliveries), own)
		gauge("batchyard_webhooks_abandoned", "Webhooks that failed for a day.", float64(component.AbandonedDeliveries), own)
		gauge("batchyard_webhook_lag_seconds", "The age of the oldest pending webhook.", age(component.OldestDelivery), own)
	}
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func age(since time.Time) float64 {
	if since.IsZero() {
		return 0
	}
	return max(0, time.Since(since).Seconds())
}
