// Command bench measures Batchyard beside plain Kubernetes and plain Postgres.
// docs/performance.md gives the method.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/internal/localstack"
)

// A bench is one run's stack and settings.
type bench struct {
	ctx            context.Context
	stack          *localstack.Stack
	dir            string // for the stack's data and the servers' configuration files
	binary         string // the batchyard program
	rounds         int    // how many times each row and its baseline run
	profileAddress string // where the server offers its profiles; empty for nowhere
	webhookURL     string // empty if no webhooks are sent and no event stream is kept open
	namesMade      int    // how many names newName has given out
}

const defaultRows = "single,posts,bulk,500,2000,same-manifests,scale,neighbours,growth,graphs,default-rates"

func main() {
	log.SetFlags(log.Ltime)
	var b bench
	flag.StringVar(&b.binary, "binary", "bin/batchyard", "the program to measure")
	flag.IntVar(&b.rounds, "rounds", 5, "how many times each row and its baseline run")
	flag.StringVar(&b.profileAddress, "profile-listen", "", "an address at which the server offers its profiles")
	rows := flag.String("rows", defaultRows, "the rows to measure; neighbours:NAME picks one load of that row")
	listeners := flag.Bool("listeners", true, "send webhooks to a receiver and keep an event stream open")
	flag.Parse()
	if *listeners {
		receiver := httptest.NewServer(http.HandlerFunc(discardWebhook))
		defer receiver.Close()
		b.webhookURL = receiver.URL
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	b.ctx = ctx
	if err := b.run(strings.Split(*rows, ",")); err != nil {
		log.Fatal(err)
	}
}

func discardWebhook(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }

// defaultRatesRow needs a stack of its own, and runs last. All other rows share
// a stack whose controller-manager and scheduler have their request rates raised.
const defaultRatesRow = "default-rates"

// run measures the chosen rows, and prints the results.
func (b *bench) run(chosen []string) error {
	rows := map[string]func(){
		"single":         b.singleJob,
		"posts":          b.posts,
		"bulk":           b.bulk,
		"scale":          b.scale,
		"neighbours":     func() { b.neighbours(loads...) },
		"growth":         b.growth,
		"graphs":         b.graphs,
		"500":            func() { b.throughput(500, 1.25, "minimal Jobs", minimalJob) },
		"2000":           func() { b.throughput(2000, 1.25, "minimal Jobs", minimalJob) },
		"same-manifests": func() { b.throughput(500, noTarget, "the same manifests", fullJob) },
	}
	for _, l := range loads {
		rows["neighbours:"+l.name] = func() { b.neighbours(l) }
	}
	var measures []func()
	for _, name := range chosen {
		if name == defaultRatesRow {
			continue
		}
		measure, known := rows[name]
		if !known {
			return fmt.Errorf("there is no row %q; choose from %s, %s",
				name, strings.Join(slices.Sorted(maps.Keys(rows)), ", "), defaultRatesRow)
		}
		measures = append(measures, measure)
	}
	if err := b.onStack(false, measures...); err != nil {
		return err
	}

	if !slices.Contains(chosen, defaultRatesRow) {
		return nil
	}
	fmt.Println("\nWith the controller-manager's and the scheduler's default request rates:")
	return b.onStack(true, func() { b.throughput(500, noTarget, "minimal Jobs", minimalJob) })
}

// onStack starts Postgres and Kubernetes, runs the measures, and returns the failure that ended them, if any.
func (b *bench) onStack(defaultRates bool, measures ...func()) error {
	if len(measures) == 0 {
		return nil
	}
	return catch(func() {
		b.dir = must(os.MkdirTemp("", "batchyard-bench-"))
		defer os.RemoveAll(b.dir)
		b.stack = must(localstack.Start(b.ctx, localstack.Options{
			Dir:                    b.dir + "/stack",
			Node:                   localstack.NodeInstant,
			DefaultControllerRates: defaultRates,
			Progress:               os.Stderr,
		}))
		defer b.stack.Stop()
		for _, measure := range measures {
			measure()
		}
	})
}
