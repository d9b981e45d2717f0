// Command bench measures Batchyard beside plain Kubernetes and plain Postgres.
// docs/performance.md gives the method.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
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
	ctx      context.Context
	stack    *localstack.Stack
	dir      string
	binary   string
	rounds   int
	profile  string
	receiver string // of webhooks; empty if nobody listens
	made     int    // namespaces and databases so far
}

func main() {
	log.SetFlags(log.Ltime)
	var b bench
	flag.StringVar(&b.binary, "binary", "bin/batchyard", "the program to measure")
	flag.IntVar(&b.rounds, "rounds", 5, "how many times each row and its baseline run")
	flag.StringVar(&b.profile, "profile-listen", "", "an address at which the server offers its profiles")
	rows := flag.String("rows", "single,posts,bulk,500,2000,same-manifests,scale,default-rates", "the rows to measure")
	listeners := flag.Bool("listeners", true, "send webhooks to a receiver and keep an event stream open")
	flag.Parse()
	if *listeners {
		receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
		defer receiver.Close()
		b.receiver = receiver.URL
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	b.ctx = ctx
	chosen := strings.Split(*rows, ",")
	fast := map[string]func(){
		"single": b.singleJob, "posts": b.posts, "bulk": b.bulk, "scale": b.scale,
		"500":            func() { b.throughput(500, 1.25, "minimal Jobs", minimalJob) },
		"2000":           func() { b.throughput(2000, 1.25, "minimal Jobs", minimalJob) },
		"same-manifests": func() { b.throughput(500, 0, "the same manifests", fullJob) },
	}
	var measures []func()
	for _, name := range chosen {
		if fast[name] != nil {
			measures = append(measures, fast[name])
		} else if name != "default-rates" {
			log.Fatalf("there is no row %q", name)
		}
	}
	err := b.onStack(false, measures...)
	if err == nil && slices.Contains(chosen, "default-rates") {
		fmt.Println("\nWith the controller-manager's and the scheduler's default request rates:")
		err = b.onStack(true, func() { b.throughput(500, 0, "minimal Jobs", minimalJob) })
	}
	if err != nil {
		log.Fatal(err)
	}
}

// A failure ends the run. It travels as a panic, so that the measurements read as plain steps.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[V any](value V, err error) V {
	check(err)
	return value
}

func (b *bench) onStack(defaultRates bool, measures ...func()) (err error) {
	if len(measures) == 0 {
		return nil
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	b.dir = must(os.MkdirTemp("", "batchyard-bench-"))
	defer os.RemoveAll(b.dir)
	b.stack = must(localstack.Start(b.ctx, localstack.Options{
		Dir: b.dir + "/stack", Node: localstack.NodeInstant, DefaultControllerRates: defaultRates, Progress: os.Stderr,
	}))
	defer b.stack.Stop()
	for _, measure := range measures {
		measure()
	}
	return nil
}
