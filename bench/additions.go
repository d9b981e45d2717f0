package main

import (
	"fmt"
	"net/http"

	"github.com/batchyard/batchyard/api"
)

const (
	additionsEachRound = 100
	smallOpenBatch     = 100
	additionsTarget    = 1.25
)

// additions measures a request that adds one job to an open batch. The job depends on one that the batch has.
// The large batch begins just so far below the limit that the last addition fills it.
func (b *bench) additions() {
	s := b.serve()
	defer s.stop()
	open := api.BatchScheduleDescription{Open: true, Suspend: true}
	addTo := func(name string) float64 {
		added := 0
		return 1000 * medianOf(additionsEachRound, func() float64 {
			body := fmt.Sprintf(`{"jobScheduleDescriptions": [{"payload": %q, "dependsOn": [%q]}]}`, payload, jobID(added))
			added++
			return timed(func() { s.call(http.MethodPost, "/api/v1/batches/"+name+"/jobs", []byte(body)) })
		})
	}

	large := s.submit("/batches", batchOf(bulkJobs-b.rounds*noisyFactor*additionsEachRound, open))
	b.compare(s, row{
		name:     "Adding a job to an open batch of nearly 100,000, against one of 100",
		unit:     "ms",
		target:   additionsTarget,
		noisy:    true,
		ours:     func() float64 { return addTo(large) },
		baseline: func() float64 { return addTo(s.submit("/batches", batchOf(smallOpenBatch, open))) },
	})
}
