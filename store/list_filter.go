package store

import (
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// A Filter narrows a list. Its zero value lets everything through. Its text must be UTF-8 without NUL.
type Filter struct {
	BatchName       string // only this batch's jobs; it must exist
	Parent          string // only what this job submitted
	Statuses        []api.State
	Phases          []api.Phase
	Reasons         []string
	Conditions      []api.Condition
	Outcomes        []api.Outcome
	Selector        labels.Selector
	JobID, BatchID  string
	Prefix          string // of a name or an id, exactly
	Search          string // what a person typed, less surrounding space; see search.go
	Suspended       *bool  // held, and not ended
	Since           time.Time
	IncludeRemoving bool

	endedAfter time.Time // or unfinished
}

// onlySuspended reports whether the filter rules out all that has ended, as it cannot be suspended.
func (f Filter) onlySuspended() bool { return f.Suspended != nil && *f.Suspended }

func allows[V comparable](allowed []V, value V) bool {
	return len(allowed) == 0 || slices.Contains(allowed, value)
}

// A query collects the conditions and arguments of a list's statement.
type query struct {
	conditions []string
	args       []any
}

// bind replaces each $ in sql with the number of the next value.
func (q *query) bind(sql string, values ...any) string {
	parts := strings.Split(sql, "$")
	for i, value := range values {
		q.args = append(q.args, value)
		parts[i+1] = strconv.Itoa(len(q.args)) + parts[i+1]
	}
	return strings.Join(parts, "$")
}

func (q *query) where(sql string, values ...any) {
	q.conditions = append(q.conditions, q.bind(sql, values...))
}

// union selects the first rows of each branch, which an index yields in order, and then the first of all.
func (q *query) union(selection string, branches []string, order string, limit int) string {
	parts := make([]string, len(branches))
	for i, branch := range branches {
		parts[i] = fmt.Sprintf("(%s WHERE %s AND %s ORDER BY %s LIMIT %d)", selection, strings.Join(q.conditions, " AND "), branch, order, limit)
	}
	return strings.Join(parts, " UNION ")
}

func cross(branches []string, alternatives ...string) (crossed []string) {
	for _, branch := range branches {
		for _, alternative := range alternatives {
			crossed = append(crossed, branch+" AND "+alternative)
		}
	}
	return crossed
}

// lastCharacter sorts after all others, so it closes the range of the texts that have a prefix.
const lastCharacter = "\U0010FFFF"

func (q *query) prefixed(column, prefix string) string {
	return q.bind(fmt.Sprintf(`%[1]s <> '' AND %[1]s >= $ AND %[1]s < $`, column), prefix, prefix+lastCharacter)
}

// whereBatch adds the conditions on the batch b that lists of jobs and of batches share.
func (q *query) whereBatch(f Filter) {
	if !f.IncludeRemoving {
		q.where(`NOT b.removed`)
	}
	if f.BatchID != "" {
		q.where(`b.batch_id <> '' AND b.batch_id = $`, f.BatchID)
	}
	if f.Parent != "" {
		q.where(`b.parent <> '' AND b.parent = $`, f.Parent)
	}
	if len(f.Conditions) > 0 {
		q.where(`b.condition = ANY ($)`, f.Conditions)
	}
	if len(f.Outcomes) > 0 {
		q.where(`b.outcome = ANY ($)`, f.Outcomes)
	}
	if !f.Since.IsZero() {
		q.where(`b.created >= $`, f.Since)
	}
}

// clockSlack is how far submission times may be out of step with batch keys.
const clockSlack = 5 * time.Minute

// lowestKey gives a batch key below which the filter's times rule everything
// out, so that a last page need not walk the whole history.
func lowestKey(t *tx, component string, f Filter) (int64, error) {
	var keys []int64
	var err error
	switch {
	case !f.Since.IsZero():
		keys, err = column[int64](t, `SELECT key FROM batches WHERE created >= $1 ORDER BY created LIMIT 1`, f.Since.Add(-clockSlack))
	case !f.endedAfter.IsZero():
		keys, err = column[int64](t, `SELECT key FROM batches WHERE ended > $2 AND NOT removed AND component = $1
			UNION ALL SELECT key FROM batches WHERE component = $1 AND type IN ('batch', 'job') AND condition IN ('Waiting', 'Active')
			ORDER BY 1 LIMIT 1`, component, f.endedAfter)
	default:
		return 0, nil
	}
	return slices.Min(append(keys, math.MaxInt64)), err
}

func (q *query) whereLabels(column string, selector labels.Selector) {
	if selector == nil {
		return
	}
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		key, values := r.Key(), r.ValuesUnsorted()
		switch r.Operator() {
		case selection.Equals, selection.DoubleEquals, selection.In:
			matches := make([]string, len(values))
			for i, value := range values {
				matches[i] = q.bind(column+` @> $`, marshal(map[string]string{key: value}))
			}
			q.conditions = append(q.conditions, "("+strings.Join(matches, " OR ")+")")
		case selection.NotEquals, selection.NotIn:
			q.where(`NOT coalesce(`+column+` ->> $::text = ANY ($), false)`, key, values)
		case selection.Exists:
			q.where(column+` ? $`, key)
		case selection.DoesNotExist:
			q.where(`NOT coalesce(`+column+` ? $, false)`, key)
		case selection.GreaterThan, selection.LessThan:
			operator := map[selection.Operator]string{selection.GreaterThan: ">", selection.LessThan: "<"}[r.Operator()]
			q.where(`substring(`+column+` ->> $::text FROM '^[0-9]+\Z')::numeric `+operator+` $::text::numeric`, key, values[0])
		}
	}
}

// listStart comes before every entry.
var listStart = batch.JobKey{Batch: math.MaxInt64, Seq: -1}

func encodeCursor(key batch.JobKey) string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%d %d", key.Batch, key.Seq))
}

func decodeCursor(cursor string) (key batch.JobKey, err error) {
	if cursor == "" {
		return listStart, nil
	}
	text, err := base64.RawURLEncoding.DecodeString(cursor)
	if err == nil {
		_, err = fmt.Sscan(string(text), &key.Batch, &key.Seq)
	}
	if err != nil || key.Batch < 0 {
		return key, batch.Problems{{Field: "cursor", Message: "is not one that a list returned in X-Next-Cursor"}}
	}
	return key, nil
}
