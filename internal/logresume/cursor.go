// Package logresume finds where a reader was in a log, so that it can go on after a lost connection.
package logresume

import (
	"bytes"
	"io"
	"strings"
	"time"
)

const (
	// stampCharacters and longestStamp describe RFC 3339 with nanoseconds.
	stampCharacters = "0123456789TZ:.+-"
	longestStamp    = len(time.RFC3339Nano)
	// Standard output and standard error are stamped apart, so lines can be a little out of order.
	disorder = 2 * time.Second
)

// A Cursor is a place in a log whose lines begin with the kubelet's timestamps.
// Unlike a count of bytes, it stays valid when the kubelet rotates the file.
// The zero value is the log's start.
type Cursor struct {
	// Tailed says that the first text copied is a tail of the log. Set it before that copy.
	Tailed bool

	started bool
	stamp   time.Time // of the last text copied
	newest  time.Time // of any text copied
	// Some runtimes give one stamp to all lines of a write, so the place is a count of bytes under the stamp.
	bytes int
	// A tail can begin among such lines. The count then lacks those before the tail.
	countIsShort bool
	lines        int64
}

// Started reports whether any text has been copied.
func (c *Cursor) Started() bool { return c.started }

// Lines counts the line breaks copied.
func (c *Cursor) Lines() int64 { return c.lines }

// Since gives a time from which a new read of the log includes the place. It is zero for the log's start.
func (c *Cursor) Since() time.Time {
	if c.stamp.IsZero() {
		return time.Time{}
	}
	return c.stamp.Add(-disorder)
}

// Copy writes what a read of the log has beyond the place, without the stamps, and moves the place on.
// If the log has later text but lacks the place, Copy calls gap before writing it.
func (c *Cursor) Copy(to io.Writer, stamped io.Reader, gap func()) (added int64, err error) {
	p := &pass{cursor: c, to: to, gap: gap, seeking: c.started, skip: c.bytes}
	_, err = io.Copy(p, stamped)
	return p.added, err
}

func (c *Cursor) advance(stamp time.Time, text []byte) {
	if !c.started || !stamp.Equal(c.stamp) {
		c.countIsShort = !c.started && c.Tailed
		c.started = true
		c.stamp = stamp
		c.bytes = 0
	}
	if stamp.After(c.newest) {
		c.newest = stamp
	}
	c.bytes += len(text)
	if bytes.HasSuffix(text, []byte("\n")) {
		c.lines++
	}
}

// A pass is one read of the log, which may be split or cut off at any byte.
type pass struct {
	cursor *Cursor
	to     io.Writer
	gap    func()
	added  int64

	inLine bool      // the line's stamp has been read
	header []byte    // the part of the stamp that has come so far
	stamp  time.Time // of the current line

	seeking bool // the cursor's place is still ahead
	reached bool // a line with the cursor's stamp has been seen
	skip    int  // bytes left to skip under that stamp

	pending []byte // gathers one Write's lines into one write
}

func (p *pass) Write(chunk []byte) (int, error) {
	p.pending = p.pending[:0]
	for rest := chunk; len(rest) > 0; {
		if !p.inLine {
			rest = p.readStamp(rest)
			continue
		}
		end := bytes.IndexByte(rest, '\n') + 1
		if end == 0 {
			end = len(rest)
		} else {
			p.inLine = false
		}
		p.take(rest[:end])
		rest = rest[end:]
	}
	if len(p.pending) == 0 {
		return len(chunk), nil
	}
	p.added += int64(len(p.pending))
	_, err := p.to.Write(p.pending)
	return len(chunk), err
}

// readStamp consumes the stamp at the start of a line, or as much of it as has come.
func (p *pass) readStamp(text []byte) (rest []byte) {
	for len(text) > 0 && len(p.header) < longestStamp && strings.IndexByte(stampCharacters, text[0]) >= 0 {
		p.header = append(p.header, text[0])
		text = text[1:]
	}
	if len(text) == 0 {
		return nil
	}
	stamp, err := time.Parse(time.RFC3339Nano, string(p.header))
	if err == nil && text[0] == ' ' {
		p.stamp = stamp
		text = text[1:]
	} else {
		// A read can begin with the rest of a long line, which has no stamp. Some virtual kubelets stamp nothing.
		p.take(p.header)
	}
	p.header = p.header[:0]
	p.inLine = true
	return text
}

// take handles a line's text, or a part of it.
func (p *pass) take(text []byte) {
	if p.seeking {
		text = p.dropCopied(text)
	}
	if len(text) > 0 {
		p.cursor.advance(p.stamp, text)
		p.pending = append(p.pending, text...)
	}
}

// dropCopied gives the part of the text that lies beyond the cursor's place.
func (p *pass) dropCopied(text []byte) []byte {
	switch {
	case p.stamp.Equal(p.cursor.stamp):
		p.reached = true
		if p.cursor.countIsShort {
			// These lines were written at once, so the tail held the last of them.
			return nil
		}
		skipped := min(p.skip, len(text))
		p.skip -= skipped
		p.seeking = p.skip > 0
		return text[skipped:]
	case p.reached:
		p.seeking = false
		return text
	case p.stamp.After(p.cursor.newest):
		p.seeking = false
		p.gap()
		return text
	default:
		return nil
	}
}
