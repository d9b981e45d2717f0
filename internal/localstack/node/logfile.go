package node

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/batchyard/batchyard/internal/timing"
)

const (
	// stampLayout is the timestamp before each line of a log file. Its width is fixed.
	stampLayout = "2006-01-02T15:04:05.000000000Z "
	// drainTimeout is how long output is still read after a program's end. Without a sandbox, a
	// descendant that has left the process group can survive and hold the pipe open for ever.
	drainTimeout = 2 * time.Second
	// followInterval is how often a follower looks for new output.
	followInterval = 50 * time.Millisecond
)

// openLog returns a pipe for a container's output, and a function that closes
// it and waits until all that was written is in the file.
func openLog(path string) (output *os.File, closeOutput func(), err error) {
	if err := writeFile(path, nil, 0o600); err != nil {
		return nil, nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, nil, err
	}
	pipe, output, err := os.Pipe()
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	copied := make(chan struct{})
	go func() {
		defer close(copied)
		defer file.Close()
		defer pipe.Close()
		_, _ = io.Copy(&stamper{file: file}, pipe)
	}()
	return output, func() {
		_ = output.Close()
		_ = pipe.SetReadDeadline(time.Now().Add(drainTimeout))
		<-copied
	}, nil
}

// stamper puts a timestamp before each line that is written to it.
type stamper struct {
	file    io.Writer
	midLine bool // the last write did not end with a line break
}

func (s *stamper) Write(text []byte) (int, error) {
	var stamped []byte
	stamp := time.Now().UTC().Format(stampLayout)
	for line := range bytes.Lines(text) {
		if !s.midLine {
			stamped = append(stamped, stamp...)
		}
		stamped = append(stamped, line...)
		s.midLine = line[len(line)-1] != '\n'
	}
	_, err := s.file.Write(stamped)
	return len(text), err
}

// logQuery says which lines to copy, and how.
type logQuery struct {
	since      time.Time
	timestamps bool
}

// includes reports whether the line with this timestamp is wanted.
func (q logQuery) includes(stamp []byte) bool {
	if q.since.IsZero() {
		return true
	}
	written, _ := time.Parse(stampLayout, string(stamp))
	return !written.Before(q.since)
}

// copyLog copies the lines of a log file that the query asks for.
func copyLog(w io.Writer, log io.Reader, query logQuery) error {
	reader := bufio.NewReader(log)
	stamp := make([]byte, len(stampLayout))
	for {
		if _, err := io.ReadFull(reader, stamp); err != nil {
			return ignoreEnd(err)
		}
		out := w
		if !query.includes(stamp) {
			out = io.Discard
		}
		if query.timestamps {
			if _, err := out.Write(stamp); err != nil {
				return err
			}
		}
		more, err := copyLine(out, reader)
		if !more {
			return err
		}
	}
}

// copyLine copies up to the next line break, however long the line is. more is false after an error or the log's end.
func copyLine(w io.Writer, reader *bufio.Reader) (more bool, err error) {
	for {
		part, readErr := reader.ReadSlice('\n')
		if _, err := w.Write(part); err != nil {
			return false, err
		}
		if readErr == nil {
			return true, nil
		}
		if !errors.Is(readErr, bufio.ErrBufferFull) {
			return false, ignoreEnd(readErr)
		}
	}
}

func ignoreEnd(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil
	}
	return err
}

// seekTail positions the file at the start of its last lines. A negative count means all.
// It reads backwards, a block at a time, and counts line breaks. As with the kubelet,
// an unfinished last line does not count, and so is sent as well.
func seekTail(file *os.File, lines int64) error {
	if lines < 0 {
		return nil
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	block := make([]byte, 32<<10)
	for end := size; end > 0; {
		start := max(0, end-int64(len(block)))
		if _, err := file.ReadAt(block[:end-start], start); err != nil {
			return err
		}
		for ; end > start; end-- {
			if block[end-1-start] != '\n' {
				continue
			}
			lines--
			if lines < 0 {
				_, err := file.Seek(end, io.SeekStart)
				return err
			}
		}
	}
	_, err = file.Seek(0, io.SeekStart)
	return err
}

// follower reads a file that is still being written, and ends only when its writer has.
type follower struct {
	ctx     context.Context
	file    io.Reader
	writing func() bool // whether more may still be written
	idle    func()      // called before each wait for more
}

func (f follower) Read(buffer []byte) (int, error) {
	for {
		// Ask before reading. Otherwise the program could write and exit between
		// the read and the question, and its last output would be missed.
		writing := f.writing()
		n, err := f.file.Read(buffer)
		if !errors.Is(err, io.EOF) || !writing {
			return n, err
		}
		f.idle()
		if !timing.Sleep(f.ctx, followInterval) {
			return 0, io.EOF
		}
	}
}

// lastOutput returns the end of a log, or nothing if it cannot be read.
func lastOutput(path string, lines int64, limit int) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	if err := seekTail(file, lines); err != nil {
		return ""
	}
	var text bytes.Buffer
	if err := copyLog(&text, file, logQuery{}); err != nil {
		return ""
	}
	return string(text.Bytes()[max(0, text.Len()-limit):])
}
