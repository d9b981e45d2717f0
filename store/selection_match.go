package store

import (
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/batchyard/batchyard/internal/batch"
)

// A Selection chooses the jobs that pass all of its filters. It chooses those that a list with the same filters shows.
type Selection struct {
	Selector    labels.Selector // on a job's own labels, laid over its batch's
	SubmittedBy string          // a caller's name
	Owner       string          // a caller's stable key
}

// A match is a batch, or the wrapper of a single job, in which a selection found something.
type match struct {
	key     int64
	owner   string
	ended   bool
	nextSeq int32

	jobs int // how many of its jobs match

	mayHaveHolds bool // false if none of those has a hold of its own
	allJobs      bool // every job that it has matches
	allLaterJobs bool // so will any that it makes later; false if that is not known
	ownLabels    bool // the batch's own labels match
}

// covers reports whether a request on the whole batch reaches only jobs that match.
// The batch may have been scaled up since the match was read, and one with `until` goes on making jobs.
func (m match) covers(b *batch.Batch) bool {
	hasLaterJobs := b.NextSeq != m.nextSeq || b.Unmade() > 0
	return m.allJobs && (m.allLaterJobs || !hasLaterJobs)
}

// countOwners counts the owners of the matches of one name. Cron runs have no owner, and count as one.
// Batches from release 1.0.0 have none either, but are most likely those of an owner that is counted.
func countOwners(matches []match, name string) int {
	owners := map[string]bool{}
	for _, m := range matches {
		if m.owner != "" || name == CronSubmitter {
			owners[m.owner] = true
		}
	}
	return len(owners)
}

// whereSelectedOwner adds the conditions that the batch b is the component's, and belongs to the selection's owner if it has one.
func (q *query) whereSelectedOwner(component string, selection Selection) {
	f := Filter{Owner: selection.Owner, SubmittedBy: selection.SubmittedBy}
	if f.hasOwner() {
		q.where(componentInOwnerIndexes+` = $`, component)
	} else {
		q.where(`b.component = $`, component)
	}
	q.whereBatch(f)
}

// findMatches reads a component's matches, newest first. Their mayHaveHolds is valid only with findHolds.
func findMatches(t *tx, component string, selection Selection, findHolds bool) ([]match, error) {
	// The best index depends on the selection's values.
	t.queue(`SET LOCAL plan_cache_mode = force_custom_plan`)

	q := new(query)
	q.whereSelectedOwner(component, selection)
	var sql string
	switch {
	case selection.Selector == nil:
		sql = q.matchEveryJob(findHolds)
	case selection.Owner != "" || selection.SubmittedBy != "":
		sql = q.matchByLabels(q.countInEachBatch(selection.Selector), selection.Selector)
	default:
		sql = q.matchByLabels(q.countInAllBatches(component, selection.Selector), selection.Selector)
	}

	var m match
	var matches []match
	targets := []any{&m.key, &m.owner, &m.ended, &m.nextSeq, &m.jobs, &m.mayHaveHolds, &m.allJobs, &m.allLaterJobs, &m.ownLabels}
	err := t.each(sql, q.args, targets, func() { matches = append(matches, m) })
	return matches, err
}

// isUnknownName reports whether a selection's SubmittedBy finds nothing even without its selector.
// It keeps the selection's Owner, so a caller who is confined to its own learns nothing of the others.
func isUnknownName(t *tx, component string, selection Selection) (unknown bool, err error) {
	q := new(query)
	q.whereSelectedOwner(component, selection)
	err = t.scanRow(`SELECT NOT EXISTS (SELECT FROM batches b WHERE `+strings.Join(q.conditions, " AND ")+`)`, q.args, &unknown)
	return unknown, err
}

// firstJobIDs gives the jobId of each batch's first job. That is the id of a single job, which its wrapper lacks.
func firstJobIDs(t *tx, keys []int64) (map[int64]string, error) {
	const sql = `
		SELECT b.key, coalesce((SELECT j.job_id FROM jobs j WHERE j.batch = b.key AND j.seq = 0), '')
		FROM unnest($1::bigint[]) AS b (key)`
	var key int64
	var id string
	ids := map[int64]string{}
	err := t.each(sql, []any{keys}, []any{&key, &id}, func() { ids[key] = id })
	return ids, err
}

// jobTotal is how many jobs the batch b has, not counting those that were scaled away.
const jobTotal = `(b.counts ->> 'total')::integer`

// matchEveryJob gives the statement for a selection with no selector, which reads jobs only to find holds.
func (q *query) matchEveryJob(findHolds bool) string {
	hasHolds := `false`
	if findHolds {
		// OFFSET 0 keeps Postgres from reading the jobs of all batches instead.
		hasHolds = `b.ended IS NULL AND EXISTS (SELECT FROM jobs j WHERE j.batch = b.key AND j.held OFFSET 0)`
	}
	return `
		SELECT b.key, b.owner, b.ended IS NOT NULL, b.next_seq, ` + jobTotal + `, ` + hasHolds + `, true, true, true
		FROM batches b
		WHERE ` + strings.Join(q.conditions, " AND ") + `
		ORDER BY b.key DESC`
}

// countInAllBatches gives tables for matchByLabels. It counts in one pass, so that the index on labels is read once.
// OFFSET 0 makes it look each batch up by its key. With no statistics, Postgres may pair every batch with every count.
func (q *query) countInAllBatches(component string, selector labels.Selector) string {
	return `(
			SELECT j.batch, count(*) AS jobs, bool_or(j.held) AS held
			FROM jobs j
			WHERE ` + q.bind(`j.component = $`, component) + ` AND NOT j.removed AND ` + q.labelsMatch("j.labels", selector) + `
			GROUP BY j.batch
		) found, LATERAL (SELECT * FROM batches WHERE key = found.batch OFFSET 0) b`
}

// countInEachBatch gives tables for matchByLabels that begin with the batches, so that one owner's selection
// reads none of the others' jobs. The coalesce keeps Postgres from the index on labels, as in findMembers.
func (q *query) countInEachBatch(selector labels.Selector) string {
	return `batches b, LATERAL (
			SELECT count(*) AS jobs, bool_or(j.held) AS held
			FROM jobs j
			WHERE j.batch = b.key AND NOT j.removed AND coalesce(` + q.labelsMatch("j.labels", selector) + `, false)
		) found`
}

// matchByLabels gives the statement for a selection with a selector.
// The tables are each batch b, and what was found among its jobs.
func (q *query) matchByLabels(tables string, selector labels.Selector) string {
	const laterJobsLabels = `(coalesce(b.labels, '{}') || coalesce(s.labels::jsonb, '{}'))`
	return `
		SELECT b.key, b.owner, b.ended IS NOT NULL, b.next_seq, found.jobs, found.held,
			found.jobs = ` + jobTotal + `,
			b.until <> '' AND NOT EXISTS (
				SELECT FROM specs s
				WHERE s.batch = b.key AND s.position >= 0 AND NOT coalesce(` + q.labelsMatch(laterJobsLabels, selector) + `, false)
			),
			b.type = 'job' OR coalesce(` + q.labelsMatch("b.labels", selector) + `, false)
		FROM ` + tables + `
		WHERE found.jobs > 0 AND ` + strings.Join(q.conditions, " AND ") + `
		ORDER BY b.key DESC`
}

// labelsMatch gives what whereLabels would add, as one expression. It may be NULL where the labels do not match.
func (q *query) labelsMatch(column string, selector labels.Selector) string {
	part := query{conditions: []string{"true"}, args: q.args}
	part.whereLabels(column, selector)
	q.args = part.args
	return "(" + strings.Join(part.conditions, " AND ") + ")"
}

// findMembers gives those of a batch's matching jobs that may be unfinished, in order.
func findMembers(t *tx, key int64, selector labels.Selector, onlyHeld bool) ([]batch.JobKey, error) {
	q := new(query)
	q.where(`j.batch = $ AND NOT j.removed AND (j.ended IS NULL OR `+jobLags+`)`, key)
	// The coalesce keeps Postgres from the index on labels, which would yield the matches of all other batches too.
	q.conditions = append(q.conditions, `coalesce(`+q.labelsMatch("j.labels", selector)+`, false)`)
	if onlyHeld {
		q.where(`j.held`)
	}
	return jobKeys(t, `
		SELECT j.batch, j.seq
		FROM jobs j
		JOIN batches b ON b.key = j.batch
		WHERE `+strings.Join(q.conditions, " AND ")+`
		ORDER BY j.seq`,
		q.args...)
}
