package store

import (
	"context"
	"errors"
)

// RoundOf makes a step that gives each component one turn at a backlog, and reports whether any had work.
func (l *Leader) RoundOf(backlog Backlog, do func(context.Context, []int64) ([]int64, error)) func(context.Context) (bool, error) {
	return func(ctx context.Context) (bool, error) {
		turns, err := l.NextTurns(ctx, backlog, nil)
		for _, turn := range turns {
			_, turnErr := do(ctx, turn.Batches)
			err = errors.Join(err, turnErr)
		}
		return len(turns) > 0, err
	}
}

func (l *Leader) RequestsRound(ctx context.Context) (bool, error) {
	return l.RoundOf(PendingRequests, l.ApplyRequests)(ctx)
}

func (l *Leader) JobDependenciesRound(ctx context.Context) (bool, error) {
	return l.RoundOf(StaleJobDependencies, l.FollowJobDependencies)(ctx)
}

func (l *Leader) BatchDependenciesRound(ctx context.Context) (bool, error) {
	return l.RoundOf(StaleBatchDependencies, l.FollowBatchDependencies)(ctx)
}

func (l *Leader) BackoffsRound(ctx context.Context) (bool, error) {
	return l.RoundOf(DueJobWaits(Now()), l.EndJobWaits)(ctx)
}

func (l *Leader) ReapRound(ctx context.Context) (bool, error) {
	jobs, jobsErr := l.RoundOf(RemovedJobs, l.ReapJobs)(ctx)
	batches, batchesErr := l.RoundOf(RemovedBatches, l.ReapBatches)(ctx)
	return jobs || batches, errors.Join(jobsErr, batchesErr)
}
