package store

import (
	"fmt"
	"strconv"
	"strings"
)

// A query collects the conditions and arguments of a list's statement.
//
// A list must not sort the whole history, and an index yields rows in the list's order only for one value of
// its leading columns, such as one phase. So a filter that allows several is split into branches. A branch is a
// condition that one range of one index can answer. The statement takes the first rows of each branch and merges them.
//
// Many conditions also say that a column is not empty. That is the condition of a partial index, and Postgres uses
// the index only if the statement implies it.
type query struct {
	conditions []string // these hold in every branch
	args       []any
}

// bind adds the values to the arguments, and numbers each bare $ in sql to match.
func (q *query) bind(sql string, values ...any) string {
	parts := strings.Split(sql, "$")
	for i, value := range values {
		q.args = append(q.args, value)
		parts[i+1] = strconv.Itoa(len(q.args)) + parts[i+1]
	}
	return strings.Join(parts, "$")
}

// where adds a condition, with a bare $ for each value.
func (q *query) where(sql string, values ...any) {
	q.conditions = append(q.conditions, q.bind(sql, values...))
}

// union gives a statement that selects the first rows of each branch. The caller sorts them and takes the first of all.
func (q *query) union(selection string, branches []string, order string, limit int) string {
	shared := strings.Join(q.conditions, " AND ")
	parts := make([]string, len(branches))
	for i, branch := range branches {
		parts[i] = fmt.Sprintf("(%s WHERE %s AND %s ORDER BY %s LIMIT %d)", selection, shared, branch, order, limit)
	}
	return strings.Join(parts, " UNION ")
}

// splitBranches narrows the branches to rows that meet one of the alternatives, with a branch for each pair.
func splitBranches(branches []string, alternatives ...string) []string {
	var split []string
	for _, branch := range branches {
		for _, alternative := range alternatives {
			split = append(split, branch+" AND "+alternative)
		}
	}
	return split
}

// lastCharacter sorts after all others, so it closes the range of the texts that have a prefix.
const lastCharacter = "\U0010FFFF"

// prefixed gives the condition that a column begins with the prefix, as a range that an index can answer.
func (q *query) prefixed(column, prefix string) string {
	inRange := fmt.Sprintf(`%[1]s <> '' AND %[1]s >= $ AND %[1]s < $`, column)
	return q.bind(inRange, prefix, prefix+lastCharacter)
}
