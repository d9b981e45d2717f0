package main

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/batchyard/batchyard/api"
)

const (
	jobsPerOwner     = 100
	launchesPerRound = 300
	ownersTarget     = 1.5
)

// sharedByOwner has room for about 20 jobs at once, so that nearly every launch must choose among the owners.
var sharedByOwner = component{name: onlyComponent, more: "shareBy: owner, budget: {cpu: 20, memory: 80Gi}, " + defaultRequests}

// defaultRequests spares the server's warning that a job with none would not count. Every batch gives its own.
const defaultRequests = "resources: {requests: {cpu: 1, memory: 1Gi}}"

// ownerSizes are the requests of the owners' jobs, in turn.
var ownerSizes = []api.ResourceList{
	{"cpu": "1", "memory": "1Gi"},
	{"cpu": "500m", "memory": "4Gi"},
	{"cpu": "2", "memory": "2Gi"},
}

// manyOwners checks that a launch takes no longer because many owners wait. It counts all of the
// launcher's time, also that of looks which start nothing, and divides it by the jobs that ran.
func (b *bench) manyOwners() {
	many := b.newQueueOfOwners(1000)
	defer many.remove()
	few := b.newQueueOfOwners(10)
	defer few.remove()

	b.compare(many.server, row{
		name:           "A launch with 1,000 owners and 100,000 queued jobs, against 10 and 1,000",
		unit:           "ms",
		target:         ownersTarget,
		noisy:          true, // most of the time is spent waiting for a core, beside the control plane
		ours:           many.measureLaunches,
		baseline:       few.measureLaunches,
		baselineServer: few.server,
	})
	fmt.Printf("  jobs a second: %.3g against %.3g\n", median(many.rates), median(few.rates))
}

// A queueOfOwners is a paused server on which each owner has one batch.
type queueOfOwners struct {
	*server
	rates []float64 // jobs a second, in each round
}

func (b *bench) newQueueOfOwners(count int) *queueOfOwners {
	var owners []string
	for i := range count {
		owners = append(owners, "owner-"+strconv.Itoa(i))
	}
	q := &queueOfOwners{server: b.serveOwners(owners, sharedByOwner)}
	q.call(http.MethodPost, "/api/v1/pause", nil)
	q.fill()
	return q
}

func (q *queueOfOwners) fill() {
	for i, owner := range q.owners {
		defaults := api.RadixJobComponentConfig{Resources: &api.Resources{Requests: ownerSizes[i%len(ownerSizes)]}}
		q.submitAs(owner, batchOf(jobsPerOwner, api.BatchScheduleDescription{DefaultRadixJobComponentConfig: defaults}))
	}
}

func (s *server) submitAs(owner string, body []byte) {
	request := s.newRequest(http.MethodPost, "/api/v1/batches?jobs=false", body)
	request.Header.Set("Authorization", "Bearer "+owner)
	send(request)
}

// measureLaunches lets some jobs run, and gives the launcher's milliseconds for each.
func (q *queueOfOwners) measureLaunches() float64 {
	// The small queue would run dry, so it begins each round anew.
	if q.counts().Waiting < launchesPerRound*3 {
		q.call(http.MethodPost, "/api/v1/batches/stop", nil)
		q.fill()
	}

	succeededBefore := q.counts().Succeeded
	busyBefore := q.launcherSeconds()
	seconds := timed(func() {
		q.call(http.MethodPost, "/api/v1/unpause", nil)
		q.bench.await("jobs to run", func() bool { return q.counts().Succeeded >= succeededBefore+launchesPerRound })
	})
	q.call(http.MethodPost, "/api/v1/pause", nil)
	busy := q.launcherSeconds() - busyBefore

	q.bench.awaitEmpty(q.namespace)
	q.rates = append(q.rates, launchesPerRound/seconds)
	return 1000 * busy / float64(q.counts().Succeeded-succeededBefore)
}

func (s *server) counts() api.Counts {
	var components []api.Component
	s.getJSON("/components", &components)
	return components[0].Counts
}

func (s *server) launcherSeconds() float64 {
	_, rest, _ := strings.Cut(string(s.call(http.MethodGet, "/metrics", nil)), "\nbatchyard_launcher_busy_seconds_total ")
	value, _, _ := strings.Cut(rest, "\n")
	return must(strconv.ParseFloat(value, 64))
}
