package store

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

const (
	// shortNameDepth bounds the search for a short name, which no index holds. It
	// reads this many of a component's newest batches of each type, condition and outcome.
	shortNameDepth = 20_000
	// maxSpellings bounds how many spellings of a search, differing only in case, are looked up.
	maxSpellings = 64
)

// A short name is the eight characters after a name's last hyphen. Fewer than four would match by chance.
var startOfShortName = regexp.MustCompile(`^[0-9a-z]{4,8}$`)

// searchBatches gives alternative conditions, one of which holds for each batch b that the text finds.
func (q *query) searchBatches(t *tx, component, text string) ([]string, error) {
	lower := strings.ToLower(text)
	withID, err := q.idInAnyCase(t, "batches", "b", "batch_id", component, text)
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
	withID, err := q.idInAnyCase(t, "jobs", "j", "job_id", component, text)
	if err != nil {
		return nil, err
	}
	named, err := q.namedJobs(t, component, lower)
	if err != nil {
		return nil, err
	}
	alternatives := append(withID, named)
	if !startOfShortName.MatchString(lower) {
		return alternatives, nil
	}
	if batchName != "" {
		member, err := q.namedJobs(t, component, strings.ToLower(batchName)+"-"+lower)
		return append(alternatives, member), err
	}

	short, err := findShortName(t, component, lower, api.BatchTypeBatch, api.BatchTypeJob)
	if len(short.batches) > 0 {
		alternatives = append(alternatives, q.bind(`j.batch = ANY ($)`, short.batches))
	}
	for _, job := range short.jobs {
		alternatives = append(alternatives, q.bind(`j.batch = $ AND j.seq = $`, job.Batch, job.Seq))
	}
	return alternatives, err
}

// idInAnyCase gives the condition that an id begins with the text in any case, or none if no id does.
//
// The indexes on ids are bytewise. So it finds the spellings that exist, a letter
// at a time: each step tries the letter's cases, and keeps those that some id continues with.
func (q *query) idInAnyCase(t *tx, table, alias, idColumn, component, text string) ([]string, error) {
	letters := []rune(text)
	cases := make([][]string, len(letters))
	for i, letter := range letters {
		cases[i] = casesOf(letter)
	}
	spellings, err := column[string](t, `WITH RECURSIVE spelled (letters, start) AS (
			SELECT 0, ''::text COLLATE "C"
			UNION ALL
			SELECT letters + 1, start || letter
			FROM spelled, jsonb_array_elements_text($2::jsonb -> letters) letter,
				LATERAL (SELECT FROM `+table+` WHERE component = $1 AND `+idColumn+` <> ''
					AND `+idColumn+` >= start || letter AND `+idColumn+` < start || letter || $3::text
					ORDER BY `+idColumn+` LIMIT 1) continued
		)
		SELECT start FROM spelled WHERE letters = jsonb_array_length($2::jsonb) LIMIT $4`, component, marshal(cases), lastCharacter, maxSpellings)
	if err != nil || len(spellings) == 0 {
		return nil, err
	}
	conditions := make([]string, len(spellings))
	for i, spelling := range spellings {
		conditions[i] = q.prefixed(alias+"."+idColumn, spelling)
	}
	return []string{"(" + strings.Join(conditions, " OR ") + ")"}, nil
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
}

func findShortName(t *tx, component, text string, types ...api.BatchType) (matches shortNameMatches, err error) {
	if !startOfShortName.MatchString(text) {
		return matches, nil
	}
	// Each branch is spelt out, as in a list, so that Postgres can tell the rare ones and reads them from their index.
	var branches []string
	for _, batchType := range types {
		branches = append(branches, cross(conditionBranches(View{}, Filter{}), "b.type = '"+string(batchType)+"'")...)
	}
	q := new(query)
	q.where(`b.component = $`, component)
	newest := q.union(`SELECT b.key, b.name, b.next_seq FROM batches b`, branches, `b.key DESC`, shortNameDepth)

	var key int64
	var name string
	var nextSeq int32
	err = t.each(newest, q.args, []any{&key, &name, &nextSeq}, func() {
		if strings.HasPrefix(name[strings.LastIndexByte(name, '-')+1:], text) {
			matches.batches = append(matches.batches, key)
		}
		// A job's short name is computed from its batch's name and its sequence number.
		_, seq, valid := batch.ParseJobName(name + "-" + text)
		if valid && seq < nextSeq {
			matches.jobs = append(matches.jobs, batch.JobKey{Batch: key, Seq: seq})
		}
	})
	return matches, err
}
