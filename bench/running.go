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

func (b *bench) singleJob() {
	s, plain := b.serve(""), b.newNamespace()
	defer s.stop()
	const jobsPerRound = 5
	settled := func(measure func() float64) func() float64 {
		return func() float64 {
			return medianOf(jobsPerRound, func() float64 {
				defer b.awaitEmpty(s.namespace, plain)
				return measure()
			})
		}
	}
	b.compare(s, row{
		name: "One job, POST to Succeeded", unit: "s", target: 1.05,
		ours: settled(func() float64 {
			return timed(func() { s.awaitSuccess("job", s.submit("/jobs", []byte(`{"payload": "`+payload+`"}`))) })
		}),
		baseline: settled(func() float64 { return b.plainJobs(plain, 1, minimalJob) }),
	})
}

func (b *bench) throughput(n int, target float64, against string, manifest func(string) *batchv1.Job) {
	s, plain := b.serve(""), b.newNamespace()
	defer s.stop()
	request := batchOf(n, api.BatchScheduleDescription{})
	var name string
	perJob := map[string][]float64{}
	b.compare(s, row{
		name: fmt.Sprintf("%d jobs, POST to all Succeeded, against %s", n, against), unit: "s", target: target,
		ours: func() float64 {
			before := s.kubernetesRequests()
			seconds := timed(func() {
				name = s.submit("/batches?jobs=false", request)
				s.awaitSuccess("batch", name)
			})
			for kind, count := range s.kubernetesRequests() {
				perJob[kind] = append(perJob[kind], (count-before[kind])/float64(n))
			}
			return seconds
		},
		baseline: func() float64 { return b.plainJobs(plain, n, manifest) },
		settle:   func() { b.awaitEmpty(s.namespace, plain) },
	})

	own := perJob[running]
	fmt.Printf("  Kubernetes requests for each job: %.3f (%.3f to %.3f)%s\n", median(own), slices.Min(own), slices.Max(own), verdict(median(own), 1.1, false))
	for _, kind := range slices.Sorted(maps.Keys(perJob)) {
		if kind != running {
			fmt.Printf("    apart from those, by the time the last job succeeded, %s: %.2f\n", kind, median(perJob[kind]))
		}
	}
	const reads = 200
	before := s.kubernetesRequests()[running]
	for range reads {
		s.get("/batches/" + name + "/jobs?limit=1")
	}
	fmt.Printf("  Kubernetes requests during %d status reads, health probes included: %g\n", reads, s.kubernetesRequests()[running]-before)
}

const running = "running"

var requestCounter = regexp.MustCompile(`(?m)^batchyard_kubernetes_requests_total\{(.*)\} (\S+)$`)

// kubernetesRequests reads the counter that the server keeps in its HTTP transport.
func (s *server) kubernetesRequests() map[string]float64 {
	counts := map[string]float64{running: 0}
	for _, match := range requestCounter.FindAllStringSubmatch(string(s.call(http.MethodGet, "/metrics", nil)), -1) {
		kind := running
		switch labels := strings.ToLower(match[1]); {
		case strings.Contains(labels, `"delete"`):
			kind = "deletes"
		case strings.Contains(labels, `log"`):
			kind = "log reads"
		}
		counts[kind] += must(strconv.ParseFloat(match[2], 64))
	}
	return counts
}
