package batch

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/robfig/cron/v3"
	"pgregory.net/rapid"
)

func scheduleIn(t rapid.TB, zone, text string) cron.Schedule {
	schedule, err := cron.ParseStandard("TZ=" + zone + " " + text)
	if err != nil {
		t.Fatal(err)
	}
	return schedule
}

const clockWithOffset = "2006-01-02 15:04 -0700"

func clockTime(t *testing.T, text string) time.Time {
	moment, err := time.Parse(clockWithOffset, text)
	if err != nil {
		t.Fatal(err)
	}
	return moment.UTC()
}

func TestTicksFollowTheZonesClock(t *testing.T) {
	for name, c := range map[string]struct{ zone, schedule, times string }{
		"a zone's morning":       {"Asia/Kolkata", "0 6 * * *", "2026-01-01 06:00 +0530, 2026-01-02 06:00 +0530"},
		"a skipped time":         {"Europe/Oslo", "30 2 * * *", "2026-03-28 02:30 +0100, 2026-03-29 03:00 +0200, 2026-03-30 02:30 +0200"},
		"several skipped times":  {"Europe/Oslo", "0,30 2,3 * * *", "2026-03-29 01:00 +0100, 2026-03-29 03:00 +0200, 2026-03-29 03:30 +0200"},
		"a repeated time":        {"Europe/Oslo", "30 2 * * *", "2026-10-24 02:30 +0200, 2026-10-25 02:30 +0200, 2026-10-26 02:30 +0100"},
		"from within the repeat": {"Europe/Oslo", "30 2 * * *", "2026-10-25 02:10 +0100, 2026-10-26 02:30 +0100"},
		"a skipped midnight":     {"America/Santiago", "@daily", "2026-09-05 00:00 -0400, 2026-09-06 01:00 -0300, 2026-09-07 00:00 -0300"},
		"a change of 30 minutes": {"Australia/Lord_Howe", "15 2 * * *", "2026-10-03 02:15 +1030, 2026-10-04 02:30 +1100, 2026-10-05 02:15 +1100"},
		"hourly in spring":       {"Europe/Oslo", "@hourly", "2026-03-29 01:00 +0100, 2026-03-29 03:00 +0200, 2026-03-29 04:00 +0200"},
		"hourly in autumn":       {"Europe/Oslo", "30 * * * *", "2026-10-25 01:30 +0200, 2026-10-25 02:30 +0200, 2026-10-25 02:30 +0100"},
		"an interval":            {"Europe/Oslo", "@every 24h", "2026-03-28 12:00 +0100, 2026-03-29 13:00 +0200"},
		"a leap day":             {"UTC", "0 0 29 2 *", "2026-01-01 00:00 +0000, 2028-02-29 00:00 +0000"},
		"a leap year's last day": {"Europe/Oslo", "0 12 * * *", "2040-12-30 12:00 +0100, 2040-12-31 12:00 +0100, 2041-01-01 12:00 +0100"},
	} {
		times := strings.Split(c.times, ", ")
		for i, want := range times[1:] {
			if got := NextTick(scheduleIn(t, c.zone, c.schedule), clockTime(t, times[i])); !got.Equal(clockTime(t, want)) {
				t.Errorf("%s: after %s got %s, want %s", name, times[i], got, want)
			}
		}
	}
}

func TestMissedTicksCountAsOne(t *testing.T) {
	since := clockTime(t, "2026-05-01 00:10 +0000")
	for name, c := range map[string]struct {
		schedule       string
		later, through time.Duration
	}{
		"not yet":                       {"@hourly", 49 * time.Minute, 0},
		"on the dot":                    {"@hourly", 50 * time.Minute, 50 * time.Minute},
		"after a week":                  {"@hourly", 168 * time.Hour, 168 * time.Hour},
		"a clock that is behind":        {"@hourly", -5 * time.Hour, 0},
		"an interval that has not gone": {"@every 90m", 89 * time.Minute, 0},
		"an interval keeps its beat":    {"@every 90m", 5 * time.Hour, 270 * time.Minute},
	} {
		schedule := scheduleIn(t, "UTC", c.schedule)
		now := since.Add(c.later)
		due, through := Tick(schedule, since, now)
		if again, _ := Tick(schedule, through, now); due != (c.through > 0) || through.Sub(since) != c.through || again {
			t.Errorf("%s: got due %v through %s, then due %v", name, due, through, again)
		}
	}
}

func TestADailyScheduleTicksOnceADayAllYear(t *testing.T) {
	zones := []string{
		"Europe/Oslo",
		"America/New_York",
		"America/Santiago",
		"America/Havana",
		"Australia/Lord_Howe",
		"Africa/Casablanca",
		"Pacific/Kiritimati",
	}
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom(zones).Draw(t, "zone")
		clock := time.Time{}.Add(time.Duration(rapid.IntRange(0, 240).Draw(t, "minute")) * time.Minute)
		schedule := scheduleIn(t, name, clock.Format("4 15 * * *"))
		zone := schedule.(*cron.SpecSchedule).Location
		year := rapid.IntRange(2026, 2044).Draw(t, "year")
		tick := time.Date(year, 1, 0, 12, 0, 0, 0, zone)
		for day := 1; day <= 365; day++ {
			tick = NextTick(schedule, tick).In(zone)
			if tick.YearDay() != day || tick.Format("15:04") < clock.Format("15:04") {
				t.Fatalf("the tick of day %d is %s", day, tick)
			}
		}
	})
}
