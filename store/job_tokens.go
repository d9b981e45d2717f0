package store

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// JobTokenPrefix begins every job's token.
const JobTokenPrefix = "byj."

// JobToken derives an attempt's token, so that none has to be stored.
// It is "byj.JOB.ATTEMPT.SIGNATURE", signed with the installation's key.
func (s *Store) JobToken(jobName string, attempt int32) string {
	return s.signToken(fmt.Sprintf("%s%s.%d", JobTokenPrefix, jobName, attempt))
}

// signToken appends a signature to the text of a token.
func (s *Store) signToken(signed string) string {
	mac := hmac.New(sha256.New, s.tokenKey)
	mac.Write([]byte(signed))
	return fmt.Sprintf("%s.%x", signed, mac.Sum(nil))
}

// A TokenHolder is the attempt that a job's token was made for.
type TokenHolder struct {
	Component string
	JobName   string
	Attempt   int32
	Owner     string // of its batch
	OwnerName string
	Limits    api.CallerLimits // of its batch's submitter
	Job       batch.JobKey

	// These are the attempt's settings.
	Outputs, Upstream bool
}

// CheckJobToken returns nil unless the token is that of a live attempt.
func (s *Store) CheckJobToken(ctx context.Context, token string) (holder *TokenHolder, err error) {
	parts := strings.Split(token, ".")
	if len(parts) != 4 {
		return nil, nil
	}
	jobName := parts[1]
	attempt, _ := strconv.ParseInt(parts[2], 10, 32) // a bad number fails the comparison below
	batchName, seq, ok := batch.ParseJobName(jobName)
	if !ok {
		return nil, nil
	}
	genuine := s.JobToken(jobName, int32(attempt))
	if !hmac.Equal([]byte(token), []byte(genuine)) {
		return nil, nil
	}

	const sql = `
		SELECT b.component, b.owner, ` + batchOwnerName + `, b.submitter_limits, b.key,
			a.terms ->> 'outputs' IS NOT NULL, a.terms ->> 'upstream' IS NOT NULL
		FROM batches b JOIN attempts a ON a.batch = b.key
		WHERE b.name = $1 AND NOT b.removed AND a.seq = $2 AND a.number = $3 AND a.ended IS NULL`
	err = s.read(ctx, func(t *tx) error {
		found := TokenHolder{JobName: jobName, Attempt: int32(attempt), Job: batch.JobKey{Seq: seq}}
		targets := []any{
			&found.Component, &found.Owner, &found.OwnerName, jsonTarget{&found.Limits}, &found.Job.Batch,
			&found.Outputs, &found.Upstream,
		}
		return t.each(sql, []any{batchName, seq, attempt}, targets, func() { holder = &found })
	})
	return holder, err
}
