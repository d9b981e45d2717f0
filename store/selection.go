package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// A request on a selection goes in three steps:
//
//  1. One read finds the batches in which something matches. What is submitted after it is not reached.
//  2. The batches that match as a whole are changed through their own rows, a chunk of batches at a time.
//  3. In the other batches, the members that match are changed, a chunk of jobs at a time.
//
// A dry run applies the same rules to the same rows, in transactions that lock and save nothing.

// A Verb is what a request does to a selection.
type Verb string

// The verbs, as the API's paths spell them.
const (
	VerbStop    Verb = "stop"
	VerbSuspend Verb = "suspend"
	VerbResume  Verb = "resume"
	VerbDelete  Verb = "delete"
)

// maxTallyItems keeps a reply short, however much matches.
const maxTallyItems = 1000

// A Tally counts batches or jobs, and lists the first of them.
type Tally struct {
	Count int
	Items []api.SelectedItem
}

func (t *Tally) add(item api.SelectedItem) {
	t.Count++
	if len(t.Items) < maxTallyItems {
		t.Items = append(t.Items, item)
	}
}

// Selected says what a request on a selection has changed, or would change.
type Selected struct {
	Batches   Tally // changed as a whole
	Jobs      Tally // single jobs, and members that changed without their batch
	Unchanged int   // batches and jobs that match, but have ended or are already as asked

	// Of a selection with a SubmittedBy.
	OwnersOfName int  // how many owners the matches have
	UnknownName  bool // no batch has that name, whatever its labels; with an Owner, none of that owner's

	// Of a resume.
	ReleasedMembers int   // members of Batches that also lost a hold of their own
	StillSuspended  Tally // batches that keep their hold, since only some of their members match

	// Of a delete.
	Kept Tally // batches that have matching members, but do not match as a whole
}

// ChangeSelected applies a verb to all that a selection chooses. It commits in steps, and is safe to repeat after an error.
func (s *Store) ChangeSelected(ctx context.Context, call Call, verb Verb, selection Selection, dryRun bool) (Selected, error) {
	if dryRun {
		ctx = AsLongRead(ctx, call.Component)
	} else {
		release, err := s.AdmitSweep(ctx, call.Component)
		if err != nil {
			return Selected{}, err
		}
		defer release()
	}
	r := selectionRequest{store: s, call: call, verb: verb, selection: selection, dryRun: dryRun}
	err := r.run(ctx)
	return r.result, err
}

// A selectionRequest is one run of ChangeSelected.
type selectionRequest struct {
	store     *Store
	call      Call
	verb      Verb
	selection Selection
	dryRun    bool

	result Selected
}

// A batchOutcome is what step 2 found in one batch, and did to it.
type batchOutcome struct {
	item      api.SelectedItem
	single    bool // it wraps a single job
	whole     bool // it matches as a whole
	changed   bool
	suspended bool // afterwards
}

func (r *selectionRequest) run(ctx context.Context) error {
	var matches []match
	err := r.store.read(ctx, func(t *tx) (err error) {
		matches, err = findMatches(t, r.call.Component, r.selection, r.verb == VerbResume)
		if err == nil && len(matches) == 0 && r.selection.SubmittedBy != "" {
			r.result.UnknownName, err = isUnknownName(t, r.call.Component, r.selection)
		}
		return err
	})
	if err != nil {
		return err
	}
	if r.selection.SubmittedBy != "" {
		r.result.OwnersOfName = countOwners(matches, r.selection.SubmittedBy)
	}
	if r.verb != VerbDelete {
		matches = r.setEndedAside(matches)
	}

	// A batch that cannot be changed keeps no other from it, and its error is returned at the end.
	outcomes, firstErr := r.changeBatches(ctx, matches)
	for _, m := range matches {
		if Unavailable(firstErr) || ctx.Err() != nil {
			return cmp.Or(firstErr, ctx.Err())
		}
		outcome, exists := outcomes[m.key]
		if !exists {
			continue // it was deleted meanwhile
		}
		err := r.finishBatch(ctx, m, outcome)
		if firstErr == nil || Unavailable(err) {
			firstErr = err
		}
	}
	return firstErr
}

// setEndedAside counts the matches in completed batches, which may be a long history, and gives the rest.
func (r *selectionRequest) setEndedAside(matches []match) (unfinished []match) {
	for _, m := range matches {
		switch {
		case !m.ended:
			unfinished = append(unfinished, m)
		case m.allJobs:
			r.result.Unchanged++
		default:
			r.result.Unchanged += m.jobs
		}
	}
	return unfinished
}

// changeBatches is step 2. It gives the outcomes by key, so that a transaction which is run again counts once.
func (r *selectionRequest) changeBatches(ctx context.Context, matches []match) (map[int64]batchOutcome, error) {
	byKey := map[int64]match{}
	keys := make([]int64, len(matches))
	for i, m := range matches {
		byKey[m.key] = m
		keys[i] = m.key
	}
	// This comes first, since a deleted job's row may be gone at any time.
	var jobIDs map[int64]string
	err := r.store.read(ctx, func(t *tx) (err error) {
		jobIDs, err = firstJobIDs(t, keys)
		return err
	})
	if err != nil {
		return nil, err
	}

	outcomes := map[int64]batchOutcome{}
	apply := func(e *edit, b *editedBatch) {
		m := byKey[b.Key]
		whole := m.covers(b.Batch) && (m.ownLabels || r.verb != VerbDelete)
		outcome := batchOutcome{whole: whole}
		outcome.item = api.SelectedItem{Name: b.Name, ID: b.BatchID, OwnerName: b.OwnerName()}
		if b.Type == api.BatchTypeJob {
			outcome.single = true
			outcome.item.Name = batch.JobName(b.Name, 0)
			outcome.item.ID = jobIDs[b.Key]
		}
		if whole {
			outcome.changed = e.applyToBatch(r.verb, b)
		}
		outcome.suspended = b.Suspended
		outcomes[b.Key] = outcome
	}

	if !r.dryRun {
		err := r.store.onEach(ctx, r.call, apply, `key = ANY ($2)`, keys)
		return outcomes, err
	}
	for group := range slices.Chunk(keys, chunk) {
		err := r.store.rehearse(ctx, group, func(e *edit) error {
			for _, b := range e.batches {
				apply(e, b)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return outcomes, nil
}

// finishBatch takes step 3 for one batch, if it needs that, and adds the batch to the result.
func (r *selectionRequest) finishBatch(ctx context.Context, m match, outcome batchOutcome) error {
	if r.verb == VerbDelete && !outcome.whole {
		r.result.Kept.add(outcome.item)
		return nil
	}

	// The members of a matching batch match too, so a resume also lifts their own holds.
	needsMembers := !outcome.whole
	if r.verb == VerbResume {
		needsMembers = m.mayHaveHolds
	}
	var members []api.SelectedItem
	var err error
	if needsMembers {
		members, err = r.changeMembers(ctx, m.key)
	}

	switch {
	case outcome.changed && outcome.single:
		r.result.Jobs.add(outcome.item)
	case outcome.changed:
		r.result.Batches.add(outcome.item)
		r.result.ReleasedMembers += len(members)
	case outcome.whole && len(members) == 0:
		r.result.Unchanged++
	default:
		for _, member := range members {
			r.result.Jobs.add(member)
		}
		r.result.Unchanged += max(0, m.jobs-len(members))
	}
	if r.verb == VerbResume && !outcome.whole && outcome.suspended {
		r.result.StillSuspended.add(outcome.item)
	}
	return err
}

// changeMembers applies the verb to a batch's matching jobs, and gives those that changed.
func (r *selectionRequest) changeMembers(ctx context.Context, key int64) ([]api.SelectedItem, error) {
	var members []batch.JobKey
	err := r.store.read(ctx, func(t *tx) (err error) {
		members, err = findMembers(t, key, r.selection.Selector, r.verb == VerbResume)
		return err
	})
	if err != nil {
		return nil, err
	}

	var changed []api.SelectedItem
	for group := range slices.Chunk(members, chunk) {
		var items []api.SelectedItem
		err := r.editBatch(ctx, key, func(e *edit) error {
			items = nil
			jobs, err := e.loadByKeys(group)
			for _, j := range jobs {
				b := e.byKey[key]
				if !b.Removed && e.applyToMember(r.verb, j) {
					name := batch.JobName(b.Name, j.Key.Seq)
					items = append(items, api.SelectedItem{Name: name, ID: j.JobID, OwnerName: b.OwnerName()})
				}
			}
			return err
		})
		if err != nil {
			return changed, err
		}
		changed = append(changed, items...)
	}
	return changed, nil
}

// editBatch runs an edit that has the batch, if that still exists.
func (r *selectionRequest) editBatch(ctx context.Context, key int64, body func(*edit) error) error {
	if r.dryRun {
		return r.store.rehearse(ctx, []int64{key}, body)
	}
	return r.store.request(ctx, r.call, func(e *edit) error {
		if err := e.lock(key); err != nil {
			return err
		}
		return body(e)
	})
}

// rehearse runs the body of an edit on some batches in a read-only transaction, and saves nothing.
func (s *Store) rehearse(ctx context.Context, keys []int64, body func(*edit) error) error {
	return s.read(ctx, func(t *tx) error {
		batches, err := batchTable.load(t, `FROM batches b WHERE key = ANY ($1) AND NOT removed`, keys)
		if err != nil {
			return err
		}
		e := &edit{tx: t, store: s, byKey: map[int64]*editedBatch{}}
		for _, b := range batches {
			e.include(b)
		}
		return body(e)
	})
}

// applyToBatch does what the batch's own route would, unless the batch has ended or is already as asked.
func (e *edit) applyToBatch(verb Verb, b *editedBatch) (changed bool) {
	suspend := verb == VerbSuspend
	switch {
	case verb == VerbDelete:
		b.Remove()
	case b.Condition == api.ConditionCompleted:
		return false
	case verb == VerbStop:
		e.stopBatch(b, batch.StopRequested())
	case b.Suspended == suspend:
		return false
	default:
		b.setSuspended(suspend)
	}
	return true
}

// applyToMember is applyToBatch for one job. No verb deletes a member.
func (e *edit) applyToMember(verb Verb, j *batch.Job) (changed bool) {
	suspend := verb == VerbSuspend
	switch {
	case j.Removed || batch.Ended(j.Phase):
		return false
	case verb == VerbStop:
		j.RequestStop(batch.StopRequested(), e.now)
	case j.Held == suspend:
		return false
	default:
		j.Held = suspend
	}
	return true
}
