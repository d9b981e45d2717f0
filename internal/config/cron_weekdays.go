package config

import (
	"slices"
	"strconv"
	"strings"
)

// Most crons count Sunday as both day 0 and day 7, so that a week can end with it. The cron library knows only 0.
const lastSunday = 7

var weekdayNames = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}

// withSundayAsZero rewrites a five-field schedule's days of the week for the cron library.
// What it does not understand it leaves for the library to judge.
func withSundayAsZero(schedule string) string {
	fields := strings.Fields(schedule)
	if len(fields) != 5 {
		return schedule
	}
	entries := strings.Split(fields[4], ",")
	for i, entry := range entries {
		entries[i] = expandSunday(entry)
	}
	fields[4] = strings.Join(entries, ",")
	return strings.Join(fields, " ")
}

// expandSunday lists the days of an entry that uses Sunday as day 7: "FRI-SUN" becomes "5,6,0".
func expandSunday(entry string) string {
	days, stepText, hasStep := strings.Cut(entry, "/")
	firstText, lastText, isRange := strings.Cut(days, "-")
	if !isRange {
		lastText = firstText
	}
	if !hasStep {
		stepText = "1"
	}
	first, firstKnown := weekdayNumber(firstText)
	last, lastKnown := weekdayNumber(lastText)
	step, err := strconv.Atoi(stepText)
	if !firstKnown || !lastKnown || err != nil || step < 1 {
		return entry
	}

	switch {
	case last == 0 && first > 0: // MON-SUN
		last = lastSunday
	case first == lastSunday && last < lastSunday: // 7-2
		first = 0
	case last != lastSunday:
		return entry
	}
	var numbers []string
	for day := first; day <= last; day++ {
		if (day-first)%step == 0 {
			numbers = append(numbers, strconv.Itoa(day%lastSunday))
		}
	}
	return strings.Join(numbers, ",")
}

func weekdayNumber(text string) (day int, known bool) {
	if day := slices.Index(weekdayNames, strings.ToLower(text)); day >= 0 {
		return day, true
	}
	day, err := strconv.Atoi(text)
	return day, err == nil && day >= 0 && day <= lastSunday
}
