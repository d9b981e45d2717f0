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
	"github.com/batchyard/batchyard/internal/localstack/runnerbuild"
)

// A bench is one run's stack and settings.
type bench struct {
	ctx            context.Context
	stack          *localstack.Stack
	dir            string // for the stack's data and the servers' configuration files
	binary         string // the batchyard program
	rounds         int    // how many times each row and its baseline run
	clusterJobs    int    // the size of the batch in the row "clusters"
	profileAddress string // where the server offers its profiles; empty for nowhere
	webhookURL     string // empty if no webhooks are sent and no event stream is kept open
	namesMade      int    // how many names newName has given out
}

const defaultRows = "single,posts,bulk,additions,writes,500,2000,same-manifests,scale,neighbours,growth,graphs,default-rates,clusters," +
	"runners,runners-own-pods,runners-sleep,runners-scale,runners-writes,runners-default-rates," +
	"files,files-shared,fan-in,fair-share,owners"

func main() {
	log.SetFlags(log.Ltime)
	var b bench
	flag.StringVar(&b.binary, "binary", "bin/batchyard", "the program to measure")
	flag.IntVar(&b.rounds, "rounds", 5, "how many times each row and its baseline run")
	flag.IntVar(&b.clusterJobs, "cluster-jobs", 500, "how many jobs the row clusters runs")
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

// A setup is a kind of stack, with the rows that run on it.
type setup struct {
	heading      string
	node         localstack.NodeKind
	clusters     int  // 0 for one
	defaultRates bool // the controller-manager's and the scheduler's request rates are not raised
	rows         map[string]func()
}

func (b *bench) setups() []setup {
	return []setup{
		{heading: "On the instant node", node: localstack.NodeInstant, rows: b.instantRows()},
		{
			heading:      "On the instant node, at the control plane's default request rates",
			node:         localstack.NodeInstant,
			defaultRates: true,
			rows:         map[string]func(){"default-rates": func() { b.throughput(500, noTarget, "minimal Jobs", minimalJob) }},
		},
		{
			heading:      "On two control planes with instant nodes, at their default request rates",
			node:         localstack.NodeInstant,
			clusters:     2,
			defaultRates: true,
			rows:         map[string]func(){"clusters": b.twoClusters},
		},
		{
			heading: "On the process node",
			node:    localstack.NodeProcess,
			rows: map[string]func(){
				"runners":          b.runnersAgainstXargs,
				"runners-own-pods": b.runnersAgainstOwnPods,
				"runners-sleep":    b.runnersAgainstIdeal,
				"runners-scale":    b.runnersAtScale,
				"runners-writes":   b.runnersWrites,
				"files":            b.largeFile,
				"files-shared":     b.sharedFile,
				"fan-in":           b.fanIn,
				"fair-share":       b.fairShare,
			},
		},
		{
			heading:      "On the process node, at the control plane's default request rates",
			node:         localstack.NodeProcess,
			defaultRates: true,
			rows:         map[string]func(){"runners-default-rates": b.runnersAgainstBareJobs},
		},
	}
}

func (b *bench) instantRows() map[string]func() {
	rows := map[string]func(){
		"single":         b.singleJob,
		"posts":          b.posts,
		"bulk":           b.bulk,
		"additions":      b.additions,
		"writes":         b.writes,
		"scale":          b.scale,
		"neighbours":     func() { b.neighbours(loads...) },
		"growth":         b.growth,
		"graphs":         b.graphs,
		"owners":         b.manyOwners,
		"500":            func() { b.throughput(500, 1.25, "minimal Jobs", minimalJob) },
		"2000":           func() { b.throughput(2000, 1.25, "minimal Jobs", minimalJob) },
		"same-manifests": func() { b.throughput(500, noTarget, "the same manifests", fullJob) },
	}
	for _, l := range loads {
		rows["neighbours:"+l.name] = func() { b.neighbours(l) }
	}
	return rows
}

// run measures the chosen rows, and prints the results.
func (b *bench) run(chosen []string) error {
	setups := b.setups()
	var known []string
	for _, s := range setups {
		known = append(known, slices.Sorted(maps.Keys(s.rows))...)
	}
	for _, name := range chosen {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no row %q; choose from %s", name, strings.Join(known, ", "))
		}
	}

	for _, s := range setups {
		var measures []func()
		for _, name := range chosen {
			if measure, found := s.rows[name]; found {
				measures = append(measures, measure)
			}
		}
		if err := b.onStack(s, measures...); err != nil {
			return err
		}
	}
	return nil
}

// onStack starts Postgres and Kubernetes, runs the measures, and returns the failure that ended them, if any.
func (b *bench) onStack(s setup, measures ...func()) error {
	if len(measures) == 0 {
		return nil
	}
	fmt.Printf("\n%s:\n", s.heading)
	return catch(func() {
		b.dir = must(os.MkdirTemp("", "batchyard-bench-"))
		defer os.RemoveAll(b.dir)
		b.stack = must(localstack.Start(b.ctx, localstack.Options{
			Dir:                    b.dir + "/stack",
			Node:                   s.node,
			Clusters:               s.clusters,
			Runner:                 must(runnerbuild.Build(b.ctx, b.dir)),
			DefaultControllerRates: s.defaultRates,
			Progress:               os.Stderr,
		}))
		defer b.stack.Stop()
		for _, measure := range measures {
			measure()
		}
	})
}
