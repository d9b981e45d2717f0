package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/batchyard/batchyard/api"
)

// The rows of this file run real programs, on the process node.

const (
	// runnerCount is the batches' maxParallel, and the number of processes that xargs runs at once.
	runnerCount = 16

	shortJobs = 10_000

	// ownPodJobs is how many jobs the baselines with a pod for each job run. They are compared job for job.
	ownPodJobs = 500
)

// sharedBatch describes n jobs of one command, each with an id and a payload, for runnerCount runners.
func sharedBatch(n int, command ...string) []byte {
	request := api.BatchScheduleDescription{ReusePods: new(true), MaxParallel: runnerCount}
	request.DefaultRadixJobComponentConfig.Command = command
	return batchOf(n, request)
}

// runToSuccess gives the seconds from a batch's POST until all its jobs have succeeded.
func (s *server) runToSuccess(request []byte) float64 {
	return timed(func() { s.awaitSuccess("batch", s.submit("/batches?jobs=false", request)) })
}

// runnersAgainstXargs also counts the requests to Kubernetes, up to the end of the clean-up.
func (b *bench) runnersAgainstXargs() {
	s := b.serve()
	defer s.remove()

	request := sharedBatch(shortJobs, "true")
	var requestsPerJob []float64
	var before float64
	measured := false
	b.compare(s, row{
		name:   fmt.Sprintf("%d jobs of `true` in %d shared pods, against xargs", shortJobs, runnerCount),
		unit:   "s",
		target: 3,
		ours: func() float64 {
			before = sum(s.kubernetesRequests())
			measured = true
			return s.runToSuccess(request)
		},
		baseline: func() float64 { return b.xargs(shortJobs) },
		settle: func() {
			b.awaitEmpty(s.namespace)
			if measured {
				requestsPerJob = append(requestsPerJob, (sum(s.kubernetesRequests())-before)/shortJobs)
			}
			measured = false
		},
	})
	fmt.Printf("  Kubernetes requests for each job, with deletes and health probes: %.4f (%.4f to %.4f)%s\n",
		median(requestsPerJob), slices.Min(requestsPerJob), slices.Max(requestsPerJob),
		verdict(median(requestsPerJob), 0.01, false))
}

func sum(counts map[string]float64) float64 {
	var total float64
	for _, count := range counts {
		total += count
	}
	return total
}

// xargs gives the seconds that it takes to run `true` n times.
func (b *bench) xargs(n int) float64 {
	cmd := exec.CommandContext(b.ctx, "xargs", "-P"+strconv.Itoa(runnerCount), "-n1", "true")
	cmd.Stdin = strings.NewReader(strings.Repeat("job\n", n))
	return timed(func() { check(cmd.Run()) })
}

// runnersAgainstOwnPods compares the rates of the same jobs with and without reusePods.
func (b *bench) runnersAgainstOwnPods() {
	s := b.serve()
	defer s.remove()

	var ownPods api.BatchScheduleDescription
	ownPods.DefaultRadixJobComponentConfig.Command = []string{"true"}
	b.compare(s, row{
		name:     fmt.Sprintf("%d jobs of `true` in shared pods, against %d in pods of their own", shortJobs, ownPodJobs),
		unit:     "jobs/s",
		target:   20,
		atLeast:  true,
		ours:     func() float64 { return shortJobs / s.runToSuccess(sharedBatch(shortJobs, "true")) },
		baseline: func() float64 { return ownPodJobs / s.runToSuccess(batchOf(ownPodJobs, ownPods)) },
		settle:   func() { b.awaitEmpty(s.namespace) },
	})
}

// runnersAgainstBareJobs is for a stack with the default request rates.
func (b *bench) runnersAgainstBareJobs() {
	s := b.serve()
	plainNamespace := b.newNamespace()
	defer s.remove()

	// The controller's burst makes a short run look faster than it is, which favours the baseline.
	const bareJobs = 200
	b.compare(s, row{
		name:     fmt.Sprintf("%d jobs of `true` in shared pods, against %d bare Jobs", shortJobs, bareJobs),
		unit:     "jobs/s",
		target:   100,
		atLeast:  true,
		ours:     func() float64 { return shortJobs / s.runToSuccess(sharedBatch(shortJobs, "true")) },
		baseline: func() float64 { return bareJobs / b.plainJobs(plainNamespace, bareJobs, jobOfTrue) },
		settle:   func() { b.awaitEmpty(s.namespace, plainNamespace) },
	})
}

// runnersAgainstIdeal measures what Batchyard adds to jobs that use no CPU.
func (b *bench) runnersAgainstIdeal() {
	s := b.serve()
	defer s.remove()

	const jobs = 2000
	const seconds = 0.5
	b.compare(s, row{
		name:     fmt.Sprintf("%d jobs of `sleep %g` in %d shared pods, against the ideal", jobs, seconds, runnerCount),
		unit:     "s",
		target:   1.07,
		ours:     func() float64 { return s.runToSuccess(sharedBatch(jobs, "sleep", fmt.Sprint(seconds))) },
		baseline: func() float64 { return jobs * seconds / runnerCount },
		settle:   func() { b.awaitEmpty(s.namespace) },
	})
}

// runnersAtScale compares the time for each job in the largest batch with that in one of a tenth of the size.
func (b *bench) runnersAtScale() {
	s := b.serve()
	defer s.remove()

	millisecondsPerJob := func(n int) float64 { return 1000 * s.runToSuccess(sharedBatch(n, "true")) / float64(n) }
	b.compare(s, row{
		name:     fmt.Sprintf("%d jobs of `true` in shared pods, against %d", 10*shortJobs, shortJobs),
		unit:     "ms for each job",
		target:   1.2,
		ours:     func() float64 { return millisecondsPerJob(10 * shortJobs) },
		baseline: func() float64 { return millisecondsPerJob(shortJobs) },
		settle:   func() { b.awaitEmpty(s.namespace) },
	})
	peak := s.mebibytes("VmHWM")
	fmt.Printf("  The server's peak memory: %.0f MiB%s\n", peak, verdict(peak, 200, false))
}

// runnersWrites counts what Postgres writes for each job in shared pods.
func (b *bench) runnersWrites() {
	s := b.serve()
	defer s.remove()

	name := fmt.Sprintf("%d jobs of `true` in %d shared pods, from submit to release", shortJobs, runnerCount)
	s.countWrites(name, shortJobs, func() { s.runToSuccess(sharedBatch(shortJobs, "true")) })
	b.awaitEmpty(s.namespace)
}
