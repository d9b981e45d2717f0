package main

import (
	"context"
	"fmt"
	"time"

	"github.com/batchyard/batchyard/api"
)

// graphTimeout is generous: each link of a chain takes Kubernetes a second.
const graphTimeout = 15 * time.Minute

// graphs runs a long chain and a wide fan-in to success, once each.
func (b *bench) graphs() {
	fmt.Println("\nDependent jobs, POST to all Succeeded")
	b.runGraph("chain of 200", chain(200))
	b.runGraph("fan-in of 2,000", fanIn(2000))
}

func (b *bench) runGraph(title string, jobs graph) {
	s := b.serve()
	defer s.remove()
	ctx, cancel := context.WithTimeout(b.ctx, graphTimeout)
	defer cancel()
	var failures tally
	c := client{ctx: ctx, baseURL: s.apiURL(onlyComponent), tally: &failures}
	request := jobs.request()

	err := catch(func() {
		seconds := timed(func() {
			name := must(c.submit(request))
			check(c.awaitOutcome(name, api.OutcomeSucceeded))
		})
		fmt.Printf("  %s: %.1f s; all %d jobs Succeeded\n", title, seconds, len(jobs))
	})
	check(b.ctx.Err())
	failures.record(err)
	failures.printFailures(title)
}
