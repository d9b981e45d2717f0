// Package timing holds what the standard library lacks about time: a clock that
// a test can move, a sleep that a context can end, and durations written in days.
package timing

import (
	"regexp"
	"strconv"
	"time"
)

var leadingDays = regexp.MustCompile(`^0*(\d{1,5})d(\d.*)?$`)

// ParseDuration is time.ParseDuration that also takes whole days in front, as in 7d or 1d12h.
func ParseDuration(text string) (time.Duration, error) {
	match := leadingDays.FindStringSubmatch(text)
	if match == nil {
		return time.ParseDuration(text)
	}
	days, _ := strconv.Atoi(match[1]) // the pattern admits only digits
	return time.ParseDuration(strconv.Itoa(24*days) + "h" + match[2])
}
