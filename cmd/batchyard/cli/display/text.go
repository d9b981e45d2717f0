// Package display lays out text for a terminal. Whatever passes through it is
// made safe, since names, messages and logs are written by other people's jobs.
package display

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/batchyard/batchyard/api"
)

// Safe replaces each character that could move the cursor, start an escape sequence
// or reorder a line with its Go escape, such as \x1b.
func Safe(text string) string {
	var safe strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		invalid := r == utf8.RuneError && size == 1
		control := unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
		if invalid || control {
			safe.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		} else {
			safe.WriteString(text[:size])
		}
		text = text[size:]
	}
	return safe.String()
}

// SafeLines is Safe for text that may keep its line breaks and indentation.
func SafeLines(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\t", "    "), "\n")
	for i, line := range lines {
		lines[i] = Safe(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}

// Duration gives a length of time in its two largest units.
func Duration(d time.Duration) string {
	seconds := int(max(d, 0).Round(time.Second).Seconds())
	switch {
	case seconds < 60:
		return fmt.Sprintf("%ds", seconds)
	case seconds < 3600:
		return fmt.Sprintf("%dm%02ds", seconds/60, seconds%60)
	case seconds < 86400:
		return fmt.Sprintf("%dh%02dm", seconds/3600, seconds%3600/60)
	}
	return fmt.Sprintf("%dd%dh", seconds/86400, seconds%86400/3600)
}

// Count gives "1 job" or "2 jobs".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// noJobs is what Counts gives when every count is zero.
const noJobs = "no jobs"

// Counts puts jobs by phase into words, leaving out the zeros.
func Counts(c api.Counts) string {
	var parts []string
	add := func(n int, word string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, word))
		}
	}
	add(c.Succeeded, "succeeded")
	add(c.Failed, "failed")
	add(c.Stopped, "stopped")
	add(c.Running, "running")
	add(c.Active-c.Running, "starting")
	add(c.Waiting, "waiting")
	if len(parts) == 0 {
		return noJobs
	}
	return strings.Join(parts, ", ")
}
