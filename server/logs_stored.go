package server

import (
	"bytes"
	"io"
	"unicode/utf8"

	"golang.org/x/text/transform"

	"github.com/batchyard/batchyard/store"
)

// sendStored sends the tail that the store has of a pod's log, or its last lines, and says what is missing from it.
func (l *logReply) sendStored(pod string, tail store.LogTail, lines *int64) error {
	text, all := lastLines(tail.Text, lines)
	if all && tail.Cut {
		text = fromLineStart(text)
		l.notice("the log is cut: only its last %d bytes were kept", len(text))
	}
	if _, err := io.Copy(l, transform.NewReader(bytes.NewReader(text), textCleaner())); err != nil {
		return err
	}
	if tail.Whole {
		return nil
	}
	if len(tail.Text) == 0 {
		l.notice("the log of pod %s was not captured", pod)
	} else {
		l.notice(missingEndNotice)
	}
	return nil
}

// lastLines gives the last n lines, or all of them if n is nil. It reports whether that is all of the text.
func lastLines(text []byte, n *int64) (_ []byte, all bool) {
	if n == nil {
		return text, true
	}
	start := len(text)
	for left := *n; left > 0 && start > 0; left-- {
		start = bytes.LastIndexByte(text[:start-1], '\n') + 1
	}
	return text[start:], start == 0
}

// fromLineStart drops the broken line at the start of text that was cut at an arbitrary byte.
// If that line is long, dropping it would lose too much, so only a broken character is dropped.
func fromLineStart(text []byte) []byte {
	const longestDropped = 1 << 10
	if i := bytes.IndexByte(text[:min(len(text)/2, longestDropped)], '\n'); i >= 0 {
		return text[i+1:]
	}
	for i := 1; i < utf8.UTFMax && len(text) > 0 && !utf8.RuneStart(text[0]); i++ {
		text = text[1:]
	}
	return text
}
