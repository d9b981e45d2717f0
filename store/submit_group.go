package store

import (
	"context"
	"time"
)

// Small submissions share a transaction, and so its flush to disk.
const (
	maxGroup     = 128
	maxGroupJobs = 20
	// groupTimeout is short because every small submit waits behind the group in flight.
	groupTimeout = 10 * time.Second
	// maxLinger bounds the wait for a fuller group.
	maxLinger = 2 * time.Millisecond
)

// commitSubmissions commits together all that arrived during the commit before.
func (s *Store) commitSubmissions(ctx context.Context) {
	var expected int
	for {
		var group []*submission
		select {
		case <-ctx.Done():
			return
		case first := <-s.submissions:
			group = s.gather(s.linger(append(group, first), expected))
		}
		var committing bool
		writing, cancel := context.WithTimeout(ctx, groupTimeout)
		err := s.write(writing, func(t *tx) error {
			err := insertBatches(t, group)
			committing = err == nil
			return err
		})
		cancel()
		if Unavailable(err) {
			group = s.gather(group) // those who waited behind it need not wait as long again
		}
		expected = min(int(s.submitters.Load()), maxGroup)
		for _, one := range group {
			switch {
			case err == nil:
				one.done <- one.refusal
			case committing || Unavailable(err) || len(group) == 1:
				one.done <- err
			default: // nothing was stored, and one bad submission must not fail the others
				one.done <- s.submitAlone(ctx, one)
			}
		}
	}
}

// linger waits a moment for as many submitters as there were at the last commit. A group's
// fixed cost is that of a dozen jobs, and busy clients would otherwise settle into two half groups.
func (s *Store) linger(group []*submission, expected int) []*submission {
	for timeout := time.After(maxLinger); len(group) < expected; {
		select {
		case next := <-s.submissions:
			group = append(group, next)
		case <-timeout:
			return group
		}
	}
	return group
}

func (s *Store) gather(group []*submission) []*submission {
	for len(group) < maxGroup {
		select {
		case next := <-s.submissions:
			group = append(group, next)
		default:
			return group
		}
	}
	return group
}
