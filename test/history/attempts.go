package history

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/internal/batch"
)

// A Range is the attempt numbers from First to Last, both included.
type Range struct{ First, Last int32 }

// Numbers lists the numbers in the ranges.
func Numbers(ranges ...Range) []int32 {
	var numbers []int32
	for _, r := range ranges {
		for number := r.First; number <= r.Last; number++ {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// Advance moves a job that has not been claimed on to a later attempt, and stores failed attempts
// with the numbers in kept. The numbers that it skips look as if retention had deleted them.
func Advance(ctx context.Context, databaseURL, jobName string, current int32, kept ...Range) error {
	batchName, seq, ok := batch.ParseJobName(jobName)
	if !ok {
		return fmt.Errorf("%q is not a job's name", jobName)
	}
	conn, err := pgx.Connect(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)

	_, err = conn.Exec(ctx, `
		WITH job AS (
			UPDATE jobs SET attempt = $3
			WHERE batch = (SELECT key FROM batches WHERE name = $1) AND seq = $2
			RETURNING batch, seq, component
		)
		INSERT INTO attempts (
			batch, seq, number, component, shape, secret, epoch, uid, phase, stage, reason, message, failed, ended, released
		)
		SELECT batch, seq, number, component, 0, '', 0, '', 'Failed', '', 'NonZeroExitCode', '', 1, now(), true
		FROM job, unnest($4::integer[]) number`,
		batchName, seq, current, Numbers(kept...))
	return err
}
