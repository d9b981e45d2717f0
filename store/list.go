package store

import (
	"context"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// What a list with no parameters holds besides all that is unfinished.
const (
	recentFor    = time.Hour
	olderEntries = 100
)

// A listed entry is a rendered job or batch with its place in the list.
type listed[S any] struct {
	key    batch.JobKey
	status S
	ended  time.Time
	shown  bool // false if a filter that SQL cannot apply turned it down
}

// A lister reads up to limit entries after a key.
type lister[S any] func(t *tx, view View, f Filter, after batch.JobKey, limit int) ([]listed[S], error)

// walk visits the entries after a key until visit returns false. It reads the
// filter anew for each step, and has no transaction open during a visit.
func walk[S any](ctx context.Context, s *Store, list lister[S], view View, f *Filter, after batch.JobKey, step int, visit func(listed[S]) bool) error {
	for {
		var entries []listed[S]
		err := s.read(ctx, func(t *tx) (err error) {
			// The best index depends on the filter's values.
			t.queue(`SET LOCAL plan_cache_mode = force_custom_plan`)
			entries, err = list(t, view, *f, after, step)
			return err
		})
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if after = entry.key; entry.shown && !visit(entry) {
				return nil
			}
		}
		if len(entries) < step {
			return nil
		}
		step = max(step, chunk)
	}
}

func page[S any](ctx context.Context, s *Store, list lister[S], view View, f Filter, cursor string, limit int) (statuses []S, next string, err error) {
	last, err := decodeCursor(cursor)
	if err != nil {
		return nil, "", err
	}
	err = walk(ctx, s, list, view, &f, last, limit+1, func(entry listed[S]) bool {
		if len(statuses) == limit {
			next = encodeCursor(last)
			return false
		}
		statuses, last = append(statuses, entry.status), entry.key
		return true
	})
	return statuses, next, err
}

// stream sends the filter's entries: all of them, or the recent ones and the newest older ones.
func stream[S any](ctx context.Context, s *Store, list lister[S], view View, f Filter, all bool, send func(S) error) (sendErr error) {
	recent, older := Now().Add(-recentFor), 0
	err := walk(ctx, s, list, view, &f, listStart, chunk, func(entry listed[S]) bool {
		if !all && !entry.ended.IsZero() && entry.ended.Before(recent) {
			if older++; older > olderEntries {
				f.endedAfter = recent
				return true
			}
		}
		sendErr = send(entry.status)
		return sendErr == nil
	})
	if err != nil {
		return err
	}
	return sendErr
}

// Jobs reads a page of jobs, newest batch first and in request order within it. next is empty on the last.
func (s *Store) Jobs(ctx context.Context, view View, f Filter, cursor string, limit int) (jobs []api.JobStatus, next string, err error) {
	return page(ctx, s, s.listJobs, view, f, cursor, limit)
}

// Batches reads a page of batches, newest first, without their jobs.
func (s *Store) Batches(ctx context.Context, view View, f Filter, cursor string, limit int) (batches []api.BatchStatus, next string, err error) {
	return page(ctx, s, listBatches, view, f, cursor, limit)
}

// RecentJobs streams the list of jobs that a request with no parameters gets.
func (s *Store) RecentJobs(ctx context.Context, view View, f Filter, send func(api.JobStatus) error) error {
	return stream(ctx, s, s.listJobs, view, f, false, send)
}

// RecentBatches streams the list of batches that a request with no parameters gets.
func (s *Store) RecentBatches(ctx context.Context, view View, f Filter, send func(api.BatchStatus) error) error {
	return stream(ctx, s, listBatches, view, f, false, send)
}

// Members streams all of a batch's jobs, in request order. A batch that is deleted meanwhile just ends early.
func (s *Store) Members(ctx context.Context, view View, b api.BatchStatus, send func(api.JobStatus) error) error {
	err := stream(ctx, s, s.listJobs, view, Filter{BatchName: b.Name, IncludeRemoving: b.Removing}, true, send)
	if isRefusal(err, NotFound) {
		return nil
	}
	return err
}
