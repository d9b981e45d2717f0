package store

import (
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/plan"
)

// prepareStaging is for a restart whose overrides give jobs files, outputs or upstream. It checks that the jobs can have those,
// has the batch keep the files, and gives the overrides as the jobs are to store them.
func (e *edit) prepareStaging(call Call, b *editedBatch, scope restartScope, overrides *batch.Settings) (*batch.Settings, error) {
	if overrides == nil || batch.StagingSetting(overrides) == "" {
		return overrides, nil
	}
	if err := e.checkStaging(call, b, scope, overrides); err != nil {
		return nil, err
	}
	b.TooNewForFirstRelease = true
	return storeFileList(e.tx, b.Key, *overrides), nil
}

func (e *edit) checkStaging(call Call, b *editedBatch, scope restartScope, overrides *batch.Settings) error {
	setting := batch.StagingSetting(overrides)
	if err := call.checkAdmitted(int(scope.lastSeq-scope.firstSeq) + len(overrides.Files)); err != nil {
		return err
	}
	if err := refuseBesideFirstRelease(e.tx, setting); err != nil {
		return err
	}
	if batch.IsTrue(overrides.Upstream) {
		if err := checkMayReadUpstream(e.tx, b.Batch); err != nil {
			return err
		}
	}

	var defaults batch.Settings
	const sql = `SELECT settings FROM specs WHERE batch = $1 AND position = $2`
	if err := e.scanRow(sql, []any{b.Key, defaultsPosition}, jsonTarget{&defaults}); err != nil {
		return err
	}
	lacking, err := e.anyLacksCommand(b, scope, defaults, overrides)
	if err != nil {
		return err
	}
	if lacking {
		return plan.NoCommand(setting)
	}
	return useRestartInputs(e.tx, b.Batch, call, overrides.Files, defaults.Files)
}

// anyLacksCommand reports whether a job in the scope would be left with its image's entrypoint.
func (e *edit) anyLacksCommand(b *editedBatch, scope restartScope, defaults batch.Settings, overrides *batch.Settings) (bool, error) {
	command := overrides.Command
	for i := len(b.Pending) - 1; i >= 0 && command == nil; i-- {
		if earlier := b.Pending[i].Overrides; earlier != nil {
			command = earlier.Command
		}
	}
	if command != nil {
		return len(command) == 0, nil
	}

	revision, err := e.store.revision(e.tx, b.Revision)
	if err != nil {
		return false, err
	}
	inherited, _ := revision.Process(revision.Resolve(defaults))
	// An absent list is stored as null, and an empty one clears those below it.
	const sql = `
		SELECT true
		FROM jobs j
		JOIN specs s ON (s.batch, s.position) = (j.batch, j.spec)
		WHERE j.batch = $1 AND j.seq BETWEEN $2 AND $3 AND j.phase::text = ANY ($4) AND NOT j.removed
			AND coalesce(j.overrides ->> 'command' = '[]', s.settings ->> 'command' = '[]', $5)
		LIMIT 1`
	var lacking bool
	err = e.scanRow(sql, []any{b.Key, scope.firstSeq, scope.lastSeq, scope.phasesToRead(b), len(inherited) == 0}, &lacking)
	return lacking, err
}
