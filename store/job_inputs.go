package store

// This file finds the bytes that a runner asks for with its job's token.

import (
	"context"
	"crypto/hmac"
	"fmt"
	"strings"

	"github.com/google/uuid"
)

// JobInput finds a file that the token's job may read. The id is that of one of its batch's inputs, or a ticket.
func (s *Store) JobInput(ctx context.Context, holder *TokenHolder, id string) (Blob, error) {
	text, _, isTicket := strings.Cut(id, ".")
	if !isTicket {
		return s.batchInput(ctx, holder, id)
	}
	blobID, err := uuid.Parse(text)
	if err != nil || !hmac.Equal([]byte(id), []byte(s.ticket(holder, blobID))) {
		return Blob{}, refuse(NotFound, "the job has no such file")
	}

	var blob Blob
	err = s.read(ctx, func(t *tx) error {
		return t.scanRow(`SELECT `+blobColumns+` FROM blobs l WHERE id = $1 AND delete_at IS NULL`, []any{blobID}, blob.targets()...)
	})
	if err == nil && blob.id == uuid.Nil {
		return blob, refuse(NotFound, "the file has been deleted, with the job that wrote it")
	}
	return blob, err
}

// batchInput finds one of a batch's inputs.
func (s *Store) batchInput(ctx context.Context, holder *TokenHolder, id string) (Blob, error) {
	const sql = `
		SELECT ` + blobColumns + `
		FROM inputs i JOIN blobs l ON l.id = i.blob
		WHERE i.component = $1 AND i.sha256 = $2
			AND EXISTS (SELECT FROM batch_inputs WHERE batch = $3 AND input = i.key OFFSET 0)`
	blob := Blob{SHA256: id}
	err := s.read(ctx, func(t *tx) error {
		return t.scanRow(sql, []any{holder.Component, id, holder.Job.Batch}, blob.targets()...)
	})
	if err == nil && blob.id == uuid.Nil {
		return blob, refuse(NotFound, "the job's batch has no such file")
	}
	return blob, err
}

// ticket is the id of an upstream output. It proves that the job was shown the blob, so that fetching it needs no search.
func (s *Store) ticket(holder *TokenHolder, blob uuid.UUID) string {
	signed := s.signToken(fmt.Sprintf("byf.%s.%s", holder.JobName, blob))
	return blob.String() + signed[strings.LastIndexByte(signed, '.'):]
}
