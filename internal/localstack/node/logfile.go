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

// A log file is the container's output with this stamp before each line.
const (
	stampLayout = "2006-01-02T15:04:05.000000000Z "
	// How long to keep reading from a plain process's descendant that left its process group.
	drainPatience  = 2 * time.Second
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
		_ = pipe.SetReadDeadline(time.Now().Add(drainPatience))
		<-copied
	}, nil
}

type stamper struct {
	file    io.Writer
	midLine bool
}

func (s *stamper) Write(text []byte) (int, error) {
	var stamped []byte
	stamp := time.Now().UTC().Format(stampLayout)
	for line := range bytes.Lines(text) {
		if !s.midLine {
			stamped = append(stamped, stamp...)
		}
		stamped, s.midLine = append(stamped, line...), line[len(line)-1] != '\n'
	}
	_, err := s.file.Write(stamped)
	return len(text), err
}

// logQuery says which lines to copy, and how.
type logQuery struct {
	since      time.Time
	timestamps bool
}

func copyLog(w io.Writer, log io.Reader, query logQuery) error {
	reader, stamp := bufio.NewReader(log), make([]byte, len(stampLayout))
	for {
		if _, err := io.ReadFull(reader, stamp); err != nil {
			return ignoreEnd(err)
		}
		out := w
		if !query.since.IsZero() {
			if written, _ := time.Parse(stampLayout, string(stamp)); written.Before(query.since) {
				out = io.Discard
			}
		}
		if query.timestamps {
			if _, err := out.Write(stamp); err != nil {
				return err
			}
		}
		for more := true; more; {
			part, readErr := reader.ReadSlice('\n')
			if _, err := out.Write(part); err != nil {
				return err
			}
			if more = errors.Is(readErr, bufio.ErrBufferFull); !more && readErr != nil {
				return ignoreEnd(readErr)
			}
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
			// As with the kubelet, an unfinished last line comes on top of the count.
			if block[end-1-start] != '\n' {
				continue
			}
			if lines--; lines < 0 {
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
	writing func() bool
	idle    func()
}

func (f follower) Read(buffer []byte) (int, error) {
	for {
		// Asked before the read, so that the last words are not missed.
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
	var text bytes.Buffer
	if seekTail(file, lines) != nil || copyLog(&text, file, logQuery{}) != nil {
		return ""
	}
	return string(text.Bytes()[max(0, text.Len()-limit):])
}
