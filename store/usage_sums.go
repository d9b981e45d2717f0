package store

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/batchyard/batchyard/internal/batch"
)

// OtherUsage is the key under which usage goes once a limit on keys is reached. No label can have it as its value.
const OtherUsage = "(other)"

const (
	// maxValuesADay bounds the values of one label that are kept apart for one owner and day, so that a label with
	// a new value for each job does not make the sums grow with the jobs. No owner can use up another's values.
	maxValuesADay = 200

	// maxCounterValues bounds a component's owners, and its values of each label, that have counters of their own.
	maxCounterValues = 100
	// counterLifetime is how long a counter that no longer grows keeps its place.
	counterLifetime = 90 * batch.Day

	// sumStep is how many entries one transaction moves.
	sumStep = 2000
)

// A usageGroup is the sums among which the values are limited. An empty label means by owner.
// The counters are for all days and owners, and leave those fields zero.
type usageGroup struct {
	component, label string
	day              time.Time
	owner            string
}

// A usageSum identifies the rows, one for each resource, that some usage is added to.
type usageSum struct {
	usageGroup
	value, listed string
}

// A usageAddition is an amount to add to a sum.
type usageAddition struct {
	usageSum
	batch.Consumption
}

// SumUsage moves some entries to the daily sums and the counters, and reports whether there may be more.
// Only the leader writes those, and in one loop, so the limits on values hold without a lock.
func (l *Leader) SumUsage(ctx context.Context) (more bool, err error) {
	err = l.write(ctx, func(t *tx) error {
		entries, err := takeUsageEntries(t)
		more = len(entries) == sumStep
		if err != nil || len(entries) == 0 {
			return err
		}
		rememberOwnerNames(t, entries)
		if err := addToDays(t, entries); err != nil {
			return err
		}
		return addToCounters(t, entries)
	})
	return more, err
}

// takeUsageEntries deletes the oldest entries and returns them.
func takeUsageEntries(t *tx) (entries []*usageEntry, err error) {
	const sql = `
		DELETE FROM usage_entries
		WHERE id = ANY (ARRAY(SELECT id FROM usage_entries ORDER BY id LIMIT $1))
		RETURNING component, entry`
	var entry usageEntry
	err = t.each(sql, []any{sumStep}, []any{&entry.Component, jsonTarget{&entry}}, func() {
		entries = append(entries, new(entry))
		entry = usageEntry{}
	})
	return entries, err
}

func rememberOwnerNames(t *tx, entries []*usageEntry) {
	var components, owners, names []string
	var batches []int64
	for _, entry := range entries {
		components = append(components, entry.Component)
		owners = append(owners, entry.Owner)
		names = append(names, entry.OwnerName)
		batches = append(batches, entry.Batch)
	}
	t.queue(`
		INSERT INTO usage_owners AS o
		SELECT DISTINCT ON (component, owner) *
		FROM unnest($1::text[], $2::text[], $3::text[], $4::bigint[]) e (component, owner, name, batch)
		WHERE owner <> ''
		ORDER BY component, owner, batch DESC
		ON CONFLICT (component, owner) DO UPDATE SET name = excluded.name, batch = excluded.batch
		WHERE excluded.batch > o.batch`,
		components, owners, names, batches)
}

func addToDays(t *tx, entries []*usageEntry) error {
	var additions []usageAddition
	for _, entry := range entries {
		group := usageGroup{component: entry.Component, day: entry.Day, owner: entry.Owner}
		labels := slices.Sorted(maps.Keys(entry.Labels))
		byOwner := usageSum{usageGroup: group, value: entry.ownerlessName(), listed: strings.Join(labels, ",")}
		additions = append(additions, usageAddition{byOwner, entry.Consumption})
		for _, label := range labels {
			group.label = label
			byLabel := usageSum{usageGroup: group, value: entry.Labels[label]}
			additions = append(additions, usageAddition{byLabel, entry.Consumption})
		}
	}

	const storedValues = `SELECT value FROM usage_days WHERE (component, label, day, owner) = (g.component, g.label, g.day, g.owner)`
	if err := limitValues(t, additions, storedValues, maxValuesADay); err != nil {
		return err
	}
	t.queue(`
		INSERT INTO usage_days AS u
		SELECT component, label, day, owner, value, listed, resource, sum(attempts), sum(seconds)
		FROM `+unnestAdditions+`
		GROUP BY component, label, day, owner, value, listed, resource
		ON CONFLICT (component, label, day, owner, value, listed, resource) DO UPDATE
		SET attempts = u.attempts + excluded.attempts, seconds = u.seconds + excluded.seconds`,
		additionArrays(additions)...)
	return nil
}

// ownerlessName tells apart what has no owner: cron runs, and batches from release 1.0.0. It is empty for the rest.
func (e *usageEntry) ownerlessName() string {
	if e.Owner != "" {
		return ""
	}
	return e.OwnerName
}

func addToCounters(t *tx, entries []*usageEntry) error {
	var additions []usageAddition
	for _, entry := range entries {
		group := usageGroup{component: entry.Component}
		additions = append(additions, usageAddition{usageSum{usageGroup: group, value: entry.Owner}, entry.Consumption})
		for label, value := range entry.Labels {
			group.label = label
			additions = append(additions, usageAddition{usageSum{usageGroup: group, value: value}, entry.Consumption})
		}
	}

	// Otherwise the owners of years ago would hold every place.
	t.queue(`DELETE FROM usage_counters WHERE updated < $1`, t.now.Add(-counterLifetime))

	const storedValues = `SELECT value FROM usage_counters WHERE (component, label) = (g.component, g.label)`
	if err := limitValues(t, additions, storedValues, maxCounterValues); err != nil {
		return err
	}
	t.queue(`
		INSERT INTO usage_counters AS u
		SELECT component, label, value, resource, sum(attempts), sum(seconds), $10::timestamptz
		FROM `+unnestAdditions+`
		GROUP BY component, label, value, resource
		ON CONFLICT (component, label, value, resource) DO UPDATE
		SET attempts = u.attempts + excluded.attempts, seconds = u.seconds + excluded.seconds, updated = excluded.updated`,
		append(additionArrays(additions), t.now)...)
	return nil
}

// limitValues sends to OtherUsage the additions that would give their group more values than the limit.
// storedValues selects those that the group g already has. The empty value is always kept apart.
func limitValues(t *tx, additions []usageAddition, storedValues string, limit int) error {
	values := map[usageGroup]map[string]bool{}
	var groups []usageGroup
	var components, labels, owners []string
	var days []time.Time
	for _, addition := range additions {
		group := addition.usageGroup
		if values[group] != nil {
			continue
		}
		values[group] = map[string]bool{}
		groups = append(groups, group)
		components = append(components, group.component)
		labels = append(labels, group.label)
		days = append(days, group.day)
		owners = append(owners, group.owner)
	}

	sql := `
		SELECT g.place - 1, stored.value
		FROM unnest($1::text[], $2::text[], $3::date[], $4::text[]) WITH ORDINALITY g (component, label, day, owner, place),
			LATERAL (` + storedValues + ` AND resource = $5 AND value NOT IN ('', $6) OFFSET 0) stored`
	var index int
	var value string
	args := []any{components, labels, days, owners, batch.ResourceJobs, OtherUsage}
	err := t.each(sql, args, []any{&index, &value}, func() { values[groups[index]][value] = true })
	if err != nil {
		return err
	}

	for i, addition := range additions {
		known := values[addition.usageGroup]
		switch {
		case addition.value == "" || known[addition.value]:
		case len(known) < limit:
			known[addition.value] = true
		default:
			additions[i].value = OtherUsage
		}
	}
	return nil
}

// unnestAdditions takes the arguments from additionArrays.
const unnestAdditions = `
	unnest($1::text[], $2::text[], $3::date[], $4::text[], $5::text[], $6::text[], $7::text[], $8::bigint[], $9::float8[])
	a (component, label, day, owner, value, listed, resource, attempts, seconds)`

// additionArrays gives a row for each addition and resource, as a statement's arguments.
func additionArrays(additions []usageAddition) []any {
	var components, labels, owners, values, listed, resources []string
	var days []time.Time
	var attempts []int64
	var seconds []float64
	for _, addition := range additions {
		for resource, amount := range addition.Seconds {
			components = append(components, addition.component)
			labels = append(labels, addition.label)
			days = append(days, addition.day)
			owners = append(owners, addition.owner)
			values = append(values, addition.value)
			listed = append(listed, addition.listed)
			resources = append(resources, resource)
			seconds = append(seconds, amount)
			if resource == batch.ResourceJobs {
				attempts = append(attempts, addition.Attempts)
			} else {
				attempts = append(attempts, 0)
			}
		}
	}
	return []any{components, labels, days, owners, values, listed, resources, attempts, seconds}
}
