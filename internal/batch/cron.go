package batch

import (
	"time"

	"github.com/robfig/cron/v3"
)

// everyHour is the hour field, a bit for each hour, of a schedule that names all 24.
const everyHour = 1<<24 - 1

// A Timetable is the cron expressions of one schedule: one for a user's, and up to twenty for a component's.
// Each is keyed by a text that changes whenever its ticks do, so that a changed one starts afresh.
type Timetable map[string]cron.Schedule

// Progress gives the time up to which the ticks of each of a timetable's expressions have been dealt with.
// An expression that it lacks is new, and counts from the present.
type Progress map[string]time.Time

// Advance deals with all ticks up to now. It reports whether there were any, and gives the progress after them.
func (t Timetable) Advance(before Progress, now time.Time) (due bool, after Progress) {
	after = Progress{}
	for text, expression := range t {
		ticked, through := Tick(expression, before.of(text, now), now)
		after[text] = through
		if ticked {
			due = true
		}
	}
	return due, after
}

// Next gives the first tick that has not been dealt with, or zero if there is none.
func (t Timetable) Next(progress Progress, now time.Time) time.Time {
	var next time.Time
	for text, expression := range t {
		tick := NextTick(expression, progress.of(text, now))
		if !tick.IsZero() && (next.IsZero() || tick.Before(next)) {
			next = tick.UTC()
		}
	}
	return next
}

func (p Progress) of(text string, now time.Time) time.Time {
	if through, known := p[text]; known {
		return through
	}
	return now
}

// Tick reports whether the schedule has ticked after since and up to now, and
// gives the time from which to look for the next tick. Missed ticks count as one.
func Tick(schedule cron.Schedule, since, now time.Time) (due bool, through time.Time) {
	next := NextTick(schedule, since)
	if next.IsZero() || next.After(now) {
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

	// The schedule is run on wall-clock times that are written as UTC, which has no
	// gaps or repeats. Each result is then turned back into a moment in the real zone.
	zone := fields.Location
	inUTC := *fields
	inUTC.Location = time.UTC
	wallClock := inUTC.Next(after.Add(offsetAt(after, zone)))
	for !wallClock.IsZero() {
		tick := firstReached(wallClock, zone)
		if tick.After(after) {
			return tick
		}
		wallClock = inUTC.Next(wallClock)
	}
	return time.Time{}
}

// firstReached gives the moment at which the zone's clock first shows wallClock or a later time.
// It walks through the periods in which the zone's offset is constant, and tries each offset.
func firstReached(wallClock time.Time, zone *time.Location) time.Time {
	from := wallClock.Add(-24 * time.Hour) // no zone is a day ahead of UTC
	for {
		moment := wallClock.Add(-offsetAt(from, zone))
		if moment.Before(from) {
			return from // the clock jumped over wallClock when this period began
		}
		_, periodEnd := from.In(zone).ZoneBounds()
		endless := !periodEnd.After(from)
		if endless || moment.Before(periodEnd) {
			return moment
		}
		from = periodEnd
	}
}

// offsetAt is how far the zone's clock is ahead of UTC at a moment.
func offsetAt(moment time.Time, zone *time.Location) time.Duration {
	_, seconds := moment.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}

// Replaced is the cause of a schedule's run that the next one stops.
func Replaced() Cause {
	return Cause{Reason: ReasonStopRequested, Message: "The next run of its schedule replaced this one."}
}
