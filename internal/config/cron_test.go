package config

import (
	"strings"
	"testing"
	"time"
)

func TestSundayIsBothTheFirstAndTheLastDayOfTheWeek(t *testing.T) {
	const everyDay = "Mon Tue Wed Thu Fri Sat Sun"
	for field, want := range map[string]string{
		"0": "Sun", "7": "Sun", "07": "Sun", "sun": "Sun",
		"0,7": "Sun", "1,7": "Mon Sun", "7,3": "Wed Sun", "6,SUN": "Sat Sun",
		"1-7": everyDay, "0-7": everyDay, "MON-SUN": everyDay, "SUN-7": everyDay, "SUN-SAT": everyDay,
		"6-7": "Sat Sun", "Sat-Sun": "Sat Sun", "FRI-7": "Fri Sat Sun", "5-0": "Fri Sat Sun", "7-2": "Mon Tue Sun",
		"7-7": "Sun", "0-0": "Sun", "SUN-SUN": "Sun", "7-SUN": "Sun",
		"1-7/2": "Mon Wed Fri Sun", "MON-SUN/3": "Mon Thu Sun", "2-7/2": "Tue Thu Sat", "0-7/2": "Tue Thu Sat Sun", "7-4/2": "Tue Thu Sun",
		"1-7/9223372036854775807": "Mon",
		"*/2":                     "Tue Thu Sat Sun", "1/2": "Mon Wed Fri", "7/2": "Sun",
		"TUE,FRI-SUN": "Tue Fri Sat Sun",
	} {
		schedule, err := parseSchedule("0 3 * * "+field, time.UTC)
		if err != nil {
			t.Errorf("%s: %v", field, err)
			continue
		}
		monday := time.Date(2030, time.January, 7, 0, 0, 0, 0, time.UTC)
		var days []string
		for tick := schedule.Next(monday); tick.Before(monday.AddDate(0, 0, 7)); tick = schedule.Next(tick) {
			days = append(days, tick.Format("Mon"))
		}
		if got := strings.Join(days, " "); got != want {
			t.Errorf("%s ticks on %q, want %q", field, got, want)
		}
	}
}

func TestWrongDaysOfTheWeekAreRefused(t *testing.T) {
	for _, field := range []string{"8", "1-8", "5-1", "1-7/0", "1-7/-1", "1-7/x", "1-7/2/2", "1-2-7", "-7", "7-", "SUNDAY"} {
		if _, err := parseSchedule("0 3 * * "+field, time.UTC); err == nil {
			t.Errorf("%s was accepted", field)
		}
	}
}

func TestADayPastSundayIsToldTheTrueRange(t *testing.T) {
	_, err := parseSchedule("0 3 * * 8", time.UTC)
	if err == nil || !strings.Contains(err.Error(), "from 0 to 7") {
		t.Errorf("got %v", err)
	}
}
