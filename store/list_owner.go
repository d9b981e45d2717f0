package store

import (
	"fmt"
	"strings"

	"github.com/batchyard/batchyard/internal/batch"
)

// A list for one owner goes through that owner's batches, newest first, until it has enough. So it costs
// at most that owner's history, however much others have. Left to itself, Postgres would pass over everyone
// else's jobs, since a job's row does not name its owner, or would sort all of the owner's for each page.

// An ownerWalk is the part of a filter that picks an owner, as a range of an index on (component, column, key).
type ownerWalk struct {
	column  string
	indexed string // the condition of the partial index
	value   string
}

// takeOwnerWalk takes the owner, or else the owner's name, out of the filter. It gives nil if there is neither.
func (f *Filter) takeOwnerWalk() (walk *ownerWalk) {
	switch {
	case f.Owner != "":
		walk = &ownerWalk{column: `b.owner`, indexed: `b.owner <> ''`, value: f.Owner}
		f.Owner = ""
	case f.SubmittedBy != "":
		walk = &ownerWalk{column: batchOwnerName, indexed: `b.submitted_by <> ''`, value: f.SubmittedBy}
		f.SubmittedBy = ""
	}
	return walk
}

// walkOrder is newest first, in the words in which Postgres knows that a walk's batches are sorted already.
const walkOrder = `b.walked DESC, b.key DESC`

// batches gives a table b of the owner's batches whose keys are from lowest to highest, in walkOrder. It asks for
// a range of one owner, and OFFSET 0 keeps other conditions out. Otherwise Postgres may choose another index.
func (w *ownerWalk) batches(q *query, component string, lowest, highest int64) string {
	sql := fmt.Sprintf(`(
		SELECT b.*, %[1]s AS walked FROM batches b
		WHERE b.component = $ AND %[2]s AND %[1]s >= $ AND (%[1]s, b.key) <= ($, $) AND b.key >= $
		ORDER BY %[1]s DESC, b.key DESC
		OFFSET 0) b`,
		w.column, w.indexed)
	return q.bind(sql, component, w.value, w.value, highest, lowest)
}

// batchKeys gives the statement that selects the owner's first batches that are in any of the branches.
func (w *ownerWalk) batchKeys(q *query, component string, lowest, highest int64, branches []string, limit int) string {
	inAny := "(" + strings.Join(branches, " OR ") + ")"
	return q.union(`SELECT b.key FROM `+w.batches(q, component, lowest, highest), []string{inAny}, walkOrder, limit)
}

// jobKeys takes the first jobs after a key from each of the owner's batches in turn, down to the batch lowest.
func (w *ownerWalk) jobKeys(component string, after batch.JobKey, lowest int64) keySelector {
	return func(q *query, branches []string, limit int) string {
		q.where(`-j.batch = -b.key AND j.seq > CASE WHEN b.key = $ THEN $::integer ELSE -1 END`, after.Batch, after.Seq)
		ofOneBatch := q.union(`SELECT j.seq FROM jobs j`, branches, `j.seq`, limit)
		return fmt.Sprintf(`
			SELECT b.key AS batch, found.seq
			FROM %s, LATERAL (%s) found
			ORDER BY %s, found.seq
			LIMIT %d`,
			w.batches(q, component, lowest, after.Batch), ofOneBatch, walkOrder, limit)
	}
}

// hasJobIndex reports whether the filter has a part that an index finds jobs by, sooner than an owner's walk would.
func (f Filter) hasJobIndex() bool {
	return f.JobID != "" || f.BatchID != "" || f.Parent != "" || f.Prefix != "" || f.Search != "" || f.Selector != nil
}

// whereBatchOfJob is whereBatch for a query that begins with the jobs. IS TRUE hides the owner
// from the indexes of batches. Postgres may otherwise read all the jobs again for each of the owner's batches.
func (q *query) whereBatchOfJob(f Filter) {
	if f.Owner != "" {
		q.where(`(b.owner = $) IS TRUE`, f.Owner)
	}
	if f.SubmittedBy != "" {
		q.where(`(`+batchOwnerName+` = $) IS TRUE`, f.SubmittedBy)
	}
	f.Owner = ""
	f.SubmittedBy = ""
	q.whereBatch(f)
}
