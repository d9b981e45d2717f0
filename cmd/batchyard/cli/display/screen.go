package display

import (
	"fmt"
	"io"
	"os"
	"runtime"

	"golang.org/x/term"
)

// defaultWidth is assumed for a terminal that does not give its size.
const defaultWidth = 80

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
	understandsColour := runtime.GOOS != "windows" || os.Getenv("WT_SESSION") != ""
	return Screen{
		Writer: w,
		Colour: understandsColour && os.Getenv("NO_COLOR") == "",
		Width:  func() int { return terminalWidth(file) },
	}
}

func terminalWidth(file *os.File) int {
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil || width <= 0 {
		return defaultWidth
	}
	return width
}

// IsTerminal reports whether a person reads the screen, and not a script.
func (s Screen) IsTerminal() bool { return s.Width != nil }

// Line writes one line of safe text. A terminal gets it broken between words if it is too long.
func (s Screen) Line(format string, args ...any) {
	fmt.Fprintln(s, s.Wrap(Safe(fmt.Sprintf(format, args...))))
}

// StatusLine is Line in the colour of a status.
func (s Screen) StatusLine(status, format string, args ...any) {
	fmt.Fprintln(s, s.paint(status, s.Wrap(Safe(fmt.Sprintf(format, args...)))))
}

// statusColours holds ANSI colour codes.
var statusColours = map[string]string{
	"Succeeded": "32", // green
	"Failed":    "31", // red
	"Stopping":  "33", // yellow
	"Stopped":   "33",
	"Active":    "36", // cyan
	"Running":   "36",

	// The states of a cluster.
	"Ready":       "32",
	"Unavailable": "31",
	"Draining":    "33",
}

// paint gives text the colour of a status, if the screen shows colours and the status has one.
func (s Screen) paint(status, text string) string {
	colour := statusColours[status]
	if !s.Colour || colour == "" || text == "" {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}
