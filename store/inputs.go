package store

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/plan"
)

// An input is an uploaded file, and its id is its digest. Knowing an id is not enough to use it: the caller must
// have uploaded those bytes, or be copying or restarting a batch that has them.
//
// Batches and schedules keep their inputs, and so does an upload that no request has followed yet, for a day. Uploads are
// counted, so that one command's file does not go with the batch of another that used the same bytes a moment earlier.
// The record of who uploaded an input lasts as long as the input, so a schedule's runs may use its files as their owner.

// uploadHold is how long an upload that no request uses is kept.
const uploadHold = 24 * time.Hour

// uploader is whose uploads the call makes and uses. A job has its own, or its token would reach all of its owner's.
func (call Call) uploader() string {
	if call.Job != "" {
		return "job " + call.Job
	}
	return call.Owner
}

// Upload stores a file for the caller's jobs to read.
func (s *Store) Upload(ctx context.Context, call Call, in Incoming) (api.UploadedFile, error) {
	// This comes before the body is read, so that the sender learns of it at once.
	err := s.write(ctx, func(t *tx) error { return refuseBesideFirstRelease(t, "files") })
	if err != nil {
		return api.UploadedFile{}, err
	}
	blob, err := s.storeBlob(ctx, call.Component, in, func(t *tx, blob Blob) error {
		var input int64
		var kept uuid.UUID
		err := t.scanRow(`
			INSERT INTO inputs AS i (component, sha256, size, blob, review_at) VALUES ($1, $2, $3, $4, now() + $5)
			ON CONFLICT (component, sha256) DO UPDATE SET review_at = i.review_at
			RETURNING key, blob`,
			[]any{call.Component, blob.SHA256, blob.Size, blob.id, uploadHold}, &input, &kept)
		if err != nil {
			return err
		}
		if kept != blob.id {
			releaseBlob(t, blob)
		}
		holdInputs(t, call.uploader(), []int64{input})
		return nil
	})
	return api.UploadedFile{ID: blob.SHA256, Size: blob.Size, Sha256: blob.SHA256}, err
}

// holdInputs records one more upload of each input by the owner.
// It locks the rows in the order of their inputs, as giveTo does, so that the two cannot deadlock.
func holdInputs(t *tx, owner string, inputs []int64) {
	t.queue(`
		INSERT INTO uploads AS u SELECT input, $2, 1, now() + $3 FROM unnest($1::bigint[]) input ORDER BY input
		ON CONFLICT (input, owner) DO UPDATE
		SET unused = CASE WHEN u.held_until > now() THEN u.unused + 1 ELSE 1 END, held_until = excluded.held_until`,
		inputs, owner, uploadHold)
}

// ReuseUploads finds those of the digests that the caller has uploaded, and counts them as uploaded again.
func (s *Store) ReuseUploads(ctx context.Context, call Call, digests []string) (files []api.UploadedFile, err error) {
	err = s.write(ctx, func(t *tx) error {
		found, err := lockInputs(t, call, digests, "")
		if err != nil {
			return err
		}
		holdInputs(t, call.uploader(), found.keys)
		files = make([]api.UploadedFile, len(found.ids))
		for i, id := range found.ids {
			files[i] = api.UploadedFile{ID: id, Size: found.sizes[id], Sha256: id}
		}
		return nil
	})
	return files, err
}

// lockedInputs are inputs that cannot be deleted before the transaction ends.
type lockedInputs struct {
	keys  []int64
	ids   []string
	sizes map[string]int64 // by id
}

// lockInputs finds those of the ids that the caller has uploaded, or that the named batch has. The name may be empty.
func lockInputs(t *tx, call Call, ids []string, batchName string) (lockedInputs, error) {
	const sql = `
		SELECT key, sha256, size FROM inputs i
		WHERE key = ANY (ARRAY(
			SELECT (SELECT key FROM inputs WHERE component = $1 AND sha256 = k.id) FROM unnest($2::text[]) k (id))
		) AND (
			EXISTS (SELECT FROM uploads WHERE input = i.key AND owner = $3 OFFSET 0)
			OR EXISTS (
				SELECT FROM batch_inputs WHERE batch = (SELECT key FROM batches WHERE name = $4) AND input = i.key OFFSET 0))
		ORDER BY sha256
		FOR KEY SHARE`
	found := lockedInputs{sizes: map[string]int64{}}
	var key, size int64
	var id string
	err := t.each(sql, []any{call.Component, ids, call.uploader(), batchName}, []any{&key, &id, &size}, func() {
		found.keys = append(found.keys, key)
		found.ids = append(found.ids, id)
		found.sizes[id] = size
	})
	return found, err
}

// giveTo has a batch keep the inputs, in the place of one upload of each by the owner.
func (l lockedInputs) giveTo(t *tx, batchKey int64, owner string) {
	l.keepFor(t, batchKey)
	l.useUploadsOf(t, owner)
}

func (l lockedInputs) keepFor(t *tx, batchKey int64) {
	t.queue(`INSERT INTO batch_inputs SELECT $1, unnest($2::bigint[]) ON CONFLICT DO NOTHING`, batchKey, l.keys)
}

// useUploadsOf counts one of the owner's uploads of each input as used.
func (l lockedInputs) useUploadsOf(t *tx, owner string) {
	t.queue(`
		UPDATE uploads SET unused = unused - 1
		WHERE owner = $2 AND input = ANY (ARRAY(
			SELECT input FROM uploads WHERE input = ANY ($1) AND owner = $2 AND unused > 0 ORDER BY input FOR UPDATE))`,
		l.keys, owner)
}

// useSubmittedInputs checks the files of a submission, and has its batch keep them.
func useSubmittedInputs(t *tx, batchKey int64, call Call, draft *Draft) error {
	if len(draft.fileIDs) == 0 {
		return nil
	}
	found, err := lockCheckedInputs(t, call, draft.submission, draft.fileIDs, draft.CopyOf)
	if err != nil {
		return err
	}
	found.keepFor(t, batchKey)
	// A schedule used its uploads when it was set. Any others of the same bytes are meant for other requests.
	if draft.Batch.Schedule == "" {
		found.useUploadsOf(t, call.uploader())
	}
	return nil
}

// useScheduleInputs checks the files of a schedule's request, and has the schedule keep them and no others.
func useScheduleInputs(t *tx, scheduleKey int64, call Call, draft *Draft) error {
	found, err := lockCheckedInputs(t, call, draft.submission, draft.fileIDs, draft.CopyOf)
	if err != nil {
		return err
	}
	t.queue(`DELETE FROM schedule_inputs WHERE schedule = $1 AND input <> ALL (coalesce($2::bigint[], '{}'))`, scheduleKey, found.keys)
	t.queue(`INSERT INTO schedule_inputs SELECT $1, unnest($2::bigint[]) ON CONFLICT DO NOTHING`, scheduleKey, found.keys)
	found.useUploadsOf(t, call.uploader())
	return nil
}

// lockCheckedInputs is lockInputs for the files of a submission. It refuses one that the caller may not use, or that is over a limit.
func lockCheckedInputs(t *tx, call Call, submission *batch.Submission, ids []string, batchName string) (lockedInputs, error) {
	found, err := lockInputs(t, call, ids, batchName)
	if err != nil {
		return lockedInputs{}, err
	}
	stored := plan.StoredFiles{Sizes: found.sizes, Limits: call.FileLimits}
	if problems := stored.CheckSubmission(submission); problems != nil {
		return lockedInputs{}, problems
	}
	return found, nil
}

// useRestartInputs is useSubmittedInputs for the files of a restart. defaults are those of the batch.
func useRestartInputs(t *tx, b *batch.Batch, call Call, files, defaults []api.InputFile) error {
	if len(files) == 0 {
		return nil
	}
	var ids []string
	for _, list := range [][]api.InputFile{files, defaults} {
		for _, file := range list {
			ids = append(ids, file.ID)
		}
	}
	found, err := lockInputs(t, call, ids, b.Name)
	if err != nil {
		return err
	}
	stored := plan.StoredFiles{Sizes: found.sizes, Limits: call.FileLimits}
	if problems := stored.CheckRestart(files, defaults); problems != nil {
		return problems
	}
	found.giveTo(t, b.Key, call.uploader())
	return nil
}

// ReviewInputs deletes some of the inputs that nothing keeps, and reports whether there may be more.
func (l *Leader) ReviewInputs(ctx context.Context) (more bool, err error) {
	err = l.write(ctx, func(t *tx) error {
		// The lock comes in a statement of its own, so that the next ones see every request that held one of these before.
		due, err := column[int64](t, `
			SELECT key FROM inputs WHERE review_at <= now() ORDER BY review_at LIMIT $1 FOR UPDATE SKIP LOCKED`,
			reapStep)
		if err != nil || len(due) == 0 {
			return err
		}
		t.queue(`
			UPDATE inputs i
			SET review_at = (SELECT max(held_until) FROM uploads WHERE input = i.key AND unused > 0 AND held_until > now())
			WHERE key = ANY ($1)`,
			due)
		t.queue(`
			DELETE FROM inputs i
			WHERE key = ANY ($1) AND review_at IS NULL
				AND NOT EXISTS (SELECT FROM batch_inputs WHERE input = i.key OFFSET 0)
				AND NOT EXISTS (SELECT FROM schedule_inputs WHERE input = i.key OFFSET 0)`,
			due)
		more = len(due) == reapStep
		return nil
	})
	return more, err
}
