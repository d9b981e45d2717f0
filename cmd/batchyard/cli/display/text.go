// Package display lays out text for a terminal. Whatever passes through it is
// made safe, since names, messages and logs are written by other people's jobs.
package display

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// Safe spells out, as Go would, every character that could move the cursor, start an escape sequence or reorder a line.
func Safe(text string) string {
	var safe strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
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

// A Screen is a stream that people read, which may be a terminal.
type Screen struct {
	io.Writer
	// Width gives the terminal's columns. It is nil on a pipe or a file.
	Width  func() int
	Colour bool
}

// NewScreen finds out what w can show.
func NewScreen(w io.Writer) Screen {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return Screen{Writer: w}
	}
	// Of Windows' consoles, only Windows Terminal is sure to understand colours.
	colour := os.Getenv("NO_COLOR") == "" && (runtime.GOOS != "windows" || os.Getenv("WT_SESSION") != "")
	return Screen{Writer: w, Colour: colour, Width: func() int {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			return width
		}
		return 80
	}}
}

// Line writes one line of safe text.
func (s Screen) Line(format string, args ...any) {
	fmt.Fprintln(s, Safe(fmt.Sprintf(format, args...)))
}

// StatusLine is Line in the colour of a status.
func (s Screen) StatusLine(status, format string, args ...any) {
	fmt.Fprintln(s, s.paint(status, Safe(fmt.Sprintf(format, args...))))
}

var statusColours = map[string]string{"Succeeded": "32", "Failed": "31", "Stopping": "33", "Stopped": "33", "Active": "36", "Running": "36"}

func (s Screen) paint(status, text string) string {
	if colour := statusColours[status]; s.Colour && colour != "" && text != "" {
		return "\x1b[" + colour + "m" + text + "\x1b[0m"
	}
	return text
}
