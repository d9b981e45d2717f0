package batch

import (
	"time"

	"github.com/robfig/cron/v3"
)

// everyHour is the hour field of a schedule that names all 24.
const everyHour = 1<<24 - 1

// Tick reports whether the schedule has ticked after since and up to now, and
// gives the time from which to look for the next tick. Missed ticks count as one.
func Tick(schedule cron.Schedule, since, now time.Time) (due bool, through time.Time) {
	if next := NextTick(schedule, since); next.IsZero() || next.After(now) {
		return false, since
	}
	if every, ok := schedule.(cron.ConstantDelaySchedule); ok {
		// A late tick does not move the later ones.
		return true, since.Add(now.Sub(since).Truncate(every.Delay))
	}
	return true, now
}

// NextTick gives the schedule's first tick after a time, or zero if there is none.
//
// A time of day that daylight saving skips or repeats ticks once, when the
// clock first reaches or passes it. A schedule for every hour keeps its pace instead.
func NextTick(schedule cron.Schedule, after time.Time) time.Time {
	if every, ok := schedule.(cron.ConstantDelaySchedule); ok {
		return after.Add(every.Delay)
	}
	fields, ok := schedule.(*cron.SpecSchedule)
	if !ok || fields.Hour&everyHour == everyHour {
		return schedule.Next(after)
	}
	// A clock's readings are written as UTC, which has no gaps or repeats.
	readings := *fields
	readings.Location = time.UTC
	reading := readings.Next(after.Add(offsetAt(after, fields.Location)))
	for ; !reading.IsZero(); reading = readings.Next(reading) {
		if tick := firstReached(reading, fields.Location); tick.After(after) {
			return tick
		}
	}
	return time.Time{}
}

// firstReached gives the moment at which the zone's clock first shows the reading or a later one.
func firstReached(reading time.Time, zone *time.Location) time.Time {
	from := reading.Add(-24 * time.Hour) // no zone is a day ahead of UTC
	for {
		moment := reading.Add(-offsetAt(from, zone))
		if moment.Before(from) {
			return from
		}
		_, change := from.In(zone).ZoneBounds()
		if !change.After(from) || moment.Before(change) {
			return moment
		}
		from = change
	}
}

func offsetAt(moment time.Time, zone *time.Location) time.Duration {
	_, seconds := moment.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}

// Replaced is the cause of a cron run that the next one stops.
func Replaced() Cause {
	return Cause{StopRequested().Reason, "The next cron run replaced this one."}
}
