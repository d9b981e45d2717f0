// Package metrics counts what one replica does. No label takes its value from a request or a job.
package metrics

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// Metrics has its own registry, so that one process can hold several replicas.
type Metrics struct {
	Registry     *prometheus.Registry
	Leader       prometheus.Gauge
	EventStreams prometheus.Gauge

	requests, attempts, kubernetesRequests, kubernetesErrors, postgresErrors, webhookTries, logCaptures *prometheus.CounterVec
	requestTime, launchTime, writeBackTime                                                              *prometheus.HistogramVec
}

// New makes a replica's metrics.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	in := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return in.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	// A series that starts at zero lets a rule see its first increase.
	kinds := func(name, help, label string, values ...string) *prometheus.CounterVec {
		vector := counter(name, help, label)
		for _, value := range values {
			vector.WithLabelValues(value)
		}
		return vector
	}
	histogram := func(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
		return in.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	return &Metrics{
		Registry:     registry,
		Leader:       in.NewGauge(prometheus.GaugeOpts{Name: "batchyard_leader", Help: "1 while this replica runs the worker."}),
		EventStreams: in.NewGauge(prometheus.GaugeOpts{Name: "batchyard_event_streams", Help: "Open event streams."}),

		requests:           counter("batchyard_http_requests_total", "HTTP requests.", "method", "route", "code"),
		attempts:           counter("batchyard_attempts_ended_total", "Attempts that held a slot and ended.", "component", "phase", "reason"),
		webhookTries:       counter("batchyard_webhook_tries_total", "Tries at sending a webhook.", "component", "result"),
		kubernetesRequests: counter("batchyard_kubernetes_requests_total", "The worker's calls to Kubernetes.", "method", "resource"),
		kubernetesErrors: kinds("batchyard_kubernetes_errors_total", "The worker's failed calls to Kubernetes.", "kind",
			"unreachable", "denied", "throttled", "invalid", "server"),
		postgresErrors: kinds("batchyard_postgres_errors_total", "Failed transactions.", "kind", "unavailable", "other"),
		logCaptures:    kinds("batchyard_log_captures_total", "Pods' logs that were read for storing.", "result", "ok", "failed"),

		requestTime: histogram("batchyard_http_request_duration_seconds", "Time to the end of a reply.",
			[]float64{.001, .005, .025, .1, .25, 1, 5, 30}, "method", "route"),
		launchTime: histogram("batchyard_launch_seconds", "From an attempt's taking a slot to the record of its Kubernetes Job.",
			[]float64{.05, .1, .25, .5, 1, 2.5, 5, 15, 60}, "component"),
		writeBackTime: histogram("batchyard_write_back_seconds", "From an attempt's end, which Kubernetes gives in whole seconds, to its record.",
			[]float64{1, 2, 3, 5, 10, 30, 60, 300}, "component"),
	}
}

var methods = []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions}

// Request counts a reply. route is a pattern, or empty if none matched.
func (m *Metrics) Request(method, route string, code int, took time.Duration) {
	if !slices.Contains(methods, method) {
		method = "other"
	}
	if route == "" {
		route = "other"
	}
	m.requests.WithLabelValues(method, route, strconv.Itoa(code)).Inc()
	m.requestTime.WithLabelValues(method, route).Observe(took.Seconds())
}

// Launched notes that an attempt's Job was recorded.
func (m *Metrics) Launched(component string, took time.Duration) {
	m.launchTime.WithLabelValues(component).Observe(took.Seconds())
}

// Ended notes that an attempt's end was recorded.
func (m *Metrics) Ended(attempt *batch.Attempt) {
	m.attempts.WithLabelValues(attempt.Component, string(attempt.Phase), Reason(attempt.Cause.Reason)).Inc()
	if attempt.Phase != api.PhaseStopped {
		m.writeBackTime.WithLabelValues(attempt.Component).Observe(max(0, time.Since(attempt.Ended).Seconds()))
	}
}

// WebhookTried counts one try.
func (m *Metrics) WebhookTried(component string, arrived bool) {
	m.webhookTries.WithLabelValues(component, result(arrived)).Inc()
}

// LogCaptured counts one pod's log.
func (m *Metrics) LogCaptured(whole bool) { m.logCaptures.WithLabelValues(result(whole)).Inc() }

func result(ok bool) string {
	if ok {
		return "ok"
	}
	return "failed"
}

// PostgresFailed counts a transaction that failed.
func (m *Metrics) PostgresFailed(unavailable bool) {
	kind := "other"
	if unavailable {
		kind = "unavailable"
	}
	m.postgresErrors.WithLabelValues(kind).Inc()
}

var reasons = []string{
	"", batch.ReasonStarting, batch.ReasonUnschedulable, batch.ReasonImagePull, batch.ReasonInvalidImage, batch.ReasonMissingSecret,
	batch.ReasonQuotaExceeded, batch.ReasonAdmissionDenied, batch.ReasonForbidden, batch.ReasonThrottled, batch.ReasonCreateFailed,
	batch.ReasonHeldByController, batch.ReasonRetrying, batch.ReasonRestarting, batch.ReasonRemoving, batch.ReasonSuspended,
	batch.ReasonExitCode, batch.ReasonOOMKilled, batch.ReasonDeadlineExceeded, batch.ReasonEvicted, batch.ReasonStartTimeout,
	batch.ReasonRejected, batch.ReasonOrphaned, batch.ReasonStopRequested, batch.ReasonRestarted, batch.ReasonDependencyFailed,
	batch.ReasonToleranceExceeded, batch.ReasonNotReady, batch.ReasonStartError, batch.ReasonInitFailed, batch.ReasonProbeFailed,
	batch.ReasonDeleteRefused,
}

// Reason gives a reason's label. The cluster can make up any number of its own.
func Reason(reason string) string {
	if slices.Contains(reasons, reason) {
		return reason
	}
	return "Other"
}
