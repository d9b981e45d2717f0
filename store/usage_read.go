package store

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// maxValuesInReply bounds the values of a label that one reply keeps apart. Owners are never merged.
const maxValuesInReply = 1000

// A UsageQuery asks what a component's jobs consumed.
type UsageQuery struct {
	Component   string
	First, Last time.Time // days, as batch.DayOf gives them; both are included
	Label       string    // to sum by; empty means by owner
	Owner       string    // whose usage to count; empty means everyone's
	Daily       bool
}

// A usageReport gathers the rows of one reply.
type usageReport struct {
	UsageQuery
	rows  map[usageRowKey]batch.Consumption
	names map[string]ownerName // by owner
}

// A usageRowKey has either an owner, or a value: a label's, or the name of a submitter that is no owner.
type usageRowKey struct {
	day          time.Time // zero unless the query is daily
	owner, value string
}

// An ownerName is what one of an owner's batches calls it.
type ownerName struct {
	name  string
	batch int64
}

// Usage gives rows by day and then by key. Its cost grows with the period and the live attempts, and not with ended jobs.
func (s *Store) Usage(ctx context.Context, query UsageQuery) ([]api.UsageRow, error) {
	var report usageReport
	err := s.read(ctx, func(t *tx) error {
		report = usageReport{UsageQuery: query, rows: map[usageRowKey]batch.Consumption{}, names: map[string]ownerName{}}
		if err := report.addDailySums(t); err != nil {
			return err
		}
		if err := report.addWaitingEntries(t); err != nil {
			return err
		}
		if err := report.addLiveAttempts(t); err != nil {
			return err
		}
		return report.loadOwnerNames(t)
	})
	if err != nil {
		return nil, err
	}
	if query.Label != "" {
		report.mergeSmallestValues()
	}
	return report.sortedRows(), nil
}

func (r *usageReport) add(key usageRowKey, consumed batch.Consumption) {
	if !r.Daily {
		key.day = time.Time{}
	}
	if r.Label != "" {
		key.owner = ""
	}
	sum := r.rows[key]
	sum.Add(consumed)
	r.rows[key] = sum
}

func (r *usageReport) addDailySums(t *tx) error {
	// The second part is what ended while the label was not listed. It counts as without the label.
	const sql = `
		SELECT CASE WHEN $6 THEN day END::timestamp AT TIME ZONE 'UTC', CASE WHEN $2 = '' THEN owner ELSE '' END,
			value, resource, sum(attempts)::bigint, sum(seconds)
		FROM (
			SELECT day, owner, value, resource, attempts, seconds FROM usage_days
			WHERE component = $1 AND label = $2 AND day BETWEEN $3 AND $4
			UNION ALL
			SELECT day, owner, '', resource, attempts, seconds FROM usage_days
			WHERE component = $1 AND label = '' AND day BETWEEN $3 AND $4
				AND $2 <> '' AND $2 <> ALL (string_to_array(listed, ','))
		) sums
		WHERE $5 IN ('', owner)
		GROUP BY 1, 2, 3, 4`
	var key usageRowKey
	var resource string
	var attempts int64
	var seconds float64
	args := []any{r.Component, r.Label, r.First, r.Last, r.Owner, r.Daily}
	targets := []any{(*timeTarget)(&key.day), &key.owner, &key.value, &resource, &attempts, &seconds}
	return t.each(sql, args, targets, func() {
		r.add(key, batch.Consumption{Attempts: attempts, Seconds: map[string]float64{resource: seconds}})
	})
}

// addWaitingEntries adds what the leader has yet to move to the sums, which it does every few seconds.
func (r *usageReport) addWaitingEntries(t *tx) error {
	entries, err := usageEntryTable.load(t, `FROM usage_entries e WHERE component = $1 ORDER BY id`, r.Component)
	r.addEntries(entries)
	return err
}

// addLiveAttempts adds what has run until now. Runners are left out, since their jobs count for themselves.
func (r *usageReport) addLiveAttempts(t *tx) error {
	// The first step keeps to the index of live attempts. One that begins with the component would lead to every job.
	const sql = `
		SELECT b.key, b.owner, b.submitted_by, b.inherited_name, j.labels, a.terms, a.demand, a.pods, a.created
		FROM (SELECT batch, seq, component, terms, demand, pods, created FROM attempts WHERE ended IS NULL OFFSET 0) a,
			LATERAL (SELECT labels FROM jobs WHERE (batch, seq) = (a.batch, a.seq) OFFSET 0) j,
			LATERAL (SELECT key, owner, submitted_by, inherited_name FROM batches WHERE key = a.batch OFFSET 0) b
		WHERE a.component = $1 AND a.seq >= 0 AND a.pods IS NOT NULL`
	var b batch.Batch
	var labels api.Labels
	var a batch.Attempt
	targets := []any{
		&b.Key, &b.Owner, &b.SubmittedBy, &b.InheritedName, jsonTarget{&labels},
		jsonTarget{&a.Policy}, jsonTarget{&a.Demand}, jsonTarget{&a.Pods}, (*timeTarget)(&a.Created),
	}
	live := usageEntries{listed: []string{r.Label}}
	err := t.each(sql, []any{r.Component}, targets, func() {
		live.add(&b, labels, &a, t.now)
		// JSON is read over whatever the last row left.
		labels = nil
		a = batch.Attempt{}
	})
	r.addEntries(live.all())
	return err
}

func (r *usageReport) addEntries(entries []*usageEntry) {
	for _, entry := range entries {
		r.noteName(entry.Owner, ownerName{name: entry.OwnerName, batch: entry.Batch})
		inPeriod := !entry.Day.Before(r.First) && !entry.Day.After(r.Last)
		inScope := r.Owner == "" || r.Owner == entry.Owner
		if !inPeriod || !inScope {
			continue
		}
		key := usageRowKey{day: entry.Day, owner: entry.Owner, value: entry.ownerlessName()}
		if r.Label != "" {
			key.value = entry.Labels[r.Label]
		}
		r.add(key, entry.Consumption)
	}
}

func (r *usageReport) loadOwnerNames(t *tx) error {
	if r.Label != "" {
		return nil
	}
	var owner string
	var stored ownerName
	return t.each(`SELECT owner, name, batch FROM usage_owners WHERE component = $1`,
		[]any{r.Component}, []any{&owner, &stored.name, &stored.batch},
		func() { r.noteName(owner, stored) })
}

// noteName keeps the name from the owner's newest batch.
func (r *usageReport) noteName(owner string, seen ownerName) {
	if owner != "" && seen.batch >= r.names[owner].batch {
		r.names[owner] = seen
	}
}

// mergeSmallestValues keeps apart the values whose jobs ran longest, and puts the rest under OtherUsage.
func (r *usageReport) mergeSmallestValues() {
	runTime := map[string]float64{}
	for key, consumed := range r.rows {
		if key.value != "" && key.value != OtherUsage {
			runTime[key.value] += consumed.Seconds[batch.ResourceJobs]
		}
	}
	if len(runTime) <= maxValuesInReply {
		return
	}
	longestFirst := slices.SortedFunc(maps.Keys(runTime), func(a, b string) int {
		return cmp.Or(cmp.Compare(runTime[b], runTime[a]), cmp.Compare(a, b))
	})
	merged := map[string]bool{}
	for _, value := range longestFirst[maxValuesInReply:] {
		merged[value] = true
	}

	apart := r.rows
	r.rows = map[usageRowKey]batch.Consumption{}
	for key, consumed := range apart {
		if merged[key.value] {
			key.value = OtherUsage
		}
		r.add(key, consumed)
	}
}

func (r *usageReport) sortedRows() []api.UsageRow {
	rows := make([]api.UsageRow, 0, len(r.rows))
	for key, consumed := range r.rows {
		row := api.UsageRow{
			Key:             cmp.Or(key.value, r.names[key.owner].name),
			Owner:           key.owner,
			Jobs:            consumed.Attempts,
			ResourceSeconds: consumed.Seconds,
		}
		if r.Daily {
			row.Day = key.day.Format(time.DateOnly)
		}
		for resource, seconds := range row.ResourceSeconds {
			// This drops the digits that adding floating-point numbers leaves behind.
			row.ResourceSeconds[resource] = math.Round(seconds*1e6) / 1e6
		}
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b api.UsageRow) int {
		return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.Key, b.Key), cmp.Compare(a.Owner, b.Owner))
	})
	return rows
}

// A UsageCounter is what the ended attempts of one owner, or with one value of a label, have consumed of one resource.
type UsageCounter struct {
	Component string
	Label     string // empty if Value is an owner
	Value     string
	Resource  string
	Attempts  int64 // only with the resource jobs
	Seconds   float64
}

// UsageCounters gives the counters of some components, by owner and by some labels. None of them ever goes down.
func (s *Store) UsageCounters(ctx context.Context, components, labels []string) (counters []UsageCounter, err error) {
	const sql = `
		SELECT component, label, value, resource, attempts, seconds
		FROM usage_counters
		WHERE component = ANY ($1) AND (label = '' OR label = ANY ($2))`
	err = s.read(ctx, func(t *tx) error {
		counters = nil
		var c UsageCounter
		targets := []any{&c.Component, &c.Label, &c.Value, &c.Resource, &c.Attempts, &c.Seconds}
		return t.each(sql, []any{components, labels}, targets, func() { counters = append(counters, c) })
	})
	return counters, err
}
