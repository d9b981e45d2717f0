package client

import (
	"slices"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
)

func TestUsageIsShownInHoursWithATotalWithinEightyColumns(t *testing.T) {
	const hour = 3600
	usage := []api.UsageRow{
		{Day: "2026-05-01", Key: "geo", Owner: "token geo", Jobs: 120, ResourceSeconds: map[string]float64{
			"jobs": 2 * hour, "cpu": 8 * hour, "memory": 32 * hour << 30, "nvidia.com/gpu": hour, "amd.com/gpu": hour,
		}},
		{Day: "2026-05-01", Key: "geo", Owner: "https://login.example.com geo", Jobs: 1, ResourceSeconds: map[string]float64{
			"jobs": 10, "cpu": 0.01, "memory": 900 << 30, "ephemeral-storage": 10,
		}},
		{Day: "2026-05-02", Key: "vision\x1b", Jobs: 100000, ResourceSeconds: map[string]float64{
			"jobs": 96 * hour, "cpu": 768 * hour, "memory": 12345678 * hour << 30,
		}},
	}
	var out strings.Builder
	terminal := display.Screen{Writer: &out, Width: func() int { return 80 }}
	terminal.Table(usageTable(usage, false, true))

	const want = `
DAY         OWNER              JOBS  JOB-HOURS  CPU-HOURS   GIB-HOURS  GPU-HOURS
2026-05-01  geo (token geo)     120        2.0        8.0        32.0        2.0
2026-05-01  geo (https://l…       1     0.0028   <0.00001        0.25          -
2026-05-02  vision\x1b       100000       96.0      768.0  12345678.0          -
-           (total)          100121       98.0      776.0  12345710.2        2.0
`
	if got := "\n" + out.String(); got != want {
		t.Errorf("got %s want %s", got, want)
	}
	if got := resourcesWithoutColumn(usage); !slices.Equal(got, []string{"ephemeral-storage"}) {
		t.Errorf("the resources with no column are %q", got)
	}
}
