package server

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// A streamCursor is a point in the change feed. Its text is an event's id, and the value of X-Event-Cursor.
//
// One change can hold many events, and a reader may lose its connection between two of them.
// So "41" is the point after all of change 41, and "41.3" is the point after the third event of change 42.
type streamCursor struct {
	after  int64 // the position of the last change that is wholly behind it
	events int   // how many events of the next change are behind it too
}

func (c streamCursor) String() string {
	if c.events == 0 {
		return eventCursor(c.after)
	}
	return fmt.Sprintf("%d.%d", c.after, c.events)
}

// eventCursor is the text of the point after the change at a position.
func eventCursor(position int64) string { return strconv.FormatInt(position, 10) }

func parseStreamCursor(text string) (streamCursor, bool) {
	afterText, eventsText, _ := strings.Cut(text, ".")
	after, err := strconv.ParseUint(afterText, 10, 62)
	if err != nil {
		return streamCursor{}, false
	}
	events, err := strconv.ParseUint(cmp.Or(eventsText, "0"), 10, 30)
	if err != nil {
		return streamCursor{}, false
	}
	return streamCursor{after: int64(after), events: int(events)}, true
}
