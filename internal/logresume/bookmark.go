package logresume

import (
	"bytes"
	"hash/crc32"
)

// rememberedBytes is enough to tell apart two places in any log that does not repeat itself.
const rememberedBytes = 4 << 10

// A Bookmark is a place in a log with no timestamps. Write to it what has been read.
// The zero value is the log's start.
type Bookmark struct {
	// Tailed says that reading began with a tail of the log, and so at an unknown place.
	Tailed bool

	length   int    // of all that has been read
	checksum uint32 // of all that has been read
	last     []byte // the end of it, at most rememberedBytes
}

// A Match says how well a place was found.
type Match int

const (
	// Missing means that the log lacks the place, as after a rotation.
	Missing Match = iota
	// Ambiguous means that the text before the place occurs more than once.
	Ambiguous
	// Certain means that there is one such place.
	Certain
)

// Write moves the place past the text. It never fails.
func (b *Bookmark) Write(text []byte) (int, error) {
	b.length += len(text)
	b.checksum = crc32.Update(b.checksum, crc32.IEEETable, text)
	b.last = append(b.last, rememberedEnd(text)...)
	b.last = rememberedEnd(b.last)
	return len(text), nil
}

// rememberedEnd gives the text's last rememberedBytes.
func rememberedEnd(text []byte) []byte {
	return text[max(0, len(text)-rememberedBytes):]
}

// Rest gives what a later copy of the log has beyond the place. The copy may lack its beginning.
// Of several places it takes the last, and with none it gives the whole copy.
func (b *Bookmark) Rest(log []byte) ([]byte, Match) {
	if b.isStartOf(log) {
		return log[b.length:], Certain
	}
	// The copy may be only the last part of what has been read.
	if bytes.HasSuffix(b.last, log) {
		return nil, Certain
	}
	// The copy begins somewhere else than the reading did, so look for the last text that was read.
	at := bytes.LastIndex(log, b.last)
	if at < 0 {
		return log, Missing
	}
	rest := log[at+len(b.last):]
	if bytes.Index(log, b.last) != at {
		return rest, Ambiguous
	}
	return rest, Certain
}

// isStartOf reports whether the log begins with exactly what has been read.
func (b *Bookmark) isStartOf(log []byte) bool {
	if b.Tailed || b.length > len(log) {
		return false
	}
	return crc32.ChecksumIEEE(log[:b.length]) == b.checksum
}
