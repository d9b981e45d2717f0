package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
)

// A BlobReader reads a file a chunk at a time. It has no transaction open between reads, which may wait on a slow client.
type BlobReader struct {
	ctx       context.Context
	store     *Store
	component string
	blob      Blob

	offset   int64
	chunk    io.ReadCloser // the rest of the chunk that offset lies in; nil if it is yet to be opened
	chunkEnd int64         // the offset at which that chunk ends
	buffer   []byte        // used again for each chunk from Postgres
}

// OpenBlob makes a reader, which must be closed. It reads nothing yet.
func (s *Store) OpenBlob(ctx context.Context, component string, blob Blob) *BlobReader {
	return &BlobReader{ctx: ctx, store: s, component: component, blob: blob}
}

func (r *BlobReader) Read(into []byte) (int, error) {
	if r.offset >= r.blob.Size {
		return 0, io.EOF
	}
	if r.chunk == nil {
		if err := r.openChunk(); err != nil {
			return 0, err
		}
	}

	n, err := r.chunk.Read(into[:min(int64(len(into)), r.chunkEnd-r.offset)])
	r.offset += int64(n)
	switch {
	case r.offset == r.chunkEnd:
		return n, r.Close()
	case errors.Is(err, io.EOF):
		return n, fmt.Errorf("a chunk of the stored file %s ends %d bytes early", r.blob.id, r.chunkEnd-r.offset)
	case err != nil:
		return n, &BucketError{Err: err}
	default:
		return n, nil
	}
}

// Seek is as in io.Seeker.
func (r *BlobReader) Seek(offset int64, whence int) (int64, error) {
	switch whence {
	case io.SeekCurrent:
		offset += r.offset
	case io.SeekEnd:
		offset += r.blob.Size
	}
	if offset < 0 {
		return 0, errors.New("seek before the start of a file")
	}
	r.offset = offset
	return offset, r.Close()
}

// Close lets go of the current chunk. Reading can go on afterwards.
func (r *BlobReader) Close() error {
	if r.chunk != nil {
		_ = r.chunk.Close() // it has only been read
		r.chunk = nil
	}
	return nil
}

func (r *BlobReader) openChunk() error {
	number := r.offset / r.blob.chunkBytes
	within := r.offset % r.blob.chunkBytes
	r.chunkEnd = min((number+1)*r.blob.chunkBytes, r.blob.Size)

	if !r.blob.inBucket {
		if err := r.loadChunk(number); err != nil {
			return err
		}
		r.chunk = io.NopCloser(bytes.NewReader(r.buffer[min(within, int64(len(r.buffer))):]))
		return nil
	}
	bucket := r.store.bucket()
	if bucket == nil {
		return errNoBucket
	}
	object, err := bucket.Open(r.ctx, objectName(r.blob.id, number), within)
	if err != nil {
		return &BucketError{Err: err}
	}
	r.chunk = object
	return nil
}

// loadChunk reads a chunk from Postgres into the buffer.
func (r *BlobReader) loadChunk(number int64) error {
	if r.blob.Size > r.blob.chunkBytes {
		release, err := r.store.admission.admitTransfer(r.ctx, r.component)
		if err != nil {
			return err
		}
		defer release()
	}
	r.buffer = r.buffer[:0]
	err := r.store.read(r.ctx, func(t *tx) error {
		const sql = `SELECT data FROM blob_chunks WHERE blob = $1 AND number = $2`
		return t.scanRow(sql, []any{r.blob.id, number}, reusedBytes{&r.buffer})
	})
	if err == nil && len(r.buffer) == 0 {
		return refuse(NotFound, "the file was deleted while it was being read")
	}
	return err
}

// reusedBytes scans bytes into a buffer that has room for them, and so makes no garbage.
type reusedBytes struct{ buffer *[]byte }

func (t reusedBytes) ScanBytes(data []byte) error {
	*t.buffer = append((*t.buffer)[:0], data...)
	return nil
}
