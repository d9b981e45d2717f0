package console

import (
	"fmt"
	"math"
	"testing"

	"github.com/batchyard/batchyard/api"
)

func usedHours(key, day string, hours float64) api.UsageRow {
	return api.UsageRow{Key: key, Day: day, ResourceSeconds: map[string]float64{"cpu": 3600 * hours}}
}

func TestAChartStacksTheLargestKeysAndSumsTheRest(t *testing.T) {
	var rows []api.UsageRow
	for i := range maxSeries + 2 {
		rows = append(rows, usedHours(fmt.Sprint("team-", i), "2026-05-02", float64(10-i)))
	}
	chart := newUsageChart(usageQuery{Since: "2026-05-01", Until: "2026-05-03"}, "cpu", rows, rows)

	if len(chart.Blocks) != maxSeries+1 || len(chart.X.Ticks) != 3 {
		t.Fatalf("got %+v", chart)
	}
	floor := percent(100)
	for _, b := range chart.Blocks {
		if math.Abs(float64(b.Y+b.Height-floor)) > 1e-9 || b.Y < 0 || b.X+b.Width/2 != 50 {
			t.Errorf("%+v does not stand at %v on the middle day", b, floor)
		}
		floor = b.Y
	}
	if got := chart.Blocks[maxSeries].Title; got != "2026-05-02, 2 others: 7.00 core-hours" {
		t.Errorf("the rest is %q", got)
	}
}

func TestALongPeriodHasBarsOfSeveralDays(t *testing.T) {
	daily := []api.UsageRow{usedHours("geo", "2026-01-01", 1000), usedHours("geo", "2026-01-03", 0.5)}
	chart := newUsageChart(usageQuery{Since: "2026-01-01", Until: "2026-12-31"}, "cpu", daily[:1], daily)
	if len(chart.Blocks) != 1 || chart.Blocks[0].Title != "2026-01-01 to 2026-01-03, geo: 1,000.50 core-hours" {
		t.Errorf("got %+v", chart.Blocks)
	}
}
