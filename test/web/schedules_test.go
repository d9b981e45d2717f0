//go:build web

package web_test

import (
	"testing"

	"github.com/batchyard/batchyard/test/harness"
)

func TestAScheduleIsMadeRunAndFollowedLive(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	b := openTab(t, e.URL+"/console/compute/schedules")
	b.press("#new-schedule")
	b.fill("#name", "leap-day")
	b.fill("#cron", "0 3 29 2 *")
	b.fill("#request", "suspend: true")
	b.press("#send")
	b.press("#run button")
	b.await("#runs", "Waiting")

	e.Post("/jobs/stop", nil)

	b.await("#runs", "Stopped")
}
