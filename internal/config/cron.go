package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // the container image has no zone files

	"github.com/robfig/cron/v3"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

const (
	maxSchedules = 20
	// maxCronBytes is the longest cron expression or time zone of a user's schedule. It lets every minute be listed.
	maxCronBytes = 500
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
	checkOneOf(c, at+".concurrency", &table.Concurrency, string(batch.CronAllow), string(batch.CronForbid), string(batch.CronReplace))
	table.TimeZone = cmp.Or(table.TimeZone, "UTC")
	location, err := loadZone(table.TimeZone)
	if err != nil {
		c.Add(at+".timeZone", "%v", err)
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

// Define makes a schedule stand for this cron: its times, and a job with the component's defaults.
func (table *Cron) Define(s *batch.Schedule) {
	s.Name = batch.ConfiguredScheduleName
	s.OwnerName = batch.ConfiguredScheduleName
	s.Cron = strings.Join(table.Schedules, "; ")
	s.TimeZone = table.TimeZone
	s.Policy = batch.CronPolicy(table.Concurrency)
	s.RunType = api.BatchTypeJob
	s.Timetable = batch.Timetable{}
	for i, text := range table.Schedules {
		s.Timetable[timetableKey(text, table.TimeZone)] = table.Parsed[i]
	}
}

// ParseTimetable reads the times of a user's schedule, by the same rules as those of a component's cron.
func ParseTimetable(text, timeZone string) (batch.Timetable, batch.Problems) {
	var problems batch.Problems
	location, err := loadZone(timeZone)
	if err != nil {
		problems = append(problems, api.FieldError{Field: "timeZone", Message: err.Error()})
		location = time.UTC
	}
	if fault := batch.TextFault(text, maxCronBytes); fault != "" {
		return nil, append(problems, api.FieldError{Field: "cron", Message: fault})
	}
	schedule, err := parseSchedule(text, location)
	if err != nil {
		const format = `%s is not a schedule: %v. Give the minute, hour, day, month and weekday, as in "0 3 * * *", or "@every 90m"`
		problems = append(problems, api.FieldError{Field: "cron", Message: fmt.Sprintf(format, batch.Excerpt(text), err)})
	}
	if problems != nil {
		return nil, problems
	}
	return batch.Timetable{timetableKey(text, timeZone): schedule}, nil
}

// timetableKey is stored, and release 1.0.0 reads it, so its form must not change.
func timetableKey(text, timeZone string) string { return text + " in " + timeZone }

func loadZone(name string) (*time.Location, error) {
	notAZone := fmt.Errorf("%.100q is not a time zone such as Europe/Oslo", name)
	// Local could differ between replicas.
	if name == "Local" || len(name) > maxCronBytes {
		return nil, notAZone
	}
	location, err := time.LoadLocation(name)
	if err != nil {
		return nil, notAZone
	}
	return location, nil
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
