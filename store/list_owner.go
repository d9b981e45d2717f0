package store

import (
	"fmt"
	"strings"

	"github.com/batchyard/batchyard/internal/batch"
)

// A job's row does not name its owner, so no index of jobs leads to one owner's. Postgres would either pass over
// everyone else's jobs, or sort all of the owner's for each page. So a list of an owner's jobs goes through
// that owner's batches, newest first, and takes the first jobs of each until it has enough.

// maxWalkedBatches bounds that walk, which costs a few index look-ups for a batch even if none of its jobs
// match. An owner with more batches is common enough for Postgres' own plan, which goes by the indexes of jobs.
const maxWalkedBatches = 2000

// batchesToWalk gives the keys, up to last, of the batches of the filter's owner. walk is false
// if the filter names no owner, if that owner has too many, or if another index serves the filter better.
func batchesToWalk(t *tx, component string, f Filter, last int64) (keys []int64, walk bool, err error) {
	byOwner := f.Owner != "" || f.SubmittedBy != ""
	hasOwnIndex := f.JobID != "" || f.BatchID != "" || f.Parent != "" || f.Prefix != "" || f.Search != "" || f.Selector != nil
	if !byOwner || hasOwnIndex {
		return nil, false, nil
	}
	q := new(query)
	q.where(`b.component = $ AND b.key <= $`, component, last)
	q.whereBatch(Filter{Owner: f.Owner, SubmittedBy: f.SubmittedBy, IncludeRemoving: true})
	sql := fmt.Sprintf(`SELECT b.key FROM batches b WHERE %s LIMIT %d`, strings.Join(q.conditions, " AND "), maxWalkedBatches+1)
	keys, err = column[int64](t, sql, q.args...)
	return keys, len(keys) <= maxWalkedBatches, err
}

// A keySelector gives the statement that selects the keys of a list's next jobs, at least limit of them if there are.
type keySelector func(q *query, branches []string, limit int) string

// fromAllBatches leaves it to Postgres how to find the jobs.
func fromAllBatches(q *query, branches []string, limit int) string {
	return q.union(`SELECT j.batch, j.seq FROM jobs j JOIN batches b ON b.key = j.batch`, branches, `-j.batch, j.seq`, limit)
}

// batchByBatch takes the jobs after a key from each of the batches in turn.
func batchByBatch(keys []int64, after batch.JobKey) keySelector {
	return func(q *query, branches []string, limit int) string {
		q.where(`-j.batch = -b.key AND j.seq > CASE WHEN b.key = $ THEN $::integer ELSE -1 END`, after.Batch, after.Seq)
		ofOneBatch := q.union(`SELECT j.seq FROM jobs j`, branches, `j.seq`, limit)
		batches := q.bind(`SELECT * FROM batches WHERE key = ANY ($) ORDER BY key DESC OFFSET 0`, keys)
		return fmt.Sprintf(`
			SELECT b.key AS batch, found.seq
			FROM (%s) b, LATERAL (%s) found
			ORDER BY b.key DESC, found.seq
			LIMIT %d`,
			batches, ofOneBatch, limit)
	}
}
