package store

import (
	"context"
	"encoding/base64"
	"fmt"
	"math"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// A list with no parameters holds all that is unfinished, all that ended
// within recentFor, and the newest olderEntries of the rest.
const (
	recentFor    = time.Hour
	olderEntries = 100
)

// maxShortPage is the size of the largest page that is not a long read.
const maxShortPage = 200

// Jobs reads a page of jobs, newest batch first and in request order within it. next is empty on the last.
func (s *Store) Jobs(
	ctx context.Context, view View, f Filter, cursor string, limit int,
) (jobs []api.JobStatus, next string, err error) {
	return s.jobList(view, f).page(ctx, cursor, limit)
}

// Batches reads a page of batches, newest first, without their jobs. next is empty on the last.
func (s *Store) Batches(
	ctx context.Context, view View, f Filter, cursor string, limit int,
) (batches []api.BatchStatus, next string, err error) {
	return s.batchList(view, f).page(ctx, cursor, limit)
}

// RecentJobs streams the list of jobs that a request with no parameters gets.
func (s *Store) RecentJobs(ctx context.Context, view View, f Filter, send func(api.JobStatus) error) error {
	return s.jobList(view, f).streamRecent(ctx, send)
}

// RecentBatches streams the list of batches that a request with no parameters gets.
func (s *Store) RecentBatches(ctx context.Context, view View, f Filter, send func(api.BatchStatus) error) error {
	return s.batchList(view, f).streamRecent(ctx, send)
}

// Members streams all of a batch's jobs, in request order. If the batch is deleted meanwhile, the stream just ends early.
func (s *Store) Members(ctx context.Context, view View, b api.BatchStatus, send func(api.JobStatus) error) error {
	members := s.jobList(view, Filter{BatchName: b.Name, IncludeRemoving: b.Removing})
	members.short = b.Counts.Total <= maxShortPage
	err := members.stream(ctx, func(entry listEntry[api.JobStatus]) error { return send(entry.status) })
	if isRefusal(err, NotFound) {
		return nil
	}
	return err
}

// A listEntry is a job's or a batch's status S, with its place in the list.
type listEntry[S any] struct {
	key    batch.JobKey
	status S
	ended  time.Time
	shown  bool // false if it fails a part of the filter that SQL cannot apply
}

// A listReader reads one list of jobs or of batches, in steps.
type listReader[S any] struct {
	store  *Store
	view   View
	filter Filter
	// onlyUnfinished is set if the filter rules out every batch that has ended.
	onlyUnfinished bool
	// short is set if the first step is known to be quick, so that it need not wait behind long reads.
	short bool
	// load reads up to limit entries after a key.
	load func(t *tx, view View, f Filter, after batch.JobKey, limit int) ([]listEntry[S], error)
}

func (s *Store) jobList(view View, f Filter) *listReader[api.JobStatus] {
	return &listReader[api.JobStatus]{store: s, view: view, filter: f, onlyUnfinished: f.onlyUnfinishedJobs(), load: s.listJobs}
}

func (s *Store) batchList(view View, f Filter) *listReader[api.BatchStatus] {
	return &listReader[api.BatchStatus]{store: s, view: view, filter: f, onlyUnfinished: f.onlyUnfinishedBatches(view), load: listBatches}
}

// walk visits the shown entries after a key until visit returns false. Each step is a transaction of its
// own, which ends before its entries are visited. A visit may narrow the filter for the steps that follow.
func (r *listReader[S]) walk(ctx context.Context, after batch.JobKey, step int, visit func(listEntry[S]) bool) error {
	longRead := AsLongRead(ctx, r.view.Component)
	if !r.short {
		ctx = longRead
	}
	for {
		var entries []listEntry[S]
		err := r.store.read(ctx, func(t *tx) (err error) {
			// The best index depends on the filter's values.
			t.queue(`SET LOCAL plan_cache_mode = force_custom_plan`)
			entries, err = r.load(t, r.view, r.filter.within(t.scope()), after, step)
			return err
		})
		if err != nil {
			return err
		}
		for _, entry := range entries {
			after = entry.key
			if !entry.shown {
				continue
			}
			goOn := visit(entry)
			if !goOn {
				return nil
			}
		}
		if len(entries) < step {
			return nil
		}
		// A small page that one step did not fill has many hidden entries to get past.
		step = max(step, chunk)
		ctx = longRead
	}
}

// page reads up to limit entries after a cursor. It looks for one more, to learn whether there is a next page.
func (r *listReader[S]) page(ctx context.Context, cursor string, limit int) (statuses []S, next string, err error) {
	last, err := decodeCursor(cursor)
	if err != nil {
		return nil, "", err
	}
	mayScan := r.filter.within(ScopeOf(ctx)).mayScan(r.onlyUnfinished)
	r.short = limit <= maxShortPage && !mayScan
	err = r.walk(ctx, last, limit+1, func(entry listEntry[S]) bool {
		if len(statuses) == limit {
			next = encodeCursor(last)
			return false
		}
		statuses = append(statuses, entry.status)
		last = entry.key
		return true
	})
	return statuses, next, err
}

// stream sends all entries, and stops at the first error.
func (r *listReader[S]) stream(ctx context.Context, send func(listEntry[S]) error) error {
	var sendErr error
	err := r.walk(ctx, listStart, chunk, func(entry listEntry[S]) bool {
		sendErr = send(entry)
		return sendErr == nil
	})
	if err != nil {
		return err
	}
	return sendErr
}

// streamRecent sends the unfinished and recent entries, and the newest older ones.
func (r *listReader[S]) streamRecent(ctx context.Context, send func(S) error) error {
	cutoff := Now().Add(-recentFor)
	olderSeen := 0
	return r.stream(ctx, func(entry listEntry[S]) error {
		isOlder := !entry.ended.IsZero() && entry.ended.Before(cutoff)
		if isOlder {
			olderSeen++
		}
		if isOlder && olderSeen > olderEntries {
			// From the next step on, Postgres leaves out the rest of the history.
			r.filter.endedAfter = cutoff
			return nil
		}
		return send(entry.status)
	})
}

// listStart comes before every entry.
var listStart = batch.JobKey{Batch: math.MaxInt64, Seq: -1}

// encodeCursor gives the cursor of the page that begins after the key.
func encodeCursor(key batch.JobKey) string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%d %d", key.Batch, key.Seq))
}

func decodeCursor(cursor string) (batch.JobKey, error) {
	if cursor == "" {
		return listStart, nil
	}
	text, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil {
		return batch.JobKey{}, badListCursor()
	}
	var key batch.JobKey
	_, err = fmt.Sscan(string(text), &key.Batch, &key.Seq)
	if err != nil || key.Batch < 0 {
		return batch.JobKey{}, badListCursor()
	}
	return key, nil
}

func badListCursor() error {
	return batch.Problems{{Field: "cursor", Message: "is not one that a list returned in X-Next-Cursor"}}
}
