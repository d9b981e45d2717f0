// Package store holds all of Batchyard's SQL, with one method for each change
// of state. It is part of the program and not a library.
//
// The server calls the methods of [Store]. The worker calls those of [Leader], whose
// writes fail once another replica has taken the lease. The rules that they apply
// are in internal/batch, and the tables are in migrations.
//
// Start with tx.go, which runs every transaction, and then edit.go and save.go. An edit is
// the one way in which a stored batch changes: it locks the batch, loads some of its jobs,
// applies the rules, and derives counters, queue entries and events from the difference.
//
// The database and its rows:
//
//	store.go, connect.go    opening the store; pools, passwords and failover
//	migrate*.go             bringing the schema up to date
//	tx.go, errors.go        transactions; refusals and outages
//	admission.go            the lines in which slow requests wait before they take a connection
//	rows.go                 the columns of batches, jobs, attempts and specs
//	table.go, fields.go     the statements and encodings that are built from those columns
//	load.go, bulk.go        finding batches and jobs; inserting many rows with COPY
//	scope.go                confining a request to one owner's batches
//	edit.go, save.go        changing batches
//	revisions.go, spec_summaries.go, until_conditions.go
//	                        settings and conditions that edits look up
//	component_counts.go, until_metrics.go
//	                        totals that edits keep up to date
//	pubsub.go               waking loops, on this replica and the others
//
// Requests that change something:
//
//	draft.go, submit*.go    submitting batches
//	open_batches.go         adding jobs to an open batch, and closing it
//	new_jobs.go             the rows of new jobs, for both of those and for a scale-up
//	requests.go             what all requests share; suspending, updating and deleting
//	requests_all.go         requests on all of a component's batches
//	selection*.go           requests on all that matches a selector or a submitter
//	stop.go, restart*.go    stopping and restarting
//	pause.go                holding a whole component
//	schedules.go            setting, suspending and deleting schedules; their rows are in schedule_rows.go
//	schedule_runs.go        submitting a schedule's run, at a tick or by request
//	report.go               a job's report on itself
//	idempotency.go          answering a repeated request with its first reply
//	max_queued.go           the limit on a component's queued jobs
//
// Requests that read:
//
//	read*.go                one job or batch, and why a job is queued
//	list*.go                lists, with their filters, search and paging
//	schedule_reads.go       schedules, with their latest runs
//	wait_counts.go          the counts that decide a wait
//	batch_copy.go           the request that would submit a job or batch again
//	logs.go                 the stored ends of pods' logs, which the worker also writes here
//	deleted_ids.go          the ids of what was deleted lately
//	job_tokens.go           the tokens with which jobs call the API
//	budget_use.go           what the budgets have in use
//	stats.go                the figures of the whole installation
//
// The worker:
//
//	lease.go                who leads, and the fencing of its writes
//	cluster_binding.go      the namespace that each cluster's name stands for
//	clusters.go, moves.go   their health and load; taking stuck attempts out of them
//	lanes.go, contenders*.go
//	                        the queue, and reading its front
//	live_load.go, demands.go
//	                        what the live attempts hold, and what queued jobs would request
//	reservations.go, live_parents.go
//	                        the room that is kept for large jobs, and the children that may use it
//	claim.go                giving queued jobs their attempts
//	launch_spec.go, *_secrets.go
//	                        what is needed to create an attempt's Job
//	attempts.go, retained_attempts.go
//	                        observing and releasing attempts
//	turns.go, set_aside.go  finding the batches that have work; those on which it keeps failing
//	backlog.go              carrying batch-wide requests to their jobs; ending backoffs and waits for startAt
//	*_dependencies.go       carrying results to the batches and jobs that wait for them
//	schedule_ticks.go       finding the schedules that are due, and dealing with their ticks
//	cron.go                 what is special about a component's cron
//	cleanup.go              deleting removed and expired rows
//
// Runners, for batches that reuse pods:
//
//	runners.go              their rows; claiming and observing them
//	exchange*.go            taking a runner's result and giving it a job, with spec_rows.go
//	runner_watch.go         telling a runner to stop its job, or to send its log
//	runner_review.go        the worker's look at all runners, twice a second
//	runner_logs.go, runner_tokens.go
//	                        their jobs' logs; the tokens with which they call
//	first_release.go        refusing them, and files, while a replica of 1.0.0 runs
//
// Files:
//
//	blobs.go, blob_*.go     their bytes, in Postgres or a bucket; freeing those
//	inputs.go               uploads, and the batches that keep them
//	job_inputs.go           which files a job's token may fetch
//	outputs.go              what attempts have written
//	upstream.go             the results and outputs that a dependant gets
//
// Usage:
//
//	usage_entries.go        recording what ended attempts consumed
//	usage_sums.go           moving that to the daily sums and the counters
//	usage_read.go           reading those, together with what is live
//
// Events and webhooks:
//
//	events_write.go         recording what an edit did, and putting changes in order
//	events_read.go          reading pages of changes
//	events_cache.go         the changes that need not be decoded again
//	events_watch.go         waking the waits and streams that a change concerns
//	events_follow.go, events_recent.go
//	                        one stream's reader, and the changes that streams share in memory
//	webhook_notifier.go     turning changes into deliveries
//	webhook_deferred.go     the changes that are slow or fail, and wait for their batch's turn
//	webhook_deliveries.go   the deliveries that are due, have failed or are sent again
package store

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/semaphore"

	"github.com/batchyard/batchyard/internal/metrics"
)

// Options say where the data is.
type Options struct {
	URL string
	// PasswordFile, if set, is read for each new connection, and wins over a password in URL.
	PasswordFile string
	Schema       string // the connection's own if empty
	Logger       *slog.Logger
	Metrics      *metrics.Metrics // optional
	// Bucket gives the one that is configured now. If it is nil or gives nil, new files are kept in Postgres.
	Bucket func() Bucket
	// UsageLabels gives the labels by which usage is summed now. It may be nil.
	UsageLabels func() []string
	// AdmissionTimeout is how long a request may wait behind others before it is refused as Busy. 0 is a minute.
	AdmissionTimeout time.Duration
}

// A Store is one replica's access to the database.
type Store struct {
	requestPool *pgxpool.Pool
	workerPool  *pgxpool.Pool
	pingPool    *pgxpool.Pool
	admission   *admission
	bucketNow   func() Bucket // may be nil; read it through bucket
	log         *slog.Logger
	metrics     *metrics.Metrics

	usageLabelsNow func() []string // may be nil; read it through usageLabels

	installation string // see Installation
	tokenKey     []byte // signs the tokens of jobs

	signals *signals
	feed    *feed

	submissions chan *submission // small submits on their way to a shared transaction
	submitters  atomic.Int32     // callers whose submit is in a group, or waiting for the next

	exchanges  *exchangeLines
	runnerNews *runnerNews

	spareMemory *semaphore.Weighted // for uploads; see blob_buffers.go

	// jobsMayBePinned means that queued jobs may ask for a cluster, even if this replica knows only the default one.
	jobsMayBePinned atomic.Bool

	queueCache queueCache
	revisions  sync.Map // by name; they never change
	conditions conditionCache

	// A wait on a broad selector is slow, and so is a stream that is far behind.
	// Each kind of read has its own slot, so that it delays only its own kind.
	namedWaitSlot    readSlot
	selectorWaitSlot readSlot
	catchUpSlot      readSlot

	// Close ends the background goroutines with these.
	stop       context.CancelFunc
	stopped    <-chan struct{}
	background sync.WaitGroup
}

// Open migrates the database and connects to it.
func Open(ctx context.Context, options Options) (*Store, error) {
	config, err := poolConfig(options)
	if err != nil {
		return nil, err
	}
	if err := migrateWhenWritable(ctx, options); err != nil {
		return nil, err
	}
	requestPool, workerPool, pingPool, err := openPools(ctx, config)
	if err != nil {
		return nil, err
	}
	admissionTimeout := cmp.Or(options.AdmissionTimeout, defaultAdmissionTimeout)

	// The background goroutines outlive ctx, and run until Close.
	untilClosed, stop := context.WithCancel(context.Background())
	s := &Store{
		requestPool:      requestPool,
		workerPool:       workerPool,
		pingPool:         pingPool,
		admission:        newAdmission(int(config.MaxConns), admissionTimeout),
		bucketNow:        options.Bucket,
		usageLabelsNow:   options.UsageLabels,
		log:              cmp.Or(options.Logger, slog.Default()),
		metrics:          cmp.Or(options.Metrics, metrics.New()),
		signals:          newSignals(),
		feed:             newFeed(),
		submissions:      make(chan *submission),
		spareMemory:      semaphore.NewWeighted(spareBytes),
		runnerNews:       newRunnerNews(),
		conditions:       newConditionCache(),
		namedWaitSlot:    newReadSlot(),
		selectorWaitSlot: newReadSlot(),
		catchUpSlot:      newReadSlot(),
		stop:             stop,
		stopped:          untilClosed.Done(),
	}
	s.exchanges = newExchangeLines(untilClosed, s, int(config.MaxConns))
	if err := s.loadInstallation(ctx); err != nil {
		s.Close()
		return nil, fmt.Errorf("read the installation: %w", err)
	}
	s.background.Go(func() { s.listen(untilClosed, options) })
	s.background.Go(func() { s.broadcast(untilClosed) })
	s.background.Go(func() { s.followRunnerNews(untilClosed) })
	s.background.Go(func() { s.followFeed(untilClosed) })
	s.background.Go(func() { s.commitSubmissions(untilClosed) })
	return s, nil
}

// loadInstallation reads the installation's id and key, and the position at which the feed starts.
func (s *Store) loadInstallation(ctx context.Context) error {
	var head int64
	row := s.requestPool.QueryRow(ctx, `SELECT id, token_key, head FROM installation, feed`)
	if err := row.Scan(&s.installation, &s.tokenKey, &head); err != nil {
		return err
	}
	s.feed.head.Store(head)
	return nil
}

// Close ends the store's goroutines and connections.
func (s *Store) Close() {
	s.stop()
	s.background.Wait()
	s.requestPool.Close()
	s.workerPool.Close()
	s.pingPool.Close()
}

// Installation is the id that marks this database's objects in the cluster.
func (s *Store) Installation() string { return s.installation }

// Now is the present, as Postgres would store it.
func Now() time.Time { return AsStored(time.Now()) }

// AsStored cuts a time to the microseconds that Postgres keeps, so that it is the same once it has been stored and read back.
func AsStored(t time.Time) time.Time { return t.UTC().Truncate(time.Microsecond) }
