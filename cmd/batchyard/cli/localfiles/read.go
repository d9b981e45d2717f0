package localfiles

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
)

// A ReadError means that a file could not be read as it was found. Trying again is of no use.
type ReadError struct{ error }

// Hash sets SHA256, and adds the bytes that it reads to progress.
func (f *File) Hash(ctx context.Context, progress *atomic.Int64) error {
	reader, err := f.Open()
	if err != nil {
		return err
	}
	defer reader.Close()
	f.SHA256, err = digest(ctx, reader, progress)
	return err
}

// digest reads in steps, so that Ctrl-C need not wait for the end of a large file.
func digest(ctx context.Context, reader io.Reader, progress *atomic.Int64) (string, error) {
	const step = 4 << 20
	hash := sha256.New()
	for ctx.Err() == nil {
		n, err := io.CopyN(hash, reader, step)
		progress.Add(n)
		if errors.Is(err, io.EOF) {
			return hex.EncodeToString(hash.Sum(nil)), nil
		}
		if err != nil {
			return "", err
		}
	}
	return "", ctx.Err()
}

// Open gives the file's bytes. It and the reader fail with a ReadError, also if the file has changed since it was found.
func (f *File) Open() (io.ReadCloser, error) {
	opened, err := os.Open(f.Source)
	if err != nil {
		return nil, &ReadError{cannotRead(f.Source, err)}
	}
	info, err := opened.Stat()
	if err == nil && !info.ModTime().Equal(f.info.ModTime()) {
		opened.Close()
		return nil, f.changed()
	}
	return &exactReader{file: f, opened: opened}, nil
}

func (f *File) changed() error {
	return &ReadError{fmt.Errorf("%s changed while it was being sent; try again once nothing writes to it", f.Source)}
}

// An exactReader gives as many bytes as the file had when it was found, or an error.
type exactReader struct {
	file   *File
	opened *os.File
	read   int64
}

func (r *exactReader) Read(p []byte) (int, error) {
	n, err := r.opened.Read(p)
	r.read += int64(n)
	atEnd := errors.Is(err, io.EOF)
	switch {
	case r.read > r.file.Size, atEnd && r.read < r.file.Size:
		return 0, r.file.changed()
	case err != nil && !atEnd:
		return n, &ReadError{cannotRead(r.file.Source, err)}
	}
	return n, err
}

func (r *exactReader) Close() error { return r.opened.Close() }
