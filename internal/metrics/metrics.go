// Package metrics counts what one replica does, for Prometheus. No label takes its
// value from a request or a job, so that nobody can make the number of series grow.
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

	LauncherSeconds   prometheus.Counter
	FileBytesReceived prometheus.Counter
	FileBytesSent     prometheus.Counter

	requests           *prometheus.CounterVec
	attempts           *prometheus.CounterVec
	scheduleTicks      *prometheus.CounterVec
	webhookTries       *prometheus.CounterVec
	kubernetesRequests *prometheus.CounterVec
	kubernetesErrors   *prometheus.CounterVec
	postgresErrors     *prometheus.CounterVec
	logCaptures        *prometheus.CounterVec

	requestTime   *prometheus.HistogramVec
	launchTime    *prometheus.HistogramVec
	writeBackTime *prometheus.HistogramVec
}

// New makes a replica's metrics.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	f := factory{Factory: promauto.With(registry)}
	fileBytes := f.counter("batchyard_file_bytes_total", "Bytes of jobs' files, from and to callers and pods.", "direction")
	return &Metrics{
		Registry:     registry,
		Leader:       f.gauge("batchyard_leader", "1 while this replica runs the worker."),
		EventStreams: f.gauge("batchyard_event_streams", "Open event streams."),

		LauncherSeconds:   f.counter("batchyard_launcher_busy_seconds_total", "Time spent giving slots to queued jobs.").WithLabelValues(),
		FileBytesReceived: fileBytes.WithLabelValues("received"),
		FileBytesSent:     fileBytes.WithLabelValues("sent"),

		requests: f.counter("batchyard_http_requests_total",
			"HTTP requests.",
			"method", "route", "code"),
		attempts: f.counter("batchyard_attempts_ended_total",
			"Attempts that held a slot and ended.",
			"component", "phase", "reason"),
		scheduleTicks: f.counter("batchyard_schedule_ticks_total",
			"Ticks of schedules. The result is Submitted, or the reason why nothing was.",
			"component", "result"),
		webhookTries: f.counter("batchyard_webhook_tries_total",
			"Tries at sending a webhook.",
			"component", "result"),
		kubernetesRequests: f.counter("batchyard_kubernetes_requests_total",
			"The worker's calls to Kubernetes.",
			"method", "resource"),

		kubernetesErrors: f.counterFromZero("batchyard_kubernetes_errors_total",
			"The worker's failed calls to Kubernetes.",
			"kind", []string{"unreachable", "denied", "throttled", "invalid", "server"}),
		postgresErrors: f.counterFromZero("batchyard_postgres_errors_total",
			"Failed transactions.",
			"kind", []string{"unavailable", "other"}),
		logCaptures: f.counterFromZero("batchyard_log_captures_total",
			"Pods' logs that were read for storing.",
			"result", []string{"ok", "failed"}),

		requestTime: f.histogram("batchyard_http_request_duration_seconds",
			"Time to the end of a reply.",
			[]float64{.001, .005, .025, .1, .25, 1, 5, 30}, "method", "route"),
		launchTime: f.histogram("batchyard_launch_seconds",
			"From an attempt's taking a slot to the record of its Kubernetes Job.",
			[]float64{.05, .1, .25, .5, 1, 2.5, 5, 15, 60}, "component"),
		writeBackTime: f.histogram("batchyard_write_back_seconds",
			"From an attempt's end, which Kubernetes gives in whole seconds, to its record.",
			[]float64{1, 2, 3, 5, 10, 30, 60, 300}, "component"),
	}
}

// A factory makes metrics and registers them.
type factory struct{ promauto.Factory }

func (f factory) gauge(name, help string) prometheus.Gauge {
	return f.NewGauge(prometheus.GaugeOpts{Name: name, Help: help})
}

func (f factory) counter(name, help string, labels ...string) *prometheus.CounterVec {
	return f.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
}

// counterFromZero makes a counter with one label whose values are known. Each series
// starts at zero, so that an alert rule sees its first increase.
func (f factory) counterFromZero(name, help, label string, values []string) *prometheus.CounterVec {
	counter := f.counter(name, help, label)
	for _, value := range values {
		counter.WithLabelValues(value)
	}
	return counter
}

func (f factory) histogram(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
	return f.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
}

// knownMethods are the HTTP methods that get a label of their own. A client can send any word as its method.
var knownMethods = []string{
	http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete,
	http.MethodOptions,
}

// Request counts a reply. route is a pattern, or empty if none matched.
func (m *Metrics) Request(method, route string, code int, took time.Duration) {
	if !slices.Contains(knownMethods, method) {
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
		// The end is by the cluster's clock, which may be ahead of ours.
		delay := max(0, time.Since(attempt.Ended).Seconds())
		m.writeBackTime.WithLabelValues(attempt.Component).Observe(delay)
	}
}

// ScheduleTicked counts one tick. result is Submitted, or one of the few reasons for which a tick is skipped.
func (m *Metrics) ScheduleTicked(component, result string) {
	m.scheduleTicks.WithLabelValues(component, result).Inc()
}

// WebhookTried counts one try.
func (m *Metrics) WebhookTried(component string, arrived bool) {
	m.webhookTries.WithLabelValues(component, resultLabel(arrived)).Inc()
}

// LogCaptured counts one pod's log.
func (m *Metrics) LogCaptured(whole bool) { m.logCaptures.WithLabelValues(resultLabel(whole)).Inc() }

func resultLabel(ok bool) string {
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

// knownReasons are the reasons that get a label of their own.
var knownReasons = []string{
	"",
	batch.ReasonStarting,
	batch.ReasonUnschedulable,
	batch.ReasonImagePull,
	batch.ReasonInvalidImage,
	batch.ReasonMissingSecret,
	batch.ReasonQuotaExceeded,
	batch.ReasonAdmissionDenied,
	batch.ReasonForbidden,
	batch.ReasonThrottled,
	batch.ReasonCreateFailed,
	batch.ReasonHeldByController,
	batch.ReasonPreempted,
	batch.ReasonRetrying,
	batch.ReasonRestarting,
	batch.ReasonRemoving,
	batch.ReasonSuspended,
	batch.ReasonScheduled,
	batch.ReasonExitCode,
	batch.ReasonOOMKilled,
	batch.ReasonDeadlineExceeded,
	batch.ReasonEvicted,
	batch.ReasonStartTimeout,
	batch.ReasonRejected,
	batch.ReasonOrphaned,
	batch.ReasonStopRequested,
	batch.ReasonRestarted,
	batch.ReasonDependencyFailed,
	batch.ReasonToleranceExceeded,
	batch.ReasonNotReady,
	batch.ReasonStartError,
	batch.ReasonInitFailed,
	batch.ReasonInputsNotFetched,
	batch.ReasonOutputsNotStored,
	batch.ReasonProbeFailed,
	batch.ReasonDeleteRefused,
	batch.ReasonRunnerFailed,
}

// Reason gives a reason's label. The cluster can make up any number of its own, and those become "Other".
func Reason(reason string) string {
	if slices.Contains(knownReasons, reason) {
		return reason
	}
	return "Other"
}
