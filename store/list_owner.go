package store

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// A list for one owner goes through that owner's batches, newest first, until it has enough. So it costs
// at most that owner's history, however much others have. Left to itself, Postgres would pass over everyone
// else's jobs, since a job's row does not name its owner, or would sort all of the owner's for each page.
//
// The unfinished batches and the ended ones are walked apart and then merged. So a list of what is
// unfinished leaves the history out, and a list of what is recent reads only the end of it.

// componentInOwnerIndexes is the component of the batch b, as only the indexes by owner spell it. Without statistics,
// Postgres expects one row from any index that begins with the component, and may choose one that has all owners' batches.
const componentInOwnerIndexes = `(b.component || '')`

// An ownerWalk is the part of a filter that picks an owner, as ranges of an index on (component, column, unfinished, key).
type ownerWalk struct {
	component string
	column    string
	indexed   string // the condition of the partial index
	value     string
	ranges    []walkRange
}

// A walkRange is an owner's unfinished batches or its ended ones, down to a key.
type walkRange struct {
	unfinished bool
	lowest     int64
	endedAfter time.Time // optional
}

// hasOwner reports whether the filter picks an owner, by its key or by its name.
func (f Filter) hasOwner() bool { return f.Owner != "" || f.SubmittedBy != "" }

// takeOwnerWalk takes the owner, or else the owner's name, out of a filter that has one.
func (f *Filter) takeOwnerWalk(t *tx, component string, onlyUnfinished bool) (*ownerWalk, error) {
	var w *ownerWalk
	if f.Owner != "" {
		w = &ownerWalk{component: component, column: `b.owner`, indexed: `b.owner <> ''`, value: f.Owner}
		f.Owner = ""
	} else {
		w = &ownerWalk{component: component, column: batchOwnerName, indexed: `b.submitted_by <> ''`, value: f.SubmittedBy}
		f.SubmittedBy = ""
	}

	lowest, err := lowestKey(t, component, Filter{Since: f.Since})
	w.ranges = []walkRange{{unfinished: true, lowest: lowest}}
	if err != nil || onlyUnfinished {
		return w, err
	}
	if !f.endedAfter.IsZero() {
		lowest, err = w.lowestEndedAfter(t, f.endedAfter)
	}
	w.ranges = append(w.ranges, walkRange{lowest: lowest, endedAfter: f.endedAfter})
	return w, err
}

// lowestEndedAfter gives the key of the owner's oldest batch that ended after a time, or one above all keys.
func (w *ownerWalk) lowestEndedAfter(t *tx, moment time.Time) (int64, error) {
	lowest := int64(math.MaxInt64)
	// IS TRUE and + 0 leave Postgres only the index on the time.
	err := t.scanRow(`
		SELECT b.key FROM batches b
		WHERE b.component = $1 AND b.ended > $2 AND NOT b.removed AND (`+w.column+` = $3) IS TRUE
		ORDER BY b.key + 0
		LIMIT 1`,
		[]any{w.component, moment, w.value}, &lowest)
	return lowest, err
}

// walkOrder is newest first, in the words in which Postgres knows that a range's batches are sorted already.
const walkOrder = `b.unfinished DESC, b.key DESC`

// batches gives a table b of a range's batches from the key highest down, in walkOrder.
//
// It asks for a range of one value, or Postgres may choose another index. The LIMIT limits nothing. It keeps other
// conditions out, and since its value is hidden, Postgres plans for a quick start and does not sort the whole range.
func (w *ownerWalk) batches(q *query, r walkRange, highest int64) string {
	isRecent := `true`
	if !r.endedAfter.IsZero() {
		isRecent = q.bind(`(b.ended > $) IS TRUE`, r.endedAfter)
	}
	inRange := q.bind(componentInOwnerIndexes+` = $ AND `+w.column+` = $
		AND (b.ended IS NULL) >= $ AND (b.ended IS NULL, b.key) <= ($, $) AND b.key >= $`,
		w.component, w.value, r.unfinished, r.unfinished, highest, r.lowest)
	return fmt.Sprintf(`(
		SELECT b.*, b.ended IS NULL AS unfinished FROM batches b
		WHERE %s AND %s AND %s
		ORDER BY b.ended IS NULL DESC, b.key DESC
		LIMIT (SELECT NULL::bigint)) b`,
		w.indexed, inRange, isRecent)
}

// batchKeys gives the statement that selects each range's first batches that are in any of the branches.
func (w *ownerWalk) batchKeys(q *query, highest int64, branches []string, limit int) string {
	inAny := "(" + strings.Join(branches, " OR ") + ")"
	var parts []string
	for _, r := range w.ranges {
		parts = append(parts, q.union(`SELECT b.key FROM `+w.batches(q, r, highest), []string{inAny}, walkOrder, limit))
	}
	return strings.Join(parts, " UNION ALL ")
}

// jobKeys takes the first jobs after a key from each of a range's batches in turn.
func (w *ownerWalk) jobKeys(after batch.JobKey) keySelector {
	return func(q *query, branches []string, limit int) string {
		ofOneBatch := q.firstJobsOfBatch(after, branches, limit)
		var parts []string
		for _, r := range w.ranges {
			parts = append(parts, fmt.Sprintf(`(
				SELECT b.key AS batch, found.seq
				FROM %s, LATERAL (%s) found
				ORDER BY %s, found.seq
				LIMIT %d)`,
				w.batches(q, r, after.Batch), ofOneBatch, walkOrder, limit))
		}
		return strings.Join(parts, " UNION ALL ")
	}
}

// onlyUnfinishedJobs reports whether every job that passes the filter is in an unfinished batch.
func (f Filter) onlyUnfinishedJobs() bool {
	// A job that was scaled away may still run after its batch has ended.
	byJob := !f.IncludeRemoving && !slices.ContainsFunc(allPhases, f.allowsEnded)
	return byJob || !allows(f.Conditions, api.ConditionCompleted)
}

// onlyUnfinishedBatches reports whether every batch that passes the filter is unfinished.
func (f Filter) onlyUnfinishedBatches(view View) bool {
	byPhase := len(f.Phases) > 0 && !slices.ContainsFunc(f.Phases, batch.Ended)
	byStatus := len(view.Rules) == 0 && !allows(f.Statuses, api.StateCompleted)
	return byPhase || byStatus || f.onlySuspended() || !allows(f.Conditions, api.ConditionCompleted)
}

// mayScan reports whether Postgres may have to pass over many rows to find a few that match.
func (f Filter) mayScan(onlyUnfinished bool) bool {
	if f.Search != "" || f.Selector != nil {
		return true
	}
	if !f.hasOwner() || onlyUnfinished || f.BatchName != "" || f.BatchID != "" || f.Parent != "" {
		return false
	}
	// An owner's walk tries these on each batch of the history in turn.
	byState := len(f.Statuses)+len(f.Phases)+len(f.Reasons)+len(f.Conditions)+len(f.Outcomes) > 0
	return byState || f.Prefix != "" || (f.Owner != "" && f.SubmittedBy != "")
}

// hasJobIndex reports whether the filter has a part that an index finds jobs by, sooner than an owner's walk would.
func (f Filter) hasJobIndex() bool {
	return f.BatchID != "" || f.Parent != "" || f.picksJobsThemselves()
}

// picksJobsThemselves reports whether the filter has a part that finds jobs by their own names, ids or labels.
func (f Filter) picksJobsThemselves() bool {
	return f.JobID != "" || f.Prefix != "" || f.Search != "" || f.Selector != nil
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
