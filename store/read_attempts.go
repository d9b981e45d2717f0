package store

import (
	"context"
	"reflect"
	"strconv"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// EachAttempt streams a job's history, oldest first. It reads a chunk at a time, and
// has no transaction open during a send, which may wait on a slow client.
//
// Each chunk reads the job afresh. If the job moves on meanwhile, the stream goes on
// to the attempt that is current by then. If the job is deleted, the stream fails.
func (s *Store) EachAttempt(ctx context.Context, view View, name string, send func(api.Attempt) error) error {
	var after int32
	for {
		attempts, more, err := s.attemptsAfter(ctx, view, name, after, chunk)
		if err != nil {
			return err
		}
		for _, attempt := range attempts {
			if err := send(attempt); err != nil {
				return err
			}
			after = attempt.Attempt
		}
		if !more {
			return nil
		}
	}
}

// AttemptPage reads a page of a job's history, oldest first. next is empty on the last.
//
// A cursor is the number of the attempt before the page. The API promises
// that, so that a client can go straight to the end of a long history.
func (s *Store) AttemptPage(
	ctx context.Context, view View, name, cursor string, limit int,
) (attempts []api.Attempt, next string, err error) {
	after, err := decodeAttemptCursor(cursor)
	if err != nil {
		return nil, "", err
	}
	attempts, more, err := s.attemptsAfter(ctx, view, name, after, limit)
	if err != nil {
		return nil, "", err
	}
	if more {
		last := attempts[len(attempts)-1]
		next = strconv.Itoa(int(last.Attempt))
	}
	return attempts, next, nil
}

func decodeAttemptCursor(cursor string) (after int32, err error) {
	if cursor == "" {
		return 0, nil
	}
	number, err := strconv.ParseInt(cursor, 10, 32)
	if err != nil || number < 0 {
		return 0, badListCursor()
	}
	return int32(number), nil
}

// attemptsAfter reads up to limit attempts whose numbers are above after, in one transaction.
// more reports that they stop short of the current attempt.
func (s *Store) attemptsAfter(
	ctx context.Context, view View, name string, after int32, limit int,
) (attempts []api.Attempt, more bool, err error) {
	err = s.readJob(ctx, view.Component, name, func(t *tx, b *batch.Batch, j *batch.Job) error {
		queue, err := s.queueFor(t, view, j)
		if err != nil {
			return err
		}
		stored, err := loadAttemptsAfter(t, j.Key, after, limit)
		if err != nil {
			return err
		}
		attempts = b.Attempts(j, stored, queue, after, limit)
		more = len(attempts) > 0 && attempts[len(attempts)-1].Attempt < j.Attempt
		if !view.ShowProcess || !view.ProcessScope.covers(b.Owner) {
			return nil
		}
		return s.addProcesses(t, b, j, stored, attempts)
	})
	return attempts, more, err
}

// addProcesses fills in the command, variables and files of those attempts that were claimed.
// They are not stored with an attempt, since they follow from the job's description and the attempt's overrides.
func (s *Store) addProcesses(t *tx, b *batch.Batch, j *batch.Job, stored []*batch.Attempt, attempts []api.Attempt) error {
	specs, err := loadSpecSummaries(t, []*batch.Job{j})
	if err != nil {
		return err
	}
	revision, err := s.revision(t, b.Revision)
	if err != nil {
		return err
	}
	claimed := map[int32]*batch.Attempt{}
	for _, a := range stored {
		if a.Policy.Image != "" { // an attempt that was stopped in the queue has no policy
			claimed[a.Number] = a
		}
	}

	var settings batch.Settings
	var previous *batch.Attempt
	for i := range attempts {
		shown := &attempts[i]
		a := claimed[shown.Attempt]
		if a == nil {
			continue
		}
		// Most attempts have the same settings as the one before, and those may be large.
		if previous == nil || !reflect.DeepEqual(a.Policy.Overrides, previous.Policy.Overrides) {
			settings = specs.effectiveSettings(revision, j, a.Policy.Overrides)
			if err := expandFileLists(t, b.Key, &settings); err != nil {
				return err
			}
		}
		previous = a
		shown.Command, shown.Args = revision.Process(settings)
		shown.Variables = settings.Variables
		shown.Files = settings.Files
	}
	return nil
}

// loadAttemptsAfter reads up to limit of a job's stored attempts whose numbers are above after, oldest first.
func loadAttemptsAfter(t *tx, job batch.JobKey, after int32, limit int) ([]*batch.Attempt, error) {
	// Postgres takes most jobs to have few attempts. So it may choose to fetch and sort
	// all that follow, for every chunk, instead of reading the first few in the index's order.
	t.queue(`SET LOCAL enable_sort = off`)
	return attemptTable.load(t, `
		FROM attempts a
		WHERE batch = $1 AND seq = $2 AND number > $3
		ORDER BY number
		LIMIT $4`,
		job.Batch, job.Seq, after, limit)
}
