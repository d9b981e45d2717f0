package store

import (
	"context"
	"maps"
	"slices"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/plan"
)

// Jobs are added to an open batch in two steps. The server checks the request against what never changes in the
// batch, with no lock. An edit then numbers the jobs and stores them. It loads none of the batch's earlier jobs, and
// finds those that the new ones depend on by index, so it costs the same in a batch of any size.

// OpenBatch reads what a request to add jobs is checked against. It refuses a batch that cannot take so many.
func (s *Store) OpenBatch(ctx context.Context, component, name string, jobs int) (open batch.OpenBatch, err error) {
	err = s.read(ctx, func(t *tx) error {
		b, err := findBatch(t, component, name, "")
		if err != nil {
			return err
		}
		if obstacle := b.ObstacleToAdding(jobs); obstacle != "" {
			return refuse(Conflict, "%s", obstacle)
		}
		open = batch.OpenBatch{Batch: b}
		open.KeptRevision, err = s.revision(t, b.Revision)
		if err != nil {
			return err
		}
		return t.scanRow(`SELECT settings, any_end FROM specs WHERE batch = $1 AND position = $2`,
			[]any{b.Key, defaultsPosition}, jsonTarget{&open.Defaults}, &open.DefaultAnyEnd)
	})
	return open, err
}

// AddedJobs are the jobs of one addition. They have names only once AddJobs or RehearseAddJobs has placed them.
// AddJobs renders the reply for an idempotency key after that, and commits it with them.
type AddedJobs struct {
	Batch *batch.Batch // with the jobs counted
	Specs []batch.Spec

	addition *batch.Addition
	span     batch.Span
	jobIDs   map[int32]string // of the earlier jobs that the new ones depend on, by position
}

// NewAddedJobs prepares an addition to a batch.
func NewAddedJobs(open batch.OpenBatch, addition *batch.Addition) *AddedJobs {
	return &AddedJobs{Batch: open.Batch, addition: addition}
}

// JobStatus renders the i-th job as it is when added.
func (a *AddedJobs) JobStatus(i int) api.JobStatus {
	return newJobStatus(a.Batch, a.span, i, &a.Specs[i], func(position int32) string {
		if position < a.span.FirstSeq {
			return a.jobIDs[position]
		}
		return a.Specs[position-a.span.FirstSeq].JobID
	})
}

// AddJobs stores the jobs, unless their component would then have more than maxQueued waiting jobs.
func (s *Store) AddJobs(ctx context.Context, call Call, added *AddedJobs, maxQueued int) error {
	name := added.Batch.Name
	addition := added.addition
	if work := submissionWork(addition.Submission, len(addition.Specs)) + len(addition.Earlier); work > maxLightWork {
		release, err := s.admitHeavy(ctx, call, work)
		if err != nil {
			return err
		}
		defer release()
	}
	release, err := s.admission.admitChange(ctx, call.Component, name)
	if err != nil {
		return err
	}
	defer release()

	return s.write(ctx, s.editing(call.Actor, func(e *edit) error {
		b, err := e.lockNamed(call.Component, name)
		if err != nil {
			return err
		}
		// A repeat gets the first reply, even if the batch has been closed or filled since.
		if call.Key != nil {
			if err := recall(e.tx, call, ownRoute(call), sharedRoute(call)); err != nil {
				return err
			}
		}
		if err := e.placeJobs(call, b, added); err != nil {
			return err
		}
		if err := e.checkScaleUp(b.Component, len(added.Specs), maxQueued); err != nil {
			return err
		}
		if err := useAddedInputs(e.tx, b.Batch, call, addition.Submission); err != nil {
			return err
		}
		if err := useKeyWithFreshReply(e.tx, call); err != nil {
			return err
		}
		return e.storeAddedJobs(b, added)
	}))
}

// RehearseAddJobs is AddJobs for a dry run.
func (s *Store) RehearseAddJobs(ctx context.Context, call Call, added *AddedJobs) error {
	return s.rehearse(ctx, []int64{added.Batch.Key}, func(e *edit) error {
		if len(e.batches) == 0 {
			return refuse(NotFound, "batch %s has just been deleted", added.Batch.Name)
		}
		return e.placeJobs(call, e.batches[0], added)
	})
}

// placeJobs makes the checks that depend on the batch's state, and has the batch count the jobs. It writes nothing.
func (e *edit) placeJobs(call Call, b *editedBatch, added *AddedJobs) error {
	addition := added.addition
	if obstacle := b.ObstacleToAdding(len(addition.Specs)); obstacle != "" {
		return refuse(Conflict, "%s", obstacle)
	}
	if err := call.checkMayGrow(b.Batch, "jobScheduleDescriptions", "cannot be added"); err != nil {
		return err
	}
	if addition.ReadsUpstream {
		if err := checkMayReadUpstream(e.tx, b.Batch); err != nil {
			return err
		}
	}

	state, err := loadBatchState(e.tx, b.Batch, addition.Earlier)
	if err != nil {
		return err
	}
	specs, problems := plan.Place(addition, state)
	if problems != nil {
		return problems
	}

	added.Specs = specs
	added.span = b.Add(specs, e.now)
	added.Batch = b.Batch
	added.jobIDs = map[int32]string{}
	for id, positions := range state.WithID {
		added.jobIDs[positions[0]] = id
	}
	return nil
}

// loadBatchState finds the earlier jobs that new ones name.
func loadBatchState(t *tx, b *batch.Batch, earlier []batch.EarlierDependency) (state plan.BatchState, err error) {
	state = plan.BatchState{Jobs: b.NextSeq, WithID: map[string][]int32{}, Shapes: b.UnfinishedShapes()}
	if len(earlier) == 0 {
		return state, nil
	}

	ids := map[string]bool{}
	for _, dependency := range earlier {
		ids[dependency.JobID] = true
	}
	// The batch's key is negated to match the index by id. No other index finds a batch that way, so Postgres cannot choose to walk it.
	const sql = `
		SELECT k.id, j.seq
		FROM unnest($3::text[]) k (id), LATERAL (
			SELECT seq FROM jobs
			WHERE component = $1 AND job_id <> '' AND job_id = k.id AND -batch = $2
			ORDER BY -batch, seq
			LIMIT 2) j`
	t.queue(inIndexOrder)
	var id string
	var seq int32
	err = t.each(sql, []any{b.Component, -b.Key, slices.Collect(maps.Keys(ids))}, []any{&id, &seq}, func() {
		state.WithID[id] = append(state.WithID[id], seq)
	})
	return state, err
}

// storeAddedJobs writes the descriptions and dependencies, and leaves the jobs for saving to insert.
func (e *edit) storeAddedJobs(b *editedBatch, added *AddedJobs) error {
	specs := bulk[specRow]{table: specTable}
	dependencies := bulk[dependencyRow]{table: dependencyTable}
	source, err := addDescriptions(e.tx, b.Batch, added.span.FirstSeq, added.Specs, &specs, &dependencies)
	if err != nil {
		return err
	}
	specs.finish(e.tx)
	dependencies.finish(e.tx)

	b.action = actionAddJobs
	b.newJobs = append(b.newJobs, newJobs{span: added.span, source: source})
	if added.addition.ReadsUpstream {
		keepUpstreamForReading(e.tx, b.Batch)
	}
	return e.markNeeded(b, slices.Collect(maps.Keys(added.jobIDs)))
}

// CloseBatch lets an open batch complete. It does nothing to any other.
func (s *Store) CloseBatch(ctx context.Context, call Call, name string) error {
	return s.onBatch(ctx, call, name, func(_ *edit, b *editedBatch) error {
		if b.Open {
			b.action = actionClose
			b.Close()
		}
		return nil
	})
}

// useAddedInputs checks the files of added jobs, and has the batch keep them.
func useAddedInputs(t *tx, b *batch.Batch, call Call, added *batch.Submission) error {
	hasFiles := func(spec batch.Spec) bool { return len(spec.Settings.Files) > 0 }
	if !slices.ContainsFunc(added.Specs, hasFiles) {
		return nil
	}
	// Like a copy, they may use the files that the batch has.
	found, err := lockCheckedInputs(t, call, added, plan.FileIDs(added), b.Name)
	if err != nil {
		return err
	}
	found.giveTo(t, b.Key, call.uploader())
	return nil
}
