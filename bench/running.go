package main

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/batchyard/batchyard/api"
)

// singleJob measures how long one job takes from its POST to its success.
func (b *bench) singleJob() {
	s := b.serve()
	plainNamespace := b.newNamespace()
	defer s.stop()

	runOurs := func() float64 {
		return timed(func() {
			name := s.submit("/jobs", []byte(`{"payload": "`+payload+`"}`))
			s.awaitSuccess("job", name)
		})
	}
	runPlain := func() float64 { return b.plainJobs(plainNamespace, 1, minimalJob) }
	// A round is the median of several jobs, each of which starts in an empty cluster.
	round := func(runOne func() float64) float64 {
		const jobsPerRound = 5
		return medianOf(jobsPerRound, func() float64 {
			defer b.awaitEmpty(s.namespace, plainNamespace)
			return runOne()
		})
	}
	b.compare(s, row{
		name:     "One job, POST to Succeeded",
		unit:     "s",
		target:   1.05,
		ours:     func() float64 { return round(runOurs) },
		baseline: func() float64 { return round(runPlain) },
	})
}

// throughput measures how long a batch of n jobs takes, against n Jobs that are created directly from
// manifest. It also counts Batchyard's requests to Kubernetes.
func (b *bench) throughput(n int, target float64, against string, manifest func(string) *batchv1.Job) {
	s := b.serve()
	plainNamespace := b.newNamespace()
	defer s.stop()

	request := batchOf(n, api.BatchScheduleDescription{})
	var lastBatch string
	requestsPerJob := map[string][]float64{} // by kind of request, a value for each round
	runBatch := func() float64 {
		before := s.kubernetesRequests()
		seconds := timed(func() {
			lastBatch = s.submit("/batches?jobs=false", request)
			s.awaitSuccess("batch", lastBatch)
		})
		for kind, count := range s.kubernetesRequests() {
			requestsPerJob[kind] = append(requestsPerJob[kind], (count-before[kind])/float64(n))
		}
		return seconds
	}
	b.compare(s, row{
		name:     fmt.Sprintf("%d jobs, POST to all Succeeded, against %s", n, against),
		unit:     "s",
		target:   target,
		ours:     runBatch,
		baseline: func() float64 { return b.plainJobs(plainNamespace, n, manifest) },
		settle:   func() { b.awaitEmpty(s.namespace, plainNamespace) },
	})
	printRequestsPerJob(requestsPerJob)
	s.measureStatusReads(lastBatch)
}

// The kinds of request to Kubernetes. Deletes and log reads clean up after a job, and the target leaves them out.
const (
	requestsToRun    = "running"
	requestsToDelete = "deletes"
	requestsForLogs  = "log reads"
)

func printRequestsPerJob(byKind map[string][]float64) {
	toRun := byKind[requestsToRun]
	fmt.Printf("  Kubernetes requests for each job: %.3f (%.3f to %.3f)%s\n",
		median(toRun), slices.Min(toRun), slices.Max(toRun), verdict(median(toRun), 1.1, false))
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		if kind != requestsToRun {
			fmt.Printf("    apart from those, by the time the last job succeeded, %s: %.2f\n", kind, median(byKind[kind]))
		}
	}
}

// measureStatusReads prints how many requests Kubernetes gets while a client reads a batch's status.
func (s *server) measureStatusReads(batchName string) {
	const reads = 200
	before := s.kubernetesRequests()[requestsToRun]
	for range reads {
		s.get("/batches/" + batchName + "/jobs?limit=1")
	}
	after := s.kubernetesRequests()[requestsToRun]
	fmt.Printf("  Kubernetes requests during %d status reads, health probes included: %g\n", reads, after-before)
}

// requestCounter matches one series in /metrics, and captures its labels and its value.
var requestCounter = regexp.MustCompile(`(?m)^batchyard_kubernetes_requests_total\{(.*)\} (\S+)$`)

// kubernetesRequests reads the counter that the server keeps in its HTTP transport, by kind of request.
func (s *server) kubernetesRequests() map[string]float64 {
	metrics := string(s.call(http.MethodGet, "/metrics", nil))
	counts := map[string]float64{requestsToRun: 0}
	for _, match := range requestCounter.FindAllStringSubmatch(metrics, -1) {
		counts[requestKind(match[1])] += must(strconv.ParseFloat(match[2], 64))
	}
	return counts
}

func requestKind(labels string) string {
	labels = strings.ToLower(labels)
	switch {
	case strings.Contains(labels, `"delete"`):
		return requestsToDelete
	case strings.Contains(labels, `log"`):
		return requestsForLogs
	default:
		return requestsToRun
	}
}
