// Package logresume finds where a reader was in a log, so that it can go on after a lost connection.
// A Cursor does that for a live log, by its timestamps. A Bookmark does it for a log without them, by its text.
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
	// maxDisorder is how far lines may be out of order, as standard output and standard error are stamped separately.
	maxDisorder = 2 * time.Second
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
	// stampBytes counts the bytes copied with that last stamp. Some runtimes give one
	// stamp to all lines of a write, so a stamp alone does not name a place.
	stampBytes int
	// countIsShort says that a tail began among such lines, so stampBytes lacks those before it.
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
	return c.stamp.Add(-maxDisorder)
}

// Copy writes what a read of the log has beyond the place, without the stamps, and moves the place on.
// If the log has later text but lacks the place, Copy calls gap before writing it.
func (c *Cursor) Copy(to io.Writer, stamped io.Reader, gap func()) (added int64, err error) {
	p := &copier{cursor: c, to: to, gap: gap, seeking: c.started, skip: c.stampBytes}
	_, err = io.Copy(p, stamped)
	return p.added, err
}

// advance moves the place past a line, or a part of one.
func (c *Cursor) advance(stamp time.Time, text []byte) {
	if !c.started || !stamp.Equal(c.stamp) {
		c.countIsShort = !c.started && c.Tailed
		c.started = true
		c.stamp = stamp
		c.stampBytes = 0
	}
	if stamp.After(c.newest) {
		c.newest = stamp
	}
	c.stampBytes += len(text)
	if bytes.HasSuffix(text, []byte("\n")) {
		c.lines++
	}
}

// A copier is the writer through which Copy sends one read of the log. The read may be split or cut off at any byte.
type copier struct {
	cursor *Cursor
	to     io.Writer
	gap    func()
	added  int64

	inLine       bool      // the line's stamp has been read
	partialStamp []byte    // the part of the stamp that has come so far
	stamp        time.Time // of the current line

	seeking  bool // the cursor's place is still ahead
	sawStamp bool // a line with the cursor's stamp has been seen
	skip     int  // bytes left to skip under that stamp

	pending []byte // gathers one Write's lines into one write
}

// Write splits a chunk into stamps and text, and passes on the text that is new.
func (p *copier) Write(chunk []byte) (int, error) {
	p.pending = p.pending[:0]
	for rest := chunk; len(rest) > 0; {
		if !p.inLine {
			rest = p.readStamp(rest)
			continue
		}
		rest = p.readLine(rest)
	}
	if len(p.pending) == 0 {
		return len(chunk), nil
	}
	p.added += int64(len(p.pending))
	_, err := p.to.Write(p.pending)
	return len(chunk), err
}

// readLine consumes the text up to and including the next line break, or as much of the line as has come.
func (p *copier) readLine(text []byte) (rest []byte) {
	lineBreak := bytes.IndexByte(text, '\n')
	if lineBreak < 0 {
		p.take(text)
		return nil
	}
	p.inLine = false
	p.take(text[:lineBreak+1])
	return text[lineBreak+1:]
}

func isStampCharacter(c byte) bool { return strings.IndexByte(stampCharacters, c) >= 0 }

// readStamp consumes the stamp at the start of a line, or as much of it as has come.
func (p *copier) readStamp(text []byte) (rest []byte) {
	for len(text) > 0 && len(p.partialStamp) < longestStamp && isStampCharacter(text[0]) {
		p.partialStamp = append(p.partialStamp, text[0])
		text = text[1:]
	}
	if len(text) == 0 {
		return nil
	}
	stamp, err := time.Parse(time.RFC3339Nano, string(p.partialStamp))
	if err == nil && text[0] == ' ' {
		p.stamp = stamp
		text = text[1:]
	} else {
		// A read can begin with the rest of a long line, which has no stamp. Some virtual kubelets stamp nothing.
		p.take(p.partialStamp)
	}
	p.partialStamp = p.partialStamp[:0]
	p.inLine = true
	return text
}

// take handles a line's text, or a part of it.
func (p *copier) take(text []byte) {
	if p.seeking {
		text = p.dropCopied(text)
	}
	if len(text) > 0 {
		p.cursor.advance(p.stamp, text)
		p.pending = append(p.pending, text...)
	}
}

// dropCopied gives the part of the text that lies beyond the cursor's place.
func (p *copier) dropCopied(text []byte) []byte {
	switch {
	case p.stamp.Equal(p.cursor.stamp):
		p.sawStamp = true
		if p.cursor.countIsShort {
			// These lines were written at once, so the tail held the last of them.
			return nil
		}
		skipped := min(p.skip, len(text))
		p.skip -= skipped
		p.seeking = p.skip > 0
		return text[skipped:]
	case p.sawStamp:
		// The lines with the cursor's stamp are over, so this one is new, even if its stamp is earlier.
		p.seeking = false
		return text
	case p.stamp.After(p.cursor.newest):
		// This is later than anything copied, and the place never came: the log has lost it.
		p.seeking = false
		p.gap()
		return text
	default:
		// This is from before the place, and has been copied.
		return nil
	}
}
