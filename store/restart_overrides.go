package store

import (
	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/plan"
)

// checkOverrides judges a restart's overrides together with what the jobs
// already ask for. A tag or a limit that is sound alone may not be on top of a
// job's own image or request. seq is -1 for all of the batch's jobs in the phases.
func (e *edit) checkOverrides(call Call, b *editedBatch, seq int32, phases []api.Phase, overrides *batch.Settings) error {
	if overrides == nil || call.Revision == nil {
		return nil
	}
	revision, err := e.store.revision(e.tx, b.Revision)
	if err != nil {
		return err
	}
	retags, resizes := overrides.ImageTagName != "" && overrides.Image == "", overrides.Resources != nil
	if !retags && !resizes {
		if problems := plan.CheckRestart(call.Revision, revision, *overrides); problems != nil {
			return problems
		}
		return nil
	}
	if len(phases) == 0 || len(b.Pending) > 0 {
		phases = allPhases
	}
	first, last := seq, seq
	if seq < 0 {
		last = b.NextSeq
	}

	var problems batch.Problems
	check := func(earlier batch.Settings) {
		var kept batch.Settings
		if retags {
			kept.Image = earlier.Image
		}
		if resizes {
			kept.Resources = earlier.Resources
		}
		if problems == nil {
			problems = plan.CheckRestart(call.Revision, revision, batch.Override(*overrides, kept))
		}
	}
	var defaults, own, earlier batch.Settings
	err = e.each(`SELECT DISTINCT
			(SELECT jsonb_build_object('image', settings -> 'image', 'resources', settings -> 'resources') FROM specs WHERE batch = $1 AND position = -1),
			jsonb_build_object('image', s.settings -> 'image', 'resources', s.settings -> 'resources'),
			jsonb_build_object('image', j.overrides -> 'image', 'resources', j.overrides -> 'resources')
		FROM jobs j JOIN specs s ON (s.batch, s.position) = (j.batch, j.spec)
		WHERE j.batch = $1 AND j.seq BETWEEN $2 AND $3 AND j.phase::text = ANY ($4) AND NOT j.removed`,
		[]any{b.Key, first, last, phases}, []any{jsonTarget{&defaults}, jsonTarget{&own}, jsonTarget{&earlier}}, func() {
			requested := batch.Override(earlier, batch.Merge(own, defaults))
			check(requested)
			for _, pending := range b.Pending { // which the job may have yet to see
				if pending.Overrides != nil {
					requested = batch.Override(*pending.Overrides, requested)
					check(requested)
				}
			}
			defaults, own, earlier = batch.Settings{}, batch.Settings{}, batch.Settings{}
		})
	if err == nil && problems != nil {
		return problems
	}
	return err
}
