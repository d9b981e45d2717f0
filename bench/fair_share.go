package main

import (
	"fmt"
	"log"
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/batchyard/batchyard/api"
)

const (
	shareTarget = 0.1 // for how far any owner's share is from the mean, as a part of that
	useTarget   = 0.9

	// shareSettles is longer than any job, so that the first owner's head start is over.
	shareSettles = 25 * time.Second
	shareWindow  = 30 * time.Second
	sampleEvery  = 500 * time.Millisecond
)

var sharedBudget = corev1.ResourceList{"cpu": resource.MustParse("60"), "memory": resource.MustParse("240Gi")}

// A sharer is an owner with more work than it can run.
type sharer struct {
	name         string
	batches      int
	jobsPerBatch int
	priority     int32
	requests     api.ResourceList
	seconds      int // the shortest that a job sleeps; the longest is 8 more
}

// sharers are in the order in which they submit. The first fills the budget before the others come.
var sharers = []sharer{
	{name: "many", batches: 200, jobsPerBatch: 10, priority: 100, requests: api.ResourceList{"cpu": "1500m", "memory": "3Gi"}, seconds: 10},
	{name: "some", batches: 8, jobsPerBatch: 250, requests: api.ResourceList{"cpu": "250m", "memory": "6Gi"}, seconds: 14},
	{name: "one", batches: 1, jobsPerBatch: 2000, requests: api.ResourceList{"cpu": "1", "memory": "1Gi"}, seconds: 12},
}

// fairShare checks that owners hold equal dominant shares of a budget. It goes by the
// pods that Kubernetes shows, so the time from one job's end to the next one's pod counts as unused.
func (b *bench) fairShare() {
	var names []string
	for _, owner := range sharers {
		names = append(names, owner.name)
	}
	budget := fmt.Sprintf("shareBy: owner, budget: {cpu: %s, memory: %s}, %s", sharedBudget.Cpu(), sharedBudget.Memory(), defaultRequests)
	s := b.serveOwners(names, component{name: onlyComponent, more: budget})
	defer s.remove()
	for _, owner := range sharers {
		owner.submit(s)
	}
	sleep(b.ctx, shareSettles)

	var deviations, uses []float64
	shares := map[string][]float64{}
	for round := range b.rounds {
		byOwner, use := s.averageShares()
		for name, share := range byOwner {
			shares[name] = append(shares[name], share)
		}
		deviations = append(deviations, largestDeviation(byOwner))
		uses = append(uses, use)
		log.Printf("Fair share, round %d: %v, with %.3f of the budget used", round+1, byOwner, use)
	}

	fmt.Println("\nThree owners with 1, 8 and 200 batches of unlike jobs, in the worst round")
	fmt.Printf("  farthest from an equal share %.3f%s\n", slices.Max(deviations), verdict(slices.Max(deviations), shareTarget, false))
	fmt.Printf("  part of the budget used %.3f%s\n", slices.Min(uses), verdict(slices.Min(uses), useTarget, true))
	for _, owner := range sharers {
		fmt.Printf("  median dominant share with %d batches: %.3f\n", owner.batches, median(shares[owner.name]))
	}
}

func (o sharer) submit(s *server) {
	for batch := range o.batches {
		request := api.BatchScheduleDescription{
			Priority:                       o.priority,
			DefaultRadixJobComponentConfig: api.RadixJobComponentConfig{Resources: &api.Resources{Requests: o.requests}},
		}
		for job := range o.jobsPerBatch {
			command := []string{"sleep", fmt.Sprint(o.seconds + (batch+job)%9)}
			request.JobScheduleDescriptions = append(request.JobScheduleDescriptions, api.JobScheduleDescription{Command: command})
		}
		s.submitAs(o.name, batchOf(0, request))
	}
}

// averageShares gives each owner's dominant share, and that of all together, averaged over one window.
func (s *server) averageShares() (byOwner map[string]float64, all float64) {
	const samples = int(shareWindow / sampleEvery)
	byOwner = map[string]float64{}
	for range samples {
		sleep(s.bench.ctx, sampleEvery)
		unfinished := metav1.ListOptions{FieldSelector: "status.phase!=Succeeded,status.phase!=Failed"}
		pods := must(s.bench.stack.Client.CoreV1().Pods(s.namespace).List(s.bench.ctx, unfinished)).Items
		all += dominantShare(pods) / float64(samples)
		for _, owner := range sharers {
			isOthers := func(pod corev1.Pod) bool { return pod.Labels["batchyard.io/submitter"] != owner.name }
			byOwner[owner.name] += dominantShare(slices.DeleteFunc(slices.Clone(pods), isOthers)) / float64(samples)
		}
	}
	return byOwner, all
}

func dominantShare(pods []corev1.Pod) float64 {
	var share float64
	for name, limit := range sharedBudget {
		var requested float64
		for _, pod := range pods {
			request := pod.Spec.Containers[0].Resources.Requests[name]
			requested += request.AsApproximateFloat64()
		}
		share = max(share, requested/limit.AsApproximateFloat64())
	}
	return share
}

func largestDeviation(shares map[string]float64) float64 {
	var mean, largest float64
	for _, share := range shares {
		mean += share / float64(len(shares))
	}
	for _, share := range shares {
		largest = max(largest, math.Abs(share-mean)/mean)
	}
	return largest
}
