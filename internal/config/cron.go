package config

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // the container image has no zone files

	"github.com/robfig/cron/v3"
)

const maxSchedules = 20

// What a tick does while an earlier run is unfinished.
const (
	ConcurrencyAllow   = "Allow"
	ConcurrencyForbid  = "Forbid"
	ConcurrencyReplace = "Replace"
)

// Cron starts a job with the component's defaults on a schedule.
type Cron struct {
	Schedules   []string `json:"schedules"`
	TimeZone    string   `json:"timeZone"`
	Concurrency string   `json:"concurrency"`

	Parsed   []cron.Schedule `json:"-"` // one for each of Schedules, already in Location
	Location *time.Location  `json:"-"`
}

// checkCron also fills in Parsed and Location.
func (c checker) checkCron(at string, table *Cron) {
	if table == nil {
		return
	}
	checkOneOf(c, at+".concurrency", &table.Concurrency, ConcurrencyAllow, ConcurrencyForbid, ConcurrencyReplace)
	table.TimeZone = cmp.Or(table.TimeZone, "UTC")
	location, err := time.LoadLocation(table.TimeZone)
	// Local could differ between replicas.
	if err != nil || table.TimeZone == "Local" {
		c.Add(at+".timeZone", "%.100q is not a time zone such as Europe/Oslo", table.TimeZone)
		location = time.UTC
	}
	table.Location = location
	if len(table.Schedules) == 0 || len(table.Schedules) > maxSchedules {
		c.Add(at+".schedules", "must list 1 to %d schedules, not %d", maxSchedules, len(table.Schedules))
		return
	}
	for i, text := range table.Schedules {
		text = strings.Join(strings.Fields(text), " ")
		schedule, err := parseSchedule(text, table.Location)
		if err != nil {
			c.Add(item(at+".schedules", i), "%.100q is not a schedule: %v", text, err)
		} else if slices.Contains(table.Schedules[:i], text) {
			c.Add(item(at+".schedules", i), "repeats an earlier schedule")
		}
		table.Schedules[i] = text
		table.Parsed = append(table.Parsed, schedule)
	}
}

// parseSchedule also refuses a schedule that the library takes but would never run, or would round up to a second.
func parseSchedule(text string, location *time.Location) (cron.Schedule, error) {
	if strings.Contains(text, "TZ=") {
		return nil, errors.New("give the zone as timeZone")
	}
	if every, found := strings.CutPrefix(text, "@every "); found {
		if interval, err := time.ParseDuration(every); err == nil && interval < time.Second {
			return nil, errors.New("the shortest interval is 1s")
		}
	}
	schedule, err := cron.ParseStandard(withSundayAsZero(text))
	if err != nil && strings.Contains(err.Error(), "above maximum (6)") { // the library's own days end at 6
		return nil, errors.New("the days of the week run from 0 to 7, and both of those are Sunday")
	}
	if err != nil {
		return nil, err
	}
	if fields, ok := schedule.(*cron.SpecSchedule); ok {
		fields.Location = time.UTC
		if fields.Next(time.Unix(0, 0)).IsZero() { // it searches five years, so a leap day is found
			return nil, errors.New("no date matches it")
		}
		fields.Location = location
	}
	return schedule, nil
}
