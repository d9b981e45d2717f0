package store

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"unicode"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// A search finds what a person is likely to have typed: the start of an id in any
// case, the start of a name, or a short name. A short name is the eight characters after
// a name's last hyphen. Each way to match becomes a branch of the list's query.
//
// In a list of jobs, the text searchSingleJobs finds the jobs that are in no batch.

const (
	// shortNameDepth bounds the search for a short name, which no index holds. It
	// reads this many of a component's newest batches of each type, condition and outcome.
	shortNameDepth = 20_000
	// searchSingleJobs lets a list pass over the members of batches, of which one batch can have 100,000.
	searchSingleJobs = "is:single"
	// maxSpellings bounds how many spellings of a search, differing only in case, are looked up.
	maxSpellings = 64
)

// startOfShortName needs four characters, since fewer would match by chance.
var startOfShortName = regexp.MustCompile(`^[0-9a-z]{4,8}$`)

// An idColumn is where a table keeps the ids that users give.
type idColumn struct {
	table string
	alias string // the table's name in a list's query
	name  string
}

var (
	batchIDColumn = idColumn{table: "batches", alias: "b", name: "batch_id"}
	jobIDColumn   = idColumn{table: "jobs", alias: "j", name: "job_id"}
)

// searchBatches gives alternative conditions, one of which holds for each batch b that the text finds.
func (q *query) searchBatches(t *tx, component, text string) ([]string, error) {
	lower := strings.ToLower(text)
	withID, err := q.idInAnyCase(t, batchIDColumn, component, text)
	if err != nil {
		return nil, err
	}
	short, err := findShortName(t, component, lower, api.BatchTypeBatch)
	if err != nil {
		return nil, err
	}
	alternatives := append(withID, q.prefixed("b.name", lower))
	if len(short.batches) > 0 {
		alternatives = append(alternatives, q.bind(`b.key = ANY ($)`, short.batches))
	}
	return alternatives, nil
}

// searchJobs is searchBatches for jobs j, of the named batch or else of all.
func (q *query) searchJobs(t *tx, component, batchName, text string) ([]string, error) {
	lower := strings.ToLower(text)
	if lower == searchSingleJobs {
		// The condition on seq rules out nearly all members in the index, before their batch is read.
		return []string{`j.seq = 0 AND b.type = 'job'`}, nil
	}
	withID, err := q.idInAnyCase(t, jobIDColumn, component, text)
	if err != nil {
		return nil, err
	}
	named, err := q.jobNamePrefixed(t, component, lower)
	if err != nil {
		return nil, err
	}
	alternatives := append(withID, named)
	if !startOfShortName.MatchString(lower) {
		return alternatives, nil
	}
	if batchName != "" {
		member, err := q.jobNamePrefixed(t, component, strings.ToLower(batchName)+"-"+lower)
		if err != nil {
			return nil, err
		}
		return append(alternatives, member), nil
	}

	short, err := findShortName(t, component, lower, api.BatchTypeBatch, api.BatchTypeJob)
	if err != nil {
		return nil, err
	}
	if len(short.batches) > 0 {
		alternatives = append(alternatives, q.bind(`j.batch = ANY ($)`, short.batches))
	}
	for _, job := range short.jobs {
		alternatives = append(alternatives, q.bind(`j.batch = $ AND j.seq = $`, job.Batch, job.Seq))
	}
	return alternatives, nil
}

// idInAnyCase gives the condition that an id begins with the text in any case, or none if no id does.
func (q *query) idInAnyCase(t *tx, id idColumn, component, text string) ([]string, error) {
	spellings, err := findSpellings(t, id, component, text)
	if err != nil || len(spellings) == 0 {
		return nil, err
	}
	conditions := make([]string, len(spellings))
	for i, spelling := range spellings {
		conditions[i] = q.prefixed(id.alias+"."+id.name, spelling)
	}
	return []string{"(" + strings.Join(conditions, " OR ") + ")"}, nil
}

// findSpellings lists the ways in which existing ids spell the text at their start, ignoring case.
//
// The indexes on ids compare bytes, so they cannot ignore case. The query goes a letter at a time: each step
// tries the letter's cases, and keeps those that some id continues with. For "ab" and the ids "Ab1" and "AB2",
// the first step keeps "A", and the second "Ab" and "AB".
func findSpellings(t *tx, id idColumn, component, text string) ([]string, error) {
	letters := []rune(text)
	cases := make([][]string, len(letters))
	for i, letter := range letters {
		cases[i] = casesOf(letter)
	}
	sql := fmt.Sprintf(`
		WITH RECURSIVE spelled (letters, start) AS (
			SELECT 0, ''::text COLLATE "C"
			UNION ALL
			SELECT letters + 1, start || letter
			FROM spelled,
				jsonb_array_elements_text($2::jsonb -> letters) letter,
				LATERAL (
					SELECT FROM %[1]s
					WHERE component = $1 AND %[2]s <> '' AND %[2]s >= start || letter AND %[2]s < start || letter || $3::text
					ORDER BY %[2]s
					LIMIT 1
				) continued
		)
		SELECT start FROM spelled
		WHERE letters = jsonb_array_length($2::jsonb)
		LIMIT $4`,
		id.table, id.name)
	return column[string](t, sql, component, marshal(cases), lastCharacter, maxSpellings)
}

// casesOf lists a letter in all its cases.
func casesOf(letter rune) []string {
	cases := []string{string(letter)}
	for other := unicode.SimpleFold(letter); other != letter; other = unicode.SimpleFold(other) {
		cases = append(cases, string(other))
	}
	return cases
}

// shortNameMatches are the batches whose short name begins with a text, and the jobs whose short name it is.
type shortNameMatches struct {
	batches []int64
	jobs    []batch.JobKey
	read    int // how many batches were looked at
}

// findShortName looks for a short name among the component's batches of the given types, and their jobs.
//
// It reads the older history only for a whole short name that nothing newer has and that begins no id.
// A list shows short names however old its rows are, so each must still lead to its row.
func findShortName(t *tx, component, text string, types ...api.BatchType) (shortNameMatches, error) {
	if !startOfShortName.MatchString(text) {
		return shortNameMatches{}, nil
	}
	matches, err := scanShortNames(t, component, text, types, shortNameDepth)
	found := len(matches.batches) > 0 || len(matches.jobs) > 0
	readAll := matches.read < shortNameDepth
	isWhole := len(text) == batch.JobNameLength-batch.NameLength-len("-")
	if err != nil || found || readAll || !isWhole {
		return matches, err
	}
	// An id such as "training" has the form of a short name, and is looked for among both batches and jobs.
	for _, id := range []idColumn{batchIDColumn, jobIDColumn} {
		spellings, err := findSpellings(t, id, component, text)
		if err != nil || len(spellings) > 0 {
			return matches, err
		}
	}
	return scanShortNames(t, component, text, types, math.MaxInt32)
}

// scanShortNames reads up to depth of the newest batches of each type, condition and outcome.
func scanShortNames(t *tx, component, text string, types []api.BatchType, depth int) (shortNameMatches, error) {
	// Each branch is spelt out, as in a list, so that Postgres can tell the rare ones and reads them from their index.
	everyCondition := conditionBranches(View{}, Filter{})
	var branches []string
	for _, batchType := range types {
		ofType := fmt.Sprintf("b.type = '%s'", batchType)
		branches = append(branches, splitBranches(everyCondition, ofType)...)
	}
	q := new(query)
	q.where(`b.component = $`, component)
	newest := q.union(`SELECT b.key, b.name, b.next_seq FROM batches b`, branches, `b.key DESC`, depth)

	var matches shortNameMatches
	var key int64
	var name string
	var nextSeq int32
	err := t.each(newest, q.args, []any{&key, &name, &nextSeq}, func() {
		matches.read++
		shortName := name[strings.LastIndexByte(name, '-')+1:]
		if strings.HasPrefix(shortName, text) {
			matches.batches = append(matches.batches, key)
		}
		// A job's short name is computed from its batch's name and its sequence number.
		// Parsing reverses that, and shows whether this batch has a job with the number.
		_, seq, valid := batch.ParseJobName(name + "-" + text)
		if valid && seq < nextSeq {
			matches.jobs = append(matches.jobs, batch.JobKey{Batch: key, Seq: seq})
		}
	})
	return matches, err
}
