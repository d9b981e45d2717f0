package client

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

func TestAStartTimeIsReadAsPeopleTypeIt(t *testing.T) {
	oslo, err := time.LoadLocation("Europe/Oslo")
	if err != nil {
		t.Fatal(err)
	}
	// The clocks are put forward in the coming night.
	now := time.Date(2027, 3, 27, 12, 0, 0, 0, oslo)
	for text, want := range map[string]string{
		"now":                       "2027-03-27T12:00:00+01:00",
		"22:00":                     "2027-03-27T22:00:00+01:00",
		"12:00":                     "2027-03-28T12:00:00+02:00",
		" 9:30 ":                    "2027-03-28T09:30:00+02:00",
		"Tomorrow 22:00:15":         "2027-03-28T22:00:15+02:00",
		"2027-04-01 22:00":          "2027-04-01T22:00:00+02:00",
		"2027-04-01T22:00":          "2027-04-01T22:00:00+02:00",
		"2027-04-01T22:00Z":         "2027-04-01T22:00:00Z",
		"2027-04-01T22:00:00+0530":  "2027-04-01T22:00:00+05:30",
		"2027-04-01 22:00 -04:00":   "2027-04-01T22:00:00-04:00",
		"2027-10-31T02:30:00+01:00": "2027-10-31T02:30:00+01:00",

		"2:30":             "never comes",
		"2027-10-31 02:30": "write 2027-10-31T02:30:00+02:00 for the first, or 2027-10-31T02:30:00+01:00",
		"2027-04-01":       "needs a time of day",
		"03/04/2027 10:00": "not a time",
		"2027-02-30 10:00": "not a time",
		"25:00":            "not a time",
		"2h":               "use --in",
	} {
		start, err := parseStartTime(text, now)
		got := start.Format(time.RFC3339)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("--at %q gives %s, want %s", text, got, want)
		}
	}
}

func TestADelayNeedsAUnitAndMayHaveDays(t *testing.T) {
	now := time.Now()
	for text, want := range map[string]time.Duration{"90m": 90 * time.Minute, "3d": 72 * time.Hour, "1d2h": 26 * time.Hour} {
		if start, err := parseDelay(text, now); err != nil || start.Sub(now) != want {
			t.Errorf("--in %s gives %v, %v", text, start.Sub(now), err)
		}
	}
	for _, text := range []string{"90", "-1h", "1d2", "d", "22:00"} {
		if _, err := parseDelay(text, now); err == nil {
			t.Errorf("--in %s is accepted", text)
		}
	}
}
