package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"time"

	"github.com/batchyard/batchyard/api"
)

const (
	growthTarget  = 15              // for the ratio of the times, when the work is ten times as much
	growthTimeout = 3 * time.Minute // for all the steps on one graph

	// disableAutovacuum keeps a database without statistics. A plan that is good
	// only after ANALYZE would otherwise show in some rounds and not in others.
	disableAutovacuum = `
		DO $$
		DECLARE name text;
		BEGIN
			FOR name IN SELECT relid::regclass FROM pg_stat_user_tables JOIN pg_class ON oid = relid WHERE relkind = 'r' LOOP
				EXECUTE 'ALTER TABLE ' || name || ' SET (autovacuum_enabled = false)';
			END LOOP;
		END $$`
)

// A growthCase is one kind of graph at two sizes. The large one has ten times the dependencies.
type growthCase struct {
	title        string
	build        func(size int) graph
	small, large int
}

var growthCases = []growthCase{
	{title: "A chain of 10,000 against 1,000", build: chain, small: 1_000, large: 10_000},
	{title: "A fan-in of 100,000 against 10,000", build: fanIn, small: 10_000, large: 100_000},
	{title: "A dense layer of 1,000 by 1,000 against 316 by 316", build: denseLayer, small: 316, large: 1_000},
}

// stepSeconds is how long each of growthSteps took on one graph.
type stepSeconds map[string]float64

var growthSteps = []string{"submit", "read", "stop"}

// growth checks that the time to submit, read and stop a graph grows no faster than the graph.
func (b *bench) growth() {
	for _, c := range growthCases {
		b.compareSizes(c)
	}
}

// compareSizes measures both sizes in each round, and prints the result. A round that fails is left out of the times.
func (b *bench) compareSizes(c growthCase) {
	var failures tally
	var smallRounds, largeRounds []stepSeconds
	for round := range b.rounds {
		err := catch(func() {
			small := b.measureGraph(c.build(c.small), &failures)
			large := b.measureGraph(c.build(c.large), &failures)
			smallRounds = append(smallRounds, small)
			largeRounds = append(largeRounds, large)
			log.Printf("%s, round %d: %.3g against %.3g s", c.title, round+1, inStepOrder(large), inStepOrder(small))
		})
		check(b.ctx.Err())
		failures.record(err)
	}

	fmt.Printf("\n%s\n", c.title)
	if len(largeRounds) > 0 {
		for _, step := range growthSteps {
			printGrowth(step, smallRounds, largeRounds)
		}
	}
	failures.printFailures("requests or rounds")
}

func inStepOrder(seconds stepSeconds) []float64 {
	var values []float64
	for _, step := range growthSteps {
		values = append(values, seconds[step])
	}
	return values
}

func printGrowth(step string, smallRounds, largeRounds []stepSeconds) {
	var small, large, ratios []float64
	for round := range largeRounds {
		small = append(small, smallRounds[round][step])
		large = append(large, largeRounds[round][step])
		ratios = append(ratios, large[round]/small[round])
	}
	fmt.Printf("  %-6s %.3g s against %.3g s; %s\n", step, median(large), median(small), describeRatios(ratios, growthTarget, false))
}

// measureGraph times each step on a new server and database.
func (b *bench) measureGraph(jobs graph, failures *tally) stepSeconds {
	s := b.serve()
	defer s.remove()
	b.sql(s.databaseURL, disableAutovacuum)
	ctx, cancel := context.WithTimeout(b.ctx, growthTimeout)
	defer cancel()
	c := client{ctx: ctx, baseURL: s.apiURL(onlyComponent), tally: failures}

	// A new server has yet to open its connections and start its worker.
	// That would add to the small graph's times, and flatter the ratios.
	timeSteps(c, chain(2))
	return timeSteps(c, jobs)
}

// timeSteps submits the jobs suspended, reads them all, and stops them.
func timeSteps(c client, jobs graph) stepSeconds {
	request := jobs.suspendedRequest()
	seconds := stepSeconds{}
	var name string
	seconds["submit"] = timed(func() { name = must(c.submit(request)) })

	var reply []byte
	seconds["read"] = timed(func() { reply = must(c.send(http.MethodGet, "/batches/"+name, nil)) })
	var status api.BatchStatus
	check(json.Unmarshal(reply, &status))
	if len(status.JobStatuses) != len(jobs) {
		check(fmt.Errorf("reading %s gave %d of its %d jobs", name, len(status.JobStatuses), len(jobs)))
	}

	seconds["stop"] = timed(func() { check(c.stopAndWait(name)) })
	return seconds
}
