package store

import (
	"context"
	"time"
)

// Most of the cost of a small submit is its transaction, and above all the flush to disk. So one
// goroutine commits the small submits, and those that arrive during one commit share the next.
const (
	// maxGroup is how many submissions share one transaction at most.
	maxGroup = 128
	// maxGroupJobs is the size of the largest submission that joins a group.
	maxGroupJobs = 20
	// groupTimeout is short because every small submit waits behind the group in flight.
	groupTimeout = 10 * time.Second
	// maxWaitForGroup is how long a submission waits to join a group before it goes alone.
	// The group ahead of it may be stuck on a connection that has gone silent.
	maxWaitForGroup = beginTimeout / 2
	// maxLinger bounds the wait for a fuller group.
	maxLinger = 2 * time.Millisecond
)

// canJoinGroup reports whether the submission is unlikely to delay or fail others. An idempotency key,
// an upstream batch and a file each need locks, and each can end in a refusal that rolls everything back.
func (sub *submission) canJoinGroup() bool {
	size := max(sub.draft.Len(), len(sub.draft.submission.Specs))
	needsLocks := sub.call.Key != nil || len(sub.draft.Batch.After) > 0 || len(sub.draft.fileIDs) > 0
	return !needsLocks && size <= maxGroupJobs
}

// commitSubmissions commits one group after another, until the store is closed.
func (s *Store) commitSubmissions(ctx context.Context) {
	var expected int // how many callers were submitting at the last commit
	for {
		var group []*submission
		select {
		case <-ctx.Done():
			return
		case first := <-s.submissions:
			group = append(group, first)
		}
		group = s.waitForMore(group, expected)
		group = s.addWaiting(group)

		reachedCommit, err := s.commitGroup(ctx, group)
		if Unavailable(err) {
			// Those who waited behind this group share its error, and need not wait as long again for their own.
			group = s.addWaiting(group)
		}
		// This is counted before the answers go out, since a caller that has its answer no longer counts.
		expected = min(int(s.submitters.Load()), maxGroup)
		s.answerGroup(ctx, group, reachedCommit, err)
	}
}

// waitForMore waits a moment for the group to reach the expected size. A group's fixed cost is that of a
// dozen jobs, and busy clients would otherwise settle into two half groups. A lone caller never waits.
func (s *Store) waitForMore(group []*submission, expected int) []*submission {
	timeout := time.After(maxLinger)
	for len(group) < expected {
		select {
		case next := <-s.submissions:
			group = append(group, next)
		case <-timeout:
			return group
		}
	}
	return group
}

// addWaiting adds the submissions that are ready, without waiting for any.
func (s *Store) addWaiting(group []*submission) []*submission {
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

// commitGroup stores the group in one transaction. If it fails with reachedCommit
// set, the error came from the COMMIT itself, and the group may have been stored.
func (s *Store) commitGroup(ctx context.Context, group []*submission) (reachedCommit bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, groupTimeout)
	defer cancel()
	err = s.write(ctx, func(t *tx) error {
		err := insertBatches(t, group)
		reachedCommit = err == nil
		return err
	})
	return reachedCommit, err
}

// answerGroup gives each submission its result. One bad submission must not fail the others,
// so after a failure each is tried alone, provided that nothing was stored and Postgres is there.
func (s *Store) answerGroup(ctx context.Context, group []*submission, reachedCommit bool, err error) {
	for _, sub := range group {
		switch {
		case err == nil:
			sub.done <- sub.refusal
		case reachedCommit || Unavailable(err) || len(group) == 1:
			sub.done <- err
		default:
			sub.done <- s.submitAlone(ctx, sub)
		}
	}
}
