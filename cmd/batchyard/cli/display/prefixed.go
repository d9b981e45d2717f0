package display

import (
	"bytes"
	"io"
	"sync"
)

// longestHeldLine is how much of a line is held back while its end has not come.
const longestHeldLine = 64 << 10

// A LineMixer lets several streams write to one screen, a whole line at a time.
type LineMixer struct {
	Out io.Writer
	mu  sync.Mutex
}

// A PrefixedStream is one of a LineMixer's streams.
type PrefixedStream struct {
	mixer  *LineMixer
	prefix string
	held   []byte // the start of a line
}

// Stream gives a writer whose lines each begin with the prefix. Close it to write a last line that has no end.
func (m *LineMixer) Stream(prefix string) *PrefixedStream {
	return &PrefixedStream{mixer: m, prefix: prefix}
}

func (s *PrefixedStream) Write(text []byte) (int, error) {
	var lines []byte
	for part := range bytes.Lines(text) {
		s.held = append(s.held, part...)
		if part[len(part)-1] == '\n' || len(s.held) > longestHeldLine {
			lines = s.appendHeld(lines)
		}
	}
	return len(text), s.mixer.write(lines)
}

// Close writes what is held back.
func (s *PrefixedStream) Close() error {
	if len(s.held) == 0 {
		return nil
	}
	return s.mixer.write(s.appendHeld(nil))
}

// appendHeld ends the held line. Of a progress bar that redraws itself it keeps
// the last state, since a carriage return would write over the prefix.
func (s *PrefixedStream) appendHeld(lines []byte) []byte {
	line := bytes.TrimRight(s.held, "\r\n")
	line = line[bytes.LastIndexByte(line, '\r')+1:]
	lines = append(lines, s.prefix...)
	lines = append(lines, line...)
	s.held = s.held[:0]
	return append(lines, '\n')
}

func (m *LineMixer) write(lines []byte) error {
	if len(lines) == 0 {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	_, err := m.Out.Write(lines)
	return err
}
