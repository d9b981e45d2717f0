package main

// This file builds batches whose jobs depend on each other.

import (
	"encoding/json"

	"github.com/batchyard/batchyard/api"
)

// A graph is the jobs of one batch.
type graph []api.JobScheduleDescription

// chain gives n jobs, each of which depends on the one before.
func chain(n int) graph {
	jobs := independentJobs(n)
	for i := 1; i < n; i++ {
		jobs[i].DependsOn = []string{jobID(i - 1)}
	}
	return jobs
}

// fanIn gives n jobs, the last of which depends on all the others.
func fanIn(n int) graph { return twoLayers(n-1, 1) }

// denseLayer gives twice width jobs, with width × width dependencies.
func denseLayer(width int) graph { return twoLayers(width, width) }

// twoLayers makes every job of the second layer depend on every job of the first.
func twoLayers(first, second int) graph {
	jobs := independentJobs(first + second)
	firstIDs := make([]string, first)
	for i := range firstIDs {
		firstIDs[i] = jobID(i)
	}
	for i := first; i < len(jobs); i++ {
		jobs[i].DependsOn = firstIDs
	}
	return jobs
}

func independentJobs(n int) graph {
	jobs := make(graph, n)
	for i := range jobs {
		jobs[i] = api.JobScheduleDescription{JobID: jobID(i), Payload: payload}
	}
	return jobs
}

// request encodes a batch that runs the jobs.
func (g graph) request() []byte {
	return must(json.Marshal(api.BatchScheduleDescription{JobScheduleDescriptions: g}))
}

// suspendedRequest encodes a batch that holds the jobs.
func (g graph) suspendedRequest() []byte {
	return must(json.Marshal(api.BatchScheduleDescription{JobScheduleDescriptions: g, Suspend: true}))
}
