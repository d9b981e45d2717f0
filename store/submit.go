package store

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/internal/batch"
)

// A submission is one call of Submit on its way into the database.
type submission struct {
	call      Call
	draft     *Draft
	maxQueued int
	refusal   error      // set by insertBatches if the queue is full
	done      chan error // gets the result, if the submission is committed in a group
}

// Submit stores a batch, unless its component would then have more than
// maxQueued waiting jobs. The draft is left as it was.
//
// A small submission shares a transaction with others that arrive with it. See submit_group.go.
// A large one waits its turn. See admission.go.
func (s *Store) Submit(ctx context.Context, call Call, draft *Draft, maxQueued int) error {
	sub := &submission{call: call, draft: draft, maxQueued: maxQueued, done: make(chan error, 1)}
	work := draft.work()
	if work > maxLightWork {
		return s.submitHeavy(ctx, sub, work)
	}
	if len(draft.submission.After) > 0 {
		return s.submitDependant(ctx, sub)
	}
	if !sub.canJoinGroup() {
		return s.submitAlone(ctx, sub)
	}
	s.submitters.Add(1)
	defer s.submitters.Add(-1)
	select {
	case s.submissions <- sub:
		return <-sub.done
	case <-time.After(maxWaitForGroup):
		return s.submitAlone(ctx, sub)
	case <-ctx.Done():
		return ctx.Err()
	case <-s.stopped:
		return errClosed
	}
}

// work estimates what storing the draft costs, in rows.
func (d *Draft) work() int { return submissionWork(d.submission, d.Len()) + len(d.fileIDs) }

func submissionWork(submitted *batch.Submission, jobs int) int {
	rows := jobs + len(submitted.Specs) + len(submitted.After)
	bytes := textBytes(&submitted.Defaults)
	for i := range submitted.Specs {
		spec := &submitted.Specs[i]
		rows += len(spec.DependsOn)
		bytes += len(spec.Payload) + textBytes(&spec.Settings)
	}
	return rows + bytes/bytesPerRow
}

// textBytes is the size of those settings that can be long.
func textBytes(settings *batch.Settings) int {
	bytes := 0
	for name, value := range settings.Variables {
		bytes += len(name) + len(value)
	}
	for _, word := range settings.Command {
		bytes += len(word)
	}
	for _, word := range settings.Args {
		bytes += len(word)
	}
	for _, file := range settings.Files {
		bytes += len(file.Path) + len(file.ID)
	}
	return bytes
}

// submitHeavy stores a submission of much work, once there is a slot for it.
func (s *Store) submitHeavy(ctx context.Context, sub *submission, work int) error {
	release, err := s.admitHeavy(ctx, sub.call, work)
	if err != nil {
		return err
	}
	defer release()
	return s.submitAlone(ctx, sub)
}

// admitHeavy waits for a slot for much work. A repeat of a request that has been carried out is no work, and need not wait.
func (s *Store) admitHeavy(ctx context.Context, call Call, work int) (release func(), err error) {
	if call.Key != nil {
		if err := s.Recall(ctx, call); err != nil {
			return nil, err
		}
	}
	return s.admission.admitWrite(ctx, call.Component, work)
}

// submitDependant stores a light submission that runs after other batches, and so may wait for their locks.
func (s *Store) submitDependant(ctx context.Context, sub *submission) error {
	release, err := s.admission.admitDependant(ctx, sub.call.Component, sub.draft.submission.After)
	if err != nil {
		return err
	}
	defer release()
	return s.submitAlone(ctx, sub)
}

// submitAlone stores a submission in a transaction of its own.
func (s *Store) submitAlone(ctx context.Context, sub *submission) error {
	if err := renderReply(sub.call); err != nil {
		return err
	}
	return s.write(ctx, func(t *tx) error {
		if err := useKey(t, sub.call); err != nil {
			return err
		}
		if err := insertBatches(t, []*submission{sub}); err != nil {
			return err
		}
		return sub.refusal
	})
}

// insertBatches stores those of the group that fit their queues, and sets the others' refusal.
// For a group of small submissions it takes two round trips: one to read, and one to write.
func insertBatches(t *tx, group []*submission) error {
	waiting := queueWaitingCounts(t, group)
	// The subquery hides the count from the planner, which would otherwise plan anew for each call.
	keys, err := column[int64](t, `SELECT nextval('batch_keys') FROM generate_series(1, (SELECT $1::integer))`, len(group))
	if err != nil {
		return err
	}

	rows := newSubmitRows()
	limits := map[string]int{} // the maxQueued of each component that gets jobs
	for i, sub := range group {
		component := sub.call.Component
		sub.refusal = checkQueue(component, *waiting[component], sub.draft.Len(), sub.maxQueued)
		if sub.refusal != nil {
			continue
		}
		*waiting[component] += sub.draft.Len()
		limits[component] = sub.maxQueued
		if err := rows.add(t, keys[i], sub); err != nil {
			return err
		}
	}
	rows.write(t)

	// Components are locked in order, so that two groups cannot deadlock.
	for _, component := range slices.Sorted(maps.Keys(limits)) {
		queueSecondCheck(t, component, rows.counts[component].waiting, limits[component])
	}
	rows.counts.write(t)
	return t.flush()
}

// queueWaitingCounts asks how many jobs wait in each of the group's components.
// The counts are filled in at the next round trip.
func queueWaitingCounts(t *tx, group []*submission) map[string]*int {
	waiting := map[string]*int{}
	for _, sub := range group {
		component := sub.call.Component
		if waiting[component] != nil {
			continue
		}
		count := new(int)
		waiting[component] = count
		t.queue(countWaiting, component).QueryRow(func(row pgx.Row) error { return row.Scan(count) })
	}
	return waiting
}

// queueSecondCheck checks maxQueued again under the queue's lock, as max_queued.go explains. If the jobs no
// longer fit, the transaction is run again. Its first check then refuses only the submissions that do not.
func queueSecondCheck(t *tx, component string, added, maxQueued int) {
	t.queue(lockQueue, component)
	t.queue(countWaiting, component).QueryRow(func(row pgx.Row) error {
		var waiting int
		if err := row.Scan(&waiting); err != nil {
			return err
		}
		if err := checkQueue(component, waiting, added, maxQueued); err != nil {
			return errors.Join(err, errRetry)
		}
		return nil
	})
}
