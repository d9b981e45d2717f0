//go:build unix

package staging

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
)

// maxNameBytes is how much of a path a message shows.
const maxNameBytes = 80

// quote makes a path safe to show. Of a long one it keeps the end, which tells files apart.
func quote(path string) string {
	quoted := strconv.Quote(path)
	if len(quoted) <= maxNameBytes {
		return quoted
	}
	return `"…` + strings.ToValidUTF8(quoted[len(quoted)-maxNameBytes:], "")
}

// shorten keeps about limit bytes from the start of the text, and no part of a character.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// withoutPath leaves only the cause of a file system's error. Its path is the runner's, and means nothing to a user.
func withoutPath(err error) error {
	if pathError, is := errors.AsType[*fs.PathError](err); is {
		return pathError.Err
	}
	if linkError, is := errors.AsType[*os.LinkError](err); is {
		return linkError.Err
	}
	return err
}

// describeBytes uses the largest unit that gives a whole number.
func describeBytes(count int64) string {
	unit := "bytes"
	for _, larger := range []string{"KiB", "MiB", "GiB", "TiB"} {
		if count == 0 || count%1024 != 0 {
			break
		}
		count /= 1024
		unit = larger
	}
	return fmt.Sprintf("%d %s", count, unit)
}
