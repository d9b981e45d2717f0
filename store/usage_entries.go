package store

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// An attempt's usage is in exactly one of three places, and moves on in one transaction:
//
//  1. While the attempt is live, it is worked out from the attempt's own row.
//  2. The edit that ends the attempt appends it to usage_entries. That is this file.
//  3. The leader moves the entries to the daily sums. See usage_sums.go.
//
// A read adds up all three in one snapshot, so it misses nothing and counts nothing twice.

// A usageEntry is what some of one batch's attempts with the same labels consumed on one day. It is a stored format.
type usageEntry struct {
	Component string     `json:"-"`
	Batch     int64      `json:"batch"`
	Owner     string     `json:"owner,omitempty"`
	OwnerName string     `json:"ownerName,omitempty"`
	Day       time.Time  `json:"day"`
	Labels    api.Labels `json:"labels,omitempty"` // every listed label; one that the jobs lack is empty
	batch.Consumption
}

var usageEntryTable = newTable("usage_entries", "e", nil,
	[]field[usageEntry]{
		plain("component", "text", func(e *usageEntry) *string { return &e.Component }),
		document("entry", "json", func(e *usageEntry) *usageEntry { return e }),
	},
	nil,
)

// usageEntries gathers the usage of attempts, and merges what goes to the same sums.
type usageEntries struct {
	listed []string // the labels to sum by
	byKey  map[usageEntryKey]*usageEntry
}

type usageEntryKey struct {
	batch  int64
	day    time.Time
	values string // of the listed labels
}

// addEnded adds those of a job's attempts that this edit has ended. An attempt ends once, so it is added once.
func (u *usageEntries) addEnded(b *batch.Batch, j editedJob, now time.Time) {
	stored := j.was.Current
	for _, a := range append(slices.Clip(j.Past), j.Current) {
		if a == nil || a.Ended.IsZero() {
			continue
		}
		endedBefore := stored != nil && stored.Number == a.Number && !stored.Ended.IsZero()
		if !endedBefore {
			u.add(b, j.Labels, a, now)
		}
	}
}

func (u *usageEntries) add(b *batch.Batch, jobLabels api.Labels, a *batch.Attempt, now time.Time) {
	if u.byKey == nil {
		u.byKey = map[usageEntryKey]*usageEntry{}
	}
	labels := api.Labels{}
	values := make([]string, len(u.listed))
	for i, name := range u.listed {
		labels[name] = jobLabels[name]
		values[i] = jobLabels[name]
	}

	for day, consumed := range a.ConsumptionByDay(now) {
		// No label's value has a comma.
		key := usageEntryKey{batch: b.Key, day: day, values: strings.Join(values, ",")}
		if u.byKey[key] == nil {
			u.byKey[key] = &usageEntry{
				Component: b.Component,
				Batch:     b.Key,
				Owner:     b.Owner,
				OwnerName: b.OwnerName(),
				Day:       day,
				Labels:    labels,
			}
		}
		u.byKey[key].Add(consumed)
	}
}

func (u *usageEntries) all() []*usageEntry { return slices.Collect(maps.Values(u.byKey)) }

// write queues one statement, if any attempt has ended. It only inserts, so it waits for no other writer.
func (u *usageEntries) write(t *tx) { usageEntryTable.insert(t, u.all()) }

// usageLabels are the labels that the configuration lists now.
func (s *Store) usageLabels() []string {
	if s.usageLabelsNow == nil {
		return nil
	}
	return s.usageLabelsNow()
}
