package store_test

import (
	"reflect"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/store"
)

var snapshotUsageLabels = []string{"team"}

// usageOwner has no live attempts, so its usage reads the same at any later time.
const usageOwner = "token geo"

// leaveUsage leaves one job in the daily sums, and one that the leader has yet to add to them.
func (h snapshotHistory) leaveUsage() {
	h.call.Actor = "geo"
	h.call.Owner = usageOwner
	for range 2 {
		h.drain(h.leader.SumUsage)
		h.submit(`{"labels": {"team": "maps"}, "jobScheduleDescriptions": [{}]}`)
		attempt := h.claim()[0]
		h.endAfter(attempt, time.Minute, 0)
	}
}

// readUsage gives no rows for the snapshot of 1.0.0.
func (h snapshotHistory) readUsage() map[string][]api.UsageRow {
	query := store.UsageQuery{Component: "compute", Owner: usageOwner, Last: store.Now().AddDate(1, 0, 0), Daily: true}
	byOwner, err := h.store.Usage(h.Context(), query)
	h.check(err)
	query.Label = "team"
	byLabel, err := h.store.Usage(h.Context(), query)
	h.check(err)
	return map[string][]api.UsageRow{"byOwner": byOwner, "byLabel": byLabel}
}

func (h snapshotHistory) readUsageCounters() map[string]any {
	counters, err := h.store.UsageCounters(h.Context(), []string{"compute"}, snapshotUsageLabels)
	h.check(err)
	reading := map[string]any{}
	for _, c := range counters {
		reading[c.Label+" "+c.Value+" "+c.Resource] = map[string]any{"attempts": c.Attempts, "seconds": c.Seconds}
	}
	return reading
}

// finishSummingUsage checks that the entries which were left reach the sums as they read.
func (h snapshotHistory) finishSummingUsage() {
	before := h.readUsage()
	h.drain(h.leader.SumUsage)
	if after := h.readUsage(); !reflect.DeepEqual(before, after) {
		h.Errorf("summing changed the usage from %v to %v", before, after)
	}
}
