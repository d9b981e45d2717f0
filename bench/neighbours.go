package main

import (
	"context"
	"fmt"
	"log"
	"slices"
	"time"
)

const (
	neighbourTarget = 2               // for the ratio of the slowest batch beside a load to the median batch alone
	aloneTime       = 5 * time.Second // enough to start two or three batches
	loadTimeout     = 5 * time.Minute // for a load and its preparation
)

// A neighbourResult gathers all the rounds of one load.
type neighbourResult struct {
	alone, beside quietTimes
	readyzSeconds []float64

	// These have a value for each round.
	ratios      []float64
	loadSeconds []float64

	quiet, readyz, busy tally
}

// neighbours measures how much each load in one component delays the work of another.
func (b *bench) neighbours(chosen ...load) {
	for _, l := range chosen {
		var result neighbourResult
		for round := range b.rounds {
			log.Printf("neighbours:%s, round %d", l.name, round+1)
			err := catch(func() { b.measureBeside(l, &result) })
			check(b.ctx.Err())
			result.busy.record(err)
		}
		fmt.Printf("\nA two-job dependent batch beside %s (neighbours:%s)\n", l.title, l.name)
		result.printTimes()
		result.printFailures()
	}
}

// measureBeside adds one round to the result, on a new server and database.
func (b *bench) measureBeside(l load, result *neighbourResult) {
	s := b.serveComponents(component{name: "quiet"}, component{name: "busy", maxQueued: l.maxQueued})
	defer s.remove()
	root := client{ctx: b.ctx, baseURL: "http://" + s.address, tally: &result.readyz}
	finishReadyz := probe(probeReadyz).repeat(root, readyzPause)
	defer func() { result.readyzSeconds = append(result.readyzSeconds, finishReadyz()...) }()

	quiet := client{ctx: b.ctx, baseURL: s.apiURL("quiet"), tally: &result.quiet}
	user := newQuietUser(quiet, l.gzipQuiet)
	alone := user.measureDuring(func() { sleep(b.ctx, aloneTime) })

	loadCtx, cancel := context.WithTimeout(b.ctx, loadTimeout)
	defer cancel()
	run := l.prepare(client{ctx: loadCtx, baseURL: s.apiURL("busy"), tally: &result.busy})
	var loadSeconds float64
	beside := user.measureDuring(func() {
		// What the quiet component saw still counts if the load fails.
		loadSeconds = timed(func() { result.busy.record(catch(run)) })
	})

	// The slowest batch is judged. A stall holds up only one batch, however long it lasts, so a median would hide it.
	slowest := slices.Max(beside.batches)
	result.ratios = append(result.ratios, slowest/median(alone.batches))
	result.loadSeconds = append(result.loadSeconds, loadSeconds)
	result.alone.add(alone)
	result.beside.add(beside)
	log.Printf("batches took %.3g s, against %.3g s alone; the load lasted %.3g s", beside.batches, alone.batches, loadSeconds)
}

func (r *neighbourResult) printTimes() {
	if len(r.ratios) == 0 {
		return // no round got as far as its load
	}
	fmt.Printf("  slowest batch: %s\n", describeRatios(r.ratios, neighbourTarget, false))
	r.beside.print("beside")
	r.alone.print("alone")
	fmt.Printf("  the load lasted %.1f s (%.1f to %.1f); slowest /readyz %.0f ms\n",
		median(r.loadSeconds), slices.Min(r.loadSeconds), slices.Max(r.loadSeconds), 1000*slices.Max(r.readyzSeconds))
}

func (t *quietTimes) print(label string) {
	fmt.Printf("  %-6s %d batches, median %.2f s, worst %.2f s; %d status reads, median %.1f ms, worst %.0f ms\n", label,
		len(t.batches), median(t.batches), slices.Max(t.batches),
		len(t.reads), 1000*median(t.reads), 1000*slices.Max(t.reads))
}

func (r *neighbourResult) printFailures() {
	outcome := "met"
	if r.quiet.failed+r.readyz.failed+r.busy.failed > 0 {
		outcome = "MISSED"
	}
	fmt.Printf("  failures: quiet %d, /readyz %d, load %d, target 0: %s; heavy requests retried after 429: %d\n",
		r.quiet.failed, r.readyz.failed, r.busy.failed, outcome, r.busy.retried)
	r.quiet.printFailures("in the quiet component")
	r.readyz.printFailures("/readyz")
	r.busy.printFailures("in the load or its set-up")
}
