// Package timing holds the two things about time that the standard library
// lacks: a sleep that a context can end, and durations written in days.
package timing

import (
	"context"
	"regexp"
	"strconv"
	"time"
)

// Sleep waits for d, and reports whether it passed before the context ended.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return ctx.Err() == nil
	}
}

var leadingDays = regexp.MustCompile(`^(\d{1,5})d(\d.*)?$`)

// ParseDuration is time.ParseDuration that also takes whole days in front, as in 7d or 1d12h.
func ParseDuration(text string) (time.Duration, error) {
	match := leadingDays.FindStringSubmatch(text)
	if match == nil {
		return time.ParseDuration(text)
	}
	days, _ := strconv.Atoi(match[1]) // the pattern admits only digits
	return time.ParseDuration(strconv.Itoa(24*days) + "h" + match[2])
}
