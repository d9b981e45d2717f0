package store

import (
	"context"
	"fmt"
	"time"
)

// The worker's background work is divided by batch. This file finds the batches that have some, a few
// of each component at a time, and worker/loop gives them their turns. Finding them costs the same
// however much work the others have, because each query asks an index for the entry after the last.

// batchesPerTurn is how many batches share one transaction, and the rows that it may change.
const batchesPerTurn = 100

// A Turn is the next batches of one component that have a kind of work.
type Turn struct {
	Component string
	Batches   []int64 // their keys
	// Next is where the component's next turn begins. It is 0 if these batches are its last.
	Next int64
}

// Cursors hold the Next of each component's last turn.
type Cursors map[string]int64

// A Backlog is a kind of work. The rows of table that meet the condition are still to be done.
// A partial index on the columns component and batchColumn must serve that condition.
type Backlog struct {
	table       string // with the alias that the condition uses
	batchColumn string
	condition   string // with a bare $ for each argument
	args        []any
	alone       bool // each batch has a turn to itself
}

// The backlogs, each with the method that works on it.
var (
	// PendingRequests is for ApplyRequests.
	PendingRequests = Backlog{table: "batches", batchColumn: "key", condition: `pending IS NOT NULL`}
	// StaleJobDependencies is for FollowJobDependencies.
	StaleJobDependencies = Backlog{table: "batches", batchColumn: "key", condition: `untold > 0 AND NOT removed`}
	// StaleBatchDependencies is for FollowBatchDependencies.
	StaleBatchDependencies = Backlog{table: "batch_dependencies", batchColumn: "dependant", condition: `NOT heard`}
	// RemovedJobs is for ReapJobs.
	RemovedJobs = Backlog{table: "jobs j", batchColumn: "batch", condition: jobCanBeReaped}
	// RemovedBatches is for ReapBatches.
	RemovedBatches = Backlog{table: "batches b", batchColumn: "key", condition: batchCanBeReaped}
	// DeferredChanges is for NotifyDeferred. Shares of a turn would cut a webhook into many small bodies.
	DeferredChanges = Backlog{table: "deferred_changes", batchColumn: "batch", condition: `true`, alone: true}
)

// DueJobWaits is the backlog for EndJobWaits. Finding its batches passes the index
// entries of all the waits that are not yet over, so ask NextJobWait first whether any is.
func DueJobWaits(now time.Time) Backlog {
	return Backlog{table: "jobs", batchColumn: "batch", condition: `not_before <= $`, args: []any{now}}
}

// DueStartTimes is the backlog for EndWaitsForStartTime. As with DueJobWaits, ask NextStartTime first.
func DueStartTimes(now time.Time) Backlog {
	return Backlog{table: "batches", batchColumn: "key", condition: `not_before <= $`, args: []any{now}}
}

// inIndexOrder keeps Postgres from reading all the rows that match in order to sort them.
// It would choose that for a table that it believes to be small.
const inIndexOrder = `SELECT set_config('enable_sort', 'off', true), set_config('enable_incremental_sort', 'off', true)`

// NextTurns gives a turn for each component that has work in the backlog.
func (l *Leader) NextTurns(ctx context.Context, backlog Backlog, from Cursors) ([]Turn, error) {
	return l.readTurns(ctx, from, backlog.components, backlog.turn)
}

// readTurns reads a turn of each component. One whose work is all behind its cursor starts over.
func (l *Leader) readTurns(
	ctx context.Context,
	from Cursors,
	readComponents func(*tx) ([]string, error),
	readTurn func(t *tx, component string, from int64) (Turn, error),
) ([]Turn, error) {
	var turns []Turn
	err := l.read(ctx, func(t *tx) error {
		turns = nil
		t.queue(inIndexOrder)
		components, err := readComponents(t)
		if err != nil {
			return err
		}
		for _, component := range components {
			turn, err := readTurn(t, component, from[component])
			if err == nil && len(turn.Batches) == 0 && from[component] != 0 {
				turn, err = readTurn(t, component, 0)
			}
			if err != nil {
				return err
			}
			if len(turn.Batches) > 0 {
				turns = append(turns, turn)
			}
		}
		return nil
	})
	return turns, err
}

// components names those that have work in the backlog.
func (b Backlog) components(t *tx) ([]string, error) {
	q := new(query)
	sql := fmt.Sprintf(`
		WITH RECURSIVE found (name) AS (
			(SELECT component FROM %[1]s WHERE %[2]s ORDER BY component, %[3]s LIMIT 1)
			UNION ALL
			SELECT next.* FROM found, LATERAL (
				SELECT component FROM %[1]s
				WHERE %[2]s AND component > found.name
				ORDER BY component, %[3]s
				LIMIT 1) next)
		SELECT name FROM found`,
		b.table, q.bind(b.condition, b.args...), b.batchColumn)
	return column[string](t, sql, q.args...)
}

// turn reads the component's batches in the backlog, from a key on. It reads one more, where the next turn begins.
// The component is given as a range, since with "=" Postgres may walk all batches in the order of their keys.
func (b Backlog) turn(t *tx, component string, from int64) (Turn, error) {
	size := batchesPerTurn
	if b.alone {
		size = 1
	}
	q := &query{args: []any{component, from - 1}}
	sql := fmt.Sprintf(`
		WITH RECURSIVE found (last) AS (
			SELECT $2::bigint
			UNION ALL
			SELECT next.* FROM found, LATERAL (
				SELECT %[3]s FROM %[1]s
				WHERE %[2]s AND (component, %[3]s) > ($1, found.last) AND component <= $1
				ORDER BY component, %[3]s
				LIMIT 1) next)
		SELECT last FROM found OFFSET 1 LIMIT %[4]d`,
		b.table, q.bind(b.condition, b.args...), b.batchColumn, size+1)
	keys, err := column[int64](t, sql, q.args...)
	if len(keys) > size {
		return Turn{Component: component, Batches: keys[:size], Next: keys[size]}, err
	}
	return Turn{Component: component, Batches: keys}, err
}

// NextTurnsToExpire is NextTurns for the batches that ended before the cutoff, which are for Expire.
// It goes by when they ended, because in the order of their keys it would have to pass all that are kept.
func (l *Leader) NextTurnsToExpire(ctx context.Context, cutoff time.Time, from Cursors) ([]Turn, error) {
	const sql = `
		SELECT key, ended FROM batches b
		WHERE component = $1 AND ended >= $2 AND ended < $3 AND NOT removed AND NOT ` + batchIsAwaited + `
		ORDER BY ended
		LIMIT $4`
	readTurn := func(t *tx, component string, from int64) (Turn, error) {
		turn := Turn{Component: component}
		var key int64
		var ended time.Time
		args := []any{component, time.UnixMicro(from), cutoff, batchesPerTurn + 1}
		err := t.each(sql, args, []any{&key, &ended}, func() {
			if len(turn.Batches) < batchesPerTurn {
				turn.Batches = append(turn.Batches, key)
				return
			}
			// Many batches can end in the same moment, and the next turn must get past them.
			turn.Next = max(ended.UnixMicro(), from+1)
		})
		return turn, err
	}
	readComponents := func(t *tx) ([]string, error) {
		return column[string](t, `SELECT DISTINCT component FROM component_counts`)
	}
	return l.readTurns(ctx, from, readComponents, readTurn)
}

// shareOf divides a transaction's rows among the batches of a turn.
func shareOf(rows, batches int) int {
	return max(1, rows/max(1, batches))
}
