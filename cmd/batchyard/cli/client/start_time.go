package client

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
)

// startTimeFlags are --at and --in.
type startTimeFlags struct {
	at string
	in string
}

func (f *startTimeFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.at, "at", "",
		"start at this local `time`: 22:00, 'tomorrow 9:00', '2027-03-01 22:00' or now; or with a zone, 2027-03-01T22:00Z")
	cmd.Flags().StringVar(&f.in, "in", "", "start after this `duration`, as in 90m, 2h or 3d")
	cmd.MarkFlagsMutuallyExclusive("at", "in")
}

// check refuses a blank flag. Taken as left out, it would start the jobs at once.
func (f *startTimeFlags) check(cmd *cobra.Command) error {
	for _, name := range []string{"at", "in"} {
		if givenBlank(cmd.Flags(), name) {
			return fmt.Errorf("--%s is empty; give it a value, or leave it out", name)
		}
	}
	return nil
}

func (f *startTimeFlags) given() bool { return f.at != "" || f.in != "" }

// resolve gives the time that the flags mean. It is zero if they mean now.
func (f *startTimeFlags) resolve(c *client) (time.Time, error) {
	now := time.Now()
	var start time.Time
	var err error
	if f.in != "" {
		start, err = parseDelay(f.in, now)
	} else {
		start, err = parseStartTime(f.at, now)
	}
	switch {
	case err != nil:
		return time.Time{}, err
	case start.Equal(now):
		return time.Time{}, nil
	case start.Before(now):
		c.warn(fmt.Sprintf("--at %s has passed, so there is no wait", momentText(start)))
		return start, nil
	}
	// The server keeps whole seconds, and the start must not come early.
	return start.Add(time.Second - 1).Truncate(time.Second), nil
}

// wholeDays matches the days at the start of a duration, which Go's own form lacks.
var wholeDays = regexp.MustCompile(`^(\d{1,4})d`)

func parseDelay(text string, now time.Time) (time.Time, error) {
	rest := strings.TrimSpace(text)
	days := 0
	if match := wholeDays.FindStringSubmatch(rest); match != nil {
		days, _ = strconv.Atoi(match[1]) // the pattern allows only digits
		rest = cmp.Or(strings.TrimPrefix(rest, match[0]), "0s")
	}
	delay, err := time.ParseDuration(rest)
	if err != nil || delay < 0 {
		return time.Time{}, fmt.Errorf("--in needs a length of time with its unit, such as 90m, 2h30m or 3d, not %q", text)
	}
	return now.Add(time.Duration(days) * 24 * time.Hour).Add(delay), nil
}

// parseStartTime reads a time as people type it. One without a zone is in the zone of now.
func parseStartTime(text string, now time.Time) (time.Time, error) {
	tidy := strings.ToUpper(strings.Join(strings.Fields(text), " "))
	if tidy == "NOW" {
		return now, nil
	}
	day, clock := splitDayAndClock(tidy)
	for _, layout := range []string{"15:04:05Z07:00", "15:04Z07:00", "15:04:05Z0700", "15:04Z0700"} {
		if exact, err := time.Parse(time.DateOnly+" "+layout, day+" "+strings.ReplaceAll(clock, " ", "")); err == nil {
			return exact, nil
		}
	}

	if day == "" {
		// A time of day alone means the next one.
		today, err := wallClock("TODAY", clock, now)
		if err != nil {
			return time.Time{}, badStartTime(text)
		}
		day = "TODAY"
		if today.Format(time.TimeOnly) <= now.Format(time.TimeOnly) {
			day = "TOMORROW"
		}
	}
	if clock == "" {
		if _, err := wallClock(day, "0:00", now); err == nil {
			return time.Time{}, fmt.Errorf("--at %s needs a time of day too, as in --at '%[1]s 09:00'", strings.TrimSpace(text))
		}
	}
	wall, err := wallClock(day, clock, now)
	if err != nil {
		return time.Time{}, badStartTime(text)
	}
	return momentOf(wall, now.Location())
}

func badStartTime(text string) error {
	return fmt.Errorf("--at %q is not a time that can be read; write 22:00, 'tomorrow 9:00', '2027-03-01 22:00' "+
		"or 2027-03-01T22:00:00+01:00. For a length of time, use --in", text)
}

// dayAtStart matches a day, and what parts it from the time of day.
var dayAtStart = regexp.MustCompile(`^(\d{4}-\d\d-\d\d|TODAY|TOMORROW)([ T]|$)`)

func splitDayAndClock(text string) (day, clock string) {
	match := dayAtStart.FindStringSubmatch(text)
	if match == nil {
		return "", text
	}
	return match[1], strings.TrimPrefix(text, match[0])
}

// wallClock gives what a calendar and a clock show, as if they were in UTC.
func wallClock(day, clock string, now time.Time) (time.Time, error) {
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, time.UTC)
	switch day {
	case "TODAY":
		day = today.Format(time.DateOnly)
	case "TOMORROW":
		day = today.AddDate(0, 0, 1).Format(time.DateOnly)
	}
	wall, err := time.Parse("2006-01-02 15:04", day+" "+clock)
	if err != nil {
		return time.Parse(time.DateTime, day+" "+clock)
	}
	return wall, nil
}

// momentOf finds when a zone's clocks show a time. When they are put forward or back, that is never or twice.
func momentOf(wall time.Time, zone *time.Location) (time.Time, error) {
	shown := wall.Format(time.DateTime)
	var moments []time.Time
	// The zone's offset is the one of the day before, or that of the day after.
	for _, days := range []int{-1, 1} {
		_, offset := wall.AddDate(0, 0, days).In(zone).Zone()
		moment := wall.Add(-time.Duration(offset) * time.Second).In(zone)
		if moment.Format(time.DateTime) == shown && !slices.ContainsFunc(moments, moment.Equal) {
			moments = append(moments, moment)
		}
	}
	switch len(moments) {
	case 0:
		return time.Time{}, fmt.Errorf("--at %s never comes, because the clocks are put forward then; choose another time", shown)
	case 1:
		return moments[0], nil
	}
	return time.Time{}, fmt.Errorf("--at %s comes twice, because the clocks are put back then; write %s for the first, or %s",
		shown, moments[0].Format(time.RFC3339), moments[1].Format(time.RFC3339))
}

// momentText gives a time in its own zone, so that it cannot be misread: "Mon 2027-03-01 22:00 CET".
func momentText(t time.Time) string {
	if t.Second() != 0 {
		return t.Format("Mon 2006-01-02 15:04:05 MST")
	}
	return t.Format("Mon 2006-01-02 15:04 MST")
}

// fromNow gives "in 2h00m".
func fromNow(t time.Time) string { return "in " + display.Duration(time.Until(t)) }

// stillToCome gives the zero time for a start time that has passed, and holds nothing any more.
func stillToCome(start time.Time) time.Time {
	if time.Until(start) <= 0 {
		return time.Time{}
	}
	return start
}

// sayStartTime tells the user when work starts, if it has to wait for that. It says each time once.
func (c *client) sayStartTime(start time.Time) {
	if stillToCome(start).IsZero() || start.Equal(c.saidStartTime) {
		return
	}
	c.saidStartTime = start
	c.say("It starts on %s, %s.", momentText(start.Local()), fromNow(start))
}

// startText is empty unless the target waits for its start time.
func startText(t target) string {
	start := t.awaitedStart()
	if start.IsZero() {
		return ""
	}
	return fmt.Sprintf("%s (%s)", momentText(start.Local()), fromNow(start))
}

// sayStillWaits follows a resume, which does not lift a start time.
func (c *client) sayStillWaits(t target) {
	start := startText(t)
	if start == "" {
		return
	}
	c.say("It still waits until %s.", start)
	if !t.isMember() {
		c.say("To start it now: batchyard update %s --at now", c.nameOn(c.err, t.name()))
	}
}
